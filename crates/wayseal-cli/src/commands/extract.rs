//! `wayseal extract`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wayseal::HashedId8;
use wayseal::wire::Certificate;
use wayseal_verify::describe::{Items, carried_certificates, headline};
use wayseal_verify::files_in;

use crate::output::file::{self, Readers};
use crate::output::{complain, say};
use crate::{Status, input};

const MAX_CERTIFICATES: usize = 100_000;

/// Save the certificates that captures, chain files or trust lists carry. That makes none trusted.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to save them in, each as HASHEDID8.oer.
    #[arg(long, value_name = "FOLDER", default_value = "certificates")]
    out: PathBuf,
    /// Anything that `verify` reads, or a folder of such files. `-` is standard input.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let mut saved = HashSet::new();
    let mut status = Status::Passed;
    for path in &arguments.inputs {
        for file in if path.is_dir() { files_in(path)? } else { vec![path.clone()] } {
            match arguments.extract(&file, &mut saved)? {
                Err(error @ wayseal_capture::Error::WrongKind(_)) if path.is_dir() => {
                    complain(format_args!("skipping {}: {error}", file.display()));
                }
                ending => status = status.max(Status::after_reading(&file, ending)?),
            }
        }
    }
    if saved.is_empty() && status == Status::Passed {
        complain("there is no certificate to save");
    }
    Ok(status.max(Status::passed_if(!saved.is_empty())))
}

impl Arguments {
    /// The inner result says how the reading ended.
    fn extract(
        &self,
        path: &Path,
        saved: &mut HashSet<HashedId8>,
    ) -> Result<Result<(), wayseal_capture::Error>> {
        let (start, rest) = input::start_and_rest(path)?;
        let mut items = match Items::new(&start, rest) {
            Ok(items) => items,
            Err(error) => return Ok(Err(error)),
        };
        loop {
            let frame = match items.next_frame() {
                Ok(Some(frame)) => frame,
                ending => return Ok(ending.map(drop)),
            };
            for certificate in carried_certificates(&frame) {
                if saved.insert(certificate.id()) {
                    ensure!(
                        saved.len() <= MAX_CERTIFICATES,
                        "stopping after {MAX_CERTIFICATES} certificates"
                    );
                    self.save(&certificate)?;
                }
            }
        }
    }

    fn save(&self, certificate: &Certificate) -> Result<()> {
        let path = self.out.join(format!("{}.oer", certificate.id()));
        if path.exists() {
            let old = input::whole(&path)?;
            let is_same = Certificate::parse(&old).is_ok_and(|it| it.hash() == certificate.hash());
            ensure!(is_same, "{} holds something else; choose another --out", path.display());
        } else {
            wayseal_store::files::make_folder_for(&path)?;
            file::write(Some(&path), certificate.as_bytes(), Readers::Anyone)?;
        }
        Ok(say(format_args!("{}  {}", path.display(), headline(certificate)))?)
    }
}
