//! Reads V2X traffic from capture files, logs and hex text, and verifies it frame by frame.
//!
//! ```no_run
//! use wayseal::{Capacity, Receiver};
//! use wayseal_capture::{Clock, Reader, Verifier};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut receiver = Receiver::new(Capacity::default())?;
//! receiver.add_anchor(&std::fs::read("root.oer")?)?;
//! let mut reader = Reader::new(std::fs::File::open("drive.pcapng.gz")?)?;
//! Verifier::new(receiver, Clock::Capture).verify(&mut reader, |rows| {
//!     rows.iter().for_each(|row| println!("{} {}", row.item, row.verdict()));
//!     Ok(())
//! })?;
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

pub mod can;
mod error;
pub mod files;
mod format;
mod frame;
mod link;
pub mod live;
mod reader;
mod setup;
mod source;
mod verifier;
mod window;
mod writer;

pub use error::Error;
pub use frame::{Body, Frame, RING_PSID, Skipped};
pub use reader::{Kind, Reader};
pub use setup::{Note, Setup, certificates};
pub use source::MAX_RECORD_LEN;
pub use verifier::{Clock, Row, Verifier};
pub use window::LOOK_AHEAD_FRAMES;
pub use writer::{Network, PcapWriter};
