//! One screen about a whole run, kept in bounded memory.

pub(crate) mod clocks;

use std::collections::BTreeMap;
use std::io::{self, Write};

use clocks::Clocks;
use wayseal::{FullStore, HashedId8, Reason, SignatureStatus, Verdict, Warning};

use crate::Record;
use crate::counts::Counts;
use crate::findings::{Diagnosis, Finding};
use crate::text::{counted, printable, psid_label};

const SHOWN_TYPES: usize = 5;
const SHOWN_WARNINGS: usize = 3;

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
    types: Counts<Result<&'static str, u32>>,
    warnings: Counts<Warning>,
    missing: Counts<Missing>,
    full_stores: Counts<FullStore>,
    /// Valid messages whose chain no revocation list covers.
    revocation_unchecked: u64,
    findings: Counts<Finding>,
    clocks: Clocks,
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
        record.label().into_iter().for_each(|label| self.types.add(label));
        record.findings.iter().for_each(|finding| self.findings.add(finding));
        let (Ok(report), Some(_)) = (&record.report, record.claims()) else { return };
        self.signatures.add(report.signature());
        report.warnings().iter().for_each(|warning| self.warnings.add(warning));
        self.clocks.add(record);
        match report.verified() {
            Err(Reason::UnknownIssuer { id }) => self.missing.add(Missing::Issuer(id)),
            Err(Reason::UntrustedRoot { id }) => self.missing.add(Missing::Root(id)),
            Err(reason) => reason.full_store().into_iter().for_each(|it| self.full_stores.add(it)),
            Ok(_) => self.revocation_unchecked += u64::from(!report.is_revocation_checked()),
        }
    }

    /// Writes the counts as one screen. With several `files`, each example names its own.
    pub fn write(&self, out: &mut dyn Write, files: usize) -> io::Result<()> {
        let frames = self.verdicts.total();
        let signed = self.signatures.total();
        let at_least = if self.clocks.is_full() { "at least " } else { "" };
        let senders = counted(self.clocks.sender_count(), "sender");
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
        writeln!(out)?;
        let lines = [
            (
                "Messages:",
                self.types.list(SHOWN_TYPES, |it| it.map_or_else(psid_label, Into::into)),
            ),
            ("Signatures:", self.signatures.list(usize::MAX, |status| status.name().into())),
            ("Findings:", self.findings.list(usize::MAX, |finding| finding.name().into())),
            ("Warnings:", self.warnings.list(SHOWN_WARNINGS, |warning| warning.name().into())),
        ];
        for (title, list) in lines.iter().filter(|(_, list)| !list.is_empty()) {
            writeln!(out, "{title:13}{list}")?;
        }
        if signed == 0 {
            writeln!(out, "There is no signed message to verify.")?;
        }
        Ok(())
    }

    /// Each verdict and its count, the commonest first.
    pub fn verdicts(&self) -> Vec<(Verdict, u64)> {
        self.verdicts.most_first()
    }

    /// Each finding and the number of frames that have it, the commonest first.
    pub fn findings(&self) -> Vec<(Finding, u64)> {
        self.findings.most_first()
    }

    /// What the run as a whole points to. Missing issuers come first, the commonest at the top.
    pub fn diagnoses(&self) -> Vec<Diagnosis> {
        let missing =
            self.missing.most_first().into_iter().map(|(missing, messages)| match missing {
                Missing::Issuer(id) => Diagnosis::UnknownIssuer { id, messages },
                Missing::Root(id) => Diagnosis::UntrustedRoot { id, messages },
            });
        let full = self.full_stores.most_first().into_iter();
        let full = full.map(|(store, messages)| Diagnosis::FullStore { store, messages });
        let any = |messages: u64| (messages > 0).then_some(messages);
        let no_list = any(self.revocation_unchecked);
        let no_clock = any(self.warnings.get(Warning::NoClock));
        missing
            .chain(self.clocks.diagnosis())
            .chain(full)
            .chain(no_list.map(|messages| Diagnosis::RevocationUnchecked { messages }))
            .chain(no_clock.map(|messages| Diagnosis::FreshnessUnchecked { messages }))
            .collect()
    }
}
