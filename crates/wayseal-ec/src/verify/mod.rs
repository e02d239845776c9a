//! ECDSA verification: sorts signatures by the kind of their key, and runs each kind in lanes.

mod batch;
mod brainpool;
mod equation;
mod keys;
#[cfg(feature = "alloc")]
mod large_sum;
pub(crate) mod p256;
#[cfg(feature = "alloc")]
mod prepared;
#[cfg(any(feature = "alloc", vector_backends))]
mod quotients;
mod tabled;

pub use batch::BatchEffort;
#[cfg(feature = "alloc")]
pub use {large_sum::Summand, prepared::PreparedKey};

use crate::curves::{BrainpoolTwist, P256Prime};
use crate::field::{MAX_LANES, TableEntry};
use crate::foreign::with_foreign_curve;
use crate::key::MAX_FIELD_LEN;
use crate::{Backend, Curve, Key, Outcome, Signature, TableSize};

/// How many signatures share the inversion of their `s`.
const RUN: usize = if crate::HAS_SMALL_STACK { 1 } else { 128 };

/// One signature to verify, and afterwards its outcome.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub(crate) key: Key<'a>,
    /// As long as the curve's field, from the start of the array.
    digest: [u8; MAX_FIELD_LEN],
    pub(crate) signature: Signature<'a>,
    pub(crate) outcome: Option<Outcome>,
}

impl<'a> Check<'a> {
    /// As ECDSA prescribes, a digest longer than the curve's field loses its last bytes.
    #[inline]
    pub fn new(key: Key<'a>, digest: &[u8], signature: Signature<'a>) -> Self {
        let len = key.curve().field_len();
        let used = digest.len().min(len);
        let mut padded = [0; MAX_FIELD_LEN];
        padded[len - used..len].copy_from_slice(&digest[..used]);
        Self { key, digest: padded, signature, outcome: None }
    }

    /// `None` until the signature has been verified.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub(crate) fn digest(&self) -> &[u8] {
        &self.digest[..self.key.curve().field_len()]
    }
}

/// Keys with equal paths can share a group of lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Path {
    Encoded,
    Implicit { issuer_entries: Option<usize> },
    Table { entries: usize },
}

fn path_of(key: &Key) -> (Curve, Path) {
    let path = match key {
        Key::Encoded(..) => Path::Encoded,
        Key::Implicit { issuer_table, .. } => {
            Path::Implicit { issuer_entries: issuer_table.map(|table| table.entries.len()) }
        }
        Key::Table(table) => Path::Table { entries: table.entries.len() },
    };
    (key.curve(), path)
}

impl Backend {
    /// Verifies one signature.
    pub fn verify_vartime(self, key: Key, digest: &[u8], signature: Signature) -> Outcome {
        let mut checks = [Check::new(key, digest, signature)];
        self.verify_each_vartime(&mut checks);
        checks[0].outcome.unwrap_or(Outcome::InvalidSignature)
    }

    /// Gives an outcome to every check that has none. Each is exactly that of plain ECDSA,
    /// whatever the other checks hold. It is fastest with 64 or more.
    pub fn verify_each_vartime(self, mut checks: &mut [Check]) {
        while let Some(first) = checks.iter().position(|check| check.outcome.is_none()) {
            checks = &mut checks[first..];
            let kind = path_of(&checks[0].key);
            let mut run: heapless::Vec<&mut Check, RUN> = checks
                .iter_mut()
                .filter(|check| check.outcome.is_none() && path_of(&check.key) == kind)
                .take(RUN)
                .collect();
            if let (Curve::BrainpoolP256r1, Path::Table { .. }) = kind
                && Curve::BrainpoolP256r1.is_built()
            {
                for (backend, checks) in self.share_out(&mut run) {
                    backend.run(tabled::Verify::<BrainpoolTwist>::new(backend, checks));
                }
                continue;
            }
            with_foreign_curve!(kind.0, C => for check in run {
                check.outcome = Some(crate::foreign::verify_vartime::<C>(&check.key, check.digest(), &check.signature));
            }, else for (backend, checks) in self.share_out(&mut run) {
                match kind.1 {
                    Path::Table { .. } => backend.run(tabled::Verify::<P256Prime>::new(backend, checks)),
                    _ => backend.run(p256::Verify(backend, checks)),
                }
            }, absent for check in run {
                check.outcome = Some(Outcome::InvalidKey);
            });
        }
    }

    /// Fills each slice with the table of its key. It is fastest with eight or more.
    ///
    /// A slice must have [`TableSize::entries`] entries. [`KeyTable::new`](crate::KeyTable::new)
    /// refuses it afterwards if it had not, if its key was not valid, or if the curve has no tables.
    pub fn fill_tables_vartime(self, mut requests: &mut [(Key, &mut [TableEntry])]) {
        let kind_of = |(key, table): &(Key, &mut [TableEntry])| (path_of(key), table.len());
        while let Some(kind) = requests.first().map(kind_of) {
            let alike = requests
                .iter()
                .take(MAX_LANES)
                .take_while(|request| kind_of(request) == kind)
                .count();
            let group;
            (group, requests) = requests.split_at_mut(alike);
            for first in group.iter_mut().filter_map(|(_, table)| table.first_mut()) {
                *first = TableEntry::EMPTY;
            }
            match kind.0 {
                _ if !TableSize::is_exact(group[0].1) => {}
                (_, Path::Table { .. }) => {}
                (Curve::NistP256, _) => self
                    .share_out(group)
                    .for_each(|(backend, group)| backend.run(p256::FillTables(group))),
                (Curve::BrainpoolP256r1, _) if Curve::BrainpoolP256r1.is_built() => self
                    .share_out(group)
                    .for_each(|(backend, group)| backend.run(brainpool::FillTables(group))),
                _ => {}
            }
        }
    }
}
