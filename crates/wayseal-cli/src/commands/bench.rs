//! `wayseal bench`.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use wayseal::ec::Curve;
use wayseal_pairing::{CurveId, on_curve};

use super::BackendChoice;
use crate::Status;
use crate::deadlines::DEADLINES;
use crate::timing::elliptic::{self, Timings};
use crate::timing::{Meter, pairing, ring};

/// Time ECQV, ECDSA and the pairing schemes on this machine, and show how many messages fit each safety deadline.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to show the results.
    #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
    format: Format,
    /// The instructions for P-256.
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto, ignore_case = true)]
    backend: BackendChoice,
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
    Ok(Status::Passed)
}

fn write_tables(out: &mut impl Write, results: &Results) -> io::Result<()> {
    let Results { backend, curves, pairing, ring, ring_baseline } = results;
    let names: String = curves.iter().map(|it| format!("{:>12}", it.curve)).collect();
    writeln!(out, "{:42}{names}", format!("Microseconds on one core ({backend})"))?;
    for (row, (label, _)) in curves[0].times().into_iter().enumerate() {
        let times: String = curves.iter().map(|it| format!("{:12.1}", it.times()[row].1)).collect();
        writeln!(out, "  {label:40}{times}")?;
    }
    for results in curves {
        writeln!(out, "\nMessages within a deadline, on {}", results.curve)?;
        writeln!(out, "  deadline  full sender  direct sender   receiver       cold       warm")?;
        for Deadline { milliseconds, full_sender, direct_sender, receiver, cold, warm, .. } in
            &results.deadlines
        {
            writeln!(
                out,
                "  {milliseconds:5} ms{full_sender:13}{direct_sender:15}{receiver:11}{cold:11}{warm:11}"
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
    write_meters(out, "Pairing schemes", pairing)?;
    write_meters(out, "Ring signatures", ring)?;
    write_meters(out, "ECDSA and ECQV", std::slice::from_ref(ring_baseline))
}

fn write_meters(out: &mut impl Write, title: &str, meters: &[Meter]) -> io::Result<()> {
    let names: String = meters.iter().map(|it| format!("{:>12}", it.curve)).collect();
    let (times, sizes) =
        (meters.iter().map(|it| &it.operations_us), meters.iter().map(|it| &it.bytes));
    for (unit, columns) in [("microseconds", times.collect::<Vec<_>>()), ("bytes", sizes.collect())]
    {
        writeln!(out, "\n{:42}{names}", format!("{title}, {unit}"))?;
        for name in columns[0].keys() {
            let cells =
                columns.iter().map(|it| format!("{:12.0}", it[name].as_f64().unwrap_or(f64::NAN)));
            writeln!(out, "  {:40}{}", name.replace('_', " "), cells.collect::<String>())?;
        }
    }
    Ok(())
}
