//! Joining, with a secret that the issuer never sees. `origin` is the group's key in epoch 0.

use zeroize::Zeroizing;

use super::{IssuerKey, MemberKey, PublicKey};
use crate::batch::is_signature;
use crate::error::require;
use crate::group::Invitation;
use crate::proof::{Proof, Statement};
use crate::secret::{Secret, draw};
use crate::{Curve, Encode, Error, Result, Rng, bls};

encoded! {
    /// What a future member keeps between its request and the grant.
    pub struct JoinSecret<C> { z: Secret<C> }
}

encoded! {
    /// Z, a proof that the member knows its logarithm, and the member's signature on both.
    pub struct JoinRequest<C> {
        pub(crate) invitation: Invitation<C>,
        pub(super) commitment: C::G1,
        proof: Proof<C>,
        signature: bls::Signature<C>,
    }
}

encoded! {
    /// The issuer's answer. It is of use only with the member's secret.
    pub struct Grant<C> { pub(crate) epoch: u32, a: Zeroizing<C::G1>, x: Secret<C>, y: Secret<C> }
}

encoded! {
    /// What the issuer keeps of a member.
    pub struct Registration<C> {
        pub(super) tag: C::G1,
        pub(crate) x: Secret<C>,
        pub(super) y: Secret<C>,
        pub(crate) request: JoinRequest<C>,
    }
}

fn context<C: Curve>(origin: &PublicKey<C>, invitation: &Invitation<C>) -> alloc::vec::Vec<u8> {
    framed![origin, invitation.member.as_str(), invitation.nonce, invitation.identity].to_bytes()
}

fn statement<'a, C: Curve>(
    origin: &PublicKey<C>,
    context: &'a dyn Encode,
    commitment: C::G1,
) -> Statement<'a, C, 1> {
    Statement { label: "CL-JOIN", context, bases: [origin.w], multiples: [commitment] }
}

impl<C: Curve> JoinSecret<C> {
    /// Draws the secret, and makes the request. `identity` is the member's long-term key.
    pub fn request(
        origin: &PublicKey<C>,
        invitation: &Invitation<C>,
        identity: &bls::SecretKey<C>,
        rng: Rng,
    ) -> (Self, JoinRequest<C>) {
        let z = draw(rng);
        let context = &context(origin, invitation)[..];
        let commitment = origin.w * *z;
        let proof = statement(origin, &context, commitment).prove(&z, rng);
        let signature = identity.sign(&framed!["V2X-V1-JOIN", context, commitment, proof]);
        (Self { z }, JoinRequest { invitation: invitation.clone(), commitment, proof, signature })
    }

    /// The member's key, if the grant is right. `public` is the key of the grant's epoch.
    pub fn accept(&self, public: &PublicKey<C>, grant: &Grant<C>) -> Result<MemberKey<C>> {
        let Grant { a, x, y, .. } = grant.clone();
        let key = MemberKey { a, x, y, z: self.z.clone() };
        let is_right = is_signature::<C>(key.certified(public), *key.a, public.issuer_plus(&key.x));
        require(is_right, Error::BadProof("the grant")).map(|()| key)
    }
}

impl<C: Curve> JoinRequest<C> {
    /// The invitation that it answers.
    pub fn invitation(&self) -> &Invitation<C> {
        &self.invitation
    }

    pub(super) fn check(&self, origin: &PublicKey<C>) -> Result {
        let context = &context(origin, &self.invitation)[..];
        let signed = framed!["V2X-V1-JOIN", context, self.commitment, self.proof].to_bytes();
        let is_valid = self.invitation.identity.verify(&signed[..], &self.signature).is_ok()
            && statement(origin, &context, self.commitment).holds(&self.proof);
        require(is_valid, Error::BadProof("the join request"))
    }
}

impl<C: Curve> IssuerKey<C> {
    /// Checks a request, and grants a key for the epoch of `current`.
    pub fn admit(
        &self,
        origin: &PublicKey<C>,
        current: &PublicKey<C>,
        request: &JoinRequest<C>,
        rng: Rng,
    ) -> Result<(Grant<C>, Registration<C>)> {
        request.check(origin)?;
        let x = draw(rng);
        let y = draw(rng);
        let factor = Zeroizing::new(*self.kappa * (*self.theta + *x).inverse());
        let entry = Registration {
            tag: origin.g * *y,
            x: x.clone(),
            y: y.clone(),
            request: request.clone(),
        };
        Ok((
            Grant { epoch: current.epoch, a: (entry.certified(origin) * *factor).into(), x, y },
            entry,
        ))
    }
}

impl<C: Curve> Registration<C> {
    /// (θ + x)·A in epoch 0.
    pub(super) fn certified(&self, origin: &PublicKey<C>) -> C::G1 {
        origin.g1 - origin.g2 * *self.y - self.request.commitment
    }
}
