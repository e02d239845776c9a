//! The one bounded map behind every store: hashed lookup, and two least-recently-used lists.

use core::marker::PhantomData;
use core::ops::{Index, IndexMut};
use core::time::Duration;

use crate::buffer::Buffer;
use crate::{HashAlgorithm, HashedId8, Time};

const NONE: u32 = u32::MAX;
/// A pool on the heap starts with this many slots, and doubles them as it needs.
const FIRST_SLOTS: usize = 16;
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

/// Slots, and the room that they share.
pub struct Store<'s, T, E> {
    pub(crate) slots: Buffer<'s, Slot<T>>,
    pub(crate) room: Buffer<'s, E>,
    /// Takes the place of [`KEPT_ANYWAY`] in a store that is one of several.
    #[cfg(feature = "alloc")]
    pub(crate) kept_anyway: usize,
}

impl<'s, T: Copy, E: Copy> Store<'s, T, E> {
    /// What the slices hold does not matter.
    pub fn new(slots: &'s mut [Slot<T>], room: &'s mut [E]) -> Self {
        Self {
            slots: Buffer::Borrowed(slots),
            room: Buffer::Borrowed(room),
            #[cfg(feature = "alloc")]
            kept_anyway: KEPT_ANYWAY,
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn owned(slots: usize, slot: Slot<T>, share: usize, blank: E) -> Self {
        let room = Buffer::owned(slots.saturating_mul(share), blank);
        Self { slots: Buffer::owned(slots, slot), room, kept_anyway: KEPT_ANYWAY }
    }
}

/// Names a slot of the pool that holds values of `T`, so that it cannot be used with another.
pub(crate) struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    fn at(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

// Deriving these would ask the same of `T`.
impl<T> Copy for Handle<T> {}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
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
pub(crate) struct BucketHash(u64);

impl BucketHash {
    pub(crate) fn from_seed(seed: &[u8; 32]) -> Self {
        Self(u64::from_le_bytes(HashAlgorithm::Sha256.digest(seed).tail()))
    }

    pub(crate) fn bucket(self, (id, number): PoolKey, buckets: usize) -> usize {
        let mixed = u64::from_le_bytes(id.0).wrapping_add(number.into()).wrapping_mul(self.0 | 1);
        (((mixed >> 32) * buckets as u64) >> 32) as usize
    }
}

/// How full a pool is.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Default)]
pub(crate) struct Fill {
    pub(crate) used: usize,
    pub(crate) capacity: usize,
    pub(crate) bytes: usize,
}

#[cfg(feature = "alloc")]
impl Fill {
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            used: self.used + other.used,
            capacity: self.capacity + other.capacity,
            bytes: self.bytes + other.bytes,
        }
    }
}

/// Each entry has a value, and an equal share of `room` for what varies in size.
#[cfg_attr(feature = "alloc", derive(Clone))]
pub(crate) struct Pool<'s, T: Copy, E: Copy> {
    slots: Buffer<'s, Slot<T>>,
    room: Buffer<'s, E>,
    share: usize,
    used: usize,
    orders: [Order; 2],
    hash: BucketHash,
    #[cfg(feature = "alloc")]
    kept_anyway: usize,
}

impl<'s, T: Copy, E: Copy> Pool<'s, T, E> {
    pub(crate) fn new(store: Store<'s, T, E>, hash: BucketHash) -> Self {
        let Store { mut slots, room, .. } = store;
        slots.grow_to(slots.capacity().min(FIRST_SLOTS));
        let share = room.capacity().checked_div(slots.capacity()).unwrap_or(0);
        let mut pool = Self {
            slots,
            room,
            share,
            used: 0,
            orders: [Order::EMPTY; 2],
            hash,
            #[cfg(feature = "alloc")]
            kept_anyway: store.kept_anyway,
        };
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

    /// The slots that hold an entry. Slots are used from the first up, and never freed.
    pub(crate) fn handles(&self) -> impl Iterator<Item = Handle<T>> + Clone + use<T, E> {
        (0..self.used).map(Handle::at)
    }

    pub(crate) fn is_in_use(&self, slot: Handle<T>) -> bool {
        slot.index() < self.used
    }

    pub(crate) fn count(&self, standing: Standing) -> usize {
        self.orders[standing as usize].len
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn fill(&self) -> Fill {
        let bytes = size_of_val(&*self.slots) + size_of_val(&*self.room);
        Fill { used: self.used, capacity: self.capacity(), bytes }
    }

    /// Takes the memory for `slots` entries now.
    #[cfg(feature = "std")]
    pub(crate) fn preallocate(&mut self, slots: usize) {
        let slots = slots.min(self.capacity());
        while self.slots.len() < slots {
            self.double_slots();
        }
        self.room.grow_to(slots * self.share);
    }

    /// The same for the entries that silence alone does not let go.
    #[cfg(feature = "std")]
    pub(crate) fn preallocate_kept(&mut self) {
        self.preallocate(self.kept_anyway);
    }

    pub(crate) fn share(&self) -> usize {
        self.share
    }

    pub(crate) fn room(&self, slot: Handle<T>) -> &[E] {
        &self.room[slot.index() * self.share..][..self.share]
    }

    pub(crate) fn entry_mut(&mut self, slot: Handle<T>) -> (&mut T, &mut [E]) {
        let room = &mut self.room[slot.index() * self.share..][..self.share];
        (&mut self.slots[slot.index()].value, room)
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = (&mut T, &mut [E])> {
        self.slots[..self.used]
            .iter_mut()
            .map(|slot| &mut slot.value)
            .zip(self.room.chunks_mut(self.share.max(1)))
    }

    pub(crate) fn key(&self, slot: Handle<T>) -> PoolKey {
        self.slots[slot.index()].key
    }

    pub(crate) fn standing(&self, slot: Handle<T>) -> Standing {
        self.slots[slot.index()].standing
    }

    pub(crate) fn find(&self, key: PoolKey) -> Option<Handle<T>> {
        let bucket = (self.used > 0).then(|| self.bucket_of(key))?;
        let mut index = self.slots[bucket].bucket as usize;
        loop {
            let slot = self.slots.get(index)?;
            if slot.key == key {
                return Some(Handle::at(index));
            }
            index = slot.next_in_bucket as usize;
        }
    }

    /// A slot that was never used.
    pub(crate) fn vacant(&self) -> Option<Handle<T>> {
        (self.used < self.capacity()).then_some(Handle::at(self.used))
    }

    pub(crate) fn oldest(&self, standing: Standing) -> Option<Handle<T>> {
        let oldest = self.orders[standing as usize].oldest;
        (oldest != NONE).then_some(Handle::at(oldest as usize))
    }

    /// Where a new entry goes without harm: the slot of one that has fallen `silent`, so that the
    /// pool grows only with the senders that are heard, or else a vacant one.
    pub(crate) fn spare(&self, silent: Option<Handle<T>>) -> Option<Handle<T>> {
        #[cfg(feature = "alloc")]
        let kept_anyway = self.kept_anyway;
        #[cfg(not(feature = "alloc"))]
        let kept_anyway = KEPT_ANYWAY;
        silent.filter(|_| self.used >= kept_anyway).or(self.vacant()).or(silent)
    }

    /// Fills the vacant slot, or replaces an entry. No other slot may have `key`.
    pub(crate) fn put(&mut self, slot: Handle<T>, key: PoolKey, value: T, standing: Standing) {
        let slot = slot.index();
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
    pub(crate) fn touch(&mut self, slot: Handle<T>, standing: Standing) {
        self.leave_order(slot.index());
        self.join_order(slot.index(), standing);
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
        slots[slot].standing = standing;
        slots[slot].newer = NONE;
        slots[slot].older = older;
        order.len += 1;
    }
}

impl<T: Copy, E: Copy> Index<Handle<T>> for Pool<'_, T, E> {
    type Output = T;

    fn index(&self, slot: Handle<T>) -> &T {
        &self.slots[slot.index()].value
    }
}

impl<T: Copy, E: Copy> IndexMut<Handle<T>> for Pool<'_, T, E> {
    fn index_mut(&mut self, slot: Handle<T>) -> &mut T {
        &mut self.slots[slot.index()].value
    }
}
