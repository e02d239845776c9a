//! Verifies IEEE 1609.2 and ETSI TS 103 097 messages, and says why one fails. [`Sender`]
//! signs them.
//!
//! The crate has three layers, and each uses only those before it:
//!
//! 1. [`wire`] reads the structures of the standards, and proves nothing about them.
//! 2. [`Trust`] holds anchors, intermediates and lists, and judges chains of certificates.
//! 3. [`Receiver`] verifies traffic against a `Trust`, and remembers senders and what they sent.
//!
//! It has no clock, I/O or global state. Without its default feature it needs no heap
//! either: see [`storage`].
//!
//! ```no_run
//! use wayseal::{Capacity, Message, Receiver, Time};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let (spdu, unix_micros) = (Vec::new(), 0);
//! let mut receiver = Receiver::new(Capacity::default())?;
//! receiver.add_anchor(&std::fs::read("root.oer")?)?;
//! receiver.add_certificate(&std::fs::read("ca.oer")?)?;
//!
//! let report = receiver.verify(Message::new(&spdu, Some(Time::from_unix_micros(unix_micros))));
//! match report.verified() {
//!     Ok(message) => println!("PSID {}: {:?}", message.psid(), message.payload()),
//!     Err(reason) => println!("{}: {reason}", reason.verdict()),
//! }
//! # Ok(())
//! # }
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod buffer;
pub mod encryption;
mod hash;
#[cfg(feature = "alloc")]
pub mod issue;
pub mod linkage;
#[cfg(feature = "alloc")]
mod objection;
mod policy;
mod pool;
pub mod psid;
mod reason;
mod receiver;
mod report;
mod sender;
mod signed;
mod sink;
pub mod storage;
mod time;
mod trust;
mod verdict;
mod warning;
pub mod wire;

pub use hash::{Digest, HashAlgorithm, HashedId8};
#[cfg(feature = "alloc")]
pub use objection::{Objection, Objections};
pub use policy::{Policy, Repeat, Rule, TooManyRules};
pub use reason::{CertificateFault, FullStore, Reason};
#[cfg(feature = "alloc")]
pub use receiver::{Capacity, StoreUse};
pub use receiver::{Message, Receiver};
pub use report::{Claims, Report, SignatureStatus, Verified};
pub use sender::{
    Credential, Draft, Edition, KeyError, Learning, Outgoing, PseudonymChange, Rotation, SendError,
    Sender, Sent, SigningKey,
};
pub use time::{Span, Time};
#[cfg(feature = "alloc")]
pub use trust::TrustCapacity;
#[cfg(feature = "std")]
pub use trust::VerifiedCrl;
pub use trust::{ListError, Trust, TrustError, signature};
pub use verdict::Verdict;
pub use warning::{Warning, Warnings};
pub use wayseal_ec as ec;
pub use wayseal_payload as payload;
