//! The counts behind a report. Their memory does not grow with the number of frames.

mod histogram;
mod senders;
mod timeline;

use std::collections::BTreeMap;

pub use histogram::Histogram;
pub use senders::{CertificateFacts, SenderActivity, Senders};
pub use timeline::{Axis, Timeline};
use wayseal::{HashedId8, SignatureStatus, Time, Verdict};

use crate::Record;
use crate::describe::Describer;

/// For each verdict.
const KEPT_FAILURES: usize = 200;

/// A frame that failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The name of its input.
    pub file: String,
    /// Its number there.
    pub item: u64,
    /// The certificate that it names.
    pub signer: Option<HashedId8>,
    /// Why it failed.
    pub reason: String,
}

/// A run by time, by failure and by sender.
pub struct Survey {
    by_time: Timeline,
    by_number: Timeline,
    frames: i64,
    /// Stands in for a frame that has no trustworthy time.
    latest: Option<Time>,
    failures: BTreeMap<Verdict, Vec<Failure>>,
    senders: Senders,
}

impl Survey {
    /// `authorities` brings the certificates by which senders' chains can be named.
    pub fn new(authorities: Describer) -> Self {
        Self {
            by_time: Timeline::new(Axis::Tenths),
            by_number: Timeline::new(Axis::Frames),
            frames: 0,
            latest: None,
            failures: BTreeMap::new(),
            senders: Senders::new(authorities),
        }
    }

    /// Counts a record.
    pub fn add(&mut self, record: &Record) {
        let verdict = record.verdict();
        let claims = record.claims();
        let is_authentic = record.signature() == SignatureStatus::Valid;
        let signed = claims.and_then(|it| it.time).filter(|_| is_authentic);
        self.latest = record.captured.or(signed).or(self.latest);
        self.frames += 1;
        self.by_number.add(self.frames, verdict);
        if let Some(time) = self.latest {
            self.by_time.add(time.to_unix_micros() / 100_000, verdict);
        }
        let signer = claims.and_then(|it| it.signer);
        self.senders.add(record, signer, signed);
        if let Some(reason) = record.reason().filter(|_| verdict.is_failure())
            && let kept = self.failures.entry(verdict).or_default()
            && kept.len() < KEPT_FAILURES
        {
            let file = record.file.unwrap_or_default().into();
            kept.push(Failure { file, item: record.item, signer, reason: reason.to_string() });
        }
    }

    /// The verdicts by time or, if no frame has a time, by the number of the frame.
    pub fn timeline(&self) -> &Timeline {
        if self.by_time.is_empty() { &self.by_number } else { &self.by_time }
    }

    /// The first 200 frames with a failing verdict.
    pub fn failures(&self, verdict: Verdict) -> &[Failure] {
        self.failures.get(&verdict).map_or(&[], Vec::as_slice)
    }

    /// Who has sent.
    pub fn senders(&self) -> &Senders {
        &self.senders
    }
}
