//! The AVX2 back end: four field elements in nine vectors of 29-bit limbs.
//!
//! Montgomery form with R = 2^261. Test builds check these bounds:
//!
//! - In an element, the eight low limbs are below 2^29 and the top one is below 2^26. Its value is
//!   therefore below 2^258, which is not fully reduced.
//! - Each term of a sum has limbs of less than 2^29 in size, so those of the sum stay below 2^32.
//!   Only a gathered coordinate has a top limb that large, so the sum's stays below 2^31.
//!
//! A column of a product has at most 18 terms below 2^58, so it fits in its 64 bits.
//!
//! Soundness: [`Lanes`] is private, and its only way into other code is [`Avx2::run`], which
//! needs the proof that the processor has the instructions.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, Mul, Sub};

use super::avx2_limbs::{self as limbs, COUNT, Constants, Vectors, broadcast, constant, each_limb};
use super::vector::{self, simd};
use crate::field::limbs::unrolled;
use crate::field::{Field, Kernel, LaneMask, MAX_TERMS, Modulus, PerLane, Residue, TableEntry};

cpufeatures::new!(cpu, "avx2");

/// Proof that the processor and the operating system support AVX2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(crate) const LANES: usize = 4;

    pub(crate) fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }

    pub(crate) fn run<M: Modulus, K: Kernel<M>>(self, kernel: K) -> K::Output {
        kernel.run::<Lanes<M>, 128>()
    }
}

#[derive(Clone, Copy)]
struct Lanes<M>(Vectors, PhantomData<M>);

/// Signed limbs with their carries still to be propagated.
#[derive(Clone, Copy)]
struct Unreduced(Vectors);

/// A whole array of this size would be copied by a call to `memcpy`, at a fifth of all the time.
#[inline(always)]
fn copy(v: &Vectors) -> Vectors {
    [v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8]]
}

/// All ones in the lanes that are set.
#[inline(always)]
fn spread(lanes: LaneMask) -> __m256i {
    simd!({
        let bits = _mm256_setr_epi64x(1, 2, 4, 8);
        _mm256_cmpeq_epi64(_mm256_and_si256(broadcast(lanes.into()), bits), bits)
    })
}

#[inline(always)]
fn negative_lanes(vector: __m256i) -> LaneMask {
    simd!(_mm256_movemask_pd(_mm256_castsi256_pd(vector))) as LaneMask
}

#[inline(always)]
fn odd_lanes(vector: __m256i) -> LaneMask {
    negative_lanes(simd!(_mm256_slli_epi64::<63>(vector)))
}

/// Whether every limb is above `low` and below `high`.
#[inline(always)]
fn are_between(low: i64, limbs: &[__m256i], high: i64) -> bool {
    let mut inside = 0b1111;
    for &limb in limbs {
        inside &= negative_lanes(simd!(_mm256_cmpgt_epi64(limb, broadcast(low))));
        inside &= negative_lanes(simd!(_mm256_cmpgt_epi64(broadcast(high), limb)));
    }
    inside == 0b1111
}

impl Unreduced {
    #[inline(always)]
    fn negate(mut self, lanes: LaneMask) -> Self {
        let ones = spread(lanes);
        simd!(
            each_limb!(i { self.0[i] = _mm256_sub_epi64(_mm256_xor_si256(self.0[i], ones), ones); })
        );
        self
    }
}

impl<M> From<Lanes<M>> for Unreduced {
    #[inline(always)]
    fn from(value: Lanes<M>) -> Self {
        Self(value.0)
    }
}

impl<M: Modulus> Lanes<M> {
    #[inline(always)]
    fn raw(v: Vectors) -> Self {
        Self(v, PhantomData)
    }

    #[inline(always)]
    fn checked(v: Vectors) -> Self {
        debug_assert!(are_between(-1, &v[..8], 1 << 29) && are_between(-1, &v[8..], 1 << 26));
        Self::raw(v)
    }

    /// The product with a constant below p, fully reduced.
    #[inline(always)]
    fn times_constant(self, factor: [i64; COUNT]) -> Vectors {
        // The product is below 2p, so one subtraction is enough.
        let value = self * Self::raw(constant(factor));
        let less = limbs::propagate_carries((value - Self::raw(constant(Constants::<M>::PRIME))).0);
        Self::select(negative_lanes(less[COUNT - 1]), value, Self::raw(less)).0
    }

    /// Each lane's fully reduced words, as the portable back end has them.
    #[inline(always)]
    fn to_rows(self) -> [__m256i; 4] {
        limbs::transpose(limbs::to_words(self.times_constant(Constants::<M>::PORTABLE_ONE)))
    }
}

macro_rules! limbwise {
    ($left:ty, $trait:ident, $method:ident, $intrinsic:ident) => {
        impl<M> $trait<Lanes<M>> for $left {
            type Output = Unreduced;
            #[inline(always)]
            fn $method(self, other: Lanes<M>) -> Unreduced {
                let mut v = self.0;
                simd!(each_limb!(i { v[i] = $intrinsic(v[i], other.0[i]); }));
                Unreduced(v)
            }
        }
    };
}
limbwise!(Lanes<M>, Add, add, _mm256_add_epi64);
limbwise!(Lanes<M>, Sub, sub, _mm256_sub_epi64);
limbwise!(Unreduced, Add, add, _mm256_add_epi64);
limbwise!(Unreduced, Sub, sub, _mm256_sub_epi64);

impl<M: Modulus> Mul for Lanes<M> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = simd!(limbs::multiply::<M>(&copy(&self.0), &copy(&other.0)));
        Self::checked(copy(&product))
    }
}

impl<M: Modulus> Field for Lanes<M> {
    type Modulus = M;
    type Sum = Unreduced;
    const LANES: usize = Avx2::LANES;

    #[inline(always)]
    fn compiled<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        simd!(with_avx2(work))
    }

    /// Subtracts one p fewer than the top limb suggests, which leaves a value near [p, 2p].
    #[inline(always)]
    fn reduce(Unreduced(mut v): Unreduced) -> Self {
        const BOUND: i64 = (MAX_TERMS as i64) << 29;
        debug_assert!(are_between(-BOUND, &v, BOUND) && are_between(-1 << 31, &v[8..], 1 << 31));
        let reciprocal = const { (1 << 32) / Constants::<M>::PRIME[COUNT - 1] };
        simd!({
            // Only the low half of each lane counts, and it is signed.
            let quotient = _mm256_srli_epi64::<32>(_mm256_mul_epi32(v[8], broadcast(reciprocal)));
            let multiple = _mm256_sub_epi32(quotient, broadcast(1));
            each_limb!(i {
                let limb = Constants::<M>::SIGNED_PRIME[i];
                if limb != 0 {
                    v[i] = _mm256_sub_epi64(v[i], _mm256_mul_epi32(multiple, broadcast(limb)));
                }
            });
        });
        Self::checked(limbs::propagate_carries(v))
    }

    #[inline(always)]
    fn square(self) -> Self {
        Self::checked(copy(&simd!(limbs::square::<M>(&copy(&self.0)))))
    }

    #[inline(always)]
    fn half(self) -> Self {
        let plus_prime = Self::raw((self + Self::raw(constant(Constants::<M>::PRIME))).0);
        let even = Self::select(odd_lanes(self.0[0]), plus_prime, self);
        Self::checked(limbs::halve(limbs::propagate_carries(even.0)))
    }

    #[inline(always)]
    fn invert_vartime(self) -> Self {
        vector::invert_vartime(self)
    }

    #[inline(always)]
    fn splat(value: Residue<M>) -> Self {
        let [a, b, c, d] = value.0.map(|word| word as i64);
        let words = [broadcast(a), broadcast(b), broadcast(c), broadcast(d)];
        Self::reduce(Unreduced(limbs::from_words(words)))
    }

    #[inline(always)]
    fn zero_lanes(self) -> LaneMask {
        // Zero is k·p with k < 8, so its lowest limb times −1/p is −k. Little else comes close.
        let suspects = simd!({
            let negated = _mm256_mul_epu32(self.0[0], broadcast(Constants::<M>::NEGATED_INVERSE));
            let rest = _mm256_add_epi64(negated, broadcast(7));
            _mm256_cmpeq_epi64(_mm256_and_si256(rest, broadcast(limbs::MASK - 7)), broadcast(0))
        });
        if negative_lanes(suspects) == 0 { 0 } else { vector::exact_zero_lanes(self) }
    }

    #[inline(always)]
    fn odd_lanes(self) -> LaneMask {
        odd_lanes(self.times_constant(Constants::<M>::INTEGER_ONE)[0])
    }

    #[inline(always)]
    fn select(lanes: LaneMask, if_set: Self, mut if_clear: Self) -> Self {
        let ones = spread(lanes);
        simd!(
            each_limb!(i { if_clear.0[i] = _mm256_blendv_epi8(if_clear.0[i], if_set.0[i], ones); })
        );
        if_clear
    }

    #[inline(always)]
    fn negate_in(self, lanes: LaneMask) -> Self {
        Self::reduce(Unreduced(self.0).negate(lanes))
    }

    #[inline(always)]
    fn gather_unreduced<'a>(
        entry: impl Fn(usize) -> &'a TableEntry,
        negate: LaneMask,
    ) -> (Unreduced, Unreduced) {
        let mut x = [broadcast(0); 4];
        let mut y = x;
        unrolled!(lane in [0, 1, 2, 3] {
            // SAFETY: both types are 64 bytes of plain integers.
            [x[lane], y[lane]] = unsafe { core::mem::transmute::<TableEntry, [__m256i; 2]>(*entry(lane)) };
        });
        let x = Unreduced(limbs::from_words(limbs::transpose(x)));
        (x, Unreduced(limbs::from_words(limbs::transpose(y))).negate(negate))
    }

    #[inline(always)]
    fn scatter(x: Self, y: Self, mut store: impl FnMut(usize, TableEntry)) {
        let [x, y] = Self::compiled(
            #[inline(always)]
            || [x.to_rows(), y.to_rows()],
        );
        for (lane, (x, y)) in x.into_iter().zip(y).enumerate() {
            // SAFETY: both types are 64 bytes of plain integers.
            store(lane, unsafe { core::mem::transmute::<[__m256i; 2], TableEntry>([x, y]) });
        }
    }

    #[inline(always)]
    fn pick_vartime(
        table: &[(Self, Self)],
        index: &PerLane<u16>,
        negate: LaneMask,
    ) -> (Unreduced, Unreduced) {
        let (mut x, mut y) = table[usize::from(index[0])];
        unrolled!(lane in [1, 2, 3] {
            let row = &table[usize::from(index[lane])];
            x = Self::select(1 << lane, row.0, x);
            y = Self::select(1 << lane, row.1, y);
        });
        (x.into(), Unreduced(y.0).negate(negate))
    }
}
