//! Rust's errors as the package's exceptions.

use std::fmt::Display;

use pyo3::PyErr;

pyo3::import_exception!(wayseal._errors, InputError);
pyo3::import_exception!(wayseal._errors, Rejected);

pub(crate) struct Error(PyErr);

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) fn invalid(reason: impl Display) -> Error {
    Error(InputError::new_err(reason.to_string()))
}

pub(crate) fn rejected(verdict: &'static str, reason: impl Display) -> Error {
    Error(Rejected::new_err((verdict, reason.to_string())))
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

impl From<wayseal_pki::Error> for Error {
    fn from(error: wayseal_pki::Error) -> Self {
        match error {
            wayseal_pki::Error::Io(error) => error.into(),
            wayseal_pki::Error::Pairing(error) => error.into(),
            wayseal_pki::Error::Revoked { .. } => rejected("revoked", error),
            _ if error.is_refusal() => rejected("refused", error),
            _ => invalid(error),
        }
    }
}
