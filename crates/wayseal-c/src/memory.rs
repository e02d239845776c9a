//! Shares out the memory that the caller supplies.

use core::mem::MaybeUninit;

use crate::status::{Result, wayseal_status};

pub(crate) struct Memory(pub(crate) &'static mut [MaybeUninit<u8>]);

/// The bytes that [`Memory::take`] may use, wherever the memory starts. It saturates.
pub(crate) fn size_for<T>(count: usize) -> usize {
    size_of::<T>().saturating_mul(count).saturating_add(align_of::<T>() - 1)
}

impl Memory {
    pub(crate) fn take<T>(&mut self, count: usize) -> Result<&'static mut [MaybeUninit<T>]> {
        let taken = self.0.split_off_mut(..size_for::<T>(count));
        let taken = taken.ok_or(wayseal_status::BufferTooSmall)?;
        let start = taken.as_ptr().addr().wrapping_neg() % align_of::<T>();
        // SAFETY: `taken` is ours alone, and from `start` on it is aligned and holds `count` items.
        Ok(unsafe { core::slice::from_raw_parts_mut(taken[start..].as_mut_ptr().cast(), count) })
    }

    pub(crate) fn collect<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(usize) -> Result<T>,
    ) -> Result<&'static mut [T]> {
        let items = self.take(count)?;
        for (index, slot) in items.iter_mut().enumerate() {
            slot.write(item(index)?);
        }
        // SAFETY: every item was just written.
        Ok(unsafe { items.assume_init_mut() })
    }

    pub(crate) fn filled<T: Copy>(&mut self, count: usize, blank: T) -> Result<&'static mut [T]> {
        self.collect(count, |_| Ok(blank))
    }
}
