//! Enrolling stations, and filling their wallets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wayseal::Time;

use super::Pki;
use crate::authority::certifiers::Intermediate;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::pseudonym::PseudonymCa;
use crate::wallet::Owner;
use crate::{Error, Order, Result, Rng, Wallet};
use wayseal_store::database;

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
        Owner::generate(name, pki.profile(), pki.pseudonym_ca_certificate()?, rng).save(path, force)
    }
}

impl Pki {
    /// Enrols each wallet's vehicle if it is new, has its certificates issued, and stores them in
    /// the wallet. The vehicles' requests are shuffled together. A name is enrolled for the kind of
    /// certificate that it first asks for, and gets no other.
    ///
    /// Weeks that were issued before are downloaded again, so repeating an interrupted call completes it.
    pub fn provision(&self, wallets: &[Wallet], order: Order, rng: Rng) -> Result<()> {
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
        order: Order,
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
                let authority = self.pseudonym_ca_certificate()?;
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
        match registration.enrolment(&owner.name)? {
            Some(old) if old.revoked_from.is_none() && old.key()? != owner.enrolment_key() => {
                self.revoke_from(&owner.name, self.week_in_use(now)?, rng)?;
                registration.retire(&owner.name)?;
                self.renew(now, rng)
            }
            _ => Ok(()),
        }
    }

    fn issue<'o>(
        &self,
        owners: impl Iterator<Item = &'o Owner>,
        order: Order,
        rng: Rng,
    ) -> Result<()> {
        let registration = self.registration();
        let linkage = LinkageAuthority::load_both(&self.db, self.first_week)?;
        let mut requests = Vec::new();
        for owner in owners {
            let enrolment = self.enrol(owner, order, &linkage, rng)?;
            requests.push(registration.authenticate(&owner.request(&enrolment, order, rng)?)?);
        }
        let ca = PseudonymCa::load(&self.db, self.profile)?;
        // The week is in every certificate anyway, so shuffling across weeks would hide nothing.
        for i in order.first_week..order.first_week.saturating_add(order.weeks) {
            let mut pending = Vec::new();
            for (vehicle, request) in &requests {
                pending.extend(registration.expand(vehicle, request, i, &linkage, rng)?);
            }
            registration.forward(pending, &ca, rng)?;
        }
        Ok(())
    }

    fn deliver(&self, wallet: &Wallet, order: Order, rng: Rng) -> Result<()> {
        wallet.receive(&self.registration().responses(wallet.name(), order)?, rng)
    }

    fn enrol(
        &self,
        owner: &Owner,
        order: Order,
        linkage: &[LinkageAuthority; 2],
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let registration = self.registration();
        let key = owner.enrolment_key();
        let vehicle = owner.name.clone();
        if registration.is_retired(&vehicle, &key)? {
            return Err(Error::Revoked { vehicle });
        }
        match registration.enrolment(&vehicle)? {
            Some(old) if old.revoked_from.is_some() => Err(Error::Revoked { vehicle }),
            Some(old) if old.key()? == key => Ok(old.certificate),
            Some(_) => Err(Error::AlreadyEnrolled { vehicle }),
            None => {
                let enrolment = Intermediate::load(&self.db, self.profile)?.enrol(&key, rng)?;
                let chains = [linkage[0].start_chain(rng)?, linkage[1].start_chain(rng)?];
                registration.register(&vehicle, &enrolment, order.kind, chains)?;
                Ok(enrolment)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use wayseal::ec::rand_core::SeedableRng;

    use super::*;
    use crate::{Kind, Profile, Settings, week_of};

    #[test]
    fn requests_and_downloads_are_checked() {
        let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
        let start = Time::from_time32(700_000_000);
        let order = Order { kind: Kind::Pseudonym, first_week: week_of(start).unwrap(), weeks: 1 };
        for profile in [Profile::Us, Profile::Eu] {
            let pki = Pki::create(None, false, &Settings::new(profile, start), rng).unwrap();
            let wallets =
                ["a", "b"].map(|name| Wallet::create(None, false, name, &pki, rng).unwrap());
            pki.provision(&wallets, order, rng).unwrap();
            let registration = pki.registration();
            let enrolment = registration.enrolment("a").unwrap().unwrap().certificate;
            let mut authenticate = |wallet: &Wallet| {
                registration.authenticate(&wallet.owner.request(&enrolment, order, rng).unwrap())
            };
            assert!(authenticate(&wallets[0]).is_ok_and(|(vehicle, _)| vehicle == "a"));
            assert!(matches!(authenticate(&wallets[1]), Err(Error::BadRequest)));

            // What the registration authority keeps does not hold the certificates in the clear.
            let mut responses = registration.responses("a", order).unwrap();
            let certificate = wallets[0].held().unwrap().remove(0).certificate;
            assert!(
                !responses[0]
                    .spdu
                    .windows(32)
                    .any(|it| it == &certificate[certificate.len() - 32..])
            );
            responses[7].spdu = registration.responses("b", order).unwrap().remove(7).spdu;
            assert!(matches!(
                wallets[0].receive(&responses, rng),
                Err(Error::BadResponse { j: 7, .. })
            ));
            responses[3].spdu[20] ^= 1;
            assert!(matches!(
                wallets[0].receive(&responses, rng),
                Err(Error::BadResponse { j: 3, .. })
            ));
        }
    }
}
