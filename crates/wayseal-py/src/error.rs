//! Rust's errors as the package's exceptions.

use std::fmt::Display;

use pyo3::PyErr;
use wayseal::Verdict;

use crate::verdict::AnyVerdict;

pyo3::import_exception!(wayseal._errors, InputError);
pyo3::import_exception!(wayseal._errors, Rejected);

pub(crate) struct Error(PyErr);

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) fn invalid(reason: impl Display) -> Error {
    Error(InputError::new_err(reason.to_string()))
}

pub(crate) fn rejected(verdict: impl Into<AnyVerdict>, reason: impl Display) -> Error {
    Error(Rejected::new_err((verdict.into().name(), reason.to_string())))
}

/// For a message from someone else, which is rejected even if it cannot be read.
pub(crate) fn judged(error: wayseal_pairing::Error) -> Error {
    rejected(error.verdict(), error)
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::InvalidData {
            invalid(error)
        } else {
            Self(error.into())
        }
    }
}

impl From<wayseal_pairing::Error> for Error {
    fn from(error: wayseal_pairing::Error) -> Self {
        if error.is_refusal() { judged(error) } else { invalid(error) }
    }
}

impl From<wayseal_store::Error> for Error {
    fn from(error: wayseal_store::Error) -> Self {
        match error {
            wayseal_store::Error::Io(error) => error.into(),
            _ => invalid(error),
        }
    }
}

impl From<wayseal_pki::Error> for Error {
    fn from(error: wayseal_pki::Error) -> Self {
        use wayseal_pki::Error::*;
        match error {
            Io(error) => error.into(),
            Store(error) => error.into(),
            Revoked { .. } => rejected(Verdict::Revoked, error),
            AlreadyEnrolled { .. } | NotItsWallet(_) => {
                invalid(format!("{error}; if its wallet is lost, force=True enrols it again"))
            }
            _ if error.is_refusal() => rejected(AnyVerdict::Refused, error),
            _ => invalid(error),
        }
    }
}

impl From<wayseal_schemes::Error> for Error {
    fn from(error: wayseal_schemes::Error) -> Self {
        use wayseal_schemes::Error::*;
        match error {
            Io(error) => error.into(),
            Store(error) => error.into(),
            Pairing(error) => error.into(),
            Revoked { .. } => rejected(Verdict::Revoked, error),
            NoState(_) => {
                invalid(format!("{error}, or if it has never signed, pass first_use=True"))
            }
            _ if error.is_refusal() => rejected(AnyVerdict::Refused, error),
            _ => invalid(error),
        }
    }
}

impl From<wayseal_verify::SetupError> for Error {
    fn from(error: wayseal_verify::SetupError) -> Self {
        match error {
            wayseal_verify::SetupError::File(error) => error.into(),
            wayseal_verify::SetupError::ListAmongAnchors(_) => {
                invalid(format!("{error}: pass it in `certs`, and its signer in `trust`"))
            }
            _ => invalid(error),
        }
    }
}
