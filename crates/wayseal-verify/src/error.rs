//! Why a run over an input stopped.

use std::io;

/// Why a run over an input stopped. A frame that is not valid is no error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input could be read no further.
    #[error(transparent)]
    Input(#[from] wayseal_capture::Error),
    /// The function that records were handed to failed.
    #[error(transparent)]
    Output(io::Error),
}
