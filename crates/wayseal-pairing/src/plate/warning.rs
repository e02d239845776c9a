//! Warnings, to one plate or to all.

use alloc::vec;
use alloc::vec::Vec;

use super::{Plate, Stamp, VehicleKey};
use crate::aead::{self, ONCE};
use crate::error::limit;
use crate::fact::{Fact, Facts};
use crate::freshness::WINDOW;
use crate::ibe::bf::{Ciphertext, identity_point};
use crate::{Curve, Decode, Encode, Error, ReplayCache, Result, Rng, hash};

/// The longest payload of a warning, or of a channel's record.
pub const MAX_PAYLOAD_LEN: usize = 1 << 20;

const ADDRESSED: u8 = 1;
const BROADCAST: u8 = 2;
const PURPOSE: &str = "WARN";

/// A warning that passed every check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Who signed it.
    pub sender: Plate,
    /// When.
    pub time: u64,
    /// Whether it went to everyone, in the clear.
    pub is_broadcast: bool,
    /// What it says.
    pub payload: Vec<u8>,
}

impl<C: Curve> VehicleKey<C> {
    /// A warning that only `to` can read, or else a broadcast, which reveals the sender's plate.
    pub fn send(&self, to: Option<&Plate>, payload: &[u8], now: u64, rng: Rng) -> Result<Vec<u8>> {
        limit("a payload", payload.len(), MAX_PAYLOAD_LEN)?;
        let recipient = to.map(|plate| self.identity_at(plate, now).bytes()).unwrap_or_default();
        let inner = joined![self.sign(PURPOSE, &recipient, now, payload, rng)?, payload].to_bytes();
        if to.is_none() {
            return Ok(joined![BROADCAST, &inner[..]].to_bytes());
        }
        // The signature in `inner` is itself hedged, and unknown to all but the recipient.
        let (key, ciphertext) = self.encryption.encapsulate_to(
            &recipient,
            identity_point::<C>(&recipient),
            &&inner[..],
            rng,
        );
        let head = joined![ADDRESSED, ciphertext].to_bytes();
        Ok([&head[..], &aead::seal(&key, ONCE, &head, &inner)?].concat())
    }

    /// Checks the signature, the epoch, the time and `seen`, and only then gives the payload.
    pub fn receive(&self, warning: &[u8], now: u64, seen: &mut ReplayCache) -> Result<Warning> {
        let (recipient, inner) = match warning.split_first() {
            Some((&BROADCAST, inner)) => (Vec::new(), inner.to_vec()),
            Some((&ADDRESSED, _)) => self.decrypt(warning, now)?,
            _ => return Err(Error::Malformed("this is not a plate warning")),
        };
        let mut payload = &inner[..];
        let stamp = Stamp::decode(&mut payload)?;
        limit("a payload", payload.len(), MAX_PAYLOAD_LEN)?;
        let message = self.check(PURPOSE, &recipient, &stamp, payload, now)?;
        seen.admit(stamp.time, hash::bytes::<C, 32>("PLATE-SEEN", &message[..]), now)?;
        let sender = stamp.sender.plate;
        let is_broadcast = recipient.is_empty();
        Ok(Warning { sender, time: stamp.time, is_broadcast, payload: payload.to_vec() })
    }

    /// Our identity that it went to, and the plaintext. A fresh warning is from an epoch within the
    /// window; the nearest key is tried too, so that a late one is called stale.
    fn decrypt(&self, warning: &[u8], now: u64) -> Result<(Vec<u8>, Vec<u8>)> {
        let mut sealed = &warning[1..];
        let ciphertext = Ciphertext::<C>::decode(&mut sealed).or(Err(Error::Undecryptable))?;
        let head = &warning[..warning.len() - sealed.len()];
        let [earliest, latest] =
            [now.saturating_sub(WINDOW), now.saturating_add(WINDOW)].map(|time| {
                self.epoch_length.epoch_at(time).clamp(self.first.epoch, self.last_epoch())
            });
        let mut attempts = (earliest..=latest).map(|epoch| {
            let (identity, keys) = self.in_epoch(epoch)?;
            let identity = identity.bytes();
            let key = keys.decryption.decapsulate(&self.encryption, &identity, &ciphertext)?;
            aead::open(&key, ONCE, head, sealed).map(|inner| (identity, inner))
        });
        attempts.find_map(Result::ok).ok_or_else(|| {
            self.in_epoch(self.epoch_length.epoch_at(now)).err().unwrap_or(Error::Undecryptable)
        })
    }
}

/// What can be read without a key, if `bytes` has the form of a warning.
pub(crate) fn describe<C: Curve>(bytes: &[u8]) -> Option<Facts> {
    let (&kind, mut rest) = bytes.split_first()?;
    if kind == ADDRESSED {
        return Ciphertext::<C>::decode(&mut rest)
            .ok()
            .map(|_| vec![("content", Fact::text("encrypted"))]);
    }
    let Stamp { sender, time, .. } =
        Stamp::<C>::decode(&mut rest).ok().filter(|_| kind == BROADCAST)?;
    Some(vec![
        ("content", Fact::text("broadcast")),
        ("sender", Fact::text(sender.plate)),
        ("time", Fact::Time(time)),
        ("payload", Fact::Bytes(rest.to_vec())),
    ])
}
