//! All senders of a run, with their lifetimes and clocks.

use std::cmp::Reverse;
use std::collections::HashMap;

use wayseal::HashedId8;
use wayseal::wire::{Signer, Spdu};

use super::activity::{CertificateFacts, SenderActivity, SenderId};
use super::histogram::Histogram;
use crate::Record;
use crate::describe::{ChainLink, Describer};

/// The left edges of the columns, in seconds.
const LIFETIMES: [f64; 11] =
    [0.0, 1.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 86_400.0];
const OFFSETS: [f64; 14] =
    [f64::MIN, -3600.0, -30.0, -1.0, -0.1, -0.01, 0.0, 0.01, 0.1, 1.0, 5.0, 30.0, 600.0, 3600.0];

/// The senders of a run. Each pseudonym counts as one.
pub struct Senders {
    authorities: Describer,
    all: HashMap<SenderId, SenderActivity>,
    limit: usize,
    has_more: bool,
    offsets: Histogram,
}

impl Senders {
    /// `authorities` brings the certificates by which chains can be named. Senders past `limit`
    /// are left out.
    pub fn new(authorities: Describer, limit: usize) -> Self {
        Self {
            authorities,
            all: HashMap::new(),
            limit,
            has_more: false,
            offsets: Histogram::new(&OFFSETS),
        }
    }

    /// Counts a record.
    pub fn add(&mut self, record: &Record) {
        record.clock_offset().into_iter().for_each(|offset| self.offsets.add(offset));
        let Some(id) = SenderId::of(record) else { return };
        let rank = self.all.len();
        if rank == self.limit && !self.all.contains_key(&id) {
            self.has_more = true;
            return;
        }
        let sender = self.all.entry(id).or_insert_with(|| {
            let mut sender = SenderActivity::new(id, rank);
            let given = id.certificate().and_then(|&id| self.authorities.find(id));
            sender.certificate = given.as_ref().map(CertificateFacts::of);
            sender
        });
        sender.add(record);
        if sender.certificate.is_none()
            && let Some(signed) = Spdu::parse(record.spdu).ok().and_then(Spdu::signed)
            && let Signer::Certificates(chain) = signed.signer
        {
            sender.certificate = chain.iter().next().as_ref().map(CertificateFacts::of);
            chain.iter().skip(1).for_each(|it| self.authorities.learn(&it));
        }
    }

    /// Whether senders were left out.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// Every sender, in the order in which they were first heard.
    pub fn into_rows(self) -> Vec<SenderActivity> {
        let mut all: Vec<_> = self.all.into_values().collect();
        all.sort_unstable_by_key(|it| it.rank);
        all
    }

    /// Every sender: first those with findings or a wrong clock, and then by failures and messages.
    pub fn worst_first(&self) -> Vec<&SenderActivity> {
        let mut all: Vec<_> = self.all.values().collect();
        all.sort_by_cached_key(|it| {
            let is_clean = it.findings().is_empty() && it.clock_error().is_none();
            (is_clean, Reverse(it.failed), Reverse(it.messages), it.rank)
        });
        all
    }

    /// The authorities from `issuer` up, as far as they are known.
    pub fn chain(&self, issuer: HashedId8) -> Vec<ChainLink> {
        self.authorities.chain(issuer)
    }

    /// The senders that have a certificate, by their lifetime in seconds.
    pub fn lifetimes(&self) -> Histogram {
        let mut lifetimes = Histogram::new(&LIFETIMES);
        let signers = self.all.values().filter(|it| it.id.certificate().is_some());
        signers.filter_map(SenderActivity::lifetime).for_each(|it| lifetimes.add(it));
        lifetimes
    }

    /// The messages by their clock offset in seconds, without those whose signature fails.
    pub fn offsets(&self) -> &Histogram {
        &self.offsets
    }
}
