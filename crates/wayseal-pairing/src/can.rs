//! CAN FD frames of 64 bytes: a payload field, the low 32 bits of a counter, and a BLS signature.
//!
//! A signature for each frame suits commands. It is too slow and too large for fast periodic signals.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::bls::{PublicKey, SecretKey, Signature};
use crate::curve::Element;
use crate::encoding::write_into;
use crate::error::{limit, require};
use crate::{Curve, Decode, Encode, Error, Result, Rng, batch};

/// The length of a signed frame.
pub const FRAME_LEN: usize = 64;

/// The bytes beside the counter and the signature: 12 on BLS12-381, and 28 on BN254.
pub const fn payload_capacity<C: Curve>() -> usize {
    FRAME_LEN - 4 - C::G1::LEN
}

/// The frames that share a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stream<'a> {
    /// The bus's name.
    pub bus: &'a str,
    /// The CAN ID, with the top bit set if it is extended.
    pub id: u32,
}

impl Stream<'_> {
    fn with_message<T>(
        &self,
        counter: u64,
        field: &[u8],
        work: impl FnOnce(&dyn Encode) -> T,
    ) -> T {
        work(&framed!["V2X-V1-CAN", self.bus, self.id, counter, field])
    }

    /// The frame for `payload`, padded with zeros. The caller stores `counter` before sending, and
    /// never uses it again.
    pub fn sign<C: Curve>(
        &self,
        key: &SecretKey<C>,
        counter: u64,
        payload: &[u8],
    ) -> Result<[u8; FRAME_LEN]> {
        limit("a payload", payload.len(), payload_capacity::<C>())?;
        let mut frame = [0; FRAME_LEN];
        let (field, rest) = frame.split_at_mut(payload_capacity::<C>());
        write_into(field, &payload);
        let signature = self.with_message(counter, field, |message| key.sign(message));
        write_into(rest, &joined![counter as u32, signature]);
        Ok(frame)
    }
}

/// A frame as it arrived, with what the configuration says of its ID.
#[derive(Clone, Copy, Debug)]
pub struct Received<'a, C: Curve> {
    /// Where it arrived.
    pub stream: Stream<'a>,
    /// The key of its ID.
    pub key: &'a PublicKey<C>,
    /// The payload length of its ID. The rest of the field must be zero.
    pub payload_len: usize,
    /// The frame's data.
    pub data: &'a [u8],
}

/// A frame that is authentic and new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accepted<'a> {
    /// Its whole counter.
    pub counter: u64,
    /// Its payload, without the padding.
    pub payload: &'a [u8],
}

struct Parts<'a, C: Curve> {
    received: Received<'a, C>,
    field: &'a [u8],
    low: u32,
    signature: Signature<C>,
}

impl<'a, C: Curve> Received<'a, C> {
    fn parts(&self) -> Result<Parts<'a, C>> {
        limit("a payload", self.payload_len, payload_capacity::<C>())?;
        require(self.data.len() == FRAME_LEN, Error::Malformed("a signed frame has 64 bytes"))?;
        let (field, mut rest) = self.data.split_at(payload_capacity::<C>());
        let is_padded = field[self.payload_len..].iter().all(|&byte| byte == 0);
        require(is_padded, Error::Malformed("the padding after the payload is not zero"))?;
        let low = u32::decode(&mut rest)?;
        // Nearly any change to a signature leaves no point at all.
        let signature = Signature::from_bytes(rest).or(Err(Error::BadSignature))?;
        Ok(Parts { received: *self, field, low, signature })
    }

    /// Verifies the frame, and only then raises `last`, the stream's last accepted counter. That
    /// starts at 0, and must survive a reset.
    pub fn verify(&self, last: &mut u64) -> Result<Accepted<'a>> {
        let parts = self.parts()?;
        parts.judge(last, |counter| parts.is_signed_with(counter))
    }
}

impl<'a, C: Curve> Parts<'a, C> {
    /// The counters with these low bits that are nearest to `last`: up to it, and above it.
    fn candidates(&self, last: u64) -> (Option<u64>, Option<u64>) {
        let same_high = last >> 32 << 32 | u64::from(self.low);
        if same_high > last {
            (same_high.checked_sub(1 << 32), Some(same_high))
        } else {
            (Some(same_high), same_high.checked_add(1 << 32))
        }
    }

    fn likeliest_counter(&self, last: u64) -> u64 {
        let (old, new) = self.candidates(last);
        old.filter(|old| last - old < 1 << 31).or(new).unwrap_or(last)
    }

    fn is_signed_with(&self, counter: u64) -> bool {
        let Received { stream, key, .. } = self.received;
        stream.with_message(counter, self.field, |message| {
            key.verify(message, &self.signature).is_ok()
        })
    }

    fn judge(&self, last: &mut u64, is_signed_with: impl Fn(u64) -> bool) -> Result<Accepted<'a>> {
        let (old, new) = self.candidates(*last);
        if let Some(counter) = new.filter(|&it| is_signed_with(it)) {
            *last = counter;
            return Ok(Accepted { counter, payload: &self.field[..self.received.payload_len] });
        }
        Err(if old.is_some_and(is_signed_with) { Error::Replay } else { Error::BadSignature })
    }
}

/// Gives what [`Received::verify`] would give frame by frame, with the pairings shared. `last`
/// holds each stream's last counter, and gains a stream only with a valid frame.
pub fn verify_batch<'a, C: Curve>(
    frames: &[Received<'a, C>],
    last: &mut BTreeMap<Stream<'a>, u64>,
    rng: Rng,
) -> Vec<Result<Accepted<'a>>> {
    let last_of = |last: &BTreeMap<_, u64>, stream| last.get(&stream).copied().unwrap_or(0);
    let guess = |frame: &Received<'a, C>| {
        frame.parts().map(|parts| (parts.likeliest_counter(last_of(last, frame.stream)), parts))
    };
    let guessed: Vec<_> = frames.iter().map(guess).collect();
    let equations = guessed.iter().flatten().map(|(counter, parts)| {
        let Received { stream, key, .. } = parts.received;
        stream
            .with_message(*counter, parts.field, |message| key.equation(message, &parts.signature))
    });
    let mut holds = batch::verify_vartime(&equations.collect::<Vec<_>>(), rng).into_iter();
    let commit = |guessed: Result<(u64, Parts<'a, C>)>| {
        let (guess, parts) = guessed?;
        let holds = holds.next() == Some(true);
        let stream = parts.received.stream;
        // A signature is valid for one counter at most.
        let accepted = parts.judge(&mut last_of(last, stream), |counter| {
            if counter == guess { holds } else { !holds && parts.is_signed_with(counter) }
        })?;
        last.insert(stream, accepted.counter);
        Ok(accepted)
    };
    guessed.into_iter().map(commit).collect()
}
