//! Epochs, the time window, and the replay cache.

use alloc::collections::BTreeSet;
use core::num::NonZeroU32;

use crate::error::require;
use crate::{Decode, Encode, Error, Result};

/// How far a message's time may be from the receiver's, either way.
pub(crate) const WINDOW: u64 = 30_000_000;

pub(crate) fn check_window(time: u64, now: u64) -> Result {
    let age = now.saturating_sub(time);
    let ahead = time.saturating_sub(now);
    require(age <= WINDOW, Error::Stale { age })?;
    require(ahead <= WINDOW, Error::Future { ahead })
}

/// How many seconds a key lasts. Epoch 0 starts with 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EpochLength(pub NonZeroU32);

impl EpochLength {
    /// 86,400 seconds.
    pub const DAY: Self = Self(NonZeroU32::new(86_400).unwrap());
    /// Seven days, from Thursday to Wednesday in UTC.
    pub const WEEK: Self = Self(NonZeroU32::new(7 * 86_400).unwrap());

    fn micros(self) -> u64 {
        u64::from(self.0.get()) * 1_000_000
    }

    /// The epoch that holds `time`.
    pub fn epoch_at(self, time: u64) -> u32 {
        u32::try_from(time / self.micros()).unwrap_or(u32::MAX)
    }

    /// The first instant after `epoch`.
    pub fn end_of(self, epoch: u32) -> u64 {
        self.micros().saturating_mul(u64::from(epoch) + 1)
    }

    /// A key signs only messages that are dated in its own epoch.
    pub(crate) fn check(self, found: u32, time: u64) -> Result {
        let current = self.epoch_at(time);
        require(found == current, Error::OutsideEpoch { found, current })
    }
}

impl Encode for EpochLength {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        self.0.get().encode(out);
    }
}

impl Decode for EpochLength {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        NonZeroU32::new(u32::decode(input)?).map(Self).ok_or(Error::Malformed("its epoch is empty"))
    }
}

/// The digests of accepted messages. When it is full, it forgets the oldest, and from then on
/// refuses whatever is no newer than that. So no replay passes, whatever the clock does.
#[derive(Clone, Debug)]
pub struct ReplayCache {
    capacity: u32,
    /// Messages before this time are refused.
    horizon: u64,
    seen: BTreeSet<(u64, [u8; 32])>,
}

impl ReplayCache {
    /// Room for `capacity` messages, which should exceed the traffic of a minute.
    pub fn new(capacity: u32) -> Self {
        Self { capacity, horizon: 0, seen: BTreeSet::new() }
    }

    pub(crate) fn admit(&mut self, time: u64, digest: [u8; 32], now: u64) -> Result {
        require(!self.seen.contains(&(time, digest)), Error::Replay)?;
        // A post-dated message may displace only one that is stale, or a flood of them would push
        // the horizon past everybody else's.
        let is_stale = |&(oldest, _): &(u64, _)| oldest < now.saturating_sub(WINDOW);
        let has_room = self.seen.len() < self.capacity as usize
            || self.seen.first().is_some_and(is_stale)
            || time <= now;
        require(time >= self.horizon && has_room, Error::Forgotten)?;
        self.seen.insert((time, digest));
        if self.seen.len() > self.capacity as usize
            && let Some((oldest, _)) = self.seen.pop_first()
        {
            self.horizon = self.horizon.max(oldest.saturating_add(1));
        }
        Ok(())
    }
}

impl Encode for ReplayCache {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        joined![self.capacity, self.horizon, self.seen.len() as u32].encode(out);
        self.seen.iter().for_each(|(time, digest)| joined![time, digest].encode(out));
    }
}

impl Decode for ReplayCache {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let capacity = u32::decode(input)?;
        let horizon = u64::decode(input)?;
        let seen =
            (0..u32::decode(input)?).map(|_| Ok((u64::decode(input)?, Decode::decode(input)?)));
        Ok(Self { capacity, horizon, seen: seen.collect::<Result<_>>()? })
    }
}
