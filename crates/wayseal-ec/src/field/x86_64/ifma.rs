//! The AVX-512 IFMA back end: eight field elements in five vectors of 52-bit limbs.
//!
//! Montgomery form with R = 2^260. Test builds check these bounds:
//!
//! - In an element, the four low limbs are below 2^52 and the top one is below 2^50. Its value is
//!   therefore below 2^258, which is not fully reduced.
//! - Each term of a sum has limbs of less than 2^52 in size, so those of the sum stay below 2^55.
//!
//! Soundness: [`Lanes`] is private, and its only way into other code is [`Ifma::run`], which
//! needs the proof that the processor has the instructions.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, Mul, Sub};

use super::vector::{self, Radix, simd};
use crate::field::limbs::unrolled;
use crate::field::{Field, Kernel, LaneMask, MAX_TERMS, Modulus, PerLane, Residue, TableEntry};

cpufeatures::new!(cpu, "avx512f", "avx512dq", "avx512ifma");

/// Proof that the processor and the operating system support AVX-512 IFMA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ifma(());

impl Ifma {
    pub(crate) const LANES: usize = 8;

    pub(crate) fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }

    pub(crate) fn run<M: Modulus, K: Kernel<M>>(self, kernel: K) -> K::Output {
        kernel.run::<Lanes<M>, 128>()
    }
}

type Vectors = [__m512i; 5];
type Constants<M> = Radix<M, 5, 52>;

const LIMB: i64 = (1 << 52) - 1;

#[derive(Clone, Copy)]
struct Lanes<M>(Vectors, PhantomData<M>);

/// Signed limbs with their carries still to be propagated.
#[derive(Clone, Copy)]
struct Unreduced(Vectors);

#[inline(always)]
fn broadcast(word: i64) -> __m512i {
    simd!(_mm512_set1_epi64(word))
}

#[inline(always)]
fn constant(limbs: [i64; 5]) -> Vectors {
    let [a, b, c, d, e] = limbs;
    [broadcast(a), broadcast(b), broadcast(c), broadcast(d), broadcast(e)]
}

/// A negative limb is not below anything.
#[inline(always)]
fn are_below(limbs: &[__m512i], bound: i64) -> bool {
    let mut too_large = 0;
    for &limb in limbs {
        too_large |= simd!(_mm512_cmpge_epu64_mask(limb, broadcast(bound)));
    }
    too_large == 0
}

#[inline(always)]
fn sizes(mut v: Vectors) -> Vectors {
    simd!(unrolled!(i in [0, 1, 2, 3, 4] { v[i] = _mm512_abs_epi64(v[i]); }));
    v
}

#[inline(always)]
fn propagate_carries(mut v: Vectors) -> Vectors {
    simd!(unrolled!(i in [0, 1, 2, 3] {
        v[i + 1] = _mm512_add_epi64(v[i + 1], _mm512_srai_epi64::<52>(v[i]));
        v[i] = _mm512_and_si512(v[i], broadcast(LIMB));
    }));
    v
}

/// Adds the 104-bit product `a·b` to columns `at` and `at + 1`.
#[inline(always)]
fn add_product(columns: &mut [__m512i; 10], at: usize, a: __m512i, b: __m512i) {
    simd!({
        columns[at] = _mm512_madd52lo_epu64(columns[at], a, b);
        columns[at + 1] = _mm512_madd52hi_epu64(columns[at + 1], a, b);
    });
}

/// Divides by R. As P-256's prime is −1 mod 2^52, the multiple of it that clears a column is the
/// column itself, and p + 1 has only three limbs that are not zero: 30 multiplier operations in all.
#[inline(always)]
fn montgomery_reduce<M: Modulus>(mut columns: [__m512i; 10]) -> Lanes<M> {
    let prime =
        if M::IS_P256_PRIME { Constants::<M>::PRIME_PLUS_ONE } else { Constants::<M>::PRIME };
    simd!(unrolled!(i in [0, 1, 2, 3, 4] {
        let mut factor = columns[i];
        if !M::IS_P256_PRIME {
            let inverse = broadcast(Constants::<M>::NEGATED_INVERSE);
            factor = _mm512_madd52lo_epu64(broadcast(0), factor, inverse);
            add_product(&mut columns, i, factor, broadcast(prime[0]));
        }
        columns[i + 1] = _mm512_add_epi64(columns[i + 1], _mm512_srli_epi64::<52>(columns[i]));
        unrolled!(j in [1, 2, 3, 4] {
            if prime[j] != 0 {
                add_product(&mut columns, i + j, factor, broadcast(prime[j]));
            }
        });
    }));
    let [_, _, _, _, _, high @ ..] = columns;
    Lanes::checked(propagate_carries(high))
}

#[inline(always)]
fn transpose(rows: [__m512i; 8]) -> [__m512i; 8] {
    let mut pairs = rows;
    let mut quads = rows;
    let mut columns = rows;
    simd!({
        unrolled!(i in [0, 2, 4, 6] {
            pairs[i] = _mm512_unpacklo_epi64(rows[i], rows[i + 1]);
            pairs[i + 1] = _mm512_unpackhi_epi64(rows[i], rows[i + 1]);
        });
        unrolled!(i in [0, 1, 4, 5] {
            quads[i] = _mm512_shuffle_i64x2::<0x88>(pairs[i], pairs[i + 2]);
            quads[i + 2] = _mm512_shuffle_i64x2::<0xdd>(pairs[i], pairs[i + 2]);
        });
        unrolled!(i in [0, 1, 2, 3] {
            columns[i] = _mm512_shuffle_i64x2::<0x88>(quads[i], quads[i + 4]);
            columns[i + 4] = _mm512_shuffle_i64x2::<0xdd>(quads[i], quads[i + 4]);
        });
    });
    columns
}

impl Unreduced {
    /// Splits portable words into limbs, four bits up, which changes R from 2^256 to 2^260.
    #[inline(always)]
    fn from_words([a, b, c, d]: [__m512i; 4]) -> Self {
        let mut v = simd!([
            _mm512_slli_epi64::<4>(a),
            _mm512_or_si512(_mm512_srli_epi64::<48>(a), _mm512_slli_epi64::<16>(b)),
            _mm512_or_si512(_mm512_srli_epi64::<36>(b), _mm512_slli_epi64::<28>(c)),
            _mm512_or_si512(_mm512_srli_epi64::<24>(c), _mm512_slli_epi64::<40>(d)),
            _mm512_srli_epi64::<12>(d),
        ]);
        simd!(unrolled!(i in [0, 1, 2, 3] { v[i] = _mm512_and_si512(v[i], broadcast(LIMB)); }));
        Self(v)
    }

    #[inline(always)]
    fn negate(mut self, lanes: LaneMask) -> Self {
        simd!(unrolled!(i in [0, 1, 2, 3, 4] {
            self.0[i] = _mm512_mask_sub_epi64(self.0[i], lanes, broadcast(0), self.0[i]);
        }));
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
        debug_assert!(are_below(&v[..4], 1 << 52) && are_below(&v[4..], 1 << 50));
        Self::raw(v)
    }

    /// The product with a constant below p, fully reduced.
    #[inline(always)]
    fn times_constant(self, factor: [i64; 5]) -> Vectors {
        // The product is below 2p, so one subtraction is enough.
        let value = self * Self::raw(constant(factor));
        let less = propagate_carries((value - Self::raw(constant(Constants::<M>::PRIME))).0);
        let negative = simd!(_mm512_cmplt_epi64_mask(less[4], broadcast(0)));
        Self::select(negative, value, Self::raw(less)).0
    }

    /// The fully reduced words of the portable back end.
    #[inline(always)]
    fn to_words(self) -> [__m512i; 4] {
        let [a, b, c, d, e] = self.times_constant(Constants::<M>::PORTABLE_ONE);
        simd!([
            _mm512_or_si512(a, _mm512_slli_epi64::<52>(b)),
            _mm512_or_si512(_mm512_srli_epi64::<12>(b), _mm512_slli_epi64::<40>(c)),
            _mm512_or_si512(_mm512_srli_epi64::<24>(c), _mm512_slli_epi64::<28>(d)),
            _mm512_or_si512(_mm512_srli_epi64::<36>(d), _mm512_slli_epi64::<16>(e)),
        ])
    }
}

macro_rules! limbwise {
    ($left:ty, $trait:ident, $method:ident, $intrinsic:ident) => {
        impl<M> $trait<Lanes<M>> for $left {
            type Output = Unreduced;
            #[inline(always)]
            fn $method(self, other: Lanes<M>) -> Unreduced {
                let mut v = self.0;
                simd!(unrolled!(i in [0, 1, 2, 3, 4] { v[i] = $intrinsic(v[i], other.0[i]); }));
                Unreduced(v)
            }
        }
    };
}
limbwise!(Lanes<M>, Add, add, _mm512_add_epi64);
limbwise!(Lanes<M>, Sub, sub, _mm512_sub_epi64);
limbwise!(Unreduced, Add, add, _mm512_add_epi64);
limbwise!(Unreduced, Sub, sub, _mm512_sub_epi64);

impl<M: Modulus> Mul for Lanes<M> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let mut columns = [broadcast(0); 10];
        unrolled!(i in [0, 1, 2, 3, 4] {
            unrolled!(j in [0, 1, 2, 3, 4] { add_product(&mut columns, i + j, self.0[i], other.0[j]); });
        });
        montgomery_reduce(columns)
    }
}

impl<M: Modulus> Field for Lanes<M> {
    type Modulus = M;
    type Sum = Unreduced;
    const LANES: usize = Ifma::LANES;

    #[inline(always)]
    fn compiled<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512dq,avx512ifma")]
        fn with_ifma<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        simd!(with_ifma(work))
    }

    /// Subtracts one p fewer than the top limb suggests, which leaves a value near [p, 2p].
    #[inline(always)]
    fn reduce(Unreduced(mut v): Unreduced) -> Self {
        debug_assert!(are_below(&sizes(v), (MAX_TERMS as i64) << 52));
        simd!(if M::IS_P256_PRIME {
            let multiple = _mm512_sub_epi64(_mm512_srai_epi64::<48>(v[4]), broadcast(1));
            v[0] = _mm512_add_epi64(v[0], multiple);
            v[1] = _mm512_sub_epi64(v[1], _mm512_slli_epi64::<44>(multiple));
            v[3] = _mm512_sub_epi64(v[3], _mm512_slli_epi64::<36>(multiple));
            v[4] = _mm512_sub_epi64(v[4], _mm512_slli_epi64::<48>(multiple));
            v[4] = _mm512_add_epi64(v[4], _mm512_slli_epi64::<16>(multiple));
        } else {
            let reciprocal = broadcast(const { (1 << 32) / (Constants::<M>::PRIME[4] >> 32) });
            let scaled = _mm512_mul_epi32(_mm512_srai_epi64::<32>(v[4]), reciprocal);
            let multiple = _mm512_sub_epi64(_mm512_srai_epi64::<32>(scaled), broadcast(1));
            unrolled!(i in [0, 1, 2, 3, 4] {
                let limb = broadcast(Constants::<M>::PRIME[i]);
                v[i] = _mm512_sub_epi64(v[i], _mm512_mullo_epi64(multiple, limb));
            });
        });
        Self::checked(propagate_carries(v))
    }

    #[inline(always)]
    fn square(self) -> Self {
        let v = self.0;
        let mut columns = [broadcast(0); 10];
        unrolled!(i in [0, 1, 2, 3] {
            unrolled!(j in [1, 2, 3, 4] {
                if i < j {
                    add_product(&mut columns, i + j, v[i], v[j]);
                }
            });
        });
        simd!(unrolled!(i in [1, 2, 3, 4, 5, 6, 7, 8] {
            columns[i] = _mm512_add_epi64(columns[i], columns[i]);
        }));
        unrolled!(i in [0, 1, 2, 3, 4] { add_product(&mut columns, 2 * i, v[i], v[i]); });
        montgomery_reduce(columns)
    }

    #[inline(always)]
    fn half(self) -> Self {
        let odd = simd!(_mm512_test_epi64_mask(self.0[0], broadcast(1)));
        let even = Self::select(
            odd,
            Self::raw((self + Self::raw(constant(Constants::<M>::PRIME))).0),
            self,
        );
        let mut v = propagate_carries(even.0);
        simd!({
            unrolled!(i in [0, 1, 2, 3] {
                let from_above = _mm512_and_si512(_mm512_slli_epi64::<51>(v[i + 1]), broadcast(LIMB));
                v[i] = _mm512_or_si512(_mm512_srli_epi64::<1>(v[i]), from_above);
            });
            v[4] = _mm512_srli_epi64::<1>(v[4]);
        });
        Self::checked(v)
    }

    #[inline(always)]
    fn invert_vartime(self) -> Self {
        vector::invert_vartime(self)
    }

    #[inline(always)]
    fn splat(value: Residue<M>) -> Self {
        let [a, b, c, d] = value.0.map(|word| word as i64);
        Self::reduce(Unreduced::from_words([
            broadcast(a),
            broadcast(b),
            broadcast(c),
            broadcast(d),
        ]))
    }

    #[inline(always)]
    fn zero_lanes(self) -> LaneMask {
        // Zero is k·p with k < 8, so its lowest limb times −1/p is −k. Little else comes close.
        let suspects = simd!({
            let rest = match Constants::<M>::NEGATED_INVERSE {
                1 => _mm512_add_epi64(broadcast(7), self.0[0]),
                inverse => _mm512_madd52lo_epu64(broadcast(7), self.0[0], broadcast(inverse)),
            };
            _mm512_testn_epi64_mask(rest, broadcast(LIMB - 7))
        });
        if suspects == 0 { 0 } else { vector::exact_zero_lanes(self) }
    }

    #[inline(always)]
    fn odd_lanes(self) -> LaneMask {
        let integer = self.times_constant(Constants::<M>::INTEGER_ONE);
        simd!(_mm512_test_epi64_mask(integer[0], broadcast(1)))
    }

    #[inline(always)]
    fn select(lanes: LaneMask, if_set: Self, mut if_clear: Self) -> Self {
        simd!(unrolled!(i in [0, 1, 2, 3, 4] {
            if_clear.0[i] = _mm512_mask_mov_epi64(if_clear.0[i], lanes, if_set.0[i]);
        }));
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
        let mut rows = [broadcast(0); 8];
        unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            // SAFETY: both types are 64 bytes of plain integers.
            rows[lane] = unsafe { core::mem::transmute::<TableEntry, __m512i>(*entry(lane)) };
        });
        let [x0, x1, x2, x3, y @ ..] = transpose(rows);
        let x = Unreduced::from_words([x0, x1, x2, x3]);
        (x, Unreduced::from_words(y).negate(negate))
    }

    #[inline(always)]
    fn scatter(x: Self, y: Self, mut store: impl FnMut(usize, TableEntry)) {
        let rows = Self::compiled(
            #[inline(always)]
            || {
                let [x0, x1, x2, x3] = x.to_words();
                let [y0, y1, y2, y3] = y.to_words();
                transpose([x0, x1, x2, x3, y0, y1, y2, y3])
            },
        );
        for (lane, row) in rows.iter().enumerate() {
            // SAFETY: both types are 64 bytes of plain integers.
            store(lane, unsafe { core::mem::transmute::<__m512i, TableEntry>(*row) });
        }
    }

    #[inline(always)]
    fn pick_vartime(
        table: &[(Self, Self)],
        index: &PerLane<u16>,
        negate: LaneMask,
    ) -> (Unreduced, Unreduced) {
        let (mut x, mut y) = table[usize::from(index[0])];
        unrolled!(lane in [1, 2, 3, 4, 5, 6, 7] {
            let row = &table[usize::from(index[lane])];
            x = Self::select(1 << lane, row.0, x);
            y = Self::select(1 << lane, row.1, y);
        });
        (x.into(), Unreduced(y.0).negate(negate))
    }
}
