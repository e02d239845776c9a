//! How Wayseal writes to disk, for the crates that keep authorities, wallets and state.
//!
//! A reader sees the old content or all of the new, even after a kill or a power cut. [`files`]
//! writes plain files that way, and [`database`] keeps SQLite stores that carry a version.
#![forbid(unsafe_code)]

pub mod database;
mod error;
pub mod files;
mod output;
mod summary;

pub use error::Error;
pub use summary::{StoreSummary, summarise};

type Result<T> = std::result::Result<T, Error>;
