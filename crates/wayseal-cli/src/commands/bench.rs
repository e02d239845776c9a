//! `wayseal bench`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use wayseal_report::{Bar, BarChart, bench_page};
use wayseal_timing::host::papers::{Choices, Paper};
use wayseal_timing::host::{Benchmark, Figure, Source, Table, write_csv};

use super::BackendChoice;
use crate::{Status, report, system_rng};

/// Time ECQV, ECDSA and the pairing schemes on this machine, and show how many messages fit each safety deadline.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Give this paper's tables and figures, with the published ones beside ours.
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    paper: Option<PaperName>,
    /// bls12-381 or bn254 for `pairings` and `rings`, and otherwise nistP256, secp256k1 or
    /// brainpoolP256r1.
    #[arg(long, value_name = "CURVE,...", value_delimiter = ',', requires = "paper")]
    curve: Vec<String>,
    /// From 1 to 10000, for `batch-ecqv` and `rings`.
    #[arg(long, value_name = "N,...", value_delimiter = ',', requires = "paper")]
    batch_size: Vec<usize>,
    /// From 2 to 16, for `rings`. Tables of one size have the first.
    #[arg(long, value_name = "N,...", value_delimiter = ',', requires = "paper")]
    ring_size: Vec<usize>,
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
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum PaperName {
    /// Pairing schemes on automotive controllers, beside RSA and DSA.
    Pairings,
    /// Batch validation and batch ECDSA.
    BatchEcqv,
    /// Implicit certificates on six boards.
    EcqvBoards,
    /// Ring signatures that verify in batches.
    Rings,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    arguments.report.as_deref().map_or(Ok(()), report::check_place)?;
    let backend = arguments.backend.backend()?;
    let rounds = arguments.rounds.into();
    let rng = &mut system_rng()?;
    let mut text = Vec::new();
    let (tables, json, citation) = if let Some(name) = arguments.paper {
        let choices = Choices {
            backend,
            rounds,
            curves: arguments.curve.clone(),
            batch_sizes: arguments.batch_size.clone(),
            ring_sizes: arguments.ring_size.clone(),
        };
        let comparison = Paper::from(name).compare(&choices, rng)?;
        comparison.write_tables(&mut text)?;
        let json = serde_json::to_string_pretty(&comparison)?;
        (comparison.tables, json, Some(comparison.citation))
    } else {
        let benchmark = Benchmark::run(backend, rounds, super::parse_time("now")?, rng)?;
        benchmark.write_tables(&mut text)?;
        (benchmark.tables(), serde_json::to_string_pretty(&benchmark)?, None)
    };
    if let Some(path) = &arguments.report {
        let charts: Vec<_> = tables.iter().map(chart_of).collect();
        report::write(path, &bench_page(backend.name(), citation, &charts)?)?;
    }
    match arguments.format {
        Format::Table => io::stdout().write_all(&text)?,
        Format::Json => writeln!(io::stdout(), "{json}")?,
        Format::Csv => write_csv(&tables, io::stdout())?,
    }
    Ok(Status::Passed)
}

impl From<PaperName> for Paper {
    fn from(name: PaperName) -> Self {
        match name {
            PaperName::Pairings => Self::Pairings,
            PaperName::BatchEcqv => Self::BatchEcqv,
            PaperName::EcqvBoards => Self::EcqvBoards,
            PaperName::Rings => Self::Rings,
        }
    }
}

fn chart_of(table: &Table) -> BarChart<'_> {
    let bar = |figure: Figure| Bar {
        value: figure.value,
        spread: figure.spread(),
        label: figure.rounded(),
        is_published: figure.source == Source::Published,
    };
    let bars = |figures: Vec<Option<Figure>>| figures.into_iter().map(|it| it.map(bar)).collect();
    let rows = table.rows().into_iter().map(|(name, figures)| (name, bars(figures))).collect();
    BarChart {
        title: &table.title,
        unit: table.unit,
        note: table.note,
        columns: table.columns(),
        rows,
    }
}
