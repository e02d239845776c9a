//! `wayseal._native`. The Python package gives these their public names, and `_native.pyi` their types.

mod authorities;
mod ecqv;
mod error;
mod groups;
mod key;
mod plates;
mod rings;
mod rows;
mod schemes;
mod verdict;
mod verify;

use std::sync::{Mutex, MutexGuard};

use pyo3::prelude::*;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal::Time;

use crate::error::Result;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        authorities::{Pki, Sender, Wallet},
        ecqv::{
            SecretKey, ecdsa_verify, ecqv_extract, ecqv_issue, ecqv_validate, ecqv_validate_batch,
            ecqv_verify_batch,
        },
        groups::{
            GroupManager, group_accept, group_judge, group_request, update_sign, update_verify,
        },
        key::Key,
        plates::{
            Call, Channel, PlateReceiver, plate_answer, plate_issue, plate_send, plate_setup,
        },
        rings::{RingAuthorities, RingReceiver, Roadside, Vehicle},
        rows::row_fields,
        schemes::{
            bls_aggregate, bls_generate, bls_sign, bls_verify, bls_verify_aggregate,
            bls_verify_batch, can_sign, can_verify, extract, ibe_decapsulate, ibe_encapsulate,
            ibe_setup, ibs_setup, ibs_sign, ibs_verify, public_key,
        },
        verify::{Blocks, Receiver},
    };

    /// Python aligns an object to two words, and the engine's types ask for a cache line. A class that
    /// holds one must box it.
    macro_rules! assert_python_can_hold {
        ($($class:ty),*) => { $(const _: () = assert!(align_of::<$class>() <= 2 * size_of::<usize>());)* };
    }
    assert_python_can_hold!(
        Blocks,
        Call,
        Channel,
        GroupManager,
        Key,
        Pki,
        PlateReceiver,
        Receiver,
        RingAuthorities
    );
    assert_python_can_hold!(RingReceiver, Roadside, SecretKey, Sender, Vehicle, Wallet);
}

/// A new one for each call, so that forked processes do not share a stream.
fn rng() -> Result<ChaCha20Rng> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(std::io::Error::from)?;
    Ok(ChaCha20Rng::from_seed(seed))
}

/// Seconds since 1970, as `time.time()` gives them. `None` is the system's clock.
fn time(now: Option<f64>) -> Result<Time> {
    match now {
        None => Ok(wayseal_capture::live::now()),
        Some(seconds @ 0.0..1e11) => Ok(Time::from_unix_micros((seconds * 1e6).round() as i64)),
        Some(_) => Err(error::invalid("a time is in seconds since 1970")),
    }
}

fn micros(now: Option<f64>) -> Result<u64> {
    time(now).map(|time| time.to_unix_micros().max(0) as u64)
}

/// Takes turns with other threads, without holding the GIL.
fn with<S: Send, T: Send>(
    py: Python,
    shared: &Mutex<S>,
    work: impl FnOnce(&mut S) -> Result<T> + Send,
) -> Result<T> {
    py.detach(|| work(&mut *lock(shared)?))
}

fn lock<S>(shared: &Mutex<S>) -> Result<MutexGuard<'_, S>> {
    shared.lock().map_err(|_| error::invalid("an earlier call failed inside the library"))
}
