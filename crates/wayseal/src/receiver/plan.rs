//! The first step of a round: guessing each message's certificate, and providing tables.
//!
//! A wrong guess costs only time, since [`commit`](super::commit) uses evidence only if it was
//! gathered for the certificates that the message turns out to have.

use wayseal_ec::Curve;

use super::pending::{Pending, Plan, Source};
use super::tables::Owner;
use super::{Certificates, FindCertificate, Receiver, find_elsewhere};
use crate::HashedId8;
use crate::pool::Standing;
use crate::trust::signature;
use crate::wire::KeyIndicator;

/// A P-256 table costs about as much as this many messages save by it.
const MESSAGES_FOR_A_TABLE: u16 = 5;

impl Receiver<'_> {
    #[inline(never)]
    pub(super) fn plan<'m>(
        &mut self,
        round: &mut [Pending<'m>],
        elsewhere: FindCertificate<'_, 'm>,
    ) {
        for position in 0..round.len() {
            round[position].plan = self.plan_one(round, position, elsewhere);
        }
        for position in 0..round.len() {
            let Some(leader) = round[position].index.leader.map(usize::from) else { continue };
            let table = match round[leader].plan {
                Some(plan) if leader < position => plan.table,
                _ => self.request_table(&round[position], position),
            };
            if let Some(plan) = &mut round[position].plan {
                plan.table = table;
            }
        }

        let Self { certificates, sender_tables, issuer_tables, backend, workers, .. } = self;
        issuer_tables.fill(*backend, *workers, |slot| {
            Some(certificates.authorities.issuer_key(slot)?.key.into())
        });
        sender_tables.fill(*backend, *workers, |position| {
            let (pending, plan) = (&round[position], round[position].plan?);
            let issuer = plan.issuer.and_then(|slot| certificates.authorities.issuer_key(slot));
            signature::key_of(&certificates.at(plan.source, pending)?.0, issuer).ok()?
        });
    }

    fn plan_one<'m>(
        &mut self,
        round: &mut [Pending<'m>],
        position: usize,
        elsewhere: FindCertificate<'_, 'm>,
    ) -> Option<Plan> {
        let id = round[position].signer?;
        let Certificates { senders, authorities } = &self.certificates;
        let is_carried = |slot: &usize| {
            round[position].carried.is_none_or(|(_, hash)| hash == senders.get(*slot).hash)
        };
        let known = senders.find(id).filter(is_carried);
        let source = match known {
            Some(slot) => Source::Sender(slot),
            None if round[position].carried.is_some() => Source::Carried,
            None => match authorities.find(id) {
                Some(slot) => Source::Authority(slot),
                None => {
                    let earlier =
                        self.find_leader(round, id).and_then(|leader| round[leader].carried);
                    round[position].carried =
                        Some(earlier.or_else(|| find_elsewhere(elsewhere, position, id))?);
                    Source::Carried
                }
            },
        };

        let (certificate, hash) = self.certificates.at(source, &round[position])?;
        let issuer = authorities.issuer_of(&certificate);
        let standing = known.map_or(Standing::Unproven, |slot| senders.standing(slot));
        let table =
            self.sender_tables.reserve(Owner(hash, self.certificates.serial_of(issuer)), standing);
        let is_judged =
            known.is_some_and(|slot| senders.get(slot).judgement_in(authorities.epoch()).is_some());
        let is_implicit = certificate.is_implicit();

        let leads = table.is_none() && self.join_leader(round, position, id);
        let check_issuer = leads
            && !is_judged
            && !is_implicit
            && issuer.is_some_and(|slot| authorities.is_anchored(slot));
        let uses_issuer_key = check_issuer || (is_implicit && table.is_none());
        let issuer_table =
            issuer.filter(|_| uses_issuer_key).and_then(|slot| self.issuer_table(slot));
        Some(Plan { source, issuer, check_issuer, table, issuer_table })
    }

    fn find_leader(&self, round: &[Pending], id: HashedId8) -> Option<usize> {
        let first = round[self.hash.bucket((id, 0), round.len())].index.bucket.map(usize::from);
        core::iter::successors(first, |&position| {
            round[position].index.next_in_bucket.map(usize::from)
        })
        .find(|&position| round[position].signer == Some(id))
    }

    /// Returns whether the message is the round's first under its certificate.
    fn join_leader(&self, round: &mut [Pending], position: usize, id: HashedId8) -> bool {
        let leader = self.find_leader(round, id).unwrap_or_else(|| {
            let bucket = self.hash.bucket((id, 0), round.len());
            round[position].index.next_in_bucket =
                round[bucket].index.bucket.replace(position as u16);
            position
        });
        round[leader].index.followers += 1;
        round[position].index.leader = Some(leader as u16);
        leader == position
    }

    /// Anyone can send an authority's certificate, so only those that are kept get a table.
    fn issuer_table(&mut self, slot: usize) -> Option<usize> {
        let authorities = &self.certificates.authorities;
        let issuer = authorities.issuer_key(slot).filter(|_| authorities.is_kept(slot))?;
        let owner = Owner(issuer.hash, authorities.get(slot).serial);
        let tables = &mut self.issuer_tables;
        tables
            .reserve(owner, Standing::Proven)
            .or_else(|| tables.request(owner, issuer.key.curve(), Standing::Proven, slot))
    }

    fn request_table(&mut self, leader: &Pending, position: usize) -> Option<usize> {
        let plan = leader.plan?;
        let Certificates { senders, authorities } = &self.certificates;
        let known = if let Source::Sender(slot) = plan.source { Some(slot) } else { None };
        let earned = known.map_or(0, |slot| senders.get(slot).good_signatures);
        // On brainpoolP256r1, filling a table takes less than one verification without it.
        let is_p256 =
            leader.signed.as_ref().is_ok_and(|signed| signed.signature.curve == Curve::NistP256);
        if u16::from(earned) + leader.index.followers
            < if is_p256 { MESSAGES_FOR_A_TABLE } else { 2 }
        {
            return None;
        }
        let (certificate, hash) = self.certificates.at(plan.source, leader)?;
        let curve = match certificate.key() {
            KeyIndicator::Key(curve, _) => curve,
            KeyIndicator::Reconstruction(_) => authorities.issuer_key(plan.issuer?)?.key.curve(),
        };
        if leader.signed.as_ref().ok()?.signature.curve != curve {
            return None;
        }
        let standing = known.map_or(Standing::Unproven, |slot| senders.standing(slot));
        let owner = Owner(hash, self.certificates.serial_of(plan.issuer));
        let table = self.sender_tables.request(owner, curve, standing, position)?;
        if let Some(slot) = known {
            self.certificates.senders.get_mut(slot).good_signatures = 0;
        }
        Some(table)
    }
}
