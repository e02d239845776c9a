//! The one way in which rows reach standard output.

use std::fmt::Display;
use std::io;

use rayon::prelude::*;
use wayseal_verify::{Judged, Row, RowFormat, Style, Tally};

use super::spool::{self, Spool};

const ROWS_PER_TASK: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Summary,
    Table,
    Jsonl,
    Csv,
}

impl Format {
    /// `None` for a summary, which has no rows.
    pub(crate) fn style(self) -> Option<Style> {
        match self {
            Self::Summary => None,
            Self::Table => Some(Style::Table),
            Self::Jsonl => Some(Style::Jsonl),
            Self::Csv => Some(Style::Csv),
        }
    }
}

/// Prints rows under their headings. Without a format, it prints nothing.
pub(crate) struct RowPrinter {
    format: Option<RowFormat>,
    spool: Spool,
    /// The position of the input that the last rows came from.
    last_input: Option<usize>,
    has_written_rows: bool,
}

impl RowPrinter {
    pub(crate) fn new(format: Option<RowFormat>) -> Self {
        Self { format, spool: Spool::new(false), last_input: None, has_written_rows: false }
    }

    pub(crate) fn has_rows(&self) -> bool {
        self.format.is_some()
    }

    /// Whether any input has got as far as its rows.
    pub(crate) fn has_begun(&self) -> bool {
        self.last_input.is_some()
    }

    /// From now until [`Self::finish`], rows are written while the next are being made.
    pub(crate) fn write_behind(&mut self) {
        self.spool = Spool::new(self.has_rows() && rayon::current_num_threads() > 1);
    }

    /// Waits until everything is written.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.spool.finish()
    }

    /// `input` is the position of the input that is called `name`.
    pub(crate) fn print<R: Row + Sync>(
        &mut self,
        input: usize,
        name: &str,
        rows: &[R],
    ) -> io::Result<()> {
        let last_input = self.last_input.replace(input);
        let Some(format) = &self.format else { return Ok(()) };
        if last_input != Some(input) {
            self.spool.write(vec![format.heading::<R>(name, last_input.is_none())?])?;
        }
        let parts =
            rows.par_chunks(ROWS_PER_TASK).map(|rows| format.render_in(spool::buffer(), rows));
        let parts: Vec<_> = parts.collect::<io::Result<_>>()?;
        let separated = parts.into_iter().filter(|part| !part.is_empty()).flat_map(|part| {
            let is_later = std::mem::replace(&mut self.has_written_rows, true);
            [if is_later { format.separator().to_vec() } else { Vec::new() }, part]
        });
        self.spool.write(separated.collect())
    }

    /// Ends a format that needs an end, so that it is whole even without a row.
    pub(crate) fn close<R: Row + Sync>(&mut self) -> io::Result<()> {
        let ending = self.format.as_ref().map_or(&[][..], RowFormat::ending);
        if !ending.is_empty() && !self.has_begun() {
            self.print::<R>(0, "", &[])?;
        }
        self.spool.write(vec![ending.to_vec()])?;
        self.finish()
    }
}

/// Prints rows that have verdicts, and counts those.
pub(crate) struct Results<V> {
    pub(crate) printer: RowPrinter,
    pub(crate) tally: Tally<V>,
}

impl<V: Copy + Ord + Display> Results<V> {
    pub(crate) fn new(format: Option<RowFormat>) -> Self {
        Self { printer: RowPrinter::new(format), tally: Tally::default() }
    }

    pub(crate) fn add<R>(&mut self, input: usize, name: &str, rows: &[R]) -> io::Result<()>
    where
        R: Judged<Verdict = V> + Sync,
    {
        rows.iter().for_each(|row| self.tally.add(row));
        self.printer.print(input, name, rows)
    }

    /// Prints the counts, unless rows were asked for.
    pub(crate) fn print_tally(&self) -> io::Result<()> {
        if self.printer.has_rows() { Ok(()) } else { self.tally.write(&mut io::stdout().lock()) }
    }
}
