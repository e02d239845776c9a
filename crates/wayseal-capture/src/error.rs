//! Why an input cannot be read, or read no further.

use std::io;

/// The longest capture record, binary SPDU or line of text.
pub const MAX_RECORD_LEN: usize = 16 << 20;

/// Offsets count from the start of the input, after gzip has been undone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is {0}")]
    WrongKind(String),
    #[error("cut off in the record that starts at offset {offset}")]
    CutOff { offset: u64 },
    #[error("damaged at offset {offset}: {what}")]
    Damaged { offset: u64, what: String },
    #[error("the record at offset {offset} is longer than the limit of {} MiB", MAX_RECORD_LEN >> 20)]
    TooLong { offset: u64 },
}

impl Error {
    /// Whether the input was of a known kind, and every frame before the fault was read.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::CutOff { .. } | Self::Damaged { .. } | Self::TooLong { .. })
    }
}
