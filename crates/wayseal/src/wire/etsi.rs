//! The certificate trust lists of ETSI TS 102 941.

use super::flaw::Flaw;
use super::reader::{Decode, Decoded, Reader};
use super::{Certificate, DecodeError, List};
use crate::{HashedId8, Time};

/// Alternatives of EtsiTs102941DataContent.
pub(crate) const CRL: u8 = 4;
const TLM_LIST: u8 = 5;
const ROOT_LIST: u8 = 6;

/// The start of an EtsiTs102941Data that holds a list.
pub(super) struct Opening {
    kind: u8,
    /// Whether extensions follow the list's fields.
    pub(super) is_extended: bool,
}

/// Reads an EtsiTs102941Data of one of `kinds`, up to and with the list's own version.
pub(super) fn open_content(reader: &mut Reader, kinds: &[u8]) -> Decoded<Opening> {
    let outer_version: u8 = reader.get()?;
    let kind = reader.choice()?;
    reader.require(kinds.contains(&kind), Flaw::OtherEtsiContent)?;
    let is_extended = reader.preamble(1)?.next();
    match (outer_version, reader.get::<i64>()?) {
        (1, 1) => Ok(Opening { kind, is_extended }),
        _ => reader.unsupported(Flaw::EtsiVersion),
    }
}

/// A CtlCommand. Link certificates and addresses are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrustCommand<'a> {
    AddRoot(Certificate<'a>),
    AddEnrolmentAuthority(Certificate<'a>),
    AddAuthorisationAuthority(Certificate<'a>),
    AddManager(Certificate<'a>),
    Delete(HashedId8),
    /// About a distribution centre.
    Other,
}

impl<'a> TrustCommand<'a> {
    /// The certificate that it adds.
    pub fn certificate(self) -> Option<Certificate<'a>> {
        match self {
            Self::AddRoot(certificate)
            | Self::AddEnrolmentAuthority(certificate)
            | Self::AddAuthorisationAuthority(certificate)
            | Self::AddManager(certificate) => Some(certificate),
            Self::Delete(_) | Self::Other => None,
        }
    }
}

/// A CtlCommand with the addresses that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrustEntry<'a> {
    pub command: TrustCommand<'a>,
    pub is_deletion: bool,
    /// The URL of an authority or a distribution centre, as sent.
    pub address: Option<&'a [u8]>,
    /// The URL at which an enrolment authority serves stations.
    pub station_address: Option<&'a [u8]>,
    /// The roots whose lists a distribution centre serves.
    pub serves: Option<List<'a, HashedId8>>,
}

impl<'a> TrustEntry<'a> {
    /// Reads a CtlEntry.
    fn read_addition(&mut self, reader: &mut Reader<'a>) -> Decoded<()> {
        let kind = reader.choice()?;
        if kind == 3 {
            self.address = Some(reader.get()?);
            self.serves = Some(reader.get()?);
            return Ok(());
        } else if kind > 4 {
            return reader.unsupported(Flaw::UnknownListEntry);
        }
        // A link certificate, or an enrolment authority's second address.
        let has_option = kind != 2 && reader.preamble(1)?.next();
        let certificate = reader.get()?;
        reader.optional::<Certificate>(has_option && kind != 1)?;
        self.address = reader.optional(kind != 0)?;
        self.station_address = reader.optional(has_option && kind == 1)?;
        self.command = match kind {
            0 => TrustCommand::AddRoot(certificate),
            1 => TrustCommand::AddEnrolmentAuthority(certificate),
            2 => TrustCommand::AddAuthorisationAuthority(certificate),
            _ => TrustCommand::AddManager(certificate),
        };
        Ok(())
    }
}

impl<'a> Decode<'a> for TrustEntry<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let choice = reader.choice()?;
        let mut entry = Self {
            command: TrustCommand::Other,
            is_deletion: choice == 1,
            address: None,
            station_address: None,
            serves: None,
        };
        match choice {
            0 => entry.read_addition(reader)?,
            1 => match reader.choice()? {
                0 => entry.command = TrustCommand::Delete(reader.get()?),
                1 => entry.address = Some(reader.get()?),
                _ => return reader.unsupported(Flaw::UnknownListDeletion),
            },
            _ => return reader.unsupported(Flaw::UnknownListCommand),
        }
        Ok(entry)
    }
}

impl<'a> Decode<'a> for TrustCommand<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        reader.get::<TrustEntry>().map(|entry| entry.command)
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
    /// The same commands, with their addresses.
    pub entries: List<'a, TrustEntry<'a>>,
}

impl<'a> TrustList<'a> {
    /// Parses the payload of the signed data.
    pub fn parse(payload: &'a [u8]) -> Result<Self, DecodeError> {
        let reader = &mut Reader::new(payload);
        let Opening { kind, is_extended } = open_content(reader, &[TLM_LIST, ROOT_LIST])?;
        let next_update = Time::from_time32(reader.get()?);
        let is_full: u8 = reader.get()?;
        reader.require(matches!(is_full, 0 | 0xff), Flaw::BadBoolean)?;
        let list = Self {
            is_from_manager: kind == TLM_LIST,
            next_update,
            is_full: is_full != 0,
            sequence: reader.get()?,
            entries: { *reader }.get()?,
            commands: reader.get()?,
        };
        reader.skip_extensions(is_extended)?;
        reader.finish()?;
        reader.require(
            list.commands.iter().all(|command| list.may_hold(command)),
            Flaw::ForbiddenListEntry,
        )?;
        Ok(list)
    }

    /// The constraints of ToBeSignedTlmCtl, ToBeSignedRcaCtl and FullCtl.
    fn may_hold(&self, command: TrustCommand) -> bool {
        use TrustCommand::*;
        match command {
            AddRoot(_) | AddManager(_) => self.is_from_manager,
            AddEnrolmentAuthority(_) | AddAuthorisationAuthority(_) => !self.is_from_manager,
            Delete(_) => !self.is_full,
            Other => true,
        }
    }
}
