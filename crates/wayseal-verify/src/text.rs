//! Turning values into text that stays text, on a terminal and in a spreadsheet.

use std::fmt::{self, Display, Write as _};

/// Text from a file or an argument, with whatever a terminal would act on spelled out.
pub fn printable(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => c.escape_debug().fmt(f),
        })
    })
}

/// JSON with everything beyond ASCII escaped, since that too may reach a terminal.
pub fn ascii_json(value: &serde_json::Value) -> String {
    let escape = |c: char| match c {
        ..='~' => c.to_string(),
        _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    value.to_string().chars().map(escape).collect()
}

/// A spreadsheet would run a cell that starts like a formula.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-" { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

/// Microseconds since 1970, in RFC 3339.
pub fn utc(micros: u64) -> String {
    let time = i64::try_from(micros).ok().and_then(|it| jiff::Timestamp::from_microsecond(it).ok());
    time.map_or("after the year 9999".into(), |time| format!("{time:.6}"))
}

/// A PSID's name, or its number if it has none.
pub fn psid_label(psid: u32) -> String {
    wayseal::psid::name(psid).map_or_else(|| format!("PSID {psid}"), Into::into)
}

/// A number and its noun, such as "1 message" or "2 messages".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Seconds as people read them, to two or three digits.
pub fn rounded_span(seconds: f64) -> String {
    const DAY: f64 = 86_400.0;
    const YEAR: f64 = 365.25 * DAY;
    let (value, unit) = match seconds.abs() {
        0.0 | 1.0..120.0 => (seconds, "s"),
        ..1.0 => (seconds * 1000.0, "ms"),
        120.0..3600.0 => (seconds / 60.0, "min"),
        3600.0..DAY => (seconds / 3600.0, "h"),
        DAY..YEAR => (seconds / DAY, "d"),
        _ => (seconds / YEAR, "years"),
    };
    format!("{} {unit}", (value * 10.0).round() / 10.0 + 0.0)
}

/// How a sender stands to the receiver's clock, with the usual cause of that offset if it has one.
pub fn clock_offset(seconds_behind: f64) -> String {
    let side = if seconds_behind > 0.0 { "behind" } else { "ahead of" };
    let cause = match seconds_behind.abs() {
        4.7..5.3 => ", as when one side miscounts the five leap seconds since 2004",
        17.7..18.3 => ", as when one side takes GPS time for UTC",
        _ => "",
    };
    let seconds = seconds_behind.abs();
    let span = if seconds < 120.0 { format!("{seconds:.1} s") } else { rounded_span(seconds) };
    format!("{span} {side} the clock{cause}")
}

/// A PSID in decimal, or in hex after `0x`.
pub fn parse_psid(text: &str) -> Result<u32, std::num::ParseIntError> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    }
}
