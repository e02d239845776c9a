//! Writes SPDUs to a pcap file, as Ethernet frames.

use std::io::{self, Write};
use std::net::Ipv4Addr;

use etherparse::PacketBuilder;
use wayseal::Time;

use crate::link::{self, geonetworking, wsmp};

/// The header between Ethernet and the SPDU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Network {
    /// WSMP version 3, with this PSID.
    Wsmp(u32),
    /// GeoNetworking's basic header, for one hop. The signed payload starts at its common header.
    GeoNetworking,
    /// A UDP datagram, in which the roadside unit at this address passes the SPDU on.
    Forwarded(Ipv4Addr),
}

/// Where such a unit sends to. The address is one for examples.
const CENTRE: ([u8; 4], u16) = ([192, 0, 2, 254], 9000);

/// A pcap file being written.
pub struct PcapWriter<W>(W);

impl<W: Write> PcapWriter<W> {
    /// Writes the file's header.
    pub fn new(mut out: W) -> io::Result<Self> {
        const SNAP_LEN: u32 = 0x4_0000;
        out.write_all(
            [0xa1b2_c3d4, 0x0004_0002, 0, 0, SNAP_LEN, link::ETHERNET.into()]
                .map(u32::to_le_bytes)
                .as_flattened(),
        )?;
        Ok(Self(out))
    }

    /// Flushes what it writes to.
    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }

    /// What it writes to.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.0
    }

    /// Gives back what it writes to.
    pub fn into_inner(self) -> W {
        self.0
    }

    /// Writes a broadcast from the MAC address `source`. An SPDU may have up to 16,383 bytes.
    pub fn write(
        &mut self,
        time: Time,
        source: [u8; 6],
        network: Network,
        spdu: &[u8],
    ) -> io::Result<()> {
        let refuse = |what: &str| io::Error::new(io::ErrorKind::InvalidInput, what);
        let len = u16::try_from(spdu.len())
            .ok()
            .filter(|&len| len < 0x4000)
            .ok_or_else(|| refuse("a frame holds at most 16383 bytes"))?;
        let (ether_type, header) = match network {
            Network::Wsmp(psid) => (
                wsmp::ETHER_TYPE,
                wsmp::header(psid, len).ok_or_else(|| refuse("the PSID is too large for WSMP"))?,
            ),
            Network::GeoNetworking => (geonetworking::ETHER_TYPE, vec![0x12, 0, 0x05, 1]),
            Network::Forwarded(unit) => {
                let builder =
                    PacketBuilder::ipv4(unit.octets(), CENTRE.0, 64).udp(CENTRE.1, CENTRE.1);
                let mut header = Vec::new();
                builder.write(&mut header, spdu).map_err(io::Error::other)?;
                header.truncate(header.len() - spdu.len());
                (etherparse::EtherType::IPV4.0, header)
            }
        };
        let frame = [&[0xff; 6][..], &source, &ether_type.to_be_bytes(), &header, spdu].concat();
        let micros = time.to_unix_micros();
        let seconds = u32::try_from(micros / 1_000_000)
            .map_err(|_| refuse("a pcap file holds times from 1970 to 2106"))?;
        let record = [seconds, (micros % 1_000_000) as u32, frame.len() as u32, frame.len() as u32];
        self.0.write_all(record.map(u32::to_le_bytes).as_flattened())?;
        self.0.write_all(&frame)
    }
}
