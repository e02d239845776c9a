//! Field back ends. A [`Field`] value holds one element in each of its lanes.

#[cfg(cortex_m4)]
mod cortex_m4;
#[cfg(vector_backends)]
pub(crate) mod ifma;
mod inverse;
pub(crate) mod limbs;
mod residue;
#[cfg(not(target_pointer_width = "64"))]
#[cfg_attr(cortex_m4, allow(dead_code))]
mod words32;
#[cfg(target_pointer_width = "64")]
mod words64;

use core::ops::{Add, Mul, Sub};

#[cfg(cortex_m4)]
use cortex_m4 as modular;
pub(crate) use residue::{Modulus, Residue};
#[cfg(not(any(cortex_m4, target_pointer_width = "64")))]
use words32 as modular;
#[cfg(target_pointer_width = "64")]
use words64 as modular;

pub(crate) const MAX_LANES: usize = if cfg!(vector_backends) { 8 } else { 1 };

/// Bit i stands for lane i.
pub(crate) type LaneMask = u8;

pub(crate) type PerLane<T> = [T; MAX_LANES];

/// An x and a y that are about to be subtracted from, so that reducing them first would be waste.
pub(crate) type Unreduced<F> = (<F as Field>::Sum, <F as Field>::Sum);

/// One point of a precomputed table. Every back end reads the same entries.
#[derive(Clone, Copy)]
#[repr(C)]
#[cfg_attr(not(small_stack), repr(align(64)))]
pub struct TableEntry(pub(crate) [limbs::Limbs; 2]);

impl TableEntry {
    /// The entry at a secret `index`.
    #[inline(always)]
    pub(crate) fn scan(table: &[Self], index: u16) -> Self {
        modular::scan(table, index)
    }

    /// The value to fill table storage with before it is used.
    pub const EMPTY: Self = Self([[0; 4]; 2]);

    #[inline(always)]
    pub(crate) const fn new<M: Modulus>(x: Residue<M>, y: Residue<M>) -> Self {
        Self([x.0, y.0])
    }

    /// Starts loading the entry into the cache. Senders' tables are too many to stay there.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn prefetch(&self) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
        // SAFETY: the build has SSE, and a prefetch has no effect that the program can see.
        unsafe {
            use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(core::ptr::from_ref(self).cast());
        }
    }

    #[inline(always)]
    pub(crate) fn coordinates<M: Modulus>(&self) -> (Residue<M>, Residue<M>) {
        (Residue::raw(self.0[0]), Residue::raw(self.0[1]))
    }
}

pub(crate) trait Field:
    Copy + Add<Output = Self::Sum> + Sub<Output = Self::Sum> + Mul<Output = Self>
{
    type Modulus: Modulus;
    /// A few elements added or subtracted, which a back end may leave unreduced.
    type Sum: Copy + From<Self> + Add<Self, Output = Self::Sum> + Sub<Self, Output = Self::Sum>;
    const LANES: usize;

    /// Runs `work` in a function compiled for this back end's instructions, so that the field
    /// operations in it are inlined. The closure must be `#[inline(always)]`.
    fn compiled<R>(work: impl FnOnce() -> R) -> R;

    fn reduce(sum: Self::Sum) -> Self;
    fn square(self) -> Self;
    fn half(self) -> Self;
    /// No lane may be zero.
    fn invert_vartime(self) -> Self;

    fn splat(value: Residue<Self::Modulus>) -> Self;
    fn zero_lanes(self) -> LaneMask;
    /// The lanes whose value, as a reduced integer, is odd.
    fn odd_lanes(self) -> LaneMask;
    fn select(lanes: LaneMask, if_set: Self, if_clear: Self) -> Self;

    fn negate_in(self, lanes: LaneMask) -> Self;

    /// Loads each lane's x and y, negating y in the lanes of `negate`.
    fn gather_unreduced<'a>(
        entry: impl Fn(usize) -> &'a TableEntry,
        negate: LaneMask,
    ) -> Unreduced<Self>;
    /// Hands each lane's x and y to `store`.
    fn scatter(x: Self, y: Self, store: impl FnMut(usize, TableEntry));
    /// Takes each lane's x and y from its own row of `table`, negating y as `gather` does.
    fn pick_vartime(
        table: &[(Self, Self)],
        index: &PerLane<u16>,
        negate: LaneMask,
    ) -> Unreduced<Self>;

    #[inline(always)]
    fn reduce_both((x, y): Unreduced<Self>) -> (Self, Self) {
        (Self::reduce(x), Self::reduce(y))
    }

    #[inline(always)]
    fn gather<'a>(entry: impl Fn(usize) -> &'a TableEntry, negate: LaneMask) -> (Self, Self) {
        Self::reduce_both(Self::gather_unreduced(entry, negate))
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(Residue::ONE)
    }
}
