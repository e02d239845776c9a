//! Memory that the caller lends, or that grows on the heap up to a limit.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

#[cfg(feature = "alloc")]
const LARGE_BYTES: usize = 128 << 10;

pub(crate) enum Buffer<'s, T> {
    Borrowed(&'s mut [T]),
    /// Memory is touched only as it is needed.
    #[cfg(feature = "alloc")]
    Owned {
        items: Vec<T>,
        capacity: usize,
        blank: T,
    },
}

impl<T: Copy> Buffer<'_, T> {
    #[cfg(feature = "alloc")]
    pub(crate) fn owned(capacity: usize, blank: T) -> Self {
        Self::Owned { items: Vec::new(), capacity, blank }
    }

    pub(crate) fn capacity(&self) -> usize {
        match self {
            Self::Borrowed(items) => items.len(),
            #[cfg(feature = "alloc")]
            Self::Owned { capacity, .. } => *capacity,
        }
    }

    pub(crate) fn grow_to(&mut self, len: usize) {
        match self {
            Self::Borrowed(items) => debug_assert!(len <= items.len()),
            #[cfg(feature = "alloc")]
            Self::Owned { items, capacity, blank } => {
                if len > items.capacity() {
                    // Untouched addresses cost nothing, but each move leaves its old memory behind.
                    let growth = if size_of_val(&items[..]) < LARGE_BYTES { 2 } else { 64 };
                    items.reserve_exact(len.saturating_mul(growth).min(*capacity) - items.len());
                }
                items.resize(len.max(items.len()), *blank);
            }
        }
    }
}

impl<T> Deref for Buffer<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(items) => items,
            #[cfg(feature = "alloc")]
            Self::Owned { items, .. } => items,
        }
    }
}

impl<T> DerefMut for Buffer<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Borrowed(items) => items,
            #[cfg(feature = "alloc")]
            Self::Owned { items, .. } => items,
        }
    }
}

/// A copy of lent memory lies on the heap.
#[cfg(feature = "alloc")]
impl<T: Copy> Clone for Buffer<'_, T> {
    fn clone(&self) -> Self {
        let blank = match self {
            Self::Owned { blank, .. } => *blank,
            Self::Borrowed([first, ..]) => *first,
            Self::Borrowed([]) => return Self::Borrowed(&mut []),
        };
        Self::Owned { items: self.to_vec(), capacity: self.capacity(), blank }
    }
}
