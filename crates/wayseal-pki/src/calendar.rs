//! The numbered weeks that certificates are issued for.

use std::time::Duration;

use wayseal::Time;
use wayseal::wire::Validity;

use crate::{Error, Result};

pub(crate) const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
/// A week's certificates may outlast it by this much.
pub(crate) const OVERLAP: Duration = Duration::from_secs(3600);

/// When the week 0 began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// As a Time32.
    pub(crate) origin: u32,
}

/// When some certificates are valid, and the week that they are filed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// The week in which they start.
    pub i: u16,
    /// Their validity.
    pub validity: Validity,
}

impl Calendar {
    /// That of real units, whose week 0 began at 09:00 UTC on 6 January 2015.
    pub const SCMS: Self = Self { origin: 347_619_603 };

    /// The number `i` of the week that holds `time`.
    pub fn week_of(self, time: Time) -> Result<u16> {
        let seconds = time.to_time32().and_then(|it| it.checked_sub(self.origin));
        seconds
            .map(|seconds| (u64::from(seconds) / WEEK.as_secs()) as u16)
            .ok_or(Error::Invalid("a time must lie between 6 January 2015 and 2140"))
    }

    /// When the week `i` begins.
    pub fn week_start(self, i: u16) -> Time {
        Time::from_time32(self.origin) + WEEK * i.into()
    }

    /// From the start of the week `i`, for `lifetime`.
    pub fn week(self, i: u16, lifetime: Duration) -> Period {
        let start = self.week_start(i);
        Period { i, validity: Validity { start, end: start + lifetime } }
    }

    /// Files `validity` under the week in which it starts.
    pub fn period(self, validity: Validity) -> Result<Period> {
        self.week_of(validity.start).map(|i| Period { i, validity })
    }

    /// Whether certificates end in time for their week's linkage values to revoke them.
    pub(crate) fn ends_with_its_week(self, period: Period) -> bool {
        period.validity.end <= self.week_start(period.i) + WEEK + OVERLAP
    }

    /// The earliest week whose certificates can sign a message that is fresh at `now`. A second
    /// hour after the overlap covers the age of a message.
    pub(crate) fn earliest_week_in_use(self, now: Time) -> Result<u16> {
        self.week_of((now - 2 * OVERLAP).max(self.week_start(0)))
    }
}

#[test]
fn the_weeks_are_those_of_real_units() {
    // A vendor's certificates of the week 425 start at this Time32.
    assert_eq!(Calendar::SCMS.week_start(425), Time::from_time32(0x240a_5f93));
    let last_tuesday_of_2026 = Time::from_unix_micros(1_798_534_800_000_000);
    assert_eq!(Calendar::SCMS.week_of(last_tuesday_of_2026).unwrap(), 625);
    assert_eq!(Calendar::SCMS.week_of(last_tuesday_of_2026 - Duration::from_secs(3)).unwrap(), 624);
}
