//! What may be shown of a store.

use std::path::Path;

use wayseal_pairing::file::{Fact, Facts};

use crate::files::{STORE_MAGIC, start_of};
use crate::{Error, Result, group, pki, ring, state, store, wallet};

/// Where SQLite's header has the application's id.
const ID: std::ops::Range<usize> = 68..72;

/// A store's `kind`, its version, and how many records it has. Any other file gives `None`.
pub fn summarise_store(path: &Path) -> Result<Option<Facts>> {
    let start = start_of(path);
    if !start.starts_with(STORE_MAGIC) {
        return Ok(None);
    }
    let mut formats = [
        pki::FORMAT,
        wallet::FORMAT,
        group::FORMAT,
        state::FORMAT,
        ring::trc::FORMAT,
        ring::lea::FORMAT,
    ]
    .into_iter();
    let format = formats.find(|it| start.get(ID) == Some(&it.application_id));
    let format =
        format.ok_or(Error::WrongFile { path: path.into(), expected: "a Wayseal store" })?;
    let (db, (kind, tables)) = (format.open_as_is(path)?, format.summary);
    let mut facts = vec![
        ("kind", Fact::Text(kind.into())),
        ("format_version", Fact::Number(store::version_of(&db)? as u64)),
    ];
    for &table in tables {
        let (count,): (u32,) = store::row(&db, &format!("SELECT count(*) FROM {table}"), [])?;
        facts.push((table, Fact::Number(count.into())));
    }
    Ok(Some(facts))
}
