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
/// Units hear one broadcast at once, and deliver it within this time of each other.
const ONE_BROADCAST: Duration = Duration::from_secs(5);

/// Who heard a message.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

/// The last valid hearing of a message.
#[derive(Clone, Copy)]
struct Original {
    unit: Unit,
    heard: Time,
}

#[derive(Default)]
pub(crate) struct Copies {
    hasher: RandomState,
    originals: Recent<u64, Original, MESSAGES>,
    /// When each unit last heard a message that it was not the first to hear.
    hearings: Recent<u64, Option<Time>, MESSAGES>,
    /// The time of the last hearing, and the latest time of any.
    clock: Option<(Time, Time)>,
}

fn between(a: Time, b: Time) -> Duration {
    a.since(b).max(b.since(a))
}

impl Copies {
    /// Notes a message, and returns whether another unit has delivered the same broadcast.
    pub(crate) fn is_copy(
        &mut self,
        report: &Report,
        hearing: Hearing,
        heard: Option<Time>,
    ) -> bool {
        let (Some(claims), Some(unit)) = (report.claims(), hearing.unit) else { return false };
        let warnings = report.warnings();
        let is_accepted = match report.verified() {
            Ok(_) => true,
            Err(
                Reason::Replay | Reason::BehindHistory { .. } | Reason::Strict(Warning::Repeat),
            ) => false,
            Err(_) => return false,
        };
        // In an input without times, all hearings count as simultaneous.
        let now = heard.or(claims.time).unwrap_or(Time::from_time32(0));
        self.pass_time(now);
        let message = self.hasher.hash_one((hearing.channel, identity(claims)));
        let is_new = is_accepted
            && !warnings.contains(Warning::Repeat)
            && !warnings.contains(Warning::ReplayUnchecked);
        let is_copy = !is_new && self.is_others_broadcast(message, unit, now, is_accepted);
        if is_accepted && !is_copy {
            let original = Original { unit, heard: now };
            *self.originals.entry(message, original) = original;
        }
        is_copy
    }

    fn is_others_broadcast(
        &mut self,
        message: u64,
        unit: Unit,
        now: Time,
        may_repeat: bool,
    ) -> bool {
        let before = self.hearings.entry(self.hasher.hash_one((message, unit)), None).replace(now);
        let Some(&Original { unit: other, heard }) = self.originals.get(&message) else {
            return false;
        };
        // The other unit's hearing belongs with the nearer of this unit's last two.
        let is_next_broadcast = |before| may_repeat && between(now, heard) < heard.since(before);
        other != unit
            && between(now, heard) <= ONE_BROADCAST
            && before.is_none_or(is_next_broadcast)
    }

    fn pass_time(&mut self, now: Time) {
        self.clock = Some((now, self.clock.map_or(now, |(_, latest)| latest.max(now))));
        if self.originals.is_full() || self.hearings.is_full() {
            self.age();
        }
    }

    /// While older traffic is read, as when a partition is taken over, the newest is kept for later.
    pub(crate) fn age(&mut self) {
        let Some((now, latest)) = self.clock else { return };
        let is_ahead = |time: Time| time > now && latest.since(time) <= ONE_BROADCAST;
        self.originals.age_sparing(|it| is_ahead(it.heard));
        self.hearings.age_sparing(|it| it.is_some_and(is_ahead));
    }
}
