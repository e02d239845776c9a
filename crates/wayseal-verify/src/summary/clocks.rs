//! The senders of a run, and what their messages say about the clocks.

use std::collections::HashMap;

use wayseal::{HashedId8, psid};

use crate::Record;
use crate::findings::{Diagnosis, Finding};

/// Senders past this many are not told apart.
const MAX_SENDERS: usize = 50_000;
const MAX_SKEWS: usize = 4096;
/// Skews within this many seconds of their median are taken to have one cause.
const SKEW_SPREAD: f64 = 1.0;
/// No radio holds a periodic message back for this many seconds.
pub(crate) const WRONG_CLOCK: f64 = 2.0;

/// Whether such a message is signed anew each time, so that its age tells of its sender's clock.
pub(crate) fn is_periodic(record: &Record) -> bool {
    record
        .claims()
        .is_some_and(|it| [psid::BSM, psid::CAM, psid::SPAT, psid::SPATEM].contains(&it.psid))
}

#[derive(Default)]
struct SenderClock {
    was_fresh: bool,
    /// The offset nearest to zero, which a delayed copy cannot spoil.
    least_offset: Option<f64>,
    periodic_messages: u64,
}

#[derive(Default)]
pub(super) struct Clocks {
    senders: HashMap<HashedId8, SenderClock>,
    fresh: u64,
    not_fresh: u64,
    /// The offset and the sender of messages that failed freshness.
    skews: Vec<(f64, Option<HashedId8>)>,
}

impl Clocks {
    pub(super) fn add(&mut self, record: &Record) {
        let signer = record.claims().and_then(|it| it.signer);
        let offset = record.clock_offset();
        let is_fresh =
            ![Finding::Stale, Finding::Future].iter().any(|&it| record.findings.contains(it));
        if let Some(offset) = offset {
            *if is_fresh { &mut self.fresh } else { &mut self.not_fresh } += 1;
            if !is_fresh && self.skews.len() < MAX_SKEWS {
                self.skews.push((offset, signer));
            }
        }
        let Some(id) = signer.filter(|id| !self.is_full() || self.senders.contains_key(id)) else {
            return;
        };
        let sender = self.senders.entry(id).or_default();
        sender.was_fresh |= is_fresh && offset.is_some();
        if let Some(offset) = offset.filter(|_| is_periodic(record)) {
            sender.periodic_messages += 1;
            sender.least_offset =
                sender.least_offset.filter(|it| it.abs() < offset.abs()).or(Some(offset));
        }
    }

    pub(super) fn sender_count(&self) -> u64 {
        self.senders.len() as u64
    }

    pub(super) fn is_full(&self) -> bool {
        self.senders.len() >= MAX_SENDERS
    }

    pub(super) fn diagnosis(&self) -> Option<Diagnosis> {
        let common = self.common_offset().map(|seconds| Diagnosis::ClockOffset { seconds });
        common.or_else(|| self.wrong_clocks())
    }

    /// The offset that most freshness failures share, unless they are a few among the same senders'
    /// fresh messages: a wrong clock spoils all of a sender's.
    fn common_offset(&self) -> Option<f64> {
        let mut skews: Vec<_> = self.skews.iter().map(|&(skew, _)| skew).collect();
        skews.sort_by(f64::total_cmp);
        let median = *skews.get(skews.len() / 2)?;
        let close = skews.iter().filter(|skew| (*skew - median).abs() <= SKEW_SPREAD).count();
        let was_fresh = |signer: Option<HashedId8>| {
            signer.and_then(|it| self.senders.get(&it)).is_some_and(|it| it.was_fresh)
        };
        let never_fresh = self.skews.iter().filter(|&&(_, signer)| !was_fresh(signer)).count();
        let Self { fresh, not_fresh, .. } = *self;
        // A clock that is set during the capture spoils a large share of it.
        let is_common =
            not_fresh > fresh || never_fresh >= 10 || (not_fresh >= 10 && not_fresh * 5 > fresh);
        (is_common && close * 10 >= skews.len() * 8).then_some(median)
    }

    /// Names the busiest sender whose clock is wrong. One late message alone proves nothing.
    fn wrong_clocks(&self) -> Option<Diagnosis> {
        let wrong = self.senders.iter().filter_map(|(&id, sender)| {
            let seconds = sender.least_offset.filter(|it| it.abs() > WRONG_CLOCK)?;
            (sender.periodic_messages > 1).then_some((sender.periodic_messages, id, seconds))
        });
        let (_, id, seconds) = wrong.clone().max_by_key(|&(messages, id, _)| (messages, id))?;
        Some(Diagnosis::SenderClock { id, seconds, others: wrong.count() as u64 - 1 })
    }
}
