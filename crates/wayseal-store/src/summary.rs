//! What may be shown of a store.

use std::path::Path;

use crate::database::{self, Format};
use crate::files::{STORE_MAGIC, start_of};
use crate::{Error, Result};

/// Where SQLite's header has the application's id.
const ID: std::ops::Range<usize> = 68..72;

/// The facts about a store that are no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoreSummary {
    /// Its format's name, such as `wallet`.
    pub kind: &'static str,
    /// The version of that format.
    pub version: i32,
    /// The number of rows in each of its main tables.
    pub counts: Vec<(&'static str, u32)>,
}

/// Sums up a store in one of `formats`, and changes nothing. A file that is no store gives `None`.
pub fn summarise<'f>(
    path: &Path,
    formats: impl IntoIterator<Item = &'f Format>,
) -> Result<Option<StoreSummary>> {
    let start = start_of(path);
    if !start.starts_with(STORE_MAGIC) {
        return Ok(None);
    }
    let format = formats.into_iter().find(|it| start.get(ID) == Some(&it.application_id));
    let format =
        format.ok_or(Error::WrongFile { path: path.into(), expected: "a Wayseal store" })?;
    let db = format.open_as_is(path)?;
    let (kind, tables) = format.summary;
    let count = |&table| {
        let (count,) = database::row(&db, &format!("SELECT count(*) FROM {table}"), [])?;
        Ok((table, count))
    };
    let counts = tables.iter().map(count).collect::<Result<_>>()?;
    Ok(Some(StoreSummary { kind, version: database::version_of(&db)?, counts }))
}
