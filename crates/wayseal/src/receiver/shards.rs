//! The stores of traffic, split by signer, so that threads can share them out.
//!
//! A verdict depends only on trust and on earlier messages of the same shard. The number of shards
//! follows from the capacity alone, so not even a full store makes verdicts depend on the threads.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use wayseal_ec::TableEntry;

use super::replay::{Accepted, Histories, History};
use super::senders::{SenderEntry, Senders};
use super::tables::{Table, Tables};
use crate::pool::{BucketHash, Store};
use crate::{HashedId8, Time};

/// What is known about the senders whose ids start alike.
pub(super) struct Shard<'s> {
    pub(super) senders: Senders<'s>,
    pub(super) histories: Histories<'s>,
    pub(super) tables: Tables<'s>,
    /// The caller's clock or, without one, the generation time of the last accepted message. It
    /// only tells which senders have fallen silent.
    pub(super) clock: Time,
    /// Without one, the tables keep their size and number.
    #[cfg(feature = "alloc")]
    table_budget: Option<super::table_budget::TableBudget>,
}

impl<'s> Shard<'s> {
    pub(super) fn new(
        senders: Store<'s, SenderEntry, u8>,
        histories: Store<'s, History, Accepted>,
        horizons: Store<'s, Time, ()>,
        tables: Store<'s, Table, TableEntry>,
        hash: BucketHash,
    ) -> Self {
        Self {
            senders: Senders::new(senders, hash),
            histories: Histories::new(histories, horizons, hash),
            tables: Tables::new(tables, hash),
            clock: Time::MIN,
            #[cfg(feature = "alloc")]
            table_budget: None,
        }
    }

    /// One of `shards` that share `capacity`.
    #[cfg(feature = "std")]
    pub(super) fn on_heap(capacity: super::Capacity, shards: usize, hash: BucketHash) -> Self {
        let (storage, table_budget) = capacity.of_one_shard(shards);
        let shard = Self::new(
            storage.senders,
            storage.histories,
            storage.horizons,
            storage.sender_tables,
            hash,
        );
        let mut shard = Self { table_budget, ..shard };
        shard.fit_tables(hash);
        if capacity.preallocate {
            shard.preallocate(hash);
        }
        shard
    }

    #[cfg(feature = "std")]
    pub(super) fn preallocate(&mut self, hash: BucketHash) {
        self.senders.preallocate();
        self.histories.preallocate();
        self.fit_tables(hash);
        self.tables.preallocate(self.table_budget.map_or(usize::MAX, |budget| budget.own));
    }

    /// Between rounds, gives the tables the size and the number that suit the senders.
    #[cfg(feature = "alloc")]
    pub(super) fn fit_tables(&mut self, hash: BucketHash) {
        self.tables.now = self.clock;
        let Some(budget) = self.table_budget else { return };
        let taken = self.senders.fill().bytes + self.histories.fill().bytes;
        let now = self.tables.layout();
        let layout = budget.layout(self.senders.proven_count(), taken, now.entries);
        if layout != now {
            self.tables = Tables::new(super::tables::store(layout), hash);
        }
    }
}

/// Their number is a power of two. Memory that the caller lends makes one.
pub(super) struct Shards<'s> {
    pub(super) first: Shard<'s>,
    #[cfg(feature = "alloc")]
    pub(super) others: Vec<Shard<'s>>,
}

#[cfg(feature = "alloc")]
impl<'s> Shards<'s> {
    /// A message without a signer belongs to the first.
    pub(super) fn number_of(&self, signer: Option<HashedId8>) -> usize {
        signer.map_or(0, |id| usize::from(id.0[0]) & self.others.len())
    }

    pub(super) fn of(&self, signer: Option<HashedId8>) -> &Shard<'s> {
        self.number_of(signer).checked_sub(1).map_or(&self.first, |other| &self.others[other])
    }

    pub(super) fn of_mut(&mut self, signer: Option<HashedId8>) -> &mut Shard<'s> {
        self.number_of(signer)
            .checked_sub(1)
            .map_or(&mut self.first, |other| &mut self.others[other])
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Shard<'s>> {
        core::iter::once(&mut self.first).chain(&mut self.others)
    }
}

#[cfg(not(feature = "alloc"))]
impl<'s> Shards<'s> {
    #[inline(always)]
    pub(super) fn of(&self, _: Option<HashedId8>) -> &Shard<'s> {
        &self.first
    }

    #[inline(always)]
    pub(super) fn of_mut(&mut self, _: Option<HashedId8>) -> &mut Shard<'s> {
        &mut self.first
    }

    #[inline(always)]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Shard<'s>> {
        core::iter::once(&mut self.first)
    }
}
