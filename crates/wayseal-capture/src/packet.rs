//! A record of a pcap or pcapng file, before any layer is taken off.

use wayseal::Time;

#[derive(Clone, Copy, Default)]
pub(crate) struct Packet<'a> {
    pub(crate) link_type: u16,
    pub(crate) data: &'a [u8],
    /// Before the snap length cut it.
    pub(crate) original_len: u32,
    pub(crate) time: Option<Time>,
    /// The time as the file has it, in its interface's units.
    pub(crate) ticks: u64,
    /// Within its section.
    pub(crate) interface_number: u32,
    /// Within its file.
    pub(crate) interface_key: u32,
    pub(crate) has_bad_checksum: bool,
    /// Those of its pcapng block, as they are encoded.
    pub(crate) options: &'a [u8],
}

/// What Wireshark numbers as a frame.
pub(crate) enum Record<'a> {
    Packet(Packet<'a>),
    /// A pcapng block that should hold a packet, and what is wrong with it.
    Unreadable(&'static str),
    /// A whole pcapng block, such as a journal entry.
    Other(&'a [u8]),
}

/// A capture has the byte order of the machine that wrote it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    #[default]
    Little,
    Big,
}

impl ByteOrder {
    /// The order in which `bytes` begin with `magic`.
    pub(crate) fn of(bytes: &[u8], magic: u32) -> Option<Self> {
        [Self::Little, Self::Big]
            .into_iter()
            .find(|order| bytes.starts_with(&order.word_bytes(magic)))
    }

    /// Turns little-endian bytes into this order, or back.
    pub(crate) fn arrange<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }

    /// The caller has checked the length of `header`.
    pub(crate) fn word(self, header: &[u8], offset: usize) -> u32 {
        u32::from_le_bytes(self.arrange(std::array::from_fn(|i| header[offset + i])))
    }

    pub(crate) fn half_word(self, header: &[u8], offset: usize) -> u16 {
        u16::from_le_bytes(self.arrange([header[offset], header[offset + 1]]))
    }

    pub(crate) fn word_bytes(self, word: u32) -> [u8; 4] {
        self.arrange(word.to_le_bytes())
    }
}
