//! Why a file or a store could not be used.

use std::path::PathBuf;

/// Why a file or a store could not be used. It is then as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Error {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// SQLite refused.
    #[error("the store failed: {0}")]
    Failed(rusqlite::Error),
    /// The caller did not ask for this key or store to be replaced.
    #[error("{} exists and holds secrets", .0.display())]
    Exists(PathBuf),
    /// Other output was about to replace this key or store.
    #[error("{} holds secrets; choose another name", .0.display())]
    HoldsSecrets(PathBuf),
    /// Other output was about to replace this file, which may be a secret key.
    #[error("{} is a file of the pairing schemes; move it away", .0.display())]
    OtherScheme(PathBuf),
    /// The file at `path` is missing, or is not the `expected` kind of store.
    #[error("{} is not {expected}", path.display())]
    WrongFile { path: PathBuf, expected: &'static str },
    /// The store at `path` has the `version` of a later release.
    #[error("{} has format version {version}, which this release does not know", path.display())]
    Version { path: PathBuf, version: i32 },
    /// The store could be read, but not changed.
    #[error("the store must change, and it or its folder is read-only")]
    ReadOnly,
    /// The store is damaged.
    #[error("the store lacks a record that it must have")]
    Incomplete,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::ReadOnly) => Self::ReadOnly,
            _ => Self::Failed(error),
        }
    }
}
