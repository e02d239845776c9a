//! A map that forgets what has gone longest without use.

use std::collections::HashMap;
use std::hash::Hash;

/// It holds at least the last `N` keys that were used, and at most twice as many.
pub(super) struct Recent<K, V, const N: usize> {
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
    pub(super) fn entry(&mut self, key: K, fresh: V) -> &mut V {
        if self.newer.len() == N {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.entry(key).or_insert_with(|| self.older.remove(&key).unwrap_or(fresh))
    }
}
