//! Messages between vehicles that know only each other's licence plates.
//!
//! The authority can sign as any plate and read any warning. A signature does not show that the
//! vehicle is nearby.

mod channel;
mod number;
mod warning;

use alloc::string::ToString;
use alloc::vec::Vec;

pub use channel::{Call, Channel};
pub(crate) use number::Identity;
pub use number::Plate;
pub(crate) use warning::describe;
pub use warning::{MAX_PAYLOAD_LEN, Warning};

use crate::encoding::Counted;
use crate::error::require;
use crate::freshness::check_window;
use crate::ibe::bf;
use crate::{Curve, Encode, EpochLength, Error, Result, Rng, ibs};

/// The most epochs that one vehicle key covers.
pub const MAX_EPOCHS: u32 = 256;

encoded! {
    /// The issuer of all vehicles' keys.
    pub struct Authority<C> {
        pub(crate) epoch_length: EpochLength,
        signing: ibs::MasterKey<C>,
        encryption: bf::MasterKey<C>,
    }
}

encoded! {
    struct EpochKeys<C> { signing: ibs::IdentityKey<C>, decryption: bf::IdentityKey<C> }
}

encoded! {
    /// One plate's keys for consecutive epochs, with the public parameters.
    pub struct VehicleKey<C> {
        epoch_length: EpochLength,
        pub(crate) verification: ibs::PublicKey<C>,
        encryption: bf::PublicKey<C>,
        first: Identity,
        keys: Counted<EpochKeys<C>>,
    }
}

impl<C: Curve> Authority<C> {
    /// A new authority, with separate master keys for signing and for encryption.
    pub fn generate(epoch_length: EpochLength, rng: Rng) -> Self {
        let signing = ibs::MasterKey::generate(rng);
        let encryption = bf::MasterKey::generate(rng);
        Self { epoch_length, signing, encryption }
    }

    pub(crate) fn verification_key(&self) -> ibs::PublicKey<C> {
        self.signing.public_key()
    }

    /// Keys for `epochs` epochs, from the one that holds `now`. They cannot be revoked before they end.
    pub fn issue(&self, plate: &Plate, now: u64, epochs: u32) -> Result<VehicleKey<C>> {
        require(
            (1..=MAX_EPOCHS).contains(&epochs),
            Error::Invalid("a key covers 1 to 256 epochs"),
        )?;
        let first = self.epoch_length.epoch_at(now);
        let end =
            first.checked_add(epochs).ok_or(Error::Invalid("the time is past the last epoch"))?;
        let identity = |epoch| Identity { plate: plate.clone(), epoch };
        let keys = (first..end).map(|epoch| identity(epoch).bytes()).map(|identity| EpochKeys {
            signing: self.signing.extract(&identity),
            decryption: self.encryption.extract(&identity),
        });
        Ok(VehicleKey {
            epoch_length: self.epoch_length,
            verification: self.verification_key(),
            encryption: self.encryption.public_key(),
            first: identity(first),
            keys: Counted(keys.collect()),
        })
    }
}

impl<C: Curve> VehicleKey<C> {
    /// Whose keys these are.
    pub fn plate(&self) -> &Plate {
        &self.first.plate
    }

    /// The authority's key and the plate, which stay the same when the keys are issued again.
    pub fn public_name(&self) -> Vec<u8> {
        framed![self.verification, self.plate().to_string().as_str()].to_bytes()
    }

    /// The first instant at which they no longer work.
    pub fn expires(&self) -> u64 {
        self.epoch_length.end_of(self.last_epoch())
    }

    fn last_epoch(&self) -> u32 {
        self.first.epoch.saturating_add((self.keys.0.len() as u32).saturating_sub(1))
    }

    fn in_epoch(&self, epoch: u32) -> Result<(Identity, &EpochKeys<C>)> {
        let first = self.first.epoch;
        let last = self.last_epoch();
        let keys = epoch.checked_sub(first).and_then(|index| self.keys.0.get(index as usize));
        let keys = keys.ok_or(Error::NoKey { epoch, first, last })?;
        Ok((Identity { plate: self.plate().clone(), epoch }, keys))
    }

    /// `plate` in the epoch of `time`.
    fn identity_at(&self, plate: &Plate, time: u64) -> Identity {
        Identity { plate: plate.clone(), epoch: self.epoch_length.epoch_at(time) }
    }

    /// Signs ⟨purpose, sender, recipient, time, content⟩.
    fn sign(
        &self,
        purpose: &str,
        to: &[u8],
        time: u64,
        content: &[u8],
        rng: Rng,
    ) -> Result<Stamp<C>> {
        let (sender, keys) = self.in_epoch(self.epoch_length.epoch_at(time))?;
        let from = &sender.bytes()[..];
        let message = framed![purpose, from, to, time, content].to_bytes();
        let signature = keys.signing.sign(&self.verification, from, &message[..], rng);
        Ok(Stamp { sender, time, signature })
    }

    /// Checks the signature, the epoch and the time, and gives the signed message.
    fn check(
        &self,
        purpose: &str,
        to: &[u8],
        stamp: &Stamp<C>,
        content: &[u8],
        now: u64,
    ) -> Result<Vec<u8>> {
        let from = &stamp.sender.bytes()[..];
        let message = framed![purpose, from, to, stamp.time, content].to_bytes();
        self.verification.verify(from, &message[..], &stamp.signature)?;
        require(
            stamp.sender.plate.is_distinct(),
            Error::Malformed(
                "the sender's plate has a look-alike letter; its key must be issued again",
            ),
        )?;
        self.epoch_length.check(stamp.sender.epoch, stamp.time)?;
        check_window(stamp.time, now).map(|()| message)
    }
}

encoded! {
    /// Who signed what follows, and when.
    struct Stamp<C> { sender: Identity, time: u64, signature: ibs::Signature<C> }
}
