//! The files of the pairing schemes, whose curve is known only once they are read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wayseal_pairing::file::{self, Kind, Stored};
use wayseal_pairing::group::Group;
use wayseal_pairing::{Curve, CurveId};
use wayseal_pki::State;
use zeroize::Zeroizing;

use crate::input;

pub(crate) struct KeyFile {
    path: PathBuf,
    bytes: Zeroizing<Vec<u8>>,
    pub(crate) curve: CurveId,
}

impl KeyFile {
    pub(crate) fn read(path: &Path, kind: Kind) -> Result<Self> {
        let bytes = Zeroizing::new(input::whole(path)?);
        let curve = file::curve_of(&bytes, kind).with_context(|| path.display().to_string())?;
        Ok(Self { path: path.into(), bytes, curve })
    }

    pub(crate) fn decode<C: Curve, T: Stored<C>>(&self) -> Result<T> {
        T::from_file(&self.bytes).with_context(|| self.path.display().to_string())
    }

    /// The state that belongs to this key. See [`State::beside`].
    pub(crate) fn state(&self, is_unused: bool) -> Result<State> {
        Ok(State::beside(&self.path, &self.bytes, is_unused)?)
    }

    pub(crate) fn group<C: Curve>(&self) -> Result<Group<'_, C>> {
        Group::from_file(&self.bytes).with_context(|| self.path.display().to_string())
    }
}

pub(crate) fn load<C: Curve, T: Stored<C>>(path: &Path) -> Result<T> {
    KeyFile::read(path, T::KIND)?.decode()
}

/// Gives a key that was just written the state without which it does not sign.
pub(crate) fn start_state<C: Curve, T: Stored<C>>(path: &Path, key: &T) -> Result<()> {
    if path.is_file() {
        State::beside(path, &key.to_file(), true)?;
    }
    Ok(())
}
