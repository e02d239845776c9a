//! Tables 1 and 2 of Bottinelli and Lambert.

use anyhow::{Result, ensure};
use wayseal::ec::{Backend, Curve};
use wayseal_ec::count_multiplications;
use wayseal_pairing::Rng;

use super::Choices;
use super::batches::{Fleet, Way};
use crate::host::stopwatch::{Timing, time};
use crate::host::table::MICROSECONDS;
use crate::host::{Figure, Table};

const SINGLY: &str = "one by one";
const BATCH: &str = "batch";
const PUBLISHED: [&str; 2] = ["paper, one by one", "paper, batch"];
/// The only size that the paper times.
const PUBLISHED_SIZE: usize = 20;

struct Algorithm {
    name: &'static str,
    ways: &'static [(&'static str, Way)],
    /// The paper's multiplications for n, one by one and as a batch.
    estimate: fn(f64) -> [f64; 2],
    published_micros: [f64; 2],
    published_gain: f64,
    note: &'static str,
}

const ALGORITHMS: [Algorithm; 2] = [
    Algorithm {
        name: "validation",
        ways: &[(SINGLY, Fleet::validate_singly), (BATCH, Fleet::validate_batch)],
        estimate: |n| [5683.0 * n, 16.0 * n + 4480.0],
        published_micros: [13963.0, 584.0],
        published_gain: 23.91,
        note: "The paper's batch has no weights, so wrong responses can cancel in it. \
               Ours has a random 128-bit weight for each, which costs most of that gain.",
    },
    Algorithm {
        name: "ECDSA",
        ways: &[
            (SINGLY, Fleet::verify_singly),
            ("side by side", Fleet::verify_in_lanes),
            (BATCH, Fleet::verify_batch),
        ],
        estimate: |n| [7296.0 * n, 2816.0 * n + 3328.0],
        published_micros: [33059.0, 14114.0],
        published_gain: 2.34,
        note: "Each signature is from a new sender, and the issuer has no table. \
               Side by side checks each signature's own equation, several at once in vector lanes. \
               The paper's weights cancel, so its batch can be forged.",
    },
];

pub(super) fn tables(choices: &Choices, rng: Rng) -> Result<Vec<Table>> {
    let sizes = choices.batch_sizes_or(&[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000])?;
    let mut tables = Vec::new();
    for curve in choices.curves_or(&[Curve::NistP256])? {
        let fleet = Fleet::new(curve, sizes.iter().copied().fold(0, usize::max), rng)?;
        if curve == Curve::NistP256 {
            for algorithm in &ALGORITHMS {
                tables.push(algorithm.count(&fleet, &sizes, rng)?);
            }
        }
        let mut gains = Table::new(format!("Table 2: the gain of a batch on {curve}"), "times as fast")
            .with_note("Only P-256 has batch equations. Vector lanes give part of our gain, and the portable back end has none. \
             The paper's times are RELIC's, on a Core i7 at 2.2 GHz.");
        for algorithm in &ALGORITHMS {
            let title = format!("Table 2: {} on {curve}", algorithm.name);
            let mut times = Table::new(title, MICROSECONDS).with_note(algorithm.note);
            for &size in &sizes {
                let timings = algorithm.time(&fleet, size, choices, rng)?;
                algorithm.add_row(size, &timings, &mut times, &mut gains);
            }
            tables.push(times);
        }
        tables.push(gains);
    }
    Ok(tables)
}

impl Algorithm {
    fn count(&self, fleet: &Fleet, sizes: &[usize], rng: Rng) -> Result<Table> {
        let mut table = Table::new(format!("Table 1: {}", self.name), "field multiplications").with_note(
            "Ours are counted in a run of the portable back end, and differ a little with the keys. \
             They include squarings and decompressing the points. \
             The paper's are estimates that leave decompressing out.",
        );
        for &size in sizes {
            let row = format!("n = {size}");
            for (name, way) in self.ways.iter().filter(|(name, _)| [SINGLY, BATCH].contains(name)) {
                let (count, passed) =
                    count_multiplications(|| way(fleet, size, Backend::PORTABLE, rng));
                ensure!(passed, "a good batch was refused");
                table.set(&row, name, Figure::counted(count));
            }
            table.publish(&row, &PUBLISHED, &(self.estimate)(size as f64));
        }
        Ok(table)
    }

    /// A timing for each way.
    fn time(&self, fleet: &Fleet, size: usize, choices: &Choices, rng: Rng) -> Result<Vec<Timing>> {
        let timed = self.ways.iter().map(|(_, way)| {
            let (timing, passed) = time(choices.rounds, || way(fleet, size, choices.backend, rng));
            ensure!(passed, "a good batch was refused");
            Ok(timing)
        });
        timed.collect()
    }

    fn add_row(&self, size: usize, timings: &[Timing], times: &mut Table, gains: &mut Table) {
        let row = format!("n = {size}");
        for ((name, _), &timing) in self.ways.iter().zip(timings) {
            times.set(&row, name, timing.into());
        }
        if let [singly, .., batch] = timings {
            gains.set(&row, self.name, Figure::derived(singly.median / batch.median));
        }
        if size == PUBLISHED_SIZE {
            times.publish(&row, &PUBLISHED, &self.published_micros);
            gains.set(
                &row,
                format!("paper, {}", self.name),
                Figure::published(self.published_gain),
            );
        }
    }
}
