//! A router and two verifiers. Each of them and the broker is killed while traffic flows.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::process::Command;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wayseal_testkit::pipeline::{Heard, mixed_traffic};
use wayseal_testkit::{NOW, Pki};

use super::TRUST;
use super::broker::Broker;
use crate::service::{Service, wait_until};

const SECONDS: usize = 70;
const FRAMES: &str = "wayseal_frames_total";

/// Returns the number of records.
pub(super) fn check(wayseal: &str, broker: &mut Broker, vehicles: usize) -> Result<usize> {
    let traffic = mixed_traffic(&Pki::default(), vehicles, SECONDS);
    let lines: Vec<_> =
        traffic.iter().enumerate().map(|(serial, it)| it.json(serial) + "\n").collect();
    let expected = verdicts_from_file(wayseal, broker, &lines)?;
    ensure!(
        expected.iter().eq(traffic.iter().map(|it| it.verdict)),
        "the file's verdicts are wrong"
    );

    broker.create(&["raw", "keyed", "rows"])?;
    let [raw, keyed, rows] = ["raw", "keyed", "rows"].map(|it| broker.url(it));
    let folder = broker.folder.clone();
    let start =
        |name: &str, arguments: &str| Service::start(wayseal, arguments, &folder.join(name));
    let route = format!("route {raw} {keyed}");
    let verify = format!("verify {TRUST} {keyed} --out {rows}");
    let mut services =
        [start("router.log", &route)?, start("a.log", &verify)?, start("b.log", &verify)?];
    let mut producer = broker.producer("raw", "\n")?;
    let mut pipe = producer.child.stdin.take().context("no pipe")?;
    thread::scope(|scope| {
        let player = scope.spawn(|| play(&traffic, &lines, &mut pipe));
        disrupt(broker, &mut services)?;
        if player.is_finished() {
            println!("The machine is slow, so the traffic ended before the last kill.");
        }
        player.join().ok().context("the player failed")?
    })?;
    drop(pipe);
    ensure!(producer.child.wait()?.success(), "kcat: {}", producer.said()?);

    let mut places = HashMap::new();
    wait_until("every record is routed", || {
        places = places_of_records(broker, &lines)?;
        Ok(places.len() == lines.len())
    })?;
    let mut counts = BTreeMap::new();
    wait_until("every record has a row", || {
        services.iter_mut().try_for_each(|it| it.process.check_running())?;
        let (without_row, all) = check_rows(broker, &places, &expected)?;
        counts = all;
        Ok(without_row == 0)
    })?;
    let (records, rows) = (lines.len(), counts.values().sum::<usize>());
    println!("{records} records were routed once each, and all {rows} rows are right: {counts:?}");

    let _second_router = start("second-router.log", &route)?;
    let mut producer = broker.producer("raw", "\n")?;
    let mut pipe = producer.child.stdin.take().context("no pipe")?;
    wait_until("the first router gives way to the second", || {
        pipe.write_all(lines[0].as_bytes())?;
        Ok(services[0].process.said()?.contains("has taken over"))
    })?;
    Ok(records)
}

fn verdicts_from_file(wayseal: &str, broker: &Broker, lines: &[String]) -> Result<Vec<String>> {
    let path = broker.folder.join("records.jsonl");
    fs::write(&path, lines.concat())?;
    let options = format!("verify {TRUST} --format jsonl");
    let rows = Command::new(wayseal).args(options.split(' ')).arg(path).output()?.stdout;
    let rows = serde_json::Deserializer::from_slice(&rows).into_iter::<Value>();
    rows.map(|row| Ok(row?["verdict"].as_str().unwrap_or_default().into())).collect()
}

/// In real time.
fn play(traffic: &[Heard], lines: &[String], pipe: &mut impl Write) -> Result<()> {
    let start = Instant::now();
    for (heard, line) in traffic.iter().zip(lines) {
        sleep(Duration::from_micros(heard.time - NOW).saturating_sub(start.elapsed()));
        pipe.write_all(line.as_bytes())?;
    }
    Ok(())
}

fn disrupt(broker: &mut Broker, [router, first, second]: &mut [Service; 3]) -> Result<()> {
    first.wait_for(FRAMES, 1)?;
    second.wait_for(FRAMES, 1)?;
    // At several points of a transaction.
    for millis in [0, 70, 140, 210] {
        router.wait_for("wayseal_routed_total", 1)?;
        sleep(Duration::from_millis(300 + millis));
        router.process.kill().and_then(|()| router.process.start_again())?;
    }
    first.process.kill()?;
    wait_until("one verifier has all partitions", || {
        Ok(second.process.said()?.trim_end().ends_with("[0, 1, 2, 3]"))
    })?;
    sleep(Duration::from_secs(2));
    first.process.start_again()?;
    first.wait_for(FRAMES, 1)?;
    second.process.kill().and_then(|()| second.process.start_again())?;
    second.wait_for(FRAMES, 1)?;
    broker.process.kill()?;
    sleep(Duration::from_secs(3));
    broker.process.start_again().and_then(|()| broker.wait_until_up())
}

/// The serial number of the record at each place of the topic `keyed`.
fn places_of_records(broker: &Broker, lines: &[String]) -> Result<HashMap<(String, u64), usize>> {
    let mut places = HashMap::new();
    let mut is_routed = vec![false; lines.len()];
    for record in broker.read("keyed")?.lines() {
        let [partition, offset, _, value] = fields(record)?;
        let serial =
            serde_json::from_str::<Value>(value)?["metadata"]["serialId"]["recordId"].as_u64();
        let serial = serial.context("no serial number")? as usize;
        ensure!(lines[serial].trim_end() == value, "record {serial} was changed");
        ensure!(
            !std::mem::replace(&mut is_routed[serial], true),
            "record {serial} was routed twice"
        );
        places.insert((format!("keyed/{partition}"), offset.parse()?), serial);
    }
    Ok(places)
}

/// Returns the number of records without a row, and that of the rows with each verdict.
fn check_rows<'e>(
    broker: &Broker,
    places: &HashMap<(String, u64), usize>,
    expected: &'e [String],
) -> Result<(usize, BTreeMap<&'e str, usize>)> {
    let mut has_row = vec![false; expected.len()];
    let mut counts = BTreeMap::new();
    for record in broker.read("rows")?.lines() {
        let [_, _, key, text] = fields(record)?;
        let row: Value = serde_json::from_str(text)?;
        let place = row["file"].as_str().map(String::from).zip(row["item"].as_u64());
        let serial =
            *place.and_then(|it| places.get(&it)).with_context(|| format!("no record: {row}"))?;
        let verdict = &*expected[serial];
        ensure!(
            row["verdict"] == verdict && row["signer"] == key,
            "record {serial} is {verdict}: {row}"
        );
        has_row[serial] = true;
        *counts.entry(verdict).or_default() += 1;
    }
    Ok((has_row.iter().filter(|&&it| !it).count(), counts))
}

fn fields(record: &str) -> Result<[&str; 4]> {
    Vec::from_iter(record.splitn(4, ' ')).try_into().ok().context("kcat printed too few fields")
}
