//! Signs the frames of a log.

use rayon::prelude::*;
use wayseal_capture::can::{Entry, Frame, FrameType, Line, format_id};
use wayseal_pairing::can::{Stream, payload_capacity};
use wayseal_pairing::{Curve, Encode, bls};

use super::config::Config;
use crate::{Error, Result, Side, State};

/// The bit-rate switch, for frames that were classic.
const FAST_DATA: u8 = 1;

struct SigningKey<C: Curve> {
    secret: bls::SecretKey<C>,
    public: Vec<u8>,
    counters: State,
}

/// A frame, and the position of its key. Without one, it passes unchanged.
struct Planned<'a> {
    frame: &'a Frame,
    key: Option<usize>,
}

impl<'a> Planned<'a> {
    fn stream(&self) -> Stream<'a> {
        Stream { bus: &self.frame.bus, id: self.frame.id }
    }
}

/// Signs frames under the secret keys of a [`Config`]. Counters are kept beside each key.
pub struct Signer<'c, C: Curve> {
    config: &'c Config,
    keys: Vec<SigningKey<C>>,
    has_signed: bool,
}

impl<'c, C: Curve> Signer<'c, C> {
    /// With `are_unused`, a key that lacks its file of counters may start at 1.
    pub fn new(config: &'c Config, are_unused: bool) -> Result<Self> {
        let keys = config.keys.iter().map(|(_, file)| {
            let secret: bls::SecretKey<C> = file.decode()?;
            let public = secret.public_key().to_bytes();
            Ok(SigningKey { secret, public, counters: file.state(are_unused)? })
        });
        Ok(Self { config, keys: keys.collect::<Result<_>>()?, has_signed: false })
    }

    /// Whether any frame so far had a key.
    pub fn has_signed(&self) -> bool {
        self.has_signed
    }

    /// The frames of `entries`, signed where they have a key. If one cannot be signed, none is.
    pub fn sign(&mut self, entries: &[Entry]) -> Result<Vec<Frame>> {
        self.sign_each(entries.iter())
    }

    /// As [`Self::sign`], but gives the lines of a candump log. Remarks stay where they were, and a
    /// last line that was cut becomes a comment.
    pub fn sign_lines(&mut self, lines: &[Line]) -> Result<Vec<String>> {
        let entries = lines.iter().filter_map(|line| match line {
            Line::Entry(entry) if entry.cut_line.is_none() => Some(entry),
            _ => None,
        });
        let mut frames = self.sign_each(entries)?.into_iter();
        let text = |line: &Line| match line {
            Line::Remark(text) => Some(text.clone()),
            Line::Entry(Entry { cut_line: Some(text), .. }) => Some(format!("# {text}")),
            Line::Entry(_) => frames.next().map(|frame| frame.to_string()),
        };
        Ok(lines.iter().filter_map(text).collect())
    }

    fn sign_each<'a>(&mut self, entries: impl Iterator<Item = &'a Entry>) -> Result<Vec<Frame>> {
        let planned = entries.map(|entry| {
            self.plan(entry).map_err(|why| Error::Invalid(format!("frame {}: {why}", entry.item)))
        });
        let planned = planned.collect::<Result<Vec<_>>>()?;
        self.has_signed |= planned.iter().any(|it| it.key.is_some());
        let counters = self.take_counters(&planned)?;
        let secrets: Vec<_> = self.keys.iter().map(|key| &key.secret).collect();
        let sign = |(planned, counter): (&Planned, u64)| {
            let mut frame = planned.frame.clone();
            if let Some(key) = planned.key {
                frame.data = planned.stream().sign(secrets[key], counter, &frame.data)?.into();
                if frame.kind == FrameType::Classic {
                    frame.kind = FrameType::Fd(FAST_DATA);
                }
            }
            Ok(frame)
        };
        planned.par_iter().zip(counters).map(sign).collect()
    }

    fn plan<'a>(&self, entry: &'a Entry) -> std::result::Result<Planned<'a>, String> {
        let frame = entry.frame.as_ref()?;
        let Some(rule) = self.config.rule(frame.id).filter(|_| frame.has_payload()) else {
            return Ok(Planned { frame, key: None });
        };
        let len = frame.data.len();
        let limit = payload_capacity::<C>();
        let name = || format!("{} {} has {len} bytes", frame.bus, format_id(frame.id));
        if len > limit {
            return Err(format!("{}, and only {limit} fit beside a signature", name()));
        }
        match rule.length.filter(|&expected| expected != len) {
            Some(expected) => Err(format!("{}, and its configured length is {expected}", name())),
            None => Ok(Planned { frame, key: Some(rule.key) }),
        }
    }

    /// Counters are on disk before they are used, so a kill can skip some, and never repeat one.
    fn take_counters(&self, planned: &[Planned]) -> Result<Vec<u64>> {
        let mut counters = vec![0; planned.len()];
        for (position, key) in self.keys.iter().enumerate() {
            let own = planned.iter().enumerate().filter(|(_, it)| it.key == Some(position));
            let streams = own.clone().map(|(_, it)| (it.stream(), &key.public[..]));
            key.counters.with_counters(Side::Sender, streams, |last| {
                for (index, planned) in own {
                    let counter = last.entry(planned.stream()).or_default();
                    *counter = counter.saturating_add(1);
                    counters[index] = *counter;
                }
            })?;
        }
        Ok(counters)
    }
}
