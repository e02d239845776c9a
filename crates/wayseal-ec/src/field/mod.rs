//! Field back ends. A [`Field`] value holds one element in each of its lanes.
//!
//! Code for one architecture lies in the folder of that name. All `unsafe` of the crate is here.

#[cfg(umaal)]
mod arm;
#[cfg(feature = "counting")]
pub(crate) mod count;
mod entry;
#[cfg(not(target_pointer_width = "64"))]
mod halves;
mod inverse;
pub(crate) mod limbs;
mod modulus;
mod portable;
mod residue;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86_64;

use core::ops::{Add, Mul, Sub};

#[cfg(umaal)]
use arm as modular;
pub use entry::TableEntry;
pub(crate) use modulus::{Modulus, P256Prime, Secret};
#[cfg(not(any(umaal, target_pointer_width = "64")))]
use portable::words32 as modular;
#[cfg(target_pointer_width = "64")]
use portable::words64 as modular;
pub(crate) use residue::Residue;

/// The most terms that a [`Field::Sum`] may have.
#[cfg_attr(not(vector_backends), allow(dead_code, reason = "only lanes leave sums unreduced"))]
const MAX_TERMS: usize = 8;

pub(crate) const MAX_LANES: usize = if cfg!(vector_backends) { 8 } else { 1 };

/// Bit i stands for lane i.
pub(crate) type LaneMask = u8;

pub(crate) type PerLane<T> = [T; MAX_LANES];

/// An x and a y that are about to be subtracted from, so that reducing them first would be waste.
pub(crate) type Unreduced<F> = (<F as Field>::Sum, <F as Field>::Sum);

impl TableEntry {
    /// The entry at a secret `index`.
    #[inline(always)]
    pub(crate) fn scan(table: &[Self], index: u16) -> Self {
        modular::scan(table, index)
    }

    /// Starts loading the entry into the cache. Senders' tables are too many to stay there.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        x86_64::prefetch(self);
    }
}

/// Work that can run on any back end.
pub(crate) trait Kernel<M> {
    type Output;
    /// `N` is how many field values are worth holding for one shared inversion.
    fn run<F: Field<Modulus = M>, const N: usize>(self) -> Self::Output;
}

/// Arithmetic modulo a prime, in one lane or several.
///
/// A back end need not keep elements fully reduced. Its module states the bounds on its limbs, and
/// its test builds check them. Formulas keep within those by two rules: only an element can be
/// multiplied, which the types enforce, and a sum has at most [`MAX_TERMS`] terms.
pub(crate) trait Field:
    Copy + Add<Output = Self::Sum> + Sub<Output = Self::Sum> + Mul<Output = Self>
{
    type Modulus: Modulus;
    /// Elements added or subtracted, and not yet reduced. A gathered coordinate counts as one.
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

    /// Loads each lane's x and y, negating y in the lanes of `negate`, which is public.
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

    /// Doubles a Jacobian point, if this back end has a routine for it. Returns whether it has.
    #[inline(always)]
    fn double_point(_point: [&mut Self; 3]) -> bool {
        false
    }

    /// The same for adding an affine point that has another x.
    #[inline(always)]
    fn add_point(_point: [&mut Self; 3], _other: &(Self, Self)) -> bool {
        false
    }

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
