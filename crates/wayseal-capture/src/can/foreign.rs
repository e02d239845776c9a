//! Other loggers' formats, so that they are refused by name.

/// How a line near the start of each begins.
const SIGNATURES: [(&str, &str); 14] = [
    ("LOGG", "a Vector BLF log"),
    ("MDF  ", "an ASAM MDF file"),
    ("UnFinMF", "an ASAM MDF file"),
    (";$FILEVERSION", "a PEAK TRC trace"),
    (";$STARTTIME", "a PEAK TRC trace"),
    (";####", "a PEAK TRC trace"),
    ("***BUSMASTER", "a BusMaster log"),
    ("Time Stamp,ID,", "a SavvyCAN table"),
    ("timestamp,arbitration_id,", "a python-can table"),
    ("SQLite format 3", "an SQLite database"),
    ("Kvaser Memorator", "a Kvaser Memorator log"),
    ("Timestamp;Type;ID", "a CSS Electronics log"),
    ("ASCII Trace IXXAT", "an IXXAT trace"),
    ("BO_ ", "a DBC file"),
];

/// The format that a line before the first frame gives away.
pub(super) fn format_of(line: &str) -> Option<&'static str> {
    // A terminal's banner may well begin with LOGGING.
    let is_word = line.strip_prefix("LOGG").is_some_and(|rest| !rest.contains('\0'));
    let known = SIGNATURES.iter().find(|(start, _)| line.starts_with(start) && !is_word);
    known.map(|&(_, name)| name).or(is_crtd(line).then_some("a CRTD log"))
}

/// A time, then a type such as `CXX` or `1R11`.
fn is_crtd(line: &str) -> bool {
    let mut words = line.split(' ');
    words.next().is_some_and(|time| time.parse::<f64>().is_ok())
        && words.next().is_some_and(|kind| {
            let kind = kind.trim_start_matches(|c: char| c.is_ascii_digit());
            ["CXX", "CEV", "CVR", "R11", "R29", "T11", "T29"].contains(&kind)
        })
}
