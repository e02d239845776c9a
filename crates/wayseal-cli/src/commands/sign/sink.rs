//! Where `wayseal sign` puts its messages.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use wayseal::{HashedId8, Time};
use wayseal_capture::{Network, PcapWriter};
use wayseal_store::files::{OutputFile, Readers};

use crate::output::file;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Spdu,
    Hex,
    Pcap,
}

pub(super) struct Signed {
    pub(super) time: Time,
    pub(super) signer: HashedId8,
    pub(super) network: Network,
    pub(super) spdu: Vec<u8>,
}

/// A file appears only once it is whole.
pub(super) struct Sink {
    format: Format,
    /// Standard output has none.
    file: Option<BufWriter<OutputFile>>,
    /// What is yet to be written. A capture starts with its header.
    capture: PcapWriter<Vec<u8>>,
}

impl Sink {
    pub(super) fn new(path: Option<&Path>, format: Format) -> Result<Self> {
        let path = path.filter(|path| *path != "-");
        path.map_or(Ok(()), file::check)?;
        ensure!(
            path.is_some() || format == Format::Hex || !io::stdout().is_terminal(),
            "the output is binary: name a file with --out, or use a pipe"
        );
        let file = path.map(|path| OutputFile::create(path, Readers::Anyone)).transpose()?;
        Ok(Self { format, file: file.map(BufWriter::new), capture: PcapWriter::new(Vec::new())? })
    }

    pub(super) fn write(&mut self, all: &[Signed]) -> Result<()> {
        let bytes = match self.format {
            Format::Spdu => all.iter().flat_map(|it| &it.spdu).copied().collect(),
            Format::Hex => {
                all.iter().flat_map(|it| (hex::encode(&it.spdu) + "\n").into_bytes()).collect()
            }
            Format::Pcap => {
                all.iter().try_for_each(|it| {
                    self.capture.write(it.time, it.signer.mac_address(), it.network, &it.spdu)
                })?;
                std::mem::take(self.capture.get_mut())
            }
        };
        match &mut self.file {
            Some(file) => Ok(file.write_all(&bytes)?),
            None => Ok(io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())?),
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.file.map_or(Ok(()), OutputFile::finish_buffered)?)
    }
}
