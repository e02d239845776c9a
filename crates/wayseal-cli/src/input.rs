//! Opening the files that arguments name.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use wayseal::wire::Spdu;
use wayseal_capture::{Body, Reader, files};
use wayseal_pairing::Curve;
use wayseal_pairing::file::{FileKind, Stored};
use wayseal_schemes::KeyFile;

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

/// A reader whose records carry the name of its file.
pub(crate) fn reader<'r>(
    path: &Path,
    file: impl Read + Send + 'r,
) -> Result<Reader<'r>, wayseal_capture::Error> {
    Ok(Reader::new(file)?.named(path.to_string_lossy()))
}

pub(crate) fn key_file(path: &Path, kind: FileKind) -> Result<KeyFile> {
    Ok(KeyFile::read(note(path), kind)?)
}

/// The value in a file of the pairing schemes.
pub(crate) fn load<C: Curve, T: Stored<C>>(path: &Path) -> Result<T> {
    Ok(key_file(path, T::KIND)?.decode()?)
}

/// The SPDU of the frame `item`, or of a file's only frame.
pub(crate) fn one_spdu(path: &Path, item: Option<u64>) -> Result<Vec<u8>> {
    let read = || {
        let mut reader = Reader::new(open(path)?)?;
        let mut found = None;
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
