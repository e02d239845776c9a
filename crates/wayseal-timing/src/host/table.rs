//! Figures in rows and columns, as text and as CSV.

use std::io::{self, Write};

use serde::Serialize;

use super::stopwatch::Timing;

pub(super) const BYTES: &str = "bytes";
pub(super) const MICROSECONDS: &str = "microseconds";
pub(super) const MILLISECONDS: &str = "milliseconds";

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A clock on this machine.
    Measured,
    /// A count of this project's operations or bytes, which no machine changes.
    Counted,
    /// The paper.
    Published,
}

/// One number.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// Where it comes from.
    pub source: Source,
    /// For a time, the median of the rounds.
    pub value: f64,
    /// A quarter of the rounds took no longer.
    pub lower_quartile: Option<f64>,
    /// A quarter of the rounds took at least as long.
    pub upper_quartile: Option<f64>,
}

impl Figure {
    fn exact(source: Source, value: f64) -> Self {
        Self { source, value, lower_quartile: None, upper_quartile: None }
    }

    pub(super) fn published(value: f64) -> Self {
        Self::exact(Source::Published, value)
    }

    pub(super) fn counted(count: usize) -> Self {
        Self::exact(Source::Counted, count as f64)
    }

    /// From medians.
    pub(super) fn derived(value: f64) -> Self {
        Self::exact(Source::Measured, value)
    }

    pub(super) fn milliseconds(timing: Timing) -> Self {
        (timing / 1000.0).into()
    }

    /// Both quartiles, if it has them.
    pub fn spread(&self) -> Option<(f64, f64)> {
        self.lower_quartile.zip(self.upper_quartile)
    }

    /// Ours have three significant digits or more. A paper's stay as they are printed there.
    pub fn rounded(&self) -> String {
        if self.source == Source::Published || self.value.fract() == 0.0 {
            return self.value.to_string();
        }
        let decimals = (2.0 - self.value.log10().floor()).max(0.0) as usize;
        format!("{:.decimals$}", self.value)
    }

    fn text(&self) -> String {
        let mark = match self.spread() {
            Some((lower, upper)) => format!("±{:.0}%", 50.0 * (upper - lower) / self.value),
            None if self.source == Source::Published => "*".into(),
            None => String::new(),
        };
        format!("{} {mark:4}", self.rounded())
    }
}

impl From<Timing> for Figure {
    fn from(Timing { lower, median, upper }: Timing) -> Self {
        Self { lower_quartile: Some(lower), upper_quartile: Some(upper), ..Self::derived(median) }
    }
}

/// A figure, and its place in a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The name of its row.
    pub row: String,
    /// The heading of its column.
    pub column: String,
    /// The number.
    #[serde(flatten)]
    pub figure: Figure,
}

/// Figures in one unit. A place may be empty.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The unit of all figures.
    pub unit: &'static str,
    /// What a reader must know to compare them. It may be empty.
    pub note: &'static str,
    /// The figures.
    pub cells: Vec<Cell>,
}

impl Table {
    pub(super) fn new(title: impl Into<String>, unit: &'static str) -> Self {
        Self { title: title.into(), unit, note: "", cells: Vec::new() }
    }

    pub(super) fn with_note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub(super) fn set(&mut self, row: impl ToString, column: impl ToString, figure: Figure) {
        self.cells.push(Cell { row: row.to_string(), column: column.to_string(), figure });
    }

    /// Adds a paper's figures to a row, one for each of `columns`.
    pub(super) fn publish(&mut self, row: &str, columns: &[&str], values: &[f64]) {
        for (column, &value) in columns.iter().zip(values) {
            self.set(row, column, Figure::published(value));
        }
    }

    fn distinct(&self, name: fn(&Cell) -> &str) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.cells.iter().map(name).filter(|&it| seen.insert(it)).collect()
    }

    /// The headings, in the order of their first figures.
    pub fn columns(&self) -> Vec<&str> {
        self.distinct(|cell| &cell.column)
    }

    /// Each row's name, and its place in each column.
    pub fn rows(&self) -> Vec<(&str, Vec<Option<Figure>>)> {
        let columns = self.columns();
        let figure = |row: &str, column: &str| {
            self.cells.iter().find(|it| it.row == row && it.column == column).map(|it| it.figure)
        };
        let names = self.distinct(|cell| &cell.row).into_iter();
        names.map(|row| (row, columns.iter().map(|column| figure(row, column)).collect())).collect()
    }

    /// Writes it for a terminal, after an empty line.
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut lines =
            vec![("", self.columns().into_iter().map(String::from).collect::<Vec<_>>())];
        let text = |figure: &Option<Figure>| figure.as_ref().map(Figure::text).unwrap_or_default();
        lines.extend(
            self.rows().into_iter().map(|(name, it)| (name, it.iter().map(text).collect())),
        );
        let name_width = lines.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let width = |column: usize| lines.iter().map(|(_, it)| it[column].chars().count()).max();
        writeln!(out, "\n{} ({})", self.title, self.unit)?;
        for (name, cells) in &lines {
            let padded = |(column, cell)| format!("  {cell:>0$}", width(column).unwrap_or(0));
            let cells: String = cells.iter().enumerate().map(padded).collect();
            writeln!(out, "{}", format!("  {name:name_width$}{cells}").trim_end())?;
        }
        self.note.split_inclusive(". ").try_for_each(|it| writeln!(out, "  {}", it.trim_end()))
    }
}

/// Writes a line for each figure.
pub fn write_csv(tables: &[Table], out: impl Write) -> io::Result<()> {
    let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let place = ["table", "unit", "row", "column"];
    out.serialize((place, ["source", "value", "lower_quartile", "upper_quartile"]))?;
    for Table { title, unit, cells, .. } in tables {
        cells
            .iter()
            .try_for_each(|it| out.serialize((title, unit, &it.row, &it.column, it.figure)))?;
    }
    out.flush()
}
