//! Opening the files that arguments name.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use wayseal::wire::Spdu;
use wayseal_capture::{Body, Error, Reader, files};

use crate::{Status, output};

/// The files that this command reads. No output may replace one.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn inputs() -> MutexGuard<'static, Vec<PathBuf>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes an input that is read later, or by other means than this module's.
pub(crate) fn note(path: &Path) -> &Path {
    inputs().push(if path == "-" { "/dev/stdin".into() } else { path.into() });
    path
}

/// Whether `path` is a regular file that this command reads, under any name.
pub(crate) fn includes(path: &Path) -> bool {
    let is_same =
        |input: &PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    path.is_file() && inputs().iter().any(is_same)
}

pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    files::open(note(path))
}

pub(crate) fn start_and_rest(path: &Path) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    files::start_and_rest(note(path))
}

pub(crate) fn whole(path: &Path) -> io::Result<Vec<u8>> {
    files::whole(note(path))
}

pub(crate) fn text(path: &Path) -> io::Result<String> {
    files::text(note(path))
}

/// Reports what stopped the reading of `path`. Only a failure to write is passed on.
pub(crate) fn status_of(path: &Path, result: Result<(), Error>) -> io::Result<Status> {
    match result {
        Ok(()) => Ok(Status::Passed),
        Err(Error::Output(error)) => Err(error),
        Err(error) => {
            output::complain(format_args!("{}: {error}", path.display()));
            Ok(if error.is_damage() { Status::Failed } else { Status::Unusable })
        }
    }
}

/// The SPDU of the frame `item`, or of a file's only frame.
pub(crate) fn one_spdu(path: &Path, item: Option<u64>) -> Result<Vec<u8>> {
    let read = || {
        let (mut reader, mut found) = (Reader::new(open(path)?)?, None);
        while let Some(frame) = reader.next_frame()? {
            ensure!(
                item.is_some() || frame.item == 1,
                "there is more than one frame; `pki revoke` takes --item to choose"
            );
            if let (true, Body::Spdu { bytes, .. }) =
                (item.is_none_or(|item| item == frame.item), frame.body)
            {
                found = Some(Spdu::parse(bytes)?.bytes.to_vec());
            }
        }
        found.context("there is no such message")
    };
    read().with_context(|| path.display().to_string())
}
