//! The Boneh–Boyen KEM. Encapsulating needs no pairing.

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Seed, SharedKey, draw_seed, mask};
use crate::curve::{Point, Scalar};
use crate::declassify::declassify;
use crate::error::require;
use crate::secret::{Nonces, Secret, draw};
use crate::{Curve, Error, Result, Rng, hash};

encoded! {
    /// The authority's key.
    pub struct MasterKey<C> { alpha: Secret<C>, gamma: Secret<C>, omega: Secret<C> }
}

encoded! {
    /// What encrypts to all identities.
    pub struct PublicKey<C> { alpha: C::G1, gamma: C::G1, v: C::Gt }
}

encoded! {
    /// The decryption key of one identity.
    pub struct IdentityKey<C> { d0: Zeroizing<C::G2>, d1: Zeroizing<C::G2> }
}

encoded! {
    /// An encapsulated key.
    pub struct Ciphertext<C> { c0: C::G1, c1: C::G1, masked_seed: [u8; 32] }
}

fn identity_scalar<C: Curve>(identity: &[u8]) -> Scalar<C> {
    hash::scalar("BB1-ID", framed![identity])
}

impl<C: Curve> MasterKey<C> {
    /// A new key.
    pub fn generate(rng: Rng) -> Self {
        Self { alpha: draw(rng), gamma: draw(rng), omega: draw(rng) }
    }

    /// Its public key.
    pub fn public_key(&self) -> PublicKey<C> {
        let [alpha, gamma, omega] =
            [&self.alpha, &self.gamma, &self.omega].map(|it| C::G1::generator() * **it);
        PublicKey { alpha, gamma, v: C::pair(&[(omega, C::G2::generator())]) }
    }

    /// A key of `identity`.
    pub fn extract(&self, identity: &[u8], rng: Rng) -> IdentityKey<C> {
        let r = Nonces::new::<C>("BB1-EXTRACT", framed![self, identity], rng).scalar();
        let log = Zeroizing::new(
            *self.omega + *r * (*self.alpha * identity_scalar(identity) + *self.gamma),
        );
        IdentityKey { d0: (C::G2::generator() * *log).into(), d1: (C::G2::generator() * *r).into() }
    }
}

impl<C: Curve> PublicKey<C> {
    /// What follows from a seed: k, C0 and C1.
    fn derive(&self, identity: &[u8], seed: &Seed) -> (Secret<C>, C::G1, C::G1) {
        let k = hash::scalar("BB1-R", framed![self.alpha, self.gamma, identity, seed]);
        (
            k.into(),
            C::G1::generator() * k,
            (self.alpha * identity_scalar(identity) + self.gamma) * k,
        )
    }

    /// A new key, and the ciphertext that gives it to `identity`. `rng` must never repeat.
    pub fn encapsulate(&self, identity: &[u8], rng: Rng) -> (SharedKey, Ciphertext<C>) {
        let seed = draw_seed::<C>(&framed![self, identity], rng);
        let (k, c0, c1) = self.derive(identity, &seed);
        let ciphertext =
            Ciphertext { c0, c1, masked_seed: *mask::<C>("BB1-MASK", &seed, self.v * *k) };
        (ciphertext.key(identity, &seed), ciphertext)
    }
}

impl<C: Curve> Ciphertext<C> {
    fn key(&self, identity: &[u8], seed: &Seed) -> SharedKey {
        hash::key::<C>(
            "BB1-KEY",
            framed![identity, seed, framed![self.c0, self.c1, self.masked_seed]],
        )
    }
}

impl<C: Curve> IdentityKey<C> {
    /// The key in a ciphertext for `identity`, which is this key's own.
    pub fn decapsulate(
        &self,
        public: &PublicKey<C>,
        identity: &[u8],
        ciphertext: &Ciphertext<C>,
    ) -> Result<SharedKey> {
        let shared = C::pair(&[(ciphertext.c0, *self.d0), (-ciphertext.c1, *self.d1)]);
        let seed = mask::<C>("BB1-MASK", &ciphertext.masked_seed, shared);
        let (_, c0, c1) = public.derive(identity, &seed);
        require(
            declassify(c0.ct_eq(&ciphertext.c0) & c1.ct_eq(&ciphertext.c1)),
            Error::Undecryptable,
        )?;
        Ok(ciphertext.key(identity, &seed))
    }
}
