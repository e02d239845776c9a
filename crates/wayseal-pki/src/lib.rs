//! A whole SCMS for building and testing V2X units: authorities, butterfly provisioning, wallets
//! and revocation.
//!
//! Each authority is its own type, with its own tables, and gets only what its role may see. They
//! share one process and one file, so that separation is a model of the real one and no defence
//! against whoever holds the file.
#![forbid(unsafe_code)]

mod authority;
mod download;
mod error;
mod kind;
mod pki;
mod profile;
mod request;
mod settings;
#[cfg(feature = "pkcs11")]
pub mod token;
mod wallet;

pub use authority::registration::VehicleRecord;
pub use download::{Held, Response, Seeds};
pub use error::Error;
pub use kind::Kind;
pub use pki::Pki;
pub use profile::{Profile, week_of};
pub use request::Order;
pub use settings::Settings;
pub use wallet::Wallet;

/// The kinds of store that this crate keeps.
pub const FORMATS: &[wayseal_store::database::Format] = &[pki::FORMAT, wallet::FORMAT];

type Result<T> = std::result::Result<T, Error>;
type Rng<'a> = &'a mut dyn wayseal::ec::rand_core::CryptoRng;

fn random<const N: usize>(rng: Rng) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}
