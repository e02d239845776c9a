//! The C API. `include/wayseal.h` is generated from this crate, and states what callers promise.
//!
//! Types that hold pointers have private fields, so only C makes them, under those promises.
#![no_std]
#![allow(non_camel_case_types, unsafe_code, clippy::missing_safety_doc)]

#[cfg(not(target_os = "none"))]
extern crate std;

pub mod bytes;
pub mod ecdsa;
pub mod ecqv;
pub mod keys;
mod memory;
#[cfg(feature = "pairing")]
pub mod pairing;
pub mod random;
pub mod receiver;
pub mod report;
pub mod sender;
pub mod status;
