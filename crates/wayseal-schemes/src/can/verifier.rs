//! Gives every frame of a CAN log its verdict.

use std::collections::BTreeSet;

use wayseal_capture::can::{Entry, FrameType};
use wayseal_pairing::can::{self, FRAME_LEN, Received, Stream, payload_capacity};
use wayseal_pairing::{Curve, Encode, Error, Rng, Verdict, bls};

use super::config::Config;
use super::record::{CanRecord, Refusal};
use crate::{Result, Side, State};

struct VerifyingKey<C: Curve> {
    key: bls::PublicKey<C>,
    encoded: Vec<u8>,
}

/// Verifies frames under the public keys of a [`Config`].
pub struct Verifier<'c, C: Curve> {
    config: &'c Config,
    keys: Vec<VerifyingKey<C>>,
    /// Each bus and ID on which a genuine signature has been seen.
    signed: BTreeSet<(String, u32)>,
}

fn not_signed() -> Refusal {
    (Verdict::Unsigned, "a signed frame has 64 bytes".into())
}

fn name_of(stream: &Stream) -> (String, u32) {
    (stream.bus.to_owned(), stream.id)
}

impl<'c, C: Curve> Verifier<'c, C> {
    /// Decodes the keys.
    pub fn new(config: &'c Config) -> Result<Self> {
        let keys = config.keys.iter().map(|(_, file)| {
            let key: bls::PublicKey<C> = file.decode()?;
            Ok(VerifyingKey { key, encoded: key.to_bytes() })
        });
        Ok(Self { config, keys: keys.collect::<Result<_>>()?, signed: BTreeSet::new() })
    }

    /// A record for each of the `entries` of the log `file`. Valid frames raise their counters in
    /// `state`. Use [`State::atomically`] to keep those only once the records are delivered.
    pub fn verify<'a>(
        &'a mut self,
        file: &'a str,
        entries: &'a [Entry],
        state: &State,
        rng: Rng,
    ) -> Result<Vec<CanRecord<'a>>> {
        let Self { config, keys, signed } = self;
        let sorted: Vec<_> = entries.iter().map(|entry| received(entry, config, keys)).collect();
        let frames: Vec<_> = sorted.iter().flatten().map(|(frame, _)| *frame).collect();
        let streams = sorted.iter().flatten().map(|(frame, key)| (frame.stream, *key));
        let results = state.with_counters(Side::Receiver, streams, |last| {
            let heard = last.iter().filter(|(_, counter)| **counter > 0);
            signed.extend(heard.map(|(stream, _)| name_of(stream)));
            can::verify_batch(&frames, last, rng)
        })?;
        let mut results = results.into_iter();
        let mut conclude = |frame: Received<'a, C>| {
            let result = results.next().unwrap_or(Err(Error::BadSignature));
            let stream = name_of(&frame.stream);
            let is_listed = config.rule(frame.stream.id).is_some_and(|rule| rule.is_listed);
            if result.is_ok() {
                signed.insert(stream);
            } else if frame.data.len() != FRAME_LEN && !is_listed && !signed.contains(&stream) {
                return Err(not_signed());
            }
            result.map_err(|error| (error.verdict(), error.to_string()))
        };
        let results = sorted.into_iter().map(|sorted| conclude(sorted?.0));
        Ok(entries
            .iter()
            .zip(results)
            .map(|(entry, result)| CanRecord { file, entry, result })
            .collect())
    }
}

/// A frame to verify, with its encoded key.
fn received<'a, C: Curve>(
    entry: &'a Entry,
    config: &Config,
    keys: &'a [VerifyingKey<C>],
) -> std::result::Result<(Received<'a, C>, &'a [u8]), Refusal> {
    let frame = entry.frame.as_ref().map_err(|fault| (Verdict::Malformed, fault.clone()))?;
    let rule = config.rule(frame.id).ok_or((Verdict::Unsigned, "its ID has no key".into()))?;
    if matches!(frame.kind, FrameType::Xl { .. }) {
        return Err((Verdict::Unsigned, "CAN XL frames are not signed".into()));
    }
    if !frame.has_payload() {
        return Err(not_signed());
    }
    let VerifyingKey { key, encoded } = &keys[rule.key];
    let stream = Stream { bus: &frame.bus, id: frame.id };
    let payload_len = rule.length.unwrap_or(payload_capacity::<C>());
    Ok((Received { stream, key, payload_len, data: &frame.data }, encoded))
}
