//! The anchors that trust lists bring.

use super::{Authorities, Origin};
use crate::wire::{TrustCommand, TrustList};
use crate::{Digest, HashedId8, ListError, Time};

/// The list that made a certificate an anchor.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    manager: HashedId8,
    pub(super) until: Time,
}

/// The last list from a manager.
#[derive(Clone, Copy)]
pub(super) struct LastList {
    sequence: u8,
    next_update: Time,
}

impl LastList {
    /// The sequence wraps after 255, which only a later `nextUpdate` can tell from a step back.
    fn is_newer_than(self, list: &TrustList) -> bool {
        let steps_back = self.sequence.wrapping_sub(list.sequence);
        match steps_back {
            0 => self.next_update > list.next_update,
            1..128 => true,
            128.. => {
                list.sequence < self.sequence && list.next_update <= self.next_update
                    || list.next_update < self.next_update
            }
        }
    }
}

impl Authorities<'_> {
    /// `signer` has signed `list`, and may list roots if it is a manager's.
    pub(crate) fn apply_trust_list(
        &mut self,
        list: &TrustList,
        signer: &Digest,
        until: Time,
    ) -> Result<(), ListError> {
        let manager = signer.id();
        if list.is_from_manager {
            let is_given_anchor = |&slot: &usize| {
                self.pool[slot].origin == Origin::Anchor && self.pool[slot].hash == *signer
            };
            let slot = self
                .find(manager)
                .filter(is_given_anchor)
                .ok_or(ListError::SignerNotAnchor { signer: manager })?;
            let last = self.pool[slot].last_list;
            if last.is_some_and(|last| last.is_newer_than(list)) {
                return Err(ListError::Older);
            } else if !list.is_full
                && last.is_none_or(|last| list.sequence.wrapping_sub(last.sequence) > 1)
            {
                return Err(ListError::MissingBase);
            }
            self.pool[slot].last_list =
                Some(LastList { sequence: list.sequence, next_update: list.next_update });
            // Trust is withdrawn first, so that running out of room below errs on the safe side.
            let is_deleted =
                |id| list.commands.iter().any(|command| command == TrustCommand::Delete(id));
            for slot in 0..self.pool.len() {
                let authority = &mut self.pool[slot];
                if authority.listing.is_some_and(|listing| listing.manager == manager) {
                    let stays = !list.is_full && !is_deleted(authority.hash.id());
                    authority.listing = stays.then_some(Listing { manager, until });
                    authority.origin = if stays { Origin::Listed } else { Origin::Given };
                }
            }
            self.forget_chains();
        }
        for command in list.commands.iter() {
            let (TrustCommand::AddRoot(certificate) | TrustCommand::AddOther(certificate)) =
                command
            else {
                continue;
            };
            let is_root = list.is_from_manager && matches!(command, TrustCommand::AddRoot(_));
            let id = self
                .add(&certificate, if is_root { Origin::Listed } else { Origin::Given })
                .map_err(ListError::Entry)?;
            if let Some(slot) =
                self.find(id).filter(|&slot| is_root && self.pool[slot].origin == Origin::Listed)
            {
                self.pool[slot].listing = Some(Listing { manager, until });
            }
        }
        Ok(())
    }
}
