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
