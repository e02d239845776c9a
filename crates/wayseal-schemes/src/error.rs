//! What can go wrong.

use std::path::{Path, PathBuf};

/// Why something was not done. Every store is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Error {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A file or a store could not be used.
    #[error(transparent)]
    Store(wayseal_store::Error),
    /// A scheme refused, or its input cannot be read.
    #[error(transparent)]
    Pairing(#[from] wayseal_pairing::Error),
    /// The `cause` lies in the file at `path`.
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
    /// A request or a configuration makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// Signing without this file of state could use a counter or a pseudonym twice.
    #[error(
        "{} is missing or belongs to another key, and the key does not sign without it; move it with the key",
        .0.display()
    )]
    NoState(PathBuf),
    /// The regulation centre issues no more keys to this `vehicle`.
    #[error("{vehicle:?} is revoked")]
    Revoked { vehicle: String },
    /// The group has a member of this name.
    #[error("{0:?} has joined already")]
    AlreadyMember(String),
    /// The authority has no member or vehicle of this name.
    #[error("{0:?} is not registered here")]
    Unknown(String),
    /// The invitation was never made, was replaced, or has been used.
    #[error("the request answers no open invitation")]
    NotInvited,
}

impl Error {
    pub(crate) fn in_file(path: &Path, cause: impl Into<Self>) -> Self {
        Self::InFile { path: path.into(), cause: Box::new(cause.into()) }
    }

    /// The scheme's own error, if that is the cause.
    pub fn pairing(&self) -> Option<wayseal_pairing::Error> {
        match self {
            Self::Pairing(error) => Some(*error),
            Self::InFile { cause, .. } => cause.pairing(),
            _ => None,
        }
    }

    /// Whether a check failed, as opposed to the input being unusable.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Revoked { .. } | Self::NotInvited)
            || self.pairing().is_some_and(|error| error.is_refusal())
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
