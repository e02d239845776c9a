//! The two authorities, and the keys that the regulation centre issues.

use alloc::vec::Vec;
use core::ops::Range;

use super::module::VehicleKeys;
use super::parameters::{LEA, Offer, Parameters, TRC, TracingKey};
use super::revocation::SignedList;
use super::roadside::RoadsideKeys;
use super::signer::Credential;
use super::{Pid, Pseudonym, roadside_point};
use crate::curve::Point;
use crate::encoding::Counted;
use crate::error::require;
use crate::ibe::bf;
use crate::secret::{Secret, draw};
use crate::{Curve, EpochLength, Error, Name, Result, Rng, bls, random};

encoded! {
    /// The regulation centre. It knows every key, so it can sign as any vehicle, but it cannot
    /// trace alone.
    pub struct Trc<C> {
        pub(super) master: Secret<C>,
        pub(super) tracing: Secret<C>,
        pub(super) list_key: bls::SecretKey<C>,
    }
}

encoded! {
    /// Law enforcement, without whose share nothing is traced.
    pub struct Lea<C> { pub(super) tracing: Secret<C> }
}

const FOREIGN: Error = Error::BadProof("this authority's part in the parameters");

impl<C: Curve> Trc<C> {
    /// New keys.
    pub fn generate(rng: Rng) -> Self {
        Self { master: draw(rng), tracing: draw(rng), list_key: bls::SecretKey::generate(rng) }
    }

    /// What [`Lea::join`] completes.
    pub fn offer(&self, name: &Name, epoch_length: EpochLength, rng: Rng) -> Offer<C> {
        let master_g1 = C::G1::generator() * *self.master;
        Offer {
            name: name.clone(),
            epoch_length,
            master_g1,
            master_g2: C::G2::generator() * *self.master,
            list_key: self.list_key.public_key(),
            tracing: TracingKey::new(TRC, master_g1, &self.tracing, rng),
        }
    }

    pub(super) fn check(&self, parameters: &Parameters<C>) -> Result {
        let own = [&self.master, &self.tracing].map(|secret| C::G1::generator() * **secret);
        require(own == [parameters.trc.master_g1, parameters.trc.tracing.point], FOREIGN)
    }

    pub(super) fn key_of(&self, pseudonym: Pseudonym) -> Credential<C> {
        Credential { pseudonym, key: (pseudonym.point::<C>() * *self.master).into() }
    }

    /// `count` new pseudonyms for each epoch. The caller records whose they are.
    pub fn issue(
        &self,
        parameters: &Parameters<C>,
        epochs: Range<u32>,
        count: u32,
        rng: Rng,
    ) -> Result<VehicleKeys<C>> {
        self.check(parameters)?;
        let mut credentials = Vec::with_capacity(epochs.len().saturating_mul(count as usize));
        for epoch in epochs {
            credentials
                .extend((0..count).map(|_| self.key_of(Pseudonym { epoch, pid: random(rng) })));
        }
        Ok(VehicleKeys { parameters: parameters.clone(), credentials: Counted(credentials) })
    }

    /// Signs a revocation list. Each must have a higher number than the last, unless it has the same
    /// pids.
    pub fn revoke(
        &self,
        parameters: &Parameters<C>,
        number: u64,
        now: u64,
        pids: Vec<Pid>,
    ) -> SignedList<C> {
        SignedList::sign(&self.list_key, parameters, number, now, pids)
    }

    /// A roadside unit's keys.
    pub fn issue_roadside(
        &self,
        parameters: &Parameters<C>,
        name: &Name,
        epochs: Range<u32>,
    ) -> Result<RoadsideKeys<C>> {
        self.check(parameters)?;
        let key = |epoch| bf::IdentityKey {
            point: (roadside_point::<C>(epoch, name) * *self.master).into(),
        };
        let first_epoch = epochs.start;
        let keys = Counted(epochs.map(key).collect());
        Ok(RoadsideKeys { parameters: parameters.clone(), name: name.clone(), first_epoch, keys })
    }
}

impl<C: Curve> Lea<C> {
    /// Checks the regulation centre's offer, draws a key, and completes the parameters.
    pub fn join(offer: &Offer<C>, rng: Rng) -> Result<(Self, Parameters<C>)> {
        let tracing = draw(rng);
        let public = TracingKey::new(LEA, offer.master_g1, &tracing, rng);
        Ok((Self { tracing }, Parameters::new(offer.clone(), public)?))
    }

    pub(super) fn check(&self, parameters: &Parameters<C>) -> Result {
        require(C::G1::generator() * *self.tracing == parameters.lea.point, FOREIGN)
    }
}

impl<C: Curve> Parameters<C> {
    /// The regulation centre's half, which it compares with what it offered.
    pub fn offer(&self) -> &Offer<C> {
        &self.trc
    }
}
