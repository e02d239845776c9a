//! An even sample of a series, in bounded memory.

/// At most `N` values, evenly spread over all that were added.
#[derive(Clone, Debug)]
pub(super) struct Sample<T, const N: usize> {
    kept: Vec<T>,
    added: u64,
    /// Only one in 2 to this power is kept.
    shift: u32,
}

impl<T, const N: usize> Default for Sample<T, N> {
    fn default() -> Self {
        Self { kept: Vec::new(), added: 0, shift: 0 }
    }
}

impl<T, const N: usize> Sample<T, N> {
    pub(super) fn add(&mut self, value: T) {
        if self.added.trailing_zeros() >= self.shift {
            self.kept.push(value);
        }
        self.added += 1;
        if self.kept.len() > N {
            let mut is_kept = false;
            self.kept.retain(|_| {
                is_kept = !is_kept;
                is_kept
            });
            self.shift += 1;
        }
    }

    pub(super) fn values(&self) -> &[T] {
        &self.kept
    }
}

#[test]
fn it_thins_out_evenly() {
    let mut sample = Sample::<u32, 4>::default();
    (0..100).for_each(|value| sample.add(value));
    assert_eq!(sample.values(), [0, 32, 64, 96]);
}
