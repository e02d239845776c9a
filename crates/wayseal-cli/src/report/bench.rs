//! The tables of `wayseal bench`, as charts.

use std::path::Path;

use anyhow::Result;
use minijinja::{Value, context};

use super::charts::{self, COLOURS};

/// Figures in one unit.
pub(crate) struct Table {
    pub(crate) title: String,
    pub(crate) unit: &'static str,
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<(String, Vec<f64>)>,
}

pub(crate) fn write(path: &Path, backend: &str, tables: &[Table]) -> Result<()> {
    let section = |Table { title, unit, columns, rows }: &Table| {
        let legend: Vec<_> = columns
            .iter()
            .zip(COLOURS)
            .map(|(name, colour)| (name, format!("#{colour:06x}")))
            .collect();
        Ok(context! { title, legend, chart => charts::bars(rows, unit)? })
    };
    let sections = tables.iter().map(section).collect::<Result<Vec<Value>>>()?;
    super::write(path, include_str!("bench.html"), context! { backend, sections })
}
