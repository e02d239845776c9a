//! IEEE 1609.2 time, which counts leap seconds.

use core::fmt;
use core::time::Duration;

const MICROS: i64 = 1_000_000;
/// 2004-01-01T00:00:00Z in Unix seconds.
const EPOCH: i64 = 1_072_915_200;
/// The Unix second that follows each leap second since the epoch.
const LEAPS: [i64; 5] = [1_136_073_600, 1_230_768_000, 1_341_100_800, 1_435_708_800, 1_483_228_800];

/// An instant, in microseconds. It displays as RFC 3339 in UTC, and `{:.6}` gives it one width.
///
/// Conversions and arithmetic saturate about 292,000 years from 2004.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub(crate) const MIN: Self = Self(i64::MIN);
    #[cfg(feature = "alloc")]
    pub(crate) const MAX: Self = Self(i64::MAX);

    /// From microseconds since 2004-01-01T00:00:00Z, leap seconds included.
    pub fn from_time64(micros: u64) -> Self {
        Self(micros.try_into().unwrap_or(i64::MAX))
    }

    /// From seconds since 2004-01-01T00:00:00Z, leap seconds included.
    pub fn from_time32(seconds: u32) -> Self {
        Self(i64::from(seconds) * MICROS)
    }

    /// From microseconds since 1970 without leap seconds, as system clocks and captures count.
    pub fn from_unix_micros(micros: i64) -> Self {
        let leaps = LEAPS.iter().filter(|&&leap| micros >= leap * MICROS).count() as i64;
        Self(micros.saturating_sub((EPOCH - leaps) * MICROS))
    }

    /// The Time64 value, or `None` before 2004.
    pub fn to_time64(self) -> Option<u64> {
        self.0.try_into().ok()
    }

    /// The Time32 value, rounded down. `None` before 2004 and after 2140.
    pub fn to_time32(self) -> Option<u32> {
        (self.to_time64()? / MICROS as u64).try_into().ok()
    }

    /// Microseconds since 1970. A leap second repeats the second before it.
    pub fn to_unix_micros(self) -> i64 {
        let begun = |&(before, leap): &(i64, i64)| self.0 >= (leap - EPOCH + before) * MICROS;
        let leaps = (0..).zip(LEAPS).filter(begun).count() as i64;
        self.0.saturating_add((EPOCH - leaps) * MICROS)
    }

    /// How long after `earlier` this is, or zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        // 2^82 / 10^6, rounded up, divides every u64 exactly. A controller has no 64-bit division.
        const RECIPROCAL: u128 = (1_u128 << 82).div_ceil(1_000_000);
        let micros = if self > earlier { self.0.abs_diff(earlier.0) } else { 0 };
        let seconds = ((u128::from(micros) * RECIPROCAL) >> 82) as u64;
        Duration::new(seconds, (micros - seconds * 1_000_000) as u32 * 1000)
    }
}

impl core::ops::Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_micros().try_into().unwrap_or(i64::MAX)))
    }
}

impl core::ops::Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_micros().try_into().unwrap_or(i64::MAX)))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match jiff::Timestamp::from_microsecond(self.to_unix_micros()) {
            Ok(timestamp) => timestamp.fmt(f),
            Err(_) => write!(f, "{} us from 2004", self.0),
        }
    }
}

/// A duration as people read it: exactly below two minutes, and otherwise in its two largest units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub Duration);

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DAY: u64 = 86_400;
        const YEAR: u64 = 365 * DAY + DAY / 4;
        let seconds = self.0.as_secs();
        let [(large, large_name), (small, small_name)] = match seconds {
            ..120 => return write!(f, "{:?}", self.0),
            120..3600 => [(60, "min"), (1, "s")],
            3600..DAY => [(3600, "h"), (60, "min")],
            _ if seconds < 2 * YEAR => [(DAY, "d"), (3600, "h")],
            _ => [(YEAR, "years"), (DAY, "d")],
        };
        write!(f, "{} {large_name}", seconds / large)?;
        match seconds % large / small {
            0 => Ok(()),
            rest => write!(f, " {rest} {small_name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leap_seconds_count() {
        let new_year_2024 = Time::from_unix_micros(1_704_067_200 * MICROS);
        assert_eq!(new_year_2024, Time::from_time32(631_152_005));
        assert_eq!(std::format!("{new_year_2024}"), "2024-01-01T00:00:00Z");
        for leap in LEAPS {
            let [before, after] = [leap * MICROS - 1, leap * MICROS].map(Time::from_unix_micros);
            assert_eq!(after.since(before), Duration::from_micros(1_000_001));
            assert_eq!(
                [before, after].map(Time::to_unix_micros),
                [leap * MICROS - 1, leap * MICROS]
            );
        }
    }

    #[test]
    fn differences_are_exact_on_both_sides_of_a_second() {
        for bits in 0..63 {
            let second = (1 << bits) / MICROS * MICROS + MICROS;
            for micros in [second - 1, second, second + 1] {
                assert_eq!(Time(micros).since(Time(0)), Duration::from_micros(micros as u64));
            }
        }
    }

    #[test]
    fn long_spans_have_readable_units() {
        let text = |micros| std::format!("{}", Span(Duration::from_micros(micros)));
        assert_eq!(text(30_000_001), "30.000001s");
        assert_eq!(text(600_000_000), "10 min");
        assert_eq!(text(3_725_000_000), "1 h 2 min");
        assert_eq!(text(24_165_320_812_021), "279 d 16 h");
        assert_eq!(text(460_000_000_000_000), "14 years 210 d");
    }

    #[test]
    fn extremes_neither_panic_nor_wrap() {
        let first = Time::from_unix_micros(i64::MIN);
        let last = Time::from_time64(u64::MAX);
        assert_eq!(last + Duration::MAX, last);
        assert_eq!(last.since(first), Duration::from_micros(u64::MAX));
        assert_eq!(std::format!("{last}"), "9223372036854775807 us from 2004");
        assert_eq!(Time::from_unix_micros(0).to_time64(), None);
    }
}
