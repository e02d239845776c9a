//! Where a service's rows go.

use std::io;

use wayseal_verify::Record;

/// Where rows go. One that has stored them by the time that `write` returns needs no other method.
pub trait Output {
    /// Takes the next records.
    fn write(&mut self, records: &[Record]) -> io::Result<()>;

    /// Whether it should get no more for now.
    fn is_backed_up(&self) -> bool {
        false
    }

    /// Sets the rows so far apart. Those that were set apart before are stored by then.
    fn seal(&mut self) {}

    /// Whether the rows that were set apart are stored.
    fn is_stored(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    /// Waits until every row is stored.
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}
