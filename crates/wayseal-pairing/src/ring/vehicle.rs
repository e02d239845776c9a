//! A vehicle: it asks for lists, draws one ring for each pseudonym, and signs.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use zeroize::Zeroizing;

use super::roadside::{Answer, Claim, Exchange, PidList, Request, identity};
use super::{Draft, Pid, Profile, Pseudonym, RING_SIZES, SecurityModule, roadside_point};
use crate::aead::{self, ONCE};
use crate::encoding::Counted;
use crate::error::require;
use crate::ibe::{SharedKey, bf};
use crate::{Curve, Decode, Encode, Error, Name, Result, Rng};

encoded! {
    struct Pending { pseudonym: Pseudonym, list_key: SharedKey }
}

encoded! {
    struct Ring { own: Pseudonym, members: Counted<Pid>, expires: u64 }
}

encoded! {
    /// What a vehicle must remember across restarts. Two rings for one pid would expose it.
    #[derive(Default)]
    pub struct VehicleMemory { used: Counted<Pseudonym>, pending: Option<Pending>, ring: Option<Ring> }
}

/// A vehicle, whose keys are in a security module.
pub struct Vehicle<C: Curve, M> {
    module: M,
    /// Keep it beside the keys. It is secret.
    pub memory: VehicleMemory,
    /// From the last request, which saves the pairings when it is repeated.
    shared: Option<(Pseudonym, Name, Zeroizing<C::Gt>)>,
}

impl<C: Curve, M: SecurityModule<C>> Vehicle<C, M> {
    /// A vehicle that has used none of its pseudonyms.
    pub fn new(module: M) -> Self {
        Self { module, memory: VehicleMemory::default(), shared: None }
    }

    /// Asks a roadside unit for its list, under the next pseudonym that has no ring yet.
    ///
    /// The first request puts the pseudonym on the list. Wait for others to come, and ask again
    /// before [`Self::accept`].
    pub fn request(&mut self, roadside: &Name, now: u64, rng: Rng) -> Result<Request<C>> {
        let parameters = self.module.parameters();
        let used = &self.memory.used.0;
        let epoch = parameters.epoch_length().epoch_at(now);
        let unused = self
            .module
            .pseudonyms()
            .find(|it| it.epoch == epoch && used.binary_search(it).is_err());
        let pseudonym =
            unused.ok_or(Error::NoRing("no pseudonym is left for this epoch; get new keys"))?;
        let shared = match self.shared.take() {
            Some((known, name, shared)) if known == pseudonym && name == *roadside => shared,
            _ => self.module.shared_key(pseudonym, roadside)?,
        };
        let public = bf::PublicKey::<C> { point: parameters.trc.master_g1 };
        let (key, ciphertext) = public.encapsulate_to(
            &identity(epoch, roadside),
            roadside_point::<C>(epoch, roadside),
            &framed![shared, now],
            rng,
        );
        let exchange = Exchange::<C> { key: &key, shared: &shared, pseudonym, roadside };
        let sealed = aead::seal(
            &key,
            ONCE,
            &[],
            &Claim { pseudonym, time: now, proof: exchange.proof(now) }.to_bytes(),
        )?;
        self.memory.pending = Some(Pending { pseudonym, list_key: exchange.list_key() });
        self.shared = Some((pseudonym, roadside.clone(), shared));
        Ok(Request { epoch, ciphertext, sealed: Counted(sealed) })
    }

    /// Draws a ring from the answer to the last request: the whole list if it fits in `sizes`. If
    /// the list is too short, or the vehicle is its newest member, it keeps its old ring and may ask
    /// again.
    pub fn accept(
        &mut self,
        answer: &Answer<C>,
        sizes: RangeInclusive<usize>,
        now: u64,
        rng: Rng,
    ) -> Result {
        let (least, most) = sizes.into_inner();
        require(
            RING_SIZES.contains(&most) && (2..=most).contains(&least),
            Error::Invalid("a ring has 2 to 16 members"),
        )?;
        let pending = self
            .memory
            .pending
            .as_ref()
            .ok_or(Error::NoRing("no request is waiting for an answer"))?;
        let own = pending.pseudonym;
        let plain = aead::open(&pending.list_key, answer.nonce, &[], &answer.sealed.0)?;
        let mut rest = &plain[..];
        let PidList { pids: Counted(mut members), expires } = PidList::decode(&mut rest)?;
        // Whoever saw the list before can tell who joined it last.
        require(
            rest == [1],
            Error::NoRing(
                "this vehicle is the newest on the list; ask again once others have joined",
            ),
        )?;
        require(now < expires, Error::NoRing("the list has expired; ask again"))?;
        members.sort_unstable();
        members.dedup();
        members.retain(|pid| *pid != own.pid);
        require(
            members.len() + 1 >= least,
            Error::NoRing("too few vehicles are on the list; ask again later"),
        )?;
        while members.len() >= most {
            members.swap_remove((rng.next_u64() % members.len() as u64) as usize);
        }
        members.push(own.pid);
        members.sort_unstable();

        // Pseudonyms that the module no longer has need no record.
        let held = self.module.pseudonyms().collect::<alloc::collections::BTreeSet<_>>();
        let used = &mut self.memory.used.0;
        used.retain(|it| it.epoch >= own.epoch || held.contains(it));
        used.insert(used.partition_point(|it| *it < own), own);
        self.memory.pending = None;
        self.memory.ring = Some(Ring { own, members: Counted(members), expires });
        Ok(())
    }

    /// The present ring, which is empty before the first.
    pub fn ring(&self) -> &[Pid] {
        self.memory.ring.as_ref().map_or(&[], |ring| &ring.members.0)
    }

    /// A whole message, signed as one of the present ring.
    pub fn sign(&self, profile: Profile, payload: &[u8], now: u64, rng: Rng) -> Result<Vec<u8>> {
        let epoch = self.module.parameters().epoch_length().epoch_at(now);
        let ring =
            self.memory.ring.as_ref().filter(|ring| now < ring.expires && ring.own.epoch == epoch);
        let ring =
            ring.ok_or(Error::NoRing("there is no current ring; ask a roadside unit for a list"))?;
        self.module.sign(
            ring.own,
            &Draft::new(profile, ring.own, now, &ring.members.0, payload),
            rng,
        )
    }
}
