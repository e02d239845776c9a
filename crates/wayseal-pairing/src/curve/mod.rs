//! The two curves behind one trait. All three groups are written additively.

mod bls12_381;
mod bn254;
mod multiply;
mod scalar;
mod tower;

use core::fmt;
use core::ops::{Add, Mul, Neg, Sub};

pub use bls12_381::Bls12381;
pub use bn254::Bn254;
use crypto_bigint::U256;
use crypto_bigint::modular::ConstMontyParams;
pub(crate) use multiply::{Base, MultiplesVartime, Plain, Table, sum_vartime};
pub use scalar::Scalar;
use subtle::{ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

pub use crate::choices::CurveId;
use crate::{Decode, Encode, Error};

/// A curve with a type 3 pairing. It is implemented in this crate alone.
pub trait Curve: Copy + fmt::Debug + Default + Eq + Send + Sync + 'static {
    /// Which one it is.
    const ID: CurveId;
    /// Its part of every hash label.
    #[doc(hidden)]
    const TAG: &'static str;
    /// The RFC 9380 suite for G1.
    #[doc(hidden)]
    const SUITE: &'static str;
    /// The order of the groups.
    #[doc(hidden)]
    type Order: ConstMontyParams<{ U256::LIMBS }>;
    /// The group with the short encoding.
    type G1: Point<Self> + multiply::Summable;
    /// The group on the twist.
    type G2: Point<Self>;
    /// The pairing's values.
    type Gt: Element<Self>;

    /// The sum of the pairings of all pairs, with one final exponentiation.
    fn pair(pairs: &[(Self::G1, Self::G2)]) -> Self::Gt;
}

/// A member of G1, G2 or GT. The default is the identity. Its arithmetic is constant-time.
pub trait Element<C: Curve>:
    Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<Scalar<C>, Output = Self>
    + ConditionallySelectable
    + ConstantTimeEq
    + Decode
    + Default
    + Encode
    + Eq
    + Send
    + Sync
    + Zeroize
{
    /// The length of its encoding.
    const LEN: usize;

    /// Twice it.
    fn double(self) -> Self;
}

/// A member of G1 or G2.
pub trait Point<C: Curve>: Element<C> {
    /// The standard generator.
    fn generator() -> Self;

    /// RFC 9380's `hash_to_curve` with SHA-256. The tag has at most 255 bytes.
    fn hash(tag: &dyn Encode, message: &dyn Encode) -> Self;
}

/// Whether the pairings add up to the identity.
pub(crate) fn cancel<C: Curve>(pairs: &[(C::G1, C::G2)]) -> bool {
    C::pair(pairs) == C::Gt::default()
}

const NO_ELEMENT: Error = Error::Malformed("a point is not a member of its group");

impl core::str::FromStr for CurveId {
    type Err = Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "bls12381" => Ok(Self::Bls12381),
            "bn254" => Ok(Self::Bn254),
            _ => Err(Error::Invalid("the curves are bls12-381 and bn254")),
        }
    }
}

/// Evaluates an expression with a type name standing for the curve of a [`CurveId`].
#[macro_export]
macro_rules! on_curve {
    ($id:expr, $curve:ident => $body:expr) => {
        if $id == $crate::CurveId::Bn254 {
            type $curve = $crate::Bn254;
            $body
        } else {
            type $curve = $crate::Bls12381;
            $body
        }
    };
}

/// What follows from addition, negation and constant-time equality.
macro_rules! derived_operations {
    ([$($generics:tt)*] $kind:ty) => {
        impl<$($generics)*> core::ops::Sub for $kind {
            type Output = Self;

            #[allow(clippy::suspicious_arithmetic_impl)]
            fn sub(self, other: Self) -> Self {
                self + -other
            }
        }

        impl<$($generics)*> PartialEq for $kind {
            fn eq(&self, other: &Self) -> bool {
                $crate::declassify::declassify(subtle::ConstantTimeEq::ct_eq(self, other))
            }
        }

        impl<$($generics)*> Eq for $kind {}
        impl<$($generics)*> zeroize::DefaultIsZeroes for $kind {}
    };
}
use derived_operations;
