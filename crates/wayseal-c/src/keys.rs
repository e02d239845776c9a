//! Curves and keys.

use wayseal::ec::{Curve, EncodedPoint, PublicKey, SecretKey};

use crate::bytes::{wayseal_buffer, wayseal_bytes};
use crate::random::{Generator, wayseal_random};
use crate::status::{Result, given, guard, wayseal_status};

/// The values of a `curve` argument.
#[repr(i32)]
#[allow(missing_docs)]
pub enum wayseal_curve {
    NistP256 = 1,
    BrainpoolP256r1 = 2,
    BrainpoolP384r1 = 3,
    NistP384 = 4,
    Secp256k1 = 5,
}

pub(crate) fn curve_of(code: i32) -> Result<Curve> {
    let curves = [
        (wayseal_curve::NistP256 as i32, Curve::NistP256),
        (wayseal_curve::BrainpoolP256r1 as i32, Curve::BrainpoolP256r1),
        (wayseal_curve::BrainpoolP384r1 as i32, Curve::BrainpoolP384r1),
        (wayseal_curve::NistP384 as i32, Curve::NistP384),
        (wayseal_curve::Secp256k1 as i32, Curve::Secp256k1),
    ];
    let found = curves.into_iter().find(|(listed, curve)| *listed == code && curve.is_built());
    Ok(found.ok_or(wayseal_status::UnsupportedCurve)?.1)
}

impl<'a> wayseal_bytes<'a> {
    pub(crate) fn secret_key(self, curve: Curve) -> Result<SecretKey> {
        SecretKey::from_bytes(curve, self.get()?).ok_or(wayseal_status::BadKey)
    }

    pub(crate) fn point(self) -> Result<EncodedPoint<'a>> {
        EncodedPoint::from_sec1(self.get()?).ok_or(wayseal_status::BadKey)
    }

    pub(crate) fn public_key(self, curve: Curve) -> Result<PublicKey> {
        PublicKey::decode_vartime(curve, self.point()?).ok_or(wayseal_status::BadKey)
    }
}

impl wayseal_buffer {
    pub(crate) fn put_point(&mut self, point: EncodedPoint) -> Result {
        self.put(&[&[2 + u8::from(point.y_is_odd())], point.x()])
    }
}

/// Makes a key pair. An ECQV request is such a public key.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_key_generate(
    random: Option<&wayseal_random>,
    secret_key: Option<&mut wayseal_buffer>,
    public_key: Option<&mut wayseal_buffer>,
    curve: i32,
) -> wayseal_status {
    guard(|| {
        let key = SecretKey::generate(curve_of(curve)?, &mut Generator::new(random)?.0);
        given(public_key)?.put_point(key.public_key().point())?;
        given(secret_key)?.put(&[key.expose_bytes()])
    })
}

/// Computes the public key of a secret one.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_key_public(
    public_key: Option<&mut wayseal_buffer>,
    curve: i32,
    secret_key: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        given(public_key)?.put_point(secret_key.secret_key(curve_of(curve)?)?.public_key().point())
    })
}
