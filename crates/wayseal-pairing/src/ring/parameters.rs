//! The public parameters, which both authorities contribute to.

use crate::batch::is_signature;
use crate::curve::{Point, Scalar};
use crate::error::require;
use crate::proof::{Proof, Statement};
use crate::{Curve, Decode, Encode, EpochLength, Error, Name, Result, Rng, bls, hash};

pub(super) const TRC: &str = "TRC";
pub(super) const LEA: &str = "LEA";

encoded! {
    /// t·P and t·PK1, with a proof that stops one authority from cancelling the other's. No tracing
    /// key is ever published in G2, where it would let anyone trace.
    pub(super) struct TracingKey<C> { pub(super) point: C::G1, shifted: C::G1, proof: Proof<C> }
}

fn possession<'a, C: Curve>(
    role: &'a &str,
    master: C::G1,
    multiples: [C::G1; 2],
) -> Statement<'a, C, 2> {
    Statement { label: "RING-POP", context: role, bases: [C::G1::generator(), master], multiples }
}

impl<C: Curve> TracingKey<C> {
    pub(super) fn new(role: &str, master: C::G1, secret: &Scalar<C>, rng: Rng) -> Self {
        let point = C::G1::generator() * *secret;
        let shifted = master * *secret;
        Self {
            point,
            shifted,
            proof: possession(&role, master, [point, shifted]).prove(secret, rng),
        }
    }

    fn is_proven(&self, role: &str, master: C::G1) -> bool {
        possession(&role, master, [self.point, self.shifted]).holds(&self.proof)
    }
}

encoded! {
    /// The regulation centre's half of the parameters.
    pub struct Offer<C> {
        pub(crate) name: Name,
        pub(crate) epoch_length: EpochLength,
        pub(super) master_g1: C::G1,
        pub(super) master_g2: C::G2,
        pub(super) list_key: bls::PublicKey<C>,
        pub(super) tracing: TracingKey<C>,
    }
}

/// The public parameters, checked. They must come from a trusted place.
#[derive(Clone)]
pub struct Parameters<C: Curve> {
    pub(crate) trc: Offer<C>,
    pub(super) lea: TracingKey<C>,
    /// T and T' = s·T.
    pub(super) tracing: [C::G1; 2],
    pub(crate) digest: [u8; 32],
}

impl<C: Curve> Parameters<C> {
    pub(super) fn new(trc: Offer<C>, lea: TracingKey<C>) -> Result<Self> {
        let Offer { master_g1, master_g2, tracing: ref own, .. } = trc;
        let tracing = [lea.point + own.point, lea.shifted + own.shifted];
        let is_sound = is_signature::<C>(master_g1, C::G1::generator(), master_g2)
            && own.is_proven(TRC, master_g1)
            && lea.is_proven(LEA, master_g1)
            && tracing[0] != C::G1::default();
        require(is_sound, Error::BadProof("an authority's key"))?;
        let digest = hash::bytes::<C, 32>(
            "RING-PP",
            framed![master_g1, master_g2, lea.point, own.point, tracing[1]],
        );
        Ok(Self { trc, lea, tracing, digest })
    }

    /// How long a pseudonym lasts.
    pub fn epoch_length(&self) -> EpochLength {
        self.trc.epoch_length
    }
}

impl<C: Curve> Encode for Parameters<C> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        joined![self.trc, self.lea].encode(out);
    }
}

impl<C: Curve> Decode for Parameters<C> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        Self::new(Offer::decode(input)?, TracingKey::decode(input)?)
    }
}
