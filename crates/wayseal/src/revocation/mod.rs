//! The revocation lists that a receiver holds, and what they revoke.

mod index;

use crate::linkage::{self, LinkageSeed, LinkageValue};
use crate::storage::Buffer;
use crate::wire::{Certificate, CertificateId, Crl, CrlKind, Revocation};
use crate::{HashedId8, ListError, Time};
use index::{Index, Subject, fingerprint};

const MAX_LISTS: usize = if cfg!(feature = "alloc") { 256 } else { 8 };

/// The certificates that a list covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scope {
    /// They have this authority in their chain.
    pub(crate) authority: HashedId8,
    /// In IEEE 1609.2 they also name this series, and as their CRACA the authority or the list's.
    pub(crate) series: Option<(u16, HashedId8)>,
}

impl Scope {
    fn covers(&self, certificate: &Certificate) -> bool {
        self.series.is_none_or(|(series, craca)| {
            // The vendor whose lists name their signer as the CRACA has certificates name their issuer.
            let issuer = certificate.issuer().id().filter(|_| craca != self.authority);
            let mut named = [self.authority, craca].into_iter().chain(issuer);
            certificate.crl_series() == series && named.any(|id| id.id3() == certificate.craca_id())
        })
    }

    fn salt(&self) -> u64 {
        u64::from_be_bytes(self.authority.0)
            ^ self.series.map_or(0, |(series, _)| (u64::from(series) + 1) << 1)
    }
}

#[derive(Clone, Copy)]
struct List {
    scope: Scope,
    /// Without its payload, which is `len` bytes of the store, after those of the lists before it.
    header: Crl<'static>,
    len: usize,
    /// The most fingerprints that it puts in one region of the index.
    prints: usize,
    has_groups: bool,
}

impl List {
    fn is_rival_of(&self, other: &Self) -> bool {
        let kind = |list: &Self| core::mem::discriminant(&list.header.kind);
        self.scope == other.scope && kind(self) == kind(other)
    }

    fn age(&self) -> (Time, u32) {
        let number = match self.header.kind {
            CrlKind::Hash { serial, .. } => serial,
            CrlKind::Linkage { i, index_within_i, .. } => {
                u32::from(i) << 8 | u32::from(index_within_i)
            }
            CrlKind::Etsi => 0,
        };
        (self.header.issued, number)
    }

    /// The seeds of an entry in the period `i`, if it revokes that period.
    fn seeds_at(&self, i: u16, seeds: [LinkageSeed; 2], last_i: u16) -> Option<[LinkageSeed; 2]> {
        let CrlKind::Linkage { i: first_i, .. } = self.header.kind else { return None };
        (first_i..=last_i).contains(&i).then(|| seeds.map(|seed| seed.advanced(i - first_i)))
    }
}

fn values(seeds: [LinkageSeed; 2]) -> impl Fn(u32) -> LinkageValue {
    let shares = seeds.map(|seed| seed.shares());
    move |j| linkage::combine([shares[0](j), shares[1](j)])
}

fn with_payloads<'a>(
    lists: &'a [List],
    mut bytes: &'a [u8],
) -> impl Iterator<Item = (&'a List, Crl<'a>)> {
    lists
        .iter()
        .map(move |list| (list, list.header.over(bytes.split_off(..list.len).unwrap_or_default())))
}

pub(crate) struct Revocations<'s> {
    lists: heapless::Vec<List, MAX_LISTS>,
    bytes: Buffer<'s, u8>,
    index: Index<'s>,
}

impl<'s> Revocations<'s> {
    pub(crate) fn new(bytes: Buffer<'s, u8>, index: Buffer<'s, u64>) -> Self {
        Self { lists: heapless::Vec::new(), bytes, index: Index::new(index) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// A full list replaces the older ones of its scope and kind. After an error nothing has changed.
    pub(crate) fn add(&mut self, scope: Scope, crl: &Crl) -> Result<(), ListError> {
        let mut new = List {
            scope,
            header: crl.over(&[]),
            len: crl.payload().len(),
            prints: 0,
            has_groups: false,
        };
        crl.for_each(|entry| match entry {
            Revocation::Certificate(_) => new.prints += 1,
            Revocation::Vehicle { last_j, .. } => new.prints += usize::from(last_j) + 1,
            Revocation::Group { .. } => new.has_groups = true,
        });
        if self
            .lists
            .iter()
            .any(|old| old.is_rival_of(&new) && !old.header.is_delta && old.age() > new.age())
        {
            return Err(ListError::Older);
        } else if with_payloads(&self.lists, &self.bytes)
            .any(|(old, held)| old.scope == scope && held == *crl)
        {
            return Ok(());
        }
        let stays = |old: &List| crl.is_delta || !old.is_rival_of(&new) || old.age() >= new.age();
        let (count, len) = self
            .lists
            .iter()
            .filter(|old| stays(old))
            .fold((1, new.len), |sum, old| (sum.0 + 1, sum.1 + old.len));
        if count > MAX_LISTS || len > self.bytes.capacity() {
            return Err(ListError::NoRoom);
        }

        let (mut from, mut to) = (0, 0);
        self.lists.retain(|old| {
            if stays(old) {
                self.bytes.copy_within(from..from + old.len, to);
                to += old.len;
            }
            from += old.len;
            stays(old)
        });
        self.bytes.grow_to(len);
        self.bytes[to..len].copy_from_slice(crl.payload());
        self.lists.extend([new]);
        self.index.reset(self.lists.iter().map(|list| list.prints).sum());
        Ok(())
    }

    /// Looks up `chain`, from the signer to the anchor. Returns the first revoked certificate, or
    /// else the time from which a list that covers one of them is overdue.
    pub(crate) fn check(
        &mut self,
        chain: &[(HashedId8, Certificate)],
    ) -> Result<Option<Time>, HashedId8> {
        let mut due: Option<Time> = None;
        for position in 0..self.lists.len() {
            let list = self.lists[position];
            let Some(top) = chain.iter().position(|(id, _)| *id == list.scope.authority) else {
                continue;
            };
            for (id, certificate) in
                chain[..=top].iter().filter(|(_, certificate)| list.scope.covers(certificate))
            {
                if self.revokes(&list, *id, certificate) {
                    return Err(*id);
                }
                let newest = self
                    .lists
                    .iter()
                    .filter(|other| other.is_rival_of(&list))
                    .max_by_key(|other| other.age());
                due = due.into_iter().chain(newest.map(|newest| newest.header.next)).min();
            }
        }
        Ok(due)
    }

    fn revokes(&mut self, list: &List, id: HashedId8, certificate: &Certificate) -> bool {
        let Self { lists, bytes, index } = self;
        let (subject, print, group) = match (list.header.kind, certificate.subject()) {
            (CrlKind::Linkage { .. }, CertificateId::Linkage { i, value, group }) => (
                Subject::Period(i),
                fingerprint(&value, list.scope.salt()),
                group.map(|group| (i, group)),
            ),
            (CrlKind::Linkage { .. }, _) => return false,
            _ => (Subject::Hashes, fingerprint(&id.0, list.scope.salt()), None),
        };
        let enumerate = |add: &mut dyn FnMut(u64)| {
            for (list, crl) in with_payloads(lists, bytes) {
                crl.for_each(|entry| match (entry, subject) {
                    (Revocation::Certificate(id), Subject::Hashes) => {
                        add(fingerprint(&id.0, list.scope.salt()))
                    }
                    (Revocation::Vehicle { seeds, last_i, last_j }, Subject::Period(i)) => {
                        // Some PKIs count j from 0 and others from 1, so both ends are included.
                        if let Some(value) = list.seeds_at(i, seeds, last_i).map(values) {
                            (0..=last_j).for_each(|j| {
                                add(fingerprint(&value(j.into()), list.scope.salt()))
                            });
                        }
                    }
                    _ => {}
                });
            }
        };
        let mut is_revoked = index.contains(subject, print, enumerate);
        // A group's index has 32 bits, so its values cannot be listed beforehand.
        if let Some((i, (j, value))) = group.filter(|_| list.has_groups) {
            for (list, crl) in with_payloads(lists, bytes)
                .filter(|(other, _)| other.has_groups && other.scope == list.scope)
            {
                crl.for_each(|entry| {
                    if let Revocation::Group { seeds, last_i } = entry {
                        is_revoked |= list
                            .seeds_at(i, seeds, last_i)
                            .is_some_and(|it| values(it)(u32::from_be_bytes(j)) == value);
                    }
                });
            }
        }
        is_revoked
    }
}
