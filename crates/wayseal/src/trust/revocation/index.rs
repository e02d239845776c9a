//! Hash sets of what is revoked, so that a lookup takes the same time however long the lists are.
//!
//! Each set holds what one series revokes in one period, so no list can reach into another
//! series. A set is filled when it is first needed, and takes the next free words.

#[cfg(feature = "std")]
use std::sync::{PoisonError, RwLock};

use super::series::SeriesId;
use crate::buffer::Buffer;

const MAX_SETS: usize = if cfg!(feature = "alloc") { 512 } else { 8 };

/// What a set holds. A series of hashes has only the period 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject {
    pub(super) series: SeriesId,
    pub(super) period: u16,
}

/// The values of one subject, which are costly to compute and cheap to count.
pub(super) trait Values {
    fn count(&self) -> usize;
    fn for_each(&self, visit: &mut dyn FnMut(&[u8]));
}

/// An index, whether or not it is shared.
pub(super) trait LookUp {
    /// Whether `value` is among `values`. Without room for their set, they are gone through.
    fn contains(&mut self, subject: Subject, value: &[u8], values: &dyn Values) -> bool;
}

#[derive(Clone, Copy)]
struct Set {
    subject: Subject,
    /// Its words run from the end of the set before it.
    end: usize,
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(in crate::trust) struct Index<'s> {
    words: Buffer<'s, u64>,
    sets: heapless::Vec<Set, MAX_SETS>,
    /// Lookups that found no room for their set since the index was last emptied.
    misses: usize,
}

/// Never 0, which marks an empty word. Two of them agree by chance once in 2^63.
fn fingerprint(value: &[u8]) -> u64 {
    u64::from_le_bytes(value.last_chunk().copied().unwrap_or_default()) | 1
}

/// The word that holds `print`, or the empty one where it belongs.
fn probe(set: &[u64], print: u64) -> usize {
    let mixed = print.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    let mut at = ((mixed * set.len() as u64) >> 32) as usize;
    while set[at] != 0 && set[at] != print {
        at = if at + 1 == set.len() { 0 } else { at + 1 };
    }
    at
}

impl<'s> Index<'s> {
    pub(super) fn new(words: Buffer<'s, u64>) -> Self {
        Self { words, sets: heapless::Vec::new(), misses: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.sets.clear();
        self.misses = 0;
    }

    /// An empty index with the same limit.
    #[cfg(feature = "std")]
    pub(super) fn emptied(&self) -> Self {
        Self::new(Buffer::owned(self.words.capacity(), 0))
    }

    fn position_of(&self, subject: Subject) -> Option<usize> {
        self.sets.iter().position(|set| set.subject == subject)
    }

    fn set_holds(&self, position: usize, value: &[u8]) -> bool {
        let print = fingerprint(value);
        let set = &self.words[self.start_of(position)..self.sets[position].end];
        set[probe(set, print)] == print
    }

    fn start_of(&self, position: usize) -> usize {
        position.checked_sub(1).map_or(0, |before| self.sets[before].end)
    }

    /// Returns the position of the new set.
    fn fill(&mut self, subject: Subject, values: &dyn Values) -> Option<usize> {
        // One word more than needed, so that every probe ends.
        let len = values.count().saturating_mul(4) / 3 + 1;
        if len > self.words.capacity().min(u32::MAX as usize) {
            return None;
        }
        if self.sets.is_full() || len > self.words.capacity() - self.start_of(self.sets.len()) {
            // Starting over costs a pass for each set, so it waits until misses have cost as much.
            self.misses += 1;
            if self.misses <= self.sets.len() {
                return None;
            }
            self.clear();
        }
        let position = self.sets.len();
        let start = self.start_of(position);
        self.words.grow_to(start + len);
        let set = &mut self.words[start..][..len];
        set.fill(0);
        values.for_each(&mut |value| {
            let print = fingerprint(value);
            set[probe(set, print)] = print;
        });
        self.sets.extend([Set { subject, end: start + len }]);
        Some(position)
    }
}

fn go_through(values: &dyn Values, value: &[u8]) -> bool {
    let print = fingerprint(value);
    let mut is_found = false;
    values.for_each(&mut |other| is_found |= fingerprint(other) == print);
    is_found
}

impl LookUp for Index<'_> {
    fn contains(&mut self, subject: Subject, value: &[u8], values: &dyn Values) -> bool {
        match self.position_of(subject).or_else(|| self.fill(subject, values)) {
            Some(position) => self.set_holds(position, value),
            None => go_through(values, value),
        }
    }
}

/// A set is listed only once it is full, so a panic on another thread leaves nothing half done.
#[cfg(feature = "std")]
impl LookUp for &RwLock<Index<'_>> {
    fn contains(&mut self, subject: Subject, value: &[u8], values: &dyn Values) -> bool {
        let index = self.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = index.position_of(subject) {
            return index.set_holds(position, value);
        }
        drop(index);
        let mut index = self.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = index.position_of(subject).or_else(|| index.fill(subject, values)) {
            return index.set_holds(position, value);
        }
        drop(index);
        go_through(values, value)
    }
}
