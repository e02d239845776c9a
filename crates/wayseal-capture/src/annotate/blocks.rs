//! Writes the blocks of a pcapng file.

use std::io::{self, Write};

use crate::format::pcapng::{
    self, BYTE_ORDER_MAGIC, ENHANCED_PACKET, INTERFACE, SECTION, TIME_RESOLUTION,
};
use crate::packet::{ByteOrder, Packet};

const STATISTICS: u32 = 5;
const COMMENT: u16 = 1;
/// In a section's body, after the magic number and the version.
const SECTION_LEN: std::ops::Range<usize> = 8..16;
const UNKNOWN_LEN: [u8; 8] = [0xff; 8];

pub(super) struct Blocks<W> {
    pub(super) out: W,
    order: ByteOrder,
    /// How many interfaces this section has. `None` before the first section.
    interfaces: Option<u32>,
    /// The number here of each interface that was copied to this section.
    copied_interfaces: Vec<u32>,
    body: Vec<u8>,
}

impl<W: Write> Blocks<W> {
    pub(super) fn new(out: W) -> Self {
        Self {
            out,
            order: ByteOrder::Little,
            interfaces: None,
            copied_interfaces: Vec::new(),
            body: Vec::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.interfaces.is_none()
    }

    pub(super) fn section(&mut self, order: ByteOrder) -> io::Result<()> {
        self.start_section(order);
        self.push_word(BYTE_ORDER_MAGIC);
        self.push_half_words([1, 0]);
        self.body.extend(UNKNOWN_LEN);
        self.write(SECTION)
    }

    fn start_section(&mut self, order: ByteOrder) {
        self.order = order;
        self.interfaces = Some(0);
        self.copied_interfaces.clear();
    }

    fn count_interface(&mut self) -> u32 {
        let count = self.interfaces.get_or_insert(0);
        std::mem::replace(count, *count + 1)
    }

    /// Returns its number. Its times have `time_digits` decimal digits of a second.
    pub(super) fn interface(
        &mut self,
        link_type: u16,
        snap_len: u32,
        time_digits: u8,
    ) -> io::Result<u32> {
        self.push_half_words([link_type, 0]);
        self.push_word(snap_len);
        self.push_option(TIME_RESOLUTION, &[time_digits]);
        self.push_word(0);
        self.write(INTERFACE)?;
        Ok(self.count_interface())
    }

    /// The number here of an input's interface. It differs once an interface has been added.
    pub(super) fn number_of(&self, interface: u32) -> u32 {
        self.copied_interfaces.get(interface as usize).copied().unwrap_or(interface)
    }

    /// Copies a whole block that holds no packet. Returns whether it starts a section.
    pub(super) fn copy(&mut self, block: &[u8], order: ByteOrder) -> io::Result<bool> {
        let kind = order.word(block, 0);
        let body = pcapng::body(block);
        if kind == SECTION && body.len() < SECTION_LEN.end {
            return self.section(order).map(|()| true);
        }
        self.body.extend(body);
        match kind {
            SECTION => {
                self.start_section(order);
                // Comments make the section longer.
                self.body[SECTION_LEN].copy_from_slice(&UNKNOWN_LEN);
            }
            INTERFACE => {
                let number = self.count_interface();
                self.copied_interfaces.push(number);
            }
            STATISTICS if body.len() >= 4 => {
                let number = order.word_bytes(self.number_of(order.word(body, 0)));
                self.body[..4].copy_from_slice(&number);
            }
            _ => {}
        }
        self.write(kind).map(|()| kind == SECTION)
    }

    pub(super) fn packet(
        &mut self,
        interface: u32,
        packet: &Packet,
        comment: &str,
    ) -> io::Result<()> {
        let Packet { ticks, data, original_len, options, .. } = *packet;
        for word in [interface, (ticks >> 32) as u32, ticks as u32, data.len() as u32, original_len]
        {
            self.push_word(word);
        }
        self.push_padded(data);
        for (code, value) in pcapng::options(options, self.order) {
            self.push_option(code, value);
        }
        let comment = &comment[..comment.floor_char_boundary(u16::MAX.into())];
        if !comment.is_empty() {
            self.push_option(COMMENT, comment.as_bytes());
        }
        self.push_word(0);
        self.write(ENHANCED_PACKET)
    }

    fn push_word(&mut self, word: u32) {
        self.body.extend(self.order.word_bytes(word));
    }

    fn push_half_words(&mut self, halves: [u16; 2]) {
        self.body.extend(halves.map(|half| self.order.arrange(half.to_le_bytes())).as_flattened());
    }

    fn push_option(&mut self, code: u16, value: &[u8]) {
        self.push_half_words([code, value.len() as u16]);
        self.push_padded(value);
    }

    fn push_padded(&mut self, bytes: &[u8]) {
        self.body.extend(bytes);
        self.body.resize(self.body.len().next_multiple_of(4), 0);
    }

    /// Writes what has been pushed as one block.
    fn write(&mut self, kind: u32) -> io::Result<()> {
        self.push_padded(&[]);
        let len = self.body.len() as u32 + 12;
        self.push_word(len);
        self.body.splice(..0, [kind, len].into_iter().flat_map(|word| self.order.word_bytes(word)));
        let written = self.out.write_all(&self.body);
        self.body.clear();
        written
    }
}
