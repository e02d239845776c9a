//! The pairing schemes on a computer with files. `wayseal_pairing` has their mathematics.
//!
//! - [`KeyFile`] and [`files`] read and write keys.
//! - [`GroupStore`] and [`ring`] keep what authorities must remember, and [`State`] what senders
//!   and verifiers must. [`ChannelFile`] keeps one end of a channel between plates.
//! - [`can`] signs and verifies CAN logs, and [`ring::Verifier`] verifies captures.
//!
//! Times are microseconds since 1970.
#![forbid(unsafe_code)]

pub mod can;
mod channel;
mod error;
pub mod files;
mod grade;
mod group;
mod key_file;
mod membership;
pub mod ring;
mod state;

pub use channel::ChannelFile;
pub use error::Error;
pub use group::{GroupStore, group_curve};
pub use key_file::KeyFile;
pub use membership::{Membership, Standing};
pub use state::{Side, State, UpdateOffer};
use wayseal_pairing::Rng;
use wayseal_store::database::Format;

/// The kinds of store that this crate keeps.
pub const FORMATS: &[Format] =
    &[channel::FORMAT, group::FORMAT, state::FORMAT, ring::trc::FORMAT, ring::lea::FORMAT];

type Result<T> = std::result::Result<T, Error>;
