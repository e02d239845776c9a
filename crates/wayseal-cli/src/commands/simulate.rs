//! `wayseal simulate`.

use std::io::{self, BufWriter, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use serde_json::json;
use wayseal::Time;
use wayseal_capture::PcapWriter;
use wayseal_pairing::{Curve, CurveId, EpochLength, Rng, on_curve};
use wayseal_pki::{Pki, Settings};
use wayseal_schemes::files::protect_secrets;
use wayseal_sim::ring::Rings;
use wayseal_sim::{Fault, Frame, Scenario};
use wayseal_store::files::{OutputFile, Readers};

use super::{ProfileChoice, parse_time};
use crate::udp::{self, Outlet};
use crate::{Status, system_rng};

/// With a seed the clock may not matter, or two runs would differ.
const SEEDED_START: &str = "2026-06-01T12:00:00Z";

const SHARE_OF_CHOSEN_FAULTS: f64 = 0.1;

/// Make signed traffic from moving vehicles, with planted faults and the truth about each frame.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for traffic.pcap, truth.jsonl, and what verifies them.
    #[arg(long, value_name = "DIR", required_unless_present = "send")]
    out: Option<PathBuf>,
    /// Also send each message as a datagram, in real time.
    #[arg(long, value_name = "udp://HOST:PORT", value_parser = udp::parse_address)]
    send: Option<SocketAddr>,
    /// Wait this long between writing the certificates and sending, to start a verifier in.
    #[arg(long, value_name = "S", default_value_t = 0, requires = "send")]
    delay: u16,
    /// IEEE 1609.2 with certificates, or traceable ring signatures.
    #[arg(long, value_enum, default_value_t = Scheme::Certificates, ignore_case = true)]
    scheme: Scheme,
    /// us (the default) or eu. For rings, A (the default) or H.
    #[arg(long)]
    profile: Option<String>,
    /// p256 (the default), or for eu brainpool. For rings, bls12-381 (the default) or bn254.
    #[arg(long)]
    curve: Option<String>,
    /// How many pseudonyms each ring has, if there are that many vehicles [default: 4].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=16))]
    ring_size: Option<u8>,
    /// Replace the ring authorities that are already there.
    #[arg(long)]
    force: bool,
    /// How many vehicles, each sending ten messages a second.
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=5000))]
    vehicles: u32,
    /// For how long.
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// The share of frames with a fault, from 0 to 1 [default: 0, or 0.1 with --fault].
    #[arg(long, value_name = "SHARE")]
    faults: Option<f64>,
    /// Plant this verdict or finding, or `all`. Repeat it for more. It adds the roadside unit.
    #[arg(long, value_name = "VERDICT", value_delimiter = ',', value_parser = parse_fault)]
    fault: Vec<&'static [Fault]>,
    /// Add a roadside unit, which sends SPaT and MAP and, for eu, DENMs.
    #[arg(long)]
    roadside: bool,
    /// Enrol the stations in this PKI, and not in a new one. A seed then only places the faults.
    #[arg(long, value_name = "DIR", conflicts_with_all = ["profile", "curve"])]
    pki: Option<PathBuf>,
    /// Gives the same files every time. Anyone can then compute the keys, so they are marked as for tests only.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The first frame's time [default: now, or with a seed 2026-06-01T12:00:00Z].
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    start: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Scheme {
    Certificates,
    Ring,
}

fn parse_fault(text: &str) -> Result<&'static [Fault]> {
    let name = text.trim().to_ascii_lowercase().replace('-', "_");
    let one = Fault::ALL.chunks(1).find(|it| it[0].name() == name);
    one.or((name == "all").then_some(Fault::ALL)).with_context(|| {
        format!(
            "the faults are all, {}",
            Vec::from_iter(Fault::ALL.iter().map(|it| it.name())).join(", ")
        )
    })
}

/// Where frames go. The files are created with the first frame, after any refusal.
struct Recorder<'a> {
    folder: Option<&'a Path>,
    files: Option<(PcapWriter<BufWriter<OutputFile>>, BufWriter<OutputFile>)>,
    /// With the time that passes before the first frame is due.
    outlet: Option<(Outlet, Duration)>,
    /// When the first frame was sent, and its time.
    first: Option<(Instant, Time)>,
    items: u64,
    /// Ring messages have none.
    has_findings: bool,
}

impl Recorder<'_> {
    fn add(&mut self, frame: &Frame) -> io::Result<()> {
        self.items += 1;
        if let Some((outlet, delay)) = &self.outlet {
            let (start, time) =
                *self.first.get_or_insert_with(|| (Instant::now() + *delay, frame.time));
            std::thread::sleep(
                (start + frame.time.since(time)).saturating_duration_since(Instant::now()),
            );
            outlet.send(&frame.spdu)?;
        }
        let Some(folder) = self.folder else { return Ok(()) };
        let create = |name| {
            let path = folder.join(name);
            protect_secrets(&path).map_err(io::Error::other)?;
            OutputFile::create(&path, Readers::Anyone).map(BufWriter::new)
        };
        let (capture, truth) = match &mut self.files {
            Some(files) => files,
            none => {
                none.insert((PcapWriter::new(create("traffic.pcap")?)?, create("truth.jsonl")?))
            }
        };
        let mut row = json!({ "item": self.items, "vehicle": frame.vehicle, "verdict": frame.verdict.name() });
        if self.has_findings {
            row["findings"] =
                frame.fault.iter().flat_map(|it| it.findings()).map(|it| it.name()).collect();
        }
        writeln!(truth, "{row}")?;
        capture.write(frame.time, frame.address, frame.network, &frame.spdu)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    if let Some(folder) = &arguments.out {
        ensure!(
            !folder.join(Pki::FILE).exists(),
            "{} holds a PKI, whose files would be overwritten",
            folder.display()
        );
        fs_err::create_dir_all(folder)?;
    }
    let seeded = arguments.key_seed().map(ChaCha20Rng::seed_from_u64);
    let rng = &mut seeded.map_or_else(system_rng, Ok)?;
    let mut scenario = arguments.scenario(rng)?;
    let delay = Duration::from_secs(arguments.delay.into());
    if arguments.send.is_some() && arguments.start.is_none() {
        scenario.start = parse_time("now")?;
        scenario.lead = Some(delay);
    }
    let outlet = arguments.send.map(Outlet::new).transpose()?.map(|outlet| (outlet, delay));
    let mut recorder = Recorder {
        folder: arguments.out.as_deref(),
        files: None,
        outlet,
        first: None,
        items: 0,
        has_findings: arguments.scheme == Scheme::Certificates,
    };
    match arguments.scheme {
        Scheme::Certificates => arguments.with_certificates(&scenario, &mut recorder, rng)?,
        Scheme::Ring => {
            let curve: CurveId =
                arguments.curve.as_deref().map_or(Ok(CurveId::default()), str::parse)?;
            on_curve!(curve, C => arguments.with_rings::<C>(&scenario, &mut recorder, rng))?;
        }
    }
    if let Some((capture, truth)) = recorder.files {
        OutputFile::finish_buffered(capture.into_inner())?;
        OutputFile::finish_buffered(truth)?;
    }
    let verb = if arguments.send.is_some() { "Sent" } else { "Wrote" };
    let marker = if arguments.key_seed().is_some() {
        " The keys are seeded, and for tests only."
    } else {
        ""
    };
    writeln!(
        io::stdout(),
        "{verb} {} frames from {} vehicles.{marker}",
        recorder.items,
        arguments.vehicles
    )?;
    Ok(Status::Passed)
}

impl Arguments {
    /// Keys that anyone can compute must not come into a PKI that lasts.
    fn key_seed(&self) -> Option<u64> {
        self.seed.filter(|_| self.pki.is_none())
    }

    fn scenario(&self, rng: Rng) -> Result<Scenario> {
        let mut scenario = Scenario::new(self.vehicles, self.seconds, self.founding_time()?);
        for &named in &self.fault {
            for &fault in named {
                let can_be_planted = self.send.is_none() || !fault.needs_framing();
                ensure!(
                    can_be_planted || named.len() > 1,
                    "a datagram cannot carry the fault {}; leave out --send",
                    fault.name()
                );
                if can_be_planted && !scenario.chosen.contains(&fault) {
                    scenario.chosen.push(fault);
                }
            }
        }
        let chosen = scenario.chosen.len() as u64;
        ensure!(chosen <= scenario.slots(), "{chosen} faults need as many frames; raise --seconds");
        scenario.faults =
            self.faults.unwrap_or(if chosen > 0 { SHARE_OF_CHOSEN_FAULTS } else { 0.0 });
        ensure!(
            (0.0..=1.0).contains(&scenario.faults),
            "--faults is a share from 0 to 1, such as 0.05"
        );
        scenario.has_roadside = self.roadside || chosen > 0;
        if self.pki.is_some() {
            scenario.pattern = self.seed;
            scenario.name_prefix = format!("sim-{:08x}-", rng.next_u32());
        }
        Ok(scenario)
    }

    fn new_pki(&self, rng: Rng) -> Result<Pki> {
        let profile = ValueEnum::from_str(self.profile.as_deref().unwrap_or("us"), true).ok();
        let curve = ValueEnum::from_str(self.curve.as_deref().unwrap_or("p256"), true).ok();
        let choice = ProfileChoice {
            profile: profile.context("the profiles are us and eu")?,
            curve: curve.context("the curves are p256 and brainpool")?,
        };
        let mut settings = Settings::new(choice.profile()?, self.founding_time()?);
        settings.is_seeded = self.seed.is_some();
        Ok(Pki::create(None, false, &settings, rng)?)
    }

    /// One seed gives the same authorities, with or without --send.
    fn founding_time(&self) -> Result<Time> {
        self.start.map_or_else(|| parse_time(self.key_seed().map_or("now", |_| SEEDED_START)), Ok)
    }

    fn with_certificates(
        &self,
        scenario: &Scenario,
        recorder: &mut Recorder,
        rng: Rng,
    ) -> Result<()> {
        ensure!(self.ring_size.is_none(), "--ring-size needs --scheme ring");
        let pki = match &self.pki {
            Some(folder) => Pki::open(&folder.join(Pki::FILE))?,
            None => self.new_pki(rng)?,
        };
        Ok(wayseal_sim::run(&pki, scenario, rng, |frame| {
            // After any revocation, and in time for a live verifier.
            if recorder.items == 0 {
                self.out
                    .iter()
                    .chain(&self.pki)
                    .try_for_each(|it| pki.export(it))
                    .map_err(io::Error::other)?;
            }
            recorder.add(frame)
        })?)
    }

    fn with_rings<C: Curve>(
        &self,
        scenario: &Scenario,
        recorder: &mut Recorder,
        rng: Rng,
    ) -> Result<()> {
        let folder =
            self.out.as_deref().context("--scheme ring needs --out, for the authorities")?;
        ensure!(
            !scenario.has_roadside && self.pki.is_none(),
            "--fault, --roadside and --pki are not for rings"
        );
        ensure!(self.vehicles >= 2, "a ring needs at least 2 vehicles");
        let profile = self.profile.as_deref().unwrap_or("A").parse()?;
        let rings = Rings { profile, size: self.ring_size.unwrap_or(4).into() };
        let name = if self.seed.is_some() { "seeded, for tests only" } else { "simulation" };
        let trc = wayseal_schemes::ring::found_both::<C>(
            folder,
            &name.parse()?,
            EpochLength::DAY,
            scenario.start.to_unix_micros().max(0) as u64,
            self.force,
            rng,
        )?;
        Ok(wayseal_sim::ring::run(&trc, scenario, rings, rng, |frame| recorder.add(frame))?)
    }
}
