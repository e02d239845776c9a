//! The copy of the inputs that `--annotate` writes.

use std::io::{self, BufWriter, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use wayseal_capture::Annotator;
use wayseal_store::files::{OutputFile, make_folder_for};
use wayseal_verify::Record;

use super::arguments::InputFile;
use crate::input;
use crate::output::file::{self, Readers};

pub(super) struct Annotation {
    annotator: Annotator<BufWriter<OutputFile>>,
    /// The position of the input that is being copied.
    input: Option<usize>,
}

impl Annotation {
    pub(super) fn start(path: &Path, inputs: &[InputFile]) -> Result<Self> {
        if let Some(stream) = inputs.iter().find(|it| !it.path.is_file()) {
            anyhow::bail!(
                "--annotate reads each input twice, and {} is not a file",
                stream.path.display()
            );
        }
        make_folder_for(path)?;
        file::check(path)?;
        // `--annotate a.pcap b.pcap` is an easy slip, and must not cost the first capture.
        ensure!(
            !path.is_file() || is_empty_or_annotated(path)?,
            "{} holds something that --annotate did not write; choose another name",
            path.display()
        );
        let out = BufWriter::new(OutputFile::create(path, Readers::Anyone)?);
        Ok(Self { annotator: Annotator::new(out), input: None })
    }

    pub(super) fn add(&mut self, input: usize, path: &Path, records: &[Record]) -> io::Result<()> {
        if self.input.replace(input) != Some(input) {
            self.annotator.begin(input::open(path)?)?;
        }
        records.iter().try_for_each(|it| self.annotator.annotate(&it.comment()))
    }

    /// Without any frame, no file appears.
    pub(super) fn finish(self) -> io::Result<()> {
        if self.input.is_none() {
            return Ok(());
        }
        OutputFile::finish_buffered(self.annotator.finish()?)
    }
}

/// In an earlier copy, one of the first frames has a verdict as its comment.
fn is_empty_or_annotated(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    fs_err::File::open(path)?.take(1 << 20).read_to_end(&mut start)?;
    let is_pcapng = start.starts_with(b"\n\r\r\n");
    Ok(start.is_empty() || is_pcapng && String::from_utf8_lossy(&start).contains("wayseal: "))
}
