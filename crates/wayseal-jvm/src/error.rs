//! Rust's errors as `WaysealException`.

use std::fmt::Display;

/// Why something was not done.
#[derive(Debug, thiserror::Error, uniffi::Error)]
pub(crate) enum WaysealError {
    /// A message from someone else failed a check.
    #[error("{verdict}: {reason}")]
    Rejected { verdict: String, reason: String },
    /// An argument or a file cannot be used.
    #[error("{reason}")]
    Unusable { reason: String },
}

pub(crate) type Result<T = ()> = std::result::Result<T, WaysealError>;

pub(crate) fn invalid(reason: impl Display) -> WaysealError {
    WaysealError::Unusable { reason: reason.to_string() }
}

/// For the check of a message, which is rejected even if it cannot be read.
pub(crate) fn judged(error: wayseal_schemes::Error) -> WaysealError {
    match error {
        wayseal_schemes::Error::Pairing(it) => {
            WaysealError::Rejected { verdict: it.verdict().name().into(), reason: it.to_string() }
        }
        other => invalid(other),
    }
}

macro_rules! unusable {
    ($($error:ty),*) => {$(
        impl From<$error> for WaysealError {
            fn from(error: $error) -> Self {
                invalid(error)
            }
        }
    )*};
}
unusable!(std::io::Error, getrandom::Error, wayseal_pairing::Error, wayseal_schemes::Error);
