//! Which keys have a table. Tables change how long a verdict takes, and never what it is.

use wayseal_ec::{Backend, Curve, Key, KeyTable, TableEntry, TableSize};

#[cfg(feature = "alloc")]
use super::table_budget::TableLayout;
use super::workers::Workers;
use crate::Digest;
#[cfg(feature = "alloc")]
use crate::Time;
use crate::pool::{BucketHash, Handle, Pool, PoolKey, Slot, Standing, Store};
use crate::trust::{AuthorityHandle, Serial};

/// A table may be taken from its key after this many messages for each slot, none under that key.
/// With more active keys than slots, those that have a table then keep it.
const IDLE_MESSAGES_PER_SLOT: u64 = 16;
const FILLED_TOGETHER: usize = if wayseal_ec::HAS_SMALL_STACK { 1 } else { 64 };

/// A slot for the table of one key.
pub type TableSlot = Slot<Table>;
pub(super) type TableHandle = Handle<Table>;

/// Where to get the key for a table that waits to be filled.
#[derive(Clone, Copy)]
pub(super) enum KeySource {
    /// The signer of the message at this position in the round.
    Message(u16),
    Authority(AuthorityHandle),
}

/// Whose table a slot holds.
#[derive(Clone, Copy)]
pub struct Table {
    certificate: Digest,
    curve: Curve,
    last_used: u64,
    #[cfg(feature = "alloc")]
    last_heard: Time,
    /// Set while the table waits to be filled.
    request: Option<KeySource>,
}

impl Slot<Table> {
    /// An unused slot.
    pub const EMPTY: Self = Self::holding(Table {
        certificate: Digest::Sha256([0; 32]),
        curve: Curve::NistP256,
        last_used: 0,
        #[cfg(feature = "alloc")]
        last_heard: Time::MIN,
        request: None,
    });
}

/// A certificate, and the key of the authority that its own key depends on.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub(super) certificate: &'a Digest,
    pub(super) issuer: Option<Serial>,
}

impl Owner<'_> {
    fn key(self) -> PoolKey {
        (self.certificate.id(), self.issuer.map_or(0, |serial| serial.0.get()))
    }
}

#[cfg(feature = "alloc")]
pub(super) fn store(layout: TableLayout) -> Store<'static, Table, TableEntry> {
    Store::owned(layout.count, TableSlot::EMPTY, layout.entries, TableEntry::EMPTY)
}

pub(super) struct Tables<'s> {
    pool: Pool<'s, Table, TableEntry>,
    entries: usize,
    /// Messages so far, up to the start of this round.
    clock: u64,
    has_requests: bool,
    /// The time at the start of this round.
    #[cfg(feature = "alloc")]
    pub(super) now: Time,
}

impl<'s> Tables<'s> {
    pub(super) fn new(store: Store<'s, Table, TableEntry>, hash: BucketHash) -> Self {
        let pool = Pool::new(store, hash);
        let entries = TableSize::at_most(pool.share() * size_of::<TableEntry>())
            .map_or(0, TableSize::entries);
        Self {
            pool,
            entries,
            clock: 0,
            has_requests: false,
            #[cfg(feature = "alloc")]
            now: Time::MIN,
        }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn fill(&self) -> crate::pool::Fill {
        self.pool.fill()
    }

    /// A silent sender's table goes first, or every pseudonym would take new memory.
    #[cfg(feature = "alloc")]
    fn spare(&self) -> Option<TableHandle> {
        let oldest = [Standing::Unproven, Standing::Proven].map(|it| self.pool.oldest(it));
        let is_silent = |slot: &TableHandle| {
            let Table { last_used, last_heard, .. } = self.pool[*slot];
            last_used < self.clock && crate::pool::is_silent(last_heard, self.now)
        };
        oldest.into_iter().flatten().find(is_silent).or(self.pool.vacant())
    }

    #[cfg(not(feature = "alloc"))]
    #[inline(always)]
    fn spare(&self) -> Option<TableHandle> {
        self.pool.vacant()
    }

    #[cfg(feature = "alloc")]
    pub(super) fn layout(&self) -> TableLayout {
        TableLayout { count: self.pool.capacity(), entries: self.entries }
    }

    /// Takes the memory for as many tables as fit in `bytes`.
    #[cfg(feature = "std")]
    pub(super) fn preallocate(&mut self, bytes: usize) {
        self.pool
            .preallocate(bytes.checked_div(self.entries * size_of::<TableEntry>()).unwrap_or(0));
    }

    pub(super) fn end_round(&mut self, messages: usize) {
        self.clock += messages as u64;
    }

    /// The table in `slot`, if it is filled and is that of `certificate`.
    pub(super) fn get(&self, slot: TableHandle, certificate: &Digest) -> Option<KeyTable<'_>> {
        let table = Some(&self.pool[slot]).filter(|table| table.certificate == *certificate)?;
        KeyTable::new(table.curve, &self.pool.room(slot)[..self.entries])
    }

    /// Finds the owner's table, and keeps it from being evicted in this round.
    pub(super) fn reserve(&mut self, owner: Owner, standing: Standing) -> Option<TableHandle> {
        let slot = self
            .pool
            .find(owner.key())
            .filter(|&slot| self.pool[slot].certificate == *owner.certificate)?;
        if self.pool[slot].last_used != self.clock || self.pool.standing(slot) != standing {
            self.pool[slot].last_used = self.clock;
            #[cfg(feature = "alloc")]
            {
                self.pool[slot].last_heard = self.now;
            }
            self.pool.touch(slot, standing);
        }
        Some(slot)
    }

    /// Gives the owner a slot if one can be spared. An unproven key never takes a proven one's.
    pub(super) fn request(
        &mut self,
        owner: Owner,
        curve: Curve,
        standing: Standing,
        request: KeySource,
    ) -> Option<TableHandle> {
        let key = owner.key();
        if self.entries == 0 || !curve.has_tables() || self.pool.find(key).is_some() {
            return None;
        }
        let idle = IDLE_MESSAGES_PER_SLOT * self.pool.capacity() as u64;
        let unused_for = |messages: u64, of: Standing| {
            self.pool.oldest(of).filter(|&slot| self.clock - self.pool[slot].last_used >= messages)
        };
        let slot = self.spare().or_else(|| match standing {
            Standing::Unproven => unused_for(idle, Standing::Unproven),
            Standing::Proven => {
                unused_for(1, Standing::Unproven).or(unused_for(idle, Standing::Proven))
            }
        })?;
        let table = Table {
            certificate: *owner.certificate,
            curve,
            last_used: self.clock,
            #[cfg(feature = "alloc")]
            last_heard: self.now,
            request: Some(request),
        };
        self.pool.put(slot, key, table, standing);
        self.has_requests = true;
        Some(slot)
    }

    /// Hands the tables that were requested to `filler`.
    pub(super) fn hand_to<'t>(
        &'t mut self,
        filler: &mut Filler<'t>,
        key_of: &dyn Fn(KeySource) -> Option<Key<'t>>,
    ) {
        if !core::mem::take(&mut self.has_requests) {
            return;
        }
        for (table, room) in self.pool.entries_mut() {
            let Some(request) = table.request.take() else { continue };
            // Whatever happens next, the previous owner's table is gone.
            room[0] = TableEntry::EMPTY;
            if let Some(key) = key_of(request) {
                let _ = filler.waiting.push((key, &mut room[..self.entries]));
            }
            if filler.waiting.is_full() {
                filler.fill();
            }
        }
    }
}

/// Gathers tables from all shards, since filling is fastest with one in each lane.
pub(super) struct Filler<'t> {
    backend: Backend,
    workers: Workers,
    /// It is never left full.
    waiting: heapless::Vec<(Key<'t>, &'t mut [TableEntry]), FILLED_TOGETHER>,
}

impl Filler<'_> {
    pub(super) fn new(backend: Backend, workers: Workers) -> Self {
        Self { backend, workers, waiting: heapless::Vec::new() }
    }

    pub(super) fn fill(&mut self) {
        let backend = self.backend;
        self.workers
            .for_each_chunk(&mut self.waiting, 8, |_, group| backend.fill_tables_vartime(group));
        self.waiting.clear();
    }
}
