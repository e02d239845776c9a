//! Signing keys on the four curves.

use ecdsa::EcdsaCurve;
use elliptic_curve::ff::{Field, PrimeField};
use elliptic_curve::group::{Curve as _, Group};
use elliptic_curve::ops::Reduce;
use elliptic_curve::point::AffineCoordinates;
use elliptic_curve::{CurveArithmetic, FieldBytes, NonZeroScalar};
use sha2::{Digest, Sha256, Sha384};

use crate::asn::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    NistP256,
    BrainpoolP256,
    BrainpoolP384,
    NistP384,
}

/// How a signature's R is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RForm {
    XOnly,
    Compressed,
    Uncompressed,
    /// Compressed, with the wrong parity.
    WrongY,
}

type Coordinates = (Vec<u8>, Vec<u8>);

macro_rules! on_curve {
    ($curve:expr, $function:ident($($argument:expr),*)) => {
        match $curve {
            Curve::NistP256 => $function::<p256::NistP256>($($argument),*),
            Curve::BrainpoolP256 => $function::<bp256::BrainpoolP256r1>($($argument),*),
            Curve::BrainpoolP384 => $function::<bp384::BrainpoolP384r1>($($argument),*),
            Curve::NistP384 => $function::<p384::NistP384>($($argument),*),
        }
    };
}

macro_rules! point {
    ($type:ident, $uncompressed:ident, $coordinates:expr, $form:expr) => {{
        let (x, y): &Coordinates = $coordinates;
        let fixed = |bytes: &[u8]| bytes.try_into().unwrap();
        match ($form, y[y.len() - 1] & 1 == 1) {
            (RForm::XOnly, _) => $type::XOnly(fixed(x)),
            (RForm::Uncompressed, _) => {
                $type::Uncompressed($uncompressed { x: fixed(x), y: fixed(y) })
            }
            (RForm::Compressed, false) | (RForm::WrongY, true) => $type::CompressedY0(fixed(x)),
            (RForm::Compressed, true) | (RForm::WrongY, false) => $type::CompressedY1(fixed(x)),
        }
    }};
}

fn point_256(coordinates: &Coordinates, form: RForm) -> EccP256CurvePoint {
    point!(EccP256CurvePoint, EccP256CurvePointUncompressedP256, coordinates, form)
}

fn point_384(coordinates: &Coordinates, form: RForm) -> EccP384CurvePoint {
    point!(EccP384CurvePoint, EccP384CurvePointUncompressedP384, coordinates, form)
}

impl Curve {
    pub fn is_384(self) -> bool {
        matches!(self, Self::BrainpoolP384 | Self::NistP384)
    }

    pub fn hash(self, bytes: &[u8]) -> Vec<u8> {
        if self.is_384() { Sha384::digest(bytes).to_vec() } else { Sha256::digest(bytes).to_vec() }
    }

    pub fn hash_id(self) -> HashAlgorithm {
        if self.is_384() { HashAlgorithm::Sha384 } else { HashAlgorithm::Sha256 }
    }

    /// `H(H(data) ‖ H(signer's certificate))`.
    pub fn signed_digest(self, data: &[u8], certificate: &[u8]) -> Vec<u8> {
        self.hash(&[self.hash(data), self.hash(certificate)].concat())
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    pub curve: Curve,
    pub secret: Vec<u8>,
}

impl Key {
    pub fn from_label(curve: Curve, label: &[u8]) -> Self {
        Self { curve, secret: curve.hash(label) }
    }

    fn coordinates(&self) -> Coordinates {
        on_curve!(self.curve, coordinates(&self.secret))
    }

    pub fn point_256(&self, form: RForm) -> EccP256CurvePoint {
        point_256(&self.coordinates(), form)
    }

    fn point_384(&self, form: RForm) -> EccP384CurvePoint {
        point_384(&self.coordinates(), form)
    }

    pub fn public(&self, form: RForm) -> VerificationKeyIndicator {
        VerificationKeyIndicator::VerificationKey(match self.curve {
            Curve::NistP256 => PublicVerificationKey::EcdsaNistP256(self.point_256(form)),
            Curve::BrainpoolP256 => {
                PublicVerificationKey::EcdsaBrainpoolP256r1(self.point_256(form))
            }
            Curve::BrainpoolP384 => {
                PublicVerificationKey::EcdsaBrainpoolP384r1(self.point_384(form))
            }
            Curve::NistP384 => PublicVerificationKey::EcdsaNistP384(self.point_384(form)),
        })
    }

    pub fn with_secret(&self, secret: &[u8]) -> Self {
        Self { secret: secret.to_vec(), ..*self }
    }

    pub fn x_coordinate(&self) -> Vec<u8> {
        self.coordinates().0
    }

    pub fn negated(&self) -> Self {
        self.with_secret(&on_curve!(self.curve, negate(&self.secret)))
    }

    pub fn inverted(&self) -> Self {
        self.with_secret(&on_curve!(self.curve, invert(&self.secret)))
    }

    pub fn times(&self, factor: &[u8]) -> Self {
        self.reconstruct(factor, &self.with_secret(&vec![0; self.secret.len()]))
    }

    /// The key `hash·self + issuer` of an implicit certificate.
    pub(crate) fn reconstruct(&self, hash: &[u8], issuer: &Self) -> Self {
        Self {
            secret: on_curve!(self.curve, multiply_add(hash, &self.secret, &issuer.secret)),
            ..*self
        }
    }

    /// `negated` gives the twin `(−R, −s)` of the same signature.
    pub fn sign(&self, digest: &[u8], form: RForm, negated: bool) -> Signature {
        let mut nonce = Self::from_label(self.curve, &[&self.secret, digest].concat());
        if negated {
            nonce = nonce.negated();
        }
        let (compressed, s) = on_curve!(self.curve, sign(&self.secret, &nonce.secret, digest));
        // Only one form needs all of y, and finding it doubles the time.
        let r = match form {
            RForm::Uncompressed => nonce.coordinates(),
            _ => compressed,
        };
        let short =
            || EcdsaP256Signature { r_sig: point_256(&r, form), s_sig: s[..].try_into().unwrap() };
        let long =
            || EcdsaP384Signature { r_sig: point_384(&r, form), s_sig: s[..].try_into().unwrap() };
        match self.curve {
            Curve::NistP256 => Signature::EcdsaNistP256(short()),
            Curve::BrainpoolP256 => Signature::EcdsaBrainpoolP256r1(short()),
            Curve::BrainpoolP384 => Signature::EcdsaBrainpoolP384r1(long()),
            Curve::NistP384 => Signature::EcdsaNistP384(long()),
        }
    }
}

fn scalar<C: CurveArithmetic>(bytes: &[u8]) -> C::Scalar {
    <C::Scalar as Reduce<FieldBytes<C>>>::reduce(&bytes.try_into().unwrap())
}

fn coordinates<C: CurveArithmetic>(secret: &[u8]) -> Coordinates {
    let point = C::ProjectivePoint::mul_by_generator(&scalar::<C>(secret)).to_affine();
    (point.x().to_vec(), point.y().to_vec())
}

fn multiply_add<C: CurveArithmetic>(a: &[u8], b: &[u8], c: &[u8]) -> Vec<u8> {
    (scalar::<C>(a) * scalar::<C>(b) + scalar::<C>(c)).to_repr().to_vec()
}

fn invert<C: CurveArithmetic>(value: &[u8]) -> Vec<u8> {
    Field::invert(&scalar::<C>(value)).unwrap().to_repr().to_vec()
}

fn negate<C: CurveArithmetic>(value: &[u8]) -> Vec<u8> {
    (-scalar::<C>(value)).to_repr().to_vec()
}

/// R, as its x and the last bit of its y, and `s`.
fn sign<C: CurveArithmetic + EcdsaCurve>(
    secret: &[u8],
    nonce: &[u8],
    digest: &[u8],
) -> (Coordinates, Vec<u8>) {
    let [secret, nonce] =
        [secret, nonce].map(|bytes| NonZeroScalar::<C>::new(scalar::<C>(bytes)).unwrap());
    let (signature, recovery) =
        ecdsa::hazmat::sign_prehashed::<C>(&secret, &nonce, digest).unwrap();
    let x = signature.r().to_repr().to_vec();
    ((x, vec![recovery.is_y_odd().into()]), signature.s().to_repr().to_vec())
}
