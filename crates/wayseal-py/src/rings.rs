//! The roles of the ring scheme. They exchange bytes.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use wayseal_pairing::file::Stored;
use wayseal_pairing::ring::{
    self, Answer, Incoming, Parameters, Request, RevocationList, Settings, SignedList, VehicleKeys,
};
use wayseal_pairing::{Bls12381, Bn254, Curve, CurveId, EpochLength, Verdict, on_curve};
use wayseal_schemes::ring::{LeaStore, TrcStore, curve_of, found_both, list_beside};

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
        on_curve!(curve.parse::<CurveId>()?, C => found_both::<C>(&folder, &"ring".parse()?, EpochLength::DAY, micros(None)?, false, &mut rng()?).map(drop))?;
        Self::new(folder)
    }

    /// The public parameters.
    fn parameters(&self) -> Result<Key> {
        Key::load(self.folder.join("ring.pub"))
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

    /// Revokes a vehicle, and writes the list.
    #[pyo3(signature = (vehicle, *, now=None))]
    fn revoke(&self, vehicle: &str, now: Option<f64>) -> Result {
        on_curve!(self.curve, C => self.trc::<C>(now)?.0.revoke(vehicle))?;
        self.revocations(now).map(drop)
    }

    /// Signs and writes the revocation list, which expires after a day.
    #[pyo3(signature = (*, now=None))]
    fn revocations(&self, now: Option<f64>) -> Result<Key> {
        Ok(on_curve!(self.curve, C => Key::of(&self.trc::<C>(now)?.0.publish(micros(now)?)?)))
    }

    /// The vehicle that sent a message. Both authorities record the trace.
    fn trace(&self, message: &[u8]) -> Result<String> {
        let rng = &mut rng()?;
        on_curve!(self.curve, C => {
            let share = LeaStore::<C>::open(&self.folder.join("lea"))?.share(message, rng)?;
            Ok(self.trc::<C>(None)?.0.trace(message, &share, rng)?)
        })
    }
}

type Car<C> = ring::Vehicle<C, VehicleKeys<C>>;

/// A vehicle. What it remembers goes with its keys: in `KEY.state` beside their file, or until they
/// are saved in the `Key` itself. `first_use` says that keys without that file have never drawn a ring.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct Vehicle {
    keys: Py<Key>,
    car: Mutex<Either<Car<Bls12381>, Car<Bn254>>>,
}

macro_rules! remembering {
    ($py:expr, $vehicle:expr, $car:ident => $body:expr) => {
        with_either!($py, &$vehicle.car, $car => $vehicle.keys.get().with_memory(false, |memory| {
            $car.memory = memory.clone();
            let result = $body?;
            *memory = std::mem::take(&mut $car.memory);
            Ok(result)
        }))
    };
}

#[pymethods]
impl Vehicle {
    #[new]
    #[pyo3(signature = (keys, *, first_use=false))]
    fn new(keys: Py<Key>, first_use: bool) -> Result<Self> {
        let car = either!(keys.get().curve, C => Car::<C>::new(keys.get().get()?));
        keys.get().with_memory(first_use, |_| Ok(()))?;
        Ok(Self { keys, car })
    }

    /// A request for a roadside unit's list. The first only puts the vehicle on it.
    #[pyo3(signature = (roadside, *, now=None))]
    fn request(&self, py: Python, roadside: &str, now: Option<f64>) -> Result<Vec<u8>> {
        remembering!(py, self, car => car.request(&roadside.parse()?, micros(now)?, &mut rng()?).map(|it| it.to_file().to_vec()))
    }

    /// Draws a ring from the unit's answer, once another vehicle has joined the list after this one.
    #[pyo3(signature = (answer, *, ring_size=4, now=None))]
    fn accept(&self, py: Python, answer: &[u8], ring_size: usize, now: Option<f64>) -> Result {
        remembering!(py, self, car => car.accept(&Answer::from_file(answer).map_err(judged)?, 2..=ring_size, micros(now)?, &mut rng()?))
    }

    /// A signed message.
    #[pyo3(signature = (payload, *, profile="A", now=None))]
    fn sign(&self, py: Python, payload: &[u8], profile: &str, now: Option<f64>) -> Result<Vec<u8>> {
        remembering!(py, self, car => car.sign(profile.parse()?, payload, micros(now)?, &mut rng()?))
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
            let request = Request::from_file(request).map_err(judged)?;
            let revoked = checked(revocations, it.parameters())?;
            Ok(it.answer(&request, &revoked, micros(now)?, &mut rng()?)?.to_file().to_vec())
        })
    }
}

/// Verifies ring messages in batches. The list is by default the `prl.bin` beside the parameters'
/// file. Without one nothing is valid, unless `no_prl` lets revoked senders pass.
#[pyclass(frozen, module = "wayseal.ring")]
pub(crate) struct RingReceiver(Mutex<Either<ring::Receiver<Bls12381>, ring::Receiver<Bn254>>>);

/// A verdict, its reason, and the payload of a valid message.
type Outcome = (&'static str, Option<String>, Option<Vec<u8>>);

#[pymethods]
impl RingReceiver {
    #[new]
    #[pyo3(signature = (parameters, revocations=None, *, accept_h=false, no_prl=false))]
    fn new(
        parameters: &Key,
        revocations: Option<&Key>,
        accept_h: bool,
        no_prl: bool,
    ) -> Result<Self> {
        let mut settings = Settings::default();
        settings.accepts_profile_h = accept_h;
        let path = parameters.path()?.filter(|_| revocations.is_none() && !no_prl);
        let beside = path.and_then(|path| list_beside(&path)).map(Key::load).transpose()?;
        Ok(Self(either!(parameters.curve, C => {
            let parameters = parameters.get::<C, Parameters<C>>()?;
            let list = revocations.or(beside.as_ref()).map(|list| checked(list, &parameters)).transpose()?;
            let mut receiver = ring::Receiver::new(parameters, settings);
            if let Some(list) = list.or(no_prl.then(RevocationList::unchecked)) {
                receiver.set_revocations(list)?;
            }
            receiver
        })))
    }

    /// For each message its verdict, the reason, and if it is valid its payload.
    #[pyo3(signature = (messages, *, now=None))]
    fn verify(&self, py: Python, messages: Vec<Vec<u8>>, now: Option<f64>) -> Result<Vec<Outcome>> {
        let now = Some(micros(now)?);
        let incoming: Vec<_> =
            messages.iter().map(|bytes| Incoming { bytes, now, channel: 0 }).collect();
        let outcome = |report: ring::Report| match report.result {
            Ok(()) => (Verdict::Valid.name(), None, report.claims.map(|it| it.payload.into())),
            Err(error) => (error.verdict().name(), Some(error.to_string()), None),
        };
        with_either!(py, &self.0, it => Ok(it.verify(&incoming, &mut rng()?).into_iter().map(outcome).collect()))
    }
}
