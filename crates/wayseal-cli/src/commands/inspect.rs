//! `wayseal inspect`.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use wayseal::wire::Certificate;
use wayseal_capture::Reader;
use wayseal_verify::describe::{Describer, Inspector, write_tree};
use wayseal_verify::text::ascii_json;

use super::TextOrJson as Format;
use crate::output::{complain, own_files};
use crate::{Status, input};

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

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut describer = Describer::default();
    for bytes in wayseal_verify::certificates(&arguments.certs, &complain)? {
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
            Format::Text => write_tree(out, &fields)?,
        }
        return Ok(Status::Passed);
    }
    match Reader::new(start[..].chain(rest)) {
        Ok(mut reader) => Ok(arguments.show_frames(&mut reader, Inspector::new(describer))?),
        Err(error) => Ok(Status::after_reading(&arguments.file, Err(error))?),
    }
}

impl Arguments {
    fn show_frames(&self, reader: &mut Reader, mut inspector: Inspector) -> io::Result<Status> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.format == Format::Json {
            let file = ascii_json(&self.file.to_string_lossy().into());
            write!(out, "{{\"file\":{file},\"kind\":\"{}\",\"items\":[", reader.kind())?;
        }
        let mut is_empty = true;
        let ending = inspector.inspect(reader, |fields| {
            let is_first = std::mem::take(&mut is_empty);
            match self.format {
                Format::Json => {
                    write!(
                        out,
                        "{}\n{}",
                        if is_first { "" } else { "," },
                        ascii_json(&fields.into())
                    )
                }
                Format::Text => {
                    out.write_all(if is_first { b"" } else { b"\n" })?;
                    write_tree(&mut out, &fields)
                }
            }
        });
        if self.format == Format::Json {
            writeln!(out, "\n]}}")?;
        }
        out.flush()?;
        if is_empty && ending.is_ok() {
            complain(format_args!("{}: there is nothing in it", self.file.display()));
        }
        let status = Status::passed_if(!inspector.has_unreadable() && !is_empty);
        Ok(Status::after_reading(&self.file, ending)?.max(status))
    }
}
