//! What authorities write: certificates, and the payloads of revocation lists.

mod certificate;
pub mod crl;

pub use certificate::{CertificateDraft, Grant, IssueError};
