//! Trust lists, in the order that makes them count, whatever their files are called.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wayseal::wire::{Spdu, TrustList};
use wayseal::{ListError, Reason, Time, Trust};

use super::Note;

/// A trust list, and the file that it came from.
pub(super) struct ListFile {
    pub(super) path: PathBuf,
    pub(super) spdu: Vec<u8>,
}

impl ListFile {
    /// Managers' lists come first, since they bring the roots that sign the others.
    fn rank(&self) -> Option<(bool, Option<Time>, Time, u8)> {
        let signed = Spdu::parse(&self.spdu).ok()?.signed()?;
        let list = TrustList::parse(signed.payload.data()?).ok()?;
        Some((
            !list.is_from_manager,
            signed.header.generation_time,
            list.next_update,
            list.sequence,
        ))
    }
}

pub(super) fn load(trust: &mut Trust, mut lists: Vec<ListFile>, note: Note) -> Result<()> {
    lists.sort_by_cached_key(|list| (list.rank(), list.spdu.clone()));
    loop {
        let mut waiting = Vec::new();
        let count = lists.len();
        for list in lists {
            let name = list.path.display();
            match trust.add_trust_list(&list.spdu) {
                Ok(()) => {}
                // It is damaged, and may withdraw something.
                Err(
                    error @ ListError::Unverified(Reason::BadSignature | Reason::WrongCurve { .. }),
                ) => {
                    return Err(error).context(name.to_string());
                }
                // Another list may yet bring its signer, or the list that it changes.
                Err(error @ (ListError::Unverified(_) | ListError::MissingBase)) => {
                    waiting.push((list, error));
                }
                // It is authentic, and may withdraw something.
                Err(error @ (ListError::Decode(_) | ListError::NoData | ListError::NoRoom)) => {
                    return Err(error).context(name.to_string());
                }
                Err(error @ ListError::Entry(_)) => {
                    note(format!("in the trust list {name}: {error}"))
                }
                Err(error) => note(format!("ignoring the trust list {name}: {error}")),
            }
        }
        if waiting.len() == count {
            waiting.iter().for_each(|(list, error)| note(left_out(list, error)));
            return Ok(());
        }
        lists = waiting.into_iter().map(|(list, _)| list).collect();
    }
}

fn left_out(list: &ListFile, error: &ListError) -> String {
    let name = list.path.display();
    match error {
        ListError::MissingBase => {
            format!("taking only deletions from the trust list {name}: {error}")
        }
        _ => format!("ignoring the trust list {name}: {error}; its signer must be trusted"),
    }
}
