//! Trust lists, in the order that makes them count, whatever their files are called.

use std::path::Path;

use wayseal::wire::{Spdu, TrustList};
use wayseal::{ListError, Reason, Time, Trust};

use super::Note;
use super::list_status::ListStatus;

/// A trust list, and the file that it came from.
pub(super) struct ListFile<'a> {
    /// The file's position among all.
    pub(super) position: usize,
    pub(super) path: &'a Path,
    pub(super) spdu: &'a [u8],
    /// Whether it takes the place of something that is in force, which it may do only if it verifies.
    pub(super) is_replacement: bool,
}

impl ListFile<'_> {
    /// Managers' lists come first, since they bring the roots that sign the others.
    fn rank(&self) -> Option<(bool, Option<Time>, Time, u8)> {
        let signed = Spdu::parse(self.spdu).ok()?.signed()?;
        let list = TrustList::parse(signed.payload.data()?).ok()?;
        Some((
            !list.is_from_manager,
            signed.header.generation_time,
            list.next_update,
            list.sequence,
        ))
    }
}

/// Returns the lists that count. An error comes with the position of its file.
pub(super) fn load(
    trust: &mut Trust,
    mut lists: Vec<ListFile>,
    note: Note,
) -> Result<Vec<ListStatus>, (usize, ListError)> {
    lists.sort_by_cached_key(|list| (list.rank(), list.spdu));
    let mut in_force = Vec::new();
    loop {
        let mut waiting = Vec::new();
        let count = lists.len();
        for list in lists {
            let name = list.path.display();
            match trust.add_trust_list(list.spdu) {
                Ok(()) => in_force.extend(ListStatus::of_trust_list(list.spdu)),
                // It is damaged, and may withdraw something.
                Err(
                    error @ ListError::Unverified(Reason::BadSignature | Reason::WrongCurve { .. }),
                ) => {
                    return Err((list.position, error));
                }
                // Another list may yet bring its signer, or the list that it changes.
                Err(error @ (ListError::Unverified(_) | ListError::MissingBase)) => {
                    waiting.push((list, error));
                }
                // It is authentic, and may withdraw something.
                Err(error @ (ListError::Decode(_) | ListError::NoData | ListError::NoRoom)) => {
                    return Err((list.position, error));
                }
                Err(error @ ListError::Entry(_)) => {
                    in_force.extend(ListStatus::of_trust_list(list.spdu));
                    note(format!("in the trust list {name}: {error}"))
                }
                Err(error) if list.is_replacement && error != ListError::Older => {
                    return Err((list.position, error));
                }
                Err(error) => note(format!("ignoring the trust list {name}: {error}")),
            }
        }
        if waiting.len() == count {
            for (list, error) in waiting {
                if list.is_replacement && error != ListError::MissingBase {
                    return Err((list.position, error));
                }
                note(left_out(&list, &error));
            }
            return Ok(in_force);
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
