//! Writing keys and other files so that no secret is lost. See [`OutputFile`].

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::output::folder_of;
pub use crate::output::{OutputFile, Readers};
use crate::{Error, Result};

pub(crate) const STORE_MAGIC: &[u8] = b"SQLite format 3\0";
const SCHEMES_MAGIC: &[u8] = b"WSEAL";

/// Makes the folder that `path` is to be in.
pub fn make_folder_for(path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(folder_of(path))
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
pub fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // A file that cannot be read is none of ours.
        let _ = File::open(path).and_then(|file| file.take(100).read_to_end(&mut start));
    }
    start
}

/// Fails if `path` is a store, which no other output may replace.
pub fn protect_store(path: &Path) -> Result<()> {
    if start_of(path).starts_with(STORE_MAGIC) {
        return Err(Error::HoldsSecrets(path.into()));
    }
    Ok(())
}

/// Writes all of a file that may replace anything but a store.
pub fn write(path: &Path, bytes: &[u8], readers: Readers) -> Result<()> {
    protect_store(path)?;
    let mut file = OutputFile::create(path, readers)?;
    file.write_all(bytes)?;
    Ok(file.finish()?)
}

/// Writes a file that is not secret, and makes its folder. One that is up to date is left alone.
///
/// A file of the pairing schemes may be a secret key, so only another such file replaces it.
pub fn write_public(path: &Path, bytes: &[u8]) -> Result<()> {
    let has_same_len =
        path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    if has_same_len && std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    if start_of(path).starts_with(SCHEMES_MAGIC) && !bytes.starts_with(SCHEMES_MAGIC) {
        return Err(Error::OtherScheme(path.into()));
    }
    make_folder_for(path)?;
    write(path, bytes, Readers::Anyone)
}

/// Writes a file with mode 0600. Only `force` lets it replace another.
pub fn write_secret(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    check_free(path, force)?;
    let mut file = OutputFile::create(path, Readers::Owner)?;
    file.write_all(bytes)?;
    file.finish_replacing(force).map_err(|error| exists_or(error, path))
}

/// Fails as [`write_secret`] would, before any other work is done.
pub fn check_free(path: &Path, force: bool) -> Result<()> {
    protect_store(path)?;
    if path.is_file() && !force {
        return Err(Error::Exists(path.into()));
    }
    make_folder_for(path)?;
    Ok(OutputFile::check(path)?)
}
