//! The measurements of `wayseal bench`.

/// Records the time of an expression, as the firmware's macro of this name counts its instructions.
macro_rules! measure {
    ($meter:expr, $name:literal, $work:expr) => {
        $meter.time($name, 1, || $work)
    };
}

pub(crate) mod elliptic;
pub(crate) mod pairing;
pub(crate) mod ring;

use std::time::Instant;

use serde::Serialize;
use serde_json::{Map, Value};

/// The median time of `work` in microseconds, and its last result.
fn median<T>(rounds: usize, mut work: impl FnMut() -> T) -> (f64, T) {
    let mut micros = Vec::new();
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        micros.push(start.elapsed().as_secs_f64() * 1e6);
        if micros.len() >= rounds {
            micros.sort_by(f64::total_cmp);
            return (micros[micros.len() / 2], result);
        }
    }
}

/// Named times and sizes on one curve.
#[derive(Serialize)]
pub(crate) struct Meter {
    #[serde(skip)]
    rounds: usize,
    pub(crate) curve: String,
    pub(crate) operations_us: Map<String, Value>,
    pub(crate) bytes: Map<String, Value>,
}

impl Meter {
    pub(crate) fn new(curve: impl ToString, rounds: usize) -> Self {
        Self { rounds, curve: curve.to_string(), operations_us: Map::new(), bytes: Map::new() }
    }

    /// `work` does `count` operations.
    fn time<T>(&mut self, name: &str, count: usize, work: impl FnMut() -> T) -> T {
        let (micros, result) = median(self.rounds, work);
        self.operations_us.insert(name.into(), (micros / count as f64).into());
        result
    }

    fn size(&mut self, name: &str, bytes: usize) {
        self.bytes.insert(name.into(), bytes.into());
    }
}
