//! The pseudonym revocation list.

use alloc::vec::Vec;

use super::{Parameters, Pid};
use crate::encoding::Counted;
use crate::error::require;
use crate::freshness::WINDOW;
use crate::{Curve, Encode, Error, Result, bls};

encoded! {
    pub(crate) struct Content { pub(crate) number: u64, pub(crate) issued: u64, pub(crate) pids: Counted<Pid> }
}

encoded! {
    /// A revocation list as it is sent.
    pub struct SignedList<C> { pub(crate) content: Content, signature: bls::Signature<C> }
}

/// How long a list vouches for those that it does not name: a day.
const LIFETIME: u64 = 86_400_000_000;

impl Content {
    pub(crate) fn expires(&self) -> u64 {
        self.issued.saturating_add(LIFETIME)
    }
}

impl<C: Curve> Parameters<C> {
    /// The first epoch whose revoked pids are on a list that is issued at `now`. A message stays
    /// fresh for a while after its epoch.
    pub fn first_listed_epoch(&self, now: u64) -> u32 {
        self.epoch_length().epoch_at(now.saturating_sub(WINDOW))
    }
}

/// A revocation list whose signature has been checked.
#[derive(Clone, Debug)]
pub struct RevocationList(Content);

fn message<C: Curve>(parameters: &Parameters<C>, content: &Content) -> Vec<u8> {
    framed!["V2X-V1-PRL", parameters.digest, content].to_bytes()
}

impl<C: Curve> SignedList<C> {
    pub(super) fn sign(
        key: &bls::SecretKey<C>,
        parameters: &Parameters<C>,
        number: u64,
        now: u64,
        mut pids: Vec<Pid>,
    ) -> Self {
        pids.sort_unstable();
        let content = Content { number, issued: now, pids: Counted(pids) };
        Self { signature: key.sign(&message(parameters, &content)[..]), content }
    }

    /// Checks that the regulation centre of `parameters` signed it.
    pub fn verify(self, parameters: &Parameters<C>) -> Result<RevocationList> {
        let is_signed = parameters
            .trc
            .list_key
            .verify(&message(parameters, &self.content)[..], &self.signature)
            .is_ok();
        require(
            is_signed && self.content.pids.0.is_sorted(),
            Error::BadProof("the revocation list"),
        )?;
        Ok(RevocationList(self.content))
    }
}

impl RevocationList {
    /// For going without a list: it names nobody, and never expires.
    pub fn unchecked() -> Self {
        Self(Content { number: 0, issued: u64::MAX, pids: Counted(Vec::new()) })
    }

    /// Fails unless a pid of `epoch` that it does not name was free of revocation a day before `now`.
    pub(super) fn check_covers<C: Curve>(
        &self,
        parameters: &Parameters<C>,
        epoch: u32,
        now: u64,
    ) -> Result {
        require(
            now < self.0.expires(),
            Error::RevocationUnknown("the list has expired; get a new one"),
        )?;
        require(
            self.number() == 0 || epoch >= parameters.first_listed_epoch(self.0.issued),
            Error::RevocationUnknown(
                "the list is from a later epoch, and leaves out the pids of this one",
            ),
        )
    }

    /// Whether it names this pid.
    pub fn names(&self, pid: &Pid) -> bool {
        self.0.pids.0.binary_search(pid).is_ok()
    }

    /// The centre gives each new list a higher one.
    pub fn number(&self) -> u64 {
        self.0.number
    }

    /// Fails if it is older than the list with the number `current`.
    pub fn check_follows(&self, current: u64) -> Result {
        require(self.number() >= current, Error::OlderList { found: self.number(), current })
    }
}
