//! The counts behind a report. Their memory does not grow with the number of frames.

mod activity;
mod histogram;
mod places;
mod sample;
mod senders;
mod timeline;

use std::collections::BTreeMap;

pub use activity::{CertificateFacts, SenderActivity, SenderId};
pub use histogram::Histogram;
pub use places::{Mark, Places, Track};
pub use senders::Senders;
pub use timeline::{Axis, Timeline};
use wayseal::{SignatureStatus, Time, Verdict};

use crate::Record;
use crate::describe::Describer;

/// For each verdict.
const KEPT_FAILURES: usize = 200;
const MAX_SENDERS: usize = 100_000;

/// A frame that failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The name of its input.
    pub file: String,
    /// Its number there.
    pub item: u64,
    /// When it was captured or, if the input does not say, generated.
    pub time: Option<Time>,
    /// The sender that it names.
    pub sender: Option<SenderId>,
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
    places: Places,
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
            senders: Senders::new(authorities, MAX_SENDERS),
            places: Places::default(),
        }
    }

    /// Counts a record.
    pub fn add(&mut self, record: &Record) {
        let verdict = record.verdict();
        let claims = record.claims();
        let is_forged = record.signature() == SignatureStatus::Invalid;
        let signed = claims.and_then(|it| it.time).filter(|_| !is_forged);
        self.latest = record.captured.or(signed).or(self.latest);
        self.frames += 1;
        self.by_number.add(self.frames, verdict);
        if let Some(time) = self.latest {
            self.by_time.add(time.to_unix_micros() / 100_000, verdict);
        }
        self.senders.add(record);
        self.places.add(record);
        if let Some(reason) = record.reason().filter(|_| verdict.is_failure())
            && let kept = self.failures.entry(verdict).or_default()
            && kept.len() < KEPT_FAILURES
        {
            let file = record.file.unwrap_or_default().into();
            let time = record.captured.or(claims.and_then(|it| it.time));
            let sender = SenderId::of(record);
            kept.push(Failure {
                file,
                item: record.item,
                time,
                sender,
                reason: reason.to_string(),
            });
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

    /// Where the senders were.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// Who has sent.
    pub fn senders(&self) -> &Senders {
        &self.senders
    }
}
