//! The pcapng format.

use wayseal::Time;

use crate::Error;
use crate::packet::{ByteOrder, Packet, Record};
use crate::source::Source;

pub(crate) const SECTION: u32 = 0x0a0d_0d0a;
pub(crate) const BYTE_ORDER_MAGIC: u32 = 0x1a2b_3c4d;
/// A type, a length, and the length again.
const MIN_BLOCK_LEN: usize = 12;
const MAX_INTERFACES: usize = 65_536;

pub(crate) const INTERFACE: u32 = 1;
const OBSOLETE_PACKET: u32 = 2;
const SIMPLE_PACKET: u32 = 3;
pub(crate) const ENHANCED_PACKET: u32 = 6;
const PACKETS: [u32; 3] = [ENHANCED_PACKET, SIMPLE_PACKET, OBSOLETE_PACKET];
/// Journal entries and custom blocks, which Wireshark numbers as frames too.
const OTHER_RECORDS: [u32; 3] = [9, 0xbad, 0x4000_0bad];

const END_OF_OPTIONS: u16 = 0;
const INTERFACE_NAME: u16 = 2;
pub(crate) const TIME_RESOLUTION: u16 = 9;
const TIME_OFFSET: u16 = 14;
const PACKET_FLAGS: u16 = 2;
const CRC_ERROR: u32 = 1 << 24;

/// What lies between a whole block's lengths.
pub(crate) fn body(block: &[u8]) -> &[u8] {
    &block[8..block.len() - 4]
}

/// The code and value of each option, up to the last or to one that is cut short.
pub(crate) fn options(mut rest: &[u8], order: ByteOrder) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let header = rest.split_off(..4)?;
        let code = Some(order.half_word(header, 0)).filter(|&code| code != END_OF_OPTIONS)?;
        let len = usize::from(order.half_word(header, 2));
        Some((code, &rest.split_off(..len.next_multiple_of(4))?[..len]))
    })
}

fn option<const N: usize>(encoded: &[u8], order: ByteOrder, wanted: u16) -> Option<[u8; N]> {
    let (_, value) = options(encoded, order).find(|&(code, _)| code == wanted)?;
    Some(order.arrange(*value.first_chunk()?))
}

struct Interface {
    link_type: u16,
    snap_len: u32,
    ticks_per_second: u128,
    offset_seconds: i64,
    name: Option<String>,
}

impl Interface {
    fn parse(body: &[u8], order: ByteOrder) -> Option<Self> {
        const MAX_NAME_LEN: usize = 256;
        let (header, encoded) = body.split_at_checked(8)?;
        let [resolution] = option(encoded, order, TIME_RESOLUTION).unwrap_or([6]);
        let base: u128 = if resolution < 0x80 { 10 } else { 2 };
        let name = options(encoded, order)
            .find(|&(code, name)| code == INTERFACE_NAME && name.len() <= MAX_NAME_LEN);
        Some(Self {
            link_type: order.half_word(header, 0),
            snap_len: order.word(header, 4),
            ticks_per_second: base.saturating_pow((resolution & 0x7f).into()),
            offset_seconds: option(encoded, order, TIME_OFFSET).map_or(0, i64::from_le_bytes),
            name: name.map(|(_, name)| String::from_utf8_lossy(name).trim_end_matches('\0').into()),
        })
    }

    fn time(&self, ticks: u64) -> Time {
        let micros = u128::from(ticks) * 1_000_000 / self.ticks_per_second;
        let micros = i64::try_from(micros).unwrap_or(i64::MAX);
        Time::from_unix_micros(micros.saturating_add(self.offset_seconds.saturating_mul(1_000_000)))
    }
}

#[derive(Default)]
pub(crate) struct Pcapng {
    pub(crate) order: ByteOrder,
    interfaces: Vec<Interface>,
    /// How many interfaces the sections before this one had.
    earlier_interfaces: u32,
}

impl Pcapng {
    pub(crate) fn begins(source: &mut Source) -> bool {
        // The block's type alone is also the start of a text file with blank lines.
        ByteOrder::of(source.peek(4), SECTION).is_some() && {
            let start = source.peek(MIN_BLOCK_LEN);
            start.len() < MIN_BLOCK_LEN || ByteOrder::of(&start[8..], BYTE_ORDER_MAGIC).is_some()
        }
    }

    pub(crate) fn interface_name(&self, number: u32) -> Option<&str> {
        self.interfaces.get(number as usize)?.name.as_deref()
    }

    /// The next block, unless it is a frame or the input has ended.
    pub(crate) fn next_metadata<'s>(
        &mut self,
        source: &'s mut Source,
    ) -> Result<Option<&'s [u8]>, Error> {
        if source.is_finished()? {
            return Ok(None);
        }
        let offset = source.offset();
        let damaged = |what: &str| Error::Damaged { offset, what: what.into() };
        let header = source.peek_record(MIN_BLOCK_LEN)?;
        let kind = self.order.word(header, 0);
        if PACKETS.contains(&kind) || OTHER_RECORDS.contains(&kind) {
            return Ok(None);
        }
        if kind == SECTION {
            self.order = ByteOrder::of(&header[8..], BYTE_ORDER_MAGIC).unwrap_or_default();
            self.earlier_interfaces =
                self.earlier_interfaces.wrapping_add(self.interfaces.len() as u32);
            self.interfaces.clear();
        }
        let block = self.next_block(source)?;
        if kind == INTERFACE {
            if self.interfaces.len() == MAX_INTERFACES {
                return Err(damaged("more than 65536 interfaces"));
            }
            let interface = Interface::parse(body(block), self.order);
            self.interfaces.push(interface.ok_or_else(|| damaged("a bad interface description"))?);
        }
        Ok(Some(block))
    }

    pub(crate) fn next<'s>(&mut self, source: &'s mut Source) -> Result<Option<Record<'s>>, Error> {
        while self.next_metadata(source)?.is_some() {}
        if source.is_finished()? {
            return Ok(None);
        }
        let block = self.next_block(source)?;
        let kind = self.order.word(block, 0);
        Ok(Some(if PACKETS.contains(&kind) {
            self.packet(kind, body(block)).map_or_else(Record::Unreadable, Record::Packet)
        } else {
            Record::Other(block)
        }))
    }

    fn next_block<'s>(&self, source: &'s mut Source) -> Result<&'s [u8], Error> {
        let len = self.order.word(source.peek_record(MIN_BLOCK_LEN)?, 4) as usize;
        if len < MIN_BLOCK_LEN || self.order.word(source.peek_record(len)?, len - 4) as usize != len
        {
            return Err(source.damaged("a pcapng block whose two lengths differ"));
        }
        source.record(len)
    }

    fn packet<'b>(&self, kind: u32, body: &'b [u8]) -> Result<Packet<'b>, &'static str> {
        const BAD_BLOCK: &str = "a bad pcapng packet block";
        let order = self.order;
        let (header, rest) =
            body.split_at_checked(if kind == SIMPLE_PACKET { 4 } else { 20 }).ok_or(BAD_BLOCK)?;
        let interface_number = match kind {
            SIMPLE_PACKET => 0,
            OBSOLETE_PACKET => order.half_word(header, 0).into(),
            _ => order.word(header, 0),
        };
        let interface = self
            .interfaces
            .get(interface_number as usize)
            .ok_or("a packet of an interface that the file does not describe")?;
        let mut packet = Packet {
            link_type: interface.link_type,
            original_len: order.word(header, header.len() - 4),
            interface_number,
            interface_key: self.earlier_interfaces.wrapping_add(interface_number),
            ..Packet::default()
        };
        if kind == SIMPLE_PACKET {
            let snap_len = if interface.snap_len == 0 { u32::MAX } else { interface.snap_len };
            packet.data = rest.get(..packet.original_len.min(snap_len) as usize).unwrap_or(rest);
            return Ok(packet);
        }
        packet.data = rest.get(..order.word(header, 12) as usize).ok_or(BAD_BLOCK)?;
        packet.options = rest.get(packet.data.len().next_multiple_of(4)..).ok_or(BAD_BLOCK)?;
        packet.ticks = u64::from(order.word(header, 4)) << 32 | u64::from(order.word(header, 8));
        packet.time = Some(interface.time(packet.ticks));
        packet.has_bad_checksum = option(packet.options, order, PACKET_FLAGS)
            .is_some_and(|flags| u32::from_le_bytes(flags) & CRC_ERROR != 0);
        Ok(packet)
    }
}
