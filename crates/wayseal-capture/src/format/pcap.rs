//! The classic pcap format.

use pcap_parser::{PcapHeader, parse_pcap_frame, parse_pcap_frame_be, parse_pcap_header};
use wayseal::Time;

use crate::source::Source;
use crate::{Error, Frame, link};

const FILE_HEADER_LEN: usize = 24;
const RECORD_HEADER_LEN: usize = 16;
/// With microseconds, and with nanoseconds.
const MAGICS: [u32; 2] = [0xa1b2_c3d4, 0xa1b2_3c4d];

pub(crate) struct Pcap(PcapHeader);

impl Pcap {
    /// `None`, with nothing consumed, if the input is something else.
    pub(crate) fn open(source: &mut Source) -> Result<Option<Self>, Error> {
        let start = source.peek(4);
        if !MAGICS.iter().any(|magic| {
            start.starts_with(&magic.to_le_bytes()) || start.starts_with(&magic.to_be_bytes())
        }) {
            return Ok(None);
        }
        let header =
            parse_pcap_header(source.record(FILE_HEADER_LEN)?).map(|(_, header)| header).ok();
        Ok(Some(Self(header.ok_or_else(|| source.damaged("a bad pcap header"))?)))
    }

    pub(crate) fn next<'s>(&self, source: &'s mut Source) -> Result<Frame<'s>, Error> {
        let offset = source.offset();
        let is_big_endian = self.0.is_bigendian();
        let len = word_at(source.peek_record(RECORD_HEADER_LEN)?, 8, is_big_endian);
        let record = source.record(RECORD_HEADER_LEN.saturating_add(len as usize))?;
        let parsed =
            if is_big_endian { parse_pcap_frame_be(record) } else { parse_pcap_frame(record) };
        let (_, packet) =
            parsed.map_err(|_| Error::Damaged { offset, what: "a bad pcap record".into() })?;
        let micros =
            if self.0.is_nanosecond_precision() { packet.ts_usec / 1000 } else { packet.ts_usec };
        let time = Time::from_unix_micros(i64::from(packet.ts_sec) * 1_000_000 + i64::from(micros));
        // The high bits of the field describe the frame check sequence.
        Ok(link::frame(self.0.network.0 as u16, packet.data, Some(time), 0))
    }
}

pub(super) fn word_at(header: &[u8], offset: usize, is_big_endian: bool) -> u32 {
    let bytes = std::array::from_fn(|i| header[offset + i]);
    if is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
}
