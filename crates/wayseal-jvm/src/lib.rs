//! The native half of the Kotlin and Java bindings, which UniFFI generates from it.
//!
//! Integers are signed, because Java cannot call a Kotlin function that takes an unsigned one. Times
//! are milliseconds since 1970.

mod error;
mod plate;
mod receiver;
mod update;

use std::sync::{Mutex, MutexGuard};

use error::{Result, invalid};
use wayseal::Time;

uniffi::setup_scaffolding!();

/// Enough for the widest batch. Only the pages that are used take memory.
const STACK_BYTES: usize = 8 << 20;
/// The year 5138. Anything later is in another unit.
const LAST_MILLIS: i64 = 100_000_000_000_000;

/// The system's clock, unless the caller gives a time.
fn time(now_millis: Option<i64>) -> Result<Time> {
    match now_millis {
        None => Ok(wayseal_capture::live::now()),
        Some(millis @ 0..LAST_MILLIS) => Ok(Time::from_unix_micros(millis * 1000)),
        Some(_) => Err(invalid("a time is in milliseconds since 1970")),
    }
}

fn micros(now_millis: Option<i64>) -> Result<u64> {
    time(now_millis).map(|time| time.to_unix_micros().max(0) as u64)
}

fn millis(micros: u64) -> i64 {
    (micros / 1000) as i64
}

/// A Java thread's stack can be small or nearly full, and overflowing it here would end the app.
fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn lock<T>(shared: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    shared.lock().map_err(|_| invalid("an earlier call failed inside the library"))
}
