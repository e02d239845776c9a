//! Integers modulo the group order.

use core::ops::{Add, Mul, Neg};

use crypto_bigint::U256;
use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, ConstantTimeLess};
use zeroize::Zeroizing;

use super::{Curve, derived_operations};
use crate::declassify::declassify;
use crate::error::require;
use crate::{Decode, Encode, Error, Result, Rng, random};

pub(super) type Residue<M> = ConstMontyForm<M, { U256::LIMBS }>;

/// 48 big-endian bytes modulo `M`, which is uniform to 128 bits.
pub(super) fn reduce<M: ConstMontyParams<{ U256::LIMBS }>>(wide: &[u8; 48]) -> Residue<M> {
    let [high, low] = [&wide[..24], &wide[24..]].map(|half| {
        let mut padded = Zeroizing::new([0; 32]);
        padded[8..].copy_from_slice(half);
        Residue::new(&U256::from_be_slice(&*padded))
    });
    high * const { Residue::new(&U256::ONE.shl_vartime(192)) } + low
}

/// 32 big-endian bytes, if they are below the modulus.
pub(super) fn canonical<M: ConstMontyParams<{ U256::LIMBS }>>(
    bytes: &[u8; 32],
) -> Result<Residue<M>> {
    let integer = U256::from_be_slice(bytes);
    let is_reduced = declassify(integer.ct_lt(&Residue::<M>::MODULUS));
    require(is_reduced, Error::Malformed("a number is out of range"))
        .map(|()| Residue::new(&integer))
}

/// An integer modulo the group order. Its arithmetic is constant-time.
#[derive(Clone, Copy, Default)]
pub struct Scalar<C: Curve>(Residue<C::Order>);

impl<C: Curve> Scalar<C> {
    /// A random one that is not zero.
    pub fn random(rng: Rng) -> Self {
        Self::reduce(&Zeroizing::new(random(rng))).or_one()
    }

    /// Its inverse, or zero for zero.
    pub fn inverse(self) -> Self {
        Self(self.0.invert().unwrap_or(Residue::ZERO))
    }

    pub(crate) fn reduce(wide: &[u8; 48]) -> Self {
        Self(reduce(wide))
    }

    pub(crate) fn or_one(self) -> Self {
        Self::conditional_select(&self, &1.into(), self.ct_eq(&Self::default()))
    }

    /// A batch weight, from 1 to 2^128 - 1.
    pub(crate) fn weight(rng: Rng) -> Self {
        u128::from_be_bytes(random(rng)).max(1).into()
    }

    pub(super) fn little_endian(self) -> Zeroizing<[u8; 32]> {
        Zeroizing::new(self.0.retrieve().to_le_bytes().into())
    }
}

impl<C: Curve> From<u128> for Scalar<C> {
    fn from(value: u128) -> Self {
        Self(Residue::new(&U256::from_u128(value)))
    }
}

impl<C: Curve> Add for Scalar<C> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl<C: Curve> Mul for Scalar<C> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

impl<C: Curve> Neg for Scalar<C> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<C: Curve> ConstantTimeEq for Scalar<C> {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

impl<C: Curve> ConditionallySelectable for Scalar<C> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(Residue::conditional_select(&a.0, &b.0, choice))
    }
}

derived_operations!([C: Curve] Scalar<C>);

impl<C: Curve> Encode for Scalar<C> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        let mut bytes = self.little_endian();
        bytes.reverse();
        out(&*bytes);
    }
}

impl<C: Curve> Decode for Scalar<C> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        canonical(&*Zeroizing::decode(input)?).map(Self)
    }
}
