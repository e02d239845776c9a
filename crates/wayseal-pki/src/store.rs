//! SQLite files that appear whole or not at all, carry a version, and only their owner can read.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::NamedTempFile;

use crate::files::{folder_of, persist};
use crate::{Error, Result};

pub(crate) const VERSION: i32 = 1;
/// How long to wait for another command's transaction.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Format {
    /// For `inspect`, with the tables whose rows it counts.
    pub(crate) summary: (&'static str, &'static [&'static str]),
    pub(crate) name: &'static str,
    pub(crate) application_id: [u8; 4],
    pub(crate) schema: &'static str,
}

impl Format {
    fn prepare(
        &self,
        db: Connection,
        fill: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<Connection> {
        let id = i32::from_be_bytes(self.application_id);
        db.execute_batch(&format!(
            "BEGIN; PRAGMA application_id = {id}; PRAGMA user_version = {VERSION}; {}",
            self.schema
        ))?;
        fill(&db)?;
        db.execute_batch("COMMIT")?;
        Ok(db)
    }

    /// Without a path, the store lives in memory.
    pub(crate) fn create(
        &self,
        path: Option<&Path>,
        force: bool,
        fill: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<Connection> {
        let Some(path) = path else { return self.prepare(Connection::open_in_memory()?, fill) };
        // Temporary files have mode 0600, and SQLite gives its journal the same.
        let file = NamedTempFile::new_in(folder_of(path)?)?;
        drop(self.prepare(Connection::open(file.path())?, fill)?);
        // Opening settles any journal that a killed command left, which must not meet the new file.
        drop(self.open(path));
        persist(file, path, force)?;
        self.open(path)
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Connection> {
        let wrong_file = || Error::WrongFile { path: path.into(), expected: self.name };
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .map_err(|_| wrong_file())?;
        db.busy_timeout(PATIENCE)?;
        let header =
            db.query_row("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| {
                <(i32, i32)>::try_from(row)
            });
        match header {
            Ok((id, _)) if id.to_be_bytes() != self.application_id => Err(wrong_file()),
            // With less, a power cut can undo the last commit.
            Ok((_, VERSION)) => Ok(db.pragma_update(None, "synchronous", "EXTRA").map(|()| db)?),
            Ok((_, version)) => Err(Error::Version { path: path.into(), version }),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                Err(wrong_file())
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Runs `work` as the only writer, and keeps all of its changes or none.
pub(crate) fn transaction<T>(db: &Connection, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let transaction =
        rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate)?;
    let result = work()?;
    transaction.commit()?;
    Ok(result)
}

pub(crate) fn rows<T>(
    db: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    Ok(db
        .prepare_cached(sql)?
        .query_map(parameters, |row| T::try_from(row))?
        .collect::<rusqlite::Result<_>>()?)
}

pub(crate) fn row<T>(db: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result<T>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    rows(db, sql, parameters)?
        .pop()
        .ok_or(Error::Invalid("the store lacks a record that it must have"))
}

pub(crate) fn execute(db: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result<()> {
    Ok(db.prepare_cached(sql)?.execute(parameters).map(drop)?)
}
