//! `wayseal bench`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use wayseal::ec::Curve;
use wayseal_pairing::{CurveId, on_curve};

use super::BackendChoice;
use crate::Status;
use crate::deadlines::DEADLINES;
use crate::report::{self, bench::Table};
use crate::timing::elliptic::{self, Timings};
use crate::timing::{Meter, pairing, ring};

const MICROSECONDS: &str = "microseconds";

/// Time ECQV, ECDSA and the pairing schemes on this machine, and show how many messages fit each safety deadline.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to show the results.
    #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
    format: Format,
    /// The instructions for P-256.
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

#[derive(Serialize)]
struct Results {
    backend: &'static str,
    curves: Vec<CurveResults>,
    pairing: Vec<Meter>,
    ring: Vec<Meter>,
    ring_baseline: Meter,
}

#[derive(Serialize)]
struct CurveResults {
    curve: String,
    operations_us: Timings,
    roles_us: Roles,
    deadlines: Vec<Deadline>,
}

#[derive(Serialize)]
struct Roles {
    full_sender: f64,
    direct_sender: f64,
    receiver: f64,
}

/// How many messages fit.
#[derive(Serialize)]
struct Deadline {
    milliseconds: u32,
    applications: &'static [&'static str],
    full_sender: u64,
    direct_sender: u64,
    receiver: u64,
    cold: u64,
    warm: u64,
}

impl CurveResults {
    fn new(curve: Curve, times: Timings) -> Self {
        let roles = Roles {
            full_sender: times.request + times.validate + times.sign,
            direct_sender: times.sign,
            receiver: times.extract + times.verify,
        };
        let deadline = |&(milliseconds, applications)| {
            let fit = |micros: f64| (f64::from(milliseconds) * 1000.0 / micros) as u64;
            Deadline {
                milliseconds,
                applications,
                full_sender: fit(roles.full_sender),
                direct_sender: fit(roles.direct_sender),
                receiver: fit(roles.receiver),
                cold: fit(times.verify_cold),
                warm: fit(times.verify_warm),
            }
        };
        Self {
            curve: curve.to_string(),
            deadlines: DEADLINES.iter().map(deadline).collect(),
            operations_us: times,
            roles_us: roles,
        }
    }

    fn times(&self) -> [(&'static str, f64); 12] {
        let (times, roles) = (&self.operations_us, &self.roles_us);
        [
            ("key generation", times.key_generation),
            ("request", times.request),
            ("issue", times.issue),
            ("validate", times.validate),
            ("extract", times.extract),
            ("sign", times.sign),
            ("verify", times.verify),
            ("cold: verify a new sender, 64 a call", times.verify_cold),
            ("warm: verify a known sender, 64 a call", times.verify_warm),
            ("full sender: request, validate, sign", roles.full_sender),
            ("direct sender: sign", roles.direct_sender),
            ("receiver: extract, verify", roles.receiver),
        ]
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    arguments.report.as_deref().map_or(Ok(()), report::check_place)?;
    let backend = arguments.backend.backend();
    let measure = |curve| {
        Ok(CurveResults::new(curve, elliptic::measure(curve, backend, arguments.rounds.into())?))
    };
    let curves: Vec<_> =
        [Curve::NistP256, Curve::Secp256k1].into_iter().map(measure).collect::<Result<_>>()?;
    let rng = &mut crate::system_rng()?;
    let ring_baseline = ring::baseline(&curves[0].operations_us, super::parse_time("now")?, rng)?;
    let mut results = Results {
        backend: backend.name(),
        curves,
        pairing: Vec::new(),
        ring: Vec::new(),
        ring_baseline,
    };
    for curve in [CurveId::Bls12381, CurveId::Bn254] {
        let [mut schemes, mut rings] = [(); 2].map(|()| Meter::new(curve, arguments.rounds.into()));
        on_curve!(curve, C => {
            pairing::measure::<C>(&mut schemes, rng)?;
            ring::measure::<C>(&mut rings, rng)?;
        });
        results.pairing.push(schemes);
        results.ring.push(rings);
    }
    let out = &mut io::stdout().lock();
    match arguments.format {
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&results)?)?,
        Format::Table => write_tables(out, &results)?,
    }
    if let Some(path) = &arguments.report {
        report::bench::write(path, results.backend, &results.tables())?;
    }
    Ok(Status::Passed)
}

impl Results {
    fn tables(&self) -> Vec<Table> {
        let times: Vec<_> = self.curves.iter().map(CurveResults::times).collect();
        let rows = times[0]
            .iter()
            .enumerate()
            .map(|(row, (name, _))| (name.to_string(), times.iter().map(|it| it[row].1).collect()));
        let columns = self.curves.iter().map(|it| it.curve.clone()).collect();
        let mut tables = vec![Table {
            title: "ECQV and ECDSA".into(),
            unit: MICROSECONDS,
            columns,
            rows: rows.collect(),
        }];
        tables.extend(self.curves.iter().map(|CurveResults { curve, deadlines, .. }| {
            let row = |it: &Deadline| {
                let counts = [it.full_sender, it.direct_sender, it.receiver, it.cold, it.warm];
                (format!("{} ms", it.milliseconds), counts.map(|count| count as f64).into())
            };
            let columns =
                ["full sender", "direct sender", "receiver", "cold", "warm"].map(Into::into).into();
            Table {
                title: format!("Within a deadline, on {curve}"),
                unit: "messages",
                columns,
                rows: deadlines.iter().map(row).collect(),
            }
        }));
        let baseline = std::slice::from_ref(&self.ring_baseline);
        for (title, meters) in [
            ("Pairing schemes", &self.pairing[..]),
            ("Ring signatures", &self.ring),
            ("ECDSA beside rings", baseline),
        ] {
            let (times, sizes) =
                (meters.iter().map(|it| &it.operations_us), meters.iter().map(|it| &it.bytes));
            for (unit, figures) in
                [(MICROSECONDS, times.collect::<Vec<_>>()), ("bytes", sizes.collect())]
            {
                let row = |name: &String| {
                    (
                        name.replace('_', " "),
                        figures.iter().filter_map(|it| it[name].as_f64()).collect(),
                    )
                };
                let columns = meters.iter().map(|it| it.curve.clone()).collect();
                tables.push(Table {
                    title: title.into(),
                    unit,
                    columns,
                    rows: figures[0].keys().map(row).collect(),
                });
            }
        }
        tables
    }
}

fn write_tables(out: &mut impl Write, results: &Results) -> io::Result<()> {
    writeln!(out, "On one core, with P-256 on the {} back end", results.backend)?;
    for Table { title, unit, columns, rows } in results.tables() {
        let names: String = columns.iter().map(|name| format!("{name:>14}")).collect();
        writeln!(out, "\n{:42}{names}", format!("{title}, {unit}"))?;
        let decimals = usize::from(unit == MICROSECONDS);
        for (name, values) in rows {
            writeln!(
                out,
                "  {name:40}{}",
                values.iter().map(|it| format!("{it:14.decimals$}")).collect::<String>()
            )?;
        }
    }
    writeln!(out, "\nThe NHTSA's high-priority safety applications at each deadline")?;
    for (milliseconds, applications) in DEADLINES {
        let lines: Vec<_> = applications.chunks(2).map(|names| names.join(", ")).collect();
        let names = if lines.is_empty() {
            "only applications of lower priority".into()
        } else {
            lines.join(",\n            ")
        };
        writeln!(out, "  {milliseconds:5} ms  {names}")?;
    }
    Ok(())
}
