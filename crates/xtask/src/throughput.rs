//! The whole command beside `openssl speed`, in alternating runs.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wayseal_testkit::traffic::Traffic;
use wayseal_testkit::{Pki, RForm};

const FOLDER: &str = "target/throughput";
const WAYSEAL: &str = "target/release/wayseal";
const COUNT_VALID: &str = "import sys, wayseal
rows = wayseal.verify_file(sys.argv[1], 'samples/root.oer', 'samples/ca.oer', threads=int(sys.argv[2]))
print(sum(row.verdict == 'valid' for row in rows))";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The fastest of this many runs counts, for both sides.
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Also compare peak memory with that for captures ten times as long. It needs GNU time.
    #[arg(long)]
    memory: bool,
    /// Instead, compare the command with the package that this Python interpreter has.
    #[arg(long, value_name = "INTERPRETER")]
    python: Option<PathBuf>,
}

struct Capture {
    name: &'static str,
    traffic: Traffic,
    path: PathBuf,
}

impl Capture {
    fn new(name: &'static str, traffic: Traffic) -> Result<Self> {
        let path = Path::new(FOLDER).join(format!(
            "{}-{}s.pcap",
            name.replace([' ', ','], "-"),
            traffic.seconds
        ));
        if !path.exists() {
            let unfinished = path.with_extension("part");
            let mut out = BufWriter::new(File::create(&unfinished)?);
            traffic.write_pcap(&Pki::default(), &mut out)?;
            out.flush()?;
            fs::rename(unfinished, &path)?;
        }
        Ok(Self { name, traffic, path })
    }

    /// Runs `wayseal verify` through `command`, and checks every verdict. Returns the seconds
    /// taken and what was written to standard error.
    fn verify(&self, mut command: Command, options: &str) -> Result<(f64, String)> {
        let rows = Path::new(FOLDER).join("rows.jsonl");
        command.args(
            "verify --trust samples/root.oer --certs samples/ca.oer --format jsonl".split(' '),
        );
        command
            .args(options.split_whitespace())
            .arg(&self.path)
            .stdout(File::create(&rows)?)
            .stderr(Stdio::piped());
        let start = Instant::now();
        let output = command.output().with_context(|| format!("{command:?}"))?;
        let seconds = start.elapsed().as_secs_f64();
        let verdict = if self.traffic.every_signature_bad { "bad_signature" } else { "valid" };
        let as_expected =
            fs::read_to_string(&rows)?.matches(&format!("\"verdict\":\"{verdict}\"")).count();
        ensure!(
            as_expected == self.traffic.count(),
            "{}: {as_expected} rows are {verdict}",
            self.name
        );
        Ok((seconds, String::from_utf8(output.stderr)?))
    }
}

fn openssl_verifications_per_second() -> Result<f64> {
    let output = Command::new("openssl")
        .args(["speed", "-seconds", "1", "ecdsap256"])
        .output()
        .context("openssl")?;
    Ok(String::from_utf8(output.stdout)?
        .split_whitespace()
        .last()
        .context("openssl printed nothing")?
        .parse()?)
}

pub(crate) fn measure(arguments: &Arguments) -> Result<()> {
    crate::run(&mut crate::cargo("build --quiet --release --package wayseal-cli"))?;
    fs::create_dir_all(FOLDER)?;
    let steady = Traffic::steady(200, 30);
    let all_new = Traffic { every_sender_new: true, ..steady };
    let captures = [
        Capture::new("200 vehicles", steady)?,
        Capture::new("new senders, x-only", Traffic { r_form: RForm::XOnly, ..all_new })?,
        Capture::new("new senders, whole R", all_new)?,
        Capture::new("new senders, all bad", Traffic { every_signature_bad: true, ..all_new })?,
    ];
    if let Some(python) = &arguments.python {
        return captures[..2]
            .iter()
            .try_for_each(|it| measure_python(python, it, arguments.rounds));
    }
    let settings = [
        "--threads 1",
        "--threads 2",
        "--threads 1 --backend portable",
        "--threads 2 --backend portable",
    ];

    let mut openssl: f64 = 0.0;
    let mut rates = vec![[0.0f64; 4]; captures.len()];
    for _ in 0..arguments.rounds {
        for (capture, rates) in captures.iter().zip(&mut rates) {
            openssl = openssl.max(openssl_verifications_per_second()?);
            for (options, rate) in settings.iter().zip(rates) {
                *rate = rate.max(
                    capture.traffic.count() as f64
                        / capture.verify(Command::new(WAYSEAL), options)?.0,
                );
            }
        }
    }
    println!("openssl speed ecdsap256: {openssl:.0} verifications a second\n");
    println!("{:26}{:34}{:>12}{:>11}", "capture", "options", "messages/s", "x openssl");
    for (capture, rates) in captures.iter().zip(rates) {
        for (options, rate) in settings.iter().zip(rates) {
            println!("{:26}{options:34}{rate:12.0}{:11.2}", capture.name, rate / openssl);
        }
    }
    if arguments.memory { captures[..2].iter().try_for_each(measure_memory) } else { Ok(()) }
}

fn measure_memory(short: &Capture) -> Result<()> {
    let long =
        Capture::new(short.name, Traffic { seconds: 10 * short.traffic.seconds, ..short.traffic })?;
    for capture in [short, &long] {
        let mut time = Command::new("time");
        time.args(["--format=%M", WAYSEAL]);
        let kib: f64 = capture.verify(time, "")?.1.trim().parse()?;
        println!(
            "peak memory, {}, {} s: {:.1} MiB",
            capture.name,
            capture.traffic.seconds,
            kib / 1024.0
        );
    }
    Ok(())
}

/// Both sides are whole processes, so Python's start counts against it.
fn measure_python(python: &Path, capture: &Capture, rounds: usize) -> Result<()> {
    for threads in ["1", "2"] {
        let mut command = f64::MAX;
        let mut package = f64::MAX;
        for _ in 0..rounds {
            let options = format!("--threads {threads}");
            command = command.min(capture.verify(Command::new(WAYSEAL), &options)?.0);
            let start = Instant::now();
            let mut script = Command::new(python);
            let valid =
                crate::output(script.args(["-c", COUNT_VALID]).arg(&capture.path).arg(threads))?;
            package = package.min(start.elapsed().as_secs_f64());
            ensure!(valid.trim().parse() == Ok(capture.traffic.count()), "{valid} rows are valid");
        }
        let rate = capture.traffic.count() as f64 / package;
        let share = 100.0 * command / package;
        println!(
            "{}, threads={threads}: {rate:.0} messages/s, {share:.0}% of the command's",
            capture.name
        );
    }
    Ok(())
}
