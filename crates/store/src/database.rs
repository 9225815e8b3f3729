//! Making, opening and transacting on the database file.

use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use tapline_model::StoreError;

use crate::fault::{Fault, Result};
use crate::files::{self, if_present, suffixed};
use crate::lock::{Lock, PATIENCE, POLL_INTERVAL};
use crate::marks::Marks;
use crate::migrations;
use crate::transaction::{Access, Transaction};

/// `fullfsync` is for macOS, where a plain `fsync` leaves the data in the drive's cache.
///
/// Syncing a log that has grown costs twice as much as syncing one that is written over, so it
/// starts again early. A run only appends, so it needs few pages in memory.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA wal_autocheckpoint = 250;
    PRAGMA cache_size = -512;
";

/// More than there are, so that none is ever prepared twice.
const CACHED_STATEMENTS: usize = 96;

/// An open store of this release's schema.
#[derive(Debug)]
pub(crate) struct Database {
    /// Without links, so that every way to the file leads to the same locks.
    pub(crate) path: PathBuf,
    connection: Mutex<Connection>,
}

impl Database {
    pub(crate) fn open_or_create(path: &Path, home: Option<&Path>) -> Result<Self> {
        if !has_content(path)? {
            create(&link_target(path)?, home)?;
        }
        Self::open(path)
    }

    pub(crate) fn open_existing(path: &Path) -> Result<Option<Self>> {
        has_content(path)?.then(|| Self::open(path)).transpose()
    }

    fn open(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).map_err(Fault::at(path))?;
        let mut connection = inspect(&path)?;
        connection.execute_batch(SETTINGS)?;
        migrations::upgrade(&mut connection)?;
        // A copy made by `VACUUM INTO` has lost the mode.
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Ok(Self { path, connection: Mutex::new(connection) })
    }

    /// Runs `work` on one consistent snapshot.
    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> std::result::Result<T, StoreError> {
        self.transact(Access::Read, work).map_err(|f| f.in_store(&self.path))
    }

    /// Runs `work` and commits all of it or none.
    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> std::result::Result<T, StoreError> {
        self.transact(Access::Write, work).map_err(|f| f.in_store(&self.path))
    }

    /// Runs `work` that SQLite allows only outside a transaction.
    pub(crate) fn without_transaction<T>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        work(&self.connection.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn transact<T>(
        &self,
        access: Access,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let transaction = Transaction::begin(&connection, access)?;
        let outcome = work(&connection)?;
        transaction.commit()?;
        Ok(outcome)
    }
}

/// Connects to a store of any version without changing it.
pub(crate) fn inspect(path: &Path) -> Result<Connection> {
    // Closing would otherwise fold somebody else's leftover log into their file.
    let has_log = suffixed(path, "-wal").exists();
    let connection = connect(path)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    migrations::check_is_ours(&connection)?;
    Ok(connection)
}

/// Whether there is a file with something in it. This does not open it: closing a second handle
/// would release the locks that SQLite holds on it in this process.
fn has_content(path: &Path) -> Result<bool> {
    match if_present(fs::metadata(path)).map_err(Fault::at(path))? {
        Some(found) if !found.is_file() => Err(Fault::Foreign),
        found => Ok(found.is_some_and(|found| found.len() > 0)),
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags)?;
    // SQLite's own handler backs off to 100 ms, and then starves beside a busy writer.
    connection.busy_handler(Some(|tries: i32| {
        thread::sleep(POLL_INTERVAL);
        POLL_INTERVAL * tries.unsigned_abs() < PATIENCE
    }))?;
    Ok(connection)
}

/// Where a file made at `path` belongs: a link may lead to a store that does not exist yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    let mut path = path::absolute(path).map_err(Fault::at(path))?;
    // This ends, since `has_content` has refused a loop.
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    Ok(path)
}

/// Builds a store aside and moves it into place. Nobody ever sees half of one, and it takes one
/// flush; SQLite flushes the folder with the first commit.
fn create(path: &Path, home: Option<&Path>) -> Result<()> {
    let locks = files::locks_of(path);
    let _held = Lock::new(&locks, "create").take_within(PATIENCE)?.ok_or(Fault::Busy)?;
    if has_content(path)? {
        return Ok(());
    }
    // To delete a store is to start afresh. An empty file is an accident, which its marks show.
    if let (false, Some(folder), Some(name)) = (path.exists(), path.parent(), path.file_name()) {
        let path = fs::canonicalize(folder).map_err(Fault::at(folder))?.join(name);
        Marks::of(&path, home).remove()?;
    }
    let draft = locks.join("draft.sqlite3");
    // A log that has outlived its database would be replayed into the new one.
    for stale in ["-wal", "-shm", "-journal"] {
        files::remove_if_present(&suffixed(path, stale))?;
        files::remove_if_present(&suffixed(&draft, stale))?;
    }
    files::remove_if_present(&draft)?;

    // SQLite gives its other files the permissions of this one.
    let file = files::open_private(&draft)?;
    let mut connection = connect(&draft)?;
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")?;
    migrations::initialise(&mut connection)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.close().map_err(|(_, error)| error)?;
    file.sync_all().map_err(Fault::at(&draft))?;
    drop(file);
    fs::rename(&draft, path).map_err(Fault::at(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commits_are_flushed_and_a_full_disk_is_named_and_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open_or_create(&folder.path().join("store"), None).unwrap();
        let number = |sql: &str| database.read(|db| Ok(db.query_row(sql, [], |r| r.get(0))?));
        let add = |bytes: i64| {
            let sql = "INSERT INTO workflow_events (body) VALUES ('small'), (hex(zeroblob(?)))";
            database.write(|db| Ok(db.execute(sql, [bytes])?))
        };
        assert_eq!(number("PRAGMA synchronous"), Ok(2));
        assert_eq!(number("PRAGMA max_page_count = 100"), Ok(100));

        let error = add(1 << 20).unwrap_err().to_string();
        assert!(error.contains("because the disk is full"), "{error}");
        add(1).unwrap();
        assert_eq!(number("SELECT count(*) FROM workflow_events"), Ok(2));
    }

    #[test]
    fn work_that_fails_halfway_is_rolled_back() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open_or_create(&folder.path().join("store"), None).unwrap();
        let refused = database.write(|db| {
            db.execute("INSERT INTO workflow_events (body) VALUES ('half')", [])?;
            Err::<(), _>(Fault::Busy)
        });
        assert!(refused.is_err());
        let count = "SELECT count(*) FROM workflow_events";
        assert_eq!(database.read(|db| Ok(db.query_row(count, [], |row| row.get(0))?)), Ok(0));
    }
}
