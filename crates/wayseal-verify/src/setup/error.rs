//! Why files of certificates, lists or policy could not be loaded.

use std::io;
use std::path::PathBuf;

/// Why a [`Setup`](super::Setup) could not be loaded. It names the file at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A file cannot be opened, or with the kind `InvalidData`, its content cannot be used.
    #[error(transparent)]
    File(io::Error),
    /// This file belongs among the intermediates, and its signer among the anchors.
    #[error("{}: this is a trust list, not a trust anchor", .0.display())]
    ListAmongAnchors(PathBuf),
    /// This file belongs among the intermediates, and only its root among the anchors.
    #[error("{}: this is a certificate chain file, not a trust anchor", .0.display())]
    ChainAmongAnchors(PathBuf),
}

impl SetupError {
    /// The whole chain of causes becomes the message.
    pub(super) fn new(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| {
            let cause = error.chain().find_map(|cause| cause.downcast_ref::<io::Error>());
            let kind = cause.map_or(io::ErrorKind::InvalidData, io::Error::kind);
            Self::File(io::Error::new(kind, format!("{error:#}")))
        })
    }
}
