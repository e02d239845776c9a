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

pub use wayseal_ec::TableEntry;

pub use crate::pool::Store;
#[cfg(feature = "alloc")]
pub use crate::receiver::Capacity;
pub use crate::receiver::{Accepted, HistorySlot, SenderSlot, Storage, TableSlot};
pub use crate::trust::{AuthoritySlot, CrlStore};
