//! Revocation lists that are verified apart from being taken in, so that they can outlive a trust.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::intake::crls_in;
use super::revocation::{Edition, Scope};
use super::{ListError, Trust};
use crate::wire::{Crl, CrlKind};
use crate::{HashedId8, Time};

/// A revocation list whose signer was entitled to issue it. [`Trust::verify_crls`] makes one.
#[derive(Clone)]
pub struct VerifiedCrl {
    scope: Scope,
    is_etsi: bool,
    is_delta: bool,
    edition: Edition,
    issued: Time,
    next: Time,
    payload: Arc<[u8]>,
}

impl VerifiedCrl {
    /// The authority below which it revokes.
    pub fn authority(&self) -> HashedId8 {
        self.scope.authority
    }

    /// Its series. An ETSI list has none.
    pub fn series(&self) -> Option<u16> {
        self.scope.series.map(|(series, _)| series)
    }

    /// When it was issued.
    pub fn issued(&self) -> Time {
        self.issued
    }

    /// When the next list is due.
    pub fn next(&self) -> Time {
        self.next
    }

    /// Whether it is the same list as `other`, or a full list of that series which is no older.
    pub fn stands_in_for(&self, other: &Self) -> bool {
        self.scope == other.scope
            && self.edition.is_linkage == other.edition.is_linkage
            && self.edition >= other.edition
            && (!self.is_delta || self.edition == other.edition && self.payload == other.payload)
    }
}

impl Trust<'_> {
    /// The lists of a file, as [`Self::add_crl`] reads it, if every one of them verifies. None is
    /// taken in.
    pub fn verify_crls(&mut self, file: &[u8]) -> Result<Vec<VerifiedCrl>, ListError> {
        let (spdus, is_composite) = crls_in(file);
        let mut all = Vec::new();
        for spdu in spdus {
            let spdu = spdu.map_err(|error| ListError::Unverified(error.into()))?;
            self.verify_crl(spdu, is_composite, |_, scope, crl| {
                let Crl { kind, is_delta, issued, next, .. } = *crl;
                let is_etsi = kind == CrlKind::Etsi;
                all.push(VerifiedCrl {
                    scope,
                    is_etsi,
                    is_delta,
                    edition: Edition::of(crl),
                    issued,
                    next,
                    payload: crl.payload().into(),
                });
            })?;
        }
        Ok(all)
    }

    /// Takes in lists that this or an earlier trust has verified. What they revoke thus stays revoked
    /// when a certificate above their signer is taken away. It fails only for lack of room.
    pub fn add_verified_crls(&mut self, lists: &[VerifiedCrl]) -> Result<(), ListError> {
        for list in lists {
            let crl = Crl::reopen(list.is_etsi, &list.payload).ok_or(ListError::NoData)?;
            self.hold_crl(list.scope, &crl);
        }
        if self.revocations.lacks_current_list() { Err(ListError::NoRoom) } else { Ok(()) }
    }
}
