//! A capture of either format.

use super::pcap::Pcap;
use super::pcapng::Pcapng;
use crate::Error;
use crate::packet::{ByteOrder, Record};
use crate::source::Source;

pub(crate) enum Capture {
    Pcap(Pcap),
    Pcapng(Pcapng),
}

impl Capture {
    /// `None`, with nothing consumed, if the input is something else.
    pub(crate) fn open(source: &mut Source) -> Result<Option<Self>, Error> {
        if Pcapng::begins(source) {
            return Ok(Some(Self::Pcapng(Pcapng::default())));
        }
        Ok(Pcap::open(source)?.map(Self::Pcap))
    }

    #[inline]
    pub(crate) fn next<'s>(&mut self, source: &'s mut Source) -> Result<Option<Record<'s>>, Error> {
        match self {
            Self::Pcap(_) if source.is_finished()? => Ok(None),
            Self::Pcap(pcap) => Ok(Some(Record::Packet(pcap.next(source)?))),
            Self::Pcapng(pcapng) => pcapng.next(source),
        }
    }

    /// That of the latest record.
    pub(crate) fn order(&self) -> ByteOrder {
        match self {
            Self::Pcap(pcap) => pcap.order,
            Self::Pcapng(pcapng) => pcapng.order,
        }
    }

    pub(crate) fn interface_name(&self, number: u32) -> Option<&str> {
        match self {
            Self::Pcap(_) => None,
            Self::Pcapng(pcapng) => pcapng.interface_name(number),
        }
    }
}
