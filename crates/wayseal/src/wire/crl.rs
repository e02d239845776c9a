//! The payload of a revocation list: IEEE 1609.2's CrlContents, or ETSI TS 102 941's ToBeSignedCrl.

use super::DecodeError;
use super::etsi;
use super::reader::{Decoded, Reader};
use crate::linkage::LinkageSeed;
use crate::{HashedId8, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CrlKind {
    /// IEEE 1609.2, by certificate hash.
    Hash { craca: HashedId8, series: u16, serial: u32 },
    /// IEEE 1609.2, by linkage seeds, which are those of the period `i`.
    Linkage { craca: HashedId8, series: u16, i: u16, index_within_i: u8 },
    /// ETSI TS 102 941, by certificate hash.
    Etsi,
}

/// One entry of a [`Crl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revocation {
    Certificate(HashedId8),
    /// A vehicle's certificates up to the period `last_i`, with indices up to `last_j`.
    Vehicle {
        seeds: [LinkageSeed; 2],
        last_i: u16,
        last_j: u8,
    },
    /// The certificates with a group's linkage values, up to the period `last_i`.
    Group {
        seeds: [LinkageSeed; 2],
        last_i: u16,
    },
}

/// A list that is well formed. Whether its signer may issue it is the receiver's to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crl<'a> {
    pub kind: CrlKind,
    /// A delta list adds to the full list before it.
    pub is_delta: bool,
    pub issued: Time,
    /// When the next list is due.
    pub next: Time,
    pub entries: usize,
    payload: &'a [u8],
}

type Visit<'v> = &'v mut dyn FnMut(Revocation);

impl<'a> Crl<'a> {
    /// If `file` is an SCMS's composite one: the number of its lists, and the bytes from the first
    /// on. Addresses that are of no use here follow the last.
    pub fn split_composite(file: &[u8]) -> Option<(usize, &[u8])> {
        let [0 | 1, 1, count, rest @ ..] = file else { return None };
        Some((usize::from(*count), rest))
    }

    /// Parses the payload of signed data for `psid`, which tells the two standards apart.
    pub fn parse(psid: u32, payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut entries = 0;
        let crl = Self::walk(psid == crate::psid::ETSI_CRL, payload, &mut |_| entries += 1)?;
        Ok(Self { entries, ..crl })
    }

    /// Calls `visit` with each entry.
    pub fn for_each(&self, mut visit: impl FnMut(Revocation)) {
        let _ = Self::walk(self.kind == CrlKind::Etsi, self.payload, &mut visit);
    }

    /// The same list, over a copy of its payload.
    pub(crate) fn over<'b>(&self, payload: &'b [u8]) -> Crl<'b> {
        let Self { kind, is_delta, issued, next, entries, .. } = *self;
        Crl { kind, is_delta, issued, next, entries, payload }
    }

    pub(crate) fn payload(&self) -> &'a [u8] {
        self.payload
    }

    fn walk(is_etsi: bool, payload: &'a [u8], visit: Visit) -> Decoded<Self> {
        let reader = &mut Reader::new(payload);
        let times = |reader: &mut Reader| {
            Ok((Time::from_time32(reader.get()?), Time::from_time32(reader.get()?)))
        };
        let (kind, is_delta, (issued, next)) = if is_etsi {
            etsi::content(reader, &[etsi::CRL], |reader, _| {
                let times = times(reader)?;
                reader.each(|reader| reader.get().map(Revocation::Certificate).map(&mut *visit))?;
                Ok((CrlKind::Etsi, false, times))
            })?
        } else {
            if reader.get::<u8>()? != 1 {
                return reader.unsupported("a CRL version other than 1");
            }
            let (series, craca, times) = (reader.get()?, reader.get()?, times(reader)?);
            let mut priority = reader.preamble(2)?;
            let is_extended = priority.next();
            reader.optional::<u8>(priority.next())?;
            reader.skip_extensions(is_extended)?;
            let choice = reader.choice()?;
            let kind = match choice {
                0 | 1 => CrlKind::Hash { craca, series, serial: hash_entries(reader, visit)? },
                2 | 3 => linkage_entries(reader, visit).map(|(i, index_within_i)| {
                    CrlKind::Linkage { craca, series, i, index_within_i }
                })?,
                _ => return reader.unsupported("an unknown kind of CRL"),
            };
            (kind, choice % 2 == 1, times)
        };
        reader.finish()?;
        Ok(Self { kind, is_delta, issued, next, entries: 0, payload })
    }
}

/// Returns the serial number.
fn hash_entries(reader: &mut Reader, visit: Visit) -> Decoded<u32> {
    reader.extensible(|reader| {
        let serial = reader.get()?;
        reader.each(|reader| {
            // A HashedId10 is two more bytes, then the HashedId8. An expiry time follows.
            let (_, id, _): (u16, _, u32) =
                reader.extensible(|reader| Ok((reader.get()?, reader.get()?, reader.get()?)))?;
            visit(Revocation::Certificate(id));
            Ok(())
        })?;
        Ok(serial)
    })
}

/// The extensions here hold revocations by a single seed. Skipping them would lose those.
fn refuse_extensions(reader: &Reader, is_extended: bool) -> Decoded<()> {
    if is_extended { reader.unsupported("revocation by a single linkage seed") } else { Ok(()) }
}

/// Returns the period and the list's index within it.
fn linkage_entries(reader: &mut Reader, visit: Visit) -> Decoded<(u16, u8)> {
    let mut present = reader.preamble(3)?;
    refuse_extensions(reader, present.next())?;
    let place = (reader.get()?, reader.get()?);
    if present.next() {
        reader.each(|reader| {
            reader.extensible(|reader| {
                let last_j = reader.get()?;
                reader.each(|reader| {
                    reader.extensible(|reader| authority_pair(reader, last_j, visit))
                })
            })
        })?;
    }
    if present.next() {
        reader.each(|reader| {
            reader.extensible(|reader| {
                let last_i = reader.get()?;
                let mut seed =
                    || Ok(LinkageSeed { authority: reader.get()?, value: reader.get()? });
                visit(Revocation::Group { seeds: [seed()?, seed()?], last_i });
                Ok(())
            })
        })?;
    }
    Ok(place)
}

/// An LAGroup.
fn authority_pair(reader: &mut Reader, last_j: u8, visit: Visit) -> Decoded<()> {
    let authorities: [u16; 2] = [reader.get()?, reader.get()?];
    reader.each(|reader| {
        let is_extended = reader.preamble(1)?.next();
        refuse_extensions(reader, is_extended)?;
        let last_i = reader.get()?;
        reader.each(|reader| {
            let values = reader.extensible(|reader| Ok([reader.get()?, reader.get()?]))?;
            let seeds = [0, 1].map(|i| LinkageSeed { authority: authorities[i], value: values[i] });
            visit(Revocation::Vehicle { seeds, last_i, last_j });
            Ok(())
        })
    })
}
