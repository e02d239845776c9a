//! `wayseal verify`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;
use wayseal::{Capacity, ListError, Receiver, Verdict};
use wayseal_capture::{Clock, Error, Reader, Row, Verifier};

use super::{BackendChoice, parse_clock};
use crate::output::records::Format;
use crate::output::rows::{RowFormat, Style};
use crate::output::spool::Spool;
use crate::output::summary::Summary;
use crate::{Status, input, output, policy_file};

/// Runs shorter than this show no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
/// Room for the intermediates that messages carry.
const LEARNED_AUTHORITIES: usize = 64;
/// Room for the entries of each trust list.
const LISTED_AUTHORITIES: usize = 256;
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
    /// pcap, pcapng, hex text, binary SPDUs or on-board-unit logs, gzipped or not. `-` is standard input.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

impl Arguments {
    fn receiver(&self) -> Result<Receiver<'static>> {
        let mut lists = Vec::new();
        let (anchors, others) = (
            input::certificates(&self.trust, None)?,
            input::certificates(&self.certs, Some(&mut lists))?,
        );
        let mut capacity = Capacity::default();
        capacity.authorities = anchors.len()
            + others.len()
            + LEARNED_AUTHORITIES
            + lists.len().min(16) * LISTED_AUTHORITIES;
        // Larger tables are fewer, so that they take the same memory.
        let table_bytes = usize::from(self.table_size) << 10;
        capacity.sender_tables =
            capacity.sender_tables * capacity.sender_table_bytes / table_bytes.max(8 << 10);
        capacity.sender_table_bytes = table_bytes;

        let mut receiver = Receiver::new(capacity)?;
        anchors.iter().try_for_each(|anchor| receiver.add_anchor(anchor).map(drop))?;
        others.iter().try_for_each(|other| receiver.add_certificate(other).map(drop))?;
        // A list that is left out grants nothing, so the run can go on.
        for (path, list) in &lists {
            if let Err(error) = receiver.add_trust_list(list) {
                let hint = if matches!(error, ListError::Unverified(_)) {
                    "; its signer must be in --trust"
                } else {
                    ""
                };
                output::complain(format_args!(
                    "ignoring the trust list {}: {error}{hint}",
                    path.display()
                ));
            }
        }
        // Going on without a CRL would pass revoked senders, so only an outdated one is left out.
        input::for_each_file(&self.crl, |path| match receiver.add_crl(&input::crl_file(path)?) {
            Err(error @ ListError::Older) => {
                output::complain(format_args!("ignoring a list in {}: {error}", path.display()));
                Ok(())
            }
            other => Ok(other?),
        })?;
        if let Some(path) = &self.policy {
            receiver
                .set_policy(policy_file::read(path).with_context(|| path.display().to_string())?);
        }
        receiver.set_backend(self.backend.backend());
        Ok(receiver)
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
    summary: Summary,
    files: usize,
    any_valid: bool,
    any_failure: bool,
}

impl Results {
    fn add(&mut self, file: &str, rows: &[Row]) -> io::Result<()> {
        for verdict in rows.iter().map(Row::verdict) {
            self.any_valid |= verdict == Verdict::Valid;
            self.any_failure |= verdict.is_failure();
        }
        let Some(format) = self.row_format else {
            rows.iter().for_each(|row| self.summary.add(file, row));
            return Ok(());
        };
        let parts: io::Result<Vec<_>> =
            rows.par_chunks(ROWS_PER_TASK).map(|rows| format.render(file, rows)).collect();
        self.spool.write(parts?)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let mut verifier = Verifier::new(arguments.receiver()?, arguments.at);
    verifier.set_parallel(rayon::current_num_threads() > 1);
    let row_format = arguments.row_format();
    let mut results = Results {
        row_format,
        spool: Spool::new(false),
        summary: Summary::default(),
        files: 0,
        any_valid: false,
        any_failure: false,
    };

    let mut status = Status::Passed;
    for path in &arguments.inputs {
        status =
            status.max(input::status_of(path, verify_file(&mut verifier, path, &mut results))?);
    }
    if row_format.is_none() && results.files > 0 {
        results.summary.write(&mut io::stdout().lock(), arguments.inputs.len())?;
    } else if status == Status::Passed && !results.any_valid && !results.any_failure {
        output::complain("there is no signed message to verify");
    }
    Ok(status.max(Status::passed_if(results.any_valid && !results.any_failure)))
}

fn verify_file(verifier: &mut Verifier, path: &Path, results: &mut Results) -> Result<(), Error> {
    let file = path.to_string_lossy();
    // Rows on a terminal are their own progress.
    let shows_progress = results.row_format.is_none() || !io::stdout().is_terminal();
    let progress = progress_bar(path);
    let mut reader = Reader::new(progress.wrap_read(input::open(path)?))?;
    let mut is_started = false;
    let ending = verifier.verify(&mut reader, |rows| {
        if !std::mem::replace(&mut is_started, true) {
            results.files += 1;
            if let Some(format) = results.row_format {
                format.write_heading(&mut io::stdout().lock(), &file, results.files == 1)?;
                results.spool = Spool::new(rayon::current_num_threads() > 1);
            }
        }
        if shows_progress && progress.is_hidden() && progress.elapsed() > PROGRESS_DELAY {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        results.add(&file, rows)
    });
    progress.finish_and_clear();
    results.spool.finish().map_err(Error::Output).and(ending)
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
