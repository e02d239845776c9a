//! One screen about a whole run, kept in bounded memory.

mod counts;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use counts::Counts;
use wayseal::{FullStore, HashedId8, Reason, SignatureStatus, Verdict, Warning};

use crate::Record;
use crate::findings::Diagnosis;
use crate::text::{counted, printable, psid_label};

/// Senders past this many are not told apart.
const MAX_SENDERS: usize = 50_000;
const MAX_SKEWS: usize = 4096;
const SHOWN_TYPES: usize = 5;
const SHOWN_WARNINGS: usize = 3;
/// Skews within this many seconds of their median are taken to have one cause.
const SKEW_SPREAD: f64 = 1.0;

/// Where a chain stopped short of an anchor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Missing {
    Issuer(HashedId8),
    Root(HashedId8),
}

/// The records of a run in sum, and what they point to.
#[derive(Default)]
pub struct Summary {
    verdicts: Counts<Verdict>,
    /// The file, item and reason of the first frame with each failing verdict.
    examples: BTreeMap<Verdict, (String, u64, String)>,
    signatures: Counts<SignatureStatus>,
    types: Counts<u32>,
    warnings: Counts<Warning>,
    missing: Counts<Missing>,
    full_stores: Counts<FullStore>,
    /// Valid messages whose chain no revocation list covers.
    revocation_unchecked: u64,
    /// Whether each has sent a valid message.
    senders: HashMap<HashedId8, bool>,
    /// The clock minus the generation time, in seconds, and the sender of messages that failed
    /// freshness.
    skews: Vec<(f64, Option<HashedId8>)>,
    /// For live traffic: the datagrams that were dropped unverified. The caller sets it.
    pub dropped: Option<u64>,
}

impl Summary {
    /// Counts a record.
    pub fn add(&mut self, record: &Record) {
        let verdict = record.verdict();
        self.verdicts.add(verdict);
        if let Some(reason) = record.reason().filter(|_| verdict.is_failure()) {
            self.examples.entry(verdict).or_insert_with(|| {
                (record.file.unwrap_or_default().into(), record.item, reason.to_string())
            });
        }
        let (Ok(report), Some(claims)) = (&record.report, record.claims()) else { return };
        self.signatures.add(report.signature());
        self.types.add(claims.psid);
        report.warnings().iter().for_each(|warning| self.warnings.add(warning));
        if let Some(signer) = claims.signer.filter(|_| self.senders.len() < MAX_SENDERS) {
            *self.senders.entry(signer).or_default() |= verdict == Verdict::Valid;
        }
        let has_room = self.skews.len() < MAX_SKEWS;
        match report.verified() {
            Err(Reason::UnknownIssuer { id }) => self.missing.add(Missing::Issuer(id)),
            Err(Reason::UntrustedRoot { id }) => self.missing.add(Missing::Root(id)),
            Err(Reason::Stale { age, .. }) if has_room => {
                self.skews.push((age.as_secs_f64(), claims.signer))
            }
            Err(Reason::Future { ahead, .. }) if has_room => {
                self.skews.push((-ahead.as_secs_f64(), claims.signer))
            }
            Err(reason) => reason.full_store().into_iter().for_each(|it| self.full_stores.add(it)),
            Ok(_) => self.revocation_unchecked += u64::from(!report.is_revocation_checked()),
        }
    }

    /// Writes the counts as one screen. With several `files`, each example names its own.
    pub fn write(&self, out: &mut dyn Write, files: usize) -> io::Result<()> {
        let frames = self.verdicts.total();
        let signed = self.signatures.total();
        let at_least = if self.senders.len() >= MAX_SENDERS { "at least " } else { "" };
        let senders = counted(self.senders.len() as u64, "sender");
        writeln!(out, "{}, {signed} signed, from {at_least}{senders}\n", counted(frames, "frame"))?;
        for (verdict, count) in self.verdicts.most_first() {
            let example =
                self.examples.get(&verdict).map_or_else(String::new, |(file, item, reason)| {
                    match files {
                        1 => format!("  first at item {item}: {reason}"),
                        _ => format!("  first at item {item} of {}: {reason}", printable(file)),
                    }
                });
            writeln!(out, "  {verdict:16} {count:>8}{example}")?;
        }
        self.dropped.iter().try_for_each(|count| writeln!(out, "  {:16} {count:>8}", "dropped"))?;
        if signed == 0 {
            return writeln!(out, "\nThere is no signed message to verify.");
        }
        writeln!(out, "\nMessages:    {}", self.types.list(SHOWN_TYPES, psid_label))?;
        writeln!(
            out,
            "Signatures:  {}",
            self.signatures.list(usize::MAX, |status| status.name().into())
        )?;
        if self.warnings.total() > 0 {
            writeln!(
                out,
                "Warnings:    {}",
                self.warnings.list(SHOWN_WARNINGS, |warning| warning.name().into())
            )?;
        }
        Ok(())
    }

    /// Each verdict and its count, the commonest first.
    pub fn verdicts(&self) -> Vec<(Verdict, u64)> {
        self.verdicts.most_first()
    }

    /// What the run as a whole points to. Missing issuers come first, the commonest at the top.
    pub fn diagnoses(&self) -> Vec<Diagnosis> {
        let missing =
            self.missing.most_first().into_iter().map(|(missing, messages)| match missing {
                Missing::Issuer(id) => Diagnosis::UnknownIssuer { id, messages },
                Missing::Root(id) => Diagnosis::UntrustedRoot { id, messages },
            });
        let offset = self.clock_offset().map(|seconds| Diagnosis::ClockOffset { seconds });
        let full = self.full_stores.most_first().into_iter();
        let full = full.map(|(store, messages)| Diagnosis::FullStore { store, messages });
        let any = |messages: u64| (messages > 0).then_some(messages);
        let no_list = any(self.revocation_unchecked);
        let no_clock = any(self.warnings.get(Warning::NoClock));
        missing
            .chain(offset)
            .chain(full)
            .chain(no_list.map(|messages| Diagnosis::RevocationUnchecked { messages }))
            .chain(no_clock.map(|messages| Diagnosis::FreshnessUnchecked { messages }))
            .collect()
    }

    /// The offset that most freshness failures share, unless they are a few among the same senders'
    /// valid messages: a wrong clock spoils all of a sender's.
    fn clock_offset(&self) -> Option<f64> {
        let mut skews: Vec<_> = self.skews.iter().map(|&(skew, _)| skew).collect();
        skews.sort_by(f64::total_cmp);
        let median = *skews.get(skews.len() / 2)?;
        let close = skews.iter().filter(|skew| (*skew - median).abs() <= SKEW_SPREAD).count();
        let failures = self.verdicts.get(Verdict::Stale) + self.verdicts.get(Verdict::Future);
        let valid = self.verdicts.get(Verdict::Valid);
        let was_valid =
            |signer: Option<HashedId8>| signer.and_then(|it| self.senders.get(&it)) == Some(&true);
        let never_valid = self.skews.iter().filter(|&&(_, signer)| !was_valid(signer)).count();
        // A clock that is set during the capture spoils a large share of it.
        let is_common =
            failures > valid || never_valid >= 10 || (failures >= 10 && failures * 5 > valid);
        (is_common && close * 10 >= skews.len() * 8).then_some(median)
    }
}
