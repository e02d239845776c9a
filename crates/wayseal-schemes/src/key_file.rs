//! The files of the pairing schemes, whose curve is known only once they are read.

use std::path::{Path, PathBuf};

use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::group::Group;
use wayseal_pairing::{Curve, CurveId};
use zeroize::Zeroizing;

use crate::{Error, Result, State};

/// A file that has been read, and not yet decoded. Errors name it.
pub struct KeyFile {
    path: PathBuf,
    bytes: Zeroizing<Vec<u8>>,
    /// The curve to decode it on.
    pub curve: CurveId,
}

impl KeyFile {
    /// Reads a file that must be of this kind. `-` is standard input.
    pub fn read(path: &Path, kind: FileKind) -> Result<Self> {
        let bytes = Zeroizing::new(wayseal_capture::files::whole(path)?);
        let curve = file::curve_of(&bytes, kind).map_err(|error| Error::in_file(path, error))?;
        Ok(Self { path: path.into(), bytes, curve })
    }

    /// The value in it.
    pub fn decode<C: Curve, T: Stored<C>>(&self) -> Result<T> {
        T::from_file(&self.bytes).map_err(|error| Error::in_file(&self.path, error))
    }

    /// The group in it, which borrows the file's bytes.
    pub fn group<C: Curve>(&self) -> Result<Group<'_, C>> {
        Group::from_file(&self.bytes).map_err(|error| Error::in_file(&self.path, error))
    }

    /// The state that belongs to this key. See [`State::beside`].
    pub fn state(&self, is_unused: bool) -> Result<State> {
        State::beside(&self.path, &self.bytes, is_unused)
    }
}
