//! Counts by verdict and time, in columns that widen as the span grows.

use std::collections::BTreeMap;

use wayseal::Verdict;

const MAX_COLUMNS: i64 = 160;

/// The unit of a [`Timeline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Tenths of a second since 1970.
    Tenths,
    /// The number of a frame in the run.
    Frames,
}

/// Counts by verdict, in at most 160 columns of one width.
pub struct Timeline {
    /// What its places are counted in.
    pub axis: Axis,
    /// A column is 2 to this power of units wide.
    shift: u32,
    counts: BTreeMap<(i64, Verdict), u64>,
}

impl Timeline {
    pub(super) fn new(axis: Axis) -> Self {
        Self { axis, shift: 0, counts: BTreeMap::new() }
    }

    fn span(&self) -> Option<(i64, i64)> {
        Some((self.counts.first_key_value()?.0.0, self.counts.last_key_value()?.0.0))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub(super) fn add(&mut self, place: i64, verdict: Verdict) {
        *self.counts.entry((place >> self.shift, verdict)).or_default() += 1;
        while self.span().is_some_and(|(first, last)| last - first >= MAX_COLUMNS) {
            self.shift += 1;
            for ((column, verdict), count) in std::mem::take(&mut self.counts) {
                *self.counts.entry((column >> 1, verdict)).or_default() += count;
            }
        }
    }

    /// The left edges of the first and the last column.
    pub fn edges(&self) -> (i64, i64) {
        let (first, last) = self.span().unwrap_or_default();
        (first * self.column_width(), last * self.column_width())
    }

    /// The units in each column.
    pub fn column_width(&self) -> i64 {
        1 << self.shift
    }

    /// The frames with one verdict in each column.
    pub fn counts(&self, verdict: Verdict) -> Vec<u64> {
        let (first, last) = self.span().unwrap_or_default();
        (first..=last).map(|it| self.counts.get(&(it, verdict)).copied().unwrap_or(0)).collect()
    }
}
