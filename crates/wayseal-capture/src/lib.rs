//! Reads V2X frames from capture files, logs, hex text and sockets, and writes captures.
//!
//! It takes the framing off and verifies nothing: `wayseal_verify` does that.
//!
//! ```no_run
//! use wayseal_capture::{Body, Reader};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut reader = Reader::new(std::fs::File::open("drive.pcapng.gz")?)?;
//! while let Some(frame) = reader.next_frame()? {
//!     if let Body::Spdu { bytes, .. } = frame.body {
//!         println!("frame {} has {} bytes", frame.item, bytes.len());
//!     }
//! }
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod address;
mod annotate;
pub mod can;
mod error;
pub mod files;
mod format;
mod frame;
mod frames;
mod lines;
mod link;
pub mod live;
mod packet;
mod reader;
mod source;
mod writer;

pub use address::Address;
pub use annotate::Annotator;
pub use error::{Error, MAX_RECORD_LEN};
pub use format::record::BrokerRecord;
pub use frame::{Body, Frame, RING_PSID, Skipped};
pub use frames::Frames;
pub use reader::{InputFormat, Reader};
pub use writer::{Network, PcapWriter};
