//! The chart of verdicts over time.

use anyhow::Result;
use minijinja::Value;
use wayseal::{Time, Verdict};
use wayseal_verify::survey::{Axis, Timeline};
use wayseal_verify::text::rounded_span;

use crate::charts;

pub(crate) fn draw(timeline: &Timeline, colours: &[(Verdict, u32)]) -> Result<Value> {
    let (first, last) = timeline.edges();
    let width = timeline.column_width();
    let series: Vec<_> =
        colours.iter().map(|&(verdict, colour)| (colour, timeline.counts(verdict))).collect();
    let place = |column: usize| first + column as i64 * width;
    if timeline.axis == Axis::Frames {
        return charts::columns(&series, &|it| place(it).to_string(), "frame number", "frames");
    }
    let utc =
        |column| format!("{:.1}", Time::from_unix_micros(place(column).saturating_mul(100_000)));
    // Of 2026-06-01T12:00:00.0: the date for weeks, and tenths for seconds.
    let shown = match (last - first) / 10 {
        ..20 => 11..21,
        20..86_400 => 11..19,
        86_400..864_000 => 5..16,
        _ => 0..10,
    };
    let label = |column| utc(column).get(shown.clone()).unwrap_or_default().replace('T', " ");
    let across = format!(
        "UTC, from {}; each column is {}",
        utc(0).get(..10).unwrap_or_default(),
        rounded_span(width as f64 / 10.0)
    );
    charts::columns(&series, &label, &across, "frames")
}
