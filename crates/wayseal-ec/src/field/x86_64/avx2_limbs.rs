//! Four numbers in nine vectors of 29-bit limbs: products, carries and conversions.
//!
//! Only the [`avx2`](super::avx2) back end calls these, and it states their bounds.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::vector::{Radix, simd};
use crate::field::Modulus;
use crate::field::limbs::unrolled;

pub(super) const COUNT: usize = 9;
const WIDTH: usize = 29;
pub(super) const MASK: i64 = (1 << WIDTH) - 1;
/// The bits by which R is larger here than in the portable back end.
const EXTRA_BITS: usize = COUNT * WIDTH - 256;

pub(super) type Vectors = [__m256i; COUNT];
pub(super) type Constants<M> = Radix<M, COUNT, WIDTH>;

macro_rules! each_limb {
    ($i:ident $body:block) => {{ $crate::field::limbs::unrolled!($i in [0, 1, 2, 3, 4, 5, 6, 7, 8] $body); }};
}
pub(super) use each_limb;

#[inline(always)]
pub(super) fn broadcast(word: i64) -> __m256i {
    simd!(_mm256_set1_epi64x(word))
}

#[inline(always)]
pub(super) fn constant(limbs: [i64; COUNT]) -> Vectors {
    let mut v = [broadcast(0); COUNT];
    each_limb!(i { v[i] = broadcast(limbs[i]); });
    v
}

#[inline(always)]
fn low_bits(vector: __m256i) -> __m256i {
    simd!(_mm256_and_si256(vector, broadcast(MASK)))
}

/// Shifts up, or down if `bits` is negative.
#[inline(always)]
fn shifted(vector: __m256i, bits: i64) -> __m256i {
    simd!(match bits {
        0.. => _mm256_sllv_epi64(vector, broadcast(bits)),
        _ => _mm256_srlv_epi64(vector, broadcast(-bits)),
    })
}

/// For limbs of less than 2^39 in size. Only the top one can stay negative.
#[inline(always)]
pub(super) fn propagate_carries(mut v: Vectors) -> Vectors {
    // AVX2 cannot shift a sign down, so each limb first borrows from the next.
    const LOAN: i64 = 1 << 11;
    let mut carry = broadcast(LOAN);
    simd!({
        unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] {
            let limb = _mm256_add_epi64(v[i], broadcast((LOAN << WIDTH) - LOAN));
            let limb = _mm256_add_epi64(limb, carry);
            carry = _mm256_srli_epi64::<29>(limb);
            v[i] = low_bits(limb);
        });
        v[8] = _mm256_add_epi64(_mm256_sub_epi64(v[8], broadcast(LOAN)), carry);
    });
    v
}

/// For an even number whose carries are propagated.
#[inline(always)]
pub(super) fn halve(mut v: Vectors) -> Vectors {
    each_limb!(i {
        let from_above = if let Some(&above) = v.get(i + 1) { shifted(above, 28) } else { broadcast(0) };
        v[i] = simd!(_mm256_or_si256(shifted(v[i], -1), low_bits(from_above)));
    });
    v
}

/// Adds `a·b`, of which only the low halves count.
#[inline(always)]
fn add_product(sum: __m256i, a: __m256i, b: __m256i) -> __m256i {
    simd!(_mm256_add_epi64(sum, _mm256_mul_epu32(a, b)))
}

/// Montgomery's reduction, a column at a time, so that few vectors are alive at once.
struct Reduction {
    /// The multiples of p that cleared the low columns.
    factors: Vectors,
    carry: __m256i,
    result: Vectors,
}

impl Reduction {
    #[inline(always)]
    fn new() -> Self {
        let zero = broadcast(0);
        Self { factors: [zero; COUNT], carry: zero, result: [zero; COUNT] }
    }

    /// As P-256's prime is −1 mod 2^29, its factor is the column itself, and p + 1 takes p's place.
    #[inline(always)]
    fn take<M: Modulus>(&mut self, column: usize, mut sum: __m256i) {
        let prime =
            if M::IS_P256_PRIME { Constants::<M>::PRIME_PLUS_ONE } else { Constants::<M>::PRIME };
        each_limb!(i {
            let j = column.wrapping_sub(i);
            if j > 0 && j < COUNT && prime[j] != 0 {
                sum = add_product(sum, self.factors[i], broadcast(prime[j]));
            }
        });
        sum = simd!(_mm256_add_epi64(sum, self.carry));
        if column >= COUNT {
            self.result[column - COUNT] = low_bits(sum);
        } else if M::IS_P256_PRIME {
            self.factors[column] = low_bits(sum);
        } else {
            let inverse = broadcast(Constants::<M>::NEGATED_INVERSE);
            self.factors[column] = low_bits(simd!(_mm256_mul_epu32(sum, inverse)));
            sum = add_product(sum, self.factors[column], broadcast(prime[0]));
        }
        self.carry = simd!(_mm256_srli_epi64::<29>(sum));
    }

    #[inline(always)]
    fn finish(mut self) -> Vectors {
        self.result[COUNT - 1] = self.carry;
        self.result
    }
}

macro_rules! each_column {
    ($k:ident $body:block) => {
        unrolled!($k in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] $body)
    };
}

#[inline(always)]
fn product_column(a: &Vectors, b: &Vectors, column: usize) -> __m256i {
    let mut sum = broadcast(0);
    each_limb!(i {
        if let Some(&other) = b.get(column.wrapping_sub(i)) {
            sum = add_product(sum, a[i], other);
        }
    });
    sum
}

#[inline(always)]
fn square_column(a: &Vectors, column: usize) -> __m256i {
    let mut sum = broadcast(0);
    each_limb!(i {
        if 2 * i < column && column - i < COUNT {
            sum = add_product(sum, a[i], a[column - i]);
        }
    });
    sum = simd!(_mm256_add_epi64(sum, sum));
    if column.is_multiple_of(2) { add_product(sum, a[column / 2], a[column / 2]) } else { sum }
}

/// `a·b/R`. The operands do not fit in the registers anyway, so a call costs little.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub(super) fn multiply<M: Modulus>(a: &Vectors, b: &Vectors) -> Vectors {
    let mut reduction = Reduction::new();
    each_column!(k { reduction.take::<M>(k, product_column(a, b, k)); });
    reduction.finish()
}

#[inline(never)]
#[target_feature(enable = "avx2")]
pub(super) fn square<M: Modulus>(a: &Vectors) -> Vectors {
    let mut reduction = Reduction::new();
    each_column!(k { reduction.take::<M>(k, square_column(a, k)); });
    reduction.finish()
}

#[inline(always)]
pub(super) fn transpose([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    simd!({
        let even = [_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d)];
        let odd = [_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d)];
        [
            _mm256_permute2x128_si256::<0x20>(even[0], even[1]),
            _mm256_permute2x128_si256::<0x20>(odd[0], odd[1]),
            _mm256_permute2x128_si256::<0x31>(even[0], even[1]),
            _mm256_permute2x128_si256::<0x31>(odd[0], odd[1]),
        ]
    })
}

/// Splits portable words into limbs, five bits up, which changes R from 2^256 to 2^261.
#[inline(always)]
pub(super) fn from_words(words: [__m256i; 4]) -> Vectors {
    let mut v = [broadcast(0); COUNT];
    each_limb!(i {
        unrolled!(word in [0, 1, 2, 3] {
            let distance = (64 * word + EXTRA_BITS) as i64 - (WIDTH * i) as i64;
            if distance > -64 && distance < WIDTH as i64 {
                v[i] = simd!(_mm256_or_si256(v[i], shifted(words[word], distance)));
            }
        });
        v[i] = low_bits(v[i]);
    });
    v
}

/// Joins the limbs of a number below 2^256.
#[inline(always)]
pub(super) fn to_words(v: Vectors) -> [__m256i; 4] {
    let mut words = [broadcast(0); 4];
    each_limb!(i {
        unrolled!(word in [0, 1, 2, 3] {
            let distance = (WIDTH * i) as i64 - (64 * word) as i64;
            if distance > -(WIDTH as i64) && distance < 64 {
                words[word] = simd!(_mm256_or_si256(words[word], shifted(v[i], distance)));
            }
        });
    });
    words
}
