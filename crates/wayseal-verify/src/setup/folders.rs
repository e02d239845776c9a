//! The certificates and lists in one file, and the files of a folder.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};
use wayseal::wire::{Certificate, Crl, DecodeError, DecodeFault, Spdu, chain_file};
use wayseal::{Verdict, psid};

use super::Note;
use super::error::SetupError;
use wayseal_capture::files::{decoded, open, read_whole};
use wayseal_capture::{Body, Error, MAX_RECORD_LEN, Reader};

/// The most anchors, and the most intermediates.
pub(super) const MAX_CERTIFICATES: usize = 4096;

#[derive(Default, PartialEq, Eq)]
pub(super) struct CertificateFile {
    pub(super) certificates: Vec<Vec<u8>>,
    pub(super) trust_lists: Vec<Vec<u8>>,
}

/// The files in a folder and its subfolders, without hidden ones, in the order of their names.
/// Links are followed, and one that leads nowhere is an error.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    list(folder, false)
}

/// The same, but a link that leads nowhere is listed, so that it can be refused on its own.
pub(super) fn files_and_dead_links_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    list(folder, true)
}

fn list(folder: &Path, with_dead_links: bool) -> io::Result<Vec<PathBuf>> {
    let is_dead_link = |path: &Path| path.is_symlink() && !path.exists();
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
            // The folder that a loop leads to is being read already, and an editor's lock is hidden.
            Err(error)
                if error.loop_ancestor().is_some() || error.path().is_some_and(is_hidden) => {}
            Err(error) if with_dead_links && error.path().is_some_and(is_dead_link) => {
                files.extend(error.path().map(Path::to_path_buf));
            }
            Err(error) => return Err(io::Error::other(error.to_string())),
        }
    }
    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The contents of a CRL file, as the receiver takes them.
pub(super) fn crl_file(path: &Path) -> Result<Vec<u8>> {
    let file = read_whole(open(path)?)?;
    let bytes = decoded(&file)?;
    if Crl::split_composite(&bytes).is_some() {
        return Ok(bytes);
    }
    ensure!(chain_file(&bytes).is_none(), Error::WrongKind("a certificate chain file".into()));
    let mut reader = match Reader::new(&file[..]) {
        // A folder would skip a file of another kind.
        Err(Error::WrongKind(_)) if holds_list(&bytes) => {
            bail!("it holds a list, but does not start as a file of revocation lists does")
        }
        other => other?,
    };
    let mut spdus = Vec::new();
    while let Some(frame) = reader.next_frame()? {
        let item = frame.item;
        let Body::Spdu { bytes, .. } = frame.body else {
            bail!("item {item} is not a revocation list")
        };
        let spdu = Spdu::parse(bytes)?.bytes;
        ensure!(
            !holds_list(&bytes[spdu.len()..]),
            "item {item} is followed by another list; put each on its own line"
        );
        spdus.extend(spdu);
    }
    Ok(spdus)
}

fn holds_list(bytes: &[u8]) -> bool {
    (0..bytes.len()).any(|start| Crl::may_open(&bytes[start..]))
}

/// A file of certificates, binary or hex. Unless it is one `of_anchors`, it may also be a chain file,
/// or hold ETSI trust lists.
pub(super) fn certificate_file(
    path: &Path,
    of_anchors: bool,
    note: Note,
) -> Result<CertificateFile> {
    let mut found = CertificateFile::default();
    let all = &mut found.certificates;
    let mut file = open(path)?;
    let mut start = Vec::new();
    file.by_ref().take(MAX_RECORD_LEN as u64).read_to_end(&mut start)?;
    let whole = decoded(&start).unwrap_or_default();
    if let Some(chain) = chain_file(&whole) {
        ensure!(!of_anchors, SetupError::ChainAmongAnchors(path.into()));
        take_chain(chain, all, &|it| note(format!("in {}: {it}", path.display())))?;
        return Ok(found);
    }
    ensure!(
        Crl::split_composite(&whole).is_none(),
        Error::WrongKind("a file of revocation lists".into())
    );
    let mut reader = Reader::new(start[..].chain(file))?;
    let mut is_empty = true;
    while let Some(frame) = reader.next_frame()? {
        let item = frame.item;
        is_empty = false;
        match frame.body {
            Body::Certificate(bytes) => {
                let certificate = match Certificate::parse(bytes) {
                    Err(error)
                        if item == 1 && matches!(error.fault, DecodeFault::Unsupported(_)) =>
                    {
                        bail!(Error::WrongKind(format!(
                            "a certificate of another standard: {error}"
                        )))
                    }
                    other => other.with_context(|| format!("certificate {item}"))?,
                };
                ensure!(
                    certificate.as_bytes() == bytes,
                    "certificate {item} is followed by other bytes on its line"
                );
                ensure!(all.len() < MAX_CERTIFICATES, "more than {MAX_CERTIFICATES} certificates");
                if certificate.writes_default() {
                    note(format!(
                        "warning: {}: certificate {item} writes out a default value, which canonical OER forbids",
                        path.display()
                    ));
                }
                all.push(bytes.to_vec());
            }
            Body::Spdu { bytes, .. } if is_trust_list(bytes) => {
                ensure!(!of_anchors, SetupError::ListAmongAnchors(path.into()));
                found.trust_lists.push(bytes.to_vec());
            }
            Body::Skipped(skipped) if skipped.verdict() == Verdict::Unsupported => {
                bail!(Error::WrongKind(format!("no certificate of IEEE 1609.2: {skipped}")))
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
    Ok(found)
}

/// One that cannot be read is left out with a note, since it could only have completed a chain.
fn take_chain<'a>(
    chain: impl Iterator<Item = Result<Certificate<'a>, (usize, DecodeError)>>,
    all: &mut Vec<Vec<u8>>,
    note: Note,
) -> Result<()> {
    for (number, certificate) in chain.enumerate() {
        ensure!(number < MAX_CERTIFICATES, "more than {MAX_CERTIFICATES} certificates");
        match certificate {
            Ok(certificate) => all.push(certificate.as_bytes().to_vec()),
            Err((offset, error)) => {
                note(format!("skipping the certificate at offset {offset}: {error}"))
            }
        }
    }
    ensure!(!all.is_empty(), "a chain file without a certificate that can be read");
    Ok(())
}

fn is_trust_list(bytes: &[u8]) -> bool {
    Spdu::parse(bytes)
        .ok()
        .and_then(Spdu::signed)
        .is_some_and(|signed| signed.header.psid == psid::TRUST_LIST)
}
