//! The whole command beside `openssl speed`, in alternating runs.

mod capture;
mod chart;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capture::{Capture, FOLDER, WAYSEAL};
use wayseal::ec::Backend;
use wayseal_testkit::traffic::Traffic;
use wayseal_testkit::{Curve, RForm};

const CHART_SENDERS: [usize; 4] = [200, 2000, 8000, 30_000];
const COUNT_VALID: &str = "import sys, wayseal
rows = wayseal.verify_file(sys.argv[1], 'samples/root.oer', 'samples/ca.oer', threads=int(sys.argv[2]))
print(sum(row.verdict == 'valid' for row in rows))";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The fastest of this many runs counts, for both sides.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// The least messages in each capture.
    #[arg(long, default_value_t = 800_000)]
    messages: usize,
    /// Only the captures whose names contain one of these.
    words: Vec<String>,
    /// Instead, draw speed against senders into this SVG file.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Instead, print the peak memory. It needs GNU time.
    #[arg(long)]
    memory: bool,
    /// Instead, compare the command with the package that this Python interpreter has.
    #[arg(long, value_name = "INTERPRETER")]
    python: Option<PathBuf>,
}

impl Arguments {
    fn steady(&self, vehicles: usize) -> Traffic {
        Traffic::steady(vehicles, self.messages.div_ceil(Traffic::steady(vehicles, 1).count()))
    }

    fn captures(&self) -> Result<Vec<Capture>> {
        let few = self.steady(200);
        let many = self.steady(30_000);
        let kinds = [
            few,
            many,
            Traffic { every_sender_new: true, ..few },
            Traffic { tickets: Some(Curve::NistP256), ..few },
            Traffic { tickets: Some(Curve::NistP256), ..many },
        ];
        let shorter = Traffic { seconds: few.seconds.div_ceil(4), ..few };
        let others = [
            x_only(Traffic { tickets: Some(Curve::BrainpoolP256), ..shorter }),
            Traffic { every_signature_bad: true, ..shorter },
        ];
        let is_chosen = |traffic: &Traffic| {
            self.words.is_empty()
                || self.words.iter().any(|it| capture::name_of(traffic).contains(it))
        };
        let all = kinds.into_iter().flat_map(|whole| [whole, x_only(whole)]).chain(others);
        all.filter(is_chosen).map(Capture::new).collect()
    }
}

fn x_only(traffic: Traffic) -> Traffic {
    Traffic { r_form: RForm::XOnly, ..traffic }
}

/// The values of `--backend` that this processor has, the fastest first.
fn backends() -> Vec<&'static str> {
    let mut names: Vec<_> =
        Backend::all().map(|it| it.name().trim_start_matches("avx512-")).collect();
    names.reverse();
    names
}

pub(crate) fn openssl_verifications_per_second() -> Result<f64> {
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
    if let Some(path) = &arguments.chart {
        return measure_chart(arguments, path);
    }
    let captures = arguments.captures()?;
    if let Some(python) = &arguments.python {
        return captures.iter().try_for_each(|it| measure_python(python, it, arguments.rounds));
    }
    if arguments.memory {
        return captures.iter().try_for_each(measure_memory);
    }
    println!(
        "{:44}{:10}{:>9}{:>12}{:>11}{:>11}",
        "capture", "back end", "OpenSSL", "messages/s", "x OpenSSL", "2 threads"
    );
    for (capture, backend) in
        captures.iter().flat_map(|it| backends().into_iter().map(move |to| (it, to)))
    {
        let (openssl, [one, two]) = fastest(capture, backend, [1, 2], arguments.rounds)?;
        println!(
            "{:44}{backend:10}{openssl:9.0}{one:12.0}{:11.2}{:11.2}",
            capture.name,
            one / openssl,
            two / one
        );
    }
    Ok(())
}

/// OpenSSL's rate, and the command's with each number of `threads`.
fn fastest<const N: usize>(
    capture: &Capture,
    backend: &str,
    threads: [usize; N],
    rounds: usize,
) -> Result<(f64, [f64; N])> {
    let mut openssl: f64 = 0.0;
    let mut rates = [0.0f64; N];
    for _ in 0..rounds {
        openssl = openssl.max(openssl_verifications_per_second()?);
        for (threads, rate) in threads.iter().zip(&mut rates) {
            *rate = rate.max(
                capture.rate(&format!("--memory 512 --backend {backend} --threads {threads}"))?,
            );
        }
    }
    Ok((openssl, rates))
}

fn measure_chart(arguments: &Arguments, path: &Path) -> Result<()> {
    let mut lines = Vec::new();
    for (colour, backend) in backends().into_iter().enumerate() {
        for (form, r_form) in [("whole R", RForm::Compressed), ("x-only", RForm::XOnly)] {
            let point = |senders: usize| {
                let capture = Capture::new(Traffic { r_form, ..arguments.steady(senders) })?;
                let (openssl, [rate]) = fastest(&capture, backend, [1], arguments.rounds)?;
                println!("{:44}{backend:10}{:8.2}", capture.name, rate / openssl);
                Ok((senders as f64, rate / openssl))
            };
            let points = CHART_SENDERS.into_iter().map(point).collect::<Result<_>>()?;
            let is_dashed = matches!(r_form, RForm::XOnly);
            lines.push(chart::Line {
                label: format!("{backend}, {form}"),
                colour,
                is_dashed,
                points,
            });
        }
    }
    chart::draw(path, &lines)
}

fn measure_memory(capture: &Capture) -> Result<()> {
    let mut time = Command::new("time");
    time.args(["--quiet", "--format=%M", WAYSEAL]);
    let kib: f64 = capture.verify(time, "--memory 512")?.1.trim().parse()?;
    println!("{:44}{:8.0} MiB", capture.name, kib / 1024.0);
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
