//! One pseudonym's key, ready to sign for a ring.

use alloc::vec::Vec;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Draft, Parameters, Pseudonym};
use crate::declassify::declassify;
use crate::error::require;
use crate::{Curve, Error, Result};

encoded! {
    pub(super) struct Credential<C> { pub(super) pseudonym: Pseudonym, pub(super) key: Zeroizing<C::G1> }
}

/// What both profiles sign with.
pub(super) struct Signer<'a, C: Curve> {
    pub(super) parameters: &'a Parameters<C>,
    pub(super) context: [u8; 32],
    /// Each member's point, and whether it is ours.
    pub(super) members: Vec<(C::G1, Choice)>,
    pub(super) point: Zeroizing<C::G1>,
    pub(super) key: &'a C::G1,
}

impl<'a, C: Curve> Signer<'a, C> {
    pub(super) fn new(
        parameters: &'a Parameters<C>,
        own: &'a Credential<C>,
        draft: &Draft,
    ) -> Result<Self> {
        draft.check_form()?;
        let members: Vec<_> =
            draft.members().map(|it| (it.point::<C>(), it.pid.ct_eq(&own.pseudonym.pid))).collect();
        let mut point = Zeroizing::new(C::G1::default());
        members.iter().for_each(|(member, is_own)| point.conditional_assign(member, *is_own));
        let is_member =
            declassify(!point.ct_eq(&C::G1::default())) && draft.epoch == own.pseudonym.epoch;
        require(is_member, Error::Invalid("the signer is not in the ring"))?;
        Ok(Self { parameters, context: draft.context(parameters), members, point, key: &own.key })
    }
}
