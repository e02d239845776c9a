//! Which records a user wants to see.

use std::ops::RangeInclusive;

use wayseal::{HashedId8, Verdict};

use crate::Record;
use crate::findings::Finding;

/// A record is taken if it matches one entry of each list that has any.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Its verdict.
    pub verdicts: Vec<Verdict>,
    /// One of its findings.
    pub findings: Vec<Finding>,
    /// The certificate that it names.
    pub signers: Vec<HashedId8>,
    /// Its signed PSID.
    pub psids: Vec<u32>,
    /// Its number in its input.
    pub items: Vec<RangeInclusive<u64>>,
}

fn allows<T>(entries: &[T], matches: impl FnMut(&T) -> bool) -> bool {
    entries.is_empty() || entries.iter().any(matches)
}

impl Selection {
    /// Whether the record is wanted.
    pub fn takes(&self, record: &Record) -> bool {
        let claims = record.claims();
        allows(&self.verdicts, |&it| it == record.verdict())
            && allows(&self.findings, |&it| record.findings.contains(it))
            && allows(&self.signers, |&id| claims.is_some_and(|it| it.signer == Some(id)))
            && allows(&self.psids, |&psid| claims.is_some_and(|it| it.psid == psid))
            && self.takes_item(record.item)
    }

    /// Whether a frame of this number may be wanted.
    pub fn takes_item(&self, item: u64) -> bool {
        allows(&self.items, |range| range.contains(&item))
    }
}
