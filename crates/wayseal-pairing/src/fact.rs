//! Values that may be shown.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::Encode;

/// A value that is no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fact {
    Text(String),
    Number(u64),
    Time(u64),
    Bytes(Vec<u8>),
}

/// Facts by name.
pub type Facts = Vec<(&'static str, Fact)>;

impl Fact {
    pub(crate) fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    pub(crate) fn bytes(value: impl Encode) -> Self {
        Self::Bytes(value.to_bytes())
    }
}
