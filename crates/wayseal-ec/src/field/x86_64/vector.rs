//! What the vector back ends share.

use core::marker::PhantomData;

use crate::field::limbs::Limbs;
use crate::field::{Field, LaneMask, MAX_LANES, Modulus, PerLane, Residue, TableEntry};

/// Runs intrinsics on behalf of a back end's private type of lanes.
macro_rules! simd {
    ($body:expr) => {
        // SAFETY: that type is reached only through the proof that the instructions exist.
        unsafe { $body }
    };
}
pub(super) use simd;

/// The constants of a modulus, in `COUNT` limbs of `WIDTH` bits.
pub(super) struct Radix<M, const COUNT: usize, const WIDTH: usize>(PhantomData<M>);

impl<M: Modulus, const COUNT: usize, const WIDTH: usize> Radix<M, COUNT, WIDTH> {
    pub(super) const PRIME: [i64; COUNT] = Self::split(&M::PRIME);
    /// The prime in limbs of either sign and at most half the size. Most of P-256's are then zero.
    pub(super) const SIGNED_PRIME: [i64; COUNT] = Self::carried(Self::PRIME, 1 << (WIDTH - 1));
    /// P-256's prime ends in ones, so this has few limbs that are not zero.
    pub(super) const PRIME_PLUS_ONE: [i64; COUNT] = {
        let mut limbs = Self::PRIME;
        limbs[0] += 1;
        Self::carried(limbs, 1 << WIDTH)
    };
    /// 2^256 mod p. A product with it has the portable back end's Montgomery form.
    pub(super) const PORTABLE_ONE: [i64; COUNT] = Self::split(&Residue::<M>::ONE.0);
    /// A product with it leaves Montgomery form.
    pub(super) const INTEGER_ONE: [i64; COUNT] = Self::split(&[1, 0, 0, 0]);
    /// −1/p modulo 2^`WIDTH`.
    pub(super) const NEGATED_INVERSE: i64 = (M::NEGATED_INVERSE % (1 << WIDTH)) as i64;

    const fn split(value: &Limbs) -> [i64; COUNT] {
        let mut limbs = [0; COUNT];
        let mut bit = 0;
        while bit < 256 {
            limbs[bit / WIDTH] |= ((value[bit / 64] >> (bit % 64) & 1) as i64) << (bit % WIDTH);
            bit += 1;
        }
        limbs
    }

    /// The same number, with every limb but the top one below `bound`.
    const fn carried(mut limbs: [i64; COUNT], bound: i64) -> [i64; COUNT] {
        let mut i = 0;
        while i + 1 < COUNT {
            if limbs[i] >= bound {
                limbs[i] -= 1 << WIDTH;
                limbs[i + 1] += 1;
            }
            i += 1;
        }
        limbs
    }
}

/// One inversion in machine words serves all lanes.
#[inline(never)]
pub(super) fn invert_vartime<F: Field>(value: F) -> F {
    let mut elements = heapless::Vec::<Residue<F::Modulus>, MAX_LANES>::new();
    F::scatter(value, value, |_, entry| elements.extend([entry.coordinates().0]));
    Residue::invert_all_vartime(&mut elements);
    let entries: PerLane<_> = core::array::from_fn(|lane| {
        elements.get(lane).map_or(TableEntry::EMPTY, |&it| TableEntry::new(it, it))
    });
    F::compiled(
        #[inline(always)]
        || F::gather(|lane| &entries[lane], 0).0,
    )
}

/// The lanes that are zero, found by reducing them fully.
#[cold]
pub(super) fn exact_zero_lanes<F: Field>(value: F) -> LaneMask {
    let mut lanes = 0;
    F::scatter(value, value, |lane, entry| {
        lanes |= entry.coordinates::<F::Modulus>().0.zero_lanes() << lane;
    });
    lanes
}
