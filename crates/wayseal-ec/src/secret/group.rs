//! Constant-time arithmetic, the same for the engine's P-256 and for the RustCrypto curves.

use core::marker::PhantomData;
use core::ops::{Add, Mul};

use elliptic_curve::ff::{Field, PrimeField};
use elliptic_curve::group::{Curve as _, Group as _};
use elliptic_curve::point::AffineCoordinates;
use zeroize::{Zeroize, Zeroizing};

use crate::curves::{P256Order, P256Prime};
use crate::declassify;
use crate::field::limbs::{self, Limbs};
use crate::field::{Residue, Secret};
use crate::foreign::{self, Foreign};
use crate::key::MAX_FIELD_LEN;
use crate::mul::secret;
use crate::verify::p256::{self, ORDER};
use crate::{Curve, PublicKey, SecretKey, generator};

/// A big-endian integer as long as its curve's field, from the start of the array.
pub(crate) type Integer = Zeroizing<[u8; MAX_FIELD_LEN]>;

pub(crate) type SecretScalar = Residue<Secret<P256Order>>;

pub(crate) trait Group {
    type Scalar: Copy + Add<Output = Self::Scalar> + Mul<Output = Self::Scalar> + Zeroize;

    /// A big-endian integer no longer than the field, modulo the group order.
    fn reduce(integer: &[u8]) -> Self::Scalar;
    fn to_integer(scalar: &Self::Scalar) -> Integer;
    fn is_zero(scalar: &Self::Scalar) -> bool;
    fn invert(scalar: &Self::Scalar) -> Self::Scalar;
    /// `scalar·G + offset`, unless that is the identity.
    fn times_generator(
        curve: Curve,
        scalar: &Self::Scalar,
        offset: Option<&PublicKey>,
    ) -> Option<PublicKey>;
    fn times(scalar: &Self::Scalar, point: &PublicKey) -> Option<PublicKey>;

    /// `factor·a + b`, for keys on this curve.
    fn multiply_add(factor: &[u8; 32], a: &SecretKey, b: &SecretKey) -> Integer {
        Self::to_integer(&Zeroizing::new(
            Self::reduce(factor) * Self::reduce(a.expose_bytes()) + Self::reduce(b.expose_bytes()),
        ))
    }

    /// A big-endian integer of any length, modulo the group order.
    #[inline(always)] // A known length needs no division, which would be a long multiply.
    fn reduce_long(integer: &[u8]) -> Self::Scalar {
        const STEP: usize = 24;
        let mut radix = [0; STEP + 1];
        radix[0] = 1;
        let radix = Self::reduce(&radix);
        let (first, chunks) = integer.as_rchunks::<STEP>();
        chunks.iter().fold(Self::reduce(first), |high, chunk| high * radix + Self::reduce(chunk))
    }
}

/// Evaluates an expression with `$G` as the [`Group`] of a curve.
macro_rules! with_group {
    ($curve:expr, $G:ident => $body:expr) => {
        $crate::foreign::with_foreign_curve!($curve, C => {
            type $G = $crate::secret::group::RustCrypto<C>;
            $body
        }, else {
            type $G = $crate::curves::P256Prime;
            $body
        }, absent unreachable!("no key exists on a curve that is not built"))
    };
}
pub(crate) use with_group;

fn integer(bytes: &[u8]) -> Integer {
    let mut integer = Zeroizing::new([0; MAX_FIELD_LEN]);
    integer[..bytes.len()].copy_from_slice(bytes);
    integer
}

/// `factor·a + b` as a plain integer, for keys on P-256.
pub(crate) fn multiply_add_plain(
    factor: SecretScalar,
    a: &SecretKey,
    b: &SecretKey,
) -> Zeroizing<Limbs> {
    let [a, b] =
        [a, b].map(|key| key.expose_bytes().first_chunk().map_or([0; 4], limbs::from_be_bytes));
    Zeroizing::new(SecretScalar::add_integers(&factor.times_integer(&a), &b))
}

impl Group for P256Prime {
    type Scalar = SecretScalar;

    #[inline]
    fn reduce(integer: &[u8]) -> Self::Scalar {
        if let Ok(whole) = integer.try_into() {
            return Self::Scalar::from_integer(&limbs::from_be_bytes(whole));
        }
        let mut padded = Zeroizing::new([0; 32]);
        padded[32 - integer.len()..].copy_from_slice(integer);
        Self::Scalar::from_integer(&limbs::from_be_bytes(&padded))
    }

    fn to_integer(scalar: &Self::Scalar) -> Integer {
        integer(&scalar.to_bytes())
    }

    fn is_zero(scalar: &Self::Scalar) -> bool {
        scalar.is_zero()
    }

    fn invert(scalar: &Self::Scalar) -> Self::Scalar {
        scalar.invert()
    }

    /// Montgomery form cancels in a product with a plain integer, which saves three conversions.
    fn multiply_add(factor: &[u8; 32], a: &SecretKey, b: &SecretKey) -> Integer {
        let sum = multiply_add_plain(Self::reduce(factor), a, b);
        integer(&limbs::to_be_bytes(&sum))
    }

    fn times_generator(
        _: Curve,
        scalar: &Self::Scalar,
        offset: Option<&PublicKey>,
    ) -> Option<PublicKey> {
        let scalar = Zeroizing::new(scalar.to_integer());
        let offset = offset.map(p256::coordinates_of::<Secret<Self>>);
        secret::with_comb(generator::P256_FOR_SECRETS, &scalar, ORDER, offset.as_ref())
            .map(p256::public_key)
    }

    fn times(scalar: &Self::Scalar, point: &PublicKey) -> Option<PublicKey> {
        let scalar = Zeroizing::new(scalar.to_integer());
        secret::with_point(&p256::coordinates_of::<Secret<Self>>(point), &scalar, ORDER)
            .map(p256::public_key)
    }
}

#[cfg_attr(not(feature = "all-curves"), allow(dead_code))]
pub(crate) struct RustCrypto<C>(PhantomData<C>);

#[cfg_attr(not(feature = "all-curves"), allow(dead_code))]
impl<C: Foreign> RustCrypto<C> {
    fn public_key(curve: Curve, point: C::ProjectivePoint) -> Option<PublicKey> {
        let affine = point.to_affine();
        (!declassify(point.is_identity().unwrap_u8() == 1))
            .then(|| PublicKey::new(curve, &affine.x(), &affine.y()))
    }
}

impl<C: Foreign> Group for RustCrypto<C> {
    type Scalar = C::Scalar;

    fn reduce(integer: &[u8]) -> C::Scalar {
        foreign::reduce::<C>(integer)
    }

    fn to_integer(scalar: &C::Scalar) -> Integer {
        integer(&Zeroizing::new(scalar.to_repr()))
    }

    fn is_zero(scalar: &C::Scalar) -> bool {
        scalar.is_zero().unwrap_u8() == 1
    }

    fn invert(scalar: &C::Scalar) -> C::Scalar {
        Field::invert(scalar).unwrap_or(C::Scalar::ZERO)
    }

    fn times_generator(
        curve: Curve,
        scalar: &C::Scalar,
        offset: Option<&PublicKey>,
    ) -> Option<PublicKey> {
        let offset = offset
            .map_or(Some(C::ProjectivePoint::identity()), |it| foreign::decode::<C>(it.point()))?;
        Self::public_key(curve, C::ProjectivePoint::mul_by_generator(scalar) + offset)
    }

    fn times(scalar: &C::Scalar, point: &PublicKey) -> Option<PublicKey> {
        Self::public_key(point.curve(), foreign::decode::<C>(point.point())? * scalar)
    }
}
