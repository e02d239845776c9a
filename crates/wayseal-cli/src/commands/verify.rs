//! `wayseal verify`.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;
use wayseal::Verdict;
use wayseal_capture::live::{self, Control, DEFAULT_WAIT, Live};
use wayseal_capture::{Clock, Error, Reader, Row, Setup, Verifier};

use super::{BackendChoice, parse_clock};
use crate::output::complain;
use crate::output::records::Format;
use crate::output::rows::{RowFormat, Style};
use crate::output::spool::Spool;
use crate::output::summary::Summary;
use crate::report::traffic::Traffic;
use crate::udp::{self, Outlet};
use crate::{Status, input, signals};

/// Runs shorter than this show no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const ROWS_PER_TASK: usize = 128;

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
        (setup.trust, setup.certs, setup.crl) =
            (self.trust.clone(), self.certs.clone(), self.crl.clone());
        (setup.policy, setup.table_bytes) =
            (self.policy.clone(), usize::from(self.table_size) << 10);
        setup.memory_bytes = (self.memory as usize).saturating_mul(1 << 20);
        setup.has_all_lists = true;
        setup.preallocate = self.inputs.iter().any(|it| udp::is_address(&it.to_string_lossy()));
        setup
    }

    fn open_live(&self, path: &Path, control: &Control) -> Result<Live> {
        if path == "-" {
            return Ok(Live::pipe(io::stdin(), self.max_wait, control));
        }
        let name = path.to_string_lossy();
        let socket = live::listen(udp::parse_address(&name)?).with_context(|| name.to_string())?;
        let address = socket.local_addr()?;
        let live = Live::socket(socket, self.max_wait.unwrap_or(DEFAULT_WAIT), control)?;
        complain(format_args!("listening on udp://{address}"));
        Ok(live)
    }

    fn row_format(&self) -> Option<RowFormat> {
        let style = match self.format {
            Format::Summary => return None,
            Format::Table => Style::Table,
            Format::Jsonl => Style::Jsonl,
            Format::Csv => Style::Csv,
        };
        Some(RowFormat { style, with_payload: self.payload })
    }
}

/// Where rows go, and what they have amounted to.
struct Results {
    row_format: Option<RowFormat>,
    spool: Spool,
    /// Left out where nobody would see it.
    summary: Option<Summary>,
    traffic: Option<Traffic>,
    outlet: Option<Outlet>,
    /// The position of the input that the last rows came from.
    last_input: Option<usize>,
    any_valid: bool,
    any_failure: bool,
}

impl Results {
    fn add(&mut self, input: usize, file: &str, rows: &[Row]) -> io::Result<()> {
        let last_input = self.last_input.replace(input);
        if let Some(format) = self.row_format.filter(|_| last_input != Some(input)) {
            let mut heading = Vec::new();
            format.write_heading(&mut heading, file, last_input.is_none())?;
            self.spool.write(vec![heading])?;
        }
        for row in rows {
            let verdict = row.verdict();
            self.any_valid |= verdict == Verdict::Valid;
            self.any_failure |= verdict.is_failure();
            self.summary.iter_mut().for_each(|summary| summary.add(file, row));
            self.traffic.iter_mut().for_each(|traffic| traffic.add(file, row));
            self.outlet
                .iter()
                .filter(|_| verdict == Verdict::Valid)
                .try_for_each(|it| it.send(row.received))?;
        }
        let Some(format) = self.row_format else { return Ok(()) };
        let parts: io::Result<Vec<_>> =
            rows.par_chunks(ROWS_PER_TASK).map(|rows| format.render(file, rows)).collect();
        self.spool.write(parts?)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let (setup, control, row_format) =
        (arguments.setup(), Control::default(), arguments.row_format());
    let mut receiver = setup.receiver(&complain)?;
    receiver.set_backend(arguments.backend.backend());
    let mut verifier = Verifier::new(receiver, arguments.at);
    verifier.set_parallel(rayon::current_num_threads() > 1);
    let mut results = Results {
        row_format,
        spool: Spool::new(false),
        summary: (row_format.is_none() || arguments.report.is_some()).then(Summary::default),
        traffic: arguments
            .report
            .as_deref()
            .map(|path| Traffic::new(path, &setup, &arguments.inputs))
            .transpose()?,
        outlet: arguments.forward.map(Outlet::new).transpose()?,
        last_input: None,
        any_valid: false,
        any_failure: false,
    };

    let mut status = Status::Passed;
    let live: Vec<_> = arguments.inputs.iter().enumerate().filter(|(_, it)| is_live(it)).collect();
    for (position, path) in arguments.inputs.iter().enumerate() {
        results.spool = Spool::new(row_format.is_some() && rayon::current_num_threads() > 1);
        // Live inputs have no end to wait for, so all are read together, in the place of the first.
        let endings = if live.first().is_some_and(|(first, _)| *first == position) {
            verify_live(&mut verifier, arguments, &live, &control, &mut results)?
        } else if is_live(path) {
            Vec::new()
        } else {
            vec![(path, verify_file(&mut verifier, position, path, &mut results))]
        };
        results.spool.finish()?;
        for (path, ending) in endings {
            status = status.max(input::status_of(path, ending)?);
        }
    }
    let is_shown = results.last_input.is_some() || control.is_stopped();
    match results.summary.as_mut() {
        Some(summary) if is_shown && (row_format.is_none() || control.is_stopped()) => {
            // Rows are all that standard output may hold.
            let out: &mut dyn io::Write =
                if row_format.is_none() { &mut io::stdout() } else { &mut io::stderr() };
            summary.dropped = Some(control.dropped()).filter(|_| control.is_stopped());
            summary.write(out, arguments.inputs.len())?;
        }
        _ if status == Status::Passed && !results.any_valid && !results.any_failure => {
            complain("there is no signed message to verify");
        }
        _ => {}
    }
    if let (Some(traffic), Some(summary)) = (results.traffic, &results.summary) {
        traffic.write(summary, &arguments.inputs, status != Status::Passed)?;
    }
    Ok(status.max(Status::passed_if(
        results.any_valid && !results.any_failure && control.dropped() == 0,
    )))
}

/// Returns how each input ended.
fn verify_live<'a>(
    verifier: &mut Verifier,
    arguments: &Arguments,
    inputs: &[(usize, &'a PathBuf)],
    control: &Control,
    results: &mut Results,
) -> Result<Vec<(&'a PathBuf, Result<(), Error>)>> {
    signals::stop_on_request(control)?;
    let sources = inputs.iter().map(|(_, path)| arguments.open_live(path, control));
    results.summary.get_or_insert_default();
    let mut shown = 0;
    let mut last_look = Instant::now();
    let endings = verifier.verify_together(sources.collect::<Result<_>>()?, |source, rows| {
        if last_look.elapsed().as_secs() > 0 && control.dropped() > shown {
            shown = control.dropped();
            last_look = Instant::now();
            complain(format_args!("overloaded: {shown} datagrams dropped so far"));
        }
        let (position, path) = inputs[source];
        results.add(position, &path.to_string_lossy(), rows)
    })?;
    Ok(inputs.iter().map(|(_, path)| *path).zip(endings).collect())
}

fn verify_file(
    verifier: &mut Verifier,
    position: usize,
    path: &Path,
    results: &mut Results,
) -> Result<(), Error> {
    let file = path.to_string_lossy();
    // Rows on a terminal are their own progress.
    let shows_progress = results.row_format.is_none() || !io::stdout().is_terminal();
    let progress = progress_bar(path);
    let mut reader = Reader::new(progress.wrap_read(input::open(path)?))?;
    let ending = verifier.verify(&mut reader, |rows| {
        if shows_progress && progress.is_hidden() && progress.elapsed() > PROGRESS_DELAY {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        results.add(position, &file, rows)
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
