//! The memory that a [`Receiver`](crate::Receiver) works in. It never uses more.
//!
//! Each store is a slice of slots, and a slice of room that the slots share equally.
//!
//! ```
//! use wayseal::Receiver;
//! use wayseal::storage::*;
//!
//! let (mut authorities, mut authority_room) = ([AuthoritySlot::EMPTY; 4], [0; 4 * 512]);
//! let (mut senders, mut sender_room) = ([SenderSlot::EMPTY; 24], [0; 24 * 256]);
//! let (mut histories, mut history_room) = ([HistorySlot::EMPTY; 16], [Accepted::EMPTY; 16 * 8]);
//! let storage = Storage::new(
//!     Store::new(&mut authorities, &mut authority_room),
//!     Store::new(&mut senders, &mut sender_room),
//!     Store::new(&mut histories, &mut history_room),
//! );
//! # let secret_seed = [7; 32];
//! let receiver = Receiver::with_storage(storage, secret_seed);
//! ```

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

pub use wayseal_ec::TableEntry;

use crate::Time;
#[cfg(feature = "alloc")]
pub use crate::capacity::Capacity;
use crate::pool::Slot;
pub use crate::receiver::replay::Accepted;
use crate::receiver::replay::History;
use crate::receiver::senders::Sender;
use crate::receiver::tables::Table;
use crate::trust::Authority;

/// A slot for a trust anchor or an intermediate certificate.
pub type AuthoritySlot = Slot<Authority>;
/// A slot for a sender's certificate.
pub type SenderSlot = Slot<Sender>;
/// A slot for what one sender has sent on one channel.
pub type HistorySlot = Slot<History>;
/// A slot for the table of one key.
pub type TableSlot = Slot<Table>;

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

    /// Takes all its addresses at once, so that growing never copies it.
    #[cfg(feature = "alloc")]
    pub(crate) fn reserve(&mut self) {
        if let Self::Owned { items, capacity, .. } = self {
            items.reserve_exact(*capacity - items.len());
        }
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
                    items.reserve_exact(len.saturating_mul(2).min(*capacity) - items.len());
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

/// Slots, and the room that they share.
pub struct Store<'s, T, E> {
    pub(crate) slots: Buffer<'s, Slot<T>>,
    pub(crate) room: Buffer<'s, E>,
}

impl<'s, T: Copy, E: Copy> Store<'s, T, E> {
    /// What the slices hold does not matter.
    pub fn new(slots: &'s mut [Slot<T>], room: &'s mut [E]) -> Self {
        Self { slots: Buffer::Borrowed(slots), room: Buffer::Borrowed(room) }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn owned(slots: usize, slot: Slot<T>, share: usize, blank: E) -> Self {
        let room = Buffer::owned(slots.saturating_mul(share), blank);
        Self { slots: Buffer::owned(slots, slot), room }
    }
}

/// Room for revocation lists.
pub struct CrlStore<'s> {
    pub(crate) bytes: Buffer<'s, u8>,
    pub(crate) index: Buffer<'s, u64>,
}

impl<'s> CrlStore<'s> {
    /// `bytes` holds the lists' payloads, and five more bytes for each. `index` makes lookups take
    /// constant time if, for each period in use, it has a third more words than there are revoked
    /// certificates. With fewer, each new sender costs a pass over the lists.
    pub fn new(bytes: &'s mut [u8], index: &'s mut [u64]) -> Self {
        Self { bytes: Buffer::Borrowed(bytes), index: Buffer::Borrowed(index) }
    }
}

/// All of a receiver's stores.
#[non_exhaustive]
pub struct Storage<'s> {
    /// Each slot's share of the room bounds the length of an authority's certificate.
    pub authorities: Store<'s, Authority, u8>,
    /// Each slot's share bounds the length of a sender's certificate.
    pub senders: Store<'s, Sender, u8>,
    /// Each slot's share is how many of a sender's messages are remembered.
    pub histories: Store<'s, History, Accepted>,
    /// Each slot's share sets the size of a table: see [`wayseal_ec::TableSize`].
    /// Tables only save time. There are none at first.
    pub sender_tables: Store<'s, Table, TableEntry>,
    /// The same for issuers, which makes new senders cheaper.
    pub issuer_tables: Store<'s, Table, TableEntry>,
    /// There is no room for revocation lists at first.
    pub crls: CrlStore<'s>,
    /// For each history that was let go, its newest generation time. Only a heap has them.
    pub(crate) horizons: Store<'s, Time, ()>,
}

impl<'s> Storage<'s> {
    /// Storage without tables.
    pub fn new(
        authorities: Store<'s, Authority, u8>,
        senders: Store<'s, Sender, u8>,
        histories: Store<'s, History, Accepted>,
    ) -> Self {
        let no_tables = || Store::new(&mut [], &mut []);
        Self {
            authorities,
            senders,
            histories,
            sender_tables: no_tables(),
            issuer_tables: no_tables(),
            crls: CrlStore::new(&mut [], &mut []),
            horizons: Store::new(&mut [], &mut []),
        }
    }
}
