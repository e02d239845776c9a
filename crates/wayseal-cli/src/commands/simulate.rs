//! `wayseal simulate`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use serde_json::json;
use wayseal::Time;
use wayseal_capture::PcapWriter;
use wayseal_pki::{Pki, Settings};
use wayseal_sim::Scenario;

use super::{ProfileChoice, parse_time};
use crate::{Status, system_rng};

/// With a seed the clock may not matter, or two runs would differ.
const SEEDED_START: &str = "2026-06-01T12:00:00Z";

/// Make signed traffic from moving vehicles, with planted faults and the truth about each frame.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for traffic.pcap, truth.jsonl, root.oer, certs/ and crl.oer.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    profile: ProfileChoice,
    /// How many vehicles, each sending ten messages a second.
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=5000))]
    vehicles: u32,
    /// For how long.
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// The share of frames with a fault, from 0 to 1.
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    faults: f64,
    /// Gives the same files every time. Anyone can then compute the keys, so they are marked as for tests only.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The first frame's time [default: now, or with a seed 2026-06-01T12:00:00Z].
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    start: Option<Time>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let folder = &arguments.out;
    ensure!(
        (0.0..=1.0).contains(&arguments.faults),
        "--faults is a share from 0 to 1, such as 0.05"
    );
    ensure!(
        !folder.join(Pki::FILE).exists(),
        "{} holds a PKI, whose files would be overwritten",
        folder.display()
    );
    let start = arguments
        .start
        .map_or_else(|| parse_time(arguments.seed.map_or("now", |_| SEEDED_START)), Ok)?;
    let rng =
        &mut arguments.seed.map_or_else(system_rng, |seed| Ok(ChaCha20Rng::seed_from_u64(seed)))?;
    let mut settings = Settings::new(arguments.profile.profile()?, start);
    settings.is_seeded = arguments.seed.is_some();
    let mut scenario = Scenario::new(arguments.vehicles, arguments.seconds, start);
    scenario.faults = arguments.faults;

    fs::create_dir_all(folder)?;
    let create = |name| File::create(folder.join(name)).map(BufWriter::new);
    let (mut capture, mut truth, mut item) = (create("traffic.pcap")?, create("truth.jsonl")?, 0);
    let (pki, mut writer) =
        (Pki::create(None, false, &settings, rng)?, PcapWriter::new(&mut capture)?);
    wayseal_sim::run(&pki, &scenario, rng, |frame| {
        item += 1;
        writeln!(
            truth,
            "{}",
            json!({ "item": item, "vehicle": frame.vehicle, "verdict": frame.verdict.name() })
        )?;
        writer.write(frame.time, frame.address, frame.network, &frame.spdu)
    })?;
    capture.flush().and(truth.flush())?;
    pki.export(folder)?;
    let marker = if settings.is_seeded { " The keys are seeded, and for tests only." } else { "" };
    writeln!(io::stdout(), "Wrote {item} frames from {} vehicles.{marker}", arguments.vehicles)?;
    Ok(Status::Passed)
}
