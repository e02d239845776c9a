//! The issuer, the opener and the linker in one, as a manufacturer runs them.

use alloc::vec;
use alloc::vec::Vec;

use super::linkable::{Evidence, Grant, JoinRequest, JoinSecret, Registration};
use super::member::MemberKey;
use super::published::{self, Entry};
use super::{
    AnySignature, Invitation, Member, NOT_LINKABLE, OTHER_SCHEME, Pin, PublicKey, Scheme,
    Signature, bbs04, linkable,
};
use crate::curve::Scalar;
use crate::encoding::Counted;
use crate::error::require;
use crate::secret::Secret;
use crate::{Curve, Encode, Error, Name, Result, Rng, bls, random};

encoded! {
    struct Bbs04Roles<C> { issuer: bbs04::IssuerKey<C>, opener: bbs04::OpenerKey<C> }
}

encoded! {
    struct LinkableRoles<C> {
        issuer: linkable::IssuerKey<C>,
        opener: linkable::OpenerKey<C>,
        linker: linkable::LinkerKey<C>,
    }
}

encoded_choice! {
    #[allow(clippy::large_enum_variant)]
    enum Roles<C> { Bbs04(Bbs04Roles<C>) = 1, Linkable(LinkableRoles<C>) = 2 }
}

encoded! {
    /// All of a group's secrets, and its epochs.
    pub struct Manager<C> { signer: bls::SecretKey<C>, roles: Roles<C>, entries: Counted<Entry<C>> }
}

encoded! {
    struct Issued<C> { x: Secret<C> }
}

encoded_choice! {
    #[allow(clippy::large_enum_variant)]
    enum Details<C> { Bbs04(Issued<C>) = 1, Linkable(Registration<C>) = 2 }
}

encoded! {
    /// What the manager must keep of each key that it issues. It is secret.
    pub struct Record<C> { member: Name, details: Details<C> }
}

/// Who signed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opening<C: Curve> {
    /// The member.
    pub member: Name,
    /// For a judge, if the scheme is linkable.
    pub evidence: Option<Evidence<C>>,
}

impl<C: Curve> Record<C> {
    /// Whose key it is.
    pub fn member(&self) -> &Name {
        &self.member
    }

    fn x(&self) -> &Scalar<C> {
        match &self.details {
            Details::Bbs04(issued) => &issued.x,
            Details::Linkable(entry) => &entry.x,
        }
    }
}

impl<C: Curve> Manager<C> {
    /// Founds a group.
    pub fn found(name: &Name, scheme: Scheme, rng: Rng) -> Self {
        let (key, roles) = match scheme {
            Scheme::Bbs04 => {
                let (key, issuer, opener) = bbs04::setup(name, rng);
                (PublicKey::Bbs04(key), Roles::Bbs04(Bbs04Roles { issuer, opener }))
            }
            Scheme::Linkable => {
                let (key, issuer, opener, linker) = linkable::setup(name, rng);
                (
                    PublicKey::Linkable(key),
                    Roles::Linkable(LinkableRoles { issuer, opener, linker }),
                )
            }
        };
        let entries = Counted(vec![Entry { revoked: Scalar::default(), key }]);
        Self { signer: bls::SecretKey::generate(rng), roles, entries }
    }

    /// The group's public file, valid until `expires`.
    pub fn publish(&self, expires: u64) -> Vec<u8> {
        published::write(&self.signer, expires, &self.entries)
    }

    /// The issuer, and the current epoch.
    pub fn pin(&self) -> Pin {
        let epoch = (self.entries.0.len() as u32).saturating_sub(1);
        Pin { issuer: published::fingerprint(&self.signer.public_key()), epoch }
    }

    fn key(&self, epoch: u32) -> Result<&PublicKey<C>> {
        let entry = self.entries.0.get(epoch as usize);
        Ok(&entry.ok_or_else(|| Error::NewerEpoch { found: epoch, current: self.pin().epoch })?.key)
    }

    fn key_for(&self, signature: &Signature<C>) -> Result<&PublicKey<C>> {
        require(signature.issuer == self.pin().issuer, Error::OtherGroup)?;
        self.key(signature.epoch)
    }

    fn linkable(&self) -> Result<&LinkableRoles<C>> {
        if let Roles::Linkable(roles) = &self.roles { Ok(roles) } else { Err(NOT_LINKABLE) }
    }

    /// Makes a member's key in one step. The manager sees all of it, so an opening proves nothing.
    pub fn enrol(&self, member: &Name, rng: Rng) -> Result<(Member<C>, Record<C>)> {
        let pin = self.pin();
        let (key, record) = match (&self.roles, self.key(pin.epoch)?) {
            (Roles::Bbs04(roles), PublicKey::Bbs04(public)) => {
                let key = roles.issuer.issue(public, rng);
                let details = Details::Bbs04(Issued { x: key.x.clone() });
                (MemberKey::Bbs04(key), Record { member: member.clone(), details })
            }
            (_, public) => {
                let identity = bls::SecretKey::generate(rng);
                let invitation = self.invite(member, identity.public_key(), rng)?;
                let (secret, request) =
                    JoinSecret::request(self.key(0)?.linkable()?, &invitation, &identity, rng);
                let (grant, record) = self.admit(&request, rng)?;
                (MemberKey::Linkable(secret.accept(public.linkable()?, &grant)?), record)
            }
        };
        Ok((Member { pin, key }, record))
    }

    /// The first step of a join that keeps the member's secret from the manager.
    pub fn invite(
        &self,
        member: &Name,
        identity: bls::PublicKey<C>,
        rng: Rng,
    ) -> Result<Invitation<C>> {
        self.linkable().map(|_| Invitation { member: member.clone(), nonce: random(rng), identity })
    }

    /// Answers a request. The caller checks that its invitation is open, and closes it.
    pub fn admit(&self, request: &JoinRequest<C>, rng: Rng) -> Result<(Grant<C>, Record<C>)> {
        let origin = self.key(0)?.linkable()?;
        let current = self.key(self.pin().epoch)?.linkable()?;
        let (grant, entry) = self.linkable()?.issuer.admit(origin, current, request, rng)?;
        Ok((
            grant,
            Record { member: request.invitation.member.clone(), details: Details::Linkable(entry) },
        ))
    }

    /// The first epoch without this key, if it is revoked.
    pub fn revoked_from(&self, record: &Record<C>) -> Option<u32> {
        self.entries.0.iter().position(|entry| entry.revoked == *record.x()).map(|it| it as u32)
    }

    /// Starts a new epoch without this key, unless it is revoked already.
    pub fn revoke(&mut self, record: &Record<C>) -> Result {
        if self.revoked_from(record).is_some() {
            return Ok(());
        }
        let revoked = *record.x();
        let current = self.key(self.pin().epoch)?.clone();
        let key = match (&mut self.roles, &current) {
            (Roles::Bbs04(roles), PublicKey::Bbs04(key)) => {
                PublicKey::Bbs04(roles.issuer.revoke(key, &revoked)?)
            }
            (Roles::Linkable(roles), PublicKey::Linkable(key)) => {
                PublicKey::Linkable(roles.issuer.revoke(key, &revoked)?)
            }
            _ => return Err(OTHER_SCHEME),
        };
        self.entries.0.push(Entry { revoked, key });
        Ok(())
    }

    /// Verifies a signature from any epoch, and finds its signer. Once a member is revoked, anyone
    /// can sign as it in earlier epochs of a `bbs04` group.
    pub fn open(
        &self,
        message: &dyn Encode,
        signature: &Signature<C>,
        records: &[Record<C>],
        rng: Rng,
    ) -> Result<Opening<C>> {
        match (&self.roles, self.key_for(signature)?, &signature.inner) {
            (Roles::Bbs04(roles), PublicKey::Bbs04(key), AnySignature::Bbs04(signature)) => {
                let credential = roles.opener.open(key, message, signature)?;
                let record =
                    records.iter().find(|it| roles.issuer.credential(key, it.x()) == credential);
                Ok(Opening {
                    member: record.ok_or(Error::Untraceable)?.member.clone(),
                    evidence: None,
                })
            }
            (
                Roles::Linkable(roles),
                PublicKey::Linkable(key),
                AnySignature::Linkable(signature),
            ) => {
                let entries = records.iter().filter_map(|record| match &record.details {
                    Details::Linkable(entry) => Some(entry),
                    Details::Bbs04(_) => None,
                });
                let evidence = roles.opener.open(
                    [self.key(0)?.linkable()?, key],
                    message,
                    signature,
                    entries,
                    rng,
                )?;
                Ok(Opening {
                    member: evidence.entry.request.invitation.member.clone(),
                    evidence: Some(evidence),
                })
            }
            _ => Err(Error::BadSignature),
        }
    }

    /// Verifies two signatures, and tells whether one key made both. It refuses an epoch that has
    /// ended, in which anyone can forge a signature that links to a member.
    pub fn link(&self, signed: [(&dyn Encode, &Signature<C>); 2]) -> Result<bool> {
        let [first, second] = signed.map(|(message, signature)| {
            self.pin().admits(Pin { issuer: signature.issuer, epoch: signature.epoch })?;
            self.linkable()?.linker.tag(
                self.key_for(signature)?.linkable()?,
                message,
                signature.linkable()?,
            )
        });
        Ok(first? == second?)
    }
}
