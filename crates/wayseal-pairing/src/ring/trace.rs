//! Unmasking a sender. Each authority first verifies the signature, whatever its age.

use alloc::vec::Vec;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::message::Message;
use super::{Lea, Parameters, Profile, Pseudonym, Trc, accountable, hsm};
use crate::curve::{Point, Scalar};
use crate::declassify::declassify;
use crate::error::require;
use crate::proof::{Proof, Statement};
use crate::{Curve, Decode, Error, Result, Rng};

encoded! {
    /// t·C1, and the proof that t is the authority's.
    struct Decryption<C> { point: C::G1, proof: Proof<C> }
}

encoded_choice! {
    enum Opening<C> { A(Decryption<C>) = b'A', H(Zeroizing<[u8; 32]>) = b'H' }
}

encoded! {
    /// One authority's part in tracing one message.
    pub struct Share<C> { pub(crate) context: [u8; 32], opening: Opening<C> }
}

const BAD_SHARE: Error = Error::BadProof("the tracing share");

/// A message whose signature holds.
struct Case<'a, C: Curve> {
    message: Message<'a>,
    members: Vec<C::G1>,
    c1: C::G1,
}

impl<'a, C: Curve> Case<'a, C> {
    fn open(parameters: &Parameters<C>, bytes: &'a [u8]) -> Result<Self> {
        let message = Message::parse(parameters, bytes)?;
        let members: Vec<_> = message.claims.members().map(Pseudonym::point::<C>).collect();
        require(message.equation(parameters, &members, None)?.holds(), Error::BadSignature)?;
        Ok(Self { c1: C::G1::decode(&mut &*message.signature)?, message, members })
    }

    fn statement(&self, key: C::G1, share: C::G1) -> Statement<'_, C, 2> {
        let bases = [C::G1::generator(), self.c1];
        Statement {
            label: "RING-SHARE",
            context: &self.message.context,
            bases,
            multiples: [key, share],
        }
    }

    fn share(&self, secret: &Scalar<C>, rng: Rng) -> Share<C> {
        let context = self.message.context;
        let point = self.c1 * *secret;
        let opening = match self.message.claims.profile {
            Profile::A => {
                let proof = self.statement(C::G1::generator() * *secret, point).prove(secret, rng);
                Opening::A(Decryption { point, proof })
            }
            Profile::H => Opening::H(hsm::unlock::<C>(&context, self.c1, point)),
        };
        Share { context, opening }
    }

    fn decryption(&self, key: C::G1, share: &Share<C>) -> Result<C::G1> {
        match &share.opening {
            Opening::A(Decryption { point, proof }) if self.statement(key, *point).holds(proof) => {
                Ok(*point)
            }
            _ => Err(BAD_SHARE),
        }
    }

    fn combine(
        &self,
        parameters: &Parameters<C>,
        lea: &Share<C>,
        trc: &Share<C>,
    ) -> Result<Pseudonym> {
        let mask = self.decryption(parameters.lea.point, lea)?
            + self.decryption(parameters.trc.tracing.point, trc)?;
        let plain = accountable::Tag::<C>::decode(&mut &*self.message.signature)?.c2 - mask;
        let mut members = self.message.claims.members().zip(&self.members);
        members
            .find(|(_, point)| **point == plain)
            .map(|(member, _)| member)
            .ok_or(Error::Untraceable)
    }

    fn only_profile_a(self) -> Result<Self> {
        let hint = Error::Invalid(
            "in profile H, law enforcement alone has a share, and the regulation centre traces with it",
        );
        require(self.message.claims.profile == Profile::A, hint).map(|()| self)
    }
}

impl<C: Curve> Lea<C> {
    /// Consents to tracing this one message.
    pub fn share(&self, parameters: &Parameters<C>, message: &[u8], rng: Rng) -> Result<Share<C>> {
        self.check(parameters)?;
        Ok(Case::open(parameters, message)?.share(&self.tracing, rng))
    }
}

impl<C: Curve> Trc<C> {
    /// Its share for a message of profile A. See [`Parameters::combine`].
    pub fn share(&self, parameters: &Parameters<C>, message: &[u8], rng: Rng) -> Result<Share<C>> {
        self.check(parameters)?;
        Ok(Case::open(parameters, message)?.only_profile_a()?.share(&self.tracing, rng))
    }

    /// The signer's pseudonym, given law enforcement's share.
    pub fn trace(
        &self,
        parameters: &Parameters<C>,
        message: &[u8],
        lea: &Share<C>,
        rng: Rng,
    ) -> Result<Pseudonym> {
        self.check(parameters)?;
        let case = Case::open(parameters, message)?;
        require(lea.context == case.message.context, BAD_SHARE)?;
        match (&lea.opening, case.message.claims.profile) {
            (Opening::H(unlock), Profile::H) => {
                let tag = hsm::Tag::<C>::decode(&mut &*case.message.signature)?;
                let is_signer = |it: &Pseudonym| {
                    declassify(hsm::tau::<C>(unlock, &self.key_of(*it).key).ct_eq(&tag.tau))
                };
                case.message.claims.members().find(is_signer).ok_or(Error::Untraceable)
            }
            (_, Profile::H) => Err(BAD_SHARE),
            (_, Profile::A) => case.combine(parameters, lea, &case.share(&self.tracing, rng)),
        }
    }
}

impl<C: Curve> Parameters<C> {
    /// The signer's pseudonym in profile A, from both shares. It needs no secret, so a third party
    /// can check a trace.
    pub fn combine(&self, message: &[u8], lea: &Share<C>, trc: &Share<C>) -> Result<Pseudonym> {
        Case::open(self, message)?.only_profile_a()?.combine(self, lea, trc)
    }
}
