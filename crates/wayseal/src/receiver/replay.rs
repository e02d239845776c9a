//! What each sender has had accepted, to tell a replay from a new message.

use crate::pool::{BucketHash, Pool, PoolKey, Slot, Standing};
use crate::storage::Store;
use crate::{Digest, Time};

/// Channels whose clocks are followed at one time.
const CLOCKS: usize = 16;

/// One accepted message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Accepted {
    generated: Time,
    /// From the digest of the signed data and the signer's certificate. Unlike the signature or
    /// the form of the signer, that cannot be changed without the key.
    tag: [u8; 8],
}

impl Accepted {
    /// An unused entry.
    pub const EMPTY: Self = Self { generated: Time::MIN, tag: [0; 8] };

    pub(super) fn new(generated: Option<Time>, digest: &Digest) -> Self {
        Self { generated: generated.unwrap_or(Time::MIN), tag: digest.tail() }
    }
}

/// The state of a ring of one sender's newest messages, oldest first.
#[derive(Clone, Copy)]
pub struct History {
    first: usize,
    len: usize,
    /// The newest generation time that has dropped out of the ring.
    horizon: Option<Time>,
    /// An earlier history of this sender, since evicted, may have held messages up to this time.
    blind_until: Option<Time>,
}

impl Slot<History> {
    /// An unused slot.
    pub const EMPTY: Self =
        Self::holding(History { first: 0, len: 0, horizon: None, blind_until: None });
}

impl History {
    fn index(&self, position: usize, ring_len: usize) -> usize {
        let index = self.first + position;
        if index < ring_len { index } else { index - ring_len }
    }
}

pub(super) enum Sighting {
    New,
    Repeat,
    /// Older than all that is remembered of its sender.
    Behind(Time),
    Unchecked,
}

pub(super) struct Histories<'s> {
    pool: Pool<'s, History, Accepted>,
    /// The newest generation time in any history that was evicted.
    forgotten: Option<Time>,
    /// A channel, and the latest clock reading at which it had a message accepted.
    clocks: [(u32, Option<Time>); CLOCKS],
}

impl<'s> Histories<'s> {
    pub(super) fn new(store: Store<'s, History, Accepted>, hash: BucketHash) -> Self {
        Self { pool: Pool::new(store, hash), forgotten: None, clocks: [(0, None); CLOCKS] }
    }

    fn latest_clock(&self, channel: u32) -> Option<Time> {
        let (owner, latest) = self.clocks[channel as usize % CLOCKS];
        latest.filter(|_| owner == channel)
    }

    /// `key` is the sender and the channel.
    pub(super) fn look_up(&self, key: PoolKey, message: Accepted, now: Option<Time>) -> Sighting {
        let generated = Some(message.generated);
        let mut blind_until = self.forgotten;
        if let Some(slot) = self.pool.find(key) {
            let (history, ring) = (&self.pool[slot], self.pool.room(slot));
            let newest_first =
                (0..history.len).rev().map(|position| ring[history.index(position, ring.len())]);
            if newest_first
                .take_while(|entry| entry.generated >= message.generated)
                .any(|entry| entry == message)
            {
                return Sighting::Repeat;
            }
            if let Some(horizon) = history.horizon.filter(|&horizon| message.generated <= horizon) {
                return Sighting::Behind(horizon);
            }
            blind_until = history.blind_until;
        }
        let clock_went_back = now.is_some() && now < self.latest_clock(key.1);
        if generated <= blind_until || clock_went_back || self.pool.share() == 0 {
            Sighting::Unchecked
        } else {
            Sighting::New
        }
    }

    pub(super) fn remember(&mut self, key: PoolKey, message: Accepted, now: Option<Time>) {
        self.clocks[key.1 as usize % CLOCKS] = (key.1, now.max(self.latest_clock(key.1)));
        let Some(slot) = self.pool.find(key).or_else(|| self.start_history(key)) else { return };
        self.pool.touch(slot, Standing::Proven);
        let (history, ring) = self.pool.entry_mut(slot);
        if history.len == ring.len() {
            history.horizon = history.horizon.max(Some(ring[history.first].generated));
            history.first = history.index(1, ring.len());
            history.len -= 1;
        }
        // Sorted, so that one message from the future cannot drag the horizon along when it drops out.
        let mut position = history.len;
        while position > 0
            && ring[history.index(position - 1, ring.len())].generated > message.generated
        {
            ring[history.index(position, ring.len())] =
                ring[history.index(position - 1, ring.len())];
            position -= 1;
        }
        ring[history.index(position, ring.len())] = message;
        history.len += 1;
    }

    fn start_history(&mut self, key: PoolKey) -> Option<usize> {
        let slot = self
            .pool
            .vacant()
            .or(self.pool.oldest(Standing::Proven))
            .filter(|_| self.pool.share() > 0)?;
        let blind_until = self.forgotten;
        if slot < self.pool.len() {
            let (evicted, ring) = (&self.pool[slot], self.pool.room(slot));
            let newest = ring[evicted.index(evicted.len - 1, ring.len())].generated;
            self.forgotten = self.forgotten.max(Some(newest)).max(evicted.horizon);
        }
        self.pool.put(
            slot,
            key,
            History { first: 0, len: 0, horizon: None, blind_until },
            Standing::Proven,
        );
        Some(slot)
    }
}
