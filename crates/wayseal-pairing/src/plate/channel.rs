//! A two-way channel between two plates: Diffie–Hellman in G1, signed by both, then AES-256-GCM.

use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::{Identity, MAX_PAYLOAD_LEN, Plate, Stamp, VehicleKey};
use crate::curve::Point;
use crate::error::{limit, require};
use crate::ibe::SharedKey;
use crate::secret::{Nonces, Secret};
use crate::{Curve, Decode, Encode, Error, Result, Rng, aead, hash};

const CALL: u8 = 3;
const ANSWER: u8 = 4;

encoded! {
    /// The answer's signature also covers the whole call.
    struct Greeting<C> { kind: u8, share: C::G1, stamp: Stamp<C> }
}

/// A call that waits for its answer.
pub struct Call<C: Curve> {
    peer: Plate,
    ephemeral: Secret<C>,
    sent: Vec<u8>,
}

/// An open channel. Its keys are ephemeral, so it stays secret if the plates' keys leak later.
///
/// Its encoding holds those keys. **Two copies that both seal use one nonce twice**, so store it
/// again before each sealed record leaves.
pub struct Channel {
    peer: Plate,
    sending: Direction,
    receiving: Direction,
}

encoded! {
    struct Direction { key: SharedKey, last: u64 }
}

/// A plate has an encoding only as an identity, so the peer is one of epoch 0.
fn as_identity(peer: &Plate) -> Identity {
    Identity { plate: peer.clone(), epoch: 0 }
}

impl<C: Curve> Encode for Call<C> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        joined![as_identity(&self.peer), self.ephemeral, &self.sent[..]].encode(out);
    }
}

impl<C: Curve> Decode for Call<C> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let peer = Identity::decode(input)?.plate;
        let ephemeral = Decode::decode(input)?;
        Ok(Self { peer, ephemeral, sent: Greeting::<C>::decode(input)?.to_bytes() })
    }
}

impl Encode for Channel {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        joined![as_identity(&self.peer), self.sending, self.receiving].encode(out);
    }
}

impl Decode for Channel {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let peer = Identity::decode(input)?.plate;
        Ok(Self { peer, sending: Decode::decode(input)?, receiving: Decode::decode(input)? })
    }
}

impl<C: Curve> VehicleKey<C> {
    /// Our greeting, in answer to `earlier` if that is not empty.
    fn greet(&self, kind: u8, to: &Plate, earlier: &[u8], now: u64, rng: Rng) -> Result<Call<C>> {
        let recipient = self.identity_at(to, now);
        let (_, keys) = self.in_epoch(self.epoch_length.epoch_at(now))?;
        let ephemeral =
            Nonces::new::<C>("CHANNEL", framed![keys, recipient, earlier, now], rng).scalar();
        let share = C::G1::generator() * *ephemeral;
        let content = framed![kind, share, earlier].to_bytes();
        let stamp = self.sign("CHANNEL", &recipient.bytes(), now, &content, rng)?;
        Ok(Call { peer: to.clone(), ephemeral, sent: Greeting { kind, share, stamp }.to_bytes() })
    }

    fn greeted(&self, kind: u8, bytes: &[u8], earlier: &[u8], now: u64) -> Result<Greeting<C>> {
        let greeting = Greeting::<C>::from_bytes(bytes)?;
        require(greeting.kind == kind, Error::Malformed("this is another kind of message"))?;
        let recipient = self.identity_at(self.plate(), greeting.stamp.time).bytes();
        let content = framed![kind, greeting.share, earlier].to_bytes();
        self.check("CHANNEL", &recipient, &greeting.stamp, &content, now).map(|_| greeting)
    }

    /// Starts a channel. Send [`Call::message`] to `to`. The handshake shows both plates.
    pub fn call(&self, to: &Plate, now: u64, rng: Rng) -> Result<Call<C>> {
        self.greet(CALL, to, &[], now, rng)
    }

    /// The channel, and the answer to send back. A call can be replayed, so only its first record
    /// shows that the caller is there.
    pub fn answer(&self, call: &[u8], now: u64, rng: Rng) -> Result<(Channel, Vec<u8>)> {
        let theirs = self.greeted(CALL, call, &[], now)?;
        let ours = self.greet(ANSWER, &theirs.stamp.sender.plate, call, now, rng)?;
        let [receiving, sending] =
            directions::<C>(call, &ours.sent, theirs.share * *ours.ephemeral);
        Ok((Channel { peer: ours.peer, sending, receiving }, ours.sent))
    }
}

impl<C: Curve> Call<C> {
    /// What to send.
    pub fn message(&self) -> &[u8] {
        &self.sent
    }

    /// Opens the channel, if the called plate signed `answer` to this very call. It takes the call,
    /// because a second channel from it would have the same keys and nonces.
    pub fn finish(self, key: &VehicleKey<C>, answer: &[u8], now: u64) -> Result<Channel> {
        let theirs = key.greeted(ANSWER, answer, &self.sent, now)?;
        require(theirs.stamp.sender.plate == self.peer, Error::BadSignature)?;
        let [sending, receiving] =
            directions::<C>(&self.sent, answer, theirs.share * *self.ephemeral);
        Ok(Channel { peer: self.peer, sending, receiving })
    }
}

/// From the caller, and to the caller.
fn directions<C: Curve>(call: &[u8], answer: &[u8], shared: C::G1) -> [Direction; 2] {
    let shared = Zeroizing::new(shared);
    [CALL, ANSWER].map(|from| Direction {
        key: hash::key::<C>("CHANNEL-KEY", framed![from, call, answer, shared]),
        last: 0,
    })
}

fn nonce(counter: u64) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[4..].copy_from_slice(&counter.to_be_bytes());
    nonce
}

impl Channel {
    /// Who is at the other end.
    pub fn peer(&self) -> &Plate {
        &self.peer
    }

    /// The next record: its counter, then the ciphertext.
    pub fn seal(&mut self, payload: &[u8]) -> Result<Vec<u8>> {
        limit("a payload", payload.len(), MAX_PAYLOAD_LEN)?;
        let counter =
            self.sending.last.checked_add(1).ok_or(Error::Invalid("the channel is used up"))?;
        self.sending.last = counter;
        let sealed = aead::seal(&self.sending.key, nonce(counter), &[], payload)?;
        Ok(joined![counter, &sealed[..]].to_bytes())
    }

    /// A record's payload. Records may be lost, but one that comes again or late is a replay.
    pub fn open(&mut self, mut record: &[u8]) -> Result<Vec<u8>> {
        let counter = u64::decode(&mut record)?;
        let payload = aead::open(&self.receiving.key, nonce(counter), &[], record)?;
        require(counter > self.receiving.last, Error::Replay)?;
        self.receiving.last = counter;
        Ok(payload)
    }
}
