//! Roadside units, which hand out lists of the pids that have lately proved their keys.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Parameters, Pid, Pseudonym, RevocationList};
use crate::aead::{self, ONCE};
use crate::declassify::declassify;
use crate::encoding::Counted;
use crate::error::require;
use crate::freshness::check_window;
use crate::ibe::{SharedKey, bf};
use crate::{Curve, Decode, Encode, Error, Name, Result, Rng, hash, random};

/// How long a pid stays on a list, and how long a ring that is drawn from one lasts: an hour.
const LIFETIME: u64 = 3_600_000_000;
const MAX_LISTED: usize = 256;

encoded! {
    /// A roadside unit's keys for consecutive epochs, with the public parameters.
    pub struct RoadsideKeys<C> {
        pub(super) parameters: Parameters<C>,
        pub(crate) name: Name,
        pub(crate) first_epoch: u32,
        pub(crate) keys: Counted<bf::IdentityKey<C>>,
    }
}

encoded! {
    /// A vehicle's request for a list. Only the roadside unit can read its pid.
    pub struct Request<C> { pub(crate) epoch: u32, pub(super) ciphertext: bf::Ciphertext<C>, pub(super) sealed: Counted<u8> }
}

encoded! {
    /// A list, encrypted to the vehicle that asked.
    pub struct Answer<C> { pub(super) nonce: [u8; 12], pub(super) sealed: Counted<u8>, curve: PhantomData<C> }
}

encoded! {
    /// Inside a request.
    pub(super) struct Claim { pub(super) pseudonym: Pseudonym, pub(super) time: u64, pub(super) proof: [u8; 16] }
}

encoded! {
    /// Inside an answer. One byte follows, which says whether another pid joined after the asker's.
    pub(super) struct PidList { pub(super) pids: Counted<Pid>, pub(super) expires: u64 }
}

/// What both ends of one request know.
pub(super) struct Exchange<'a, C: Curve> {
    pub(super) key: &'a SharedKey,
    pub(super) shared: &'a C::Gt,
    pub(super) pseudonym: Pseudonym,
    pub(super) roadside: &'a Name,
}

pub(super) fn identity(epoch: u32, name: &Name) -> Vec<u8> {
    framed![epoch, name.as_str()].to_bytes()
}

impl<C: Curve> Exchange<'_, C> {
    pub(super) fn proof(&self, time: u64) -> [u8; 16] {
        let Pseudonym { epoch, pid } = self.pseudonym;
        hash::bytes::<C, 16>(
            "RING-REQ",
            framed![self.key, self.shared, epoch, pid, self.roadside.as_str(), time],
        )
    }

    pub(super) fn list_key(&self) -> SharedKey {
        let Pseudonym { epoch, pid } = self.pseudonym;
        hash::key::<C>(
            "RING-LIST",
            framed![self.key, self.shared, epoch, pid, self.roadside.as_str()],
        )
    }
}

encoded! {
    struct Visit { pseudonym: Pseudonym, time: u64 }
}

encoded! {
    /// What a roadside unit must remember across restarts.
    #[derive(Default)]
    pub struct RoadsideMemory { newest_list: u64, visits: Counted<Visit> }
}

/// A roadside unit. It learns who asks, and chooses the decoys.
pub struct Roadside<C: Curve> {
    keys: RoadsideKeys<C>,
    /// Keep it beside the keys.
    pub memory: RoadsideMemory,
    /// For the listed pids, which saves a pairing when one asks again.
    shared: BTreeMap<Pseudonym, Zeroizing<C::Gt>>,
}

impl<C: Curve> Roadside<C> {
    /// A unit that has seen nobody.
    pub fn new(keys: RoadsideKeys<C>) -> Self {
        Self { keys, memory: RoadsideMemory::default(), shared: BTreeMap::new() }
    }

    /// The parameters that its keys belong to.
    pub fn parameters(&self) -> &Parameters<C> {
        &self.keys.parameters
    }

    /// Checks a request, lists its pid, and answers. `revoked` may be no older than any before it.
    pub fn answer(
        &mut self,
        request: &Request<C>,
        revoked: &RevocationList,
        now: u64,
        rng: Rng,
    ) -> Result<Answer<C>> {
        revoked.check_follows(self.memory.newest_list)?;
        self.memory.newest_list = revoked.number();
        let (pseudonym, key, shared) = self.authenticate(request, now)?;
        require(!revoked.names(&pseudonym.pid), Error::Revoked("the pseudonym"))?;
        let list_key =
            Exchange::<C> { key: &key, shared: &shared, pseudonym, roadside: &self.keys.name }
                .list_key();

        revoked.check_covers(&self.keys.parameters, pseudonym.epoch, now)?;

        // They stay in the order in which they joined.
        let visits = &mut self.memory.visits.0;
        visits.retain(|it| {
            now.saturating_sub(it.time) < LIFETIME && !revoked.names(&it.pseudonym.pid)
        });
        match visits.iter_mut().find(|it| it.pseudonym == pseudonym) {
            Some(visit) => visit.time = now,
            None => visits.push(Visit { pseudonym, time: now }),
        }
        visits.drain(..visits.len().saturating_sub(MAX_LISTED));
        self.shared.insert(pseudonym, shared);
        self.shared.retain(|known, _| visits.iter().any(|it| it.pseudonym == *known));

        // Sorted, so that the list does not tell who came when.
        let mut pids: Vec<_> = visits
            .iter()
            .filter(|it| it.pseudonym.epoch == pseudonym.epoch)
            .map(|it| it.pseudonym.pid)
            .collect();
        let has_later_member = pids.last() != Some(&pseudonym.pid);
        pids.sort_unstable();
        let expires = now
            .saturating_add(LIFETIME)
            .min(self.parameters().epoch_length().end_of(pseudonym.epoch));
        let nonce = random(rng);
        let plain = joined![PidList { pids: Counted(pids), expires }, u8::from(has_later_member)]
            .to_bytes();
        let sealed = aead::seal(&list_key, nonce, &[], &plain)?;
        Ok(Answer { nonce, sealed: Counted(sealed), curve: PhantomData })
    }

    fn authenticate(
        &self,
        request: &Request<C>,
        now: u64,
    ) -> Result<(Pseudonym, SharedKey, Zeroizing<C::Gt>)> {
        let RoadsideKeys { parameters, name, first_epoch: first, keys } = &self.keys;
        let epoch = request.epoch;
        let last = first.saturating_add((keys.0.len() as u32).saturating_sub(1));
        let own = epoch.checked_sub(*first).and_then(|index| keys.0.get(index as usize));
        let own = own.ok_or(Error::NoKey { epoch, first: *first, last })?;
        let key = own.decapsulate(
            &bf::PublicKey { point: parameters.trc.master_g1 },
            &identity(epoch, name),
            &request.ciphertext,
        )?;
        let Claim { pseudonym, time, proof } =
            Claim::from_bytes(&aead::open(&key, ONCE, &[], &request.sealed.0)?)?;
        parameters.epoch_length().check(epoch, time)?;
        parameters.epoch_length().check(pseudonym.epoch, time)?;
        check_window(time, now)?;
        let cached = self.shared.get(&pseudonym).cloned();
        let shared =
            cached.unwrap_or_else(|| C::pair(&[(pseudonym.point::<C>(), *own.point)]).into());
        let expected =
            Exchange::<C> { key: &key, shared: &shared, pseudonym, roadside: name }.proof(time);
        require(declassify(expected.ct_eq(&proof)), Error::BadProof("the request"))?;
        Ok((pseudonym, key, shared))
    }
}
