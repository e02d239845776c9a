//! IEEE 1609.2 structures in canonical OER, as views of the received bytes.
//!
//! Parsing checks a whole structure, so no accessor can fail afterwards. It proves nothing about
//! who sent it: only a [`Verified`](crate::Verified) message is to be trusted.
//!
//! Types and fields follow the standard's ASN.1 modules, and are documented where they differ.
#![allow(missing_docs)]

mod certificate;
mod crl;
mod encrypted;
mod etsi;
mod flaw;
mod keys;
mod peer;
mod permissions;
mod reader;
mod region;
mod scms;
mod spdu;
mod writer;

#[cfg(feature = "alloc")]
pub(crate) use certificate::DURATION_UNITS;
pub(crate) use certificate::Layout;
pub use certificate::{Certificate, CertificateId, Issuer, MAX_CERTIFICATE_LEN, Validity};
pub use crl::{Crl, CrlKind, Revocation};
pub use encrypted::{Ciphertext, EncryptedData, EncryptedKey, Recipient};
#[cfg(feature = "alloc")]
pub(crate) use etsi::CRL as ETSI_CRL_CONTENT;
pub use etsi::{TrustCommand, TrustEntry, TrustList};
pub use flaw::Flaw;
pub(crate) use keys::is_standard;
pub use keys::{CurvePoint, CurveSignature, EncryptionKey, KeyIndicator};
pub use peer::peer_certificates;
pub(crate) use peer::write_peer_certificates;
pub(crate) use permissions::CrlSsp;
pub use permissions::{EndEntityTypes, PermissionGroup, PsidSsp, PsidSspRange, Ssp, SspRange};
pub use reader::{DecodeError, DecodeFault, List};
pub use region::{IdentifiedRegion, Location, Position, Rectangle, Region, Subregions};
pub use scms::chain_file;
pub use spdu::{
    Content, HeaderInfo, MAX_CHAIN_LEN, MAX_NESTING, Payload, SignedData, Signer, Spdu,
};
pub use writer::BufferTooSmall;
pub(crate) use writer::SliceSink;
#[cfg(feature = "alloc")]
pub(crate) use writer::to_vec;
#[cfg(feature = "alloc")]
pub use writer::unsecured;

pub(crate) use crate::sink::Sink;
