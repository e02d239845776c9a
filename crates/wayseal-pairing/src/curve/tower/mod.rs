//! The fields under a pairing, and its Miller loop, for either curve. All of it is constant-time.
//!
//! u² = -1 over Fp, v³ = ξ over Fp2, and w² = v over Fp6.

#[cfg(umaal)]
mod arm;
mod extensions;
mod miller;
mod prime;
mod target;
#[cfg(not(umaal))]
mod words;

use core::ops::{Add, Mul, Neg, Sub};

#[cfg(umaal)]
use arm as modular;
use crypto_bigint::U256;
pub(super) use extensions::{Fp2, Fp6, Fp12, Quadratic};
pub(super) use miller::{PAIRS_AT_ONCE, Walk, miller_loop, signed_digits};
pub(super) use prime::Prime;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
#[cfg(not(umaal))]
use words as modular;

pub trait Field:
    Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + ConditionallySelectable
    + ConstantTimeEq
    + Send
    + Sync
{
    /// The field at the bottom of the tower.
    type Prime: Field;
    const ZERO: Self;
    const ONE: Self;

    /// Zero gives zero.
    fn inverse(self) -> Self;

    /// In tower order.
    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Self::Prime>;

    fn squared(self) -> Self {
        self * self
    }

    fn twice(self) -> Self {
        self + self
    }

    fn thrice(self) -> Self {
        self.twice() + self
    }

    fn negated_if(self, choice: Choice) -> Self {
        Self::conditional_select(&self, &-self, choice)
    }

    fn is_zero(&self) -> Choice {
        self.ct_eq(&Self::ZERO)
    }

    /// For an exponent that is a constant.
    fn power(self, exponent: &U256) -> Self {
        (0..exponent.bit_width_vartime()).rev().fold(Self::ONE, |result, bit| {
            if exponent.bit_vartime(bit) { result.squared() * self } else { result.squared() }
        })
    }
}

/// A field that the tower extends by a root of its non-residue.
pub trait Base: Field {
    /// Then products over it take fewer additions.
    const NON_RESIDUE_IS_MINUS_ONE: bool = false;

    fn times_non_residue(self) -> Self;
}

/// A curve, named by its prime field.
pub trait Tower: Base {
    /// The Frobenius map multiplies w by this: ξ^((p - 1) / 6).
    const GAMMA: Fp2<Self>;
    /// Whether the twist's constant is the curve's times ξ, and not divided by it.
    const TWIST_MULTIPLIES: bool;

    fn times_xi(value: Fp2<Self>) -> Fp2<Self>;
    fn times_twist_constant(value: Fp2<Self>) -> Fp2<Self>;
}
