//! The pcapng format.

use pcap_parser::{Block, InterfaceDescriptionBlock, OptionCode, parse_block_be, parse_block_le};
use wayseal::{Time, Verdict};

use super::pcap::word_at;
use crate::source::Source;
use crate::{Error, Frame, link};

pub(crate) const MAGIC: [u8; 4] = [0x0a, 0x0d, 0x0d, 0x0a];
const BYTE_ORDER_MAGIC: u32 = 0x1a2b_3c4d;
/// A type, a length, and the length again.
const MIN_BLOCK_LEN: usize = 12;
const MAX_INTERFACES: usize = 65_536;

const INTERFACE: u32 = 1;
const OBSOLETE_PACKET: u32 = 2;
const SIMPLE_PACKET: u32 = 3;
const ENHANCED_PACKET: u32 = 6;
/// Journal entries and custom blocks, which Wireshark numbers as frames too.
const OTHER_RECORDS: [u32; 3] = [9, 0xbad, 0x4000_0bad];

struct Interface {
    link_type: u16,
    ticks_per_second: u128,
    offset_seconds: i64,
}

impl Interface {
    fn new(block: &InterfaceDescriptionBlock, is_big_endian: bool) -> Self {
        let (base, exponent) = if block.if_tsresol < 0x80 {
            (10u128, block.if_tsresol)
        } else {
            (2, block.if_tsresol & 0x7f)
        };
        let offset = block.options.iter().find(|option| option.code == OptionCode::IfTsoffset);
        let offset =
            offset.and_then(|option| option.value().first_chunk().copied()).unwrap_or_default();
        Self {
            link_type: block.linktype.0 as u16,
            ticks_per_second: base.saturating_pow(exponent.into()),
            offset_seconds: if is_big_endian {
                i64::from_be_bytes(offset)
            } else {
                i64::from_le_bytes(offset)
            },
        }
    }

    fn time(&self, high: u32, low: u32) -> Time {
        let ticks = u128::from(high) << 32 | u128::from(low);
        let micros = i64::try_from(ticks * 1_000_000 / self.ticks_per_second).unwrap_or(i64::MAX);
        Time::from_unix_micros(micros.saturating_add(self.offset_seconds.saturating_mul(1_000_000)))
    }
}

#[derive(Default)]
pub(crate) struct Pcapng {
    is_big_endian: bool,
    interfaces: Vec<Interface>,
    /// How many interfaces the sections before this one had.
    earlier_interfaces: u32,
}

impl Pcapng {
    /// The magic number alone is also the start of a text file with blank lines.
    pub(crate) fn is_section(start: &[u8]) -> bool {
        start.len() < MIN_BLOCK_LEN
            || [true, false].iter().any(|&order| word_at(start, 8, order) == BYTE_ORDER_MAGIC)
    }

    pub(crate) fn next<'s>(&mut self, source: &'s mut Source) -> Result<Option<Frame<'s>>, Error> {
        while !source.is_finished()? {
            let offset = source.offset();
            let damaged = |what: &str| Error::Damaged { offset, what: what.into() };
            let header = source.peek_record(MIN_BLOCK_LEN)?;
            if header.starts_with(&MAGIC) {
                *self = Self {
                    is_big_endian: word_at(header, 8, true) == BYTE_ORDER_MAGIC,
                    interfaces: Vec::new(),
                    earlier_interfaces: self
                        .earlier_interfaces
                        .wrapping_add(self.interfaces.len() as u32),
                };
            }
            let [kind, len] = [0, 4].map(|at| word_at(header, at, self.is_big_endian));
            let len = len as usize;
            if len < MIN_BLOCK_LEN
                || word_at(source.peek_record(len)?, len - 4, self.is_big_endian) as usize != len
            {
                return Err(damaged("a pcapng block whose two lengths differ"));
            }
            if [OBSOLETE_PACKET, SIMPLE_PACKET, ENHANCED_PACKET].contains(&kind)
                || OTHER_RECORDS.contains(&kind)
            {
                return Ok(Some(self.frame(kind, source.record(len)?)));
            }
            let block = source.record(len)?;
            if kind == INTERFACE {
                let Some(Block::InterfaceDescription(interface)) = self.parse(block) else {
                    return Err(damaged("a bad interface description"));
                };
                if self.interfaces.len() == MAX_INTERFACES {
                    return Err(damaged("more than 65536 interfaces"));
                }
                self.interfaces.push(Interface::new(&interface, self.is_big_endian));
            }
        }
        Ok(None)
    }

    fn parse<'b>(&self, block: &'b [u8]) -> Option<Block<'b>> {
        if self.is_big_endian { parse_block_be(block) } else { parse_block_le(block) }
            .ok()
            .map(|(_, block)| block)
    }

    fn frame<'b>(&self, kind: u32, block: &'b [u8]) -> Frame<'b> {
        let skipped = |verdict, reason| Frame::skipped(verdict, reason);
        let (index, ticks, data, len) = match (kind, self.parse(block)) {
            (_, Some(Block::EnhancedPacket(it))) => {
                (it.if_id, Some((it.ts_high, it.ts_low)), it.data, it.caplen)
            }
            (_, Some(Block::SimplePacket(it))) => (0, None, it.data, it.origlen),
            (OBSOLETE_PACKET, _) => {
                return skipped(Verdict::Unsupported, "an obsolete kind of pcapng packet block");
            }
            (SIMPLE_PACKET | ENHANCED_PACKET, _) => {
                return skipped(Verdict::Malformed, "a bad pcapng packet block");
            }
            _ => return skipped(Verdict::NotV2x, "a pcapng record that is not a packet"),
        };
        let Some(interface) = self.interfaces.get(index as usize) else {
            return skipped(
                Verdict::Malformed,
                "a packet of an interface that the file does not describe",
            );
        };
        let time = ticks.map(|(high, low)| interface.time(high, low));
        let data = data.get(..len as usize).unwrap_or(data);
        let key = self.earlier_interfaces.wrapping_add(index);
        Frame { interface_number: index, ..link::frame(interface.link_type, data, time, key) }
    }
}
