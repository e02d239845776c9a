//! Writing the files of the pairing schemes, so that no secret is lost or shown.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use wayseal_pairing::Curve;
use wayseal_pairing::file::{self, Stored};
use wayseal_pairing::update::{Image, ImageHasher};
use wayseal_store::files;

use crate::Result;

/// Fails if `path` is a secret key or a store, which other output must not replace.
pub fn protect_secrets(path: &Path) -> Result<()> {
    if file::identify(&files::start_of(path)).is_ok_and(|(kind, _)| kind.is_secret()) {
        return Err(wayseal_store::Error::HoldsSecrets(path.into()).into());
    }
    Ok(files::protect_store(path)?)
}

/// Writes a value's file. See [`save_file`].
pub fn save<C: Curve, T: Stored<C>>(path: &Path, value: &T, force: bool) -> Result<()> {
    save_file(path, &value.to_file(), force)
}

/// Writes a file of the pairing schemes. A secret one gets mode 0600, and replaces a file only
/// with `force`.
pub fn save_file(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    if file::identify(bytes)?.0.is_secret() {
        return Ok(files::write_secret(path, bytes, force)?);
    }
    protect_secrets(path)?;
    Ok(files::write_public(path, bytes)?)
}

/// An image's hash and size, in constant memory.
pub fn hash_image(image: impl Read) -> io::Result<Image> {
    let mut image = BufReader::with_capacity(1 << 16, image);
    let mut hasher = ImageHasher::default();
    while let piece @ [_, ..] = image.fill_buf()? {
        hasher.update(piece);
        let len = piece.len();
        image.consume(len);
    }
    Ok(hasher.finish())
}
