//! The payload of a revocation list: IEEE 1609.2's CrlContents, or ETSI TS 102 941's ToBeSignedCrl.

use super::DecodeError;
use super::flaw::Flaw;
use super::reader::{Decoded, Reader};
use super::{etsi, scms};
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
    /// If `file` is an SCMS's composite one, in the form of CAMP or of IEEE 1609.2.1: the number of
    /// its lists, and the bytes from the first on. What follows the last is of no use here.
    pub fn split_composite(file: &[u8]) -> Option<(usize, &[u8])> {
        let ([0 | 1, rest @ ..] | [2, 0x84, 0x80, 0 | 0x80, rest @ ..]) = scms::unwrapped(file)
        else {
            return None;
        };
        match rest {
            [1, count, rest @ ..] => Some((usize::from(*count), rest)),
            [2, high @ 1..=255, low, rest @ ..] => {
                Some((u16::from_be_bytes([*high, *low]).into(), rest))
            }
            _ => None,
        }
    }

    /// Whether `bytes` start as a signed list does, whole or not. The data of a list has version 1,
    /// and that of the electors' signatures in a composite file has version 2.
    pub fn may_open(bytes: &[u8]) -> bool {
        matches!(bytes, [3, 0x81, _, 0x40, data @ ..] if matches!(scms::unwrapped(data), [1, ..]))
    }

    /// Parses the payload of signed data for `psid`, which tells the two standards apart.
    pub fn parse(psid: u32, payload: &'a [u8]) -> Result<Self, DecodeError> {
        let mut entries = 0;
        let crl = Self::walk(psid == crate::psid::ETSI_CRL, payload, Some(&mut |_| entries += 1))?;
        Ok(Self { entries, ..crl })
    }

    /// Opens a payload that was parsed before, without reading or counting its entries.
    pub(crate) fn reopen(is_etsi: bool, payload: &'a [u8]) -> Option<Self> {
        Self::walk(is_etsi, payload, None).ok()
    }

    /// Calls `visit` with each entry.
    pub fn for_each(&self, mut visit: impl FnMut(Revocation)) {
        let _ = Self::walk(self.kind == CrlKind::Etsi, self.payload, Some(&mut visit));
    }

    pub(crate) fn payload(&self) -> &'a [u8] {
        self.payload
    }

    /// Without `visit`, it stops before the entries.
    fn walk(is_etsi: bool, payload: &'a [u8], visit: Option<Visit>) -> Decoded<Self> {
        let reader = &mut Reader::new(payload);
        let mut crl = Self {
            kind: CrlKind::Etsi,
            is_delta: false,
            issued: Time::MIN,
            next: Time::MIN,
            entries: 0,
            payload,
        };
        let is_read_whole = visit.is_some();
        if is_etsi {
            let is_extended = etsi::open_content(reader, &[etsi::CRL])?.is_extended;
            crl.read_times(reader)?;
            if let Some(visit) = visit {
                reader.each(|reader| reader.get().map(Revocation::Certificate).map(&mut *visit))?;
                reader.skip_extensions(is_extended)?;
            }
        } else {
            crl.read_contents(reader, visit)?;
        }
        if is_read_whole {
            reader.finish()?;
        }
        Ok(crl)
    }

    fn read_times(&mut self, reader: &mut Reader) -> Decoded<()> {
        self.issued = Time::from_time32(reader.get()?);
        self.next = Time::from_time32(reader.get()?);
        reader.require(self.next > self.issued, Flaw::NextListNotLater)
    }

    /// Reads a CrlContents.
    fn read_contents(&mut self, reader: &mut Reader, visit: Option<Visit>) -> Decoded<()> {
        if reader.get::<u8>()? != 1 {
            return reader.unsupported(Flaw::CrlVersion);
        }
        let series = reader.get()?;
        let craca = reader.get()?;
        self.read_times(reader)?;
        let mut priority = reader.preamble(2)?;
        let is_extended = priority.next();
        reader.optional::<u8>(priority.next())?;
        reader.skip_extensions(is_extended)?;
        let choice = reader.choice()?;
        self.is_delta = choice % 2 == 1;
        let linkage = |(i, index_within_i)| CrlKind::Linkage { craca, series, i, index_within_i };
        self.kind = match choice {
            0 | 1 => CrlKind::Hash { craca, series, serial: hash_list(reader, visit)? },
            2 | 3 => linkage(linkage_list(reader, false, visit)?),
            4 | 5 => {
                // It is an extension, and the last field, so its length is all that remains.
                let len = { *reader }.get::<&[u8]>()?.len();
                reader.length()?;
                reader.require(len == reader.remaining(), Flaw::BytesAfterEnd)?;
                linkage(linkage_list(reader, true, visit)?)
            }
            _ => return reader.unsupported(Flaw::UnknownCrlKind),
        };
        Ok(())
    }
}

/// Reads a ToBeSignedHashIdCrl, and returns its serial number.
fn hash_list(reader: &mut Reader, visit: Option<Visit>) -> Decoded<u32> {
    /// A HashedId10 and an expiry time.
    const BARE_ENTRY_LEN: u64 = 14;
    let is_extended = reader.preamble(1)?.next();
    let serial = reader.get()?;
    let Some(visit) = visit else { return Ok(serial) };
    let count = reader.unsigned()?;
    // Since 2022 each entry starts with an extension bit, and only the length tells the editions apart.
    let is_bare = count.checked_mul(BARE_ENTRY_LEN) == Some(reader.remaining() as u64);
    for _ in 0..count {
        let is_entry_extended = !is_bare && reader.preamble(1)?.next();
        // A HashedId10 ends in the HashedId8.
        reader.take(2)?;
        visit(Revocation::Certificate(reader.get()?));
        reader.take(4)?;
        reader.skip_extensions(is_entry_extended)?;
    }
    reader.skip_extensions(is_extended)?;
    Ok(serial)
}

/// Skipping revocations by a single seed would lose them.
fn refuse_single_seeds(reader: &Reader, are_present: bool) -> Decoded<()> {
    if are_present { reader.unsupported(Flaw::SingleSeed) } else { Ok(()) }
}

/// Reads a ToBeSignedLinkageValueCrl, or its form that names the algorithms. Returns the period
/// and the list's index within it.
fn linkage_list(
    reader: &mut Reader,
    names_algorithms: bool,
    visit: Option<Visit>,
) -> Decoded<(u16, u8)> {
    let mut present = reader.preamble(3 + u32::from(names_algorithms))?;
    let is_extended = present.next();
    // The algorithms' identifiers are NULL, and take no bytes.
    let place = (reader.get()?, reader.get()?);
    let Some(visit) = visit else { return Ok(place) };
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
    refuse_single_seeds(reader, present.next())?;
    if is_extended {
        reader.extensions(|index, reader| {
            refuse_single_seeds(reader, index == 0 && !names_algorithms)?;
            reader.skip_wrapped()
        })?;
    }
    Ok(place)
}

/// An LAGroup.
fn authority_pair(reader: &mut Reader, last_j: u8, visit: Visit) -> Decoded<()> {
    let authorities: [u16; 2] = [reader.get()?, reader.get()?];
    reader.each(|reader| {
        let is_extended = reader.preamble(1)?.next();
        refuse_single_seeds(reader, is_extended)?;
        let last_i = reader.get()?;
        reader.each(|reader| {
            let values = reader.extensible(|reader| Ok([reader.get()?, reader.get()?]))?;
            let seeds = [0, 1].map(|i| LinkageSeed { authority: authorities[i], value: values[i] });
            visit(Revocation::Vehicle { seeds, last_i, last_j });
            Ok(())
        })
    })
}
