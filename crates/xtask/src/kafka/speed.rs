//! Records a second of processor time, on a backlog.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use wayseal_testkit::Pki;
use wayseal_testkit::pipeline::Heard;
use wayseal_testkit::traffic::Traffic;

use super::TRUST;
use super::broker::Broker;
use crate::service::Service;
use crate::throughput::openssl_verifications_per_second;

const RECORDS: usize = 1_000_000;
const ROUNDS: usize = 3;
/// No message has it.
const DELIMITER: &str = "--next-record--";

pub(super) fn measure(wayseal: &str, broker: &Broker, vehicles: usize) -> Result<()> {
    let traffic = Traffic::steady(vehicles, RECORDS.div_ceil(10 * vehicles));
    let count = traffic.count();
    let messages: Vec<_> = traffic.seconds(&Pki::default()).flatten().collect();
    let folder = &broker.folder;
    for kind in ["raw", "json"] {
        broker.create(&[kind])?;
        let mut producer = broker.producer(kind, DELIMITER)?;
        let mut pipe = BufWriter::new(producer.child.stdin.take().context("no pipe")?);
        for (serial, (time, spdu)) in messages.iter().cloned().enumerate() {
            let heard =
                Heard { time, unit: (serial % vehicles / 20) as u8, spdu, verdict: "valid" };
            let value = if kind == "raw" { heard.spdu } else { heard.json(serial).into() };
            pipe.write_all(&value).and_then(|()| pipe.write_all(DELIMITER.as_bytes()))?;
        }
        drop(pipe);
        ensure!(producer.child.wait()?.success(), "kcat: {}", producer.said()?);

        // The broker dates a raw record, and this traffic is a recording.
        let clock = if kind == "raw" { "--at message" } else { "" };
        let mut best = [0.0; 3];
        let mut memory = [0.0; 2];
        for round in 0..ROUNDS {
            let [keyed, rows] = ["keyed", "rows"].map(|it| format!("{kind}-{it}-{round}"));
            broker.create(&[&keyed, &rows])?;
            let [from, keyed, rows] = [kind, &keyed, &rows].map(|it| broker.url(it));
            let jobs = [
                (format!("route {from} {keyed}"), "wayseal_routed_total"),
                (
                    format!("verify {TRUST} {clock} --threads 1 {keyed} --out {rows}"),
                    "wayseal_frames_total",
                ),
            ];
            for (job, (arguments, counter)) in jobs.into_iter().enumerate() {
                let mut service = Service::start(wayseal, &arguments, &folder.join("speed.log"))?;
                service.wait_for(counter, count)?;
                let valid = service.figure("wayseal_frames_total{verdict=\"valid\"}")?;
                ensure!(job == 0 || valid == count as f64, "only {valid} of {count} are valid");
                best[job] =
                    f64::max(best[job], count as f64 / service.process.processor_seconds()?);
                memory[job] = f64::max(memory[job], service.process.resident_mib()?);
            }
            best[2] = f64::max(best[2], openssl_verifications_per_second()?);
        }
        let [route, verify, openssl] = best;
        println!(
            "{kind}, {vehicles} senders: route {route:.0} a second in {:.0} MiB; verify {verify:.0} in {:.0} MiB, \
             which is {:.1} times OpenSSL's {openssl:.0}",
            memory[0],
            memory[1],
            verify / openssl
        );
    }
    Ok(())
}
