//! Receivers that own their storage.

use super::shards::Shard;
use super::{Capacity, Receiver};
use crate::Trust;

impl Receiver<'static> {
    /// A receiver that owns its storage. It fails only if the system has no random numbers.
    pub fn new(capacity: Capacity) -> std::io::Result<Self> {
        Self::with_trust(Trust::new(capacity)?, capacity)
    }

    /// The same with trust that was built apart. `capacity` then limits only the stores of traffic.
    pub fn with_trust(trust: Trust<'static>, capacity: Capacity) -> std::io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        let mut receiver = Self::with_storage(capacity.without_traffic().into(), seed);
        receiver.trust = trust;
        let shards = capacity.shards();
        let shard = || Shard::on_heap(capacity, shards, receiver.hash);
        receiver.shards.others = (1..shards).map(|_| shard()).collect();
        receiver.shards.first = shard();
        Ok(receiver)
    }
}

impl Receiver<'_> {
    /// Takes now the memory that pseudonyms which have come and gone would take over hours or days.
    /// From then on, memory follows only the number of senders that are heard.
    pub fn preallocate(&mut self) {
        self.shards.iter_mut().for_each(|shard| shard.preallocate(self.hash));
    }
}
