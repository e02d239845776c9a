//! How full a receiver's stores are.

use super::Receiver;
use super::shards::Shard;
use crate::pool::Fill;

/// How full one store is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreUse {
    /// `authorities`, `senders`, `histories` or `tables`.
    pub name: &'static str,
    /// The places that hold an entry. That of a silent sender stays until a newcomer takes it.
    pub used: usize,
    /// All places.
    pub capacity: usize,
    /// The memory that it has taken.
    pub bytes: usize,
}

impl Receiver<'_> {
    /// How full each store is.
    pub fn store_use(&self) -> [StoreUse; 4] {
        let named = |name, Fill { used, capacity, bytes }| StoreUse { name, used, capacity, bytes };
        let in_all = |name, fill_of: fn(&Shard) -> Fill| {
            let shards = core::iter::once(&self.shards.first).chain(&self.shards.others);
            named(name, shards.map(fill_of).fold(Fill::default(), Fill::and))
        };
        [
            named("authorities", self.trust.authorities.fill()),
            in_all("senders", |shard| shard.senders.fill()),
            in_all("histories", |shard| shard.histories.fill()),
            in_all("tables", |shard| shard.tables.fill()),
        ]
    }
}
