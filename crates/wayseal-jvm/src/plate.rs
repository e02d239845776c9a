//! Warnings between licence plates.

use std::path::Path;
use std::sync::Mutex;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::plate::VehicleKey;
use wayseal_pairing::{CurveId, on_curve};
use wayseal_schemes::State;
use zeroize::Zeroizing;

use crate::error::{Result, judged};
use crate::{lock, micros, millis, on_own_stack};

/// A warning that has passed every check.
#[derive(uniffi::Record)]
pub(crate) struct PlateWarning {
    /// The plate that signed it.
    sender: String,
    /// When it was made.
    time_millis: i64,
    /// Whether it was for everyone, and so not encrypted.
    is_broadcast: bool,
    /// What it says.
    payload: Vec<u8>,
}

/// One vehicle, which sends and receives warnings. Closing it wipes its key.
#[derive(uniffi::Object)]
pub(crate) struct Vehicle {
    key_file: Zeroizing<Vec<u8>>,
    curve: CurveId,
    plate: String,
    expires: u64,
    state: Mutex<State>,
}

#[uniffi::export]
impl Vehicle {
    /// `key` is the content of a file from `wayseal plate issue`. Accepted warnings are remembered
    /// in the file at `statePath`, against replay.
    #[uniffi::constructor]
    fn new(key: Vec<u8>, state_path: String) -> Result<Self> {
        let key_file = Zeroizing::new(key);
        on_own_stack(|| {
            let curve = file::curve_of(&key_file, FileKind::PlateKey)?;
            let (plate, expires) = on_curve!(curve, C => {
                let key = VehicleKey::<C>::from_file(&key_file)?;
                (key.plate().to_string(), key.expires())
            });
            let state = Mutex::new(State::open(Some(Path::new(&state_path)))?);
            Ok(Self { key_file, curve, plate, expires, state })
        })
    }

    /// Its plate, in normal form.
    fn plate(&self) -> String {
        self.plate.clone()
    }

    /// The first instant at which its key no longer works.
    fn expires_millis(&self) -> i64 {
        millis(self.expires)
    }

    /// A warning that only the plate `to` can read.
    #[uniffi::method(default(now_millis = None))]
    fn send(&self, to: String, payload: Vec<u8>, now_millis: Option<i64>) -> Result<Vec<u8>> {
        self.warning(Some(&to), &payload, now_millis)
    }

    /// A warning that everyone can read.
    #[uniffi::method(default(now_millis = None))]
    fn broadcast(&self, payload: Vec<u8>, now_millis: Option<i64>) -> Result<Vec<u8>> {
        self.warning(None, &payload, now_millis)
    }

    /// Checks a warning, and remembers it.
    #[uniffi::method(default(now_millis = None))]
    fn receive(&self, warning: Vec<u8>, now_millis: Option<i64>) -> Result<PlateWarning> {
        on_own_stack(|| {
            let received = on_curve!(self.curve, C => {
                let key = VehicleKey::<C>::from_file(&self.key_file)?;
                lock(&self.state)?.receive_warning(&key, &warning, micros(now_millis)?, Ok).map_err(judged)?
            });
            Ok(PlateWarning {
                sender: received.sender.to_string(),
                time_millis: millis(received.time),
                is_broadcast: received.is_broadcast,
                payload: received.payload,
            })
        })
    }
}

impl Vehicle {
    fn warning(
        &self,
        to: Option<&str>,
        payload: &[u8],
        now_millis: Option<i64>,
    ) -> Result<Vec<u8>> {
        on_own_stack(|| {
            let to = to.map(str::parse).transpose()?;
            let mut seed = Zeroizing::new([0; 32]);
            getrandom::fill(&mut *seed)?;
            let rng = &mut ChaCha20Rng::from_seed(*seed);
            Ok(on_curve!(self.curve, C => {
                VehicleKey::<C>::from_file(&self.key_file)?.send(to.as_ref(), payload, micros(now_millis)?, rng)?
            }))
        })
    }
}
