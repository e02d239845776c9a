//! What is known about a running service. No traffic can add a label.

use std::collections::BTreeMap;
use std::time::Instant;

use wayseal::{StoreUse, Time, Verdict, Warning};
use wayseal_capture::live::Control;
use wayseal_verify::findings::Finding;
use wayseal_verify::{ListStatus, Record};

/// The upper ends of the buckets, in seconds.
const LATENCY_BOUNDS: [f64; 14] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, f64::INFINITY];

pub(crate) struct Latency {
    pub(crate) seconds: f64,
    pub(crate) buckets: [(f64, u64); LATENCY_BOUNDS.len()],
}

impl Latency {
    fn add(&mut self, seconds: f64, frames: usize) {
        self.seconds += seconds * frames as f64;
        let bucket = self.buckets.iter_mut().find(|(bound, _)| seconds <= *bound);
        bucket.into_iter().for_each(|(_, count)| *count += frames as u64);
    }
}

/// The figures that only a verifier has. Each count lies at the place of its name in `ALL`.
pub(crate) struct Verifying {
    pub(crate) verdicts: [u64; Verdict::ALL.len()],
    pub(crate) findings: [u64; Finding::ALL.len()],
    pub(crate) warnings: [u64; Warning::ALL.len()],
    pub(crate) latency: Latency,
    /// It counts the drops.
    pub(crate) control: Control,
    pub(crate) stores: Vec<StoreUse>,
    pub(crate) lists: Vec<ListStatus>,
    pub(crate) reloads: u64,
    pub(crate) refused_files: usize,
    pub(crate) loaded: Option<Time>,
}

impl Verifying {
    pub(crate) fn new(control: Control) -> Self {
        Self {
            verdicts: [0; _],
            findings: [0; _],
            warnings: [0; _],
            latency: Latency { seconds: 0.0, buckets: LATENCY_BOUNDS.map(|bound| (bound, 0)) },
            control,
            stores: Vec::new(),
            lists: Vec::new(),
            reloads: 0,
            refused_files: 0,
            loaded: None,
        }
    }

    /// The records are of one batch.
    pub(crate) fn count(&mut self, records: &[Record]) {
        for record in records {
            self.verdicts[record.verdict() as usize] += 1;
            record.findings.iter().for_each(|it| self.findings[it as usize] += 1);
            record.warnings().iter().for_each(|it| self.warnings[it as usize] += 1);
        }
        if let Some(arrived) = records.first().and_then(|it| it.arrived) {
            self.latency.add(arrived.elapsed().as_secs_f64(), records.len());
        }
    }

    pub(crate) fn frames(&self, with: impl Fn(Verdict) -> bool) -> u64 {
        Verdict::ALL.iter().zip(self.verdicts).filter(|it| with(*it.0)).map(|it| it.1).sum()
    }
}

/// The records that wait in each partition of a topic that this process reads.
pub(crate) struct Lag {
    pub(crate) topic: String,
    pub(crate) partitions: Vec<(i32, u64)>,
}

#[derive(Default)]
pub(crate) struct Figures {
    /// A router has none.
    pub(crate) verifying: Option<Verifying>,
    pub(crate) routed: u64,
    pub(crate) lag: Option<Lag>,
    /// What keeps each part from working.
    pub(crate) troubles: BTreeMap<&'static str, String>,
    pub(crate) writing_since: Option<Instant>,
}
