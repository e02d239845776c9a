//! The tower: u² = -1 over Fp, v³ = 9 + u over Fp2, and w² = v over Fp6.

use core::ops::{Add, Mul, Neg, Sub};

use crypto_bigint::{U256, const_monty_params};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use crate::curve::scalar::{Residue, canonical};
use crate::{Decode, Result};

const_monty_params!(
    Modulus,
    U256,
    "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"
);

pub(super) type Fp = Residue<Modulus>;
pub(super) type Fp2 = Quadratic<Fp>;
pub(super) type Fp12 = Quadratic<Fp6>;

pub(super) const fn fp(hex: &str) -> Fp {
    Fp::new(&U256::from_be_hex(hex))
}

/// The Frobenius map multiplies w by this: (9 + u)^((p - 1) / 6).
pub(super) const GAMMA: Fp2 = Quadratic(
    fp("1284b71c2865a7dfe8b99fdd76e68b605c521e08292f2176d60b35dadcc9e470"),
    fp("246996f3b4fae7e6a6327cfe12150b8e747992778eeec7e5ca5cf05f80f362ac"),
);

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
    const ZERO: Self;
    const ONE: Self;

    /// Zero gives zero.
    fn inverse(self) -> Self;

    /// In tower order.
    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Fp>;

    fn squared(self) -> Self {
        self * self
    }

    fn twice(self) -> Self {
        self + self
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
    fn times_non_residue(self) -> Self;
}

pub(super) fn big_endian(coefficient: &Fp) -> Zeroizing<[u8; 32]> {
    Zeroizing::new(coefficient.retrieve().to_be_bytes().into())
}

pub(super) fn read(input: &mut &[u8]) -> Result<Fp> {
    canonical(&Decode::decode(input)?)
}

impl Field for Fp {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn inverse(self) -> Self {
        self.invert().unwrap_or(Self::ZERO)
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Fp> {
        core::iter::once(self)
    }
}

impl Base for Fp {
    fn times_non_residue(self) -> Self {
        -self
    }
}

#[derive(Clone, Copy)]
pub struct Quadratic<F>(pub(super) F, pub(super) F);

#[derive(Clone, Copy)]
pub(super) struct Fp6(pub(super) Fp2, pub(super) Fp2, pub(super) Fp2);

/// The operations that act on each coefficient alone.
macro_rules! linear_operations {
    ([$($generics:tt)*] $kind:ty, $($i:tt),*) => {
        impl<$($generics)*> Add for $kind {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self($(self.$i + other.$i),*)
            }
        }

        impl<$($generics)*> Sub for $kind {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Self($(self.$i - other.$i),*)
            }
        }

        impl<$($generics)*> Neg for $kind {
            type Output = Self;

            fn neg(self) -> Self {
                Self($(-self.$i),*)
            }
        }

        impl<$($generics)*> ConstantTimeEq for $kind {
            fn ct_eq(&self, other: &Self) -> Choice {
                Choice::from(1) $(& self.$i.ct_eq(&other.$i))*
            }
        }

        impl<$($generics)*> ConditionallySelectable for $kind {
            fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
                Self($(ConditionallySelectable::conditional_select(&a.$i, &b.$i, choice)),*)
            }
        }
    };
}
linear_operations!([F: Base] Quadratic<F>, 0, 1);
linear_operations!([] Fp6, 0, 1, 2);

impl<F: Base> Quadratic<F> {
    pub(super) fn conjugate(self) -> Self {
        Self(self.0, -self.1)
    }

    pub(super) fn scaled(self, factor: F) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl<F: Base> Mul for Quadratic<F> {
    type Output = Self;

    /// Karatsuba, 3M.
    fn mul(self, other: Self) -> Self {
        let low = self.0 * other.0;
        let high = self.1 * other.1;
        Self(low + high.times_non_residue(), (self.0 + self.1) * (other.0 + other.1) - low - high)
    }
}

impl<F: Base> Field for Quadratic<F> {
    const ZERO: Self = Self(F::ZERO, F::ZERO);
    const ONE: Self = Self(F::ONE, F::ZERO);

    fn inverse(self) -> Self {
        self.conjugate().scaled((self.0.squared() - self.1.squared().times_non_residue()).inverse())
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Fp> {
        self.0.coefficients().chain(self.1.coefficients())
    }

    /// The complex method, 2M.
    fn squared(self) -> Self {
        let Self(a, b) = self;
        let cross = self.0 * self.1;
        let real = (a + b) * (a + b.times_non_residue()) - cross - cross.times_non_residue();
        Self(real, cross.twice())
    }
}

impl Base for Fp2 {
    fn times_non_residue(self) -> Self {
        let nine = self.twice().twice().twice() + self;
        Self(nine.0 - self.1, nine.1 + self.0)
    }
}

impl Mul for Fp6 {
    type Output = Self;

    /// Karatsuba, 6M.
    fn mul(self, other: Self) -> Self {
        let Self(a0, a1, a2) = self;
        let Self(b0, b1, b2) = other;
        let v0 = a0 * b0;
        let v1 = a1 * b1;
        let v2 = a2 * b2;
        Self(
            v0 + ((a1 + a2) * (b1 + b2) - v1 - v2).times_non_residue(),
            (a0 + a1) * (b0 + b1) - v0 - v1 + v2.times_non_residue(),
            (a0 + a2) * (b0 + b2) - v0 - v2 + v1,
        )
    }
}

impl Field for Fp6 {
    const ZERO: Self = Self(Fp2::ZERO, Fp2::ZERO, Fp2::ZERO);
    const ONE: Self = Self(Fp2::ONE, Fp2::ZERO, Fp2::ZERO);

    /// The adjugate over the norm.
    fn inverse(self) -> Self {
        let Self(a, b, c) = self;
        let adjugate = Self(
            a.squared() - (b * c).times_non_residue(),
            c.squared().times_non_residue() - a * b,
            b.squared() - a * c,
        );
        adjugate * Self((self * adjugate).0.inverse(), Fp2::ZERO, Fp2::ZERO)
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Fp> {
        [&mut self.0, &mut self.1, &mut self.2].into_iter().flat_map(Field::coefficients)
    }
}

impl Base for Fp6 {
    fn times_non_residue(self) -> Self {
        Self(self.2.times_non_residue(), self.0, self.1)
    }
}

impl Fp12 {
    /// Its p-th power.
    pub(super) fn frobenius(mut self) -> Self {
        let Self(even, odd) = &mut self;
        let mut factor = Fp2::ONE;
        for of_w in [&mut even.0, &mut odd.0, &mut even.1, &mut odd.1, &mut even.2, &mut odd.2] {
            *of_w = of_w.conjugate() * factor;
            factor = factor * GAMMA;
        }
        self
    }
}
