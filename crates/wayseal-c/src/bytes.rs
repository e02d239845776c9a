//! Inputs and outputs of any length.

use core::fmt::{self, Write};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use crate::status::{Result, wayseal_status};

/// Bytes to read. `data` may be null only if `len` is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct wayseal_bytes<'a> {
    data: *const u8,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> wayseal_bytes<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { data: bytes.as_ptr(), len: bytes.len(), borrow: PhantomData }
    }

    pub(crate) fn get(self) -> Result<&'a [u8]> {
        // SAFETY: this came from a slice, or from C with the header's promise.
        unsafe { array(self.data, self.len) }
    }

    pub(crate) fn exactly<const N: usize>(self) -> Result<&'a [u8; N]> {
        self.get()?.try_into().or(Err(wayseal_status::BadArgument))
    }
}

/// Room to write in. Nothing is written past `capacity`.
#[repr(C)]
pub struct wayseal_buffer {
    data: *mut u8,
    capacity: usize,
    /// Set by the call: the bytes written, or those needed if `capacity` is too small.
    len: usize,
}

impl wayseal_buffer {
    pub(crate) fn room(&mut self) -> Result<&mut [u8]> {
        if checked_len(self.data, self.capacity)? == 0 {
            return Ok(&mut []);
        }
        // SAFETY: C promises `capacity` bytes that nothing else uses. We only write to them.
        Ok(unsafe { core::slice::from_raw_parts_mut(self.data, self.capacity) })
    }

    /// Says how much there is to write, and gives the room for it.
    pub(crate) fn claim(&mut self, len: usize) -> Result<&mut [u8]> {
        self.len = len;
        self.room()?.get_mut(..len).ok_or(wayseal_status::BufferTooSmall)
    }

    pub(crate) fn put(&mut self, parts: &[&[u8]]) -> Result {
        let room = self.claim(parts.iter().map(|part| part.len()).sum())?;
        room.iter_mut().zip(parts.iter().copied().flatten()).for_each(|(out, byte)| *out = *byte);
        Ok(())
    }

    /// `len` counts the final NUL.
    pub(crate) fn put_text(&mut self, text: impl fmt::Display) -> Result {
        struct Counting<'a>(&'a mut [u8], usize);
        impl Write for Counting<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.iter_mut().skip(self.1).zip(text.bytes()).for_each(|(out, it)| *out = it);
                self.1 += text.len();
                Ok(())
            }
        }
        let mut writer = Counting(self.room()?, 0);
        write!(writer, "{text}\0").or(Err(wayseal_status::Internal))?;
        let Counting(room, len) = writer;
        // Text that is cut short still ends.
        room.iter_mut().take(len).next_back().into_iter().for_each(|last| *last = 0);
        self.claim(len).map(drop)
    }
}

fn checked_len<T>(first: *const T, count: usize) -> Result<usize> {
    if first.is_null() && count > 0 {
        Err(wayseal_status::NullPointer)
    } else {
        core::alloc::Layout::array::<T>(count).map(|_| count).or(Err(wayseal_status::BadArgument))
    }
}

/// `first` must be null, or point to `count` items that last for `'a`.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    if checked_len(first, count)? == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { core::slice::from_raw_parts(first, count) })
}

/// `first` must be null, or point to room for `count` items that nothing else uses during `'a`.
pub(crate) unsafe fn outputs<'a, T>(
    first: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>]> {
    if checked_len(first, count)? == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { core::slice::from_raw_parts_mut(first.cast(), count) })
}
