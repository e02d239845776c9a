//! A vehicle's keys, and the one interface to them.

use alloc::vec::Vec;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::signer::{Credential, Signer};
use super::{Draft, Parameters, Profile, Pseudonym, accountable, hsm, roadside_point};
use crate::batch::is_signature;
use crate::declassify::declassify;
use crate::encoding::Counted;
use crate::error::require;
use crate::secret::Nonces;
use crate::{Curve, Error, Name, Result, Rng};

/// Everything that a vehicle does with its keys. [`VehicleKeys`] does it in software.
pub trait SecurityModule<C: Curve> {
    /// The parameters that the keys belong to.
    fn parameters(&self) -> &Parameters<C>;

    /// The pseudonyms that it has keys for, in the order of their use.
    fn pseudonyms(&self) -> impl Iterator<Item = Pseudonym>;

    /// The value that one pseudonym shares with one roadside unit.
    fn shared_key(&self, own: Pseudonym, roadside: &Name) -> Result<Zeroizing<C::Gt>>;

    /// The whole message, signed by a member of its ring.
    fn sign(&self, own: Pseudonym, draft: &Draft, rng: Rng) -> Result<Vec<u8>>;
}

encoded! {
    /// A vehicle's pseudonyms and their keys, with the public parameters.
    pub struct VehicleKeys<C> { pub(super) parameters: Parameters<C>, pub(super) credentials: Counted<Credential<C>> }
}

impl<C: Curve> VehicleKeys<C> {
    /// The key is checked against the parameters by [`SecurityModule::shared_key`], before its first use.
    fn credential(&self, own: Pseudonym) -> Result<&Credential<C>> {
        let is_own = |it: &&Credential<C>| {
            it.pseudonym.epoch == own.epoch && declassify(it.pseudonym.pid.ct_eq(&own.pid))
        };
        self.credentials
            .0
            .iter()
            .find(is_own)
            .ok_or(Error::NoRing("the ring's pseudonym has no key here"))
    }
}

impl<C: Curve> SecurityModule<C> for VehicleKeys<C> {
    fn parameters(&self) -> &Parameters<C> {
        &self.parameters
    }

    fn pseudonyms(&self) -> impl Iterator<Item = Pseudonym> {
        self.credentials.0.iter().map(|it| it.pseudonym)
    }

    fn shared_key(&self, own: Pseudonym, roadside: &Name) -> Result<Zeroizing<C::Gt>> {
        let key = &self.credential(own)?.key;
        let is_right = is_signature::<C>(**key, own.point::<C>(), self.parameters.trc.master_g2);
        require(is_right, Error::BadProof("the pseudonym's key"))?;
        Ok(C::pair(&[(**key, roadside_point::<C>(own.epoch, roadside))]).into())
    }

    fn sign(&self, own: Pseudonym, draft: &Draft, rng: Rng) -> Result<Vec<u8>> {
        let signer = Signer::new(&self.parameters, self.credential(own)?, draft)?;
        let nonces = &mut Nonces::new::<C>("RING", framed![signer.key, signer.context], rng);
        Ok(draft.with_signature(&match draft.profile {
            Profile::A => accountable::sign(&signer, nonces),
            Profile::H => hsm::sign(&signer, nonces),
        }))
    }
}
