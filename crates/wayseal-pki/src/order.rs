//! What the owner of a wallet orders.

use wayseal::Time;
use wayseal::wire::Validity;

use crate::calendar::WEEK;
use crate::{Calendar, Kind, Period, Profile, Result, Terms, fingerprint};

/// What to provision.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order {
    /// Pseudonyms or application certificates.
    pub kind: Kind,
    /// A time in the first week.
    pub from: Time,
    /// How many weeks.
    pub weeks: u16,
    /// What else is chosen.
    pub terms: Terms,
}

/// Names the certificates that follow from one choice of keys and terms, in all their weeks.
/// Ordering a batch again gives the same certificates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BatchId(pub(crate) Vec<u8>);

impl BatchId {
    pub(crate) fn of(fields: &[&[u8]]) -> Self {
        Self(fingerprint::<16>(fields).into())
    }
}

impl Order {
    /// On the profile's terms.
    pub fn new(kind: Kind, from: Time, weeks: u16) -> Self {
        Self { kind, from, weeks, terms: Terms::default() }
    }

    /// Certificates start on a whole second.
    fn start(&self) -> Time {
        self.from.to_time32().map_or(self.from, Time::from_time32)
    }

    /// When the certificates of each week are valid.
    pub fn periods(&self, calendar: Calendar, profile: Profile) -> Result<Vec<Period>> {
        let period = |week: u16| {
            let start = self.start() + WEEK * week.into();
            match self.terms.lifetime {
                Some(lifetime) => calendar.period(Validity { start, end: start + lifetime }),
                None => calendar.week_of(start).map(|i| calendar.week(i, profile.lifetime())),
            }
        };
        (0..self.weeks).map(period).collect()
    }

    /// Its batch, in a wallet that fetches its own certificates. There a larger count adds to a batch.
    pub fn fetched_batch(&self, profile: Profile) -> BatchId {
        let uncounted = Self { terms: Terms { count: None, ..self.terms.clone() }, ..*self };
        BatchId::of(&[&[self.kind.code()], &uncounted.batch(profile).0])
    }

    /// Its batch, in a wallet that is provisioned. On the profile's terms, the id is empty.
    pub fn batch(&self, profile: Profile) -> BatchId {
        let terms = self.terms.completed(profile, self.kind);
        if terms == Terms::default().completed(profile, self.kind) {
            return BatchId::default();
        }
        let time_of_week = u64::from(self.start().to_time32().unwrap_or_default()) % WEEK.as_secs();
        let span = terms.lifetime.map_or([0; 2], |it| [time_of_week, it.as_secs()]);
        let span = span.map(u64::to_be_bytes);
        BatchId::of(&[&terms.fingerprint(), terms.count.as_slice(), span.as_flattened()])
    }
}
