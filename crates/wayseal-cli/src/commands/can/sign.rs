//! `wayseal can sign`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use wayseal_capture::can::{Entry, Frame, Kind, format_id};
use wayseal_pairing::can::{Stream, payload_capacity};
use wayseal_pairing::{Curve, Encode, bls, file, on_curve};
use wayseal_pki::{Side, State};

use crate::can_config::Config;
use crate::{Status, output};

/// The bit-rate switch, for frames that were classic.
const FAST_DATA: u8 = 1;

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

struct Signer<C: Curve> {
    key: bls::SecretKey<C>,
    public: Vec<u8>,
    counters: State,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let config = Config::read(
        arguments.config.as_deref(),
        arguments.key.as_deref(),
        file::Kind::BlsSecretKey,
    )?;
    on_curve!(config.curve, C => sign::<C>(arguments, &config))
}

fn sign<C: Curve>(arguments: &Arguments, config: &Config) -> Result<Status> {
    let signers = config.keys.iter().map(|(_, file)| {
        let key: bls::SecretKey<C> = file.decode()?;
        Ok(Signer {
            public: key.public_key().to_bytes(),
            key,
            counters: file.state(arguments.first_use)?,
        })
    });
    let signers = signers.collect::<Result<Vec<_>>>()?;
    let (mut out, mut any_signed) = (BufWriter::new(io::stdout()), false);
    let status = super::for_each_chunk(&arguments.log, |entries| {
        let planned = entries.iter().map(|entry| {
            plan::<C>(entry, config)
                .with_context(|| format!("{}: frame {}", arguments.log.display(), entry.item))
        });
        let planned = planned.collect::<Result<Vec<_>>>()?;
        any_signed |= planned.iter().any(|(_, key)| key.is_some());
        sign_all(&planned, &signers)?.iter().try_for_each(|frame| writeln!(out, "{frame}"))?;
        Ok(out.flush()?)
    })?;
    if !any_signed && status == Status::Passed {
        output::complain("there is no frame to sign");
    }
    Ok(status.max(Status::passed_if(any_signed)))
}

/// The frame and its key. Without one, it passes unchanged.
fn plan<'a, C: Curve>(entry: &'a Entry, config: &Config) -> Result<(&'a Frame, Option<usize>)> {
    let frame = entry.frame.as_ref().map_err(|fault| anyhow!("{fault}"))?;
    let Some(rule) = config.rule(frame.id).filter(|_| frame.has_payload()) else {
        return Ok((frame, None));
    };
    let (len, limit) = (frame.data.len(), payload_capacity::<C>());
    let name = || format!("{} {} has {len} bytes", frame.bus, format_id(frame.id));
    ensure!(len <= limit, "{}, and only {limit} fit beside a signature", name());
    let expected = rule.length.unwrap_or(len);
    ensure!(len == expected, "{}, and its configured length is {expected}", name());
    Ok((frame, Some(rule.key)))
}

/// Counters are on disk before they are used, so a kill can skip some, and never repeat one.
fn sign_all<C: Curve>(
    planned: &[(&Frame, Option<usize>)],
    signers: &[Signer<C>],
) -> Result<Vec<Frame>> {
    let stream = |index: usize| Stream { bus: &planned[index].0.bus, id: planned[index].0.id };
    let mut counters = vec![0; planned.len()];
    for (key, signer) in signers.iter().enumerate() {
        let own = (0..planned.len()).filter(|&index| planned[index].1 == Some(key));
        signer.counters.with_counters(
            Side::Sender,
            own.clone().map(|it| (stream(it), &signer.public[..])),
            |last| {
                for index in own {
                    let counter = last.entry(stream(index)).or_default();
                    *counter = counter.saturating_add(1);
                    counters[index] = *counter;
                }
            },
        )?;
    }
    let keys: Vec<_> = signers.iter().map(|signer| &signer.key).collect();
    let sign = |(index, &(frame, key)): (usize, &(&Frame, Option<usize>))| {
        let mut frame = frame.clone();
        if let Some(key) = key {
            frame.data = stream(index).sign(keys[key], counters[index], &frame.data)?.into();
            frame.kind = if frame.kind == Kind::Classic { Kind::Fd(FAST_DATA) } else { frame.kind };
        }
        Ok(frame)
    };
    planned.par_iter().enumerate().map(sign).collect()
}
