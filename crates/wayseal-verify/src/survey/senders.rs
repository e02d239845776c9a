//! Each sender's counts, certificate, lifetime and clock.

use std::cmp::Reverse;
use std::collections::HashMap;

use wayseal::wire::{Certificate, Signer, Spdu, Validity};
use wayseal::{HashedId8, Time};

use super::histogram::Histogram;
use crate::Record;
use crate::describe::{ChainLink, Describer, name};

const MAX_SENDERS: usize = 100_000;
/// The left edges of the columns, in seconds.
const LIFETIMES: [f64; 11] =
    [0.0, 1.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 86_400.0];
const OFFSETS: [f64; 14] =
    [f64::MIN, -3600.0, -30.0, -1.0, -0.1, -0.01, 0.0, 0.01, 0.1, 1.0, 5.0, 30.0, 600.0, 3600.0];

/// What a sender's certificate says. Only a valid message vouches for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateFacts {
    /// The name that it gives itself.
    pub name: Option<String>,
    /// The certificate that it names as its issuer.
    pub issuer: Option<HashedId8>,
    /// When it may be used.
    pub validity: Validity,
}

impl CertificateFacts {
    fn of(certificate: &Certificate) -> Self {
        let issuer = certificate.issuer().id();
        Self { name: name(certificate), issuer, validity: certificate.validity() }
    }
}

/// What was heard under one certificate.
#[derive(Clone, Debug, Default)]
pub struct SenderActivity {
    /// The messages that name it.
    pub messages: u64,
    /// Those of them that failed.
    pub failed: u64,
    /// Its first and last authentic message: by arrival if known, since its own clock may jump.
    pub in_use: Option<(Time, Time)>,
    offset_sum: f64,
    offset_count: u64,
    certificate: Option<CertificateFacts>,
}

impl SenderActivity {
    /// The seconds from its first authentic message to its last.
    pub fn lifetime(&self) -> Option<f64> {
        self.in_use.map(|(first, last)| last.since(first).as_secs_f64())
    }

    /// The receiver's clock less the generation time, in seconds, on average.
    pub fn mean_offset(&self) -> Option<f64> {
        (self.offset_count > 0).then(|| self.offset_sum / self.offset_count as f64)
    }
}

/// The senders of a run. Each pseudonym counts as one.
pub struct Senders {
    authorities: Describer,
    all: HashMap<HashedId8, SenderActivity>,
    offsets: Histogram,
}

impl Senders {
    pub(super) fn new(authorities: Describer) -> Self {
        Self { authorities, all: HashMap::new(), offsets: Histogram::new(&OFFSETS) }
    }

    /// `signed` is the generation time, if the signature verifies.
    pub(super) fn add(&mut self, record: &Record, signer: Option<HashedId8>, signed: Option<Time>) {
        let less = |(now, time): (Time, Time)| {
            now.since(time).as_secs_f64() - time.since(now).as_secs_f64()
        };
        let offset = record.now.zip(signed).map(less);
        offset.into_iter().for_each(|offset| self.offsets.add(offset));
        let Some(id) = signer.filter(|id| !self.is_full() || self.all.contains_key(id)) else {
            return;
        };
        let sender = self.all.entry(id).or_default();
        sender.messages += 1;
        sender.failed += u64::from(record.verdict().is_failure());
        if let Some(time) = signed.map(|time| record.captured.unwrap_or(time)) {
            let (first, last) = sender.in_use.unwrap_or((time, time));
            sender.in_use = Some((first.min(time), last.max(time)));
        }
        if let Some(offset) = offset {
            sender.offset_sum += offset;
            sender.offset_count += 1;
        }
        if sender.certificate.is_none()
            && let Some(signed) = Spdu::parse(record.spdu).ok().and_then(Spdu::signed)
            && let Signer::Certificates(chain) = signed.signer
        {
            sender.certificate = chain.iter().next().map(|it| CertificateFacts::of(&it));
            chain.iter().skip(1).for_each(|it| self.authorities.learn(&it));
        }
    }

    /// Whether further senders are left out.
    pub fn is_full(&self) -> bool {
        self.all.len() == MAX_SENDERS
    }

    /// Every sender, from those with the most failures and then the most messages.
    pub fn worst_first(&self) -> Vec<(HashedId8, &SenderActivity)> {
        let mut all: Vec<_> = self.all.iter().map(|(id, sender)| (*id, sender)).collect();
        all.sort_by_key(|(id, it)| (Reverse(it.failed), Reverse(it.messages), *id));
        all
    }

    /// A sender's certificate, if it was heard or given.
    pub fn certificate(&self, id: HashedId8) -> Option<CertificateFacts> {
        let heard = self.all.get(&id).and_then(|it| it.certificate.clone());
        heard.or_else(|| self.authorities.find(id).map(|it| CertificateFacts::of(&it)))
    }

    /// The authorities from `issuer` up, as far as they are known.
    pub fn chain(&self, issuer: HashedId8) -> Vec<ChainLink> {
        self.authorities.chain(issuer)
    }

    /// The senders by their lifetime in seconds.
    pub fn lifetimes(&self) -> Histogram {
        let mut lifetimes = Histogram::new(&LIFETIMES);
        self.all.values().filter_map(SenderActivity::lifetime).for_each(|it| lifetimes.add(it));
        lifetimes
    }

    /// The authentic messages by their clock offset in seconds.
    pub fn offsets(&self) -> &Histogram {
        &self.offsets
    }
}
