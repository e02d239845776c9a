//! The parts of unaligned PER (X.691) that the messages use.

/// A cursor over bits. Past the end it gives zeros, so one test after the last field serves for all.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// Whether everything so far lay within the bytes.
    pub(crate) fn is_whole(&self) -> bool {
        self.at.div_ceil(8) <= self.bytes.len()
    }

    pub(crate) fn skip(&mut self, count: u32) {
        self.at = self.at.saturating_add(count as usize);
    }

    pub(crate) fn skip_if(&mut self, is_present: bool, count: u32) {
        self.skip(if is_present { count } else { 0 });
    }

    /// From 1 to 32 bits.
    pub(crate) fn take(&mut self, count: u32) -> u32 {
        // On a host, one load serves nearly every field.
        #[cfg(target_pointer_width = "64")]
        if let Some(word) = self.bytes.get(self.at / 8..).and_then(<[u8]>::first_chunk) {
            let aligned = u64::from_be_bytes(*word) << (self.at % 8);
            self.skip(count);
            return (aligned >> (64 - count)) as u32;
        }
        let byte = |index| self.bytes.get(self.at / 8 + index).copied().unwrap_or(0);
        let first_four = u32::from_be_bytes([byte(0), byte(1), byte(2), byte(3)]);
        let offset = self.at % 8;
        let aligned = first_four << offset | u32::from(byte(4)) >> (8 - offset);
        self.skip(count);
        aligned >> (32 - count)
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    /// The bits that open a sequence: whether it is extended, and which optional fields it has.
    pub(crate) fn flags<const N: usize>(&mut self) -> [bool; N] {
        let all = self.take(N as u32);
        core::array::from_fn(|index| all >> (N - 1 - index) & 1 == 1)
    }

    /// A length determinant. One that announces fragments is longer than any frame on the air.
    pub(crate) fn length(&mut self) -> u32 {
        if self.flag() { self.take(15) } else { self.take(7) }
    }

    /// An open type, or a whole number outside the root of its range.
    pub(crate) fn skip_wrapped(&mut self) {
        let len = self.length();
        self.skip(8 * len);
    }

    /// The index of an enumeration's or a choice's extension.
    pub(crate) fn skip_index(&mut self) {
        if self.flag() { self.skip_wrapped() } else { self.skip(6) }
    }

    /// An alternative of a choice that came with a later edition.
    pub(crate) fn skip_alternative(&mut self) {
        self.skip_index();
        self.skip_wrapped();
    }

    /// The fields that later editions have added to a sequence.
    pub(crate) fn skip_extensions(&mut self, is_extended: bool) {
        if !is_extended {
            return;
        }
        let count = if self.flag() { self.length() } else { self.take(6) + 1 };
        let mut presence = *self;
        self.skip(count);
        for _ in 0..count {
            if !self.is_whole() {
                break;
            } else if presence.flag() {
                self.skip_wrapped();
            }
        }
    }
}
