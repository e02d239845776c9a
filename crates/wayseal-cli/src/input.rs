//! Opening the files that arguments name.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use wayseal::psid;
use wayseal::wire::{Certificate, Crl, Spdu};
use wayseal_capture::{Body, Error, MAX_RECORD_LEN, Reader};

use crate::{Status, output};

/// The most certificates that one option may load.
const MAX_CERTIFICATES: usize = 4096;

/// A file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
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

/// The files in a folder and its subfolders, without hidden ones, in the order of their names.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        // Links to folders are not followed, so there can be no loop.
        if entry.file_type()?.is_dir() {
            files.extend(files_in(&entry.path())?);
        } else if entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// Calls `load` for each file that `paths` name. In a folder, it is no error if some files are of
/// another kind, as long as one is right.
pub(crate) fn for_each_file(
    paths: &[PathBuf],
    mut load: impl FnMut(&Path) -> Result<()>,
) -> Result<()> {
    for path in paths {
        let name = || path.display().to_string();
        if !path.is_dir() {
            load(path).with_context(name)?;
            continue;
        }
        let mut loaded = 0;
        for file in files_in(path).with_context(name)? {
            match load(&file) {
                Ok(()) => loaded += 1,
                Err(error) if matches!(error.downcast_ref(), Some(Error::WrongKind(_))) => {
                    output::complain(format_args!("skipping {}: {error}", file.display()));
                }
                Err(error) => return Err(error.context(file.display().to_string())),
            }
        }
        ensure!(loaded > 0, "{}: the folder holds nothing to load", name());
    }
    Ok(())
}

/// A file's first 16 MiB and one byte more, and the rest.
pub(crate) fn start_and_rest(path: &Path) -> Result<(Vec<u8>, Box<dyn Read + Send>)> {
    // With room for a key from the start, growing leaves no copy of it behind.
    let mut bytes = Vec::with_capacity(64 << 10);
    let read = |mut file: Box<dyn Read + Send>| {
        file.by_ref().take(MAX_RECORD_LEN as u64 + 1).read_to_end(&mut bytes).map(|_| file)
    };
    let rest = open(path).and_then(read).with_context(|| path.display().to_string())?;
    Ok((bytes, rest))
}

/// A text file of at most 16 MiB, in UTF-8 or with a byte order mark.
pub(crate) fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(&whole(path)?[..])
        .read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// All of a file of at most 16 MiB.
pub(crate) fn whole(path: &Path) -> Result<Vec<u8>> {
    let (bytes, _) = start_and_rest(path)?;
    ensure!(
        bytes.len() <= MAX_RECORD_LEN,
        "{} is longer than the limit of {} MiB",
        path.display(),
        MAX_RECORD_LEN >> 20
    );
    Ok(bytes)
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

/// The contents of a CRL file, as the receiver takes them.
pub(crate) fn crl_file(path: &Path) -> Result<Vec<u8>> {
    let bytes = whole(path)?;
    if Crl::split_composite(&bytes).is_some() {
        return Ok(bytes);
    }
    let (mut reader, mut spdus) = (Reader::new(&bytes[..])?, Vec::new());
    while let Some(frame) = reader.next_frame()? {
        let Body::Spdu { bytes, .. } = frame.body else {
            bail!("item {} is not a revocation list", frame.item)
        };
        spdus.extend(Spdu::parse(bytes)?.bytes);
    }
    Ok(spdus)
}

/// The certificates in files, binary or hex, and in folders of those. With `lists`, ETSI trust
/// lists are taken too.
pub(crate) fn certificates(
    paths: &[PathBuf],
    mut lists: Option<&mut Vec<(PathBuf, Vec<u8>)>>,
) -> Result<Vec<Vec<u8>>> {
    let mut all = Vec::new();
    for_each_file(paths, |path| {
        let mut reader = Reader::new(open(path)?)?;
        let mut is_empty = true;
        while let Some(frame) = reader.next_frame()? {
            let item = frame.item;
            is_empty = false;
            match frame.body {
                Body::Certificate(bytes) => {
                    let certificate =
                        Certificate::parse(bytes).with_context(|| format!("certificate {item}"))?;
                    ensure!(
                        certificate.as_bytes() == bytes,
                        "certificate {item} is followed by other bytes on its line"
                    );
                    ensure!(
                        all.len() < MAX_CERTIFICATES,
                        "more than {MAX_CERTIFICATES} certificates"
                    );
                    all.push(bytes.to_vec());
                }
                Body::Spdu { bytes, .. } if is_trust_list(bytes) => {
                    let hint =
                        "this is a trust list: pass it with --certs, and its signer with --trust";
                    lists.as_mut().context(hint)?.push((path.into(), bytes.to_vec()));
                }
                Body::Skipped(skipped) if skipped.verdict().is_failure() => {
                    bail!("item {item} is no certificate: {skipped}")
                }
                _ if item == 1 => {
                    bail!(Error::WrongKind("a file of messages, not of certificates".into()))
                }
                _ => bail!("item {item} is no certificate"),
            }
        }
        ensure!(!is_empty, Error::WrongKind("an empty file".into()));
        Ok(())
    })?;
    Ok(all)
}

fn is_trust_list(bytes: &[u8]) -> bool {
    Spdu::parse(bytes)
        .ok()
        .and_then(Spdu::signed)
        .is_some_and(|signed| signed.header.psid == psid::TRUST_LIST)
}
