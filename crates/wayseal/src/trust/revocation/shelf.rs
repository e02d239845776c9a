//! The payloads of the lists that are held, back to back in one buffer.

use super::series::SeriesId;
use crate::buffer::Buffer;
use crate::wire::{Crl, CrlKind};

/// Adding a list looks at all the others, so their number is bounded beside their size.
const MAX_LISTS: usize = 4096;
/// A list's series and its length come before its payload.
const LABEL_LEN: usize = 5;
/// The length's top bit marks an ETSI list.
const IS_ETSI: u32 = 1 << 31;

/// A list on the shelf.
#[derive(Clone, Copy)]
pub(super) struct Shelved<'a> {
    pub(super) series: SeriesId,
    pub(super) crl: Crl<'a>,
    pub(super) offset: usize,
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(super) struct Shelf<'s> {
    bytes: Buffer<'s, u8>,
    used: usize,
    count: usize,
}

/// The bytes that `crl` takes on a shelf.
pub(super) fn size_of(crl: &Crl) -> usize {
    LABEL_LEN + crl.payload().len()
}

impl<'s> Shelf<'s> {
    pub(super) fn new(bytes: Buffer<'s, u8>) -> Self {
        Self { bytes, used: 0, count: 0 }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Shelved<'_>> {
        core::iter::successors(self.at(0), |list| self.at(list.offset + size_of(&list.crl)))
    }

    fn at(&self, offset: usize) -> Option<Shelved<'_>> {
        let (&[series, label @ ..], rest) =
            self.bytes[offset..self.used].split_first_chunk::<LABEL_LEN>()?;
        let label = u32::from_le_bytes(label);
        let crl = Crl::reopen(label & IS_ETSI != 0, rest.get(..(label & !IS_ETSI) as usize)?)?;
        Some(Shelved { series: SeriesId(series), crl, offset })
    }

    /// Whether `crl` would fit after lists of `spare` bytes were taken out.
    pub(super) fn has_room(&self, crl: &Crl, spare: usize) -> bool {
        let free = self.bytes.capacity() - self.used + spare;
        (self.count < MAX_LISTS || spare > 0) && size_of(crl) <= free.min(!IS_ETSI as usize)
    }

    /// There must be room.
    pub(super) fn push(&mut self, series: SeriesId, crl: &Crl) {
        let flag = if crl.kind == CrlKind::Etsi { IS_ETSI } else { 0 };
        let end = self.used + size_of(crl);
        self.bytes.grow_to(end);
        let (label, payload) = self.bytes[self.used..end].split_at_mut(LABEL_LEN);
        label[0] = series.0;
        label[1..].copy_from_slice(&(payload.len() as u32 | flag).to_le_bytes());
        payload.copy_from_slice(crl.payload());
        self.used = end;
        self.count += 1;
    }

    pub(super) fn remove(&mut self, offset: usize, size: usize) {
        // `copy_within` would bring 1.5 KiB of `memmove` into a controller's flash.
        (offset + size..self.used).for_each(|at| self.bytes.swap(at - size, at));
        self.used -= size;
        self.count -= 1;
    }
}
