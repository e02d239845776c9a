//! Certificates, messages and captures for tests and benchmarks.
//!
//! It encodes with `rasn-its` and signs with the RustCrypto crates, and uses none of Wayseal, so
//! that a signer and a verifier cannot share a mistake. Every key follows from a label: all are
//! public, and for tests only.
#![allow(missing_docs)]

mod certificate;
pub mod framing;
mod key;
pub mod lists;
mod message;
pub mod payload;
pub mod pipeline;
pub mod traffic;

use std::io::Write;
use std::path::PathBuf;

pub use certificate::*;
pub use key::{Curve, Key, RForm};
pub use message::Outgoing;

/// The ASN.1 types of IEEE 1609.2.
pub mod asn {
    pub use rasn_its::ieee1609dot2::base_types::*;
    pub use rasn_its::ieee1609dot2::*;
}

/// Microseconds.
pub const SECOND: u64 = 1_000_000;
/// The Time64 around which all test traffic happens: 2026-06-01T12:00:00Z.
pub const NOW: u64 = 707_400_005 * SECOND;

/// Unix microseconds, for a Time64 after the leap second of 2016.
pub fn unix_micros(time64: u64) -> u64 {
    time64 + (1_072_915_200 - 5) * SECOND
}

pub fn encode<T: rasn::Encode>(value: &T) -> Vec<u8> {
    rasn::coer::encode(value).expect("the value is within its constraints")
}

pub fn decode<T: rasn::Decode>(bytes: &[u8]) -> T {
    rasn::coer::decode(bytes).expect("the bytes are of that type")
}

/// Property tests that run the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1609),
        failure_persistence: None,
        ..Default::default()
    }
}

/// The folder of third-party data that `WAYSEAL_REFERENCE_DATA` names. Without one, it says that
/// `test` was skipped.
pub fn reference_data(test: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("WAYSEAL_REFERENCE_DATA").map(PathBuf::from);
    if folder.is_none() {
        // Written directly, because the test harness hides `eprintln!`.
        let _ = writeln!(std::io::stderr(), "SKIPPED {test}: WAYSEAL_REFERENCE_DATA is not set");
    }
    folder
}
