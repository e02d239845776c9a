//! Counts by verdict and time, in columns that widen as the span grows.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::Value;
use wayseal::{Time, Verdict};

use super::charts;

const MAX_COLUMNS: i64 = 160;

#[derive(Default)]
pub(super) struct Timeline {
    /// A column is 2 to this power of units wide.
    shift: u32,
    counts: BTreeMap<(i64, Verdict), u64>,
}

impl Timeline {
    fn span(&self) -> Option<(i64, i64)> {
        Some((self.counts.first_key_value()?.0.0, self.counts.last_key_value()?.0.0))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// `place` is in tenths of a second since 1970, or is a frame's number.
    pub(super) fn add(&mut self, place: i64, verdict: Verdict) {
        *self.counts.entry((place >> self.shift, verdict)).or_default() += 1;
        while self.span().is_some_and(|(first, last)| last - first >= MAX_COLUMNS) {
            self.shift += 1;
            for ((column, verdict), count) in std::mem::take(&mut self.counts) {
                *self.counts.entry((column >> 1, verdict)).or_default() += count;
            }
        }
    }

    pub(super) fn draw(&self, colours: &[(Verdict, u32)], is_by_time: bool) -> Result<Value> {
        let ((first, last), width) = (self.span().unwrap_or_default(), 1_i64 << self.shift);
        let count = |column, verdict| self.counts.get(&(column, verdict)).copied().unwrap_or(0);
        let series = colours.iter().map(|&(verdict, colour)| {
            (colour, (first..=last).map(|it| count(it, verdict)).collect())
        });
        let (series, place) =
            (series.collect::<Vec<_>>(), |column: usize| (first + column as i64) * width);
        if !is_by_time {
            return charts::columns(&series, &|it| place(it).to_string(), "frame number", "frames");
        }
        let utc =
            |column| Time::from_unix_micros(place(column).saturating_mul(100_000)).to_string();
        // Of 2026-06-01T12:00:00.0: the date for weeks, and tenths for seconds.
        let shown = match (last - first) * width / 10 {
            ..20 => 11..21,
            20..86_400 => 11..19,
            86_400..864_000 => 5..16,
            _ => 0..10,
        };
        let label = |column| utc(column).get(shown.clone()).unwrap_or_default().replace('T', " ");
        let across = format!(
            "UTC, from {}; each column is {} s",
            utc(0).get(..10).unwrap_or_default(),
            width as f64 / 10.0
        );
        charts::columns(&series, &label, &across, "frames")
    }
}
