//! Counts of values in fixed columns.

/// Counts of values in fixed columns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Histogram {
    /// The left edge of each column. The last column has no right edge.
    pub edges: &'static [f64],
    /// The count in each.
    pub counts: Vec<u64>,
}

impl Histogram {
    pub(super) fn new(edges: &'static [f64]) -> Self {
        Self { edges, counts: vec![0; edges.len()] }
    }

    pub(super) fn add(&mut self, value: f64) {
        self.counts[self.edges.partition_point(|&edge| edge <= value).saturating_sub(1)] += 1;
    }

    /// Whether nothing was counted.
    pub fn is_empty(&self) -> bool {
        self.counts.iter().all(|&count| count == 0)
    }
}
