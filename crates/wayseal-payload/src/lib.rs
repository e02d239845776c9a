//! Reads what SAE J2735 and ETSI messages say about their senders. It knows no key, and needs no heap.
//!
//! It is no full decoder. [`read`] takes the fields that a certificate governs, and those that say
//! who sent a message, and where. It does not check the ranges of the fields that it passes over,
//! so that no message escapes a check here by a fault that another decoder forgives.
//!
//! ```
//! use wayseal_payload::{MessageType, read};
//!
//! let signal = read(&[0, 19, 8, 0, 0, 0, 0x15, 0x01, 0, 0, 0]).unwrap();
//! assert_eq!((signal.kind, signal.station), (MessageType::Spat, Some(42)));
//! assert_eq!(signal.foreign_to(32), Some(MessageType::Spat));
//! assert_eq!(read(b"hello"), None);
//! ```
#![no_std]
#![forbid(unsafe_code)]

mod bits;
mod cam;
mod contents;
mod denm;
mod etsi;
mod intersection;
mod j2735;
mod message_type;
pub mod ssp;

pub use contents::{Contents, Position};
pub use etsi::etsi_message;
pub use message_type::MessageType;

/// Reads a J2735 MessageFrame, or a GeoNetworking packet from its common header on. That is the
/// signed data of an SPDU. `None` is anything else, or a message that is cut short.
pub fn read(payload: &[u8]) -> Option<Contents> {
    match payload {
        [0 | 0x80, ..] => j2735::read(payload),
        _ => etsi::read(payload),
    }
}
