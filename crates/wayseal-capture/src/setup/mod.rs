//! A receiver, from the files that a user names.

mod folders;
mod policy;

use std::path::PathBuf;

use anyhow::Context;
use wayseal::{Capacity, ListError, Receiver};

use crate::Error;

/// Room for the intermediates that messages carry.
const LEARNED_AUTHORITIES: usize = 64;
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
            preallocate,
        }
    }
}

/// The whole chain of causes becomes the message.
fn flattened(error: anyhow::Error) -> Error {
    let cause = error.chain().find_map(|cause| cause.downcast_ref::<std::io::Error>());
    Error::Io(std::io::Error::new(
        cause.map_or(std::io::ErrorKind::InvalidData, |it| it.kind()),
        format!("{error:#}"),
    ))
}

/// The certificates in files and folders, without any trust lists among them.
pub fn certificates(paths: &[PathBuf], note: Note) -> Result<Vec<Vec<u8>>, Error> {
    folders::certificates(paths, note, Some(&mut Vec::new())).map_err(flattened)
}

impl Setup {
    /// Loads every file. Errors name the one at fault.
    pub fn receiver(&self, note: Note) -> Result<Receiver<'static>, Error> {
        self.load(note).map_err(flattened)
    }

    fn load(&self, note: Note) -> anyhow::Result<Receiver<'static>> {
        let mut lists = Vec::new();
        let (anchors, others) = (
            folders::certificates(&self.trust, note, None)?,
            folders::certificates(&self.certs, note, Some(&mut lists))?,
        );
        let mut capacity = Capacity::default();
        capacity.authorities = anchors.len()
            + others.len()
            + LEARNED_AUTHORITIES
            + lists.len().min(16) * LISTED_AUTHORITIES;
        // Larger tables are fewer, so that they take the same memory.
        let table_bytes = self.table_bytes;
        capacity.sender_tables =
            capacity.sender_tables * capacity.sender_table_bytes / table_bytes.max(8 << 10);
        capacity.sender_table_bytes = table_bytes;
        capacity.preallocate = self.preallocate;

        let mut receiver = Receiver::new(capacity)?;
        anchors.iter().try_for_each(|anchor| receiver.add_anchor(anchor).map(drop))?;
        others.iter().try_for_each(|other| receiver.add_certificate(other).map(drop))?;
        // A list that is left out grants nothing, so the run can go on.
        for (path, list) in &lists {
            if let Err(error) = receiver.add_trust_list(list) {
                let hint = if matches!(error, ListError::Unverified(_)) {
                    "; its signer must be in --trust"
                } else {
                    ""
                };
                note(format!("ignoring the trust list {}: {error}{hint}", path.display()));
            }
        }
        // Going on without a CRL would pass revoked senders, so only an outdated one is left out.
        folders::for_each_file(&self.crl, note, |path| {
            match receiver.add_crl(&folders::crl_file(path)?) {
                Err(error @ ListError::Older) => {
                    note(format!("ignoring a list in {}: {error}", path.display()));
                    Ok(())
                }
                other => Ok(other?),
            }
        })?;
        if let Some(path) = &self.policy {
            receiver.set_policy(policy::read(path).with_context(|| path.display().to_string())?);
        }
        Ok(receiver)
    }
}
