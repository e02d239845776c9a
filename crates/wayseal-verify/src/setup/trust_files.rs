//! The files of a receiver that keeps running while they change.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

use wayseal::{Policy, Receiver, Trust};

use super::list_status::ListStatus;
use super::stamps::{Stamp, Stamps};
use super::{InForce, Loaded, Note, Setup, SetupError};

/// A remark, and the state of the file that it refuses.
type Remark = (String, Option<Stamp>);

/// What is in force from each file of a [`Setup`].
pub struct TrustFiles {
    setup: Setup,
    in_force: InForce,
    /// Those of the last loading, which are not made again.
    remarks: HashSet<Remark>,
    refused: usize,
}

impl TrustFiles {
    /// As [`Setup::receiver`], except that a folder may still be empty.
    pub fn open(setup: Setup, note: Note) -> Result<(Self, Receiver<'static>), SetupError> {
        let remarks = RefCell::new(HashSet::new());
        let note = |remark: String| {
            remarks.borrow_mut().insert((remark.clone(), None));
            note(remark);
        };
        let mut loaded =
            setup.load(Some(&InForce::default()), false, &note, &mut |_, error| Err(error))?;
        let in_force = std::mem::take(&mut loaded.in_force);
        let files = Self { setup, in_force, remarks: remarks.take(), refused: 0 };
        Ok((files, loaded.into_receiver()?))
    }

    /// Reads every file again. Of one that cannot be read or does not verify, the last good content
    /// stays in force, and `note` is told. A file that is gone from its folder no longer counts,
    /// except that a revocation list stays until a full list that is no older replaces it.
    ///
    /// `note` hears only what is new, unless it `repeats_remarks`.
    pub fn reload(
        &mut self,
        note: Note,
        repeats_remarks: bool,
    ) -> Result<(Trust<'static>, Policy), SetupError> {
        let remarks = RefCell::new(HashSet::new());
        let remark = |remark: Remark| {
            let is_news = repeats_remarks || !self.remarks.contains(&remark);
            if remarks.borrow_mut().insert(remark.clone()) && is_news {
                note(remark.0);
            }
        };
        let mut refused = 0;
        let mut refuse = |path: &Path, error| {
            refused += 1;
            remark((format!("refused, and nothing changes for it: {error:#}"), Stamp::of(path)));
            Ok(())
        };
        let loaded =
            self.setup.load(Some(&self.in_force), true, &|it| remark((it, None)), &mut refuse);
        self.remarks = remarks.take();
        self.refused = refused + usize::from(loaded.is_err());
        let Loaded { trust, policy, in_force, .. } = loaded?;
        self.in_force = in_force;
        Ok((trust, policy))
    }

    /// The newest list of each series that is in force.
    pub fn lists(&self) -> &[ListStatus] {
        &self.in_force.lists
    }

    /// How many files the last loading refused.
    pub fn refused(&self) -> usize {
        self.refused
    }
}

impl Setup {
    /// The present state of its files and folders.
    pub fn stamps(&self) -> Stamps {
        Stamps::of(self.paths().map(|(_, path)| path))
    }
}
