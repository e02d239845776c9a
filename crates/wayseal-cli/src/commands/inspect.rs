//! `wayseal inspect`.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use wayseal::wire::{Certificate, Spdu};
use wayseal::{Reason, Time, Verdict};
use wayseal_capture::{Body, Frame, Reader};

use super::TextOrJson as Format;
use crate::output::describe::Describer;
use crate::output::{ascii_json, own_files, tree};
use crate::{Status, input};

/// Items are held back, up to these limits, so that a chain can use certificates that come later.
const HELD_ITEMS: usize = 4096;
const HELD_BYTES: usize = 16 << 20;

/// Show the messages, certificates or keys in a file, without judging trust. No secret is shown.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to show them.
    #[arg(long, value_enum, default_value_t = Format::Text, ignore_case = true)]
    format: Format,
    /// More certificates to complete chains with: a file or a folder.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
    /// Anything that `verify` reads, or that Wayseal writes. `-` is standard input.
    file: PathBuf,
}

enum Held {
    Spdu(Vec<u8>),
    Certificate(Vec<u8>),
    Other(Verdict, String),
}

struct Inspector<W> {
    out: W,
    format: Format,
    describer: Describer,
    held: Vec<(u64, Option<Time>, Held)>,
    held_bytes: usize,
    shown: u64,
    all_readable: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut describer = Describer::default();
    for bytes in wayseal_capture::certificates(&arguments.certs, &crate::output::complain)? {
        describer.learn(&Certificate::parse(&bytes)?);
    }
    let file = arguments.file.to_string_lossy();
    let (start, rest) = input::start_and_rest(&arguments.file)?;
    if let Some(mut fields) =
        own_files::describe(&arguments.file, &start).context(file.to_string())?
    {
        fields.shift_insert(0, "file".into(), file.into());
        let out = &mut io::stdout().lock();
        match arguments.format {
            Format::Json => writeln!(out, "{}", ascii_json(&fields.into()))?,
            Format::Text => tree::write(out, &fields, 0)?,
        }
        return Ok(Status::Passed);
    }
    let mut reader = match Reader::new(start[..].chain(rest)) {
        Ok(reader) => reader,
        Err(error) => return Ok(input::status_of(&arguments.file, Err(error))?),
    };
    let (out, format) = (BufWriter::new(io::stdout().lock()), arguments.format);
    let mut inspector = Inspector {
        out,
        format,
        describer,
        held: Vec::new(),
        held_bytes: 0,
        shown: 0,
        all_readable: true,
    };
    if format == Format::Json {
        let file = ascii_json(&file.into());
        write!(inspector.out, "{{\"file\":{file},\"kind\":\"{}\",\"items\":[", reader.kind())?;
    }
    let ending = loop {
        match reader.next_frame() {
            Ok(Some(frame)) => inspector.hold(frame)?,
            ending => break ending.map(drop),
        }
    };
    inspector.show_held()?;
    if format == Format::Json {
        writeln!(inspector.out, "\n]}}")?;
    }
    inspector.out.flush()?;
    if inspector.shown == 0 && ending.is_ok() {
        crate::output::complain(format_args!(
            "{}: there is nothing in it",
            arguments.file.display()
        ));
    }
    let status = Status::passed_if(inspector.all_readable && inspector.shown > 0);
    Ok(input::status_of(&arguments.file, ending)?.max(status))
}

impl<W: Write> Inspector<W> {
    fn hold(&mut self, frame: Frame) -> io::Result<()> {
        let held = match frame.body {
            Body::Spdu { bytes, .. } => {
                Spdu::parse(bytes).iter().for_each(|spdu| self.describer.learn_from(spdu));
                Held::Spdu(bytes.to_vec())
            }
            Body::Certificate(bytes) => {
                Certificate::parse(bytes)
                    .iter()
                    .for_each(|certificate| self.describer.learn(certificate));
                Held::Certificate(bytes.to_vec())
            }
            Body::Ring(bytes) => Held::Other(
                Verdict::Unsigned,
                format!("{} bytes for `wayseal ring verify`", bytes.len()),
            ),
            Body::Skipped(skipped) => Held::Other(skipped.verdict(), skipped.to_string()),
            _ => Held::Other(Verdict::Unsupported, "an unknown kind of item".into()),
        };
        if let Held::Spdu(bytes) | Held::Certificate(bytes) = &held {
            self.held_bytes += bytes.len();
        }
        self.held.push((frame.item, frame.time, held));
        if self.held.len() == HELD_ITEMS || self.held_bytes >= HELD_BYTES {
            self.show_held()
        } else {
            Ok(())
        }
    }

    fn show_held(&mut self) -> io::Result<()> {
        self.held_bytes = 0;
        for (item, time, held) in std::mem::take(&mut self.held) {
            let undecodable = |error| (Reason::Decode(error).verdict(), error.to_string());
            let described = match held {
                Held::Spdu(bytes) => {
                    Spdu::parse(&bytes).map(|it| self.describer.spdu(&it)).map_err(undecodable)
                }
                Held::Certificate(bytes) => Certificate::parse(&bytes)
                    .map(|it| self.describer.certificate(&it))
                    .map_err(undecodable),
                Held::Other(verdict, reason) => Err((verdict, reason)),
            };
            let described = described.unwrap_or_else(|(verdict, reason)| {
                self.all_readable &= !verdict.is_failure();
                json!({ "content": verdict.name(), "reason": reason })
            });
            let mut fields = Map::from_iter([("item".into(), item.into())]);
            fields.insert("capture_time".into(), time.map(|time| time.to_string()).into());
            if let Value::Object(described) = described {
                fields.extend(described);
            }
            self.show(fields)?;
        }
        Ok(())
    }

    fn show(&mut self, fields: Map<String, Value>) -> io::Result<()> {
        let is_first = self.shown == 0;
        self.shown += 1;
        match self.format {
            Format::Json => write!(
                self.out,
                "{}\n{}",
                if is_first { "" } else { "," },
                ascii_json(&fields.into())
            ),
            Format::Text => {
                self.out.write_all(if is_first { b"" } else { b"\n" })?;
                tree::write(&mut self.out, &fields, 0)
            }
        }
    }
}
