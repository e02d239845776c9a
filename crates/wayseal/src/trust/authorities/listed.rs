//! ETSI trust lists. A manager's makes roots anchors, and a root's can withdraw its authorities.

use core::cmp::Ordering;

use super::roll::Mark;
use super::{Authorities, AuthorityHandle, Origin};
use crate::trust::lineage::Lineage;
use crate::wire::{Certificate, TrustCommand, TrustList};
use crate::{Digest, HashedId8, ListError, Reason, Time};

/// Sequence numbers that are closer than this have not wrapped a whole turn between them.
const NEAR: u8 = 32;

/// A list's place among those of its signer.
#[derive(Clone, Copy)]
pub(super) struct LastList {
    sequence: u8,
    generated: Time,
    next_update: Time,
    is_from_manager: bool,
}

/// How far `sequence` is ahead of `other`. The numbers wrap after 255.
fn steps_ahead(sequence: u8, other: u8) -> i8 {
    sequence.wrapping_sub(other).cast_signed()
}

impl LastList {
    /// Near sequence numbers decide, unless both times speak against them. Far ones may have
    /// wrapped, so then the times decide.
    fn is_newer_than(self, other: Self) -> bool {
        let steps = steps_ahead(self.sequence, other.sequence);
        let by_generation = self.generated.cmp(&other.generated);
        let by_update = self.next_update.cmp(&other.next_update);
        let by_times = by_generation.then(by_update);
        let order = if steps.unsigned_abs() < NEAR && by_generation != by_update {
            steps.cmp(&0).then(by_times)
        } else {
            by_times.then(steps.cmp(&0))
        };
        order == Ordering::Greater
    }
}

impl Authorities<'_> {
    /// `signer` has signed `list` at the time `generated`, and may list what it holds.
    pub(crate) fn apply_trust_list(
        &mut self,
        list: &TrustList,
        signer: &Digest,
        generated: Option<Time>,
    ) -> Result<(), ListError> {
        let slot = self.find(signer.id()).filter(|&slot| {
            let least = if list.is_from_manager { Origin::Anchor } else { Origin::Learned };
            self.pool[slot].hash == *signer && self.pool[slot].origin >= least && self.is_kept(slot)
        });
        let slot = slot.ok_or(ListError::SignerNotAnchor { signer: signer.id() })?;
        let this = LastList {
            sequence: list.sequence,
            generated: generated.unwrap_or(Time::MIN),
            next_update: list.next_update,
            is_from_manager: list.is_from_manager,
        };
        let last = self.pool[slot].last_list;
        let result = if last.is_some_and(|last| last.is_from_manager != list.is_from_manager) {
            // One roll cannot hold both roots and authorities.
            Err(ListError::NotAuthorised { signer: signer.id() })
        } else if last.is_some_and(|last| last.is_newer_than(this)) {
            self.withdraw_what_is_no_longer_listed(slot, list).and(Err(ListError::Older))
        } else if list.is_full || last.is_some_and(|it| list.sequence.wrapping_sub(it.sequence) < 2)
        {
            self.pool[slot].last_list = Some(this);
            self.continue_roll(slot, list)
        } else {
            // It grants nothing without its base, but what it withdraws is withdrawn.
            self.withdraw_ahead(slot, list).and(Err(ListError::MissingBase))
        };
        self.has_trust_lists = true;
        self.find_listed_roots();
        self.forget_chains();
        result
    }

    fn withdraw(
        &mut self,
        signer: AuthorityHandle,
        id: HashedId8,
        mark: Mark,
    ) -> Result<(), ListError> {
        let has_room = self.set_mark(signer, id, mark);
        self.pool[signer].has_lost_withdrawal |= !has_room;
        has_room.then_some(()).ok_or(ListError::NoRoom)
    }

    fn withdraw_ahead(
        &mut self,
        signer: AuthorityHandle,
        delta: &TrustList,
    ) -> Result<(), ListError> {
        let mut result = Ok(());
        for command in delta.commands.iter() {
            if let TrustCommand::Delete(id) = command {
                result =
                    result.and(self.withdraw(signer, id, Mark::WithdrawnAhead(delta.sequence)));
            }
        }
        result
    }

    /// Leaves a root's roll as it would be had the `older` list come in its turn.
    fn withdraw_what_is_no_longer_listed(
        &mut self,
        signer: AuthorityHandle,
        older: &TrustList,
    ) -> Result<(), ListError> {
        for command in older.commands.iter().filter(|_| !older.is_from_manager) {
            let id = match command {
                TrustCommand::Delete(id) => Some(id),
                _ => command.certificate().map(|it| it.id()),
            };
            if let Some(id) = id.filter(|&id| self.mark_of(signer, id).is_none()) {
                self.withdraw(signer, id, Mark::Withdrawn)?;
            }
        }
        Ok(())
    }

    /// One entry that is refused does not hold up the others. The first error is returned.
    fn continue_roll(
        &mut self,
        signer: AuthorityHandle,
        list: &TrustList,
    ) -> Result<(), ListError> {
        self.change_marks(signer, |mark| match mark {
            Mark::Listed if !list.is_full => Some(mark),
            Mark::WithdrawnAhead(sequence) if steps_ahead(sequence, list.sequence) > 0 => {
                Some(mark)
            }
            // A root that no manager lists is no anchor, so a manager need not remember it.
            _ => (!list.is_from_manager).then_some(Mark::Withdrawn),
        });
        let mut result = Ok(());
        for command in list.commands.iter() {
            let applied = match command {
                TrustCommand::Delete(id) => self.withdraw(signer, id, Mark::Withdrawn),
                // A manager is trusted only if the caller says so.
                TrustCommand::AddManager(other) => {
                    self.add(&other, Origin::Given).map(drop).map_err(ListError::Entry)
                }
                _ => command.certificate().map_or(Ok(()), |it| self.enlist(signer, &it)),
            };
            result = result.and(applied);
        }
        result
    }

    fn enlist(
        &mut self,
        signer: AuthorityHandle,
        certificate: &Certificate,
    ) -> Result<(), ListError> {
        let id = self.add(certificate, Origin::Given).map_err(ListError::Entry)?;
        let stays_out = matches!(self.mark_of(signer, id), Some(Mark::WithdrawnAhead(_)));
        (stays_out || self.set_mark(signer, id, Mark::Listed))
            .then_some(())
            .ok_or(ListError::NoRoom)
    }

    /// A root is an anchor until the last of the managers' lists that name it ends.
    fn find_listed_roots(&mut self) {
        let slots = self.pool.handles();
        slots.clone().for_each(|slot| self.pool[slot].listed_until = None);
        for manager in slots.clone() {
            let Some(last) = self.pool[manager].last_list.filter(|it| it.is_from_manager) else {
                continue;
            };
            let until = last.next_update.min(self.certificate(manager).validity().end);
            for position in 0..self.pool[manager].roll_len.into() {
                let entry = self.roll(manager).nth(position).filter(|it| it.1 == Mark::Listed);
                // One that names an issuer could sign revocation lists in that issuer's name.
                let is_root =
                    |&slot: &AuthorityHandle| self.certificate(slot).issuer().id().is_none();
                if let Some(root) = entry.and_then(|(id, _)| self.find(id)).filter(is_root) {
                    self.pool[root].listed_until = self.pool[root].listed_until.max(Some(until));
                }
            }
        }
        for slot in slots {
            let authority = &mut self.pool[slot];
            match (authority.origin, authority.listed_until) {
                (Origin::Anchor, _) => authority.listed_until = None,
                (_, Some(_)) => authority.origin = Origin::Listed,
                (Origin::Listed, None) => authority.origin = Origin::Given,
                _ => {}
            }
        }
    }

    /// Fails if a member's trust list has withdrawn a member below it.
    pub(crate) fn check_not_withdrawn(&self, lineage: &Lineage) -> Result<(), Reason> {
        for (position, root) in lineage.members.iter().enumerate().skip(1) {
            let Some(slot) = self.find(root.id) else { continue };
            for (id, _) in self.roll(slot).filter(|(_, mark)| *mark != Mark::Listed) {
                if let Some(member) = lineage.members[..position].iter().find(|it| it.is_named(id))
                {
                    return Err(Reason::Withdrawn { id: member.id, root: root.id });
                }
            }
            if self.pool[slot].has_lost_withdrawal {
                return Err(Reason::WithdrawalDropped { root: root.id });
            }
        }
        Ok(())
    }
}
