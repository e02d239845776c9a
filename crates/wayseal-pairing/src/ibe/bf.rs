//! The Boneh–Franklin KEM.

use zeroize::Zeroizing;

use super::{Seed, SharedKey, draw_seed, mask};
use crate::curve::Point;
use crate::error::require;
use crate::secret::{Secret, draw};
use crate::{Curve, Encode, Error, Result, Rng, hash};

encoded! {
    /// The authority's key.
    pub struct MasterKey<C> { scalar: Secret<C> }
}

encoded! {
    /// What encrypts to all identities.
    pub struct PublicKey<C> { pub(crate) point: C::G1 }
}

encoded! {
    /// The decryption key of one identity.
    pub struct IdentityKey<C> { pub(crate) point: Zeroizing<C::G2> }
}

encoded! {
    /// An encapsulated key.
    pub struct Ciphertext<C> { point: C::G1, masked_seed: [u8; 32] }
}

pub(crate) fn identity_point<C: Curve>(identity: &[u8]) -> C::G2 {
    hash::point("BF-ID", framed![identity])
}

impl<C: Curve> MasterKey<C> {
    /// A new key.
    pub fn generate(rng: Rng) -> Self {
        Self { scalar: draw(rng) }
    }

    /// Its public key.
    pub fn public_key(&self) -> PublicKey<C> {
        PublicKey { point: C::G1::generator() * *self.scalar }
    }

    /// The key of `identity`.
    pub fn extract(&self, identity: &[u8]) -> IdentityKey<C> {
        IdentityKey { point: (identity_point::<C>(identity) * *self.scalar).into() }
    }
}

impl<C: Curve> PublicKey<C> {
    fn randomness(&self, identity: &[u8], seed: &Seed) -> Secret<C> {
        hash::scalar("BF-R", framed![self, identity, seed]).into()
    }

    /// A new key, and the ciphertext that gives it to `identity`. `rng` must never repeat.
    pub fn encapsulate(&self, identity: &[u8], rng: Rng) -> (SharedKey, Ciphertext<C>) {
        self.encapsulate_to(identity, identity_point::<C>(identity), &"", rng)
    }

    /// With the sender's secret and the plaintext as `hedge`, a generator that repeats does no harm.
    pub(crate) fn encapsulate_to(
        &self,
        identity: &[u8],
        identity_point: C::G2,
        hedge: &dyn Encode,
        rng: Rng,
    ) -> (SharedKey, Ciphertext<C>) {
        let seed = draw_seed::<C>(&framed![self, identity, hedge], rng);
        let k = self.randomness(identity, &seed);
        let masked_seed =
            *mask::<C>("BF-MASK", &seed, C::pair(&[(self.point * *k, identity_point)]));
        let ciphertext = Ciphertext { point: C::G1::generator() * *k, masked_seed };
        (ciphertext.key(identity, &seed), ciphertext)
    }
}

impl<C: Curve> Ciphertext<C> {
    fn key(&self, identity: &[u8], seed: &Seed) -> SharedKey {
        hash::key::<C>("BF-KEY", framed![identity, seed, framed![self.point, self.masked_seed]])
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
        let shared = C::pair(&[(ciphertext.point, *self.point)]);
        let seed = mask::<C>("BF-MASK", &ciphertext.masked_seed, shared);
        let expected = C::G1::generator() * *public.randomness(identity, &seed);
        require(expected == ciphertext.point, Error::Undecryptable)?;
        Ok(ciphertext.key(identity, &seed))
    }
}
