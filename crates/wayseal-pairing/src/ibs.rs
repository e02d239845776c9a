//! Cha–Cheon identity-based signatures. The key authority can sign as anyone.

use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::batch::{self, Equation, is_signature};
use crate::curve::{Point, Scalar};
use crate::error::require;
use crate::secret::{Nonces, Secret, draw};
use crate::{Curve, Encode, Error, Result, Rng, hash};

encoded! {
    /// The authority's key.
    pub struct MasterKey<C> { scalar: Secret<C> }
}

encoded! {
    /// What verifies the signatures of all identities.
    pub struct PublicKey<C> { point: C::G2 }
}

encoded! {
    /// The signing key of one identity.
    pub struct IdentityKey<C> { point: Zeroizing<C::G1> }
}

encoded! {
    /// U and V.
    pub struct Signature<C> { u: C::G1, v: C::G1 }
}

fn identity_point<C: Curve>(identity: &[u8]) -> C::G1 {
    hash::point("IBS-ID", framed![identity])
}

impl<C: Curve> MasterKey<C> {
    /// A new key.
    pub fn generate(rng: Rng) -> Self {
        Self { scalar: draw(rng) }
    }

    /// Its public key.
    pub fn public_key(&self) -> PublicKey<C> {
        PublicKey { point: C::G2::generator() * *self.scalar }
    }

    /// The key of `identity`.
    pub fn extract(&self, identity: &[u8]) -> IdentityKey<C> {
        IdentityKey { point: (identity_point::<C>(identity) * *self.scalar).into() }
    }
}

impl<C: Curve> IdentityKey<C> {
    /// Signs the encoding of `message`, in constant time.
    pub fn sign(
        &self,
        public: &PublicKey<C>,
        identity: &[u8],
        message: &(impl Encode + ?Sized),
        rng: Rng,
    ) -> Signature<C> {
        let r = Nonces::new::<C>("IBS", framed![self, public, identity, message], rng).scalar();
        let u = identity_point::<C>(identity) * *r;
        Signature { u, v: *self.point * (*r + public.challenge(identity, &message, u)) }
    }
}

impl<C: Curve> PublicKey<C> {
    fn challenge(&self, identity: &[u8], message: &dyn Encode, u: C::G1) -> Scalar<C> {
        hash::scalar("IBS-H", framed![self, identity, message, u])
    }

    /// Checks that `identity` signed `message`.
    pub fn verify(
        &self,
        identity: &[u8],
        message: &(impl Encode + ?Sized),
        &Signature { u, v }: &Signature<C>,
    ) -> Result {
        let point = u + identity_point::<C>(identity) * self.challenge(identity, &message, u);
        require(is_signature::<C>(v, point, self.point), Error::BadSignature)
    }

    /// Whether each identity signed its message, in two pairings if all did.
    pub fn verify_batch(&self, items: &[(&[u8], &[u8], &Signature<C>)], rng: Rng) -> Vec<bool> {
        let equations =
            items.iter().map(|&(identity, message, &Signature { u, v })| Equation::<C> {
                signature: v,
                base: u,
                multiples: vec![(
                    self.challenge(identity, &message, u),
                    identity_point::<C>(identity),
                )],
                key: &self.point,
            });
        batch::verify_vartime(&equations.collect::<Vec<_>>(), rng)
    }
}
