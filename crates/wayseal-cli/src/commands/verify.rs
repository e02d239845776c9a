//! `wayseal verify`.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use wayseal::Verdict;
use wayseal::wire::Certificate;
use wayseal_capture::live::{self, Control, DEFAULT_WAIT, Live};
use wayseal_report::TrafficReport;
use wayseal_verify::describe::Describer;
use wayseal_verify::survey::Survey;
use wayseal_verify::{Clock, Error, Record, Setup, Summary, Verifier, certificates};

use super::{BackendChoice, parse_clock};
use crate::output::complain;
use crate::output::rows::{Format, Results};
use crate::udp::{self, Outlet};
use crate::{Status, advice, input, report, signals};

/// Runs shorter than this show no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Say for every frame whether it is authentic and, if not, why.
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if there is a signed message, all are valid, and nothing is malformed, \
                        unsupported or cut off; 1 otherwise; 2 for bad usage or an unreadable file."
)]
pub(crate) struct Arguments {
    /// Trust anchors, self-signed or not: a file (binary or hex lines) or a folder.
    #[arg(long, value_name = "PATH")]
    trust: Vec<PathBuf>,
    /// Intermediates, which are not trusted for being here, and ETSI trust lists: a file or a folder.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
    /// Revocation lists, IEEE 1609.2 or ETSI: a file or a folder.
    #[arg(long, value_name = "PATH")]
    crl: Vec<PathBuf>,
    /// The time to judge freshness by. `message` leaves freshness unchecked.
    #[arg(long, value_name = "capture|message|now|RFC3339", default_value = "capture", value_parser = parse_clock)]
    at: Clock,
    /// A TOML file that changes freshness windows, or makes warnings reject.
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// One screen in all, or a row for each frame.
    #[arg(long, value_enum, default_value_t = Format::Summary, ignore_case = true)]
    format: Format,
    /// Add each message's payload, in hex, to its row.
    #[arg(long)]
    payload: bool,
    /// How many threads to use [default: one for each core].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The instructions for P-256: the fastest that this processor has, or plain 64-bit ones.
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto, ignore_case = true)]
    backend: BackendChoice,
    /// The size of each sender's table, rounded down to a power of two. 0 turns tables off.
    #[arg(long, value_name = "KIB", default_value_t = 32, value_parser = clap::value_parser!(u16).range(..=512))]
    table_size: u16,
    /// The most memory for senders, their replay histories, tables and revocation lists.
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    memory: u32,
    /// Also write a report to this file, as one HTML page that works offline.
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Send each valid message on, as it came.
    #[arg(long, value_name = "udp://HOST:PORT", value_parser = udp::parse_address)]
    forward: Option<SocketAddr>,
    /// How long live traffic waits for a batch to fill [default: 5ms].
    #[arg(long, value_name = "DURATION", value_parser = parse_wait)]
    max_wait: Option<Duration>,
    /// pcap, pcapng, hex text, binary SPDUs or on-board-unit logs, gzipped or not. `-` is standard
    /// input, and udp://HOST:PORT listens until Ctrl-C.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

fn parse_wait(text: &str) -> Result<Duration> {
    let wait: jiff::SignedDuration =
        text.parse().context("a duration needs its unit, such as 5ms")?;
    Ok(wait.try_into()?)
}

fn is_live(path: &Path) -> bool {
    udp::is_address(&path.to_string_lossy()) || path == "-" && !Path::new("/dev/stdin").is_file()
}

impl Arguments {
    fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        setup.trust = self.trust.clone();
        setup.certs = self.certs.clone();
        setup.crl = self.crl.clone();
        setup.policy = self.policy.clone();
        setup.table_bytes = usize::from(self.table_size) << 10;
        setup.memory_bytes = (self.memory as usize).saturating_mul(1 << 20);
        setup.has_all_lists = true;
        setup.preallocate = self.inputs.iter().any(|it| udp::is_address(&it.to_string_lossy()));
        setup
    }

    fn open_live(&self, path: &Path, control: &Control) -> Result<Live> {
        if path == "-" {
            return Ok(Live::pipe(io::stdin(), self.max_wait, control).named("-"));
        }
        let name = path.to_string_lossy();
        let socket = live::listen(udp::parse_address(&name)?).with_context(|| name.to_string())?;
        let address = socket.local_addr()?;
        let live = Live::socket(socket, self.max_wait.unwrap_or(DEFAULT_WAIT), control)?;
        complain(format_args!("listening on udp://{address}"));
        Ok(live.named(name))
    }

    /// Fails now if the report could not be written later.
    fn start_survey(&self, report: &Path) -> Result<Survey> {
        let files = [&self.trust, &self.certs, &self.crl, &self.inputs].into_iter().flatten();
        files.chain(&self.policy).for_each(|path| _ = input::note(path));
        report::check_place(report)?;
        let mut authorities = Describer::default();
        // Loading the receiver has remarked on these files already.
        for bytes in
            [&self.trust, &self.certs].into_iter().flat_map(|it| certificates(it, &drop)).flatten()
        {
            authorities.learn(&Certificate::parse(&bytes)?);
        }
        Ok(Survey::new(authorities))
    }
}

/// Where records go.
struct Sinks {
    results: Results<Verdict>,
    /// Left out where nobody would see it.
    summary: Option<Summary>,
    survey: Option<Survey>,
    outlet: Option<Outlet>,
}

impl Sinks {
    fn new(arguments: &Arguments) -> Result<Self> {
        let format = arguments.format.style().map(|style| Record::format(style, arguments.payload));
        Ok(Self {
            summary: (format.is_none() || arguments.report.is_some()).then(Summary::default),
            results: Results::new(format),
            survey: arguments.report.as_deref().map(|it| arguments.start_survey(it)).transpose()?,
            outlet: arguments.forward.map(Outlet::new).transpose()?,
        })
    }

    fn add(&mut self, input: usize, path: &Path, records: &[Record]) -> io::Result<()> {
        for record in records {
            self.summary.iter_mut().for_each(|summary| summary.add(record));
            self.survey.iter_mut().for_each(|survey| survey.add(record));
            if let Some(outlet) =
                self.outlet.as_ref().filter(|_| record.verdict() == Verdict::Valid)
            {
                outlet.send(record.received)?;
            }
        }
        self.results.add(input, &path.to_string_lossy(), records)
    }

    /// Returns whether there was a summary to print.
    fn print_summary(&mut self, inputs: usize, control: &Control) -> io::Result<bool> {
        let printer = &self.results.printer;
        let is_wanted = control.is_stopped() || (printer.has_begun() && !printer.has_rows());
        let Some(summary) = self.summary.as_mut().filter(|_| is_wanted) else { return Ok(false) };
        summary.dropped = control.is_stopped().then(|| control.dropped());
        // Rows are all that standard output may hold.
        let out: &mut dyn io::Write =
            if printer.has_rows() { &mut io::stderr() } else { &mut io::stdout() };
        summary.write(out, inputs)?;
        let advice = advice::on_run(summary);
        if !advice.is_empty() {
            writeln!(out, "\n{}", advice.join("\n"))?;
        }
        Ok(true)
    }

    fn write_report(&self, arguments: &Arguments, reading: Status) -> Result<()> {
        let (Some(path), Some(summary), Some(survey)) =
            (&arguments.report, &self.summary, &self.survey)
        else {
            return Ok(());
        };
        let general = |(verdict, _)| Some(format!("{verdict}: {}", advice::on_verdict(verdict)?));
        let advice = &mut advice::on_run(summary);
        advice.extend(summary.verdicts().into_iter().filter_map(general));
        let inputs: &Vec<_> =
            &arguments.inputs.iter().map(|it| it.to_string_lossy().into()).collect();
        let is_incomplete = reading != Status::Passed;
        report::write(
            path,
            &TrafficReport { inputs, summary, survey, advice, is_incomplete }.page()?,
        )
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let mut receiver = arguments.setup().receiver(&complain)?;
    receiver.set_backend(arguments.backend.backend());
    let mut verifier = Verifier::new(receiver, arguments.at);
    verifier.set_parallel(rayon::current_num_threads() > 1);
    let mut sinks = Sinks::new(arguments)?;
    let control = Control::default();

    let mut reading = Status::Passed;
    let live: Vec<_> = arguments.inputs.iter().enumerate().filter(|(_, it)| is_live(it)).collect();
    for (position, path) in arguments.inputs.iter().enumerate() {
        sinks.results.printer.write_behind();
        // Live inputs have no end to wait for, so all are read together, in the place of the first.
        let endings = if live.first().is_some_and(|(first, _)| *first == position) {
            verify_live(&mut verifier, arguments, &live, &control, &mut sinks)?
        } else if is_live(path) {
            Vec::new()
        } else {
            vec![(path, verify_file(&mut verifier, position, path, &mut sinks))]
        };
        sinks.results.printer.finish()?;
        for (path, ending) in endings {
            reading = reading.max(Status::after_reading(path, ending)?);
        }
    }
    let has_summary = sinks.print_summary(arguments.inputs.len(), &control)?;
    sinks.write_report(arguments, reading)?;
    let rule = if has_summary { Status::of_run } else { Status::of_quiet_run };
    Ok(rule(reading, sinks.results.tally.grade(), control.dropped()))
}

/// Returns how each input ended.
fn verify_live<'a>(
    verifier: &mut Verifier,
    arguments: &Arguments,
    inputs: &[(usize, &'a PathBuf)],
    control: &Control,
    sinks: &mut Sinks,
) -> Result<Vec<(&'a PathBuf, Result<(), Error>)>> {
    signals::stop_on_request(control)?;
    let sources = inputs.iter().map(|(_, path)| arguments.open_live(path, control));
    sinks.summary.get_or_insert_default();
    let mut shown = 0;
    let mut last_look = Instant::now();
    let endings = verifier.verify_live(sources.collect::<Result<_>>()?, |source, records| {
        if last_look.elapsed().as_secs() > 0 && control.dropped() > shown {
            shown = control.dropped();
            last_look = Instant::now();
            complain(format_args!("overloaded: {shown} datagrams dropped so far"));
        }
        let (position, path) = inputs[source];
        sinks.add(position, path, records)
    })?;
    let endings = endings.into_iter().map(|ending| ending.map_err(Error::Input));
    Ok(inputs.iter().map(|(_, path)| *path).zip(endings).collect())
}

fn verify_file(
    verifier: &mut Verifier,
    position: usize,
    path: &Path,
    sinks: &mut Sinks,
) -> Result<(), Error> {
    // Rows on a terminal are their own progress.
    let shows_progress = !sinks.results.printer.has_rows() || !io::stdout().is_terminal();
    let progress = progress_bar(path);
    let file = input::open(path).map_err(wayseal_capture::Error::Io)?;
    let mut reader = input::reader(path, progress.wrap_read(file))?;
    let ending = verifier.verify(&mut reader, |records| {
        if shows_progress && progress.is_hidden() && progress.elapsed() > PROGRESS_DELAY {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        sinks.add(position, path, records)
    });
    progress.finish_and_clear();
    ending
}

fn progress_bar(path: &Path) -> ProgressBar {
    let len = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let template = if len.is_some() {
        "{wide_bar} {bytes} of {total_bytes}, {eta} left"
    } else {
        "{spinner} {bytes} read"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(len, ProgressDrawTarget::hidden()).with_style(style)
}
