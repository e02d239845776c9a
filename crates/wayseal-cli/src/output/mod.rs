//! Everything that is printed.

pub(crate) mod file;
pub(crate) mod own_files;
pub(crate) mod rows;
mod spool;

use std::fmt::Display;
use std::io::{self, Write};

use wayseal_verify::text::printable;

/// Writes a line to standard output. Names from files and arguments stay text.
pub(crate) fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(&line.to_string()))
}

/// Writes to standard error, which may be closed.
pub(crate) fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "wayseal: {}", printable(&message.to_string()));
}
