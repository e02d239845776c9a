//! A message on the wire: profile, epoch, time, the ring's size, its pids, the signature, the payload.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::{Parameters, Pid, Profile, Pseudonym};
use crate::curve::Element;
use crate::encoding::take;
use crate::error::{limit, require};
use crate::hash::{self, Framed};
use crate::{Curve, Decode, Error, Result};

/// How many pids a ring may have.
pub const RING_SIZES: RangeInclusive<usize> = 2..=16;
/// The longest payload.
pub const MAX_PAYLOAD_LEN: usize = 1 << 16;

impl Profile {
    /// The bytes of a signature for a ring of `size`.
    pub fn signature_len<C: Curve>(self, size: usize) -> usize {
        match self {
            Self::A => 3 * C::G1::LEN + 48 * size,
            Self::H => (2 + size) * C::G1::LEN + 16,
        }
    }
}

impl core::str::FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "a" | "A" => Ok(Self::A),
            "h" | "H" => Ok(Self::H),
            _ => Err(Error::Invalid("the profiles are A and H")),
        }
    }
}

/// What is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draft<'a> {
    /// The kind of signature.
    pub profile: Profile,
    /// The epoch of all pids.
    pub epoch: u32,
    /// When it was made.
    pub time: u64,
    /// The ring, in ascending order.
    pub ring: &'a [Pid],
    /// What it says.
    pub payload: &'a [u8],
}

/// What a message says about itself. None of it is trustworthy unless the message is valid.
pub type Claims<'a> = Draft<'a>;

impl<'a> Draft<'a> {
    /// A draft for `signer`'s epoch.
    pub fn new(
        profile: Profile,
        signer: Pseudonym,
        time: u64,
        ring: &'a [Pid],
        payload: &'a [u8],
    ) -> Self {
        Self { profile, epoch: signer.epoch, time, ring, payload }
    }

    pub(super) fn check_form(&self) -> Result {
        require(
            RING_SIZES.contains(&self.ring.len()),
            Error::Malformed("a ring has 2 to 16 members"),
        )?;
        require(
            self.ring.is_sorted_by(|a, b| a < b),
            Error::Malformed("the ring is not in ascending order"),
        )?;
        limit("a payload", self.payload.len(), MAX_PAYLOAD_LEN)
    }

    /// It stands for the message in every other hash, and in the replay cache.
    pub(super) fn context<C: Curve>(&self, parameters: &Parameters<C>) -> [u8; 32] {
        let Self { profile, epoch, time, ring, payload } = *self;
        hash::bytes::<C, 32>(
            "RING-CTX",
            framed![parameters.digest, profile as u8, epoch, time, Framed(ring), payload],
        )
    }

    pub(super) fn members(&self) -> impl Iterator<Item = Pseudonym> + use<'a> {
        let epoch = self.epoch;
        self.ring.iter().map(move |&pid| Pseudonym { epoch, pid })
    }

    pub(super) fn with_signature(&self, signature: &[u8]) -> Vec<u8> {
        let Self { profile, epoch, time, ring, payload } = *self;
        crate::Encode::to_bytes(&joined![
            profile as u8,
            epoch,
            time,
            ring.len() as u8,
            ring.as_flattened(),
            signature,
            payload
        ])
    }
}

/// A message of the right form, whose signature is not yet decoded.
pub(super) struct Message<'a> {
    pub(super) claims: Claims<'a>,
    pub(super) signature: &'a [u8],
    pub(super) context: [u8; 32],
}

impl<'a> Message<'a> {
    pub(super) fn parse<C: Curve>(parameters: &Parameters<C>, mut bytes: &'a [u8]) -> Result<Self> {
        let input = &mut bytes;
        let profile = match u8::decode(input)? {
            b'A' => Profile::A,
            b'H' => Profile::H,
            _ => return Err(Error::Malformed("it starts with neither profile's letter")),
        };
        let epoch = u32::decode(input)?;
        let time = u64::decode(input)?;
        let size = usize::from(u8::decode(input)?);
        let ring = take(input, 16 * size)?.as_chunks().0;
        let signature = take(input, profile.signature_len::<C>(size))?;
        let claims = Draft { profile, epoch, time, ring, payload: bytes };
        claims.check_form().map(|()| Self {
            claims,
            signature,
            context: claims.context(parameters),
        })
    }
}
