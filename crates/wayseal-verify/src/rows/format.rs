//! A line for each row: JSON, CSV, GeoJSON, or a table.

use std::io::{self, Write};

use super::Row;
use crate::text::printable;

/// The field that is left out unless it is asked for.
const PAYLOAD: &str = "payload";
/// Room for a typical line of JSON.
const LINE_LEN: usize = 640;

/// A way to write rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// One JSON object on each line.
    Jsonl,
    /// A line of names, and then a line for each row.
    Csv,
    /// Some of the fields, in columns.
    Table,
    /// One FeatureCollection, with a point for each row that has a place.
    GeoJson,
}

/// A column of a table. Its width is fixed, so that rows can be written as they come.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    name: &'static str,
    width: usize,
    is_aligned_right: bool,
}

impl Column {
    /// `name` is what [`Row::cell`] is asked for, and with spaces for underscores the heading.
    pub fn new(name: &'static str, width: usize) -> Self {
        Self { name, width, is_aligned_right: false }
    }

    /// For numbers.
    pub fn aligned_right(self) -> Self {
        Self { is_aligned_right: true, ..self }
    }
}

/// How to write one kind of row. Each kind of record has a function that makes its format.
#[derive(Clone, Debug)]
pub struct RowFormat {
    style: Style,
    columns: Vec<Column>,
    with_payload: bool,
    has_titles: bool,
}

impl RowFormat {
    /// JSON and CSV have every field, and a table has `columns`.
    pub fn new(style: Style, columns: impl IntoIterator<Item = Column>) -> Self {
        Self { style, columns: Vec::from_iter(columns), with_payload: true, has_titles: false }
    }

    /// Whether to write the field `payload`.
    pub fn with_payload(self, with_payload: bool) -> Self {
        Self { with_payload, ..self }
    }

    /// Gives each input a table of its own, under its name.
    pub fn with_titles(self) -> Self {
        Self { has_titles: true, ..self }
    }

    fn shows(&self, field: &str) -> bool {
        self.with_payload || field != PAYLOAD
    }

    /// What comes before the rows of the input `name`.
    pub fn heading<R: Row>(&self, name: &str, is_first: bool) -> io::Result<Vec<u8>> {
        let mut out = Vec::new();
        match self.style {
            Style::Csv if is_first => {
                let names: Vec<_> = R::FIELDS.iter().copied().filter(|it| self.shows(it)).collect();
                writeln!(out, "{}", names.join(","))?;
            }
            Style::Table if is_first || self.has_titles => {
                if self.has_titles {
                    writeln!(out, "{}{}", if is_first { "" } else { "\n" }, printable(name))?;
                }
                self.write_table_line(&mut out, |column| column.replace('_', " "))?;
            }
            Style::GeoJson if is_first => {
                out.extend(br#"{"type":"FeatureCollection","features":["#)
            }
            _ => {}
        }
        Ok(out)
    }

    /// What goes between two results of [`Self::render`] that are not empty.
    pub fn separator(&self) -> &'static [u8] {
        if self.style == Style::GeoJson { b"," } else { b"" }
    }

    /// What comes after the last row.
    pub fn ending(&self) -> &'static [u8] {
        if self.style == Style::GeoJson { b"\n]}\n" } else { b"" }
    }

    /// The lines of `rows`.
    pub fn render<R: Row>(&self, rows: &[R]) -> io::Result<Vec<u8>> {
        self.render_in(Vec::new(), rows)
    }

    /// The same in the memory of `out`, which spares a long run from asking the system for more.
    pub fn render_in<R: Row>(&self, mut out: Vec<u8>, rows: &[R]) -> io::Result<Vec<u8>> {
        out.clear();
        out.reserve(rows.len() * LINE_LEN);
        match self.style {
            Style::Jsonl => rows.iter().try_for_each(|row| {
                self.write_json(&mut out, row)?;
                out.write_all(b"\n")
            })?,
            Style::GeoJson => rows.iter().try_for_each(|row| self.write_feature(&mut out, row))?,
            Style::Csv => self.write_csv(&mut out, rows)?,
            Style::Table => rows.iter().try_for_each(|row| {
                self.write_table_line(&mut out, |column| row.cell(column, self.with_payload))
            })?,
        }
        Ok(out)
    }

    fn write_json(&self, out: &mut Vec<u8>, row: &impl Row) -> io::Result<()> {
        let start = out.len();
        row.for_each_field(
            #[inline(always)]
            |name, value| {
                if !self.shows(name) {
                    return Ok(());
                }
                out.extend_from_slice(b",\"");
                out.extend_from_slice(name.as_bytes());
                out.extend_from_slice(b"\":");
                value.write_json(out)
            },
        )?;
        // The brace takes the place of the first comma.
        out.get_mut(start).into_iter().for_each(|first| *first = b'{');
        out.write_all(b"}")
    }

    fn write_feature(&self, out: &mut Vec<u8>, row: &impl Row) -> io::Result<()> {
        let Some((latitude, longitude)) = row.point() else { return Ok(()) };
        let separator = if out.is_empty() { "" } else { "," };
        let point = format!(r#"{{"type":"Point","coordinates":[{longitude},{latitude}]}}"#);
        write!(out, "{separator}\n{{\"type\":\"Feature\",\"geometry\":{point},\"properties\":")?;
        self.write_json(out, row)?;
        out.write_all(b"}")
    }

    fn write_csv(&self, out: &mut Vec<u8>, rows: &[impl Row]) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        for row in rows {
            row.for_each_field(|name, value| {
                if self.shows(name) { writer.write_field(value.csv_cell()) } else { Ok(()) }
            })?;
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    }

    fn write_table_line(&self, out: &mut Vec<u8>, cell: impl Fn(&str) -> String) -> io::Result<()> {
        let padded = |&Column { name, width, is_aligned_right }: &Column| match is_aligned_right {
            true => format!("{:>width$}  ", cell(name)),
            false => format!("{:width$}  ", cell(name)),
        };
        writeln!(out, "{}", self.columns.iter().map(padded).collect::<String>().trim_end())
    }
}
