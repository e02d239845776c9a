//! What can go wrong, on either side.

use wayseal_pki::Error as PkiError;

/// What is wrong with a message. Each protocol has its own codes for these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("it cannot be decoded")]
    Unreadable,
    #[error("it is another kind of message")]
    WrongContent,
    #[error("it is not encrypted")]
    NotEncrypted,
    #[error("it is for another authority")]
    OtherRecipient,
    #[error("it does not decrypt")]
    Undecryptable,
    #[error("it lacks a field that is needed")]
    Incomplete,
    #[error("it asks for something that is not offered")]
    Unsupported,
    #[error("its signature does not verify")]
    BadSignature,
    #[error("a key is invalid, on a curve that does not fit, or certified already")]
    BadKey,
    #[error("its keys do not match their tag or their signature")]
    KeysDiffer,
    #[error("it is more than five minutes old")]
    Stale,
    #[error("it is dated more than five minutes ahead")]
    Future,
    #[error("it was received before")]
    Replayed,
    #[error("the device is not registered, or not enrolled")]
    UnknownDevice,
    #[error("the device is revoked")]
    Revoked,
    #[error("the enrolment credential is not current")]
    ExpiredCredential,
    #[error("it names another enrolment authority")]
    OtherEnrolmentAuthority,
    #[error("it is not from this PKI's authorization authority")]
    OtherAuthorizationAuthority,
    #[error("the device may not have these permissions")]
    Permissions,
    #[error("the region is no real area, or the device may not have it")]
    Region,
    #[error("the validity has ended, is too long, or lies too far ahead")]
    Validity,
    #[error("the device has as many certificates as it may")]
    TooMany,
    #[error("the device has ordered no such file")]
    NoSuchFile,
    #[error("it answers another request")]
    OtherRequest,
}

/// Why an exchange failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("a message is refused: {0}")]
    Refused(#[from] Refusal),
    /// `code` is the protocol's own.
    #[error("the server refuses {what}: {code}")]
    Denied { what: &'static str, code: String },
    #[error("the server's {what} cannot be trusted: {why}")]
    Untrusted { what: &'static str, why: String },
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{url}: {error}")]
    Transport { url: String, error: Box<dyn std::error::Error + Send + Sync> },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Pki(PkiError),
}

impl Error {
    /// Whether a check failed, as opposed to something being unusable.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Denied { .. } | Self::Untrusted { .. })
    }

    pub(crate) fn untrusted(what: &'static str, why: impl ToString) -> Self {
        Self::Untrusted { what, why: why.to_string() }
    }

    /// For a client, what is wrong with a message is the server's fault.
    pub(crate) fn about(self, what: &'static str) -> Self {
        match self {
            Self::Refused(why) => Self::untrusted(what, why),
            Self::Pki(why) if why.is_refusal() => Self::untrusted(what, why),
            other => other,
        }
    }

    /// For a server: the refusal, or else its own failure.
    pub(crate) fn into_refusal(self) -> Result<Refusal, Self> {
        use wayseal::issue::IssueError;
        Ok(match self {
            Self::Refused(refusal) => refusal,
            Self::Pki(PkiError::Revoked { .. }) => Refusal::Revoked,
            Self::Pki(PkiError::NotGranted { .. } | PkiError::PsidTwice { .. }) => {
                Refusal::Permissions
            }
            Self::Pki(PkiError::Issue(IssueError::Form(_)) | PkiError::TooLong { .. }) => {
                Refusal::Permissions
            }
            Self::Pki(PkiError::OtherRegion) => Refusal::Region,
            Self::Pki(PkiError::OutsideIssuer | PkiError::Issue(IssueError::Validity)) => {
                Refusal::Validity
            }
            Self::Pki(PkiError::UnusableKey | PkiError::Issue(IssueError::Curve)) => {
                Refusal::BadKey
            }
            Self::Pki(PkiError::TooMany { .. }) => Refusal::TooMany,
            other => return Err(other),
        })
    }
}

macro_rules! from_the_pki {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Pki(error.into())
            }
        }
    )*};
}

from_the_pki!(PkiError, wayseal_store::Error, wayseal::SendError, wayseal::encryption::Error);

impl From<wayseal::wire::DecodeError> for Error {
    fn from(_: wayseal::wire::DecodeError) -> Self {
        Refusal::Unreadable.into()
    }
}
