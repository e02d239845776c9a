//! The revocation lists that are held, and what they revoke.
//!
//! Revocation is final, so every list counts, whatever its age and the order in which it came.
//! Only lack of room drops one, and then nothing that it may have named is accepted.

use wayseal_ec::HAS_SMALL_STACK;

use super::index::{LookUp, Subject, Values};
use super::series::{Edition, Scope, Series, SeriesId};
use super::shelf::{self, Shelf, Shelved};
use crate::buffer::Buffer;
use crate::linkage::{self, LinkageSeed, LinkageValue};
use crate::trust::lineage::{Lineage, Member};
use crate::wire::{CertificateId, Crl, CrlKind, Revocation};
use crate::{Reason, Time};

const MAX_SERIES: usize = if cfg!(feature = "alloc") {
    256
} else if HAS_SMALL_STACK {
    8
} else {
    16
};

/// What the lists say about a chain that they do not revoke.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    /// From when a list that covers the chain is overdue. `None` if no list covers it.
    pub(crate) due: Option<Time>,
    /// Whether a delta list that covers the chain lacks the list before it.
    pub(crate) has_gap: bool,
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(in crate::trust) struct Lists<'s> {
    series: heapless::Vec<Series, MAX_SERIES>,
    /// A list came that had no room even for its series, so it may cover anything.
    has_lost_series: bool,
    shelf: Shelf<'s>,
}

impl<'s> Lists<'s> {
    pub(super) fn new(bytes: Buffer<'s, u8>) -> Self {
        Self { series: heapless::Vec::new(), has_lost_series: false, shelf: Shelf::new(bytes) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    /// Whether a list was dropped that no later full list stands in for.
    pub(super) fn lacks_current_list(&self) -> bool {
        self.has_lost_series || self.series.iter().any(Series::lacks_current_list)
    }

    fn series_mut(&mut self, id: SeriesId) -> &mut Series {
        &mut self.series[usize::from(id.0)]
    }

    fn find_series(&self, scope: Scope, crl: &Crl) -> Option<SeriesId> {
        self.series.iter().position(|it| it.takes(scope, crl)).map(|at| SeriesId(at as u8))
    }

    fn find_or_start_series(&mut self, scope: Scope, crl: &Crl) -> Option<SeriesId> {
        self.find_series(scope, crl).or_else(|| {
            self.series.push(Series::new(scope, crl)).ok()?;
            Some(SeriesId((self.series.len() - 1) as u8))
        })
    }

    pub(super) fn holds(&self, scope: Scope, crl: &Crl) -> bool {
        let id = self.find_series(scope, crl);
        self.shelf.iter().any(|held| Some(held.series) == id && held.crl.payload() == crl.payload())
    }

    /// Holds `crl`, or notes that it was dropped.
    pub(super) fn add(&mut self, scope: Scope, crl: &Crl) {
        let Some(id) = self.find_or_start_series(scope, crl) else {
            self.has_lost_series = true;
            return;
        };
        self.series_mut(id).note_seen(crl);
        if !self.make_room(id, crl) {
            return self.series_mut(id).note_dropped(Edition::of(crl));
        }
        self.shelf.push(id, crl);
        let series = self.series_mut(id);
        series.note_held(crl);
        crl.for_each(|entry| series.has_groups |= matches!(entry, Revocation::Group { .. }));
    }

    /// Drops older lists until `crl` fits: first those that a full list stands in for, then those
    /// of its own series. If that could not be enough, it drops none.
    fn make_room(&mut self, id: SeriesId, crl: &Crl) -> bool {
        while !self.shelf.has_room(crl, 0) {
            let mut spare = 0;
            let mut first: Option<((bool, Edition), Shelved)> = None;
            for held in self.shelf.iter() {
                let edition = Edition::of(&held.crl);
                let is_older = held.series == id && edition < Edition::of(crl);
                let is_replaced = Some(edition) < self.series[usize::from(held.series.0)].full;
                if is_older || is_replaced {
                    spare += shelf::size_of(&held.crl);
                    let rank = (!is_replaced, edition);
                    if first.is_none_or(|(best, _)| rank < best) {
                        first = Some((rank, held));
                    }
                }
            }
            let Some(((_, edition), Shelved { series, offset, crl: dropped })) =
                first.filter(|_| self.shelf.has_room(crl, spare))
            else {
                return false;
            };
            self.shelf.remove(offset, shelf::size_of(&dropped));
            self.series_mut(series).note_dropped(edition);
        }
        true
    }

    /// Fails if a list revokes a member of `lineage`, or if one that may do so was dropped.
    #[inline(never)] // A smaller frame for its caller saves a controller flash.
    pub(super) fn check(
        &self,
        lineage: &Lineage,
        index: &mut dyn LookUp,
    ) -> Result<Coverage, Reason> {
        let mut coverage = Coverage::default();
        let lost = |member: &Member| Reason::ListDropped { id: member.id };
        let mut doubt = lineage.members.first().filter(|_| self.has_lost_series).map(lost);
        for (position, series) in self.series.iter().enumerate() {
            let id = SeriesId(position as u8);
            let below = lineage.up_to(series.scope.authority);
            // Above an anchor whose issuer is missing, any list's authority may stand.
            let missing = lineage.missing_issuer().filter(|_| below.is_none());
            for member in below.or(missing.map(|_| &lineage.members[..])).unwrap_or_default() {
                if !series.covers(&member.certificate) {
                    continue;
                }
                let is_named = self.revokes(id, series, member, index);
                if let Some(issuer) =
                    missing.filter(|_| !series.scope.is_named_by(&member.certificate))
                {
                    doubt = is_named
                        .then_some(Reason::MayBeRevoked { id: member.id, issuer })
                        .or(doubt);
                } else if is_named {
                    return Err(Reason::Revoked { id: member.id });
                } else {
                    coverage.due = Some(coverage.due.map_or(series.due, |due| due.min(series.due)));
                    coverage.has_gap |= self.has_gap(id, series);
                }
                if series.may_have_lost(&member.certificate) {
                    doubt = Some(lost(member));
                }
            }
        }
        doubt.map_or(Ok(coverage), Err)
    }

    /// Fills the sets of the index that traffic at the time `now` will ask for.
    pub(super) fn prepare(&self, now: Time, index: &mut dyn LookUp) {
        for (position, series) in self.series.iter().enumerate() {
            for period in series.periods_at(now) {
                let subject = Subject { series: SeriesId(position as u8), period };
                index.contains(subject, &[], &Entries { shelf: &self.shelf, subject });
            }
        }
    }

    fn has_gap(&self, id: SeriesId, series: &Series) -> bool {
        let editions =
            || self.shelf.iter().filter(|it| it.series == id).map(|it| Edition::of(&it.crl));
        let lacks_base = |delta: Edition| !editions().any(|it| delta.follows(it));
        series.has_gap.get_or(|| editions().any(|it| Some(it) > series.full && lacks_base(it)))
    }

    fn revokes(
        &self,
        id: SeriesId,
        series: &Series,
        member: &Member,
        index: &mut dyn LookUp,
    ) -> bool {
        let entries =
            |period| Entries { shelf: &self.shelf, subject: Subject { series: id, period } };
        let mut contains = |period, value: &[u8]| {
            let entries = entries(period);
            index.contains(entries.subject, value, &entries)
        };
        match member.certificate.subject() {
            CertificateId::Linkage { i, value, group } if series.is_linkage() => {
                let group = group.filter(|_| series.has_groups);
                contains(i, &value) || group.is_some_and(|group| entries(i).name_group(group))
            }
            _ => contains(0, &member.id.0) || member.twin.is_some_and(|id| contains(0, &id.0)),
        }
    }
}

/// The entries of one series that apply in one period.
struct Entries<'a, 's> {
    shelf: &'a Shelf<'s>,
    subject: Subject,
}

impl Entries<'_, '_> {
    /// `visit` also gets the number of periods from an entry's seeds to this one.
    fn visit(&self, visit: &mut dyn FnMut(Revocation, u16)) {
        let Subject { series, period } = self.subject;
        for Shelved { crl, .. } in self.shelf.iter().filter(|list| list.series == series) {
            let first = if let CrlKind::Linkage { i, .. } = crl.kind { i } else { 0 };
            let Some(periods) = period.checked_sub(first) else { continue };
            crl.for_each(|entry| match entry {
                Revocation::Vehicle { last_i, .. } | Revocation::Group { last_i, .. }
                    if last_i < period => {}
                _ => visit(entry, periods),
            });
        }
    }

    /// A group's index has 32 bits, so its values cannot be listed beforehand.
    fn name_group(&self, (j, value): ([u8; 4], LinkageValue)) -> bool {
        let mut is_named = false;
        self.visit(&mut |entry, periods| {
            if let Revocation::Group { seeds, .. } = entry {
                is_named |= linkage_values(seeds, periods)(u32::from_be_bytes(j)) == value;
            }
        });
        is_named
    }
}

impl Values for Entries<'_, '_> {
    fn count(&self) -> usize {
        let mut count = 0usize;
        self.visit(&mut |entry, _| {
            count = count.saturating_add(match entry {
                Revocation::Certificate(_) => 1,
                Revocation::Vehicle { last_j, .. } => usize::from(last_j) + 1,
                Revocation::Group { .. } => 0,
            })
        });
        count
    }

    fn for_each(&self, visit: &mut dyn FnMut(&[u8])) {
        self.visit(&mut |entry, periods| match entry {
            Revocation::Certificate(id) => visit(&id.0),
            Revocation::Vehicle { seeds, last_j, .. } => {
                let value = linkage_values(seeds, periods);
                // Some PKIs count j from 0 and others from 1, so both ends are included.
                (0..u32::from(last_j) + 1).for_each(|j| visit(&value(j)));
            }
            Revocation::Group { .. } => {}
        });
    }
}

/// The function from a certificate's index to its linkage value, `periods` after those of `seeds`.
fn linkage_values(seeds: [LinkageSeed; 2], periods: u16) -> impl Fn(u32) -> LinkageValue {
    let shares = seeds.map(|seed| seed.advanced(periods).shares());
    move |j| linkage::combine([shares[0](j), shares[1](j)])
}
