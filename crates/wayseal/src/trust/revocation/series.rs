//! A series of revocation lists: whom it covers, and which of its lists are held.

use core::sync::atomic::{AtomicU8, Ordering};
use core::time::Duration;

use crate::wire::{Certificate, CertificateId, Crl, CrlKind};
use crate::{HashedId8, Time};

/// How long a period of linkage values lasts in the PKIs that are known.
const PERIOD: Duration = Duration::from_secs(7 * 24 * 3600);

/// A position among the series that are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SeriesId(pub(super) u8);

/// The certificates that a list covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scope {
    /// They have this authority in their chain.
    pub(crate) authority: HashedId8,
    /// In IEEE 1609.2 they also name this series, and as their CRACA the authority or the list's.
    pub(crate) series: Option<(u16, HashedId8)>,
}

impl Scope {
    /// Whether `certificate` itself says that this authority revokes it.
    pub(super) fn is_named_by(&self, certificate: &Certificate) -> bool {
        self.series.is_some() && certificate.craca_id() == self.authority.id3()
    }

    fn covers(&self, certificate: &Certificate) -> bool {
        self.series.is_none_or(|(series, craca)| {
            // The vendor whose lists name their signer as the CRACA has certificates name their issuer.
            let issuer = certificate.issuer().id().filter(|_| craca != self.authority);
            let is_named = |id: HashedId8| id.id3() == certificate.craca_id();
            certificate.crl_series() == series
                && (is_named(self.authority) || is_named(craca) || issuer.is_some_and(is_named))
        })
    }
}

/// A list's place in its series. A later list compares greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::trust) struct Edition {
    issued: Time,
    /// `iRev`, or 0 in a list of hashes.
    pub(super) period: u16,
    /// `indexWithinI` or `crlSerial`. Each rises by one from list to list.
    number: u32,
    /// The same for every list of a series.
    pub(in crate::trust) is_linkage: bool,
}

impl Edition {
    pub(in crate::trust) fn of(crl: &Crl) -> Self {
        let (period, number) = match crl.kind {
            CrlKind::Hash { serial, .. } => (0, serial),
            CrlKind::Linkage { i, index_within_i, .. } => (i, index_within_i.into()),
            CrlKind::Etsi => (0, 0),
        };
        Self { issued: crl.issued, period, number, is_linkage: is_linkage(crl) }
    }

    /// Whether no list of the series can lie between `earlier` and this one.
    pub(super) fn follows(self, earlier: Self) -> bool {
        match self.number.checked_sub(1) {
            Some(before) => earlier.period == self.period && earlier.number == before,
            None => earlier < self,
        }
    }
}

/// A yes or no that is worked out when it is first asked for, on any thread.
#[derive(Default)]
pub(super) struct LazyFlag(AtomicU8);

impl LazyFlag {
    const UNKNOWN: u8 = 0;
    const NO: u8 = 1;
    const YES: u8 = 2;

    pub(super) fn get_or(&self, work_out: impl FnOnce() -> bool) -> bool {
        let mut state = self.0.load(Ordering::Relaxed);
        if state == Self::UNKNOWN {
            state = if work_out() { Self::YES } else { Self::NO };
            self.0.store(state, Ordering::Relaxed);
        }
        state == Self::YES
    }
}

/// A copy works its answer out again.
impl Clone for LazyFlag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
pub(super) struct Series {
    pub(super) scope: Scope,
    newest: Edition,
    /// When the list after the newest is due.
    pub(super) due: Time,
    /// The newest full list that is held.
    pub(super) full: Option<Edition>,
    /// The newest list that was dropped for lack of room.
    dropped: Option<Edition>,
    /// The earliest period that a dropped list revoked.
    first_dropped_period: u16,
    pub(super) has_groups: bool,
    /// Whether a list is missing between the full one and a delta.
    pub(super) has_gap: LazyFlag,
}

fn is_linkage(crl: &Crl) -> bool {
    matches!(crl.kind, CrlKind::Linkage { .. })
}

impl Series {
    pub(super) fn new(scope: Scope, first: &Crl) -> Self {
        Self {
            scope,
            newest: Edition::of(first),
            due: first.next,
            full: None,
            dropped: None,
            first_dropped_period: u16::MAX,
            has_groups: false,
            has_gap: LazyFlag::default(),
        }
    }

    pub(super) fn is_linkage(&self) -> bool {
        self.newest.is_linkage
    }

    pub(super) fn takes(&self, scope: Scope, crl: &Crl) -> bool {
        self.scope == scope && self.is_linkage() == is_linkage(crl)
    }

    /// The periods that certificates in use at `now` are likely to have. A list does not say when
    /// its own period began, so there are two.
    pub(super) fn periods_at(&self, now: Time) -> [u16; 2] {
        let passed = now.since(self.newest.issued).as_secs() / PERIOD.as_secs();
        let period = self.newest.period.saturating_add(passed.try_into().unwrap_or(u16::MAX));
        if self.is_linkage() { [period, period.saturating_add(1)] } else { [0; 2] }
    }

    pub(super) fn covers(&self, certificate: &Certificate) -> bool {
        self.scope.covers(certificate)
            && (!self.is_linkage()
                || matches!(certificate.subject(), CertificateId::Linkage { .. }))
    }

    /// Notes a list, whether or not it will be held.
    pub(super) fn note_seen(&mut self, crl: &Crl) {
        (self.newest, self.due) = (self.newest, self.due).max((Edition::of(crl), crl.next));
        self.has_gap = LazyFlag::default();
    }

    pub(super) fn note_held(&mut self, crl: &Crl) {
        self.full = self.full.max(Some(Edition::of(crl)).filter(|_| !crl.is_delta));
    }

    pub(super) fn note_dropped(&mut self, edition: Edition) {
        self.dropped = self.dropped.max(Some(edition));
        self.first_dropped_period = self.first_dropped_period.min(edition.period);
        self.has_gap = LazyFlag::default();
    }

    /// Whether a list was dropped that no later full list stands in for.
    pub(super) fn lacks_current_list(&self) -> bool {
        self.dropped.is_some() && self.dropped >= self.full
    }

    /// Whether a dropped list may name `certificate` where the held ones need not.
    ///
    /// A full list holds every certificate that is revoked and has not expired (IEEE 1609.2,
    /// TypeSpecificCrlContents), but its seeds reveal nothing about earlier periods.
    pub(super) fn may_have_lost(&self, certificate: &Certificate) -> bool {
        let stand_in = self.full.filter(|_| !self.lacks_current_list());
        self.dropped.is_some()
            && match certificate.subject() {
                CertificateId::Linkage { i, .. } if self.is_linkage() => {
                    i >= self.first_dropped_period && stand_in.is_none_or(|full| i < full.period)
                }
                _ => stand_in.is_none_or(|full| certificate.validity().end <= full.issued),
            }
    }
}
