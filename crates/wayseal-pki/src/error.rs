//! What can go wrong.

use std::path::PathBuf;

use wayseal::HashedId8;

use crate::Kind;

/// Why an authority or a wallet did not do as asked. Its store is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Store(wayseal_store::Error),
    #[error("the token failed: {0}")]
    Token(Box<dyn std::error::Error + Send + Sync>),
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{vehicle:?} is already enrolled with another key")]
    AlreadyEnrolled { vehicle: String },
    #[error("{} is not this vehicle's wallet in this PKI", .0.display())]
    NotItsWallet(PathBuf),
    #[error("{vehicle:?} is enrolled as {}, and gets no other kind of certificate", .role.holder())]
    OtherRole { vehicle: String, role: Kind },
    #[error("{vehicle:?} is revoked")]
    Revoked { vehicle: String },
    #[error("no vehicle is called {vehicle:?}")]
    UnknownVehicle { vehicle: String },
    #[error("{vehicle:?} is a device that keeps its own keys, and gets no wallet")]
    Registered { vehicle: String },
    #[error("another station is called {vehicle:?} already")]
    NameTaken { vehicle: String },
    #[error("{vehicle:?} has that canonical id or key already")]
    DeviceTaken { vehicle: String },
    #[error("this PKI lacks the authorities of the enrolment protocols; found a new one")]
    NoProtocols,
    #[error("PSID {psid} may not be granted, or not with that SSP")]
    NotGranted { psid: u32 },
    #[error("PSID {psid} is permitted twice")]
    PsidTwice { psid: u32 },
    #[error("the device is registered for another region")]
    OtherRegion,
    #[error(
        "the certificates would lie outside their issuer's validity, which runs from a year before the PKI's start for 25 years"
    )]
    OutsideIssuer,
    #[error("a key is on a curve that cannot be used there, or is certified already")]
    UnusableKey,
    #[error("a station may have at most {limit} {what}")]
    TooMany { what: &'static str, limit: u32 },
    #[error("with these permissions and this region, a certificate has more than {limit} bytes")]
    TooLong { limit: usize },
    #[error("the download is refused: the response for week {i}, index {j} {what}")]
    BadResponse { i: u16, j: u32, what: &'static str },
    #[error("the certificate of the issuer {0} is needed")]
    NeedsIssuer(HashedId8),
    #[error("certificate {0} was not issued here")]
    NotIssuedHere(HashedId8),
    #[error("the message's signature does not verify, so it is no evidence against its signer")]
    NotAuthentic,
    #[error(transparent)]
    Decode(#[from] wayseal::wire::DecodeError),
    #[error(transparent)]
    Issue(#[from] wayseal::issue::IssueError),
    #[error(transparent)]
    Send(#[from] wayseal::SendError),
    #[error(transparent)]
    Encryption(#[from] wayseal::encryption::Error),
}

impl Error {
    /// Whether a check failed, as opposed to the input being unusable.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Revoked { .. }
                | Self::OtherRole { .. }
                | Self::TooMany { .. }
                | Self::BadResponse { .. }
                | Self::NotIssuedHere(_)
                | Self::NotAuthentic
        )
    }
}

impl From<wayseal_store::Error> for Error {
    fn from(error: wayseal_store::Error) -> Self {
        match error {
            wayseal_store::Error::Io(error) => Self::Io(error),
            other => Self::Store(other),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Store(error.into())
    }
}
