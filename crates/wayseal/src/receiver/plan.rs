//! The first step of a round: guessing each message's certificate, and providing tables.
//!
//! A wrong guess costs only time, since [`commit`](super::commit) uses evidence only if it was
//! gathered for the certificates that the message turns out to have.

use wayseal_ec::Curve;

use super::Receiver;
use super::admission::{FindCertificate, find_elsewhere};
use super::pending::{Pending, Plan, Whereabouts};
use super::shards::Shard;
use super::tables::{Filler, KeySource, Owner, TableHandle};
use crate::HashedId8;
use crate::pool::Standing;
use crate::trust::AuthorityHandle;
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
        #[cfg(feature = "alloc")]
        let summed = self.who_is_summed(round);
        for position in 0..round.len() {
            round[position].plan = self.plan_one(
                round,
                position,
                elsewhere,
                #[cfg(feature = "alloc")]
                summed,
            );
        }
    }

    /// For the messages that still lack evidence, and whose senders are busy enough.
    #[inline(never)]
    pub(super) fn provide_tables(&mut self, round: &mut [Pending]) {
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

        let authorities = &self.trust.authorities;
        let round = &*round;
        let mut filler = Filler::new(self.backend, self.workers);
        let key_of = |source, senders: Option<_>| match source {
            KeySource::Authority(slot) => Some(authorities.issuer_key(slot)?.key.into()),
            KeySource::Message(position) => {
                round[usize::from(position)].planned_key(senders?, authorities)
            }
        };
        self.issuer_tables.hand_to(&mut filler, &|source| key_of(source, None));
        for Shard { senders, tables, .. } in self.shards.iter_mut() {
            let senders = Some(&*senders);
            tables.hand_to(&mut filler, &|source| key_of(source, senders));
        }
        filler.fill();
    }

    fn plan_one<'m>(
        &mut self,
        round: &mut [Pending<'m>],
        position: usize,
        elsewhere: FindCertificate<'_, 'm>,
        #[cfg(feature = "alloc")] summed: super::summing::Summed,
    ) -> Option<Plan> {
        let id = round[position].signer?;
        let senders = &self.shards.of(Some(id)).senders;
        let authorities = &self.trust.authorities;
        let is_carried = |slot: &_| {
            round[position].carried.is_none_or(|(_, hash)| hash == senders.get(*slot).hash)
        };
        let known = senders.find(id).filter(is_carried);
        let signer = match known {
            Some(slot) => Whereabouts::Sender(slot),
            None if round[position].carried.is_some() => Whereabouts::Carried,
            None => match authorities.find(id) {
                Some(slot) => Whereabouts::Authority(slot),
                None => {
                    let earlier =
                        self.find_leader(round, id).and_then(|leader| round[leader].carried);
                    round[position].carried =
                        Some(earlier.or_else(|| find_elsewhere(elsewhere, position, id))?);
                    Whereabouts::Carried
                }
            },
        };

        let Shard { senders, tables, .. } = self.shards.of_mut(Some(id));
        #[cfg(feature = "alloc")]
        let is_summed = summed.takes(&round[position], known.map(|slot| senders.get_mut(slot)));
        #[cfg(not(feature = "alloc"))]
        let is_summed = false;
        let (certificate, hash) = signer.certificate(&round[position], senders, authorities)?;
        let issuer = authorities.issuer_of(&certificate);
        let standing = known.map_or(Standing::Unproven, |slot| senders.standing(slot));
        let owner = Owner { certificate: hash, issuer: authorities.serial_of(issuer) };
        let table = if is_summed { None } else { tables.reserve(owner, standing) };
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
        Some(Plan {
            signer,
            issuer,
            check_issuer,
            table,
            issuer_table,
            #[cfg(feature = "alloc")]
            is_summed,
        })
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
    fn issuer_table(&mut self, slot: AuthorityHandle) -> Option<TableHandle> {
        let authorities = &self.trust.authorities;
        let issuer = authorities.issuer_key(slot).filter(|_| authorities.is_kept(slot))?;
        let owner = Owner { certificate: issuer.hash, issuer: Some(authorities.get(slot).serial) };
        let tables = &mut self.issuer_tables;
        tables.reserve(owner, Standing::Proven).or_else(|| {
            tables.request(owner, issuer.key.curve(), Standing::Proven, KeySource::Authority(slot))
        })
    }

    fn request_table(&mut self, leader: &Pending, position: usize) -> Option<TableHandle> {
        let plan = leader.plan.filter(|_| leader.index.followers > 0)?;
        let Shard { senders, tables, .. } = self.shards.of_mut(leader.signer);
        let authorities = &self.trust.authorities;
        let known = if let Whereabouts::Sender(slot) = plan.signer { Some(slot) } else { None };
        let (certificate, hash) = plan.signer.certificate(leader, senders, authorities)?;
        let standing = known.map_or(Standing::Unproven, |slot| senders.standing(slot));
        let owner = Owner { certificate: hash, issuer: authorities.serial_of(plan.issuer) };
        // One that a sum left over has not yet looked for a table.
        if cfg!(feature = "alloc")
            && let Some(table) = tables.reserve(owner, standing)
        {
            return Some(table);
        }
        let earned = known.map_or(0, |slot| senders.get(slot).good_signatures);
        // On brainpoolP256r1, filling a table takes less than one verification without it.
        let is_p256 =
            leader.signed.as_ref().is_ok_and(|signed| signed.signature.curve == Curve::NistP256);
        if u16::from(earned) + leader.index.followers
            < if is_p256 { MESSAGES_FOR_A_TABLE } else { 2 }
        {
            return None;
        }
        let curve = match certificate.key() {
            KeyIndicator::Key(curve, _) => curve,
            KeyIndicator::Reconstruction(_) => authorities.issuer_key(plan.issuer?)?.key.curve(),
        };
        if leader.signed.as_ref().ok()?.signature.curve != curve {
            return None;
        }
        let source = KeySource::Message(position as u16);
        let table = tables.request(owner, curve, standing, source)?;
        if let Some(slot) = known {
            senders.get_mut(slot).good_signatures = 0;
        }
        Some(table)
    }
}
