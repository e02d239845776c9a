//! Elliptic curves for V2X: ECDSA and ECQV implicit certificates, singly and in batches. Only sums of
//! thousands of signatures need a heap, and they come with the feature `alloc`.
//!
//! P-256 runs on this crate's own engine: four signatures at a time with AVX2, and eight with
//! AVX-512 IFMA. The other curves come from the RustCrypto crates. Nothing here knows a message
//! format or hashes a message: callers pass digests.
//!
//! Start at [`SecretKey`] and [`ecqv`] for single operations, and at [`Backend`] for speed.
//!
//! Functions whose time depends on their input end in `_vartime` and are for public values only.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod backend;
pub mod butterfly;
mod curves;
mod declassify;
pub mod ecqv;
mod field;
#[cfg_attr(not(feature = "all-curves"), allow(dead_code))]
mod foreign;
mod generator;
mod key;
mod malleability;
mod mul;
mod point;
mod secret;
mod signature;
mod verify;

pub use backend::Backend;
pub use declassify::declassify;
pub use field::TableEntry;
#[cfg(feature = "counting")]
pub use field::count::count_multiplications;
pub use key::{Curve, EncodedPoint, Key, KeyTable, PublicKey, TableSize};
pub use rand_core;
pub use secret::{SecretKey, SharedSecret};
pub use signature::{NoncePoint, Outcome, OwnedSignature, Signature};
pub use verify::{BatchEffort, Check};
#[cfg(feature = "alloc")]
pub use verify::{PreparedKey, Summand};

/// Whether this build trades the speed of many signatures at once for a stack of a few KiB: on
/// bare metal, or with the feature `small-stack`.
pub const HAS_SMALL_STACK: bool = cfg!(small_stack);
