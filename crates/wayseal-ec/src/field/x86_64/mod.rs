//! What only x86-64 has.

#[cfg(vector_backends)]
pub(crate) mod avx2;
#[cfg(vector_backends)]
mod avx2_limbs;
#[cfg(vector_backends)]
pub(crate) mod ifma;
#[cfg(vector_backends)]
mod vector;

use super::entry::TableEntry;

#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch(_entry: &TableEntry) {
    #[cfg(target_feature = "sse")]
    // SAFETY: the build has SSE, and a prefetch has no effect that the program can see.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(core::ptr::from_ref(_entry).cast());
    }
}
