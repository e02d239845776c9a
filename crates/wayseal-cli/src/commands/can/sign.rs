//! `wayseal can sign`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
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
    /// A candump or ASC log. `-` is standard input.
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
    let status = super::for_each_chunk(&arguments.log, |entries| {
        let frames = signer.sign(entries).with_context(|| arguments.log.display().to_string())?;
        frames.iter().try_for_each(|frame| writeln!(out, "{frame}"))?;
        Ok(out.flush()?)
    })?;
    if !signer.has_signed() && status == Status::Passed {
        output::complain("there is no frame to sign");
    }
    Ok(status.max(Status::passed_if(signer.has_signed())))
}
