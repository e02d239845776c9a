//! The curves that come from the RustCrypto crates.

use elliptic_curve::ff::{Field, PrimeField};
use elliptic_curve::group::{Curve as _, Group};
use elliptic_curve::ops::{Invert, MulByGeneratorVartime, MulVartime, Reduce};
use elliptic_curve::point::{AffineCoordinates, DecompressPoint};
use elliptic_curve::{CurveArithmetic, FieldBytes};

use crate::{EncodedPoint, Key, NoncePoint, Outcome, PublicKey, Signature};

pub(crate) trait Foreign: CurveArithmetic<AffinePoint: DecompressPoint<Self>> {}

impl<C: CurveArithmetic<AffinePoint: DecompressPoint<C>>> Foreign for C {}

/// Evaluates the first expression with the curve's RustCrypto type, the second for P-256, or the
/// third for a curve that this build leaves out.
macro_rules! with_foreign_curve {
    ($curve:expr, $C:ident => $foreign:expr, else $own:expr, absent $absent:expr) => {
        match $curve {
            $crate::Curve::NistP256 => $own,
            #[cfg(feature = "brainpool-p256")]
            $crate::Curve::BrainpoolP256r1 => {
                type $C = bp256::BrainpoolP256r1;
                $foreign
            }
            #[cfg(feature = "brainpool-p384")]
            $crate::Curve::BrainpoolP384r1 => {
                type $C = bp384::BrainpoolP384r1;
                $foreign
            }
            #[cfg(feature = "secp256k1")]
            $crate::Curve::Secp256k1 => {
                type $C = k256::Secp256k1;
                $foreign
            }
            #[cfg(feature = "nist-p384")]
            $crate::Curve::NistP384 => {
                type $C = p384::NistP384;
                $foreign
            }
            #[allow(unreachable_patterns)]
            _ => $absent,
        }
    };
}
pub(crate) use with_foreign_curve;

fn field_bytes<C: Foreign>(bytes: &[u8]) -> Option<FieldBytes<C>> {
    bytes.try_into().ok()
}

pub(crate) fn decode<C: Foreign>(point: EncodedPoint) -> Option<C::ProjectivePoint> {
    let x = field_bytes::<C>(point.x())?;
    let affine = match point {
        EncodedPoint::Compressed { y_is_odd, .. } => {
            C::AffinePoint::decompress(&x, u8::from(y_is_odd).into())
        }
        EncodedPoint::Uncompressed { y, .. } => {
            C::AffinePoint::from_coordinates(&x, &field_bytes::<C>(y)?)
        }
    };
    affine.into_option().map(Into::into)
}

/// A big-endian integer no longer than the field, modulo the group order.
pub(crate) fn reduce<C: Foreign>(integer: &[u8]) -> C::Scalar {
    let mut bytes = FieldBytes::<C>::default();
    let padding = bytes.len() - integer.len();
    bytes[padding..].copy_from_slice(integer);
    <C::Scalar as Reduce<FieldBytes<C>>>::reduce(&bytes)
}

fn scalar_vartime<C: Foreign>(bytes: &[u8]) -> Option<C::Scalar> {
    C::Scalar::from_repr_vartime(field_bytes::<C>(bytes)?)
        .filter(|scalar| !scalar.is_zero_vartime())
}

pub(crate) fn negate_vartime<C: Foreign>(scalar: &[u8], negated: &mut [u8]) -> Option<()> {
    negated.copy_from_slice(&(-scalar_vartime::<C>(scalar)?).to_repr());
    Some(())
}

fn key_point_vartime<C: Foreign>(key: &Key) -> Option<C::ProjectivePoint> {
    let point = match *key {
        Key::Encoded(_, point) => decode::<C>(point)?,
        Key::Implicit { reconstruction, hash, issuer, .. } => {
            let hash = Some(reduce::<C>(&hash)).filter(|hash| !hash.is_zero_vartime())?;
            decode::<C>(reconstruction)?.mul_vartime(&hash) + decode::<C>(issuer.point())?
        }
        Key::Table(_) => return None,
    };
    (!bool::from(point.is_identity())).then_some(point)
}

pub(crate) fn resolve_vartime<C: Foreign>(key: &Key) -> Option<PublicKey> {
    let point = key_point_vartime::<C>(key)?.to_affine();
    Some(PublicKey::new(key.curve(), &point.x(), &point.y()))
}

pub(crate) fn verify_vartime<C: Foreign>(
    key: &Key,
    digest: &[u8],
    signature: &Signature,
) -> Outcome {
    let Some(key) = key_point_vartime::<C>(key) else { return Outcome::InvalidKey };
    let holds = || {
        let r = scalar_vartime::<C>(signature.r.x()).or_else(|| match signature.r {
            NoncePoint::Whole { x, y_is_odd } => {
                decode::<C>(EncodedPoint::Compressed { x, y_is_odd })
                    .map(|_| reduce::<C>(x))
                    .filter(|r| !r.is_zero_vartime())
            }
            NoncePoint::XOnly(_) => None,
        })?;
        let w = scalar_vartime::<C>(signature.s)?.invert_vartime().into_option()?;
        let sum = C::ProjectivePoint::mul_by_generator_and_mul_add_vartime(
            &(reduce::<C>(digest) * w),
            &(r * w),
            &key,
        );
        Some(!bool::from(sum.is_identity()) && reduce::<C>(&sum.to_affine().x()) == r)
    };
    Outcome::of(holds() == Some(true))
}
