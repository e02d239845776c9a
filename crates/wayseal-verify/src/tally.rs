//! The verdicts of a run in sum, and the one rule for whether it passed.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use wayseal::Warning;

use crate::rows::Row;

const SHOWN_FAILURES: usize = 5;

/// How a verdict counts towards the result of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    /// Every check passed.
    Valid,
    /// The frame held nothing to verify.
    Neutral,
    /// A check failed.
    Failure,
}

impl Grade {
    /// A verdict that is neither is neutral.
    pub fn of(is_valid: bool, is_failure: bool) -> Self {
        match (is_valid, is_failure) {
            (_, true) => Self::Failure,
            (true, false) => Self::Valid,
            (false, false) => Self::Neutral,
        }
    }
}

/// A row with a verdict. It also has the fields `file`, `item` and `reason`.
pub trait Judged: Row {
    /// The verdicts of its scheme.
    type Verdict: Copy + Ord + Display;

    /// Its verdict.
    fn verdict(&self) -> Self::Verdict;

    /// How that counts.
    fn grade(&self) -> Grade;

    /// Its warnings, if its scheme has any.
    fn warnings(&self) -> impl Iterator<Item = Warning> {
        std::iter::empty()
    }
}

/// Counts the verdicts of a run, in any scheme.
#[derive(Clone, Debug)]
pub struct Tally<V> {
    verdicts: BTreeMap<V, u64>,
    warnings: BTreeMap<Warning, u64>,
    has_valid: bool,
    first_failures: Vec<String>,
}

impl<V> Default for Tally<V> {
    fn default() -> Self {
        Self {
            verdicts: BTreeMap::new(),
            warnings: BTreeMap::new(),
            has_valid: false,
            first_failures: Vec::new(),
        }
    }
}

impl<V: Copy + Ord + Display> Tally<V> {
    /// Counts a row.
    pub fn add(&mut self, row: &impl Judged<Verdict = V>) {
        let verdict = row.verdict();
        *self.verdicts.entry(verdict).or_default() += 1;
        row.warnings().for_each(|warning| *self.warnings.entry(warning).or_default() += 1);
        match row.grade() {
            Grade::Valid => self.has_valid = true,
            Grade::Failure if self.first_failures.len() < SHOWN_FAILURES => {
                let [file, item, reason] = ["file", "item", "reason"].map(|it| row.field_text(it));
                self.first_failures.push(format!("{file}, frame {item}: {verdict}: {reason}"));
            }
            _ => {}
        }
    }

    /// The grade of the whole run. It is valid only if something was valid and nothing failed.
    pub fn grade(&self) -> Grade {
        Grade::of(self.has_valid, !self.first_failures.is_empty())
    }

    /// Writes the counts and the first failures. Without any row, it writes nothing.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.verdicts.is_empty() {
            return Ok(());
        }
        writeln!(out, "{} frames\n", self.verdicts.values().sum::<u64>())?;
        write_counts(
            out,
            self.verdicts.iter().map(|(verdict, count)| (verdict.to_string(), count)),
        )?;
        if !self.warnings.is_empty() {
            writeln!(out, "\nWarnings:")?;
            write_counts(out, self.warnings.iter().map(|(it, count)| (it.name().into(), count)))?;
        }
        if !self.first_failures.is_empty() {
            writeln!(out, "\nFirst failures:")?;
        }
        self.first_failures.iter().try_for_each(|failure| writeln!(out, "  {failure}"))
    }
}

fn write_counts<'a>(
    out: &mut dyn Write,
    counts: impl Iterator<Item = (String, &'a u64)>,
) -> io::Result<()> {
    let by_name: BTreeMap<_, _> = counts.collect();
    by_name.iter().try_for_each(|(name, count)| writeln!(out, "  {name:18}{count:7}"))
}
