//! The test PKI, its wallets, and the sender.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use wayseal::ec::SecretKey;
use wayseal::wire::{Location, Position};
use wayseal::{Credential, Outgoing, SendError};
use wayseal_pki::{Held, Kind, Order, Profile, Settings, week_of};

use crate::error::{Result, invalid, rejected};
use crate::{rng, time, with};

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
    #[pyo3(signature = (vehicle, *, weeks=2, now=None))]
    fn provision(&self, py: Python, vehicle: &str, weeks: u16, now: Option<f64>) -> Result<Wallet> {
        if vehicle.contains(['/', '\\']) {
            return Err(invalid("a vehicle's name is also its wallet's, and has no slash"));
        }
        let path = self.folder.as_ref().map(|it| it.join(format!("wallets/{vehicle}.wallet")));
        with(py, &self.pki, |pki| {
            let (rng, order) = (
                &mut rng()?,
                Order { kind: Kind::Pseudonym, first_week: week_of(time(now)?)?, weeks },
            );
            let wallet =
                match wayseal_pki::Wallet::create(path.as_deref(), false, vehicle, pki, rng) {
                    Err(wayseal_pki::Error::Exists(path)) => wayseal_pki::Wallet::open(&path),
                    created => created,
                }?;
            pki.provision(std::slice::from_ref(&wallet), order, rng)?;
            Ok(Wallet(Mutex::new(wallet)))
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
    owning: Mutex<Owning>,
    usual_psid: u32,
}

#[pymethods]
impl Sender {
    #[new]
    fn new(py: Python, wallet: &Wallet) -> Result<Self> {
        with(py, &wallet.0, |wallet| {
            let owning = Owning::try_new(
                wallet.held()?,
                |held| held.iter().map(Held::credential).collect(),
                |credentials| Ok(wayseal::Sender::new(credentials, &[])),
            )?;
            Ok(Self {
                owning: Mutex::new(owning),
                usual_psid: wallet.profile().psids(Kind::Pseudonym)[0],
            })
        })
    }

    /// An SPDU: a BSM or a CAM, unless `psid` says otherwise. `location` is in degrees north and east.
    #[pyo3(signature = (payload, *, psid=None, location=None, now=None))]
    fn sign(
        &self,
        py: Python,
        payload: &[u8],
        psid: Option<u32>,
        location: Option<(f64, f64)>,
        now: Option<f64>,
    ) -> Result<Vec<u8>> {
        let mut message = Outgoing::new(psid.unwrap_or(self.usual_psid), payload, time(now)?);
        let position = location.map(|(north, east)| {
            Position::from_degrees(north, east)
                .ok_or_else(|| invalid("the location is not on earth"))
        });
        message.location =
            position.transpose()?.map(|position| Location { position, elevation: 0 });
        with(py, &self.owning, |owning| {
            let (rng, room) = (&mut rng()?, &mut vec![0; payload.len() + 1024]);
            owning
                .with_sender_mut(|sender| {
                    sender.sign(&message, rng, room).map(|it| it.spdu.to_vec())
                })
                .map_err(|error| match error {
                    SendError::RanOut { .. } | SendError::NotYet { .. } => {
                        rejected("outside_validity", error)
                    }
                    _ => invalid(error),
                })
        })
    }
}
