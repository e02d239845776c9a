//! A member of a group of either scheme.

use super::linkable::{Grant, JoinRequest, JoinSecret};
use super::{
    AnySignature, Group, Invitation, OTHER_SCHEME, Pin, PublicKey, Signature, bbs04, linkable,
};
use crate::error::require;
use crate::{Curve, Encode, Error, Result, Rng, bls};

encoded_choice! {
    pub(super) enum MemberKey<C> { Bbs04(bbs04::MemberKey<C>) = 1, Linkable(linkable::MemberKey<C>) = 2 }
}

encoded! {
    /// A member's key, with the group and the epoch that it is for.
    pub struct Member<C> { pub(crate) pin: Pin, pub(super) key: MemberKey<C> }
}

impl<C: Curve> Member<C> {
    /// The first step of joining a linkable group. `identity` is the member's long-term key.
    pub fn request(
        group: &Group<C>,
        invitation: &Invitation<C>,
        identity: &bls::SecretKey<C>,
        rng: Rng,
    ) -> Result<(JoinSecret<C>, JoinRequest<C>)> {
        require(
            identity.public_key() == invitation.identity,
            Error::Invalid("the invitation is for another long-term key"),
        )?;
        Ok(JoinSecret::request(group.entry(0)?.key.linkable()?, invitation, identity, rng))
    }

    /// The last step, with the issuer's answer.
    pub fn accept(group: &Group<C>, secret: &JoinSecret<C>, grant: &Grant<C>) -> Result<Self> {
        let key = secret.accept(group.entry(grant.epoch)?.key.linkable()?, grant)?;
        Ok(Self { pin: Pin { epoch: grant.epoch, ..group.pin() }, key: MemberKey::Linkable(key) })
    }

    /// Brings the key to the group's current epoch, checking each revocation entry on the way.
    pub fn catch_up(&mut self, group: &Group<C>) -> Result {
        let found = self.pin.epoch;
        let current = group.pin().epoch;
        require(self.pin.issuer == group.pin().issuer, Error::OtherGroup)?;
        require(found <= current, Error::NewerEpoch { found, current })?;
        while self.pin.epoch < current {
            let entry = group.entry(self.pin.epoch + 1)?;
            let x = entry.revoked;
            self.key = match (&self.key, &entry.key) {
                (MemberKey::Bbs04(key), PublicKey::Bbs04(next)) if *key.x != x => {
                    MemberKey::Bbs04(key.advance(next, x))
                }
                (MemberKey::Linkable(key), PublicKey::Linkable(next)) if *key.x != x => {
                    MemberKey::Linkable(key.advance(next, x))
                }
                _ => return Err(Error::Revoked("this member's key")),
            };
            self.pin.epoch += 1;
        }
        Ok(())
    }

    /// Catches up, and signs in the group's current epoch.
    pub fn sign(
        &mut self,
        group: &Group<C>,
        message: &dyn Encode,
        rng: Rng,
    ) -> Result<Signature<C>> {
        self.catch_up(group)?;
        let inner = match (&self.key, group.current()) {
            (MemberKey::Bbs04(key), PublicKey::Bbs04(public)) => {
                AnySignature::Bbs04(key.sign(public, message, rng))
            }
            (MemberKey::Linkable(key), PublicKey::Linkable(public)) => {
                AnySignature::Linkable(key.sign(public, message, rng))
            }
            _ => return Err(OTHER_SCHEME),
        };
        Ok(Signature { issuer: self.pin.issuer, epoch: self.pin.epoch, inner })
    }
}
