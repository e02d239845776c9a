//! Benchmarks, as bar charts.

use std::io;

use anyhow::Result;
use minijinja::{Value, context};

use crate::charts::{self, COLOURS};
use crate::page;

/// Figures in one unit. Its labels must be the program's own, since they are not escaped.
pub struct BarChart<'a> {
    /// The heading.
    pub title: &'a str,
    /// The unit of all figures.
    pub unit: &'a str,
    /// The name of each bar in a group.
    pub columns: &'a [String],
    /// The name and the figures of each group.
    pub rows: &'a [(String, Vec<f64>)],
}

/// A page of charts that were measured with P-256 on `backend`.
pub fn bench_page(backend: &str, charts: &[BarChart]) -> io::Result<String> {
    let section = |&BarChart { title, unit, columns, rows }: &BarChart| {
        let swatch = |(name, colour)| (name, format!("#{colour:06x}"));
        let legend: Vec<_> = columns.iter().zip(COLOURS).map(swatch).collect();
        Ok(context! { title, legend, chart => charts::bars(rows, unit)? })
    };
    let sections = charts.iter().map(section).collect::<Result<Vec<Value>>>();
    page::render(
        include_str!("bench.html"),
        sections.map(|sections| context! { backend, sections }),
    )
}
