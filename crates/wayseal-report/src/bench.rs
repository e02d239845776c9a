//! Benchmarks, as bar charts.

use std::io;

use anyhow::Result;
use minijinja::{Value, context};

use crate::charts::{self, COLOURS};
use crate::page;

/// One figure.
pub struct Bar {
    /// Its length.
    pub value: f64,
    /// The quartiles, which get a line of their own.
    pub spread: Option<(f64, f64)>,
    /// What stands at its end.
    pub label: String,
    /// A paper's figure is drawn pale.
    pub is_published: bool,
}

/// Figures in one unit. Its labels must be the program's own, since they are not escaped.
pub struct BarChart<'a> {
    /// The heading.
    pub title: &'a str,
    /// The unit of all figures.
    pub unit: &'a str,
    /// What a reader must know to compare them.
    pub note: &'a str,
    /// The name of each bar in a group.
    pub columns: Vec<&'a str>,
    /// The name of each group, and its bar for each column.
    pub rows: Vec<(&'a str, Vec<Option<Bar>>)>,
}

/// A page of charts that were measured with P-256 on `backend`, beside the figures of any `paper`.
pub fn bench_page(backend: &str, paper: Option<&str>, charts: &[BarChart]) -> io::Result<String> {
    let section = |BarChart { title, unit, note, columns, rows }: &BarChart| {
        let swatch = |(name, colour)| (name, format!("#{colour:06x}"));
        let legend: Vec<_> = columns.iter().zip(COLOURS).map(swatch).collect();
        Ok(context! { title, note, legend, chart => charts::bars(rows, unit)? })
    };
    let sections = charts.iter().map(section).collect::<Result<Vec<Value>>>();
    page::render(
        include_str!("bench.html"),
        sections.map(|sections| context! { backend, paper, sections }),
    )
}
