//! The short group signatures of Boneh, Boyen and Shacham, for a type 3 pairing.
//!
//! The issuer can sign as any member. Anonymity holds only against those who cannot ask for openings.

use zeroize::Zeroizing;

use super::{BAD_ENTRY, BAD_GENERATORS, next_epoch, respond};
use crate::batch::is_signature;
use crate::curve::{Base, MultiplesVartime, Plain, Point, Scalar};
use crate::error::require;
use crate::secret::{Nonces, Secret, draw};
use crate::{Curve, Encode, Error, Name, Result, Rng, hash};

encoded! {
    /// The group's key in one epoch.
    #[derive(PartialEq)]
    pub struct PublicKey<C> {
        pub(super) name: Name,
        pub(super) epoch: u32,
        g: C::G1,
        h: C::G1,
        u: C::G1,
        v: C::G1,
        w: C::G2,
    }
}

encoded! {
    /// Admits and revokes members.
    pub struct IssuerKey<C> { gamma: Secret<C> }
}

encoded! {
    /// Finds who signed.
    pub struct OpenerKey<C> { xi1: Secret<C>, xi2: Secret<C> }
}

encoded! {
    /// A member's key for one epoch.
    pub struct MemberKey<C> { a: Zeroizing<C::G1>, pub(super) x: Secret<C> }
}

encoded! {
    /// T1, T2, T3, the challenge, and the responses for α, β, x, δ1 and δ2.
    pub struct Signature<C> {
        t1: C::G1,
        t2: C::G1,
        t3: C::G1,
        c: Scalar<C>,
        responses: super::Responses<C, 5>,
    }
}

fn generators<C: Curve>(name: &Name) -> [C::G1; 2] {
    ["g", "h"].map(|own| hash::point("BBS-GEN", framed![name.as_str(), own]))
}

/// A new group, in epoch 0.
pub fn setup<C: Curve>(name: &Name, rng: Rng) -> (PublicKey<C>, IssuerKey<C>, OpenerKey<C>) {
    let [g, h] = generators::<C>(name);
    let [gamma, xi1, xi2] = [(); 3].map(|()| draw(rng));
    let u = h * xi1.inverse();
    let v = h * xi2.inverse();
    let w = C::G2::generator() * *gamma;
    let public = PublicKey { name: name.clone(), epoch: 0, g, h, u, v, w };
    (public, IssuerKey { gamma }, OpenerKey { xi1, xi2 })
}

impl<C: Curve> IssuerKey<C> {
    /// A new member's key.
    pub fn issue(&self, public: &PublicKey<C>, rng: Rng) -> MemberKey<C> {
        let x = draw(rng);
        MemberKey { a: self.credential(public, &x).into(), x }
    }

    pub(super) fn credential(&self, public: &PublicKey<C>, x: &Scalar<C>) -> C::G1 {
        public.g * *Zeroizing::new((*self.gamma + *x).inverse())
    }

    /// The next epoch's key, without the member who holds `x`.
    pub(super) fn revoke(&self, public: &PublicKey<C>, x: &Scalar<C>) -> Result<PublicKey<C>> {
        Ok(PublicKey {
            epoch: next_epoch(public.epoch)?,
            g: self.credential(public, x),
            ..public.clone()
        })
    }
}

impl<C: Curve> OpenerKey<C> {
    /// The signer's A in that epoch, if the signature is valid.
    pub fn open(
        &self,
        public: &PublicKey<C>,
        message: &dyn Encode,
        signature: &Signature<C>,
    ) -> Result<C::G1> {
        public.verify(message, signature)?;
        Ok(signature.t3 - signature.t1 * *self.xi1 - signature.t2 * *self.xi2)
    }
}

impl<C: Curve> PublicKey<C> {
    /// R1, R2, R4 and R5, then the two points that R3 pairs.
    #[inline(never)] // Its tables leave a controller's stack before the pairing.
    fn commitments<B: Base<C>>(
        &self,
        t: [C::G1; 3],
        c: Scalar<C>,
        s: &[Scalar<C>; 5],
    ) -> [C::G1; 6] {
        let [t1, t2, t3] = &t.map(B::new);
        let [g, h, u, v] = &[self.g, self.h, self.u, self.v].map(B::new);
        let [alpha, beta, x, delta1, delta2] = *s;
        let sum = |terms: &[_]| B::sum::<3>(terms.iter().copied());
        [
            sum(&[(alpha, u), (-c, t1)]),
            sum(&[(beta, v), (-c, t2)]),
            sum(&[(x, t1), (-delta1, u)]),
            sum(&[(x, t2), (-delta2, v)]),
            sum(&[(x, t3), (-(delta1 + delta2), h), (-c, g)]),
            sum(&[(c, t3), (-(alpha + beta), h)]),
        ]
    }

    /// The signer passes c = 0 and its nonces, and [`Plain`] to keep them secret.
    fn challenge<B: Base<C>>(
        &self,
        message: &dyn Encode,
        t @ [t1, t2, t3]: [C::G1; 3],
        c: Scalar<C>,
        s: &[Scalar<C>; 5],
    ) -> Scalar<C> {
        let [r1, r2, r4, r5, with_q, with_w] = self.commitments::<B>(t, c, s);
        let r3 = C::pair(&[(with_q, C::G2::generator()), (with_w, self.w)]);
        hash::scalar(
            "BBS-SIG",
            framed![self, message, framed![t1, t2, t3], framed![r1, r2, r3, r4, r5]],
        )
    }

    /// Checks that some member signed `message` in this epoch.
    pub fn verify(&self, message: &dyn Encode, signature: &Signature<C>) -> Result {
        let Signature { t1, t2, t3, c, ref responses } = *signature;
        require(
            self.challenge::<MultiplesVartime<C>>(message, [t1, t2, t3], c, &responses.0) == c,
            Error::BadSignature,
        )
    }

    pub(super) fn check_origin(&self) -> Result {
        require([self.g, self.h] == generators::<C>(&self.name), BAD_GENERATORS)
    }

    /// Checks that this key comes from `previous` by revoking `x`.
    pub(super) fn check_step(&self, origin: &Self, previous: &Self, x: Scalar<C>) -> Result {
        let is_same_group = *self == Self { epoch: self.epoch, g: self.g, ..origin.clone() };
        let key = self.w + C::G2::generator() * x;
        require(is_same_group && is_signature::<C>(previous.g, self.g, key), BAD_ENTRY)
    }
}

impl<C: Curve> MemberKey<C> {
    /// Signs for the group, in constant time.
    pub fn sign(&self, public: &PublicKey<C>, message: &dyn Encode, rng: Rng) -> Signature<C> {
        let mut nonces = Nonces::new::<C>("BBS", framed![self, public, message], rng);
        let alpha = nonces.scalar();
        let beta = nonces.scalar();
        let blinds = nonces.scalars();
        let t @ [t1, t2, t3] =
            [public.u * *alpha, public.v * *beta, *self.a + public.h * (*alpha + *beta)];
        let c = public.challenge::<Plain<C>>(message, t, Scalar::default(), &blinds);
        let witnesses = [*alpha, *beta, *self.x, *self.x * *alpha, *self.x * *beta];
        Signature { t1, t2, t3, c, responses: respond(&blinds, c, witnesses.into()) }
    }

    /// The key for `next`, the epoch that revoked someone else's `x`.
    pub(super) fn advance(&self, next: &PublicKey<C>, x: Scalar<C>) -> Self {
        Self { a: ((next.g - *self.a) * (*self.x - x).inverse()).into(), x: self.x.clone() }
    }
}
