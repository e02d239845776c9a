//! The roles of the ring scheme. They exchange bytes.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use wayseal_pairing::file::Stored;
use wayseal_pairing::ring::{
    self, Answer, Incoming, Parameters, Request, RevocationList, Settings, SignedList, VehicleKeys,
};
use wayseal_pairing::{Bls12381, Bn254, Curve, CurveId, EpochLength, on_curve};
use wayseal_pki::ring::{LeaStore, TrcStore, curve_of, found_both};

use crate::error::{Result, judged};
use crate::key::Key;
use crate::{micros, rng, with};

/// A role on whichever curve its key has.
enum Either<A, B> {
    Bls12381(Box<A>),
    Bn254(Box<B>),
}

macro_rules! either {
    ($curve:expr, $name:ident => $value:expr) => {
        Mutex::new(if $curve == CurveId::Bn254 {
            type $name = Bn254;
            Either::Bn254(Box::new($value))
        } else {
            type $name = Bls12381;
            Either::Bls12381(Box::new($value))
        })
    };
}

macro_rules! with_either {
    ($py:expr, $shared:expr, $role:pat => $body:expr) => {
        with($py, $shared, |either| match either {
            Either::Bls12381($role) => $body,
            Either::Bn254($role) => $body,
        })
    };
}

fn checked<C: Curve>(list: &Key, parameters: &Parameters<C>) -> Result<RevocationList> {
    Ok(list.get::<C, SignedList<C>>()?.verify(parameters)?)
}

/// Both authorities, in `trc` and `lea` of a folder, as `wayseal ring init` makes them.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct RingAuthorities {
    folder: PathBuf,
    curve: CurveId,
}

impl RingAuthorities {
    /// The centre, and the present epoch with the next.
    fn trc<C: Curve>(&self, now: Option<f64>) -> Result<(TrcStore<C>, std::ops::Range<u32>)> {
        let trc = TrcStore::open(&self.folder.join("trc"))?;
        let first = trc.parameters().epoch_length().epoch_at(micros(now)?);
        Ok((trc, first..first.saturating_add(2)))
    }
}

#[pymethods]
impl RingAuthorities {
    #[new]
    fn new(folder: PathBuf) -> Result<Self> {
        Ok(Self { curve: curve_of(&folder.join("trc"))?, folder })
    }

    /// Founds them, with epochs of a day.
    #[staticmethod]
    #[pyo3(signature = (folder, *, curve="bls12-381"))]
    fn create(folder: PathBuf, curve: &str) -> Result<Self> {
        on_curve!(curve.parse::<CurveId>()?, C => found_both::<C>(&folder, &"ring".parse()?, EpochLength::DAY, false, &mut rng()?).map(drop))?;
        Self::new(folder)
    }

    /// The public parameters.
    fn parameters(&self) -> Result<Key> {
        Ok(on_curve!(self.curve, C => Key::of(self.trc::<C>(None)?.0.parameters())))
    }

    /// A vehicle's keys, for this epoch and the next.
    #[pyo3(signature = (vehicle, *, pseudonyms=48, now=None))]
    fn issue(&self, vehicle: &str, pseudonyms: u16, now: Option<f64>) -> Result<Key> {
        on_curve!(self.curve, C => {
            let (trc, epochs) = self.trc::<C>(now)?;
            Ok(Key::of(&trc.issue(vehicle, epochs, pseudonyms.into(), &mut rng()?)?))
        })
    }

    /// A roadside unit's keys, for this epoch and the next.
    #[pyo3(signature = (name, *, now=None))]
    fn issue_roadside(&self, name: &str, now: Option<f64>) -> Result<Key> {
        on_curve!(self.curve, C => {
            let (trc, epochs) = self.trc::<C>(now)?;
            Ok(Key::of(&trc.issue_roadside(&name.parse()?, epochs)?))
        })
    }

    /// Puts a vehicle on later revocation lists.
    fn revoke(&self, vehicle: &str) -> Result {
        Ok(on_curve!(self.curve, C => self.trc::<C>(None)?.0.revoke(vehicle))?)
    }

    /// The signed revocation list.
    #[pyo3(signature = (*, now=None))]
    fn revocations(&self, now: Option<f64>) -> Result<Key> {
        Ok(on_curve!(self.curve, C => Key::of(&self.trc::<C>(now)?.0.publish(None, micros(now)?)?)))
    }

    /// The vehicle that sent a message. Both authorities record the trace.
    fn trace(&self, message: &[u8]) -> Result<String> {
        let (now, rng) = (micros(None)?, &mut rng()?);
        on_curve!(self.curve, C => {
            let share = LeaStore::<C>::open(&self.folder.join("lea"))?.share(message, now, rng)?;
            Ok(self.trc::<C>(None)?.0.trace(message, &share, now, rng)?)
        })
    }
}

type Car<C> = ring::Vehicle<C, VehicleKeys<C>>;

/// A vehicle. It remembers its used pseudonyms only while it lives, so make one for each key.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct Vehicle(Mutex<Either<Car<Bls12381>, Car<Bn254>>>);

#[pymethods]
impl Vehicle {
    #[new]
    fn new(keys: &Key) -> Result<Self> {
        Ok(Self(either!(keys.curve, C => Car::<C>::new(keys.get()?))))
    }

    /// A request for a roadside unit's list.
    #[pyo3(signature = (roadside, *, now=None))]
    fn request(&self, py: Python, roadside: &str, now: Option<f64>) -> Result<Vec<u8>> {
        with_either!(py, &self.0, it => Ok(it.request(&roadside.parse()?, micros(now)?, &mut rng()?)?.to_file().to_vec()))
    }

    /// Draws a ring from the unit's answer.
    #[pyo3(signature = (answer, *, ring_size=4, now=None))]
    fn accept(&self, py: Python, answer: &[u8], ring_size: usize, now: Option<f64>) -> Result {
        with_either!(py, &self.0, it => Ok(it.accept(&Answer::from_file(answer).map_err(judged)?, 2..=ring_size, micros(now)?, &mut rng()?)?))
    }

    /// A signed message.
    #[pyo3(signature = (payload, *, profile="A", now=None))]
    fn sign(&self, py: Python, payload: &[u8], profile: &str, now: Option<f64>) -> Result<Vec<u8>> {
        with_either!(py, &self.0, it => Ok(it.sign(profile.parse()?, payload, micros(now)?, &mut rng()?)?))
    }
}

/// A roadside unit.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct Roadside(Mutex<Either<ring::Roadside<Bls12381>, ring::Roadside<Bn254>>>);

#[pymethods]
impl Roadside {
    #[new]
    fn new(keys: &Key) -> Result<Self> {
        Ok(Self(either!(keys.curve, C => ring::Roadside::<C>::new(keys.get()?))))
    }

    /// Its list, encrypted to the vehicle that asked.
    #[pyo3(signature = (request, revocations, *, now=None))]
    fn answer(
        &self,
        py: Python,
        request: &[u8],
        revocations: &Key,
        now: Option<f64>,
    ) -> Result<Vec<u8>> {
        with_either!(py, &self.0, it => {
            let (request, revoked) = (Request::from_file(request).map_err(judged)?, checked(revocations, it.parameters())?);
            Ok(it.answer(&request, &revoked, micros(now)?, &mut rng()?)?.to_file().to_vec())
        })
    }
}

/// Verifies ring messages in batches.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct RingReceiver(Mutex<Either<ring::Receiver<Bls12381>, ring::Receiver<Bn254>>>);

/// A verdict, its reason, and the payload of a valid message.
type Outcome = (&'static str, Option<String>, Option<Vec<u8>>);

#[pymethods]
impl RingReceiver {
    #[new]
    #[pyo3(signature = (parameters, revocations=None, *, accept_h=false))]
    fn new(parameters: &Key, revocations: Option<&Key>, accept_h: bool) -> Result<Self> {
        let mut settings = Settings::default();
        settings.accepts_profile_h = accept_h;
        Ok(Self(either!(parameters.curve, C => {
            let parameters = parameters.get::<C, Parameters<C>>()?;
            let revoked = revocations.map(|list| checked(list, &parameters)).transpose()?;
            let mut receiver = ring::Receiver::new(parameters, settings);
            receiver.set_revocations(revoked.unwrap_or_default()).map(|()| receiver)?
        })))
    }

    /// For each message its verdict, the reason, and if it is valid its payload.
    #[pyo3(signature = (messages, *, now=None))]
    fn verify(&self, py: Python, messages: Vec<Vec<u8>>, now: Option<f64>) -> Result<Vec<Outcome>> {
        let now = Some(micros(now)?);
        let incoming: Vec<_> =
            messages.iter().map(|bytes| Incoming { bytes, now, channel: 0 }).collect();
        let outcome = |report: ring::Report| match report.result {
            Ok(()) => ("valid", None, report.claims.map(|it| it.payload.into())),
            Err(error) => (error.verdict(), Some(error.to_string()), None),
        };
        with_either!(py, &self.0, it => Ok(it.verify(&incoming, &mut rng()?).into_iter().map(outcome).collect()))
    }
}
