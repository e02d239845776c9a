//! Times Wayseal and its peers in turns, checks every result, and prints ratios.
//!
//! Arguments: the number of rounds, then words that pick contenders by name.

mod aws_lc;
mod crypto_mb;
mod inputs;
mod openssl_peer;
mod ours;
mod pairing;

use std::time::Instant;

use wayseal::ec::Backend;

/// Each call does `operations` of one kind, and panics on a wrong result.
struct Contender<'a> {
    name: String,
    operations: usize,
    run: Box<dyn FnMut() + 'a>,
}

impl<'a> Contender<'a> {
    fn new(name: impl Into<String>, operations: usize, run: impl FnMut() + 'a) -> Self {
        Self { name: name.into(), operations, run: Box::new(run) }
    }
}

/// Ours, the peers whose times add up to its rival's, and the ratio aimed at.
const TARGETS: [(&str, &[&str], f64); 24] = [
    ("portable: warm", &["AWS-LC: verify"], 4.0),
    ("avx2: warm", &["AWS-LC: verify"], 6.0),
    ("avx512-ifma: warm", &["crypto_mb: verify"], 6.0),
    ("avx512-ifma: warm, 4000 a call", &["crypto_mb: verify"], 9.0),
    ("avx512-ifma: cold, whole R, 1280 a call", &["crypto_mb: ECDH", "crypto_mb: verify"], 6.0),
    ("portable: cold, x-only", &["AWS-LC: extract and verify"], 1.8),
    ("avx512-ifma: cold, x-only", &["crypto_mb: ECDH", "crypto_mb: verify"], 2.3),
    ("portable: cold, whole R, 20 a call", &["AWS-LC: extract and verify"], 4.0),
    ("avx512-ifma: cold, whole R, 256 a call", &["crypto_mb: ECDH", "crypto_mb: verify"], 5.0),
    ("portable: validate 20", &["AWS-LC: validate"], 5.0),
    ("avx512-ifma: validate 1000", &["AWS-LC: validate"], 30.0),
    ("one a call: verify", &["AWS-LC: verify"], 0.95),
    ("one a call: sign", &["AWS-LC: sign"], 0.95),
    ("brainpoolP256r1: warm", &["OpenSSL: brainpoolP256r1 verify"], 5.0),
    ("portable: all bad", &["portable: cold, x-only"], 0.5),
    ("avx512-ifma: all bad", &["avx512-ifma: cold, x-only"], 0.5),
    ("pairing: BLS sign", &["pairing: blst sign"], 1.0 / 1.05),
    ("pairing: BLS verify", &["pairing: blst verify"], 1.0 / 1.05),
    ("pairing: CAN frames, 64 a call", &["pairing: CAN frames singly"], 4.0),
    ("pairing: BN254 pairing", &["pairing: arkworks BN254 pairing"], 0.95),
    ("pairing: bbs04 verify", &["pairing: blst pairing"], 1.0 / 2.5),
    ("pairing: linkable verify", &["pairing: blst pairing"], 1.0 / 2.5),
    ("pairing: ring A, 64 a call, new pids", &["pairing: blst pairing"], 1.0 / 1.6),
    ("pairing: ring H, 64 a call, new pids", &["pairing: blst pairing"], 1.0),
];

fn main() {
    let mut arguments = std::env::args().skip(1);
    let rounds: usize =
        arguments.next().map_or(100, |rounds| rounds.parse().expect("a number of rounds"));
    let words: Vec<String> = arguments.collect();

    let signed = inputs::Signed::many();
    let traffic = inputs::Traffic::new();
    let mut contenders = ours::one_a_call(&signed, &traffic);
    contenders.extend(Backend::all().flat_map(|backend| ours::on(backend, &signed, &traffic)));
    contenders.extend(aws_lc::contenders(&signed[..128]));
    contenders.extend(openssl_peer::contenders(&signed[..64]));
    if Backend::ifma().is_some() {
        contenders.extend(crypto_mb::contenders(&signed[..512]));
    }
    contenders.extend(pairing::contenders());
    contenders.retain(|contender| {
        words.is_empty() || words.iter().any(|word| contender.name.contains(word))
    });

    let mut micros = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds.max(1) {
        for (contender, micros) in contenders.iter_mut().zip(&mut micros) {
            let start = Instant::now();
            (contender.run)();
            micros.push(start.elapsed().as_secs_f64() * 1e6 / contender.operations as f64);
        }
    }
    micros.iter_mut().for_each(|micros| micros.sort_by(f64::total_cmp));

    println!("{:44}{:>10}{:>10}", "microseconds each", "least", "median");
    for (contender, micros) in contenders.iter().zip(&micros) {
        println!("{:44}{:10.2}{:10.2}", contender.name, micros[0], micros[micros.len() / 2]);
    }
    let time = |name: &str, rank: usize| {
        Some(micros[contenders.iter().position(|it| it.name == name)?][rank])
    };
    println!("\n{:44}{:>10}{:>10}{:>8}  against", "speed-up", "least", "median", "target");
    for (name, rivals, target) in TARGETS {
        let ratio = |rank| {
            Some(
                rivals.iter().map(|rival| time(rival, rank)).sum::<Option<f64>>()?
                    / time(name, rank)?,
            )
        };
        if let (Some(least), Some(median)) = (ratio(0), ratio(rounds / 2)) {
            let missed = if least < target { "  MISSED" } else { "" };
            println!(
                "{name:44}{least:10.2}{median:10.2}{target:8.2}  {}{missed}",
                rivals.join(" + ")
            );
        }
    }
}
