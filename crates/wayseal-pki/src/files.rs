//! Writing files so that a reader sees the old one or the new, and no secret is lost.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;
use wayseal_pairing::Curve;
use wayseal_pairing::file::{self, Stored};
use wayseal_pairing::update::{Image, ImageHasher};

use crate::{Error, Result};

pub(crate) const STORE_MAGIC: &[u8] = b"SQLite format 3\0";

pub(crate) fn folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).map(|()| folder)
}

pub(crate) fn persist(file: NamedTempFile, path: &Path, force: bool) -> Result<()> {
    match if force { file.persist(path) } else { file.persist_noclobber(path) } {
        // The new name is safe from a power cut only once its folder is.
        Ok(_) if cfg!(unix) => Ok(File::open(folder_of(path)?)?.sync_all()?),
        Ok(_) => Ok(()),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
            Err(Error::Exists(path.into()))
        }
        Err(failure) => Err(failure.error.into()),
    }
}

fn write(path: &Path, bytes: &[u8], is_secret: bool, force: bool) -> Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_secret {
        0o600
    } else {
        0o666
    }));
    let mut file = builder.tempfile_in(folder_of(path)?)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    persist(file, path, force)
}

/// The first bytes of a regular file, which are enough to tell a key or a store.
pub(crate) fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // A file that cannot be read is none of ours.
        let _ = File::open(path).and_then(|file| file.take(100).read_to_end(&mut start));
    }
    start
}

/// Fails if `path` is a secret key or a store, which other output must not replace.
pub fn protect_secrets(path: &Path) -> Result<()> {
    let start = start_of(path);
    if start.starts_with(STORE_MAGIC)
        || file::identify(&start).is_ok_and(|(kind, _)| kind.is_secret())
    {
        return Err(io::Error::other(format!(
            "{} holds secrets; choose another name",
            path.display()
        ))
        .into());
    }
    Ok(())
}

/// Writes a file that is not secret.
pub fn write_public(path: &Path, bytes: &[u8]) -> Result<()> {
    protect_secrets(path)?;
    write(path, bytes, false, true)
}

/// Writes a value's file. See [`save_file`].
pub fn save<C: Curve, T: Stored<C>>(path: &Path, value: &T, force: bool) -> Result<()> {
    save_file(path, &value.to_file(), force)
}

/// Writes a file of the pairing schemes. A secret one gets mode 0600, and replaces a file only with `force`.
pub fn save_file(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    if file::identify(bytes)?.0.is_secret() {
        write(path, bytes, true, force)
    } else {
        write_public(path, bytes)
    }
}

/// Fails as [`save`] would for a secret, before any other work is done.
pub fn check_free(path: &Path, force: bool) -> Result<()> {
    if path.exists() && !force {
        Err(Error::Exists(path.into()))
    } else {
        Ok(folder_of(path).map(drop)?)
    }
}

/// An image's hash and size, in constant memory.
pub fn hash_image(image: impl Read) -> io::Result<Image> {
    let (mut image, mut hasher) =
        (BufReader::with_capacity(1 << 16, image), ImageHasher::default());
    while let piece @ [_, ..] = image.fill_buf()? {
        hasher.update(piece);
        let len = piece.len();
        image.consume(len);
    }
    Ok(hasher.finish())
}
