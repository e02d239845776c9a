//! Secret keys, and what is done with them.

pub(crate) mod group;
mod sign;

use core::fmt;

use rand_core::CryptoRng;
use sha2::{Digest, Sha512};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::key::MAX_FIELD_LEN;
use crate::{Curve, PublicKey, declassify};
use group::{Group, Integer, with_group};

/// A scalar between 1 and the group order.
///
/// Every operation on it takes a time that does not depend on its value. It is wiped when dropped,
/// as are nonces, and it never prints. Copies that the compiler leaves on the stack are not wiped.
#[derive(Clone)]
pub struct SecretKey {
    curve: Curve,
    scalar: Integer,
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({})", self.curve)
    }
}

/// The x coordinate of a Diffie–Hellman point. It is wiped when dropped.
pub struct SharedSecret(PublicKey);

impl SharedSecret {
    /// Input for a key derivation function: it is not uniform.
    pub fn expose_bytes(&self) -> &[u8] {
        self.0.point().x()
    }
}

impl Drop for SharedSecret {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl SecretKey {
    pub(crate) fn from_scalar<G: Group>(curve: Curve, scalar: &G::Scalar) -> Option<Self> {
        Self::from_reduced(curve, G::to_integer(scalar))
    }

    pub(crate) fn from_reduced(curve: Curve, scalar: Integer) -> Option<Self> {
        declassify(scalar.iter().fold(0, |any, byte| any | byte) != 0)
            .then_some(Self { curve, scalar })
    }

    pub(crate) fn to_scalar<G: Group>(&self) -> Zeroizing<G::Scalar> {
        Zeroizing::new(G::reduce(self.expose_bytes()))
    }

    /// A uniformly random key. The curve must be [one that is built](Curve::is_built).
    pub fn generate(curve: Curve, rng: &mut (impl CryptoRng + ?Sized)) -> Self {
        let mut nonces = Nonces::new(b"key", curve, rng, &[]);
        loop {
            if let Some(key) =
                with_group!(curve, G => Self::from_scalar::<G>(curve, &nonces.next::<G>()))
            {
                return key;
            }
        }
    }

    /// `None` unless `bytes` are a big-endian integer in range, as long as the curve's field.
    pub fn from_bytes(curve: Curve, bytes: &[u8]) -> Option<Self> {
        let bytes =
            Some(bytes).filter(|bytes| curve.is_built() && bytes.len() == curve.field_len())?;
        let key = with_group!(curve, G => Self::from_scalar::<G>(curve, &Zeroizing::new(G::reduce(bytes))))?;
        declassify(key.expose_bytes().ct_eq(bytes).unwrap_u8() == 1).then_some(key)
    }

    /// The secret itself, big-endian, for storing it.
    pub fn expose_bytes(&self) -> &[u8] {
        &self.scalar[..self.curve.field_len()]
    }

    /// The curve that the key is on.
    pub fn curve(&self) -> Curve {
        self.curve
    }

    /// Computes the public key.
    pub fn public_key(&self) -> PublicKey {
        with_group!(self.curve, G => G::times_generator(self.curve, &self.to_scalar::<G>(), None))
            .expect("the scalar is not zero")
    }

    /// The sum of two keys. `None` if their curves differ, or it is zero.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let other = Some(other).filter(|other| other.curve == self.curve)?;
        with_group!(self.curve, G => Self::from_scalar::<G>(self.curve, &Zeroizing::new(*self.to_scalar::<G>() + *other.to_scalar::<G>())))
    }

    /// The public half of [`Self::plus`], for one who has only the public half of `other`.
    pub fn plus_public(&self, other: &PublicKey) -> Option<PublicKey> {
        let other = Some(other).filter(|other| other.curve() == self.curve)?;
        with_group!(self.curve, G => G::times_generator(self.curve, &self.to_scalar::<G>(), Some(other)))
    }

    /// `None` if `other` is on another curve. Only `self` is treated as secret.
    pub fn diffie_hellman(&self, other: &PublicKey) -> Option<SharedSecret> {
        let other = Some(other).filter(|other| other.curve() == self.curve)?;
        with_group!(self.curve, G => G::times(&self.to_scalar::<G>(), other)).map(SharedSecret)
    }
}

/// Hedged secret scalars: they follow from fresh randomness, and from the key and the whole input.
/// A generator that fails or repeats then still cannot give two inputs the same one.
pub(crate) struct Nonces {
    seed: Zeroizing<[u8; 64]>,
    is_used: bool,
}

impl Nonces {
    /// No input has more than 255 bytes. Those of a signature on P-256 fit one block of the hash.
    pub(crate) fn new(
        purpose: &[u8],
        curve: Curve,
        rng: &mut (impl CryptoRng + ?Sized),
        inputs: &[&[u8]],
    ) -> Self {
        let mut fresh = Zeroizing::new([0; MAX_FIELD_LEN]);
        let fresh = &mut fresh[..curve.field_len()];
        rng.fill_bytes(fresh);
        let mut hasher = Sha512::new();
        for field in [purpose, &[curve as u8], fresh].iter().chain(inputs) {
            hasher.update([field.len() as u8]);
            hasher.update(field);
        }
        Self { seed: Zeroizing::new(hasher.finalize().into()), is_used: false }
    }

    /// 512 bits are reduced, so the bias is below 2^-128. More than one is almost never needed.
    pub(crate) fn next<G: Group>(&mut self) -> Zeroizing<G::Scalar> {
        if core::mem::replace(&mut self.is_used, true) {
            *self.seed = Sha512::digest(self.seed.as_slice()).into();
        }
        Zeroizing::new(G::reduce_long(&*self.seed))
    }
}
