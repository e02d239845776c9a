//! The dates of the lists that are in force.

use wayseal::wire::{Signer, Spdu, TrustList};
use wayseal::{HashedId8, Time, VerifiedCrl};

/// The dates of a revocation list or a trust list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ListStatus {
    /// `crl` or `trust_list`.
    pub kind: &'static str,
    /// The authority below which it revokes, or the signer of a trust list.
    pub authority: HashedId8,
    /// The series of an IEEE 1609.2 revocation list.
    pub series: Option<u16>,
    /// When it was issued. A trust list need not say.
    pub issued: Option<Time>,
    /// When the next list is due.
    pub due: Time,
}

impl ListStatus {
    pub(super) fn of_crl(crl: &VerifiedCrl) -> Self {
        Self {
            kind: "crl",
            authority: crl.authority(),
            series: crl.series(),
            issued: Some(crl.issued()),
            due: crl.next(),
        }
    }

    pub(super) fn of_trust_list(spdu: &[u8]) -> Option<Self> {
        let signed = Spdu::parse(spdu).ok()?.signed()?;
        let authority = match signed.signer {
            Signer::Digest(id) => id,
            other => other.certificate()?.id(),
        };
        let due = TrustList::parse(signed.payload.data()?).ok()?.next_update;
        let issued = signed.header.generation_time;
        Some(Self { kind: "trust_list", authority, series: None, issued, due })
    }

    /// Keeps the newest list of each series.
    pub(super) fn newest_of(mut all: Vec<Self>) -> Vec<Self> {
        all.sort_by(|a, b| b.cmp(a));
        all.dedup_by_key(|it| (it.kind, it.authority, it.series));
        all
    }
}
