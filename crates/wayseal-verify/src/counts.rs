//! Counts by key, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Keys past this many are not counted.
const MAX_KEYS: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Counts<K>(BTreeMap<K, u64>);

impl<K> Default for Counts<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Copy> Counts<K> {
    pub(crate) fn add(&mut self, key: K) {
        if let Some(count) = self.0.get_mut(&key) {
            *count += 1;
        } else if self.0.len() < MAX_KEYS {
            self.0.insert(key, 1);
        }
    }

    pub(crate) fn total(&self) -> u64 {
        self.0.values().sum()
    }

    pub(crate) fn get(&self, key: K) -> u64 {
        self.0.get(&key).copied().unwrap_or(0)
    }

    pub(crate) fn most_first(&self) -> Vec<(K, u64)> {
        let mut all: Vec<_> = self.0.iter().map(|(key, count)| (*key, *count)).collect();
        all.sort_by_key(|&(_, count)| Reverse(count));
        all
    }

    /// The commonest `shown`, as one line.
    pub(crate) fn list(&self, shown: usize, label: impl Fn(K) -> String) -> String {
        let all = self.most_first();
        let mut parts: Vec<_> =
            all.iter().take(shown).map(|&(key, count)| format!("{count} {}", label(key))).collect();
        parts.extend((all.len() > shown).then(|| format!("and {} more kinds", all.len() - shown)));
        parts.join(", ")
    }
}
