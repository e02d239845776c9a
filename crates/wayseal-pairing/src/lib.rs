//! Pairing-based schemes for vehicles, on [`Bls12381`] or [`Bn254`].
//!
//! The schemes are [`bls`], [`ibe`], [`ibs`], [`group`] and [`ring`]. Their uses are [`can`],
//! [`plate`] and [`update`]. None of it has had outside review.
//!
//! Times are microseconds since 1970. An allocator must be declared, but verifying one signature,
//! frame or update does not call it, except in [`ring`] and [`plate`].
//!
//! ```
//! use rand_chacha::{ChaCha20Rng, rand_core::SeedableRng};
//! use wayseal_pairing::{Bls12381, Error, bls};
//!
//! # let mut rng = ChaCha20Rng::seed_from_u64(1);
//! let key = bls::SecretKey::<Bls12381>::generate(&mut rng);
//! let signature = key.sign(b"unlock");
//! assert!(key.public_key().verify(b"unlock", &signature).is_ok());
//! assert_eq!(key.public_key().verify(b"launch", &signature), Err(Error::BadSignature));
//! ```
#![no_std]

extern crate alloc;

#[macro_use]
mod encoding;
#[macro_use]
mod encoded;
#[macro_use]
mod hash;

mod aead;
mod batch;
pub mod bls;
pub mod can;
mod choices;
pub mod curve;
mod declassify;
mod error;
mod expand;
mod fact;
pub mod file;
mod file_header;
mod freshness;
pub mod group;
pub mod ibe;
pub mod ibs;
pub mod plate;
mod proof;
pub mod ring;
mod secret;
pub mod update;
mod verdict;

pub use curve::{Bls12381, Bn254, Curve, CurveId};
pub use encoding::{Decode, Encode, Name};
pub use error::{Error, Result};
pub use freshness::{EpochLength, ReplayCache};
pub use rand_core;
pub use verdict::Verdict;

/// Where randomness comes from.
pub type Rng<'a> = &'a mut dyn rand_core::CryptoRng;

fn random<const N: usize>(rng: Rng) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}
