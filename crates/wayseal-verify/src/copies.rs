//! Telling a copy from a replay, where several receiving units share one replay history.
//!
//! The receiver alone decides whether a message is new. No signature covers a unit's name, so the
//! name can never make a message `valid`.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::time::Duration;

use wayseal::{Claims, Reason, Report, Time, Warning};

use crate::recent::Recent;

/// These fill tables of 2^19 places, as far as a hash map lets them be filled.
const MESSAGES: usize = 450_000;
/// A unit that has not heard a repeated message for this long no longer hears it.
const IN_RANGE: Duration = Duration::from_secs(10);

/// Who heard a message. Every process gives a unit the same number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Unit(u64);

impl Unit {
    pub(crate) fn named(name: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// How a message arrived. Without a unit, its channel has only one.
#[derive(Clone, Copy)]
pub(crate) struct Hearing {
    pub(crate) channel: u32,
    pub(crate) unit: Option<Unit>,
}

/// What tells one signed message from another.
pub(crate) fn identity<'a>(claims: &Claims<'a>) -> impl Hash + use<'a> {
    let place = claims.location.map(|it| (it.position.latitude, it.position.longitude));
    (claims.signer, claims.psid, claims.time, place, claims.payload.bytes())
}

/// A message that was accepted.
#[derive(Clone, Copy)]
struct Original {
    /// The unit that heard it first or, if it is repeated on purpose, the lowest that still hears it.
    unit: Unit,
    heard: Option<Time>,
}

#[derive(Default)]
pub(crate) struct Copies {
    hasher: RandomState,
    originals: Recent<u64, Original, MESSAGES>,
    /// Whether each other unit has heard each message.
    hearings: Recent<u64, bool, MESSAGES>,
}

/// Without a clock, every hearing is.
fn is_recent(then: Option<Time>, now: Option<Time>) -> bool {
    then.zip(now).is_none_or(|(then, now)| now.since(then) <= IN_RANGE)
}

impl Copies {
    /// Notes a message, and returns whether another unit has delivered it already.
    pub(crate) fn is_copy(&mut self, report: &Report, hearing: Hearing, now: Option<Time>) -> bool {
        let (Some(claims), Some(unit)) = (report.claims(), hearing.unit) else { return false };
        let message = || self.hasher.hash_one((hearing.channel, identity(claims)));
        let warnings = report.warnings();
        let may_be_repeat =
            warnings.contains(Warning::Repeat) || warnings.contains(Warning::ReplayUnchecked);
        match report.verified() {
            Ok(_) if may_be_repeat => self.is_others_repeat(message(), unit, now),
            Ok(_) => {
                let original = Original { unit, heard: now };
                *self.originals.entry(message(), original) = original;
                false
            }
            Err(
                Reason::Replay | Reason::BehindHistory { .. } | Reason::Strict(Warning::Repeat),
            ) => {
                let message = message();
                self.originals.get(&message).is_some_and(|it| it.unit != unit)
                    && self.is_first_hearing(message, unit)
            }
            Err(_) => false,
        }
    }

    fn is_first_hearing(&mut self, message: u64, unit: Unit) -> bool {
        !std::mem::replace(self.hearings.entry(self.hasher.hash_one((message, unit)), false), true)
    }

    /// Each broadcast of a repeated message counts once: for the lowest unit that hears it. Taking
    /// the first unit instead would make verdicts depend on when a process began to listen.
    fn is_others_repeat(&mut self, message: u64, unit: Unit, now: Option<Time>) -> bool {
        let own = Original { unit, heard: now };
        let entry = self.originals.entry(message, own);
        let leader = *entry;
        let is_led_by_other = leader.unit != unit && is_recent(leader.heard, now);
        if !is_led_by_other || unit < leader.unit {
            *entry = own;
        }
        is_led_by_other
    }

    pub(crate) fn age(&mut self) {
        self.originals.age();
        self.hearings.age();
    }
}
