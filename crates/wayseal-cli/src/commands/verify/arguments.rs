//! The options of `wayseal verify`.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use wayseal::wire::Certificate;
use wayseal::{HashedId8, Verdict};
use wayseal_capture::live::Control;
use wayseal_service::Monitor;
use wayseal_verify::describe::Describer;
use wayseal_verify::findings::Finding;
use wayseal_verify::text::parse_psid;
use wayseal_verify::{Clock, Selection, Setup, Style, certificates, files_in};

use crate::commands::filters::{parse_finding, parse_items, parse_signer, parse_verdict};
use crate::commands::{BackendChoice, parse_clock};
use crate::kafka::{self, Kafka};
use crate::live::{is_address, is_live};
use crate::service::{HEADING as LIVE, Observation, parse_duration};
use crate::udp;

const FILTERS: &str = "Filters";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    Summary,
    Table,
    Jsonl,
    Csv,
    Geojson,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Grouping {
    Frame,
    Sender,
}

pub(super) struct InputFile {
    pub(super) path: PathBuf,
    /// Such a file may be of another kind.
    pub(super) is_in_folder: bool,
}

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
    /// Intermediates, which are not trusted for being here, SCMS chain files and ETSI trust lists: a file or a folder.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
    /// Revocation lists, IEEE 1609.2 or ETSI, alone or composite: a file or a folder.
    #[arg(long, value_name = "PATH")]
    crl: Vec<PathBuf>,
    /// The time to judge freshness by. `message` leaves freshness unchecked.
    #[arg(long, value_name = "capture|message|now|RFC3339", default_value = "capture", value_parser = parse_clock)]
    pub(super) at: Clock,
    /// A TOML file that changes freshness windows, or makes warnings reject.
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// One screen in all, or a row for each frame.
    #[arg(long, value_enum, default_value_t = Output::Summary, ignore_case = true)]
    format: Output,
    /// What each row stands for.
    #[arg(long, value_enum, default_value_t = Grouping::Frame, ignore_case = true)]
    pub(super) by: Grouping,
    /// Show only frames with one of these verdicts. No filter changes the exit status.
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_verdict, help_heading = FILTERS)]
    verdict: Vec<Verdict>,
    /// Show only frames with one of these findings.
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_finding, help_heading = FILTERS)]
    finding: Vec<Finding>,
    /// Show only messages under one of these certificates.
    #[arg(long, value_name = "HASHEDID8", value_delimiter = ',', value_parser = parse_signer, help_heading = FILTERS)]
    signer: Vec<HashedId8>,
    /// Show only messages with one of these PSIDs, such as 32 or 0x20.
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = parse_psid, help_heading = FILTERS)]
    psid: Vec<u32>,
    /// Show only the frames with these numbers, such as 7 or 10-20.
    #[arg(long, value_name = "N[-M]", value_delimiter = ',', value_parser = parse_items, help_heading = FILTERS)]
    item: Vec<RangeInclusive<u64>>,
    /// Add each message's payload, in hex, to its row.
    #[arg(long)]
    pub(super) payload: bool,
    /// How many threads to use [default: one for each core].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) threads: Option<u16>,
    /// The instructions for the curves. `auto` takes the fastest that this processor has.
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto, ignore_case = true)]
    pub(super) backend: BackendChoice,
    /// The largest size of a sender's table, rounded down to a power of two. 0 turns tables off.
    #[arg(long, value_name = "KIB", default_value_t = 32, value_parser = clap::value_parser!(u16).range(..=512))]
    table_size: u16,
    /// The most memory for senders, their replay histories, tables and revocation lists.
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    memory: u32,
    /// Also write a report to this file, as one HTML page that works offline.
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// Also copy the inputs to this pcapng file, with each frame's verdict as its comment.
    #[arg(long, value_name = "FILE")]
    pub(super) annotate: Option<PathBuf>,
    /// Send each valid message on, as it came.
    #[arg(long, value_name = "udp://HOST:PORT", value_parser = udp::parse_address)]
    pub(super) forward: Option<SocketAddr>,
    /// Also write each row to this topic, as a JSON record that is keyed by its signer.
    #[arg(long, value_name = "kafka://HOST:PORT/TOPIC")]
    pub(super) out: Option<String>,
    /// How long live traffic waits for a batch to fill [default: 5ms]. From Kafka, how long a digest
    /// waits for its certificate [default: 2s].
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = LIVE)]
    pub(super) max_wait: Option<Duration>,
    /// The consumer group [default: wayseal.verify.TOPIC with --out, wayseal.forward.TOPIC with
    /// --forward alone, and otherwise wayseal.print.TOPIC].
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), help_heading = LIVE)]
    group: Option<String>,
    /// librdkafka's properties, for TLS and SASL.
    #[arg(long, value_name = "FILE", help_heading = LIVE)]
    kafka_config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) observation: Observation,
    /// Captures, logs, dumps or binary SPDUs, gzipped or not, or folders of those. `-` is standard
    /// input. udp://HOST:PORT and kafka://HOST:PORT/TOPIC are read until Ctrl-C.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

impl Arguments {
    pub(super) fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        setup.trust = self.trust.clone();
        setup.certs = self.certs.clone();
        setup.crl = self.crl.clone();
        setup.policy = self.policy.clone();
        setup.table_bytes = usize::from(self.table_size) << 10;
        setup.memory_bytes = (self.memory as usize).saturating_mul(1 << 20);
        setup.has_all_lists = self.crl.is_empty() || !self.has_live_input();
        setup.preallocate = self.inputs.iter().any(|it| is_address(it));
        setup
    }

    pub(super) fn has_live_input(&self) -> bool {
        self.inputs.iter().any(|it| is_live(it))
    }

    pub(super) fn topic(&self) -> Option<&str> {
        self.inputs.iter().filter_map(|it| it.to_str()).find(|it| kafka::is_address(it))
    }

    /// `None` unless a topic is read or written.
    pub(super) fn kafka(&self, control: &Control, monitor: &Monitor) -> Result<Option<Kafka>> {
        let reads = self.topic().is_some();
        ensure!(!reads || self.inputs.len() == 1, "a topic must be the only input");
        ensure!(reads || self.group.is_none(), "--group needs a kafka:// input");
        if !reads && self.out.is_none() {
            return Ok(None);
        }
        ensure!(
            self.by == Grouping::Frame,
            "--by sender has its rows only at the end, so it does not go with Kafka"
        );
        Kafka::new(self.kafka_config.as_deref(), self.group.as_deref(), control, monitor).map(Some)
    }

    /// The files to read: each input, or in its place the files of a folder.
    pub(super) fn files(&self) -> Result<Vec<InputFile>> {
        let mut all = Vec::new();
        for path in &self.inputs {
            let is_in_folder = path.is_dir();
            let files = if is_in_folder { files_in(path)? } else { vec![path.clone()] };
            ensure!(!files.is_empty(), "{}: the folder holds no file", path.display());
            all.extend(files.into_iter().map(|path| InputFile { path, is_in_folder }));
        }
        Ok(all)
    }

    pub(super) fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        selection.verdicts = self.verdict.clone();
        selection.findings = self.finding.clone();
        selection.signers = self.signer.clone();
        selection.psids = self.psid.clone();
        selection.items = self.item.clone();
        selection
    }

    /// A summary has no rows, so rows by sender are then a table.
    pub(super) fn style(&self) -> Option<Style> {
        match self.format {
            Output::Summary => (self.by == Grouping::Sender).then_some(Style::Table),
            Output::Table => Some(Style::Table),
            Output::Jsonl => Some(Style::Jsonl),
            Output::Csv => Some(Style::Csv),
            Output::Geojson => Some(Style::GeoJson),
        }
    }

    /// Every file that is read to set the receiver up.
    pub(super) fn trust_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.trust, &self.certs, &self.crl].into_iter().flatten().chain(&self.policy)
    }

    /// The given certificates, to name chains with.
    pub(super) fn authorities(&self) -> Result<Describer> {
        let mut authorities = Describer::default();
        // Loading the receiver has remarked on these files already.
        let given = [&self.trust, &self.certs].into_iter().flat_map(|it| certificates(it, &drop));
        for bytes in given.flatten() {
            authorities.learn(&Certificate::parse(&bytes)?);
        }
        Ok(authorities)
    }
}
