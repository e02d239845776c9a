//! The classic pcap format.

use wayseal::Time;

use crate::Error;
use crate::packet::{ByteOrder, Packet};
use crate::source::Source;

const FILE_HEADER_LEN: usize = 24;
const RECORD_HEADER_LEN: usize = 16;
/// Each magic number, and the decimal digits of a second that it stands for.
const MAGICS: [(u32, u8); 2] = [(0xa1b2_c3d4, 6), (0xa1b2_3c4d, 9)];

pub(crate) struct Pcap {
    pub(crate) order: ByteOrder,
    pub(crate) link_type: u16,
    pub(crate) snap_len: u32,
    pub(crate) time_digits: u8,
}

impl Pcap {
    /// `None`, with nothing consumed, if the input is something else.
    pub(crate) fn open(source: &mut Source) -> Result<Option<Self>, Error> {
        let start = source.peek(4);
        let Some((order, time_digits)) =
            MAGICS.iter().find_map(|&(magic, digits)| Some((ByteOrder::of(start, magic)?, digits)))
        else {
            return Ok(None);
        };
        let header = source.record(FILE_HEADER_LEN)?;
        // The high bits of the field describe the frame check sequence.
        let link_type = order.word(header, 20) as u16;
        Ok(Some(Self { order, link_type, snap_len: order.word(header, 16), time_digits }))
    }

    #[inline]
    pub(crate) fn next<'s>(&self, source: &'s mut Source) -> Result<Packet<'s>, Error> {
        let header = source.peek_record(RECORD_HEADER_LEN)?;
        let [seconds, fraction, len, original_len] =
            [0, 4, 8, 12].map(|at| self.order.word(header, at));
        let record = source.record(RECORD_HEADER_LEN.saturating_add(len as usize))?;
        let micros = if self.time_digits == 9 { fraction / 1000 } else { fraction };
        Ok(Packet {
            link_type: self.link_type,
            data: &record[RECORD_HEADER_LEN..],
            original_len,
            time: Some(Time::from_unix_micros(i64::from(seconds) * 1_000_000 + i64::from(micros))),
            ticks: u64::from(seconds) * 10u64.pow(self.time_digits.into()) + u64::from(fraction),
            ..Packet::default()
        })
    }
}
