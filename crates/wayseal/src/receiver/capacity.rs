//! How far a receiver's stores on the heap may grow.

use wayseal_ec::TableSize;

use super::replay::{Accepted, HistorySlot};
use super::senders::SenderSlot;
use super::storage::Storage;
#[cfg(feature = "std")]
use super::table_budget::TableBudget;
use super::table_budget::TableLayout;
use super::tables;
use crate::pool::{KEPT_ANYWAY, Slot, Store};
use crate::{Time, TrustCapacity};

const SENDER_CERTIFICATE_LEN: usize = 2048;
const HISTORY_LEN: usize = 64;
const SENDER_TABLE_BYTES: usize = 32 << 10;
const ISSUER_TABLE_BYTES: usize = 128 << 10;
/// A history that is let go leaves a horizon, which is thirty times smaller.
const HORIZONS_PER_HISTORY: usize = 6;
/// Seven bytes for each period, with every period of five years in use.
const MOST_INDEX_PER_LIST_BYTE: usize = 2048;

/// More shards balance the threads better. Each still has so many senders that they fill evenly.
#[cfg(feature = "std")]
const MOST_SHARDS: usize = 64;
#[cfg(feature = "std")]
const LEAST_SENDERS_PER_SHARD: usize = 1024;
/// Tables give memory back only between rounds, so that of a round's new senders is never lent.
#[cfg(feature = "std")]
const HELD_BACK: usize = 8192;
const HISTORY_SLOT_BYTES: usize =
    size_of::<HistorySlot>() + HORIZONS_PER_HISTORY * size_of::<Slot<Time>>();

/// The limits of stores on the heap. Each store takes memory only as it needs it.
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
    /// Lets senders' tables borrow the memory that senders and histories have not yet taken, and
    /// makes them smaller where that gives every sender one. The two fields above then give the
    /// tables' own memory, and their largest size.
    pub fit_sender_tables: bool,
    /// Issuers that have a table at one time.
    pub issuer_tables: usize,
    /// The size of each.
    pub issuer_table_bytes: usize,
    /// The payloads of all revocation lists.
    pub crl_bytes: usize,
    /// The index of what they revoke: 100,000 vehicles take 22 MB for each period in use.
    pub crl_index_bytes: usize,
    /// Takes the memory for the first tables and senders at once, so that their messages do not wait
    /// for the system to supply it. That suits live traffic.
    pub preallocate: bool,
}

impl Capacity {
    /// The memory that the default stores may grow to.
    pub const DEFAULT_MEMORY: usize = 1 << 30;

    /// Stores that together stay within `bytes`, beside the 1,024 authorities.
    pub fn within(bytes: usize) -> Self {
        Self::beside_lists(bytes, bytes / 64 * 3)
    }

    /// The same where the size of all revocation lists is known. What they and their index cannot
    /// need goes to senders.
    pub fn beside_lists(bytes: usize, list_bytes: usize) -> Self {
        let share = |sixty_fourths: usize| bytes / 64 * sixty_fourths;
        let crl_bytes = list_bytes.min(share(16));
        let crl_index_bytes =
            crl_bytes.saturating_mul(MOST_INDEX_PER_LIST_BYTE).min(share(27) - crl_bytes);
        let traffic = share(59) - crl_bytes - crl_index_bytes;
        let history = HISTORY_SLOT_BYTES + HISTORY_LEN * size_of::<Accepted>();
        Self {
            authorities: 1024,
            senders: traffic / 16 * 11 / (size_of::<SenderSlot>() + SENDER_CERTIFICATE_LEN),
            sender_certificate_len: SENDER_CERTIFICATE_LEN,
            histories: traffic / 16 * 5 / history,
            history_len: HISTORY_LEN,
            sender_tables: share(4) / SENDER_TABLE_BYTES,
            sender_table_bytes: SENDER_TABLE_BYTES,
            fit_sender_tables: true,
            issuer_tables: (share(1) / ISSUER_TABLE_BYTES).min(64),
            issuer_table_bytes: ISSUER_TABLE_BYTES,
            crl_bytes,
            crl_index_bytes,
            preallocate: false,
        }
    }
}

#[cfg(feature = "std")]
impl Capacity {
    pub(super) fn shards(&self) -> usize {
        1 << (self.senders.min(self.histories) / LEAST_SENDERS_PER_SHARD)
            .clamp(1, MOST_SHARDS)
            .ilog2()
    }

    pub(super) fn without_traffic(self) -> Self {
        Self { senders: 0, histories: 0, sender_tables: 0, ..self }
    }

    /// The stores of traffic for one of `shards`, and what its tables may borrow.
    pub(super) fn of_one_shard(self, shards: usize) -> (Storage<'static>, Option<TableBudget>) {
        let part = Self {
            senders: self.senders / shards,
            histories: self.histories / shards,
            sender_tables: self.sender_tables.div_ceil(shards),
            issuer_tables: 0,
            ..self
        };
        let sender = size_of::<SenderSlot>().saturating_add(part.sender_certificate_len);
        let history = part
            .history_len
            .saturating_mul(size_of::<Accepted>())
            .saturating_add(HISTORY_SLOT_BYTES);
        let senders = part.senders.saturating_sub(HELD_BACK / shards);
        let histories = part.histories.saturating_sub(HELD_BACK / shards);
        let budget = (part.fit_sender_tables && part.sender_tables > 0).then(|| TableBudget {
            own: part.sender_tables.saturating_mul(part.sender_table_bytes),
            spare: senders.saturating_mul(sender).saturating_add(histories.saturating_mul(history)),
            largest_table: part.sender_table_bytes,
        });
        let sender_tables = if budget.is_some() { 0 } else { part.sender_tables };
        (Self { sender_tables, ..part }.stores(KEPT_ANYWAY / shards), budget)
    }
}

impl Default for Capacity {
    fn default() -> Self {
        Self::within(Self::DEFAULT_MEMORY)
    }
}

impl From<Capacity> for TrustCapacity {
    fn from(Capacity { authorities, crl_bytes, crl_index_bytes, .. }: Capacity) -> Self {
        Self { authorities, crl_bytes, crl_index_bytes }
    }
}

impl From<Capacity> for Storage<'static> {
    fn from(capacity: Capacity) -> Self {
        capacity.stores(KEPT_ANYWAY)
    }
}

impl Capacity {
    fn stores(self, kept_anyway: usize) -> Storage<'static> {
        let Self { senders, sender_certificate_len, histories, history_len, .. } = self;
        let tables = |count, bytes| {
            let entries = TableSize::at_most(bytes).map_or(0, TableSize::entries);
            let mut store = tables::store(TableLayout { count, entries });
            if self.preallocate {
                store.room.grow_to(store.room.capacity());
            }
            store
        };
        let horizons = histories.saturating_mul(HORIZONS_PER_HISTORY);
        let (authorities, crls) = TrustCapacity::from(self).stores();
        let mut storage = Storage {
            authorities,
            senders: Store::owned(senders, SenderSlot::EMPTY, sender_certificate_len, 0),
            histories: Store::owned(histories, HistorySlot::EMPTY, history_len, Accepted::EMPTY),
            horizons: Store::owned(horizons, Slot::holding(Time::MIN), 0, ()),
            sender_tables: tables(self.sender_tables, self.sender_table_bytes),
            issuer_tables: tables(self.issuer_tables, self.issuer_table_bytes),
            crls,
        };
        storage.senders.kept_anyway = kept_anyway;
        storage.histories.kept_anyway = kept_anyway;
        if self.preallocate {
            storage.senders.room.grow_to(senders.min(kept_anyway) * sender_certificate_len);
            storage.histories.room.grow_to(histories.min(kept_anyway) * history_len);
        }
        storage
    }
}
