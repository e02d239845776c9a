//! `wayseal bench`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use wayseal_report::{BarChart, bench_page};
use wayseal_timing::host::{Benchmark, Table};

use super::BackendChoice;
use crate::{Status, report, system_rng};

/// Time ECQV, ECDSA and the pairing schemes on this machine, and show how many messages fit each safety deadline.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to show the results.
    #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
    format: Format,
    /// The instructions for the curves.
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto, ignore_case = true)]
    backend: BackendChoice,
    /// Also draw the tables as charts, in one HTML page.
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The median of this many rounds counts.
    #[arg(long, value_name = "N", default_value_t = 21, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    arguments.report.as_deref().map_or(Ok(()), report::check_place)?;
    let backend = arguments.backend.backend()?;
    let now = super::parse_time("now")?;
    let benchmark = Benchmark::run(backend, arguments.rounds.into(), now, &mut system_rng()?)?;
    let out = &mut io::stdout().lock();
    match arguments.format {
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&benchmark)?)?,
        Format::Table => benchmark.write_tables(out)?,
    }
    if let Some(path) = &arguments.report {
        let tables = benchmark.tables();
        let charts: Vec<_> = tables.iter().map(chart_of).collect();
        report::write(path, &bench_page(benchmark.backend, &charts)?)?;
    }
    Ok(Status::Passed)
}

fn chart_of(Table { title, unit, columns, rows, .. }: &Table) -> BarChart<'_> {
    BarChart { title, unit, columns, rows }
}
