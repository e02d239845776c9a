//! Signing and verifying the CAN FD frames of logs, and what signing costs a bus.

mod config;
mod fit;
mod record;
mod signer;
mod verifier;

pub use config::Config;
pub use fit::{BusFit, MessageFit};
pub use record::CanRecord;
pub use signer::Signer;
pub use verifier::Verifier;
