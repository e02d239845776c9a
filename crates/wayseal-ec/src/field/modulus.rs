//! The primes that arithmetic is done modulo.

use super::limbs::{self, Limbs};

/// A prime between 2^255 and 2^256.
pub(crate) trait Modulus: Copy + 'static {
    const PRIME: Limbs;
    /// −1/PRIME modulo 2^64.
    const NEGATED_INVERSE: u64 = negated_inverse(Self::PRIME[0]);
    const R_SQUARED: Limbs = times_power_of_two([1, 0, 0, 0], 512, &Self::PRIME);
    /// That prime has a reduction of its own.
    const IS_P256_PRIME: bool = false;
    /// Whether products are made from halves of words.
    const AVOIDS_LONG_MULTIPLY: bool = false;
}

/// The same prime, for residues that are secret. Only the Cortex-M3 computes on them differently.
#[cfg(not(early_ending_multiplier))]
pub(crate) type Secret<M> = M;

#[cfg(early_ending_multiplier)]
#[derive(Clone, Copy)]
pub(crate) struct Secret<M>(M);

#[cfg(early_ending_multiplier)]
impl<M: Modulus> Modulus for Secret<M> {
    const PRIME: Limbs = M::PRIME;
    const IS_P256_PRIME: bool = M::IS_P256_PRIME;
    const AVOIDS_LONG_MULTIPLY: bool = true;
}

const fn negated_inverse(odd: u64) -> u64 {
    // Newton's iteration doubles the correct bits, and an odd number is its own inverse mod 8.
    let mut inverse = odd;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse.wrapping_neg()
}

pub(super) const fn times_power_of_two(value: Limbs, mut exponent: u32, prime: &Limbs) -> Limbs {
    const fn halves(limbs: &Limbs) -> (u128, u128) {
        ((limbs[1] as u128) << 64 | limbs[0] as u128, (limbs[3] as u128) << 64 | limbs[2] as u128)
    }
    let (mut low, mut high) = halves(&value);
    let (prime_low, prime_high) = halves(prime);
    while exponent > 0 {
        let overflows = high >> 127 == 1;
        high = high << 1 | low >> 127;
        low = low << 1;
        if overflows || high > prime_high || (high == prime_high && low >= prime_low) {
            high = high.wrapping_sub(prime_high + (low < prime_low) as u128);
            low = low.wrapping_sub(prime_low);
        }
        exponent -= 1;
    }
    [low as u64, (low >> 64) as u64, high as u64, (high >> 64) as u64]
}

/// P-256's field, which has back ends of its own.
#[derive(Clone, Copy)]
pub(crate) struct P256Prime;

impl Modulus for P256Prime {
    const PRIME: Limbs =
        limbs::from_hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
    const IS_P256_PRIME: bool = true;
}
