//! A whole SCMS for building and testing V2X units: authorities, butterfly provisioning, wallets
//! and revocation.
//!
//! Each authority is its own type, with its own tables, and gets only what its role may see. They
//! share one process and one file, so that separation is a model of the real one and no defence
//! against whoever holds the file.
#![forbid(unsafe_code)]

pub mod archive;
mod authority;
mod calendar;
mod device;
mod download;
mod error;
pub mod key_files;
mod kind;
mod order;
mod pki;
mod profile;
mod request;
mod role;
mod settings;
mod terms;
#[cfg(feature = "pkcs11")]
pub mod token;
mod wallet;

pub use authority::enrolment::Registration;
pub use authority::registration::VehicleRecord;
pub use calendar::{Calendar, Period};
pub use device::Device;
pub use download::{Held, Response, Seeds};
pub use error::Error;
pub use kind::Kind;
pub use order::{BatchId, Order};
pub use pki::Pki;
pub use profile::Profile;
pub use request::{Keys, Request};
pub use role::Role;
pub use settings::Settings;
pub use terms::{Permit, Terms};
pub use wallet::{Wallet, public_key_among};

/// The kinds of store that this crate keeps.
pub const FORMATS: &[wayseal_store::database::Format] = &[pki::FORMAT, wallet::FORMAT];

type Result<T> = std::result::Result<T, Error>;
type Rng<'a> = &'a mut dyn wayseal::ec::rand_core::CryptoRng;

fn random<const N: usize>(rng: Rng) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}

/// A hash of several fields, which no other fields share.
fn fingerprint<const N: usize>(fields: &[&[u8]]) -> [u8; N] {
    use sha2::Digest;
    let add = |hasher: sha2::Sha256, field: &&[u8]| {
        hasher.chain_update((field.len() as u64).to_be_bytes()).chain_update(field)
    };
    let hash = fields.iter().fold(sha2::Sha256::new(), add).finalize();
    let hash = zeroize::Zeroizing::new(<[u8; 32]>::from(hash));
    std::array::from_fn(|i| hash[i])
}
