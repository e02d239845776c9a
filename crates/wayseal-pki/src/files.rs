//! Writing keys and other files so that no secret is lost. See [`OutputFile`].

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use wayseal_pairing::Curve;
use wayseal_pairing::file::{self, Stored};
use wayseal_pairing::update::{Image, ImageHasher};

use crate::output::folder_of;
pub use crate::output::{OutputFile, Readers};
use crate::{Error, Result};

pub(crate) const STORE_MAGIC: &[u8] = b"SQLite format 3\0";

/// Makes the folder that `path` is to be in.
pub fn make_folder_for(path: &Path) -> io::Result<()> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
}

/// For an error from giving a new file the name `path`.
pub(crate) fn exists_or(error: io::Error, path: &Path) -> Error {
    if error.kind() == io::ErrorKind::AlreadyExists {
        Error::Exists(path.into())
    } else {
        error.into()
    }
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

/// Starts a file that may replace anything but a secret key or a store.
pub fn create(path: &Path, readers: Readers) -> Result<OutputFile> {
    protect_secrets(path)?;
    Ok(OutputFile::create(path, readers)?)
}

/// Writes all of such a file.
pub fn write(path: &Path, bytes: &[u8], readers: Readers) -> Result<()> {
    let mut file = create(path, readers)?;
    file.write_all(bytes)?;
    Ok(file.finish()?)
}

/// Writes a file that is not secret, and makes its folder. One that is up to date is left alone.
pub fn write_public(path: &Path, bytes: &[u8]) -> Result<()> {
    let has_same_len =
        path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    if has_same_len && std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    make_folder_for(path)?;
    write(path, bytes, Readers::Anyone)
}

/// Writes a value's file. See [`save_file`].
pub fn save<C: Curve, T: Stored<C>>(path: &Path, value: &T, force: bool) -> Result<()> {
    save_file(path, &value.to_file(), force)
}

/// Writes a file of the pairing schemes. A secret one gets mode 0600, and replaces a file only with `force`.
pub fn save_file(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    if !file::identify(bytes)?.0.is_secret() {
        return write_public(path, bytes);
    }
    check_free(path, force)?;
    let mut file = OutputFile::create(path, Readers::Owner)?;
    file.write_all(bytes)?;
    file.finish_replacing(force).map_err(|error| exists_or(error, path))
}

/// Fails as [`save`] would for a secret, before any other work is done. Nothing makes a key replace a store.
pub fn check_free(path: &Path, force: bool) -> Result<()> {
    if start_of(path).starts_with(STORE_MAGIC) {
        return protect_secrets(path);
    } else if path.is_file() && !force {
        return Err(Error::Exists(path.into()));
    }
    make_folder_for(path)?;
    Ok(OutputFile::check(path)?)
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
