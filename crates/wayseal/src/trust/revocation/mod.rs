//! Revocation lists, and the index of what they revoke, for one owner or shared by many.

mod index;
mod lists;
mod series;
mod shelf;

#[cfg(feature = "std")]
use std::sync::{Arc, PoisonError, RwLock};

use index::{Index, LookUp};
pub(crate) use lists::Coverage;
use lists::Lists;
#[cfg(feature = "std")]
pub(super) use series::Edition;
pub(crate) use series::Scope;

use super::lineage::Lineage;
use crate::buffer::Buffer;
use crate::wire::Crl;
use crate::{Reason, Time};

/// Room for revocation lists.
pub struct CrlStore<'s> {
    bytes: Buffer<'s, u8>,
    index: Buffer<'s, u64>,
}

impl<'s> CrlStore<'s> {
    /// `bytes` holds the lists' payloads, and five more bytes for each. `index` makes lookups take
    /// constant time if, for each period in use, it has a third more words than there are revoked
    /// certificates. With fewer, each new sender costs a pass over the lists.
    pub fn new(bytes: &'s mut [u8], index: &'s mut [u64]) -> Self {
        Self { bytes: Buffer::Borrowed(bytes), index: Buffer::Borrowed(index) }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn owned(bytes: usize, index_bytes: usize) -> Self {
        let index = Buffer::owned(index_bytes / size_of::<u64>(), 0);
        Self { bytes: Buffer::owned(bytes, 0), index }
    }
}

#[cfg_attr(feature = "alloc", derive(Clone))]
#[allow(clippy::large_enum_variant, reason = "the first variant must work without a heap")]
pub(super) enum Revocations<'s> {
    Own(Lists<'s>, Index<'s>),
    /// The lists are copied before they change, so only the index needs a lock.
    #[cfg(feature = "std")]
    Shared(Arc<Lists<'static>>, Arc<RwLock<Index<'static>>>),
}

impl<'s> Revocations<'s> {
    pub(super) fn new(store: CrlStore<'s>) -> Self {
        Self::Own(Lists::new(store.bytes), Index::new(store.index))
    }

    #[cfg(feature = "std")]
    pub(super) fn shared(store: CrlStore<'static>) -> Self {
        let index = RwLock::new(Index::new(store.index));
        Self::Shared(Arc::new(Lists::new(store.bytes)), Arc::new(index))
    }

    fn lists(&self) -> &Lists<'s> {
        match self {
            Self::Own(lists, _) => lists,
            #[cfg(feature = "std")]
            Self::Shared(lists, _) => lists,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lists().is_empty()
    }

    /// Whether a list was dropped that no later full list stands in for.
    pub(super) fn lacks_current_list(&self) -> bool {
        self.lists().lacks_current_list()
    }

    /// Holds `crl`, or notes that it was dropped. Returns false if it is held already.
    pub(super) fn add(&mut self, scope: Scope, crl: &Crl) -> bool {
        if self.lists().holds(scope, crl) {
            return false;
        }
        match self {
            Self::Own(lists, index) => {
                lists.add(scope, crl);
                index.clear();
            }
            #[cfg(feature = "std")]
            Self::Shared(lists, index) => {
                Arc::make_mut(lists).add(scope, crl);
                let empty = index.read().unwrap_or_else(PoisonError::into_inner).emptied();
                *index = Arc::new(RwLock::new(empty));
            }
        }
        true
    }

    /// Fails if a list revokes a member of `lineage`, or if one that may do so was dropped.
    pub(super) fn check(&mut self, lineage: &Lineage) -> Result<Coverage, Reason> {
        self.with_index(|lists, index| lists.check(lineage, index))
    }

    pub(super) fn prepare(&mut self, now: Time) {
        self.with_index(|lists, index| lists.prepare(now, index));
    }

    fn with_index<T>(&mut self, work: impl FnOnce(&Lists, &mut dyn LookUp) -> T) -> T {
        match self {
            Self::Own(lists, index) => work(lists, index),
            #[cfg(feature = "std")]
            Self::Shared(lists, index) => work(lists, &mut &**index),
        }
    }
}
