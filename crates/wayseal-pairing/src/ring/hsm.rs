//! Profile H: the Chow–Yiu–Hui ring signature, with a tag that only the signer's key can make.

use alloc::vec::Vec;

use subtle::ConditionallySelectable;
use zeroize::Zeroizing;

use super::Parameters;
use super::message::Message;
use super::signer::Signer;
use crate::batch::Equation;
use crate::curve::{Point, Scalar};
use crate::secret::Nonces;
use crate::{Curve, Decode, Encode, Result, hash};

encoded! {
    /// C1 = ρ·P and τ. W and the U_i follow it.
    pub(super) struct Tag<C> { pub(super) c1: C::G1, pub(super) tau: [u8; 16] }
}

/// κ, from ρ·T_L. It opens this one message, where the point would open any with the same C1.
pub(super) fn unlock<C: Curve>(
    context: &[u8; 32],
    c1: C::G1,
    shared: C::G1,
) -> Zeroizing<[u8; 32]> {
    hash::key::<C>("RING-UNLOCK", framed![context, c1, Zeroizing::new(shared)])
}

pub(super) fn tau<C: Curve>(unlock: &[u8; 32], key: &C::G1) -> [u8; 16] {
    hash::bytes::<C, 16>("RING-TAG", framed![unlock, key])
}

impl<C: Curve> Tag<C> {
    /// The function from U_i to h_i.
    fn challenges(&self, context: &[u8; 32]) -> impl Fn(C::G1) -> Scalar<C> + use<C> {
        let shared = framed![context, self.c1, self.tau].to_bytes();
        move |commitment| hash::scalar("RING-H", framed![&shared[..], commitment])
    }
}

pub(super) fn sign<C: Curve>(signer: &Signer<C>, nonces: &mut Nonces) -> Vec<u8> {
    let rho = nonces.scalar();
    let c1 = C::G1::generator() * *rho;
    let unlock = unlock::<C>(&signer.context, c1, signer.parameters.lea.point * *rho);
    sign_tag(signer, &Tag { c1, tau: tau::<C>(&unlock, signer.key) }, nonces)
}

/// Every member takes the same steps, so the signer's place does not show in the time.
pub(super) fn sign_tag<C: Curve>(signer: &Signer<C>, tag: &Tag<C>, nonces: &mut Nonces) -> Vec<u8> {
    let challenge = tag.challenges(&signer.context);
    let r = nonces.scalar();
    let mut own = *signer.point * *r;
    let mut commitments = Zeroizing::new(Vec::with_capacity(signer.members.len()));
    for &(member, is_own) in &signer.members {
        let commitment = C::G1::generator() * *nonces.scalar();
        own = C::G1::conditional_select(
            &(own - commitment - member * challenge(commitment)),
            &own,
            is_own,
        );
        commitments.push(commitment);
    }
    let commitments = commitments.iter().zip(&signer.members);
    let commitments = commitments.flat_map(|(drawn, &(_, is_own))| {
        C::G1::conditional_select(drawn, &own, is_own).to_bytes()
    });
    joined![tag, *signer.key * (*r + challenge(own))]
        .to_bytes()
        .into_iter()
        .chain(commitments)
        .collect()
}

pub(super) fn equation<'p, C: Curve>(
    parameters: &'p Parameters<C>,
    message: &Message,
    members: &[C::G1],
) -> Result<Equation<'p, C>> {
    let input = &mut &*message.signature;
    let challenge = Tag::<C>::decode(input)?.challenges(&message.context);
    let signature = C::G1::decode(input)?;
    let mut equation = Equation {
        signature,
        base: C::G1::default(),
        multiples: Vec::new(),
        key: &parameters.trc.master_g2,
    };
    for &member in members {
        let commitment = C::G1::decode(input)?;
        equation.base = equation.base + commitment;
        equation.multiples.push((challenge(commitment), member));
    }
    Ok(equation)
}
