//! One screen about a whole run, kept in bounded memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use wayseal::{FullStore, HashedId8, Reason, SignatureStatus, Verdict, Warning};
use wayseal_capture::Row;

use super::{printable, psid_label};

/// Senders past this many are not told apart.
const MAX_SENDERS: usize = 50_000;
/// The same for message types and missing issuers.
const MAX_KEYS: usize = 1024;
const MAX_SKEWS: usize = 4096;
const SHOWN_TYPES: usize = 5;
const SHOWN_ISSUERS: usize = 3;
const SHOWN_WARNINGS: usize = 3;
/// Skews within this many seconds of their median are taken to have one cause.
const SKEW_SPREAD: f64 = 1.0;

struct Counts<K>(BTreeMap<K, u64>);

impl<K> Default for Counts<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Copy> Counts<K> {
    fn add(&mut self, key: K) {
        if let Some(count) = self.0.get_mut(&key) {
            *count += 1;
        } else if self.0.len() < MAX_KEYS {
            self.0.insert(key, 1);
        }
    }

    fn get(&self, key: K) -> u64 {
        self.0.get(&key).copied().unwrap_or(0)
    }

    fn most_first(&self) -> Vec<(K, u64)> {
        let mut all: Vec<_> = self.0.iter().map(|(key, count)| (*key, *count)).collect();
        all.sort_by_key(|&(_, count)| Reverse(count));
        all
    }

    fn list(&self, shown: usize, label: impl Fn(K) -> String) -> String {
        let all = self.most_first();
        let mut parts: Vec<_> =
            all.iter().take(shown).map(|&(key, count)| format!("{count} {}", label(key))).collect();
        parts.extend((all.len() > shown).then(|| format!("and {} more kinds", all.len() - shown)));
        parts.join(", ")
    }
}

/// Where a chain stopped short of an anchor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Missing {
    Issuer(HashedId8),
    Root(HashedId8),
}

#[derive(Default)]
pub(crate) struct Summary {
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
    /// For live traffic.
    pub(crate) dropped: Option<u64>,
}

impl Summary {
    pub(crate) fn add(&mut self, file: &str, row: &Row) {
        let verdict = row.verdict();
        self.verdicts.add(verdict);
        if let Some(reason) = row.reason().filter(|_| verdict.is_failure()) {
            self.examples
                .entry(verdict)
                .or_insert_with(|| (file.into(), row.item, reason.to_string()));
        }
        let (Ok(report), Some(claims)) = (&row.report, row.claims()) else { return };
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

    pub(crate) fn write(&self, out: &mut dyn Write, files: usize) -> io::Result<()> {
        let (frames, signed): (u64, u64) =
            (self.verdicts.0.values().sum(), self.signatures.0.values().sum());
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
        if !self.warnings.0.is_empty() {
            writeln!(
                out,
                "Warnings:    {}",
                self.warnings.list(SHOWN_WARNINGS, |warning| warning.name().into())
            )?;
        }
        let hints = self.hints();
        if !hints.is_empty() {
            writeln!(out, "\n{}", hints.join("\n"))?;
        }
        Ok(())
    }

    /// Each verdict and its count, the commonest first.
    pub(crate) fn verdicts(&self) -> Vec<(Verdict, u64)> {
        self.verdicts.most_first()
    }

    pub(crate) fn hints(&self) -> Vec<String> {
        let missing = self.missing.most_first();
        let mut hints: Vec<_> = (missing.iter().take(SHOWN_ISSUERS))
            .map(|&(missing, count)| (missing, counted(count, "message")))
            .map(|(missing, count)| match missing {
                Missing::Issuer(id) => {
                    format!("Issuer {id} is unknown ({count}): pass its certificate with --certs, or --trust it.")
                }
                Missing::Root(id) => format!("Root {id} is not trusted ({count}): if it should be, pass it with --trust."),
            })
            .collect();
        if missing.len() > SHOWN_ISSUERS {
            hints.push(format!(
                "{} more issuers are missing: --format table names them.",
                missing.len() - SHOWN_ISSUERS
            ));
        }
        hints.extend(self.clock_offset().map(|offset| {
            let side = if offset > 0.0 { "behind" } else { "ahead of" };
            let leap_seconds = if (4.9..5.3).contains(&offset) { ", as when leap seconds are left out" } else { "" };
            format!(
                "A clock offset explains the freshness failures: senders are {:.1} s {side} the clock{leap_seconds}.\n\
                 Check the clocks, or leave freshness out with --at message.",
                offset.abs()
            )
        }));
        hints.extend(self.full_stores.most_first().into_iter().map(|(store, count)| {
            let count = counted(count, "message");
            format!(
                "{count} could not be judged because {store} was full: allow more with --memory."
            )
        }));
        if self.revocation_unchecked > 0 {
            let count = counted(self.revocation_unchecked, "valid message");
            hints.push(format!(
                "Revocation was not checked for {count}: pass their lists with --crl."
            ));
        }
        let without_clock = self.warnings.get(Warning::NoClock);
        if without_clock > 0 {
            let count = counted(without_clock, "message");
            hints.push(format!(
                "Freshness was not checked for {count}: \"now\" was their own generation time."
            ));
        }
        hints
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

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
