//! A map that forgets what has gone longest without use.

use std::collections::HashMap;
use std::hash::Hash;

/// Fewer keys than this cost too little memory to let any go for their age.
const KEPT_ANYWAY: usize = 4096;

/// It holds at most the last 2`N` keys that were used. It holds at least the last `N`, or all since
/// the last call but one to [`Self::age`].
pub(crate) struct Recent<K, V, const N: usize> {
    newer: HashMap<K, V>,
    older: HashMap<K, V>,
}

impl<K, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self { newer: HashMap::new(), older: HashMap::new() }
    }
}

impl<K: Hash + Eq + Copy, V, const N: usize> Recent<K, V, N> {
    /// The value of `key`, which is `fresh` if it has none.
    pub(crate) fn entry(&mut self, key: K, fresh: V) -> &mut V {
        if self.is_full() {
            self.age();
        }
        self.newer.entry(key).or_insert_with(|| self.older.remove(&key).unwrap_or(fresh))
    }

    /// Whether the next use of a key will forget others.
    pub(crate) fn is_full(&self) -> bool {
        self.newer.len() == N
    }

    /// The value of `key`. That does not count as a use.
    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.newer.get(key).or_else(|| self.older.get(key))
    }

    /// Forgets the keys that have not been used since the last call.
    pub(crate) fn age(&mut self) {
        self.age_sparing(|_| false);
    }

    /// The same, but it spares up to `N`/2 values that are `still_needed`.
    pub(crate) fn age_sparing(&mut self, still_needed: impl Fn(&V) -> bool) {
        if self.newer.len() >= KEPT_ANYWAY.min(N) {
            std::mem::swap(&mut self.newer, &mut self.older);
            let spared: Vec<_> =
                self.newer.drain().filter(|it| still_needed(&it.1)).take(N / 2).collect();
            self.newer.extend(spared);
        }
    }
}

#[test]
fn a_value_that_is_still_needed_outlives_its_generation() {
    let mut recent = Recent::<u8, u8, 4>::default();
    for key in 0..20 {
        if recent.is_full() {
            recent.age_sparing(|&it| it == 1);
        }
        recent.entry(key, key);
    }
    assert_eq!([0, 1, 19].map(|key| recent.get(&key)), [None, Some(&1), Some(&19)]);
}
