//! A day of a traffic centre, played as fast as it is verified.
//!
//! What a long run must let go of comes with pseudonyms and lists, and not with messages. So the
//! vehicles send seldom, which keeps the signing to minutes.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use wayseal_testkit::lists::{TODAY, list_signer, revocation_list, revocation_list_of};
use wayseal_testkit::pipeline::Heard;
use wayseal_testkit::traffic::bsm;
use wayseal_testkit::{Credential, Draft, NOW, Pki, RForm, SECOND};

use crate::kafka::broker::Broker;
use crate::service::{Service, wayseal};

const WORK: &str = "target/soak";
const HOURS: usize = 24;
const PSEUDONYMS_PER_HOUR: usize = 12;
const MESSAGES_PER_PSEUDONYM: usize = 10;
const LIST_ENTRIES: u64 = 50_000;
/// How far the stores may rise above their first hour, and the process above its first hours.
const FLAT: f64 = 1.05;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each changes its pseudonym every five minutes, and two units hear it.
    #[arg(long, default_value_t = 500)]
    vehicles: usize,
    /// Read and write topics of a real broker, in place of a pipe.
    #[arg(long)]
    kafka: bool,
}

struct Day {
    pki: Pki,
    vehicles: usize,
}

impl Day {
    fn pseudonym(&self, hour: usize, turn: usize, vehicle: usize) -> (usize, Credential) {
        let number = (hour * PSEUDONYMS_PER_HOUR + turn) * self.vehicles + vehicle;
        (number, self.pki.vehicle(number))
    }

    /// The pipeline's records, which are kept for the next run.
    fn records(&self, hour: usize) -> Result<Vec<u8>> {
        let path = Path::new(WORK).join(format!("{}-{hour}.jsonl", self.vehicles));
        if !path.exists() {
            let pseudonyms = (0..PSEUDONYMS_PER_HOUR * self.vehicles).into_par_iter();
            let of = |it| self.hearings(hour, it / self.vehicles, it % self.vehicles);
            let mut all: Vec<_> = pseudonyms.flat_map_iter(of).collect();
            all.sort_by_key(|it| it.time);
            fs::write(
                path.with_extension("part"),
                String::from_iter(all.iter().map(|it| it.json(0) + "\n")),
            )?;
            fs::rename(path.with_extension("part"), &path)?;
        }
        Ok(fs::read(path)?)
    }

    fn hearings(&self, hour: usize, turn: usize, vehicle: usize) -> Vec<Heard> {
        let (number, pseudonym) = self.pseudonym(hour, turn, vehicle);
        let per_hour = (PSEUDONYMS_PER_HOUR * MESSAGES_PER_PSEUDONYM * self.vehicles) as u64;
        let first = (hour * PSEUDONYMS_PER_HOUR + turn) * MESSAGES_PER_PSEUDONYM;
        let twice = |tick: usize| {
            let time =
                NOW + ((first + tick) * self.vehicles + vehicle) as u64 * 3600 * SECOND / per_hour;
            // Without the whole R, each sender gets a table.
            let message =
                pseudonym.message(32, time).payload(&bsm(number, tick).frame()).r(RForm::XOnly);
            let spdu = if tick.is_multiple_of(5) { message } else { message.by_digest() }.sign();
            [1, 2].map(|unit| Heard { time, unit, spdu: spdu.clone(), verdict: "" })
        };
        (0..MESSAGES_PER_PSEUDONYM).flat_map(twice).collect()
    }

    /// It revokes one pseudonym of that hour, among many that are never heard.
    fn list(&self, hour: usize) -> Vec<u8> {
        let others = (0..LIST_ENTRIES)
            .map(|it| (it + hour as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes());
        revocation_list_of(
            TODAY + 3600 * hour as u32,
            &self.pki.root,
            &Vec::from_iter(others.chain([self.pseudonym(hour, 0, 0).1.id()])),
        )
    }
}

pub(crate) fn run(&Arguments { vehicles, kafka }: &Arguments) -> Result<()> {
    let wayseal = wayseal(true)?;
    let root = list_signer("root", 0).self_signed();
    let day = Day { pki: Pki { ca: root.issue(Draft::authority("ca")), root }, vehicles };
    let work = Path::new(WORK);
    fs::create_dir_all(work)?;
    fs::write(work.join("root.oer"), &day.pki.root.bytes)?;
    fs::write(work.join("ca.oer"), &day.pki.ca.bytes)?;
    fs::write(work.join("crl.oer"), revocation_list(&day.pki.root, &[]))?;

    let broker = kafka.then(Broker::start).transpose()?;
    broker.iter().try_for_each(|it| it.create(&["day", "rows"]))?;
    let input = broker
        .as_ref()
        .map_or("-".into(), |it| format!("{} --out {}", it.url("day"), it.url("rows")));
    let arguments = format!(
        "verify --trust {WORK}/root.oer --certs {WORK}/ca.oer --crl {WORK}/crl.oer {input}"
    );
    let mut verifier = Service::start(wayseal, &arguments, &work.join("verifier.log"))?;
    let per_hour = 2 * PSEUDONYMS_PER_HOUR * MESSAGES_PER_PSEUDONYM * vehicles;
    let bring_list = |verifier: &mut Service, hour: usize| {
        fs::write(work.join("next.oer"), day.list(hour))?;
        fs::rename(work.join("next.oer"), work.join("crl.oer"))?;
        verifier.wait_for("wayseal_reloads_total", hour + 1)
    };
    verifier.wait_for("wayseal_loaded_timestamp_seconds", 1)?;
    bring_list(&mut verifier, 0)?;
    let [mut memory, mut stores] = [Vec::new(), Vec::new()];
    for hour in 0..HOURS {
        let records = day.records(hour)?;
        if let Some(broker) = &broker {
            let mut producer = broker.producer("day", "\n")?;
            producer.child.stdin.take().context("no pipe")?.write_all(&records)?;
            ensure!(producer.child.wait()?.success(), "kcat: {}", producer.said()?);
        } else {
            verifier.process.child.stdin.as_mut().context("no pipe")?.write_all(&records)?;
        }
        verifier.wait_for("wayseal_frames_total", (hour + 1) * per_hour)?;
        bring_list(&mut verifier, hour + 1)?;
        memory.push(verifier.process.resident_mib()?);
        stores.push(verifier.figure("wayseal_store_bytes")? / f64::from(1 << 20));
    }
    let revoked = 2 * MESSAGES_PER_PSEUDONYM * HOURS;
    let valid = (HOURS * per_hour - revoked) / 2;
    println!("{} records. MiB after each hour: {memory:.0?}", HOURS * per_hour);
    println!("Of that, the stores have {stores:.0?}");
    for (verdict, expected) in [("revoked", revoked), ("valid", valid), ("copy", valid)] {
        let count = verifier.figure(&format!("wayseal_frames_total{{verdict=\"{verdict}\"}}"))?;
        ensure!(count == expected as f64, "{count} are {verdict}, and {expected} should be");
    }
    ensure!(stores.iter().all(|&it| it <= stores[0] * FLAT), "the stores grow");
    // Queues and buffers come and go, so single hours differ by up to a tenth.
    ensure!(median(&memory[HOURS / 2..]) <= median(&memory[..5]) * FLAT, "the memory grows");
    Ok(())
}

fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
