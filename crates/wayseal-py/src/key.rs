//! One Python type for every file of the pairing schemes.

use std::path::PathBuf;

use pyo3::prelude::*;
use wayseal_pairing::file::{self, Kind, Stored};
use wayseal_pairing::{Curve, CurveId};
use zeroize::Zeroizing;

use crate::error::Result;

/// A key or parameters of a pairing scheme, as the command line stores them. A function that is
/// given another kind says so.
#[pyclass(frozen, module = "wayseal")]
pub(crate) struct Key {
    pub(crate) bytes: Zeroizing<Vec<u8>>,
    pub(crate) kind: Kind,
    pub(crate) curve: CurveId,
}

impl Key {
    pub(crate) fn of<C: Curve, T: Stored<C>>(value: &T) -> Self {
        Self { bytes: value.to_file(), kind: T::KIND, curve: C::ID }
    }

    pub(crate) fn get<C: Curve, T: Stored<C>>(&self) -> Result<T> {
        Ok(T::from_file(&self.bytes)?)
    }
}

#[pymethods]
impl Key {
    #[new]
    fn new(content: &[u8]) -> Result<Self> {
        let (kind, curve) = file::identify(content)?;
        Ok(Self { bytes: content.to_vec().into(), kind, curve })
    }

    /// Reads a file.
    #[staticmethod]
    pub(crate) fn load(path: PathBuf) -> Result<Self> {
        Self::new(&Zeroizing::new(wayseal_capture::files::whole(&path)?))
    }

    /// Writes a file. A secret one gets mode 0600, and replaces a file only with `force`.
    #[pyo3(signature = (path, *, force=false))]
    fn save(&self, path: PathBuf, force: bool) -> Result {
        Ok(wayseal_pki::files::save_file(&path, &self.bytes, force)?)
    }

    /// The file's content, secret or not.
    fn expose(&self) -> &[u8] {
        &self.bytes
    }

    #[getter(kind)]
    fn kind_name(&self) -> &'static str {
        self.kind.name()
    }

    #[getter(curve)]
    fn curve_name(&self) -> String {
        self.curve.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Key {} on {}>", self.kind.name(), self.curve)
    }
}
