//! One Python type for every file of the pairing schemes.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::ring::VehicleMemory;
use wayseal_pairing::{Curve, CurveId};
use wayseal_schemes::State;
use zeroize::Zeroizing;

use crate::error::{Result, invalid};
use crate::lock;

/// A key or parameters of a pairing scheme, as the command line stores them. A function that is
/// given another kind says so.
#[pyclass(frozen, module = "wayseal")]
pub(crate) struct Key {
    pub(crate) bytes: Zeroizing<Vec<u8>>,
    pub(crate) kind: FileKind,
    pub(crate) curve: CurveId,
    origin: Mutex<Origin>,
}

/// Where a key came from, which says where its state is.
enum Origin {
    /// It was made in this process, so all that it has done is known.
    Made(VehicleMemory),
    File(PathBuf),
    /// It may have signed anywhere.
    Unknown,
}

impl Key {
    pub(crate) fn of<C: Curve, T: Stored<C>>(value: &T) -> Self {
        Self {
            bytes: value.to_file(),
            kind: T::KIND,
            curve: C::ID,
            origin: Mutex::new(Origin::Made(VehicleMemory::default())),
        }
    }

    pub(crate) fn path(&self) -> Result<Option<PathBuf>> {
        Ok(if let Origin::File(path) = &*lock(&self.origin)? { Some(path.clone()) } else { None })
    }

    /// For a CAN key that signs with the caller's counters, so that saving it starts none at 1.
    pub(crate) fn note_foreign_use(&self) -> Result {
        let mut origin = lock(&self.origin)?;
        if matches!(*origin, Origin::Made(_)) {
            *origin = Origin::Unknown;
        }
        Ok(())
    }

    /// Lets `work` change what a ring vehicle remembers, wherever that is kept.
    pub(crate) fn with_memory<T>(
        &self,
        is_unused: bool,
        work: impl FnOnce(&mut VehicleMemory) -> Result<T>,
    ) -> Result<T> {
        match &mut *lock(&self.origin)? {
            Origin::Made(memory) => work(memory),
            Origin::File(path) => State::beside(path, &self.bytes, is_unused)?.with_vehicle(work),
            Origin::Unknown => Err(invalid(
                "a ring key does not sign without its state; use Key.load on its file, beside KEY.state",
            )),
        }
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
        Ok(Self {
            bytes: content.to_vec().into(),
            kind,
            curve,
            origin: Mutex::new(Origin::Unknown),
        })
    }

    /// Reads a file.
    #[staticmethod]
    pub(crate) fn load(path: PathBuf) -> Result<Self> {
        let key = Self::new(&Zeroizing::new(wayseal_capture::files::whole(&path)?))?;
        Ok(Self { origin: Mutex::new(Origin::File(std::path::absolute(path)?)), ..key })
    }

    /// Writes a file. A secret one gets mode 0600, and replaces a file only with `force`. The
    /// first file of a new CAN or ring key gets its state beside it.
    #[pyo3(signature = (path, *, force=false))]
    fn save(&self, path: PathBuf, force: bool) -> Result {
        let mut origin = lock(&self.origin)?;
        wayseal_schemes::files::save_file(&path, &self.bytes, force)?;
        let has_state =
            matches!(self.kind, FileKind::BlsSecretKey | FileKind::RingVehicle) && path.is_file();
        if let (Origin::Made(memory), true) = (&*origin, has_state) {
            let state = State::beside(&path, &self.bytes, true)?;
            if self.kind == FileKind::RingVehicle {
                state.with_vehicle(|stored| {
                    stored.clone_from(memory);
                    Result::Ok(())
                })?;
            }
            *origin = Origin::File(std::path::absolute(path)?);
        }
        Ok(())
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
