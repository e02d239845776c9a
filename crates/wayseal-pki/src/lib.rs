//! A whole SCMS for building and testing V2X units: authorities, butterfly provisioning, wallets
//! and revocation.
//!
//! Each authority is its own type, with its own tables, and gets only what its role may see. They
//! share one process and one file, so that separation is a model of the real one and no defence
//! against whoever holds the file.
//!
//! The pairing schemes keep what they must remember here too: see [`GroupStore`], [`ring`] and
//! [`State`].
#![forbid(unsafe_code)]

mod authority;
mod download;
mod error;
pub mod files;
mod group;
mod output;
mod pki;
mod profile;
mod request;
pub mod ring;
mod state;
mod store;
mod summary;
#[cfg(feature = "pkcs11")]
pub mod token;
mod wallet;

pub use download::{Held, Response, Seeds};
pub use error::Error;
pub use group::{GroupStore, group_curve};
pub use pki::{Pki, Settings, VehicleRecord};
pub use profile::{Kind, Profile, week_of};
pub use request::Order;
pub use state::{Side, State};
pub use summary::summarise_store;
pub use wallet::Wallet;

type Result<T> = std::result::Result<T, Error>;
type Rng<'a> = &'a mut dyn wayseal::ec::rand_core::CryptoRng;

fn random<const N: usize>(rng: Rng) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}
