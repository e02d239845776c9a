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
    #[error("the store failed: {0}")]
    Store(Box<dyn std::error::Error + Send + Sync>),
    #[error("{} exists and holds secrets; --force replaces it", .0.display())]
    Exists(PathBuf),
    #[error("{} is not {expected}", path.display())]
    WrongFile { path: PathBuf, expected: &'static str },
    #[error("{} has format version {version}, which this release does not know", path.display())]
    Version { path: PathBuf, version: i32 },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("the store must change, and it or its folder is read-only")]
    ReadOnly,
    #[error(
        "{vehicle:?} is already enrolled with another key; use its wallet, or if that is lost, --force revokes it and enrols the name again"
    )]
    AlreadyEnrolled { vehicle: String },
    #[error("{} is not this vehicle's wallet in this PKI; --force sets it aside", .0.display())]
    NotItsWallet(PathBuf),
    #[error("{vehicle:?} is enrolled as {}, and gets no other kind of certificate", .role.holder())]
    OtherRole { vehicle: String, role: Kind },
    #[error(
        "{} is missing or belongs to another key, and the key does not sign without it; move it with the key, or if the key has never signed, say so with --first-use",
        .0.display()
    )]
    NoState(PathBuf),
    #[error("{vehicle:?} is revoked")]
    Revoked { vehicle: String },
    #[error("the request is not signed by a vehicle that is enrolled here")]
    BadRequest,
    #[error("the download is refused: the response for week {i}, index {j} {what}")]
    BadResponse { i: u16, j: u32, what: &'static str },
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
    #[error(transparent)]
    Pairing(#[from] wayseal_pairing::Error),
    #[error("{0:?} has joined already; --force issues another key")]
    AlreadyMember(String),
    #[error("{0:?} is not registered here")]
    Unknown(String),
    #[error("the request answers no open invitation")]
    NotInvited,
}

impl Error {
    /// Whether a check failed, as opposed to the input being unusable.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Revoked { .. }
                | Self::OtherRole { .. }
                | Self::BadRequest
                | Self::BadResponse { .. }
                | Self::NotIssuedHere(_)
                | Self::NotAuthentic
                | Self::NotInvited
        ) || matches!(self, Self::Pairing(error) if error.is_refusal())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::ReadOnly) => Self::ReadOnly,
            _ => Self::Store(error.into()),
        }
    }
}
