//! What the trust lists of one signer have said about each certificate.
//!
//! The roll lies in the signer's own slot, behind its certificate, so it needs no store of its own.

use super::{Authorities, AuthorityHandle};
use crate::HashedId8;

/// An id, a mark, and the sequence number that goes with [`Mark::WithdrawnAhead`].
const ENTRY_LEN: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Listed,
    Withdrawn,
    /// By the delta with this sequence number, which came before the list that it changes.
    WithdrawnAhead(u8),
}

impl Mark {
    fn encode(self) -> [u8; 2] {
        match self {
            Self::Listed => [0, 0],
            Self::Withdrawn => [1, 0],
            Self::WithdrawnAhead(sequence) => [2, sequence],
        }
    }

    fn decode(bytes: [u8; 2]) -> Self {
        match bytes {
            [0, _] => Self::Listed,
            [1, _] => Self::Withdrawn,
            [_, sequence] => Self::WithdrawnAhead(sequence),
        }
    }
}

impl Authorities<'_> {
    pub(super) fn roll(&self, signer: AuthorityHandle) -> impl Iterator<Item = (HashedId8, Mark)> {
        let start = self.certificate(signer).as_bytes().len();
        let (entries, _) = self.pool.room(signer)[start..].as_chunks::<ENTRY_LEN>();
        entries[..self.pool[signer].roll_len.into()]
            .iter()
            .map(|&[id @ .., mark, sequence]| (HashedId8(id), Mark::decode([mark, sequence])))
    }

    pub(super) fn mark_of(&self, signer: AuthorityHandle, id: HashedId8) -> Option<Mark> {
        self.roll(signer).find(|(listed, _)| *listed == id).map(|(_, mark)| mark)
    }

    /// The roll's length, and all the room that it has.
    fn roll_mut(&mut self, signer: AuthorityHandle) -> (&mut u16, &mut [[u8; ENTRY_LEN]]) {
        let start = self.certificate(signer).as_bytes().len();
        let (authority, room) = self.pool.entry_mut(signer);
        let (entries, _) = room[start..].as_chunks_mut();
        let most = entries.len().min(u16::MAX.into());
        (&mut authority.roll_len, &mut entries[..most])
    }

    /// Returns whether there was room.
    pub(super) fn set_mark(&mut self, signer: AuthorityHandle, id: HashedId8, mark: Mark) -> bool {
        let known = self.roll(signer).position(|(listed, _)| listed == id);
        let (len, entries) = self.roll_mut(signer);
        let Some(entry) = entries.get_mut(known.unwrap_or(usize::from(*len))) else { return false };
        entry[..8].copy_from_slice(&id.0);
        entry[8..].copy_from_slice(&mark.encode());
        *len += u16::from(known.is_none());
        true
    }

    /// Gives each entry the mark that `change` returns, or removes it.
    pub(super) fn change_marks(
        &mut self,
        signer: AuthorityHandle,
        change: impl Fn(Mark) -> Option<Mark>,
    ) {
        let (len, entries) = self.roll_mut(signer);
        for position in 0..usize::from(core::mem::take(len)) {
            let mut entry = entries[position];
            if let Some(mark) = change(Mark::decode([entry[8], entry[9]])) {
                entry[8..].copy_from_slice(&mark.encode());
                entries[usize::from(*len)] = entry;
                *len += 1;
            }
        }
    }
}
