//! `wayseal inspect`.

use std::io::{self, BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wayseal::wire::Certificate;
use wayseal_enrol::Shown;
use wayseal_pki::{Pki, Role};
use wayseal_verify::Selection;
use wayseal_verify::describe::{Describer, Inspector, Items, Protocols, region, write_tree};
use wayseal_verify::text::ascii_json;

use super::TextOrJson as Format;
use super::filters::parse_items;
use crate::output::{complain, own_files, say};
use crate::{Status, input};

/// Show the messages, certificates or keys in files, without judging trust. No secret is shown.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How to show them.
    #[arg(long, value_enum, default_value_t = Format::Text, ignore_case = true)]
    format: Format,
    /// More certificates to complete chains with: a file or a folder.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
    /// Decrypt requests to the authorities of this PKI, and the responses that follow them.
    #[arg(long, value_name = "DIR")]
    pki: Option<PathBuf>,
    /// Show only the items with these numbers, such as 7 or 10-20.
    #[arg(long, value_name = "N[-M]", value_delimiter = ',', value_parser = parse_items)]
    item: Vec<RangeInclusive<u64>>,
    /// Anything that `verify` reads, or that Wayseal writes. `-` is standard input.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut describer = Describer::default();
    for bytes in wayseal_verify::certificates(&arguments.certs, &complain)? {
        describer.learn(&Certificate::parse(&bytes)?);
    }
    let mut inspector = Inspector::new(describer).with_protocols(arguments.protocols()?);
    let mut status = Status::Passed;
    for (position, path) in arguments.files.iter().enumerate() {
        if arguments.format == Format::Text && arguments.files.len() > 1 {
            io::stdout().write_all(if position == 0 { b"" } else { b"\n" })?;
            say(format_args!("== {}", path.display()))?;
        }
        let shown = arguments.show(path, &mut inspector);
        status = status.max(shown.unwrap_or_else(|error| Status::after_failure(&error)));
    }
    Ok(status)
}

impl Arguments {
    fn protocols(&self) -> Result<Protocols> {
        let pki = self.pki.as_ref().map(|folder| Pki::open(&folder.join(Pki::FILE))).transpose()?;
        let roles = [Role::Enrolment, Role::Registration, Role::Issuer];
        let authorities =
            pki.iter().flat_map(|pki| roles.map(|role| pki.authority(role))).flatten();
        let mut inspector = wayseal_enrol::Inspector::new(authorities.collect());
        Ok(Box::new(move |describer, spdu| {
            inspector.describe(
                spdu,
                &Shown { certificate: &|it| describer.certificate(it), region: &region },
            )
        }))
    }

    fn show(&self, path: &Path, inspector: &mut Inspector) -> Result<Status> {
        let file = path.to_string_lossy();
        let (start, rest) = input::start_and_rest(path)?;
        if !Items::are_proven_by(&start)
            && let Some(mut fields) = own_files::describe(path, &start).context(file.to_string())?
        {
            fields.shift_insert(0, "file".into(), file.into());
            let out = &mut io::stdout().lock();
            match self.format {
                Format::Json => writeln!(out, "{}", ascii_json(&fields.into()))?,
                Format::Text => write_tree(out, &fields)?,
            }
            return Ok(Status::Passed);
        }
        match Items::new(&start, rest) {
            Ok(mut items) => Ok(self.show_items(path, &mut items, inspector)?),
            Err(error) => Ok(Status::after_reading(path, Err(error))?),
        }
    }

    fn show_items(
        &self,
        path: &Path,
        items: &mut Items,
        inspector: &mut Inspector,
    ) -> io::Result<Status> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.format == Format::Json {
            let file = ascii_json(&path.to_string_lossy().into());
            write!(out, "{{\"file\":{file},\"kind\":\"{}\",\"items\":[", items.kind())?;
        }
        let mut is_empty = true;
        let mut selection = Selection::default();
        selection.items = self.item.clone();
        let ending = inspector.inspect(items, &selection, |fields| {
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
            let what = if self.item.is_empty() { "nothing" } else { "no such item" };
            complain(format_args!("{}: there is {what} in it", path.display()));
        }
        let status = Status::passed_if(!inspector.has_unreadable() && !is_empty);
        Ok(Status::after_reading(path, ending)?.max(status))
    }
}
