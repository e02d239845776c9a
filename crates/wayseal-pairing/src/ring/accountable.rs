//! Profile A. The signer encrypts its identity point to both authorities, shifts its key to match,
//! and proves that the plaintext is in the ring.

use alloc::vec::Vec;

use subtle::ConditionallySelectable;
use zeroize::Zeroizing;

use super::Parameters;
use super::message::Message;
use super::signer::Signer;
use crate::batch::Equation;
use crate::curve::{Point, Scalar, Table, sum_vartime};
use crate::error::require;
use crate::hash::{self, Framed};
use crate::secret::Nonces;
use crate::{Curve, Decode, Encode, Error, Result};

encoded! {
    /// C1 = ρ·P, C2 = Y + ρ·T, and W = s·C2.
    pub(super) struct Tag<C> { pub(super) c1: C::G1, pub(super) c2: C::G1, pub(super) w: C::G1 }
}

encoded! {
    /// One member's part of the proof.
    struct Branch<C> { challenge: u128, response: Scalar<C> }
}

/// For P and T.
pub(super) type Tables<C> = [Table<C>; 2];

impl<C: Curve> Tag<C> {
    fn challenge(&self, context: &[u8; 32], commitments: &[[C::G1; 2]]) -> u128 {
        let fields = framed![context, self.c1, self.c2, self.w, Framed(commitments.as_flattened())]
            .to_bytes();
        u128::from_be_bytes(hash::bytes::<C, 16>("RING-OR", &fields[..]))
    }

    /// The pairs that are ρ times P and T, for the signer.
    fn multiples(&self, member: C::G1) -> [C::G1; 2] {
        [self.c1, self.c2 - member]
    }
}

pub(super) fn sign<C: Curve>(signer: &Signer<C>, nonces: &mut Nonces) -> Vec<u8> {
    let [t, shifted] = signer.parameters.tracing;
    let rho = nonces.scalar();
    let tag = Tag {
        c1: C::G1::generator() * *rho,
        c2: *signer.point + t * *rho,
        w: *signer.key + shifted * *rho,
    };
    prove(signer, &tag, &rho, nonces)
}

/// Every member takes the same steps, so the signer's place does not show in the time.
pub(super) fn prove<C: Curve>(
    signer: &Signer<C>,
    tag: &Tag<C>,
    rho: &Scalar<C>,
    nonces: &mut Nonces,
) -> Vec<u8> {
    let bases = [C::G1::generator(), signer.parameters.tracing[0]];
    let mut drawn = Zeroizing::new(Vec::with_capacity(signer.members.len()));
    let mut commitments = Vec::new();
    for &(member, is_own) in &signer.members {
        let challenge =
            u128::conditional_select(&u128::from_be_bytes(nonces.bytes::<C, 16>()), &0, is_own);
        let response = *nonces.scalar();
        let multiples = tag.multiples(member);
        commitments.push([0, 1].map(|j| bases[j] * response - multiples[j] * challenge.into()));
        drawn.push((challenge, response));
    }
    let own = drawn
        .iter()
        .fold(tag.challenge(&signer.context, &commitments), |own, (other, _)| own ^ other);
    let branches =
        drawn.iter().zip(&signer.members).map(|(&(challenge, response), &(_, is_own))| {
            let added = u128::conditional_select(&0, &own, is_own);
            Branch { challenge: challenge ^ added, response: response + *rho * added.into() }
                .to_bytes()
        });
    tag.to_bytes().into_iter().chain(branches.flatten()).collect()
}

pub(super) fn equation_vartime<'p, C: Curve>(
    parameters: &'p Parameters<C>,
    message: &Message,
    members: &[C::G1],
    tables: Option<&Tables<C>>,
) -> Result<Equation<'p, C>> {
    let input = &mut &*message.signature;
    let bases = [C::G1::generator(), parameters.tracing[0]];
    let tag = Tag::<C>::decode(input)?;
    let mut challenges = 0;
    let mut commitments = Vec::new();
    for &member in members {
        let Branch { challenge, response } = Branch::<C>::decode(input)?;
        let multiples = tag.multiples(member);
        challenges ^= challenge;
        commitments.push([0, 1].map(|j| {
            let fixed = tables
                .map_or_else(|| bases[j] * response, |tables| tables[j].times_vartime(response));
            fixed - sum_vartime::<C, 1>([(challenge.into(), multiples[j])])
        }));
    }
    require(challenges == tag.challenge(&message.context, &commitments), Error::BadSignature)?;
    Ok(Equation {
        signature: tag.w,
        base: tag.c2,
        multiples: Vec::new(),
        key: &parameters.trc.master_g2,
    })
}
