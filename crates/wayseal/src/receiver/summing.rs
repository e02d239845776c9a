//! Accepting most of a round in one weighted sum, which needs no table for any sender.
//!
//! It only ever gathers evidence that a signature verifies. What it leaves over is examined exactly.

use alloc::vec;
use alloc::vec::Vec;

use wayseal_ec::{BatchEffort, Curve, Key, NoncePoint, PreparedKey, Summand};

use super::Receiver;
use super::pending::{Evidence, Pending, Whereabouts};
use super::senders::SenderEntry;
use crate::Digest;
use crate::trust::signature::SignatureOutcome;

/// From this many signatures with the whole R on, a sum is at least as fast as tables.
const ENOUGH_FOR_KNOWN_SENDERS: usize = 512;
/// From this many on, it beats the batches that need no heap.
const ENOUGH_FOR_NEW_SENDERS: usize = 128;

/// Whose messages go into a round's sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Summed {
    Nobody,
    NewSenders,
    Everybody,
}

fn carries_whole_nonce(pending: &Pending) -> bool {
    pending.signed.as_ref().is_ok_and(|signed| {
        signed.signature.curve == Curve::NistP256
            && matches!(signed.signature.value.r, NoncePoint::Whole { .. })
    })
}

impl Summed {
    pub(super) fn takes(self, pending: &Pending, sender: Option<&mut SenderEntry>) -> bool {
        carries_whole_nonce(pending)
            && match sender {
                Some(sender) => self == Self::Everybody && sender.summing.may_enter(),
                None => self != Self::Nobody,
            }
    }
}

impl Receiver<'_> {
    pub(super) fn who_is_summed(&self, round: &[Pending]) -> Summed {
        if round.len() < ENOUGH_FOR_NEW_SENDERS || self.batching.is_paused() {
            return Summed::Nobody;
        }
        match round.iter().filter(|pending| carries_whole_nonce(pending)).count() {
            ENOUGH_FOR_KNOWN_SENDERS.. => Summed::Everybody,
            ENOUGH_FOR_NEW_SENDERS.. => Summed::NewSenders,
            _ => Summed::Nobody,
        }
    }

    /// Gives evidence to the messages that the sum accepts. `None` if they are too few for one.
    #[inline(never)]
    pub(super) fn accept_by_sum(&mut self, round: &mut [Pending]) -> Option<BatchEffort> {
        let entering: Vec<_> =
            (0..round.len()).filter(|&it| round[it].plan.is_some_and(|it| it.is_summed)).collect();
        if entering.len() < ENOUGH_FOR_NEW_SENDERS / 2 {
            return None;
        }
        let leader_of = |pending: &Pending| pending.index.leader.map_or(0, usize::from);
        let mut is_listed = vec![false; round.len()];
        let mut leaders: Vec<_> = entering.iter().map(|&it| leader_of(&round[it])).collect();
        leaders.retain(|&leader| !core::mem::replace(&mut is_listed[leader], true));
        let mut key_numbers = vec![None; round.len()];
        let mut keys = Vec::with_capacity(leaders.len());
        let mut owners = Vec::with_capacity(leaders.len());
        for (&leader, key) in leaders.iter().zip(self.keys_of(round, &leaders)) {
            if let (Some(key), Some(&hash)) = (key, self.certificate_hash(&round[leader])) {
                key_numbers[leader] = Some(keys.len());
                keys.push(key);
                owners.push((leader, hash));
            }
        }

        let mut summands = Vec::with_capacity(entering.len());
        let mut places = Vec::with_capacity(entering.len());
        for &position in &entering {
            let pending = &round[position];
            if let (Some(key), Ok(signed)) = (key_numbers[leader_of(pending)], &pending.signed)
                // Two certificates can be made to share an id, and with it a leader.
                && let Some(hash) = self.certificate_hash(pending).filter(|it| **it == owners[key].1)
                && let Digest::Sha256(digest) = signed.digest_under(hash)
            {
                summands.push(Summand::new(key, digest, signed.signature.value));
                places.push((position, key, digest));
            }
        }
        let weights = &mut self.batching.weights(0)?;
        let effort = self.backend.accept_by_sum_vartime(&keys, &mut summands, weights);

        let mut is_left_over = vec![false; keys.len()];
        for (summand, &(position, key, digest)) in summands.iter().zip(&places) {
            let (leader, certificate) = owners[key];
            is_left_over[key] |= !summand.is_accepted();
            if summand.is_accepted() {
                round[leader].index.followers -= 1;
                let pending = &mut round[position];
                pending.evidence = Some(Evidence {
                    certificate,
                    issuer: self.trust.authorities.serial_of(pending.plan.and_then(|it| it.issuer)),
                    digest: Digest::Sha256(digest),
                    signature: SignatureOutcome::Verifies,
                    issuer_signature_holds: None,
                });
            }
        }
        for (&(leader, _), is_left_over) in owners.iter().zip(is_left_over) {
            if let Some(sender) = self.sender_of(&round[leader]) {
                sender.summing.note(is_left_over);
            }
        }
        Some(effort)
    }

    fn certificate_hash<'a>(&'a self, pending: &'a Pending) -> Option<&'a Digest> {
        let senders = &self.shards.of(pending.signer).senders;
        pending.plan?.signer.hash(pending, senders, &self.trust.authorities)
    }

    fn sender_of(&mut self, pending: &Pending) -> Option<&mut SenderEntry> {
        let Whereabouts::Sender(slot) = pending.plan?.signer else { return None };
        Some(self.shards.of_mut(pending.signer).senders.get_mut(slot))
    }

    /// The key of each leader. Known senders keep theirs for later rounds.
    fn keys_of(&mut self, round: &[Pending], leaders: &[usize]) -> Vec<Option<PreparedKey>> {
        let mut keys = Vec::with_capacity(leaders.len());
        for &leader in leaders {
            let issuer =
                self.trust.authorities.serial_of(round[leader].plan.and_then(|it| it.issuer));
            keys.push(self.sender_of(&round[leader]).and_then(|it| it.summing.key_under(issuer)));
        }
        let (missing, encoded): (Vec<_>, Vec<_>) = (0..leaders.len())
            .filter(|&number| keys[number].is_none())
            .filter_map(|number| Some((number, self.key_of(&round[leaders[number]])?)))
            .unzip();
        for (number, key) in missing.into_iter().zip(self.backend.prepare_keys_vartime(&encoded)) {
            let leader = &round[leaders[number]];
            let issuer = self.trust.authorities.serial_of(leader.plan.and_then(|it| it.issuer));
            if let (Some(key), Some(sender)) = (key, self.sender_of(leader)) {
                sender.summing.keep_key(key, issuer);
            }
            keys[number] = key;
        }
        keys
    }

    fn key_of<'a>(&'a self, pending: &'a Pending) -> Option<Key<'a>> {
        pending.planned_key(&self.shards.of(pending.signer).senders, &self.trust.authorities)
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use wayseal_testkit::traffic::Traffic;
    use wayseal_testkit::{NOW, Pki};

    use super::*;
    use crate::{Capacity, Message, Time};

    /// Reports cannot show this, since the exact path would give the same ones.
    #[test]
    fn the_sum_accepts_honest_senders_when_they_are_new_and_when_they_are_known() {
        let pki = Pki::default();
        let traffic: Vec<_> = Traffic::steady(52, 1).seconds(&pki).flatten().collect();
        let messages =
            || traffic.iter().map(|it| Message::new(&it.1, Some(Time::from_time64(NOW))));
        let mut receiver = Receiver::new(Capacity::default()).unwrap();
        receiver.add_anchor(&pki.ca.bytes).unwrap();
        receiver.trust.authorities.settle();
        for _ in 0..3 {
            let mut round = receiver.start_round(messages());
            round.iter_mut().for_each(Pending::parse);
            receiver.plan(&mut round, &mut |_, _| None);
            assert_eq!(receiver.accept_by_sum(&mut round).map(|it| it.accepted), Some(520));
            receiver.provide_tables(&mut round);
            assert!(
                round.iter().all(|it| it.has_all_evidence() && it.plan.unwrap().table.is_none())
            );
            receiver.verify_many(&Vec::from_iter(messages()), drop);
        }
    }
}
