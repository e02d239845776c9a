//! Plays simulated traffic at `wayseal verify` on loopback, and times each message from its sending
//! to its coming back through `--forward`. That includes more than arrival to verdict.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use wayseal::Time;
use wayseal::wire::{CertificateId, Spdu};
use wayseal_capture::{Body, Reader};

use crate::{cargo, output, run};

const WAYSEAL: &str = "target/release/wayseal";
const WORK: &str = "target/live";
/// The most vehicles of one simulation. More drive in several fleets, each under its own root.
const FLEET: u64 = 5000;
/// By then every vehicle has sent its certificate, and is known.
const FLOOD_STARTS: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each sends ten messages a second.
    #[arg(long, default_value_t = 2000)]
    vehicles: u64,
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    /// Send a junk datagram with each message: random bytes, or every other time a message cut short.
    #[arg(long)]
    junk: bool,
    /// From the third second on, send this many forgeries with each message, each under a new certificate.
    #[arg(long, value_name = "N", default_value_t = 0)]
    flood: usize,
}

fn now() -> Result<i64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as i64)
}

/// The folder and the size of each fleet.
fn fleets(vehicles: u64) -> impl Iterator<Item = (String, u64)> {
    (0..vehicles.div_ceil(FLEET))
        .map(move |number| (format!("{WORK}/{number}"), FLEET.min(vehicles - number * FLEET)))
}

/// Messages and their times, which start once they have all been made.
fn traffic(&Arguments { vehicles, seconds, .. }: &Arguments) -> Result<Vec<(i64, Vec<u8>)>> {
    let start =
        Time::from_unix_micros(now()? + (3_000_000 + vehicles * (10_000 + 400 * seconds)) as i64);
    let mut all = Vec::new();
    for (folder, size) in fleets(vehicles) {
        let options = format!(
            "simulate --out {folder} --vehicles {size} --seconds {seconds} --start {start}"
        );
        output(Command::new(WAYSEAL).args(options.split(' ')))?;
        let mut reader = Reader::new(File::open(format!("{folder}/traffic.pcap"))?)?;
        while let Some(frame) = reader.next_frame()? {
            if let (Some(time), Body::Spdu { bytes, .. }) = (frame.time, frame.body) {
                all.push((time.to_unix_micros(), bytes.to_vec()));
            }
        }
    }
    all.sort_by_key(|&(time, _)| time);
    Ok(all)
}

/// A message that carries its certificate, and where that certificate's linkage value lies.
fn to_forge(spdu: &[u8]) -> Option<(Vec<u8>, usize)> {
    let certificate = Spdu::parse(spdu).ok()?.signed()?.signer.certificate()?;
    let CertificateId::Linkage { value, .. } = certificate.subject() else { return None };
    Some((spdu.to_vec(), spdu.windows(value.len()).position(|it| it == value)?))
}

pub(crate) fn measure(arguments: &Arguments) -> Result<()> {
    run(&mut cargo("build --quiet --locked --release"))?;
    let messages = traffic(arguments)?;
    let back = UdpSocket::bind("127.0.0.1:0")?;
    socket2::SockRef::from(&back).set_recv_buffer_size(8 << 20)?;
    let trust: String = fleets(arguments.vehicles)
        .map(|(folder, _)| format!("--trust {folder}/root.oer --certs {folder}/certs "))
        .collect();
    let options = format!("verify {trust}--forward udp://{} udp://127.0.0.1:0", back.local_addr()?);
    let mut verifier = Command::new(WAYSEAL)
        .args(options.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut errors = BufReader::new(verifier.stderr.take().context("no pipe")?);
    let mut line = String::new();
    errors.read_line(&mut line)?;
    let radio = UdpSocket::bind("127.0.0.1:0")?;
    radio.connect(line.trim().rsplit("udp://").next().unwrap_or_default()).context(line)?;

    // A machine that took too long to sign plays the traffic a little late.
    let lead = Duration::from_micros((messages[0].0 - now()?).max(0) as u64);
    let start = Instant::now() + lead;
    let count = messages.len();
    back.set_read_timeout(Some(lead + Duration::from_secs(2)))?;
    let listener = thread::spawn(move || {
        let mut buffer = [0; 2048];
        let arrivals = std::iter::from_fn(|| back.recv(&mut buffer).ok().map(|_| Instant::now()));
        arrivals.take(count).collect::<Vec<_>>()
    });
    let mut sent = Vec::with_capacity(count);
    let mut memory = Vec::new();
    let mut rng = ChaCha20Rng::seed_from_u64(1);
    let (mut forgery, linkage) =
        messages.iter().find_map(|(_, spdu)| to_forge(spdu)).context("no certificate")?;
    for (index, (time, bytes)) in messages.iter().enumerate() {
        let due = Duration::from_micros((time - messages[0].0) as u64);
        let wait = (start + due).saturating_duration_since(Instant::now());
        if !wait.is_zero() {
            thread::sleep(wait.max(Duration::from_micros(500)));
        }
        sent.push(Instant::now());
        radio.send(bytes)?;
        if arguments.junk {
            let mut junk = bytes[..1 + rng.next_u32() as usize % (bytes.len() - 1)].to_vec();
            if index % 2 == 0 {
                rng.fill_bytes(&mut junk);
            }
            radio.send(&junk)?;
        }
        let forgeries = if due > FLOOD_STARTS { arguments.flood } else { 0 };
        for _ in 0..forgeries {
            rng.fill_bytes(&mut forgery[linkage..][..8]);
            radio.send(&forgery)?;
        }
        if (index + 1) % (count / 6) == 0 {
            let status = fs::read_to_string(format!("/proc/{}/status", verifier.id()))?;
            memory.extend(
                status.lines().filter_map(|it| Some(it.strip_prefix("VmRSS:")?.trim().to_owned())),
            );
        }
    }
    let arrivals = listener.join().ok().context("the listener failed")?;
    run(Command::new("kill").args(["-INT", &verifier.id().to_string()]))?;
    let mut said = String::from_utf8(verifier.wait_with_output()?.stdout)?;
    errors.read_to_string(&mut said)?;
    println!("{said}\nMemory at each sixth of the run: {}", memory.join(", "));
    let returned = format!("{} of {count} messages came back", arrivals.len());
    if arguments.flood > 0 {
        // Some loss is expected, and then arrivals cannot be matched with sendings.
        println!("{returned}");
        return Ok(());
    }
    ensure!(arrivals.len() == count, returned);
    let mut delays: Vec<_> = arrivals.iter().zip(&sent).map(|(back, sent)| *back - *sent).collect();
    let each_second = delays.chunks(count / arguments.seconds as usize);
    let longest = each_second.filter_map(|it| Some(it.iter().max()?.as_millis()));
    println!("Longest in each second, in ms: {:?}", longest.collect::<Vec<_>>());
    delays.sort();
    let [median, high, most] = [count / 2, count * 99 / 100, count - 1].map(|rank| delays[rank]);
    let span = sent[count - 1] - sent[0];
    println!(
        "All {count} came back, sent in {span:.1?}: median {median:.1?}, 99th percentile {high:.1?}, longest {most:.1?}"
    );
    Ok(())
}
