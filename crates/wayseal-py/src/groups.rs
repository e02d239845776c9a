//! Group managers and software updates.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use wayseal_pairing::file::Stored;
use wayseal_pairing::group::{Group, Manager, Member};
use wayseal_pairing::update::{Manifest, Update};
use wayseal_pairing::{CurveId, Error, bls, on_curve};
use wayseal_schemes::files::hash_image;
use wayseal_schemes::{GroupStore, State, UpdateOffer, group_curve};

use crate::error::{Result, invalid, judged};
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

    /// Step 1 of a join that keeps the member's secret from the manager. Only the holder of
    /// `identity`, a BLS public key, can answer the invitation.
    fn invite(&self, member: &str, identity: &Key) -> Result<Key> {
        on_curve!(self.curve, C => {
            let store = GroupStore::<C>::open(&self.folder)?;
            Ok(Key::of(&store.invite(&member.parse()?, identity.get()?, false, &mut rng()?)?))
        })
    }

    /// Step 3: registers the member, and returns its grant.
    fn admit(&self, request: &Key) -> Result<Key> {
        on_curve!(self.curve, C => {
            Ok(Key::of(&GroupStore::<C>::open(&self.folder)?.admit(&request.get()?, &mut rng()?)?))
        })
    }

    /// Each member's name, and whether it is `active`, `invited` or `revoked`.
    fn members(&self) -> Result<BTreeMap<String, &'static str>> {
        let members = on_curve!(self.curve, C => GroupStore::<C>::open(&self.folder)?.members())?;
        Ok(members.into_iter().map(|it| (it.member, it.standing.name())).collect())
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

    /// The proof for `judge` of who in a linkable group signed an update.
    fn prove(&self, signature: &[u8]) -> Result<Key> {
        on_curve!(self.curve, C => {
            let update = Update::from_file(signature).map_err(judged)?;
            let opening = GroupStore::<C>::open(&self.folder)?.open_update(&update, &mut rng()?)?;
            Ok(Key::of(&opening.evidence.ok_or_else(|| invalid("only a linkable group has proofs"))?))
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

/// Step 2 of the join: the member's secret, which it keeps, and its request. `identity` is its BLS
/// secret key.
#[pyfunction]
pub(crate) fn group_request(group: &Key, invitation: &Key, identity: &Key) -> Result<(Key, Key)> {
    on_curve!(group.curve, C => {
        let group = Group::<C>::from_file(&group.bytes)?;
        let (secret, request) = Member::request(&group, &invitation.get()?, &identity.get()?, &mut rng()?)?;
        Ok((Key::of(&secret), Key::of(&request)))
    })
}

/// Step 4 of the join: the member's key, if the grant is right.
#[pyfunction]
pub(crate) fn group_accept(group: &Key, secret: &Key, grant: &Key) -> Result<Key> {
    on_curve!(group.curve, C => {
        Ok(Key::of(&Member::accept(&Group::<C>::from_file(&group.bytes)?, &secret.get()?, &grant.get()?)?))
    })
}

/// The member's name, if `proof` shows that the holder of `identity` signed the update. It needs no
/// secret.
#[pyfunction]
pub(crate) fn group_judge(
    group: &Key,
    signature: &[u8],
    proof: &Key,
    identity: &Key,
) -> Result<String> {
    on_curve!(group.curve, C => {
        let update = Update::<C>::from_file(signature).map_err(judged)?;
        let (message, signature) = update.signed();
        let proof = proof.get()?;
        let invitation = Group::from_file(&group.bytes)?.judge(&message, signature, &proof)?.invitation();
        if invitation.identity != identity.get::<C, bls::PublicKey<C>>()? {
            return Err(judged(Error::BadProof("the accusation of this identity")));
        }
        Ok(invitation.member.to_string())
    })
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
