//! A Schnorr proof that points are one secret multiple of their bases.

use crate::curve::Scalar;
use crate::hash::{self, Framed};
use crate::secret::Nonces;
use crate::{Curve, Encode, Rng};

encoded! {
    pub(crate) struct Proof<C> { challenge: Scalar<C>, response: Scalar<C> }
}

/// `multiples[j]` is the secret times `bases[j]`.
pub(crate) struct Statement<'a, C: Curve, const N: usize> {
    pub(crate) label: &'static str,
    pub(crate) context: &'a dyn Encode,
    pub(crate) bases: [C::G1; N],
    pub(crate) multiples: [C::G1; N],
}

impl<C: Curve, const N: usize> Statement<'_, C, N> {
    fn challenge(&self, commitments: [C::G1; N]) -> Scalar<C> {
        let bases = Framed(&self.bases);
        let multiples = Framed(&self.multiples);
        hash::scalar(self.label, framed![self.context, bases, multiples, Framed(&commitments)])
    }

    pub(crate) fn prove(&self, secret: &Scalar<C>, rng: Rng) -> Proof<C> {
        let input = self.challenge(self.bases);
        let nonce = Nonces::new::<C>(self.label, framed![secret, input], rng).scalar();
        let challenge = self.challenge(self.bases.map(|base| base * *nonce));
        Proof { challenge, response: *nonce + challenge * *secret }
    }

    pub(crate) fn holds(&self, Proof { challenge, response }: &Proof<C>) -> bool {
        let commitment = |j: usize| self.bases[j] * *response - self.multiples[j] * *challenge;
        self.challenge(core::array::from_fn(commitment)) == *challenge
    }
}
