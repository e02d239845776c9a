//! The certificate trust lists of ETSI TS 102 941.

use super::reader::{Decode, Decoded, Reader};
use super::{Certificate, DecodeError, List};
use crate::{HashedId8, Time};

/// Alternatives of EtsiTs102941DataContent.
pub(crate) const CRL: u8 = 4;
const TLM_LIST: u8 = 5;
const ROOT_LIST: u8 = 6;

/// Reads an EtsiTs102941Data of one of `kinds`, handing `read` what follows the inner version.
pub(super) fn content<'a, T>(
    reader: &mut Reader<'a>,
    kinds: &[u8],
    read: impl FnOnce(&mut Reader<'a>, u8) -> Decoded<T>,
) -> Decoded<T> {
    let (outer_version, kind): (u8, _) = (reader.get()?, reader.choice()?);
    reader.require(kinds.contains(&kind), "another kind of TS 102 941 content")?;
    reader.extensible(|reader| match (outer_version, reader.get::<i64>()?) {
        (1, 1) => read(reader, kind),
        _ => reader.unsupported("a TS 102 941 version other than 1"),
    })
}

/// A CtlCommand. Link certificates and addresses are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrustCommand<'a> {
    AddRoot(Certificate<'a>),
    /// An enrolment or authorisation authority, or a trust list manager.
    AddOther(Certificate<'a>),
    Delete(HashedId8),
    /// About a distribution centre.
    Other,
}

impl<'a> Decode<'a> for TrustCommand<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let url = |reader: &mut Reader| reader.skip_wrapped();
        let (command, kind) = (reader.choice()?, reader.choice()?);
        let has_option = matches!((command, kind), (0, 0 | 1 | 4)) && reader.preamble(1)?.next();
        Ok(match (command, kind) {
            (0, 0) => (Self::AddRoot(reader.get()?), reader.optional::<Certificate>(has_option)?).0,
            (0, 1) => {
                (Self::AddOther(reader.get()?), url(reader)?, reader.optional::<&[u8]>(has_option)?)
                    .0
            }
            (0, 2) => (Self::AddOther(reader.get()?), url(reader)?).0,
            (0, 3) => (Self::Other, url(reader)?, reader.get::<List<HashedId8>>()?).0,
            (0, 4) => {
                (
                    Self::AddOther(reader.get()?),
                    reader.optional::<Certificate>(has_option)?,
                    url(reader)?,
                )
                    .0
            }
            (1, 0) => Self::Delete(reader.get()?),
            (1, 1) => (Self::Other, url(reader)?).0,
            _ => return reader.unsupported("an unknown trust list command"),
        })
    }
}

/// A CtlFormat that is well formed. Whether its signer is trusted is the receiver's to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrustList<'a> {
    /// Whether it is a trust list manager's. A root's list names no roots.
    pub is_from_manager: bool,
    pub next_update: Time,
    /// A list that is not full changes the one before it.
    pub is_full: bool,
    pub sequence: u8,
    pub commands: List<'a, TrustCommand<'a>>,
}

impl<'a> TrustList<'a> {
    /// Parses the payload of the signed data.
    pub fn parse(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new(payload);
        let list = content(reader, &[TLM_LIST, ROOT_LIST], |reader, kind| {
            let (next_update, is_full): (_, u8) = (Time::from_time32(reader.get()?), reader.get()?);
            reader.require(matches!(is_full, 0 | 0xff), "a boolean that is not canonical")?;
            Ok(Self {
                is_from_manager: kind == TLM_LIST,
                next_update,
                is_full: is_full != 0,
                sequence: reader.get()?,
                commands: reader.get()?,
            })
        })?;
        reader.finish().map(|()| list)
    }
}
