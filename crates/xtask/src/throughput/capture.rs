//! Long captures, and timed runs of the command on them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wayseal_testkit::traffic::Traffic;
use wayseal_testkit::{Pki, RForm};

pub(super) const FOLDER: &str = "target/throughput";
pub(super) const WAYSEAL: &str = "target/release/wayseal";

pub(super) struct Capture {
    pub(super) name: String,
    pub(super) traffic: Traffic,
    pub(super) path: PathBuf,
}

pub(super) fn name_of(traffic: &Traffic) -> String {
    let senders = match traffic.every_sender_new {
        true => "new senders".into(),
        false => format!("{} senders", traffic.vehicles),
    };
    let tickets = traffic.tickets.map(|curve| format!(", {curve:?} tickets")).unwrap_or_default();
    let form = if matches!(traffic.r_form, RForm::XOnly) { "x-only" } else { "whole R" };
    let bad = if traffic.every_signature_bad { ", all bad" } else { "" };
    format!("{senders}{tickets}, {form}{bad}")
}

/// Signing takes minutes, and the form of `r` is one byte that is not signed.
fn without_parities(mut pcap: Vec<u8>) -> Vec<u8> {
    const FILE_HEADER: usize = 24;
    const RECORD_HEADER: usize = 16;
    const X_ONLY: u8 = 0x80;
    let mut end = FILE_HEADER;
    while let Some(len) = pcap.get(end + 8..).and_then(<[u8]>::first_chunk) {
        end += RECORD_HEADER + u32::from_le_bytes(*len) as usize;
        pcap[end - 65] = X_ONLY;
    }
    pcap
}

impl Capture {
    /// Writes the file unless it exists.
    pub(super) fn new(traffic: Traffic) -> Result<Self> {
        let name = name_of(&traffic);
        let file =
            format!("{}-{}s.pcap", name.replace(", ", "-").replace(' ', "-"), traffic.seconds);
        let path = Path::new(FOLDER).join(file);
        if !path.exists() {
            let unfinished = path.with_extension("part");
            let mut out = BufWriter::new(File::create(&unfinished)?);
            if matches!(traffic.r_form, RForm::XOnly) {
                let whole = Self::new(Traffic { r_form: RForm::Compressed, ..traffic })?;
                out.write_all(&without_parities(fs::read(whole.path)?))?;
            } else {
                traffic.write_pcap(&Pki::default(), &mut out)?;
            }
            out.flush()?;
            fs::rename(unfinished, &path)?;
        }
        Ok(Self { name, traffic, path })
    }

    /// Runs `wayseal verify` through `command`, and checks every verdict. Returns the seconds
    /// taken and what was written to standard error.
    pub(super) fn verify(&self, mut command: Command, options: &str) -> Result<(f64, String)> {
        let rows = Path::new(FOLDER).join("rows.jsonl");
        command.args(
            "verify --trust samples/root.oer --certs samples/ca.oer --format jsonl".split(' '),
        );
        command.args(options.split_whitespace()).arg(&self.path);
        command.stdout(File::create(&rows)?).stderr(Stdio::piped());
        let start = Instant::now();
        let output = command.output().with_context(|| format!("{command:?}"))?;
        let seconds = start.elapsed().as_secs_f64();
        let verdict = if self.traffic.every_signature_bad { "bad_signature" } else { "valid" };
        let expected = format!("\"verdict\":\"{verdict}\"");
        let lines = BufReader::new(File::open(&rows)?).lines().map_while(Result::ok);
        let as_expected = lines.filter(|line| line.contains(&expected)).count();
        ensure!(
            as_expected == self.traffic.count(),
            "{}: {as_expected} rows are {verdict}",
            self.name
        );
        // Otherwise the system would write it to the disk during the next run.
        fs::remove_file(rows)?;
        Ok((seconds, String::from_utf8(output.stderr)?))
    }

    /// Messages a second.
    pub(super) fn rate(&self, options: &str) -> Result<f64> {
        Ok(self.traffic.count() as f64 / self.verify(Command::new(WAYSEAL), options)?.0)
    }
}
