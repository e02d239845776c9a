//! `wayseal can sign`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use wayseal_capture::can::{Entry, Line, LogReader};
use wayseal_pairing::file::FileKind;
use wayseal_pairing::{Curve, on_curve};
use wayseal_schemes::can::{Config, Signer};

use crate::{Status, output};

/// Write a log's frames to standard output as signed CAN FD frames. Counters are kept in KEY.counters.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The key for every ID that --config does not name.
    #[arg(long, value_name = "FILE", required_unless_present = "config")]
    key: Option<PathBuf>,
    /// A TOML file that gives CAN IDs their keys and payload lengths.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The keys have never signed, so any that lacks KEY.counters may start at 1.
    #[arg(long)]
    first_use: bool,
    /// A candump log, an ASC log or a capture. `-` is standard input.
    log: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let config = Config::read(
        arguments.config.as_deref(),
        arguments.key.as_deref(),
        FileKind::BlsSecretKey,
    )?;
    on_curve!(config.curve, C => sign::<C>(arguments, &config))
}

fn sign<C: Curve>(arguments: &Arguments, config: &Config) -> Result<Status> {
    let mut signer = Signer::<C>::new(config, arguments.first_use)?;
    let mut out = BufWriter::new(io::stdout());
    let log = arguments.log.display();
    let mut left_out = 0;
    let read = |reader: &mut LogReader, lines: &mut _, limit| {
        let ending = reader.read_lines(lines, limit);
        left_out = reader.left_out();
        ending
    };
    let status = super::for_each_chunk(&arguments.log, read, |lines| {
        let signed = signer.sign_lines(lines).with_context(|| log.to_string())?;
        signed.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        if let Some(Line::Entry(Entry { frame: Err(fault), .. })) = lines.last() {
            output::complain(format_args!("warning: {log}: the log is cut off, and {fault}"));
        }
        Ok(out.flush()?)
    })?;
    if left_out > 0 && status == Status::Passed {
        output::complain(format_args!(
            "{log}: events or packets that are no CAN frames, and are left out: {left_out}"
        ));
    }
    if !signer.has_signed() && status == Status::Passed {
        output::complain("there is no frame to sign");
    }
    Ok(status.max(Status::passed_if(signer.has_signed())))
}
