//! Group managers and software updates.

use std::path::PathBuf;

use pyo3::prelude::*;
use wayseal_pairing::file::Stored;
use wayseal_pairing::group::{Group, Manager};
use wayseal_pairing::update::{Manifest, Update};
use wayseal_pairing::{CurveId, on_curve};
use wayseal_schemes::files::hash_image;
use wayseal_schemes::{GroupStore, State, UpdateOffer, group_curve};

use crate::error::{Result, judged};
use crate::key::Key;
use crate::{micros, rng};

/// The manager of the group in a folder, as `wayseal group` keeps it.
#[pyclass(frozen, module = "wayseal.group")]
pub(crate) struct GroupManager {
    folder: PathBuf,
    curve: CurveId,
}

#[pymethods]
impl GroupManager {
    #[new]
    fn new(folder: PathBuf) -> Result<Self> {
        Ok(Self { curve: group_curve(&folder)?, folder })
    }

    /// Founds a group. Each public file is valid for `valid_for` seconds.
    #[staticmethod]
    #[pyo3(signature = (folder, name, *, scheme="bbs04", curve="bls12-381", valid_for=604_800))]
    fn create(
        folder: PathBuf,
        name: &str,
        scheme: &str,
        curve: &str,
        valid_for: u32,
    ) -> Result<Self> {
        on_curve!(curve.parse::<CurveId>()?, C => {
            let manager = Manager::<C>::found(&name.parse()?, scheme.parse()?, &mut rng()?);
            GroupStore::create(&folder, &manager, valid_for, false)?.publish(micros(None)?, None)?;
        });
        Self::new(folder)
    }

    /// Signs group.pub again, and returns it.
    #[pyo3(signature = (*, now=None))]
    fn renew(&self, now: Option<f64>) -> Result<Key> {
        on_curve!(self.curve, C => GroupStore::<C>::open(&self.folder)?.publish(micros(now)?, None))?;
        Key::load(self.folder.join("group.pub"))
    }

    /// Registers a member, and returns its key.
    fn join(&self, member: &str) -> Result<Key> {
        Ok(
            on_curve!(self.curve, C => Key::of(&GroupStore::<C>::open(&self.folder)?.join(&member.parse()?, false, &mut rng()?)?)),
        )
    }

    /// Revokes a member, and returns the new group.pub.
    fn revoke(&self, member: &str) -> Result<Key> {
        on_curve!(self.curve, C => GroupStore::<C>::open(&self.folder)?.revoke(&member.parse()?))?;
        self.renew(None)
    }

    /// The member who signed an update.
    fn open(&self, signature: &[u8]) -> Result<String> {
        on_curve!(self.curve, C => {
            let update = Update::from_file(signature).map_err(judged)?;
            Ok(GroupStore::<C>::open(&self.folder)?.open_update(&update, &mut rng()?)?.member.to_string())
        })
    }

    /// Whether one member of a linkable group signed both updates.
    fn link(&self, first: &[u8], second: &[u8]) -> Result<bool> {
        on_curve!(self.curve, C => {
            let [first, second] = [first, second].map(|it| Update::from_file(it).map_err(judged));
            Ok(GroupStore::<C>::open(&self.folder)?.link([&first?, &second?])?)
        })
    }
}

/// The content of an image's `.sig` file. It expires after `valid_for` seconds.
#[pyfunction]
#[pyo3(signature = (key, group, image, *, target, version, valid_for=7_776_000))]
pub(crate) fn update_sign(
    py: Python,
    key: &Key,
    group: &Key,
    image: PathBuf,
    target: &str,
    version: u64,
    valid_for: u32,
) -> Result<Vec<u8>> {
    py.detach(|| {
        let image = hash_image(fs_err::File::open(image)?)?;
        let expires = (micros(None)? / 1_000_000 + u64::from(valid_for)) * 1_000_000;
        let manifest = Manifest { image, target: target.parse()?, version, expires };
        Ok(on_curve!(group.curve, C => Update::<C>::sign(manifest, &mut key.get()?, &Group::from_file(&group.bytes)?, &mut rng()?)?.to_file().to_vec()))
    })
}

/// The version of a valid update. It keeps the same `state` as `wayseal update verify`.
#[pyfunction]
#[pyo3(signature = (group, image, signature, *, target, installed=0, state=None))]
pub(crate) fn update_verify(
    py: Python,
    group: &Key,
    image: PathBuf,
    signature: &[u8],
    target: &str,
    installed: u64,
    state: Option<PathBuf>,
) -> Result<u64> {
    py.detach(|| {
        on_curve!(group.curve, C => {
            let group = Group::<C>::from_file(&group.bytes)?;
            let state = State::for_updates(state.as_deref(), &group)?;
            let offer = UpdateOffer { signature, target, installed, now: micros(None)? };
            let image = || Ok(hash_image(fs_err::File::open(image)?)?);
            match state.receive_update(&group, &offer, image, |_| Ok(())) {
                Ok(manifest) => Ok(manifest.version),
                Err(wayseal_schemes::Error::Pairing(refusal)) => Err(judged(refusal)),
                Err(other) => Err(other.into()),
            }
        })
    })
}
