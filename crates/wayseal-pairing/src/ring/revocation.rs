//! The pseudonym revocation list.

use alloc::vec::Vec;

use super::{Parameters, Pid, Trc};
use crate::encoding::Counted;
use crate::error::require;
use crate::{Curve, Encode, Error, Result, bls};

encoded! {
    #[derive(Default)]
    pub(crate) struct Content { pub(crate) number: u64, pub(crate) issued: u64, pub(crate) pids: Counted<Pid> }
}

encoded! {
    /// A revocation list as it is sent.
    pub struct SignedList<C> { pub(crate) content: Content, signature: bls::Signature<C> }
}

/// A revocation list whose signature has been checked. The default is empty, with the number 0.
#[derive(Clone, Debug, Default)]
pub struct RevocationList(Content);

fn message<C: Curve>(parameters: &Parameters<C>, content: &Content) -> Vec<u8> {
    framed!["V2X-V1-PRL", parameters.digest, content].to_bytes()
}

impl<C: Curve> Trc<C> {
    /// Signs a list. Each must have a higher number than the last, unless it has the same pids.
    pub fn revoke(
        &self,
        parameters: &Parameters<C>,
        number: u64,
        now: u64,
        mut pids: Vec<Pid>,
    ) -> SignedList<C> {
        pids.sort_unstable();
        let content = Content { number, issued: now, pids: Counted(pids) };
        SignedList { signature: self.list_key.sign(&message(parameters, &content)[..]), content }
    }
}

impl<C: Curve> SignedList<C> {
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
    /// Whether it names this pid.
    pub fn names(&self, pid: &Pid) -> bool {
        self.0.pids.0.binary_search(pid).is_ok()
    }

    pub(super) fn number(&self) -> u64 {
        self.0.number
    }

    pub(super) fn check_follows(&self, current: u64) -> Result {
        require(self.number() >= current, Error::OlderList { found: self.number(), current })
    }
}
