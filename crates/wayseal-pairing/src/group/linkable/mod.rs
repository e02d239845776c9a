//! The group signatures with controllable linkability of Hwang et al.
//!
//! Only the member knows the secret z, so the issuer cannot frame a member before the judge. Join,
//! open, judge, link and revoke are derived here, and have no proof.

mod join;
mod opening;

pub use join::{Grant, JoinRequest, JoinSecret, Registration};
pub use opening::{Evidence, LinkerKey, OpenerKey};
use zeroize::Zeroizing;

use super::{BAD_ENTRY, BAD_GENERATORS, next_epoch, respond};
use crate::batch::is_signature;
use crate::curve::{Base, MultiplesVartime, Plain, Point, Scalar};
use crate::error::require;
use crate::secret::{Nonces, Secret, draw};
use crate::{Curve, Encode, Error, Name, Result, Rng, hash};

encoded! {
    /// The group's key in one epoch.
    pub struct PublicKey<C> {
        pub(super) name: Name,
        pub(super) epoch: u32,
        g: C::G1,
        issuer: C::G2,
        g1: C::G1,
        g2: C::G1,
        u: C::G1,
        w: C::G1,
        d: C::G1,
        q: C::G2,
    }
}

encoded! {
    /// Admits and revokes members.
    pub struct IssuerKey<C> { theta: Secret<C>, kappa: Secret<C> }
}

encoded! {
    /// A member's key for one epoch.
    pub struct MemberKey<C> { a: Zeroizing<C::G1>, pub(super) x: Secret<C>, y: Secret<C>, z: Secret<C> }
}

encoded! {
    /// D1, D2, D3, the challenge, and the responses for α, x, γ and y.
    pub struct Signature<C> {
        d1: C::G1,
        d2: C::G1,
        d3: C::G1,
        c: Scalar<C>,
        responses: super::Responses<C, 4>,
    }
}

/// Hashed, because an issuer who knew logarithms among them could frame a member.
fn generators<C: Curve>(name: &Name) -> [C::G1; 4] {
    ["g", "g1", "g2", "u"].map(|own| hash::point("CL-GEN", framed![name.as_str(), own]))
}

/// A new group, in epoch 0.
pub fn setup<C: Curve>(
    name: &Name,
    rng: Rng,
) -> (PublicKey<C>, IssuerKey<C>, OpenerKey<C>, LinkerKey<C>) {
    let [g, g1, g2, u] = generators::<C>(name);
    let [theta, eta, xi] = [(); 3].map(|()| draw(rng));
    let w = u * *eta;
    let d = u * *xi;
    let q = C::G2::generator();
    (
        PublicKey { name: name.clone(), epoch: 0, g, issuer: q * *theta, g1, g2, u, w, d, q },
        IssuerKey { theta, kappa: Scalar::from(1).into() },
        OpenerKey { eta, xi: xi.clone() },
        LinkerKey { point: (q * *xi).into() },
    )
}

impl<C: Curve> IssuerKey<C> {
    /// The next epoch's key, without the member who holds `x`.
    pub(super) fn revoke(&mut self, public: &PublicKey<C>, x: &Scalar<C>) -> Result<PublicKey<C>> {
        let epoch = next_epoch(public.epoch)?;
        let factor = Zeroizing::new((*self.theta + *x).inverse());
        let [g1, g2, u, w, d] = public.bases().map(|base| base * *factor);
        *self.kappa = *self.kappa * *factor;
        Ok(PublicKey { epoch, g1, g2, u, w, d, q: public.q * *factor, ..public.clone() })
    }
}

impl<C: Curve> PublicKey<C> {
    fn bases(&self) -> [C::G1; 5] {
        [self.g1, self.g2, self.u, self.w, self.d]
    }

    /// W + x·Q.
    fn issuer_plus(&self, x: &Scalar<C>) -> C::G2 {
        self.issuer + C::G2::generator() * *x
    }

    /// R1 and R3, then the two points that R2 pairs.
    #[inline(never)] // Its tables leave a controller's stack before the pairing.
    fn commitments<B: Base<C>>(
        &self,
        d: [C::G1; 3],
        c: Scalar<C>,
        s: &[Scalar<C>; 4],
    ) -> [C::G1; 4] {
        let [d1, d2, d3] = &d.map(B::new);
        let [g, g1, g2, u, w, d] = &[self.g, self.g1, self.g2, self.u, self.w, self.d].map(B::new);
        let [alpha, x, gamma, y] = *s;
        let sum = |terms: &[_]| B::sum::<4>(terms.iter().copied());
        [
            sum(&[(alpha, u), (-c, d1)]),
            sum(&[(y, g), (alpha, d), (-c, d3)]),
            sum(&[(x, d2), (-gamma, w), (y, g2), (-c, g1)]),
            sum(&[(c, d2), (-alpha, w)]),
        ]
    }

    /// The signer passes c = 0 and its nonces, and [`Plain`] to keep them secret.
    fn challenge<B: Base<C>>(
        &self,
        message: &dyn Encode,
        d @ [d1, d2, d3]: [C::G1; 3],
        c: Scalar<C>,
        s: &[Scalar<C>; 4],
    ) -> Scalar<C> {
        let [r1, r3, with_q, with_issuer] = self.commitments::<B>(d, c, s);
        let r2 = C::pair(&[(with_q, C::G2::generator()), (with_issuer, self.issuer)]);
        hash::scalar("CL-SIG", framed![self, message, framed![d1, d2, d3], framed![r1, r2, r3]])
    }

    /// Checks that some member signed `message` in this epoch.
    pub fn verify(&self, message: &dyn Encode, signature: &Signature<C>) -> Result {
        let Signature { d1, d2, d3, c, ref responses } = *signature;
        require(
            self.challenge::<MultiplesVartime<C>>(message, [d1, d2, d3], c, &responses.0) == c,
            Error::BadSignature,
        )
    }

    pub(super) fn check_origin(&self) -> Result {
        let is_hashed = [self.g, self.g1, self.g2, self.u] == generators::<C>(&self.name);
        require(is_hashed && self.q == C::G2::generator(), BAD_GENERATORS)
    }

    /// Checks that this key comes from `previous` by revoking `x`.
    pub(super) fn check_step(&self, origin: &Self, previous: &Self, x: Scalar<C>) -> Result {
        let is_same_group =
            (&self.name, self.g, self.issuer) == (&origin.name, origin.g, origin.issuer);
        let mut bases = self.bases().into_iter().zip(origin.bases());
        let is_scaled = bases.all(|(now, first)| is_signature::<C>(now, first, self.q));
        let follows = is_signature::<C>(previous.g1, self.g1, self.issuer_plus(&x));
        require(is_same_group && is_scaled && follows, BAD_ENTRY)
    }
}

impl<C: Curve> MemberKey<C> {
    /// Signs for the group, in constant time.
    pub fn sign(&self, public: &PublicKey<C>, message: &dyn Encode, rng: Rng) -> Signature<C> {
        let mut nonces = Nonces::new::<C>("CL", framed![self, public, message], rng);
        let alpha = nonces.scalar();
        let blinds = nonces.scalars();
        let d @ [d1, d2, d3] = [
            public.u * *alpha,
            *self.a + public.w * *alpha,
            public.g * *self.y + public.d * *alpha,
        ];
        let c = public.challenge::<Plain<C>>(message, d, Scalar::default(), &blinds);
        let witnesses = [*alpha, *self.x, *self.x * *alpha - *self.z, *self.y];
        Signature { d1, d2, d3, c, responses: respond(&blinds, c, witnesses.into()) }
    }

    /// (θ + x)·A in the epoch of `public`.
    fn certified(&self, public: &PublicKey<C>) -> C::G1 {
        public.g1 - public.g2 * *self.y - public.w * *self.z
    }

    /// The key for `next`, the epoch that revoked someone else's `x`.
    pub(super) fn advance(&self, next: &PublicKey<C>, x: Scalar<C>) -> Self {
        Self {
            a: ((self.certified(next) - *self.a) * (*self.x - x).inverse()).into(),
            ..self.clone()
        }
    }
}
