//! A receiver, from the files that a user names.

mod error;
mod folders;
mod policy;
mod trust_lists;

use std::path::PathBuf;

use anyhow::Context;
pub use error::SetupError;
pub use folders::files_in;
use wayseal::{Capacity, Receiver, Trust};

/// Room for the entries of each trust list.
const LISTED_AUTHORITIES: usize = 256;

/// Takes a remark on a file that is left out.
pub type Note<'a> = &'a dyn Fn(String);

/// What a receiver is to trust. Each path is a file, binary or hex, or a folder of such files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Trust anchors.
    pub trust: Vec<PathBuf>,
    /// Intermediates, and ETSI trust lists.
    pub certs: Vec<PathBuf>,
    /// Revocation lists.
    pub crl: Vec<PathBuf>,
    /// A policy, in TOML.
    pub policy: Option<PathBuf>,
    /// The size of each sender's table.
    pub table_bytes: usize,
    /// The most memory that the receiver's stores grow to.
    pub memory_bytes: usize,
    /// Whether no revocation list will be added later, so that none of that memory is kept for one.
    pub has_all_lists: bool,
    /// See [`Capacity::preallocate`].
    pub preallocate: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let Capacity { sender_table_bytes: table_bytes, preallocate, .. } = Capacity::default();
        Self {
            trust: Vec::new(),
            certs: Vec::new(),
            crl: Vec::new(),
            policy: None,
            table_bytes,
            memory_bytes: Capacity::DEFAULT_MEMORY,
            has_all_lists: false,
            preallocate,
        }
    }
}

/// The certificates in files and folders, without any trust lists among them.
pub fn certificates(paths: &[PathBuf], note: Note) -> Result<Vec<Vec<u8>>, SetupError> {
    folders::certificates(paths, note, Some(&mut Vec::new())).map_err(SetupError::new)
}

impl Setup {
    /// Loads every file. Errors name the one at fault.
    pub fn receiver(&self, note: Note) -> Result<Receiver<'static>, SetupError> {
        let load = || {
            let (trust, capacity) = self.load_trust(note)?;
            let mut receiver = Receiver::with_trust(trust, capacity)?;
            if let Some(path) = &self.policy {
                receiver.set_policy(policy::read(path)?);
            }
            Ok(receiver)
        };
        load().map_err(SetupError::new)
    }

    /// Loads the certificates and the lists alone, for [`Receiver::replace_trust`].
    pub fn trust(&self, note: Note) -> Result<Trust<'static>, SetupError> {
        self.load_trust(note).map(|(trust, _)| trust).map_err(SetupError::new)
    }

    /// Also returns the limits, which depend on the size of the files.
    fn load_trust(&self, note: Note) -> anyhow::Result<(Trust<'static>, Capacity)> {
        let mut lists = Vec::new();
        let anchors = folders::certificates(&self.trust, note, None)?;
        let others = folders::certificates(&self.certs, note, Some(&mut lists))?;
        let crls = folders::crl_files(&self.crl, note, self.memory_bytes / 4)?;

        let mut capacity = self.capacity(crls.iter().map(|(_, file)| file.len()).sum());
        capacity.authorities +=
            anchors.len() + others.len() + lists.len().min(16) * LISTED_AUTHORITIES;
        let mut trust = Trust::new(capacity)?;
        anchors.iter().try_for_each(|anchor| trust.add_anchor(anchor).map(drop))?;
        others.iter().try_for_each(|other| trust.add_certificate(other).map(drop))?;
        trust_lists::load(&mut trust, lists, note)?;
        // Going on without a CRL would pass revoked senders.
        for (path, file) in crls {
            trust.add_crl(&file).with_context(|| path.display().to_string())?;
        }
        Ok((trust, capacity))
    }

    fn capacity(&self, crl_bytes: usize) -> Capacity {
        let mut capacity = Capacity::within(self.memory_bytes);
        if self.has_all_lists || crl_bytes > capacity.crl_bytes {
            capacity = Capacity::beside_lists(self.memory_bytes, crl_bytes);
        }
        // Larger tables are fewer, so that they take the same memory.
        capacity.sender_tables =
            capacity.sender_tables * capacity.sender_table_bytes / self.table_bytes.max(8 << 10);
        capacity.sender_table_bytes = self.table_bytes;
        capacity.preallocate = self.preallocate;
        capacity
    }
}
