//! Opening the files that arguments name.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;
use wayseal::wire::Spdu;
use wayseal_capture::{Body, Reader, files};
use wayseal_pairing::Curve;
use wayseal_pairing::file::{FileKind, Stored};
use wayseal_schemes::KeyFile;
use zeroize::Zeroizing;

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

/// A key in DER, or in PEM as any editor saves it.
pub(crate) fn key(path: &Path) -> io::Result<Zeroizing<Vec<u8>>> {
    const DER_SEQUENCE: u8 = 0x30;
    let file = Zeroizing::new(whole(path)?);
    if file.first() == Some(&DER_SEQUENCE) {
        Ok(file)
    } else {
        files::as_text(&file).map(|text| Zeroizing::new(text.into_bytes()))
    }
}

/// The certificates in files and folders.
pub(crate) fn certificates(paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true)).flatten() {
        note(entry.path());
    }
    Ok(wayseal_verify::certificates(paths, &crate::output::complain)?)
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

/// What one frame holds.
pub(crate) enum Item {
    Spdu(Vec<u8>),
    Certificate(Vec<u8>),
}

/// The frame `item`, or a file's only frame.
pub(crate) fn one_item(path: &Path, item: Option<u64>) -> Result<Item> {
    let read = || {
        let mut reader = Reader::new(open(path)?)?;
        let mut found = None;
        while let Some(frame) = reader.next_frame()? {
            ensure!(
                item.is_some() || frame.item == 1,
                "there is more than one frame; `pki revoke` takes --item to choose"
            );
            match frame.body {
                _ if item.is_some_and(|item| item != frame.item) => {}
                Body::Spdu { bytes, .. } => {
                    found = Some(Item::Spdu(Spdu::parse(bytes)?.bytes.to_vec()))
                }
                Body::Certificate(bytes) => found = Some(Item::Certificate(bytes.to_vec())),
                _ => {}
            }
        }
        found.context("there is no such message")
    };
    read().with_context(|| path.display().to_string())
}

/// The SPDU of a file's only frame.
pub(crate) fn one_spdu(path: &Path) -> Result<Vec<u8>> {
    let Item::Spdu(spdu) = one_item(path, None)? else {
        bail!("{}: it is a certificate, and no message", path.display())
    };
    Ok(spdu)
}
