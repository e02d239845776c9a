//! Spreading work that changes no store over threads.

#[derive(Clone, Copy, Default)]
pub(super) struct Workers {
    #[cfg(feature = "rayon")]
    pub(super) parallel: bool,
}

impl Workers {
    pub(super) fn count(self) -> usize {
        #[cfg(feature = "rayon")]
        if self.parallel {
            return rayon::current_num_threads();
        }
        1
    }

    /// Calls `work` with each chunk of `len` items, and its position.
    pub(super) fn for_each_chunk<T: Send>(
        self,
        items: &mut [T],
        len: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let work = |(number, chunk)| work(number * len, chunk);
        #[cfg(feature = "rayon")]
        if self.parallel && items.len() > len {
            use rayon::prelude::*;
            return items.par_chunks_mut(len).enumerate().with_max_len(1).for_each(work);
        }
        items.chunks_mut(len).enumerate().for_each(work);
    }
}
