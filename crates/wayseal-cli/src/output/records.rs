//! Rows of any fields, and their verdicts in sum.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Stdout, Write};

use serde_json::Value;

use super::{ascii_json, complain, printable, spreadsheet_text};
use crate::Status;

/// Verdicts of frames that hold nothing to verify.
const NEUTRAL: [&str; 2] = ["unsigned", "not_v2x"];
const SHOWN_FAILURES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Summary,
    Table,
    Jsonl,
    Csv,
}

/// Writes JSON objects that all have the same fields.
pub(crate) struct Records {
    format: Format,
    /// The table's fields and their widths, which are fixed so that rows can be printed as they come.
    columns: Vec<(&'static str, usize)>,
    out: BufWriter<Stdout>,
    count: u64,
    verdicts: BTreeMap<String, u64>,
    warnings: BTreeMap<String, u64>,
    failures: Vec<String>,
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

impl Records {
    pub(crate) fn new(format: Format, columns: &[(&'static str, usize)]) -> Self {
        let (columns, out) = (columns.into(), BufWriter::new(io::stdout()));
        Self {
            format,
            columns,
            out,
            count: 0,
            verdicts: BTreeMap::new(),
            warnings: BTreeMap::new(),
            failures: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, row: &Value) -> io::Result<()> {
        self.count += 1;
        if let Some(verdict) = row["verdict"].as_str() {
            *self.verdicts.entry(verdict.into()).or_default() += 1;
            if verdict != "valid"
                && !NEUTRAL.contains(&verdict)
                && self.failures.len() < SHOWN_FAILURES
            {
                let [file, item, reason] = ["file", "item", "reason"].map(|name| cell(&row[name]));
                self.failures.push(format!("{file}, frame {item}: {verdict}: {reason}"));
            }
        }
        for warning in row["warnings"].as_array().into_iter().flatten() {
            *self.warnings.entry(cell(warning)).or_default() += 1;
        }
        let fields = || row.as_object().into_iter().flatten();
        match self.format {
            Format::Summary => Ok(()),
            Format::Jsonl => writeln!(self.out, "{}", ascii_json(row)),
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(Vec::new());
                if self.count == 1 {
                    writer.write_record(fields().map(|(name, _)| name))?;
                }
                let text = |value: &Value| {
                    if value.is_number() { cell(value) } else { spreadsheet_text(&cell(value)) }
                };
                writer.write_record(fields().map(|(_, value)| text(value)))?;
                self.out.write_all(&writer.into_inner().map_err(io::Error::other)?)
            }
            Format::Table => {
                if self.count == 1 {
                    self.write_line(|name| name.replace('_', " "))?;
                }
                self.write_line(|name| printable(&cell(&row[name])).to_string())
            }
        }
    }

    fn write_line(&mut self, text: impl Fn(&str) -> String) -> io::Result<()> {
        let line: String =
            self.columns.iter().map(|&(name, width)| format!("{:width$}  ", text(name))).collect();
        writeln!(self.out, "{}", line.trim_end())
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Ends a run of verdicts. It passes if something was valid, and nothing failed.
    pub(crate) fn conclude(mut self, reading: Status) -> io::Result<Status> {
        if self.format == Format::Summary && self.count > 0 {
            writeln!(self.out, "{} frames\n", self.count)?;
            self.verdicts
                .iter()
                .try_for_each(|(verdict, count)| writeln!(self.out, "  {verdict:18}{count:7}"))?;
            if !self.warnings.is_empty() {
                writeln!(self.out, "\nWarnings:")?;
            }
            self.warnings
                .iter()
                .try_for_each(|(warning, count)| writeln!(self.out, "  {warning:18}{count:7}"))?;
            if !self.failures.is_empty() {
                writeln!(self.out, "\nFirst failures:")?;
            }
            self.failures
                .iter()
                .try_for_each(|failure| writeln!(self.out, "  {}", printable(failure)))?;
        }
        self.flush()?;
        let any_valid = self.verdicts.contains_key("valid");
        if reading == Status::Passed && !any_valid && self.failures.is_empty() {
            complain("there is no signed message to verify");
        }
        Ok(reading.max(Status::passed_if(any_valid && self.failures.is_empty())))
    }
}
