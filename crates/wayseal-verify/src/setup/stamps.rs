//! Telling that a file has changed, without reading it.
//!
//! Unlike the system's notifications, that also works on network shares and through links that are
//! swapped.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folders::files_and_dead_links_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    /// Copying tools can keep the length and the date, but not these.
    inode_and_change: (u64, i64, i64),
}

impl Stamp {
    /// Only a regular file has one.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        #[cfg(unix)]
        let inode_and_change = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let inode_and_change = Default::default();
        Some(Self { len: metadata.len(), modified: metadata.modified().ok(), inode_and_change })
    }
}

/// The state of some files and folders. Two values differ if any of those has changed in between.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

impl Stamps {
    /// The state now of `paths`, which need not exist.
    pub fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let files = paths
            .flat_map(|path| files_and_dead_links_in(path).unwrap_or_else(|_| vec![path.clone()]));
        Self(
            files.map(|file| (Stamp::of(&file), file)).map(|(stamp, file)| (file, stamp)).collect(),
        )
    }
}
