//! Enrolling stations, and filling their wallets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wayseal::Time;
use wayseal::ec::PublicKey;
use wayseal_store::database;

use super::Pki;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::pseudonym::PseudonymCa;
use crate::authority::registration::{Batch, Vehicle};
use crate::download::certificate_in_plain;
use crate::wallet::Owner;
use crate::{
    BatchId, Error, Keys, Kind, Order, Period, Profile, Request, Result, Rng, Role, Wallet,
};

/// A wallet's application keys have other butterfly indices than its pseudonyms would.
const FIRST_APPLICATION_INDEX: u32 = 256;

/// Moves a file out of the way, to a name that is free.
fn set_aside(path: &Path) -> Result<()> {
    let mut names = (1..).map(|number| path.with_added_extension(format!("old-{number}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    Ok(std::fs::rename(path, free)?)
}

impl Wallet {
    /// New secrets for a station of `pki`, in the file `path`, or without one in memory. Only
    /// `force` replaces a file.
    pub fn create(
        path: Option<&Path>,
        force: bool,
        name: &str,
        pki: &Pki,
        rng: Rng,
    ) -> Result<Self> {
        Owner::generate(name, pki.profile(), pki.home().certificate_of(Role::Issuer)?, rng)
            .save(path, force)
    }
}

impl Pki {
    /// Enrols each wallet's vehicle if it is new, has its certificates issued, and stores them in
    /// the wallet. The vehicles' requests are shuffled together. A name is enrolled for the kind of
    /// certificate that it first asks for, and gets no other.
    ///
    /// Weeks that were issued before are downloaded again, so repeating an interrupted call completes it.
    pub fn provision(&self, wallets: &[Wallet], order: &Order, rng: Rng) -> Result<()> {
        for wallet in wallets {
            if !self.is_home_of(wallet)? {
                return Err(Error::Invalid("a wallet belongs to another PKI"));
            }
        }
        let owners = wallets.iter().map(|wallet| &wallet.owner);
        database::transaction(&self.db, || self.issue(owners, order, rng))?;
        wallets.iter().try_for_each(|wallet| self.deliver(wallet, order, rng))
    }

    /// Where [`Self::provision_files`] keeps a vehicle's wallet, in a PKI's folder.
    pub fn wallet_path(folder: &Path, vehicle: &str) -> PathBuf {
        folder.join("wallets").join(format!("{vehicle}.wallet"))
    }

    /// As [`Self::provision`], for the wallets in a PKI's `folder`. It makes those that are missing,
    /// once nothing is left to refuse.
    ///
    /// With `replace_at`, a file that is not the vehicle's wallet is set aside, and a name whose
    /// wallet is lost is enrolled again. The lost wallet is revoked from that time.
    pub fn provision_files(
        &self,
        folder: &Path,
        vehicles: &BTreeSet<&str>,
        order: &Order,
        replace_at: Option<Time>,
        rng: Rng,
    ) -> Result<()> {
        if vehicles.iter().any(|name| name.contains(['/', '\\'])) {
            return Err(Error::Invalid("a vehicle's name is also its wallet's, and has no slash"));
        }
        let path_of = |name| Self::wallet_path(folder, name);
        database::transaction(&self.db, || {
            let mut owners = Vec::new();
            for &name in vehicles {
                let found = self.owner_in(&path_of(name), name, replace_at.is_some())?;
                let is_new = found.is_none();
                let authority = self.home().certificate_of(Role::Issuer)?;
                let owner =
                    found.unwrap_or_else(|| Owner::generate(name, self.profile, authority, rng));
                replace_at.map_or(Ok(()), |now| self.retire_if_lost(&owner, now, rng))?;
                owners.push((owner, is_new));
            }
            self.issue(owners.iter().map(|(owner, _)| owner), order, rng)?;
            // Before the enrolment is committed, so that a kill cannot lose its secrets.
            for (owner, _) in owners.iter().filter(|(_, is_new)| *is_new) {
                let path = Self::wallet_path(folder, &owner.name);
                if path.exists() {
                    set_aside(&path)?;
                }
                owner.save(Some(&path), false)?;
            }
            Result::Ok(())
        })?;
        vehicles
            .iter()
            .try_for_each(|name| self.deliver(&Wallet::open(&path_of(name))?, order, rng))
    }

    /// `None` if the vehicle needs a new wallet.
    fn owner_in(&self, path: &Path, name: &str, may_replace: bool) -> Result<Option<Owner>> {
        if !path.try_exists()? {
            return Ok(None);
        }
        match Wallet::open(path) {
            Ok(wallet) if wallet.name() == name && self.is_home_of(&wallet)? => {
                Ok(Some(wallet.owner))
            }
            // It may be the right wallet, which must not be taken for lost.
            Err(error @ (Error::Io(_) | Error::Store(wayseal_store::Error::Version { .. }))) => {
                Err(error)
            }
            _ if may_replace => Ok(None),
            _ => Err(Error::NotItsWallet(path.into())),
        }
    }

    fn retire_if_lost(&self, owner: &Owner, now: Time, rng: Rng) -> Result<()> {
        let registration = self.registration();
        match registration.vehicle(&owner.name)? {
            Some(old)
                if old.revoked_from.is_none()
                    && old.key().is_some_and(|key| key != owner.enrolment_key()) =>
            {
                self.revoke_from(&owner.name, self.week_in_use(now)?, rng)?;
                registration.retire(&owner.name)?;
                self.renew(now, rng)
            }
            _ => Ok(()),
        }
    }

    /// Certifies a key that stays with its device, once for each week. The certificates are
    /// explicit, so the device needs nothing else from the PKI.
    pub fn certify(
        &self,
        vehicle: &str,
        key: &PublicKey,
        order: &Order,
        rng: Rng,
    ) -> Result<Vec<Vec<u8>>> {
        let request = Request {
            keys: Keys::Single { signing: *key, encryption: None, response: None },
            terms: order.terms.completed(self.profile, order.kind),
            is_implicit: false,
        };
        let id = BatchId::of(&[&request.batch().0, &order.batch(self.profile).0]);
        let batch = Batch { vehicle, id, kind: order.kind, request: &request, first_index: 0 };
        let periods = order.periods(self.calendar, self.profile)?;
        self.atomically(|| {
            if self.admitted(vehicle, order.kind)?.is_none() {
                self.add_vehicle(vehicle, None, order.kind, rng)?;
            }
            self.issue_batches(std::slice::from_ref(&batch), &periods, rng)?;
            let certificate = |period: &Period| {
                let response = self.registration().responses(vehicle, &batch.id, period.i)?.pop();
                response
                    .and_then(|it| certificate_in_plain(&it.spdu))
                    .ok_or(Error::Invalid("the store has a damaged response"))
            };
            periods.iter().map(certificate).collect()
        })
    }

    fn issue<'o>(
        &self,
        owners: impl Iterator<Item = &'o Owner>,
        order: &Order,
        rng: Rng,
    ) -> Result<()> {
        let id = order.batch(self.profile);
        let mut requests = Vec::new();
        for owner in owners {
            self.enrol(owner, order.kind, rng)?;
            let request = Request {
                keys: owner.seeds_for(&id).public_keys(),
                terms: order.terms.completed(self.profile, order.kind),
                is_implicit: self.profile == Profile::Us,
            };
            requests.push((&owner.name, request));
        }
        let kind = order.kind;
        let first_index = if kind == Kind::Application { FIRST_APPLICATION_INDEX } else { 0 };
        let batches = requests.iter().map(|(vehicle, request)| Batch {
            vehicle,
            id: id.clone(),
            kind,
            request,
            first_index,
        });
        self.issue_batches(
            &Vec::from_iter(batches),
            &order.periods(self.calendar, self.profile)?,
            rng,
        )
    }

    pub(super) fn issue_batches(
        &self,
        batches: &[Batch],
        periods: &[Period],
        rng: Rng,
    ) -> Result<()> {
        let registration = self.registration();
        let linkage = LinkageAuthority::load_both(&self.db, self.first_week)?;
        let ca = PseudonymCa::load(self.home())?;
        batches.iter().try_for_each(|it| ca.check_permits(&it.request.terms.permits))?;
        // The week is in every certificate anyway, so shuffling across weeks would hide nothing.
        for &period in periods {
            let mut pending = Vec::new();
            for batch in batches {
                pending.extend(registration.expand(batch, period, &linkage, rng)?);
            }
            registration.forward(pending, &ca, rng)?;
        }
        Ok(())
    }

    fn deliver(&self, wallet: &Wallet, order: &Order, rng: Rng) -> Result<()> {
        let batch = order.batch(self.profile);
        let mut responses = Vec::new();
        for period in order.periods(self.calendar, self.profile)? {
            responses.extend(self.registration().responses(wallet.name(), &batch, period.i)?);
        }
        wallet.receive(&batch, &responses, rng)
    }

    /// The record of a name that may have `kind`, or `None` if the name is new.
    pub(super) fn admitted(&self, name: &str, kind: Kind) -> Result<Option<Vehicle>> {
        match self.registration().vehicle(name)? {
            Some(old) if old.revoked_from.is_some() => Err(Error::Revoked { vehicle: name.into() }),
            Some(old) if old.role != kind => {
                Err(Error::OtherRole { vehicle: name.into(), role: old.role })
            }
            found => Ok(found),
        }
    }

    pub(super) fn add_vehicle(
        &self,
        name: &str,
        enrolment: Option<&[u8]>,
        kind: Kind,
        rng: Rng,
    ) -> Result<()> {
        let [first, second] = LinkageAuthority::load_both(&self.db, self.first_week)?;
        let chains = [first.start_chain(rng)?, second.start_chain(rng)?];
        self.registration().add(name, enrolment, kind, chains)
    }

    fn enrol(&self, owner: &Owner, kind: Kind, rng: Rng) -> Result<()> {
        let key = owner.enrolment_key();
        let vehicle = owner.name.clone();
        if self.registration().is_retired(&vehicle, &key)? {
            return Err(Error::Revoked { vehicle });
        }
        match self.admitted(&vehicle, kind)? {
            Some(old) if old.key() == Some(key) => Ok(()),
            Some(old) if old.enrolment.is_none() => Err(Error::Registered { vehicle }),
            Some(_) => Err(Error::AlreadyEnrolled { vehicle }),
            None => self.add_vehicle(
                &vehicle,
                Some(&self.enrolment().enrol_wallet(&key, rng)?),
                kind,
                rng,
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use wayseal::ec::rand_core::SeedableRng;

    use super::*;
    use crate::Settings;

    #[test]
    fn downloads_are_checked() {
        let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
        let start = Time::from_time32(700_000_000);
        let usual = BatchId::default();
        for profile in [Profile::Us, Profile::Eu] {
            let pki = Pki::create(None, false, &Settings::new(profile, start), rng).unwrap();
            let wallets =
                ["a", "b"].map(|name| Wallet::create(None, false, name, &pki, rng).unwrap());
            pki.provision(&wallets, &Order::new(Kind::Pseudonym, start, 1), rng).unwrap();
            let week = pki.calendar.week_of(start).unwrap();
            let responses_of = |name| pki.registration().responses(name, &usual, week).unwrap();

            // What the registration authority keeps does not hold the certificates in the clear.
            let mut responses = responses_of("a");
            let certificate = wallets[0].held().unwrap().remove(0).certificate;
            assert!(
                !responses[0]
                    .spdu
                    .windows(32)
                    .any(|it| it == &certificate[certificate.len() - 32..])
            );
            responses[7].spdu = responses_of("b").remove(7).spdu;
            assert!(matches!(
                wallets[0].receive(&usual, &responses, rng),
                Err(Error::BadResponse { j: 7, .. })
            ));
            responses[3].spdu[20] ^= 1;
            assert!(matches!(
                wallets[0].receive(&usual, &responses, rng),
                Err(Error::BadResponse { j: 3, .. })
            ));
        }
    }
}
