//! Runs forgeries against the papers' equations, and the same forgeries against Wayseal.
//!
//! `cargo run --release --package wayseal-schemes --example forgeries`

mod batches;
mod rings;

use std::error::Error;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Who accepts some input.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Accepted {
    by_paper: bool,
    by_wayseal: bool,
}

/// It gives the outcomes for honest input, and then for the forgery.
type Trial = fn(&mut ChaCha20Rng) -> Result<[Accepted; 2]>;

const TRIALS: [(&str, Trial); 4] = [
    ("Batch validation, Eq. 1: two wrong responses that cancel", batches::cancelling_responses),
    ("Batch ECDSA, Eq. 2: the pair in the paper's Appendix A", batches::appendix_pair),
    ("Batch ECDSA, Eq. 4: two signatures made without any key", batches::chosen_weights),
    ("IBRS batch verification: two bad signatures that cancel", rings::cancelling_signatures),
];

fn main() -> Result<()> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(|error| error.to_string())?;
    let rng = &mut ChaCha20Rng::from_seed(seed);
    let word = |is_accepted| if is_accepted { "accepts" } else { "refuses" };
    for (name, trial) in TRIALS {
        println!("{name}");
        for (input, it) in ["honest input", "the forgery"].into_iter().zip(trial(rng)?) {
            println!(
                "  {input:12}  the paper {}, and Wayseal {}",
                word(it.by_paper),
                word(it.by_wayseal)
            );
        }
    }
    Ok(())
}

#[test]
fn only_the_papers_accept_the_forgeries() {
    let rng = &mut ChaCha20Rng::from_seed([1; 32]);
    let expected = [true, false].map(|by_wayseal| Accepted { by_paper: true, by_wayseal });
    for (name, trial) in TRIALS {
        assert_eq!(trial(rng).unwrap(), expected, "{name}");
    }
}
