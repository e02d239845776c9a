//! Timing with the system's clock.

use std::ops::{Add, Div, Mul};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};

use crate::Meter;

/// The quartiles of some rounds, in microseconds. It is serialised as its median.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub(super) lower: f64,
    pub(super) median: f64,
    pub(super) upper: f64,
}

impl Timing {
    fn of(mut micros: Vec<f64>) -> Self {
        micros.sort_by(f64::total_cmp);
        let [lower, median, upper] = [1, 2, 3].map(|quarters| micros[micros.len() * quarters / 4]);
        Self { lower, median, upper }
    }
}

impl Add for Timing {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { lower, median, upper } = other;
        Self { lower: self.lower + lower, median: self.median + median, upper: self.upper + upper }
    }
}

impl Mul<f64> for Timing {
    type Output = Self;

    fn mul(self, by: f64) -> Self {
        Self { lower: self.lower * by, median: self.median * by, upper: self.upper * by }
    }
}

impl Div<f64> for Timing {
    type Output = Self;

    fn div(self, by: f64) -> Self {
        Self { lower: self.lower / by, median: self.median / by, upper: self.upper / by }
    }
}

impl Serialize for Timing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.median.serialize(serializer)
    }
}

/// The time of `work`, and its last result.
pub(super) fn time<T>(rounds: usize, mut work: impl FnMut() -> T) -> (Timing, T) {
    let mut micros = Vec::new();
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        micros.push(start.elapsed().as_secs_f64() * 1e6);
        if micros.len() >= rounds {
            return (Timing::of(micros), result);
        }
    }
}

/// Values in the order in which they were taken.
pub(super) struct Named<T>(pub(super) Vec<(String, T)>);

impl<T: Copy> Named<T> {
    pub(super) fn get(&self, name: &str) -> Result<T> {
        let found = self.0.iter().find(|(it, _)| it == name);
        found.map(|&(_, value)| value).with_context(|| format!("{name} was not measured"))
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

/// Named times and sizes on one curve.
#[derive(Serialize)]
pub(super) struct Stopwatch {
    #[serde(skip)]
    pub(super) rounds: usize,
    pub(super) curve: String,
    pub(super) operations_us: Named<Timing>,
    pub(super) bytes: Named<usize>,
}

impl Stopwatch {
    pub(super) fn new(curve: impl ToString, rounds: usize) -> Self {
        let curve = curve.to_string();
        Self { rounds, curve, operations_us: Named(Vec::new()), bytes: Named(Vec::new()) }
    }

    /// For what takes far longer than the rest.
    pub(super) fn shorten(&mut self) {
        self.rounds = self.rounds.div_ceil(7);
    }

    /// `work` does `count` operations.
    pub(super) fn time_each<T>(&mut self, name: &str, count: usize, work: impl FnMut() -> T) -> T {
        let (timing, result) = time(self.rounds, work);
        self.operations_us.0.push((name.into(), timing / count as f64));
        result
    }
}

impl Meter for Stopwatch {
    fn time<T>(&mut self, name: &str, work: impl FnMut() -> T) -> T {
        self.time_each(name, 1, work)
    }

    fn size(&mut self, name: &str, bytes: usize) {
        self.bytes.0.push((name.into(), bytes));
    }
}
