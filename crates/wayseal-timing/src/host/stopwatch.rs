//! Timing with the system's clock.

use std::time::Instant;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::Meter;

/// The median time of `work` in microseconds, and its last result.
pub(super) fn median<T>(rounds: usize, mut work: impl FnMut() -> T) -> (f64, T) {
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
pub(super) struct Stopwatch {
    #[serde(skip)]
    pub(super) rounds: usize,
    pub(super) curve: String,
    pub(super) operations_us: Map<String, Value>,
    pub(super) bytes: Map<String, Value>,
}

impl Stopwatch {
    pub(super) fn new(curve: impl ToString, rounds: usize) -> Self {
        Self { rounds, curve: curve.to_string(), operations_us: Map::new(), bytes: Map::new() }
    }

    /// `work` does `count` operations.
    pub(super) fn time_each<T>(&mut self, name: &str, count: usize, work: impl FnMut() -> T) -> T {
        let (micros, result) = median(self.rounds, work);
        self.operations_us.insert(name.into(), (micros / count as f64).into());
        result
    }
}

impl Meter for Stopwatch {
    fn time<T>(&mut self, name: &str, work: impl FnMut() -> T) -> T {
        self.time_each(name, 1, work)
    }

    fn size(&mut self, name: &str, bytes: usize) {
        self.bytes.insert(name.into(), bytes.into());
    }
}
