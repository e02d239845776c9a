//! The one bounded map behind every store: hashed lookup, and two least-recently-used lists.

use core::ops::{Index, IndexMut};
use core::time::Duration;

use crate::storage::{Buffer, Store};
use crate::{HashedId8, Time};

const NONE: u32 = u32::MAX;
/// A pool on the heap starts with this many slots, and doubles them as it needs.
const FIRST_SLOTS: usize = 256;
/// A sender that has not been heard for this long has left, or has changed its pseudonym.
const SILENCE: Duration = Duration::from_secs(60);
/// Up to this many entries cost too little memory to let any go for silence alone.
pub(crate) const KEPT_ANYWAY: usize = 8192;

pub(crate) fn is_silent(last_heard: Time, now: Time) -> bool {
    now > last_heard + SILENCE
}

/// A certificate's id, and a number that tells its entries apart.
pub(crate) type PoolKey = (HashedId8, u32);

/// Each standing has its own list, so that junk can be evicted without touching what is proven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Unproven,
    Proven,
}

/// Room for one entry of a [`Store`].
#[derive(Clone, Copy)]
pub struct Slot<T> {
    value: T,
    key: PoolKey,
    standing: Standing,
    newer: u32,
    older: u32,
    next_in_bucket: u32,
    /// The first entry of the bucket that has this slot's index.
    bucket: u32,
}

impl<T> Slot<T> {
    pub(crate) const fn holding(value: T) -> Self {
        let key = (HashedId8([0; 8]), 0);
        Self {
            value,
            key,
            standing: Standing::Unproven,
            newer: 0,
            older: 0,
            next_in_bucket: 0,
            bucket: 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Order {
    newest: u32,
    oldest: u32,
    len: usize,
}

impl Order {
    const EMPTY: Self = Self { newest: NONE, oldest: NONE, len: 0 };
}

/// Spreads keys over buckets by a secret multiplier, so that senders cannot choose collisions.
#[derive(Clone, Copy)]
pub(crate) struct BucketHash(pub(crate) u64);

impl BucketHash {
    pub(crate) fn bucket(self, (id, number): PoolKey, buckets: usize) -> usize {
        let mixed = u64::from_le_bytes(id.0).wrapping_add(number.into()).wrapping_mul(self.0 | 1);
        (((mixed >> 32) * buckets as u64) >> 32) as usize
    }
}

/// Each entry has a value, and an equal share of `room` for what varies in size.
pub(crate) struct Pool<'s, T, E> {
    slots: Buffer<'s, Slot<T>>,
    room: Buffer<'s, E>,
    share: usize,
    used: usize,
    orders: [Order; 2],
    hash: BucketHash,
}

impl<'s, T: Copy, E: Copy> Pool<'s, T, E> {
    pub(crate) fn new(store: Store<'s, T, E>, hash: BucketHash) -> Self {
        let Store { mut slots, room } = store;
        slots.grow_to(slots.capacity().min(FIRST_SLOTS));
        let share = room.capacity().checked_div(slots.capacity()).unwrap_or(0);
        let mut pool = Self { slots, room, share, used: 0, orders: [Order::EMPTY; 2], hash };
        pool.clear();
        pool
    }

    pub(crate) fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.bucket = NONE);
        self.used = 0;
        self.orders = [Order::EMPTY; 2];
    }

    pub(crate) fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    fn bucket_of(&self, key: PoolKey) -> usize {
        self.hash.bucket(key, self.slots.len())
    }

    /// Slots are used from 0 up and never freed, so this also bounds the indices in use.
    pub(crate) fn len(&self) -> usize {
        self.used
    }

    pub(crate) fn count(&self, standing: Standing) -> usize {
        self.orders[standing as usize].len
    }

    pub(crate) fn share(&self) -> usize {
        self.share
    }

    pub(crate) fn room(&self, slot: usize) -> &[E] {
        &self.room[slot * self.share..][..self.share]
    }

    pub(crate) fn entry_mut(&mut self, slot: usize) -> (&mut T, &mut [E]) {
        (&mut self.slots[slot].value, &mut self.room[slot * self.share..][..self.share])
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = (&mut T, &mut [E])> {
        self.slots[..self.used]
            .iter_mut()
            .map(|slot| &mut slot.value)
            .zip(self.room.chunks_mut(self.share.max(1)))
    }

    pub(crate) fn key(&self, slot: usize) -> PoolKey {
        self.slots[slot].key
    }

    pub(crate) fn standing(&self, slot: usize) -> Standing {
        self.slots[slot].standing
    }

    pub(crate) fn find(&self, key: PoolKey) -> Option<usize> {
        let bucket = (self.used > 0).then(|| self.bucket_of(key))?;
        let mut index = self.slots[bucket].bucket as usize;
        loop {
            let slot = self.slots.get(index)?;
            if slot.key == key {
                return Some(index);
            }
            index = slot.next_in_bucket as usize;
        }
    }

    /// A slot that was never used.
    pub(crate) fn vacant(&self) -> Option<usize> {
        (self.used < self.capacity()).then_some(self.used)
    }

    pub(crate) fn oldest(&self, standing: Standing) -> Option<usize> {
        Some(self.orders[standing as usize].oldest)
            .filter(|&slot| slot != NONE)
            .map(|slot| slot as usize)
    }

    /// Where a new entry goes without harm: the slot of one that has fallen `silent`, so that the
    /// pool grows only with the senders that are heard, or else a vacant one.
    pub(crate) fn spare(&self, silent: Option<usize>) -> Option<usize> {
        silent.filter(|_| self.used >= KEPT_ANYWAY).or(self.vacant()).or(silent)
    }

    /// Fills the vacant slot, or replaces an entry. No other slot may have `key`.
    pub(crate) fn put(&mut self, slot: usize, key: PoolKey, value: T, standing: Standing) {
        if slot == self.used {
            #[cfg(feature = "alloc")]
            if slot == self.slots.len() {
                self.double_slots();
            }
            self.used += 1;
            self.room.grow_to(self.used * self.share);
        } else {
            self.leave_order(slot);
            self.leave_bucket(slot);
        }
        self.slots[slot] = Slot { value, key, ..self.slots[slot] };
        self.join_bucket(slot);
        self.join_order(slot, standing);
    }

    #[cfg(feature = "alloc")]
    #[cold]
    fn double_slots(&mut self) {
        self.slots.grow_to(self.capacity().min(2 * self.slots.len()));
        self.slots.iter_mut().for_each(|slot| slot.bucket = NONE);
        (0..self.used).for_each(|slot| self.join_bucket(slot));
    }

    fn join_bucket(&mut self, slot: usize) {
        let bucket = self.bucket_of(self.slots[slot].key);
        self.slots[slot].next_in_bucket =
            core::mem::replace(&mut self.slots[bucket].bucket, slot as u32);
    }

    /// Makes an entry the most recently used of `standing`.
    pub(crate) fn touch(&mut self, slot: usize, standing: Standing) {
        self.leave_order(slot);
        self.join_order(slot, standing);
    }

    fn leave_bucket(&mut self, slot: usize) {
        let Slot { key, next_in_bucket, .. } = self.slots[slot];
        let bucket = self.bucket_of(key);
        let mut before = self.slots[bucket].bucket as usize;
        if before == slot {
            self.slots[bucket].bucket = next_in_bucket;
            return;
        }
        while self.slots[before].next_in_bucket as usize != slot {
            before = self.slots[before].next_in_bucket as usize;
        }
        self.slots[before].next_in_bucket = next_in_bucket;
    }

    fn leave_order(&mut self, slot: usize) {
        let slots = &mut *self.slots;
        let Slot { standing, newer, older, .. } = slots[slot];
        let order = &mut self.orders[standing as usize];
        *slots.get_mut(newer as usize).map_or(&mut order.newest, |slot| &mut slot.older) = older;
        *slots.get_mut(older as usize).map_or(&mut order.oldest, |slot| &mut slot.newer) = newer;
        order.len -= 1;
    }

    fn join_order(&mut self, slot: usize, standing: Standing) {
        let slots = &mut *self.slots;
        let order = &mut self.orders[standing as usize];
        let older = core::mem::replace(&mut order.newest, slot as u32);
        *slots.get_mut(older as usize).map_or(&mut order.oldest, |slot| &mut slot.newer) =
            slot as u32;
        (slots[slot].standing, slots[slot].newer, slots[slot].older) = (standing, NONE, older);
        order.len += 1;
    }
}

impl<T, E> Index<usize> for Pool<'_, T, E> {
    type Output = T;

    fn index(&self, slot: usize) -> &T {
        &self.slots[slot].value
    }
}

impl<T, E> IndexMut<usize> for Pool<'_, T, E> {
    fn index_mut(&mut self, slot: usize) -> &mut T {
        &mut self.slots[slot].value
    }
}
