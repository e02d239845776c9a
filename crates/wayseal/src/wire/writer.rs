//! Writing canonical OER.

use crate::sink::Sink;

impl dyn Sink + '_ {
    pub(crate) fn choice(&mut self, index: u8) {
        self.put(&[0x80 | index]);
    }

    /// The presence bits of a SEQUENCE with at most eight, first field first.
    pub(crate) fn preamble(&mut self, present: &[bool]) {
        self.put(&[present
            .iter()
            .zip((0..8).rev())
            .fold(0, |byte, (&bit, shift)| byte | u8::from(bit) << shift)]);
    }

    pub(crate) fn length(&mut self, len: usize) {
        let digits = (len as u64).to_be_bytes();
        let digits = shortest(&digits);
        if len >= 0x80 {
            self.put(&[0x80 | digits.len() as u8]);
        }
        self.put(digits);
    }

    pub(crate) fn octets(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        self.put(bytes);
    }

    pub(crate) fn unsigned(&mut self, value: impl Into<u64>) {
        self.octets(shortest(&value.into().to_be_bytes()));
    }

    pub(crate) fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut dyn Sink, &T)) {
        self.unsigned(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    /// Wraps a value in its length, as extensions are. `write` runs twice.
    pub(crate) fn wrapped(&mut self, write: impl Fn(&mut dyn Sink)) {
        let mut counter = SliceSink::new(&mut []);
        write(&mut counter);
        self.length(counter.len);
        write(self);
    }
}

fn shortest(digits: &[u8; 8]) -> &[u8] {
    &digits[digits.iter().take(7).take_while(|&&digit| digit == 0).count()..]
}

/// The output did not fit. Nothing was written past the buffer's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the output needs a buffer of {needed} bytes")]
pub struct BufferTooSmall {
    pub needed: usize,
}

/// Keeps counting when the buffer is full, so that the error can say how much was needed.
pub(crate) struct SliceSink<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> SliceSink<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    pub(crate) fn finish(self) -> Result<&'a mut [u8], BufferTooSmall> {
        self.buffer.get_mut(..self.len).ok_or(BufferTooSmall { needed: self.len })
    }
}

impl Sink for SliceSink<'_> {
    fn put(&mut self, bytes: &[u8]) {
        if let Some(room) = self.buffer.get_mut(self.len..self.len + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }
}

#[cfg(feature = "alloc")]
impl Sink for alloc::vec::Vec<u8> {
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Collects what `write` writes.
#[cfg(feature = "alloc")]
pub(crate) fn to_vec(write: impl FnOnce(&mut dyn Sink)) -> alloc::vec::Vec<u8> {
    let mut bytes = alloc::vec::Vec::new();
    write(&mut bytes);
    bytes
}

/// The SPDU that holds `data` without any protection.
#[cfg(feature = "alloc")]
pub fn unsecured(data: &[u8]) -> alloc::vec::Vec<u8> {
    to_vec(|sink| {
        sink.put(&[3, 0x80]);
        sink.octets(data);
    })
}
