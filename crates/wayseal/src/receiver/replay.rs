//! What each sender has had accepted, to tell a replay from a new message.
//!
//! Nothing is ever simply forgotten. A history that is let go leaves its newest generation time as
//! a horizon, and no message up to that time counts as new.

use crate::pool::{BucketHash, Handle, Pool, PoolKey, Slot, Standing, Store, is_silent};
use crate::{Digest, Time};

/// Senders without a horizon of their own share this many, so that one whose clock runs ahead
/// holds up few others.
const SHARED_HORIZONS: usize = 16;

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

/// A slot for what one sender has sent on one channel.
pub type HistorySlot = Slot<History>;

/// The state of a ring of one sender's newest messages, oldest first.
#[derive(Clone, Copy)]
pub struct History {
    first: usize,
    len: usize,
    /// The newest generation time that has dropped out of the ring.
    horizon: Option<Time>,
    /// An earlier history of this sender, since evicted, may have held messages up to this time.
    blind_until: Option<Time>,
    last_heard: Time,
}

impl Slot<History> {
    /// An unused slot.
    pub const EMPTY: Self = Self::holding(History::BLANK);
}

impl History {
    const BLANK: Self =
        Self { first: 0, len: 0, horizon: None, blind_until: None, last_heard: Time::MIN };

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
    /// It may have been in a history that was dropped for lack of room.
    Dropped,
}

pub(super) struct Histories<'s> {
    pool: Pool<'s, History, Accepted>,
    horizons: Pool<'s, Time, ()>,
    shared_horizons: [Option<Time>; SHARED_HORIZONS],
    /// Whether a history was dropped while its sender was still being heard.
    has_overflowed: bool,
}

fn shared_horizon_of((id, _): PoolKey) -> usize {
    usize::from(id.0[7]) % SHARED_HORIZONS
}

impl<'s> Histories<'s> {
    pub(super) fn new(
        histories: Store<'s, History, Accepted>,
        horizons: Store<'s, Time, ()>,
        hash: BucketHash,
    ) -> Self {
        Self {
            pool: Pool::new(histories, hash),
            horizons: Pool::new(horizons, hash),
            shared_horizons: [None; SHARED_HORIZONS],
            has_overflowed: false,
        }
    }

    pub(super) fn clear(&mut self) {
        self.pool.clear();
        self.horizons.clear();
        self.shared_horizons = [None; SHARED_HORIZONS];
        self.has_overflowed = false;
    }

    #[cfg(feature = "alloc")]
    pub(super) fn fill(&self) -> crate::pool::Fill {
        let fill = self.pool.fill();
        crate::pool::Fill { bytes: fill.bytes + self.horizons.fill().bytes, ..fill }
    }

    /// Every pseudonym leaves a horizon, so a long run comes to use them all.
    #[cfg(feature = "std")]
    pub(super) fn preallocate(&mut self) {
        self.pool.preallocate_kept();
        self.horizons.preallocate(usize::MAX);
    }

    /// For a sender that has no history: the newest message that an earlier one may have held.
    fn horizon_of(&self, key: PoolKey) -> Option<Time> {
        let own = self.horizons.find(key).map(|slot| self.horizons[slot]);
        own.or(self.shared_horizons[shared_horizon_of(key)])
    }

    /// `key` is the sender and the channel.
    pub(super) fn look_up(&self, key: PoolKey, message: Accepted) -> Sighting {
        let reaches = |horizon: &Time| message.generated <= *horizon;
        let blind_until = match self.pool.find(key) {
            Some(slot) => {
                let history = &self.pool[slot];
                let ring = self.pool.room(slot);
                let newest_first = (0..history.len)
                    .rev()
                    .map(|position| ring[history.index(position, ring.len())]);
                if newest_first
                    .take_while(|entry| entry.generated >= message.generated)
                    .any(|entry| entry == message)
                {
                    return Sighting::Repeat;
                }
                if let Some(horizon) = history.horizon.filter(reaches) {
                    return Sighting::Behind(horizon);
                }
                history.blind_until
            }
            None if self.pool.share() == 0 => return Sighting::Dropped,
            None => self.horizon_of(key),
        };
        match blind_until.filter(reaches) {
            None => Sighting::New,
            Some(_) if self.has_overflowed => Sighting::Dropped,
            Some(horizon) => Sighting::Behind(horizon),
        }
    }

    /// The message must have been looked up as new.
    pub(super) fn remember(&mut self, key: PoolKey, message: Accepted, now: Time) {
        let Some(slot) = self.pool.find(key).or_else(|| self.start_history(key, now)) else {
            return;
        };
        self.pool.touch(slot, Standing::Proven);
        self.pool[slot].last_heard = now;
        let (history, ring) = self.pool.entry_mut(slot);
        if history.len == ring.len() {
            history.horizon = history.horizon.max(Some(ring[history.first].generated));
            history.first = history.index(1, ring.len());
            history.len -= 1;
        }
        // Sorted, so that one message from the future cannot drag the horizon along when it drops out.
        ring[history.index(history.len, ring.len())] = message;
        for position in (0..history.len).rev() {
            let [before, after] = [position, position + 1].map(|it| history.index(it, ring.len()));
            if ring[before].generated <= message.generated {
                break;
            }
            ring[after] = core::mem::replace(&mut ring[before], message);
        }
        history.len += 1;
    }

    fn start_history(&mut self, key: PoolKey, now: Time) -> Option<Handle<History>> {
        let blind_until = self.horizon_of(key);
        let oldest = self.pool.oldest(Standing::Proven);
        let silent = oldest.filter(|&slot| is_silent(self.pool[slot].last_heard, now));
        let spare = self.pool.spare(silent);
        self.has_overflowed |= spare.is_none();
        let slot = spare.or(oldest)?;
        if self.pool.is_in_use(slot) {
            let leaving = &self.pool[slot];
            let ring = self.pool.room(slot);
            let newest = ring[leaving.index(leaving.len - 1, ring.len())].generated;
            // A ring of one message can hold an older one than it has dropped.
            let newest = leaving.horizon.map_or(newest, |horizon| horizon.max(newest));
            self.keep_horizon(self.pool.key(slot), newest);
        }
        self.pool.put(slot, key, History { blind_until, ..History::BLANK }, Standing::Proven);
        Some(slot)
    }

    fn keep_horizon(&mut self, key: PoolKey, newest: Time) {
        let own = self.horizons.find(key).or(self.horizons.vacant());
        let mut to_share = own.is_none().then_some((key, newest));
        if let Some(slot) = own.or(self.horizons.oldest(Standing::Proven)) {
            to_share = to_share.map(|_| (self.horizons.key(slot), self.horizons[slot]));
            self.horizons.put(slot, key, newest, Standing::Proven);
        }
        if let Some((key, newest)) = to_share {
            let shared = &mut self.shared_horizons[shared_horizon_of(key)];
            *shared = Some(newest).max(*shared);
            self.has_overflowed = true;
        }
    }
}
