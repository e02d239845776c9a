//! What a certificate may sign, and what it may issue.

use super::List;
use super::flaw::Flaw;
use super::reader::{Decode, Decoded, Reader};

#[inline]
pub(super) fn decode_psid(reader: &mut Reader) -> Decoded<u32> {
    reader.unsigned()?.try_into().or_else(|_| reader.unsupported(Flaw::PsidTooLarge))
}

/// Service-specific permissions. Their meaning is the application's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ssp<'a> {
    Opaque(&'a [u8]),
    Bitmap(&'a [u8]),
}

impl<'a> Ssp<'a> {
    pub fn bytes(self) -> &'a [u8] {
        let (Self::Opaque(bytes) | Self::Bitmap(bytes)) = self;
        bytes
    }
}

impl<'a> Decode<'a> for Ssp<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        match reader.choice()? {
            0 => reader.get().map(Self::Opaque),
            1 => {
                let bitmap: &[u8] = reader.wrapped(Reader::get)?;
                reader.require(bitmap.len() <= 31, Flaw::SspTooLong)?;
                Ok(Self::Bitmap(bitmap))
            }
            _ => reader.unsupported(Flaw::UnknownSspKind),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PsidSsp<'a> {
    pub psid: u32,
    pub ssp: Option<Ssp<'a>>,
}

impl<'a> Decode<'a> for PsidSsp<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let has_ssp = reader.preamble(1)?.next();
        Ok(Self { psid: decode_psid(reader)?, ssp: reader.optional(has_ssp)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SspRange<'a> {
    Opaque(List<'a, &'a [u8]>),
    All,
    Bitmap { value: &'a [u8], mask: &'a [u8] },
}

impl<'a> Decode<'a> for SspRange<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        match reader.choice()? {
            0 => reader.get().map(Self::Opaque),
            1 => Ok(Self::All),
            2 => reader.wrapped(|reader| {
                let (value, mask): (&[u8], &[u8]) = (reader.get()?, reader.get()?);
                let in_range = |bytes: &[u8]| (1..=32).contains(&bytes.len());
                reader.require(in_range(value) && in_range(mask), Flaw::SspRangeSize)?;
                Ok(Self::Bitmap { value, mask })
            }),
            _ => reader.unsupported(Flaw::UnknownSspRangeKind),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PsidSspRange<'a> {
    pub psid: u32,
    /// An absent range allows any SSP, and decodes as `All`.
    pub range: SspRange<'a>,
}

impl<'a> Decode<'a> for PsidSspRange<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let has_range = reader.preamble(1)?.next();
        Ok(Self {
            psid: decode_psid(reader)?,
            range: reader.optional(has_range)?.unwrap_or(SspRange::All),
        })
    }
}

/// What the SSP of a CRL signer allows.
pub(crate) struct CrlSsp<'a> {
    /// Whether the signer speaks for its issuer, not for itself.
    pub(crate) issuer_is_craca: bool,
    pub(crate) series: List<'a, u16>,
}

impl<'a> CrlSsp<'a> {
    pub(crate) fn parse(ssp: &'a [u8]) -> Option<Self> {
        let fields = Reader::new(ssp)
            .extensible(|reader| Ok((reader.get::<u8>()?, reader.get::<u8>()?, reader.get()?)));
        let Ok((1, craca @ (0 | 1), series)) = fields else { return None };
        Some(Self { issuer_is_craca: craca == 1, series })
    }
}

/// The kinds of certificate that may end a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EndEntityTypes {
    pub app: bool,
    pub enrol: bool,
}

/// A PsidGroupPermissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PermissionGroup<'a> {
    /// `None` is `all`: every PSID that no other group of the certificate lists.
    pub listed: Option<List<'a, PsidSspRange<'a>>>,
    pub min_chain_length: i64,
    /// −1 is unbounded.
    pub chain_length_range: i64,
    pub end_entities: EndEntityTypes,
    /// Canonical OER leaves a default value out. Some encoders write it, and sign those bytes.
    pub writes_default: bool,
}

impl<'a> Decode<'a> for PermissionGroup<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let mut present = reader.preamble(3)?;
        let listed = match reader.choice()? {
            0 => Some(reader.get()?),
            1 => None,
            _ => return reader.unsupported(Flaw::UnknownPermissionsKind),
        };
        let min_chain_length: Option<i64> = reader.optional(present.next())?;
        let chain_length_range: Option<i64> = reader.optional(present.next())?;
        // Editions differ in this default, so it may be written out.
        let types: u8 = reader.optional(present.next())?.unwrap_or(0x80);
        let end_entities = EndEntityTypes { app: types & 0x80 != 0, enrol: types & 0x40 != 0 };
        Ok(Self {
            listed,
            min_chain_length: min_chain_length.unwrap_or(1),
            chain_length_range: chain_length_range.unwrap_or(0),
            end_entities,
            writes_default: min_chain_length == Some(1) || chain_length_range == Some(0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn group_defaults() {
        let group = |bytes| Reader::new(bytes).get::<PermissionGroup>().ok();
        let end_entities = EndEntityTypes { app: true, enrol: false };
        let defaults = PermissionGroup {
            listed: None,
            min_chain_length: 1,
            chain_length_range: 0,
            end_entities,
            writes_default: false,
        };
        assert_eq!(group(&[0x00, 0x81]), Some(defaults));
        assert_eq!(group(&[0x20, 0x81, 0x80]), Some(defaults));
        assert_eq!(
            group(&[0x40, 0x81, 1, 0xff]),
            Some(PermissionGroup { chain_length_range: -1, ..defaults })
        );
        for written in [&[0x80, 0x81, 1, 1], &[0x40, 0x81, 1, 0]] {
            assert_eq!(group(written), Some(PermissionGroup { writes_default: true, ..defaults }));
        }
        assert_eq!(group(&[0x10, 0x81]), None);
    }
}
