//! What authorities write: certificates, and the payloads of revocation lists.

mod area;
mod certificate;
pub mod crl;

pub use area::Area;
pub use certificate::{CertificateDraft, Grant, IssueError};
