//! Scalars rewritten so that every bit stands for +1 or −1.
//!
//! No digit is then zero, so all lanes add at the same steps, and a table needs only the digits
//! whose top bit is +1: the others are their negatives. Nothing here branches on the scalar.

use crate::field::limbs::{self, Limbs};
use crate::field::{Field, LaneMask, PerLane};

pub(crate) const MAX_DIGITS: usize = 64;

/// Groups of signed bits, with 1 for +1 and 0 for −1.
pub(crate) type Digits = [u16; MAX_DIGITS];

/// Bit i stands for ±2^i.
pub(crate) struct SignedBits([u64; 6]);

impl SignedBits {
    /// Writes `scalar`, which is below `order`, in `length` bits: between 256 and 320.
    #[inline]
    pub(crate) fn new(scalar: &Limbs, order: &Limbs, length: usize) -> Self {
        // Only odd numbers have this form. For an even one, write its negative and flip all signs.
        let even = limbs::mask(scalar[0] & 1 == 0);
        let odd = limbs::select(even, &limbs::sub(order, scalar).0, scalar);
        let [a, b, c, d] = limbs::halve(&odd, false);
        let mut words = [a, b, c, d, 0, 0];
        words[(length - 1) / 64] |= 1 << ((length - 1) % 64);
        Self(words.map(|word| word ^ even))
    }

    /// Takes 128 bits as they are.
    pub(crate) fn from_bits(bits: u128) -> Self {
        Self([bits as u64, (bits >> 64) as u64, 0, 0, 0, 0])
    }

    /// The 64 bits from position `start` up.
    #[inline(always)]
    pub(crate) fn word_at(&self, start: usize) -> u64 {
        let pair = u128::from(self.0[start / 64 + 1]) << 64 | u128::from(self.0[start / 64]);
        (pair >> (start % 64)) as u64
    }

    /// Digit i holds the `width` bits from `i·width` up.
    #[inline]
    pub(crate) fn windows(&self, width: usize, count: usize) -> Digits {
        let mut digits = [0; MAX_DIGITS];
        for (i, digit) in digits[..count].iter_mut().enumerate() {
            *digit = self.word_at(i * width) as u16 & ((1 << width) - 1);
        }
        digits
    }

    /// Digit i holds the bits i, i + `columns`, i + 2·`columns` and so on.
    #[inline]
    pub(crate) fn columns(&self, teeth: usize, columns: usize) -> Digits {
        // A bit-matrix transposition, in blocks of eight teeth by eight columns.
        let mut digits = [0; MAX_DIGITS];
        for first_tooth in (0..teeth).step_by(8) {
            let mut rows = [0; 8];
            for (tooth, row) in (first_tooth..teeth).zip(&mut rows) {
                *row = self.word_at(tooth * columns);
            }
            for (i, block) in digits.chunks_mut(8).take(columns.div_ceil(8)).enumerate() {
                let square = u64::from_le_bytes(rows.map(|row| (row >> (8 * i)) as u8));
                for (digit, bits) in block.iter_mut().zip(transpose_bits(square).to_le_bytes()) {
                    *digit |= u16::from(bits) << first_tooth;
                }
            }
        }
        digits
    }
}

/// Transposes eight rows of eight bits, by swapping ever larger blocks across the diagonal.
#[inline(always)]
fn transpose_bits(mut square: u64) -> u64 {
    for (distance, blocks) in
        [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
    {
        let differing = (square ^ square >> distance) & blocks;
        square ^= differing ^ differing << distance;
    }
    square
}

/// Splits a digit of `width` bits into its table index, and whether the entry is negated.
#[inline(always)]
pub(crate) fn split(digit: u16, width: usize) -> (u16, bool) {
    let negative = (digit >> (width - 1)) ^ 1;
    ((digit ^ negative.wrapping_neg()) & ((1 << (width - 1)) - 1), negative != 0)
}

/// [`split`] for each lane's digit.
#[inline(always)]
pub(crate) fn split_lanes<F: Field>(
    digit: impl Fn(usize) -> u16,
    width: usize,
) -> (PerLane<u16>, LaneMask) {
    let mut indices = PerLane::default();
    let mut negate = 0;
    for (lane, index) in indices.iter_mut().enumerate().take(F::LANES) {
        let negative;
        (*index, negative) = split(digit(lane), width);
        negate |= LaneMask::from(negative) << lane;
    }
    (indices, negate)
}

/// The item of a lane. Lanes past the end repeat the last item, and their results are ignored.
#[inline(always)]
pub(crate) fn of_lane<T>(items: &[T], lane: usize) -> &T {
    &items[lane.min(items.len() - 1)]
}
