//! The group's public file: the issuer's key, an expiry, each epoch's entry, and a signature on all.

use alloc::vec::Vec;

use super::linkable::{Evidence, JoinRequest};
use super::{AnySignature, BAD_ENTRY, OTHER_SCHEME, PublicKey, Scheme, Signature};
use crate::curve::{Element, Scalar};
use crate::encoding::take;
use crate::error::require;
use crate::file_header::{self, FileKind};
use crate::{Curve, Decode, Encode, Error, Name, Result, bls, hash};

encoded! {
    /// An epoch's key, and the x whose revocation began it. That is zero in epoch 0.
    pub(super) struct Entry<C> { pub(super) revoked: Scalar<C>, pub(super) key: PublicKey<C> }
}

/// A group file whose signature and current epoch have been checked. Anyone can make one, so it
/// must come from a trusted place, or match a [`Pin`].
#[derive(Clone, Debug)]
pub struct Group<'a, C: Curve> {
    issuer: [u8; 32],
    expires: u64,
    entries: Entries<'a>,
    current: PublicKey<C>,
}

/// All have one length, so a verifier decodes only those that it needs.
#[derive(Clone, Copy, Debug)]
struct Entries<'a> {
    bytes: &'a [u8],
    len: usize,
    last: u32,
}

pub(super) fn fingerprint<C: Curve>(issuer: &bls::PublicKey<C>) -> [u8; 32] {
    hash::bytes::<C, 32>("GROUP-ISSUER", framed![issuer])
}

pub(super) fn write<C: Curve>(
    issuer: &bls::SecretKey<C>,
    expires: u64,
    entries: &dyn Encode,
) -> Vec<u8> {
    let signed =
        joined![file_header::header::<C>(FileKind::Group), issuer.public_key(), expires, entries]
            .to_bytes();
    joined![&signed[..], issuer.sign(&signed[..])].to_bytes()
}

impl Entries<'_> {
    fn decode<C: Curve>(&self, epoch: u32) -> Result<Entry<C>> {
        let bytes = self.bytes.chunks(self.len).nth(epoch as usize);
        let entry = Entry::from_bytes(
            bytes.ok_or(Error::NewerEpoch { found: epoch, current: self.last })?,
        )?;
        require(entry.key.heading().2 == epoch, BAD_ENTRY).map(|()| entry)
    }

    fn checked<C: Curve>(&self, epoch: u32) -> Result<Entry<C>> {
        use PublicKey::{Bbs04, Linkable};
        let origin = self.decode::<C>(0)?;
        match &origin.key {
            Bbs04(key) => key.check_origin()?,
            Linkable(key) => key.check_origin()?,
        }
        let Some(before) = epoch.checked_sub(1) else { return Ok(origin) };
        let entry = self.decode(epoch)?;
        match (&entry.key, &origin.key, &self.decode(before)?.key) {
            (Bbs04(key), Bbs04(origin), Bbs04(before)) => {
                key.check_step(origin, before, entry.revoked)
            }
            (Linkable(key), Linkable(origin), Linkable(before)) => {
                key.check_step(origin, before, entry.revoked)
            }
            _ => Err(OTHER_SCHEME),
        }?;
        Ok(entry)
    }
}

impl<'a, C: Curve> Group<'a, C> {
    /// Reads and checks a group file, without a heap.
    pub fn from_file(bytes: &'a [u8]) -> Result<Self> {
        let body = &mut file_header::body::<C>(bytes, FileKind::Group)?;
        let issuer = bls::PublicKey::<C>::decode(body)?;
        let expires = u64::decode(body)?;
        let count = u32::decode(body)?;
        let all = take(body, body.len().saturating_sub(C::G1::LEN))?;
        let is_signed = bls::Signature::from_bytes(body)
            .and_then(|signature| issuer.verify(&bytes[..bytes.len() - body.len()], &signature));
        is_signed.or(Err(Error::BadProof("the group file's signature")))?;
        let len = all
            .len()
            .checked_div(count as usize)
            .filter(|&len| len > 0 && len * count as usize == all.len());
        let entries = Entries { bytes: all, len: len.ok_or(BAD_ENTRY)?, last: count - 1 };
        Ok(Self {
            issuer: fingerprint(&issuer),
            expires,
            entries,
            current: entries.checked(entries.last)?.key,
        })
    }

    /// The group's name.
    pub fn name(&self) -> &Name {
        self.current.heading().1
    }

    /// Its scheme.
    pub fn scheme(&self) -> Scheme {
        self.current.heading().0
    }

    /// Its issuer and its current epoch.
    pub fn pin(&self) -> Pin {
        Pin { issuer: self.issuer, epoch: self.entries.last }
    }

    /// The first instant at which this file is no longer valid.
    pub fn expires(&self) -> u64 {
        self.expires
    }

    pub(super) fn current(&self) -> &PublicKey<C> {
        &self.current
    }

    pub(super) fn entry(&self, epoch: u32) -> Result<Entry<C>> {
        self.entries.checked(epoch)
    }

    /// Checks that this file has not expired, and that a member signed `message` in its current epoch.
    pub fn verify(&self, message: &dyn Encode, signature: &Signature<C>, now: u64) -> Result {
        require(now < self.expires, Error::GroupExpired { ago: now.saturating_sub(self.expires) })?;
        let found = signature.epoch;
        let current = self.entries.last;
        self.pin().admits(Pin { issuer: signature.issuer, epoch: found })?;
        require(found == current, Error::NewerEpoch { found, current })?;
        match (&self.current, &signature.inner) {
            (PublicKey::Bbs04(key), AnySignature::Bbs04(signature)) => {
                key.verify(message, signature)
            }
            (PublicKey::Linkable(key), AnySignature::Linkable(signature)) => {
                key.verify(message, signature)
            }
            _ => Err(Error::BadSignature),
        }
    }

    /// Judges an opening of a signature from any epoch. See [`Evidence::judge`].
    pub fn judge<'e>(
        &self,
        message: &dyn Encode,
        signature: &Signature<C>,
        evidence: &'e Evidence<C>,
    ) -> Result<&'e JoinRequest<C>> {
        require(signature.issuer == self.issuer, Error::OtherGroup)?;
        let origin = self.entry(0)?.key;
        let then = self.entry(signature.epoch)?.key;
        evidence.judge(origin.linkable()?, then.linkable()?, message, signature.linkable()?)
    }
}

encoded! {
    /// What a verifier remembers of a group between updates.
    #[derive(Copy, PartialEq, Eq)]
    pub struct Pin {
        /// A hash of the key that signs the group's files.
        pub issuer: [u8; 32],
        /// The newest epoch seen.
        pub epoch: u32,
    }
}

impl Pin {
    /// Checks that `next` has the same issuer, and no older epoch. It should then replace this pin.
    pub fn admits(self, next: Self) -> Result {
        require(next.issuer == self.issuer, Error::OtherGroup)?;
        require(
            next.epoch >= self.epoch,
            Error::OlderEpoch { found: next.epoch, current: self.epoch },
        )
    }
}
