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
#[cfg(feature = "alloc")]
use wayseal_ec::TableSize;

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
            Self::Owned { items, blank, .. } => items.resize(len.max(items.len()), *blank),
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
    fn owned(slots: usize, slot: Slot<T>, share: usize, blank: E) -> Self {
        fn buffer<'s, T>(capacity: usize, blank: T) -> Buffer<'s, T> {
            Buffer::Owned { items: Vec::with_capacity(capacity), capacity, blank }
        }
        Self { slots: buffer(slots, slot), room: buffer(slots.saturating_mul(share), blank) }
    }

    #[cfg(feature = "alloc")]
    fn touch(&mut self) {
        self.room.grow_to(self.room.capacity());
    }
}

/// Room for revocation lists.
pub struct CrlStore<'s> {
    pub(crate) bytes: Buffer<'s, u8>,
    pub(crate) index: Buffer<'s, u64>,
}

impl<'s> CrlStore<'s> {
    /// `bytes` holds the lists' payloads. `index` makes lookups take constant time if it has a third
    /// more words than there are revoked certificates in one period; up to four times that helps.
    /// With fewer, each new sender costs a pass over the lists.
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
        }
    }
}

/// The sizes of stores on the heap. The default suits a host, and stays under 130 MiB
/// before any revocation list.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// Trust anchors and intermediates, given or learned from messages.
    pub authorities: usize,
    /// Senders' certificates. At most two thirds are proven ones.
    pub senders: usize,
    /// The longest certificate of a sender.
    pub sender_certificate_len: usize,
    /// Replay histories: one for each sender on each channel.
    pub histories: usize,
    /// The messages in each history.
    pub history_len: usize,
    /// Senders that have a table at one time.
    pub sender_tables: usize,
    /// The size of each. Less than 2 KiB turns them off.
    pub sender_table_bytes: usize,
    /// Issuers that have a table at one time.
    pub issuer_tables: usize,
    /// The size of each.
    pub issuer_table_bytes: usize,
    /// The payloads of all revocation lists.
    pub crl_bytes: usize,
    /// The index of what they revoke: 100,000 vehicles take 22 MB for each period in use.
    pub crl_index_bytes: usize,
    /// Takes the memory for senders and tables at once, so that no message waits for the system to
    /// supply it. That suits live traffic.
    pub preallocate: bool,
}

#[cfg(feature = "alloc")]
impl Default for Capacity {
    fn default() -> Self {
        Self {
            authorities: 1024,
            senders: 12_288,
            sender_certificate_len: 2048,
            histories: 8192,
            history_len: 64,
            sender_tables: 2048,
            sender_table_bytes: 32 << 10,
            issuer_tables: 64,
            issuer_table_bytes: 128 << 10,
            crl_bytes: 32 << 20,
            crl_index_bytes: 72 << 20,
            preallocate: false,
        }
    }
}

#[cfg(feature = "alloc")]
impl From<Capacity> for Storage<'static> {
    fn from(capacity: Capacity) -> Self {
        let tables = |count, bytes| {
            let entries = TableSize::at_most(bytes).map_or(0, TableSize::entries);
            Store::owned(count, TableSlot::EMPTY, entries, TableEntry::EMPTY)
        };
        let mut storage = Self {
            authorities: Store::owned(
                capacity.authorities,
                AuthoritySlot::EMPTY,
                crate::wire::MAX_CERTIFICATE_LEN,
                0,
            ),
            senders: Store::owned(
                capacity.senders,
                SenderSlot::EMPTY,
                capacity.sender_certificate_len,
                0,
            ),
            histories: Store::owned(
                capacity.histories,
                HistorySlot::EMPTY,
                capacity.history_len,
                Accepted::EMPTY,
            ),
            sender_tables: tables(capacity.sender_tables, capacity.sender_table_bytes),
            issuer_tables: tables(capacity.issuer_tables, capacity.issuer_table_bytes),
            crls: CrlStore {
                bytes: Buffer::Owned { items: Vec::new(), capacity: capacity.crl_bytes, blank: 0 },
                index: Buffer::Owned {
                    items: Vec::new(),
                    capacity: capacity.crl_index_bytes / 8,
                    blank: 0,
                },
            },
        };
        if capacity.preallocate {
            storage.senders.touch();
            storage.histories.touch();
            storage.sender_tables.touch();
            storage.issuer_tables.touch();
        }
        storage
    }
}
