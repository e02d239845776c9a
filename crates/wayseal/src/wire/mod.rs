//! IEEE 1609.2 structures in canonical OER, as views of the received bytes.
//!
//! Parsing checks a whole structure, so no accessor can fail afterwards. It proves nothing about
//! who sent it: only a [`Verified`](crate::Verified) message is to be trusted.
//!
//! Types and fields follow the standard's ASN.1 modules, and are documented where they differ.
#![allow(missing_docs)]

mod certificate;
mod encrypted;
mod keys;
mod permissions;
mod reader;
mod region;
mod spdu;
mod writer;

pub(crate) use certificate::Layout;
pub use certificate::{Certificate, CertificateId, Issuer, MAX_CERTIFICATE_LEN, Validity};
pub use encrypted::{Ciphertext, EncryptedData, EncryptedKey, Recipient};
pub use keys::{CurvePoint, CurveSignature, EncryptionKey, KeyIndicator};
pub use permissions::{EndEntityTypes, PermissionGroup, PsidSsp, PsidSspRange, Ssp, SspRange};
pub use reader::{DecodeError, DecodeFault, List};
pub use region::{IdentifiedRegion, Location, Position, Rectangle, Region, Subregions};
pub use spdu::{
    Content, HeaderInfo, MAX_CHAIN_LEN, MAX_NESTING, Payload, SignedData, Signer, Spdu,
};
pub(crate) use writer::Sink;
