//! A transaction whose own statements are prepared once. Rusqlite's parses `BEGIN` and `COMMIT`
//! each time, which takes as long as writing a checkpoint's cursor.

use rusqlite::{Connection, Result};

/// What a transaction is for.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    /// The write lock is taken first, because SQLite does not wait for it in a transaction that
    /// has already read.
    Write,
}

/// It is rolled back when it is dropped, unless it has been committed.
pub(crate) struct Transaction<'a>(&'a Connection);

impl<'a> Transaction<'a> {
    pub(crate) fn begin(db: &'a Connection, access: Access) -> Result<Self> {
        let begin = match access {
            Access::Read => "BEGIN DEFERRED",
            Access::Write => "BEGIN IMMEDIATE",
        };
        db.prepare_cached(begin)?.execute([])?;
        Ok(Self(db))
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.0.prepare_cached("COMMIT")?.execute([]).map(drop)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // After some errors, such as a full disk, SQLite has rolled back already.
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK").ok();
        }
    }
}
