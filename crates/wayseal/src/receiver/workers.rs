//! Spreading work that changes no store over threads.

#[derive(Clone, Copy, Default)]
pub(super) struct Workers {
    #[cfg(feature = "rayon")]
    pub(super) parallel: bool,
}

impl Workers {
    pub(super) fn for_each_chunk<T: Send>(
        self,
        items: &mut [T],
        len: usize,
        work: impl Fn(&mut [T]) + Send + Sync,
    ) {
        #[cfg(feature = "rayon")]
        if self.parallel && items.len() > len {
            use rayon::prelude::*;
            return items.par_chunks_mut(len).with_max_len(1).for_each(work);
        }
        items.chunks_mut(len).for_each(work);
    }
}
