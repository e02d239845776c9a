//! The test PKI, its wallets, and the sender.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use rand_chacha::ChaCha20Rng;
use wayseal::ec::SecretKey;
use wayseal::wire::{Location, Position};
use wayseal::{Credential, Outgoing, SendError, psid};
use wayseal_pki::{Held, Kind, Order, Profile, Settings};

use crate::error::{Result, invalid, rejected};
use crate::{lock, rng, time, with};

/// The authorities of a test PKI, in a folder or, without one, in memory.
#[pyclass(frozen, module = "wayseal")]
pub(crate) struct Pki {
    pki: Mutex<wayseal_pki::Pki>,
    folder: Option<PathBuf>,
}

#[pymethods]
impl Pki {
    #[new]
    #[pyo3(signature = (folder=None, *, profile="us", now=None))]
    fn new(folder: Option<PathBuf>, profile: &str, now: Option<f64>) -> Result<Self> {
        let known = [Profile::Us, Profile::Eu, Profile::EuBrainpool];
        let profile = known.into_iter().find(|it| it.name().eq_ignore_ascii_case(profile));
        let profile = profile.ok_or_else(|| {
            invalid(format!("the profiles are {}", known.map(Profile::name).join(", ")))
        })?;
        let path = folder.as_ref().map(|it| it.join(wayseal_pki::Pki::FILE));
        let pki = wayseal_pki::Pki::create(
            path.as_deref(),
            false,
            &Settings::new(profile, time(now)?),
            &mut rng()?,
        )?;
        folder.iter().try_for_each(|folder| pki.export(folder))?;
        Ok(Self { pki: Mutex::new(pki), folder })
    }

    /// Opens a folder that this class or `wayseal pki init` made.
    #[staticmethod]
    fn open(folder: PathBuf) -> Result<Self> {
        let pki = Mutex::new(wayseal_pki::Pki::open(&folder.join(wayseal_pki::Pki::FILE))?);
        Ok(Self { pki, folder: Some(folder) })
    }

    /// Writes root.oer, certs/ and crl.oer.
    fn export(&self, py: Python, folder: PathBuf) -> Result {
        with(py, &self.pki, |pki| Ok(pki.export(&folder)?))
    }

    /// Enrols a new vehicle, and issues it 20 pseudonyms for each week.
    /// With `force`, a name whose wallet is lost is enrolled again, and that wallet is revoked.
    #[pyo3(signature = (vehicle, *, weeks=2, now=None, force=false))]
    fn provision(
        &self,
        py: Python,
        vehicle: &str,
        weeks: u16,
        now: Option<f64>,
        force: bool,
    ) -> Result<Wallet> {
        with(py, &self.pki, |pki| {
            let rng = &mut rng()?;
            let now = time(now)?;
            let order = &Order::new(Kind::Pseudonym, now, weeks);
            let wallet = if let Some(folder) = &self.folder {
                pki.provision_files(folder, &[vehicle].into(), order, force.then_some(now), rng)?;
                pki.export(folder)?;
                wayseal_pki::Wallet::open(&wayseal_pki::Pki::wallet_path(folder, vehicle))?
            } else {
                let wallet = wayseal_pki::Wallet::create(None, false, vehicle, pki, rng)?;
                pki.provision(std::slice::from_ref(&wallet), order, rng)?;
                wallet
            };
            Ok(Wallet(Mutex::new(wallet)))
        })
    }

    /// Signs the revocation lists again, for the present week and with a new due date.
    #[pyo3(signature = (*, now=None))]
    fn renew(&self, py: Python, now: Option<f64>) -> Result {
        with(py, &self.pki, |pki| {
            pki.renew(time(now)?, &mut rng()?)?;
            Ok(self.folder.iter().try_for_each(|folder| pki.export(folder))?)
        })
    }

    /// Revokes the sender of a message, and returns its name.
    #[pyo3(signature = (spdu, *, now=None))]
    fn revoke(&self, py: Python, spdu: &[u8], now: Option<f64>) -> Result<String> {
        with(py, &self.pki, |pki| {
            let name = pki.revoke(spdu, time(now)?, &mut rng()?)?.name;
            self.folder.iter().try_for_each(|folder| pki.export(folder))?;
            Ok(name)
        })
    }
}

/// A vehicle's secrets and certificates.
#[pyclass(frozen, module = "wayseal")]
pub(crate) struct Wallet(Mutex<wayseal_pki::Wallet>);

#[pymethods]
impl Wallet {
    #[new]
    fn new(path: PathBuf) -> Result<Self> {
        Ok(Self(Mutex::new(wayseal_pki::Wallet::open(&path)?)))
    }

    /// Its certificates, week by week.
    fn certificates(&self, py: Python) -> Result<Vec<Vec<u8>>> {
        with(py, &self.0, |wallet| {
            Ok(wallet.held()?.into_iter().map(|it| it.certificate).collect())
        })
    }
}

#[ouroboros::self_referencing]
struct Owning {
    held: Vec<Held>,
    #[borrows(held)]
    #[covariant]
    credentials: Vec<Credential<'this, &'this SecretKey>>,
    #[borrows(credentials)]
    #[not_covariant]
    sender: wayseal::Sender<'this, &'this SecretKey>,
}

/// Signs with a wallet's certificates, attaching and changing them as its profile says.
#[pyclass(frozen, module = "wayseal")]
pub(crate) struct Sender {
    wallet: Py<Wallet>,
    owning: Mutex<Owning>,
    usual_psid: u32,
}

type Inner<'c> = wayseal::Sender<'c, &'c SecretKey>;

impl Sender {
    /// Runs `work` under the pseudonym that the wallet is at.
    fn in_turn<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Inner, &mut ChaCha20Rng) -> std::result::Result<T, SendError> + Send,
    ) -> Result<T> {
        with(py, &self.wallet.get().0, |wallet| {
            let rng = &mut rng()?;
            let result = lock(&self.owning)?.with_sender_mut(|sender| {
                wallet.with_rotation(sender, |sender| work(sender, rng))
            })?;
            result.map_err(|error| match error {
                SendError::RanOut { .. }
                | SendError::NotYet { .. }
                | SendError::PseudonymChanged => rejected(wayseal::Verdict::OutsideValidity, error),
                _ => invalid(error),
            })
        })
    }
}

#[pymethods]
impl Sender {
    #[new]
    fn new(py: Python, wallet: Py<Wallet>) -> Result<Self> {
        let (held, profile) = with(py, &wallet.get().0, |it| Ok((it.held()?, it.profile())))?;
        let owning = Owning::try_new(
            held,
            |held| held.iter().map(Held::credential).collect(),
            |credentials| Ok(wayseal::Sender::new(credentials, &[])),
        )?;
        Ok(Self {
            wallet,
            owning: Mutex::new(owning),
            usual_psid: profile.psids(Kind::Pseudonym)[0],
        })
    }

    /// The HashedId8, in hex, of the pseudonym that signs the next message. Ask before building
    /// each payload: when it changes, so must the payload's temporary ID.
    #[pyo3(signature = (*, psid=None, now=None))]
    fn pseudonym(&self, py: Python, psid: Option<u32>, now: Option<f64>) -> Result<String> {
        let psid = psid.unwrap_or(self.usual_psid);
        let now = time(now)?;
        self.in_turn(py, |sender, rng| {
            Ok(sender.credential_for(psid, now, rng)?.certificate().id().to_string())
        })
    }

    /// An SPDU: a BSM or a CAM, unless `psid` says otherwise. `location` is in degrees north and
    /// east, `elevation` in metres above the ellipsoid, and `expires` in seconds from `now`.
    #[pyo3(signature = (payload, *, psid=None, location=None, elevation=0.0, expires=None, now=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn sign(
        &self,
        py: Python,
        payload: &[u8],
        psid: Option<u32>,
        location: Option<(f64, f64)>,
        elevation: f64,
        expires: Option<f64>,
        now: Option<f64>,
    ) -> Result<Vec<u8>> {
        let mut message = Outgoing::new(psid.unwrap_or(self.usual_psid), payload, time(now)?);
        let place = |(north, east)| {
            let place =
                Position::from_degrees(north, east).and_then(|it| Location::new(it, elevation));
            place.ok_or_else(|| {
                invalid("the location is not on earth, or not from -409.5 to 6143.9 m high")
            })
        };
        message.location = location.map(place).transpose()?;
        if location.is_some() && matches!(message.psid, psid::BSM | psid::CAM) {
            let warning = c"a BSM or a CAM has no location in its header, so it is left out";
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), warning, 1)?;
        }
        let lifetime = expires.map(Duration::try_from_secs_f64).transpose().map_err(invalid)?;
        message.expiry = lifetime.map(|lifetime| message.now + lifetime);
        let room = &mut vec![0; payload.len() + 1024];
        self.in_turn(py, |sender, rng| Ok(sender.sign(&message, rng, room)?.spdu.to_vec()))
    }
}
