//! Dumps with offsets, as Wireshark, `tcpdump`, `xxd`, `hexdump` and `od` print them.

const MAX_ROW_LEN: usize = 32;
/// The most bytes that a `*` may stand for, so that memory stays in proportion to the input.
const MAX_REPEATED_LEN: usize = 4096;

/// A line of a dump.
pub(super) struct Row<'a> {
    offset: &'a str,
    bytes: Vec<u8>,
}

impl<'a> Row<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let (label, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let offset = label.trim_start_matches("0x").trim_end_matches(':');
        if !(4..=8).contains(&offset.len()) || !offset.bytes().all(|it| it.is_ascii_hexdigit()) {
            return None;
        }
        // A numbered line of a log may begin as a row does, but has a word that no row has room for.
        if rest.split(' ').any(|word| word.len() > MAX_ROW_LEN + "||".len()) {
            return None;
        }
        // A wide gap ends the bytes and starts their text, except in the middle of sixteen.
        let mut columns = rest.trim_start().split("  ");
        let first = columns.next()?;
        let group_len = first.split(' ').next()?.len();
        let mut bytes = groups(first, group_len);
        if group_len == 2 && bytes.len() == 8 {
            bytes.extend(groups(columns.next().unwrap_or_default(), 2));
        }
        // Without options, `hexdump` prints little-endian words, as `od -x` does.
        if label.len() == 7 && offset.len() == 7 && group_len == 4 {
            bytes.chunks_exact_mut(2).for_each(<[u8]>::reverse);
        }
        (bytes.len() <= MAX_ROW_LEN && bytes.is_empty() == rest.is_empty())
            .then_some(Self { offset, bytes })
    }

    pub(super) fn is_first(&self) -> bool {
        self.offset(16) == Some(0) && !self.bytes.is_empty()
    }

    /// Whether it can only be part of a dump, even if the rows before it are lost.
    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() == 16 && self.offset.ends_with('0')
    }

    fn offset(&self, radix: u32) -> Option<usize> {
        usize::from_str_radix(self.offset, radix).ok()
    }
}

fn groups(column: &str, group_len: usize) -> Vec<u8> {
    let is_group = |group: &&str| !group.is_empty() && group.len() <= group_len.min(8);
    column
        .split(' ')
        .take_while(is_group)
        .map_while(|group| hex::decode(group).ok())
        .flatten()
        .collect()
}

/// The rows of one frame.
#[derive(Default)]
pub(super) struct Dump {
    pub(super) bytes: Vec<u8>,
    pub(super) has_gap: bool,
    row_len: usize,
    is_octal: bool,
    /// After a `*`, the last row repeats up to the next offset.
    pub(super) is_repeating: bool,
}

impl Dump {
    pub(super) fn push(&mut self, row: &Row) {
        let len = self.bytes.len();
        self.is_octal |=
            len == self.row_len && row.offset(16) != Some(len) && row.offset(8) == Some(len);
        let offset = row.offset(if self.is_octal { 8 } else { 16 }).unwrap_or(usize::MAX);
        if std::mem::take(&mut self.is_repeating)
            && self.row_len > 0
            && offset <= len + MAX_REPEATED_LEN
        {
            while self.bytes.len() < offset {
                self.bytes.extend_from_within(self.bytes.len() - self.row_len..);
            }
        }
        // A last line gives the length, which is odd if the last word was padded.
        if row.bytes.is_empty() && self.bytes.len().checked_sub(1) == Some(offset) {
            self.bytes.pop();
        }
        self.has_gap |= offset != self.bytes.len();
        self.row_len = row.bytes.len();
        self.bytes.extend(&row.bytes);
    }
}

/// After a frame, Wireshark dumps what it made of it, under a title such as `Bitstring tvb (2 bytes):`.
pub(super) fn is_title_of_derived_data(line: &str) -> bool {
    ["Bitstring", "Unaligned OCTET STRING", "Reassembled", "Decrypted", "Uncompressed"]
        .iter()
        .any(|title| line.starts_with(title))
        && line.ends_with("):")
}
