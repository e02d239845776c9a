//! Opening, judging and linking. `origin` is the key of epoch 0, and `public` that of the signature's.

use zeroize::Zeroizing;

use super::{JoinRequest, PublicKey, Registration, Signature};
use crate::curve::{Point, cancel};
use crate::error::require;
use crate::proof::{Proof, Statement};
use crate::secret::Secret;
use crate::{Curve, Encode, Error, Result, Rng};

encoded! {
    /// Finds who signed, and proves it.
    pub struct OpenerKey<C> { pub(super) eta: Secret<C>, pub(super) xi: Secret<C> }
}

encoded! {
    /// Tells whether two signatures are by one member, and not by whom.
    pub struct LinkerKey<C> { pub(super) point: Zeroizing<C::G2> }
}

encoded! {
    /// An opening that anyone can judge.
    pub struct Evidence<C> { pub(crate) entry: Registration<C>, mask: C::G1, proof: Proof<C> }
}

fn statement<'a, C: Curve>(
    public: &PublicKey<C>,
    context: &'a dyn Encode,
    d1: C::G1,
    mask: C::G1,
) -> Statement<'a, C, 2> {
    Statement { label: "CL-OPEN", context, bases: [public.u, d1], multiples: [public.w, mask] }
}

impl<C: Curve> Registration<C> {
    /// Whether `a` is this member's A in the epoch of `public`.
    fn fits(&self, origin: &PublicKey<C>, public: &PublicKey<C>, a: C::G1) -> bool {
        cancel::<C>(&[(-a, public.issuer_plus(&self.x)), (self.certified(origin), public.q)])
    }
}

impl<C: Curve> OpenerKey<C> {
    /// Verifies, and finds the signer among `entries`. The tag alone is not enough: an earlier
    /// opening shows a member's y, which a revocation entry lets anyone sign with.
    pub fn open<'a>(
        &self,
        [origin, public]: [&PublicKey<C>; 2],
        message: &dyn Encode,
        signature: &Signature<C>,
        mut entries: impl Iterator<Item = &'a Registration<C>>,
        rng: Rng,
    ) -> Result<Evidence<C>> {
        public.verify(message, signature)?;
        let tag = signature.d3 - signature.d1 * *self.xi;
        let mask = signature.d1 * *self.eta;
        let is_signer = |entry: &&Registration<C>| {
            entry.tag == tag && entry.fits(origin, public, signature.d2 - mask)
        };
        let entry = entries.find(is_signer).ok_or(Error::Untraceable)?.clone();
        let proof = statement(public, &framed![public, message, signature], signature.d1, mask)
            .prove(&self.eta, rng);
        Ok(Evidence { entry, mask, proof })
    }
}

impl<C: Curve> Evidence<C> {
    /// The join request of the member who made this signature. It names a person only if its
    /// long-term key is known to be theirs.
    pub fn judge(
        &self,
        origin: &PublicKey<C>,
        public: &PublicKey<C>,
        message: &dyn Encode,
        signature: &Signature<C>,
    ) -> Result<&JoinRequest<C>> {
        let Self { entry, mask, proof } = self;
        public.verify(message, signature)?;
        entry.request.check(origin)?;
        let is_proven =
            statement(public, &framed![public, message, signature], signature.d1, *mask)
                .holds(proof)
                && entry.fits(origin, public, signature.d2 - *mask);
        require(is_proven, Error::BadProof("the opening")).map(|()| &entry.request)
    }
}

impl<C: Curve> LinkerKey<C> {
    /// Verifies, and gives a value that is the same for all of one member's signatures in all
    /// epochs. An issuer can make two members share one, so a link is not evidence.
    pub fn tag(
        &self,
        public: &PublicKey<C>,
        message: &dyn Encode,
        signature: &Signature<C>,
    ) -> Result<C::Gt> {
        public.verify(message, signature)?;
        Ok(C::pair(&[(signature.d3, C::G2::generator()), (-signature.d1, *self.point)]))
    }
}
