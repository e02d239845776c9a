//! Warnings and channels between licence plates.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use wayseal_pairing::plate::{self, Authority, VehicleKey};
use wayseal_pairing::{CurveId, Decode, Encode, EpochLength, on_curve};
use wayseal_schemes::State;
use zeroize::Zeroizing;

use crate::error::{Result, invalid, judged};
use crate::key::Key;
use crate::{micros, rng, with};

/// A new authority, whose epochs are weeks.
#[pyfunction]
#[pyo3(signature = (curve="bls12-381"))]
pub(crate) fn plate_setup(curve: &str) -> Result<Key> {
    Ok(
        on_curve!(curve.parse::<CurveId>()?, C => Key::of(&Authority::<C>::generate(EpochLength::WEEK, &mut rng()?))),
    )
}

/// A vehicle's key.
#[pyfunction]
#[pyo3(signature = (authority, plate, *, epochs=1, now=None))]
pub(crate) fn plate_issue(
    authority: &Key,
    plate: &str,
    epochs: u32,
    now: Option<f64>,
) -> Result<Key> {
    Ok(
        on_curve!(authority.curve, C => Key::of(&authority.get::<C, Authority<C>>()?.issue(&plate.parse()?, micros(now)?, epochs)?)),
    )
}

/// A warning for one plate or, without `to`, a broadcast.
#[pyfunction]
#[pyo3(signature = (key, payload, *, to=None, now=None))]
pub(crate) fn plate_send(
    key: &Key,
    payload: &[u8],
    to: Option<&str>,
    now: Option<f64>,
) -> Result<Vec<u8>> {
    let to = to.map(str::parse).transpose()?;
    Ok(
        on_curve!(key.curve, C => key.get::<C, VehicleKey<C>>()?.send(to.as_ref(), payload, micros(now)?, &mut rng()?))?,
    )
}

/// Receives warnings for one vehicle. It remembers them against replay in the file `state`, which
/// by default is the one that `wayseal plate receive` uses.
#[pyclass(frozen, module = "wayseal.plate")]
pub(crate) struct PlateReceiver {
    key: Py<Key>,
    state: Mutex<State>,
}

#[pymethods]
impl PlateReceiver {
    #[new]
    #[pyo3(signature = (key, *, state=None))]
    fn new(key: Py<Key>, state: Option<PathBuf>) -> Result<Self> {
        let file = key.get();
        let state =
            on_curve!(file.curve, C => State::for_warnings::<C>(state.as_deref(), &file.get()?))?;
        Ok(Self { key, state: Mutex::new(state) })
    }

    /// The sender's plate and the payload.
    #[pyo3(signature = (warning, *, now=None))]
    fn receive(&self, py: Python, warning: &[u8], now: Option<f64>) -> Result<(String, Vec<u8>)> {
        let key = self.key.get();
        with(py, &self.state, |state| {
            let result = on_curve!(key.curve, C => state.receive_warning::<C, _, _>(&key.get()?, warning, micros(now)?, Ok));
            match result {
                Ok(warning) => Ok((warning.sender.to_string(), warning.payload)),
                Err(wayseal_schemes::Error::Pairing(refusal)) => Err(judged(refusal)),
                Err(other) => Err(other.into()),
            }
        })
    }
}

/// Secrets that a forked process must not use, since both would then seal under one nonce.
struct Unforked<T> {
    process: u32,
    value: Mutex<T>,
}

impl<T: Send> Unforked<T> {
    fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Mutex::new(value) }
    }

    fn with<R: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut T) -> Result<R> + Send,
    ) -> Result<R> {
        if self.process != std::process::id() {
            return Err(invalid("a channel works only in the process that made it"));
        }
        with(py, &self.value, work)
    }
}

/// A call to another plate, which waits for its answer.
#[pyclass(frozen, module = "wayseal.plate")]
pub(crate) struct Call {
    key: Py<Key>,
    /// What to send.
    #[pyo3(get)]
    message: Vec<u8>,
    /// The encoded call, until it is finished.
    waiting: Unforked<Option<Zeroizing<Vec<u8>>>>,
}

#[pymethods]
impl Call {
    #[new]
    #[pyo3(signature = (key, to, *, now=None))]
    fn new(key: Py<Key>, to: &str, now: Option<f64>) -> Result<Self> {
        let file = key.get();
        let (message, encoded) = on_curve!(file.curve, C => {
            let call = file.get::<C, VehicleKey<C>>()?.call(&to.parse()?, micros(now)?, &mut rng()?)?;
            (call.message().to_vec(), Zeroizing::new(call.to_bytes()))
        });
        Ok(Self { key, message, waiting: Unforked::new(Some(encoded)) })
    }

    /// The channel, if the called plate signed `answer`. A wrong answer leaves the call waiting.
    #[pyo3(signature = (answer, *, now=None))]
    fn finish(&self, py: Python, answer: &[u8], now: Option<f64>) -> Result<Channel> {
        let key = self.key.get();
        self.waiting.with(py, |waiting| {
            let call = waiting.as_ref().ok_or_else(|| invalid("the call is finished already"))?;
            let channel = on_curve!(key.curve, C => {
                plate::Call::<C>::from_bytes(call)?.finish(&key.get()?, answer, micros(now)?).map_err(judged)?
            });
            *waiting = None;
            Ok(Channel::of(channel))
        })
    }
}

/// The channel to a caller, and the answer to send back.
#[pyfunction]
#[pyo3(signature = (key, call, *, now=None))]
pub(crate) fn plate_answer(key: &Key, call: &[u8], now: Option<f64>) -> Result<(Channel, Vec<u8>)> {
    let answered = on_curve!(key.curve, C => key.get::<C, VehicleKey<C>>()?.answer(call, micros(now)?, &mut rng()?));
    answered.map(|(channel, answer)| (Channel::of(channel), answer)).map_err(judged)
}

/// One end of an open channel. It lasts as long as this object.
#[pyclass(frozen, module = "wayseal.plate")]
pub(crate) struct Channel {
    /// The plate at the other end.
    #[pyo3(get)]
    peer: String,
    channel: Unforked<plate::Channel>,
}

impl Channel {
    fn of(channel: plate::Channel) -> Self {
        Self { peer: channel.peer().to_string(), channel: Unforked::new(channel) }
    }
}

#[pymethods]
impl Channel {
    /// The next record.
    fn seal(&self, py: Python, payload: &[u8]) -> Result<Vec<u8>> {
        self.channel.with(py, |channel| Ok(channel.seal(payload)?))
    }

    /// A record's payload. One that comes again or late is rejected as a replay.
    fn open(&self, py: Python, record: &[u8]) -> Result<Vec<u8>> {
        self.channel.with(py, |channel| channel.open(record).map_err(judged))
    }
}
