//! Everything that is printed.

pub(crate) mod describe;
pub(crate) mod file;
pub(crate) mod own_files;
pub(crate) mod records;
pub(crate) mod rows;
pub(crate) mod spool;
pub(crate) mod summary;
pub(crate) mod tree;

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

/// Text from a file or an argument, with whatever a terminal would act on spelled out.
pub(crate) fn printable(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => c.escape_debug().fmt(f),
        })
    })
}

/// JSON with everything beyond ASCII escaped, since that too may reach a terminal.
pub(crate) fn ascii_json(value: &serde_json::Value) -> String {
    let escape = |c: char| match c {
        ..='~' => c.to_string(),
        _ => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    value.to_string().chars().map(escape).collect()
}

/// A spreadsheet would run a cell that starts like a formula.
fn spreadsheet_text(text: &str) -> String {
    let guard =
        if text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-" { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

/// Microseconds since 1970, in RFC 3339.
pub(crate) fn utc(micros: u64) -> String {
    let time = i64::try_from(micros).ok().and_then(|it| jiff::Timestamp::from_microsecond(it).ok());
    time.map_or("after the year 9999".into(), |time| format!("{time:.6}"))
}

/// Writes a line to standard output. Names from files and arguments stay text.
pub(crate) fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(&line.to_string()))
}

/// Writes to standard error, which may be closed.
pub(crate) fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "wayseal: {}", printable(&message.to_string()));
}

/// A PSID's name, or its number if it has none.
pub(crate) fn psid_label(psid: u32) -> String {
    wayseal::psid::name(psid).map_or_else(|| format!("PSID {psid}"), Into::into)
}
