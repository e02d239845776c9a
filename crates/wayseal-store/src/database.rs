//! SQLite files that appear whole or not at all, carry a version, and only their owner can read.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use tempfile::NamedTempFile;

use crate::files::{exists_or, make_folder_for};
use crate::output::{Readers, named, persist, regular_file, temporary};
use crate::{Error, Result};

/// How long to wait for another command's transaction.
const PATIENCE: Duration = Duration::from_secs(600);

/// One kind of store.
pub struct Format {
    /// Its name in a [summary](crate::summarise), and the tables whose rows that counts.
    pub summary: (&'static str, &'static [&'static str]),
    /// What an error calls it, such as "a Wayseal wallet".
    pub name: &'static str,
    /// Tells it from the other kinds, in SQLite's header.
    pub application_id: [u8; 4],
    /// The tables of version 1.
    pub schema: &'static str,
    /// What leads from each version to the next. New stores go through these too.
    pub migrations: &'static [&'static str],
}

pub(crate) fn version_of(db: &Connection) -> Result<i32> {
    row(db, "SELECT * FROM pragma_user_version", []).map(|(version,)| version)
}

impl Format {
    fn version(&self) -> i32 {
        self.migrations.len() as i32 + 1
    }

    fn migrate(&self, db: &Connection) -> Result<()> {
        transaction(db, || {
            let mut pending = self.migrations.iter().skip(version_of(db)? as usize - 1);
            pending.try_for_each(|step| db.execute_batch(step))?;
            Ok(db.pragma_update(None, "user_version", self.version())?)
        })
    }

    fn lay_out(&self, db: &Connection) -> Result<()> {
        db.pragma_update(None, "application_id", i32::from_be_bytes(self.application_id))?;
        db.pragma_update(None, "user_version", 1)?;
        db.execute_batch(self.schema)?;
        self.migrate(db)
    }

    /// A new store, with what `fill` puts into it. Without a path, it lives in memory. Only `force`
    /// replaces a file.
    pub fn create<E: From<Error>>(
        &self,
        path: Option<&Path>,
        force: bool,
        fill: impl FnOnce(&Connection) -> std::result::Result<(), E>,
    ) -> std::result::Result<Connection, E> {
        let prepare = |db: rusqlite::Result<Connection>| {
            let db = db.map_err(Error::from)?;
            transaction(&db, || {
                self.lay_out(&db)?;
                fill(&db)
            })
            .map(|()| db)
        };
        let Some(path) = path else { return prepare(Connection::open_in_memory()) };
        let (file, target) = self.start_file(path, force)?;
        drop(prepare(Connection::open(file.path()))?);
        // Opening settles any journal that a killed command left, which must not meet the new file.
        drop(self.open_as_is(path));
        persist(file, &target, force).map_err(|error| exists_or(named(path, error), path))?;
        Ok(self.open(path)?)
    }

    /// A temporary file, and the name that it is to get.
    fn start_file(&self, path: &Path, force: bool) -> Result<(NamedTempFile, PathBuf)> {
        let at_path = |error| named(path, error);
        let target = regular_file(path).map_err(at_path)?.ok_or_else(|| self.wrong_file(path))?;
        if target.exists() && !force {
            return Err(Error::Exists(path.into()));
        }
        make_folder_for(path)?;
        // SQLite gives its journal the same permissions.
        Ok((temporary(&target, Readers::Owner).map_err(at_path)?, target))
    }

    fn wrong_file(&self, path: &Path) -> Error {
        Error::WrongFile { path: path.into(), expected: self.name }
    }

    /// In whichever known version it has.
    pub(crate) fn open_as_is(&self, path: &Path) -> Result<Connection> {
        if !path.is_file() {
            return Err(self.wrong_file(path));
        }
        let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .map_err(|_| named(path, io::Error::other("the file cannot be opened")))?;
        db.busy_timeout(PATIENCE)?;
        let header =
            db.query_row("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| {
                <(i32, i32)>::try_from(row)
            });
        match header {
            Ok((id, _)) if id.to_be_bytes() != self.application_id => Err(self.wrong_file(path)),
            Ok((_, version)) if (1..=self.version()).contains(&version) => {
                // With less, a power cut can undo the last commit.
                db.pragma_update(None, "synchronous", "EXTRA")?;
                Ok(db)
            }
            Ok((_, version)) => Err(Error::Version { path: path.into(), version }),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                Err(self.wrong_file(path))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// In the present version. An older file that cannot be changed is read from a copy in memory.
    pub fn open(&self, path: &Path) -> Result<Connection> {
        let db = self.open_as_is(path)?;
        if version_of(&db)? == self.version() {
            return Ok(db);
        }
        match self.migrate(&db) {
            Err(Error::ReadOnly) => {
                let mut copy = Connection::open_in_memory()?;
                Backup::new(&db, &mut copy)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
                self.migrate(&copy)?;
                copy.pragma_update(None, "query_only", true)?;
                Ok(copy)
            }
            result => result.map(|()| db),
        }
    }
}

/// Runs `work` as the only writer, and keeps all of its changes or none. Inside another
/// transaction, they last only if that one does.
pub fn transaction<T, E: From<Error>>(
    db: &Connection,
    work: impl FnOnce() -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    if !db.is_autocommit() {
        execute(db, "SAVEPOINT part", [])?;
        let result = work();
        // After some failures SQLite has undone the whole transaction, and the savepoint is gone.
        if result.is_err() && db.is_autocommit() {
            return result;
        } else if result.is_err() {
            execute(db, "ROLLBACK TO part", [])?;
        }
        execute(db, "RELEASE part", [])?;
        return result;
    }
    let transaction =
        Transaction::new_unchecked(db, TransactionBehavior::Immediate).map_err(Error::from)?;
    let result = work()?;
    transaction.commit().map_err(Error::from)?;
    Ok(result)
}

/// Every row of a query.
pub fn rows<T>(db: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    Ok(db
        .prepare_cached(sql)?
        .query_map(parameters, |row| T::try_from(row))?
        .collect::<rusqlite::Result<_>>()?)
}

/// The row of a query that must have one.
pub fn row<T>(db: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result<T>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    rows(db, sql, parameters)?.pop().ok_or(Error::Incomplete)
}

/// Runs a statement that gives no rows.
pub fn execute(db: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result<()> {
    Ok(db.prepare_cached(sql)?.execute(parameters).map(drop)?)
}
