//! Verifies V2X traffic frame by frame: frames in, records and findings out.
//!
//! 1. [`Setup`] makes a receiver from files of certificates and lists.
//! 2. [`Verifier`] gives each frame a [`Record`]. It reads a file or live sources itself, or takes
//!    frames from a loop of the caller's.
//! 3. [`RowFormat`] writes records as JSON lines, CSV or a table. [`Tally`] says whether a run
//!    passed, [`Summary`] sums it up with its [`findings`], and [`survey`] counts for a report.
//!
//! [`describe`] shows messages and certificates without judging them. Nothing here prints.
//!
//! ```no_run
//! use wayseal_capture::Reader;
//! use wayseal_verify::{Clock, Setup, Verifier};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut setup = Setup::default();
//! setup.trust.push("root.oer".into());
//! let receiver = setup.receiver(&|note| eprintln!("{note}"))?;
//! let mut reader = Reader::new(std::fs::File::open("drive.pcapng.gz")?)?;
//! Verifier::new(receiver, Clock::Capture).verify(&mut reader, |records| {
//!     records.iter().for_each(|record| println!("{} {}", record.item, record.verdict()));
//!     Ok(())
//! })?;
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod clock;
mod copies;
mod counts;
pub mod describe;
mod error;
pub mod findings;
mod input;
mod lone_certificates;
mod recent;
mod record;
mod rows;
mod selection;
mod setup;
mod summary;
pub mod survey;
mod tally;
pub mod text;
mod verifier;
mod window;

pub use clock::Clock;
pub use error::Error;
pub use input::Input;
pub use record::Record;
pub use rows::{Column, Row, RowFormat, Style, Value};
pub use selection::Selection;
pub use setup::{ListStatus, Note, Setup, SetupError, Stamps, TrustFiles, certificates, files_in};
pub use summary::Summary;
pub use tally::{Grade, Judged, Tally};
pub use verifier::Verifier;
pub use window::LOOK_AHEAD_FRAMES;
