//! Hash sets of what is revoked, so that a lookup takes the same time however long the lists are.
//!
//! The room is cut into equal regions: one for revoked hashes, and the others each for the linkage
//! values of one period. A region is filled when it is first needed.

use crate::storage::Buffer;

/// Pseudonyms overlap by an hour, so two periods can be in use at once.
const REGIONS: usize = 4;

/// What a region holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Hashes,
    Period(u16),
}

pub(super) struct Index<'s> {
    words: Buffer<'s, u64>,
    region_len: usize,
    subjects: heapless::Vec<Subject, REGIONS>,
    /// The region to reuse next.
    next: usize,
}

/// Never 0, which marks an empty word. Two of them agree by chance once in 2^63.
pub(super) fn fingerprint(value: &[u8], scope: u64) -> u64 {
    (u64::from_le_bytes(value.last_chunk().copied().unwrap_or_default()) ^ scope) | 1
}

/// The word that holds `print`, or the empty one where it belongs.
fn probe(region: &[u64], print: u64) -> usize {
    let start = ((u128::from(print.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * region.len() as u128)
        >> 64) as usize;
    (start..region.len())
        .chain(0..start)
        .find(|&at| region[at] == 0 || region[at] == print)
        .unwrap_or(start)
}

impl<'s> Index<'s> {
    pub(super) fn new(words: Buffer<'s, u64>) -> Self {
        Self { words, region_len: 0, subjects: heapless::Vec::new(), next: 0 }
    }

    /// Forgets everything, and prepares for at most `entries` in any region.
    pub(super) fn reset(&mut self, entries: usize) {
        self.region_len = entries.saturating_add(entries / 3 + 1);
        self.subjects.clear();
    }

    /// Whether `print` is among those that `enumerate` gives for `subject`. Without room for a
    /// region, they are gone through every time.
    pub(super) fn contains(
        &mut self,
        subject: Subject,
        print: u64,
        enumerate: impl FnOnce(&mut dyn FnMut(u64)),
    ) -> bool {
        let len = self.region_len;
        let regions = self.words.capacity().checked_div(len).unwrap_or(0).min(REGIONS);
        if regions == 0 {
            let mut is_found = false;
            enumerate(&mut |other| is_found |= other == print);
            return is_found;
        }
        let region = self.subjects.iter().position(|&held| held == subject).unwrap_or_else(|| {
            let region = if self.subjects.len() < regions {
                self.subjects.extend([subject]);
                self.words.grow_to(self.subjects.len() * len);
                self.subjects.len() - 1
            } else {
                self.next = (self.next + 1) % regions;
                self.next
            };
            self.subjects[region] = subject;
            let words = &mut self.words[region * len..][..len];
            words.fill(0);
            enumerate(&mut |other| words[probe(words, other)] = other);
            region
        });
        let words = &self.words[region * len..][..len];
        words[probe(words, print)] == print
    }
}
