//! Removing old runs, and giving their space back.

use std::thread;

use jiff::Timestamp;
use rusqlite::Connection;
use tapline_model::StoreError;

use crate::fault::{Fault, Result};
use crate::journal::{CALLS, EVENTS, RESULTS};
use crate::lock::POLL_INTERVAL;
use crate::transaction::Access;
use crate::{SqliteStore, batches, plans, reserve, runs};

/// Few enough that a live run's checkpoint does not wait long behind them.
const RUNS_PER_TRANSACTION: u32 = 200;
const PAGES_PER_TRANSACTION: u32 = 2048;

impl SqliteStore {
    /// Removes the runs that ended before `ended_before`, with their evidence and the plans that
    /// only they pinned, and tells how many. The file shrinks by as much. A batch still knows how
    /// its rows ended.
    ///
    /// A run and its retries go together or not at all, since a further retry must know what each
    /// of them has sent.
    pub fn prune(&self, ended_before: Timestamp) -> std::result::Result<usize, StoreError> {
        reserve::release_reserve(self.path());
        let outcome = self.remove_and_shrink(ended_before);
        reserve::keep(self.path());
        outcome.map_err(|fault| self.explain(fault))
    }

    fn remove_and_shrink(&self, ended_before: Timestamp) -> Result<usize> {
        let mut count = 0;
        let mut last_key = 0;
        while let Some(removed) = self.write_what_fits(RUNS_PER_TRANSACTION, |db, limit| {
            remove_some(db, ended_before, last_key, limit)
        })? {
            last_key = removed.last_key;
            count += removed.run_ids.len();
            // A process that was killed just after its last checkpoint has left its lock's files.
            removed.run_ids.iter().for_each(|run_id| self.database.run_lock(run_id).remove());
            // SQLite searches its free pages for each one that it gives back, so they are kept few.
            self.give_back_free_pages()?;
        }
        self.write_what_fits(1, |db, _| plans::remove_orphans(db))?;
        self.give_back_free_pages()?;
        self.rebuild_if_it_cannot_shrink()?;
        self.empty_log()?;
        Ok(count)
    }

    fn give_back_free_pages(&self) -> Result<()> {
        while self.write_what_fits(PAGES_PER_TRANSACTION, shrink)? > 0 {}
        Ok(())
    }

    /// A store that 0.1.0 made can shrink only once it has been rebuilt, which takes room for a
    /// copy of what is left. Until there is that room, later runs reuse its free pages.
    fn rebuild_if_it_cannot_shrink(&self) -> Result<()> {
        let outcome = self.database.without_transaction(|db| {
            let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
            if number("auto_vacuum")? == 0 && number("freelist_count")? > 0 {
                db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")?;
            }
            Ok(())
        });
        match outcome {
            Err(Fault::DiskFull) => Ok(()),
            outcome => outcome,
        }
    }

    /// Commits `work` for `most` things, or for as many as the disk has room to log.
    fn write_what_fits<T>(
        &self,
        most: u32,
        work: impl Fn(&Connection, u32) -> Result<T>,
    ) -> Result<T> {
        // Gives a waiting writer its turn.
        thread::sleep(2 * POLL_INTERVAL);
        let attempt = |limit| self.database.transact(Access::Write, |db| work(db, limit));
        let mut limit = most;
        loop {
            match attempt(limit.max(1)) {
                Err(Fault::DiskFull) if limit > 0 => self.empty_log()?,
                outcome => return outcome,
            }
            limit /= 4;
        }
    }

    /// Folds the log into the file, which is when the file shrinks, and frees the log's own space.
    /// Waiting for a reader would hold up every writer, and a later checkpoint does as well.
    fn empty_log(&self) -> Result<()> {
        self.database.without_transaction(|db| {
            let pages_left =
                |row: &rusqlite::Row<'_>| Ok(row.get::<_, i64>(1)? - row.get::<_, i64>(2)?);
            if db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], pages_left)? == 0 {
                db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
            }
            Ok(())
        })
    }
}

/// Cuts up to `pages` free pages off the file, and tells how many.
fn shrink(db: &Connection, pages: u32) -> Result<usize> {
    let mut vacuum = db.prepare(&format!("PRAGMA incremental_vacuum({pages})"))?;
    // It does one page for each row that is asked for.
    let rows = vacuum.query_map([], |_| Ok(()))?;
    Ok(rows.collect::<rusqlite::Result<Vec<()>>>()?.len())
}

struct Removed {
    run_ids: Vec<String>,
    /// The key of the last run that was considered.
    last_key: i64,
}

/// Considers up to `limit` old runs that retry no other, from the key `after` on. `None` if there
/// are no more.
fn remove_some(
    db: &Connection,
    ended_before: Timestamp,
    after: i64,
    limit: u32,
) -> Result<Option<Removed>> {
    let ended_before = runs::sortable(ended_before);
    let firsts: Vec<i64> = db
        .prepare_cached(
            "SELECT key FROM workflow_runs AS runs NOT INDEXED
             WHERE key > ? AND ended_at < ?
               AND NOT EXISTS (SELECT 1 FROM workflow_runs WHERE id = runs.retry_of)
             ORDER BY key LIMIT ?",
        )?
        .query_map((after, &ended_before, limit), |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    let Some(&last_key) = firsts.last() else { return Ok(None) };

    let mut with_retries = db.prepare_cached(
        "WITH RECURSIVE family AS (
             SELECT key, id, ended_at FROM workflow_runs WHERE key = ?
             UNION
             SELECT runs.key, runs.id, runs.ended_at
             FROM family JOIN workflow_runs AS runs ON runs.retry_of = family.id)
         SELECT key, id, coalesce(ended_at < ?, 0) FROM family",
    )?;
    let mut run_ids = Vec::new();
    for first in firsts {
        let family: Vec<(i64, String, bool)> = with_retries
            .query_map((first, &ended_before), |row| row.try_into())?
            .collect::<rusqlite::Result<_>>()?;
        if family.iter().all(|(_, _, is_old)| *is_old) {
            for (key, run_id, _) in family {
                remove(db, key, &run_id)?;
                run_ids.push(run_id);
            }
        }
    }
    Ok(Some(Removed { run_ids, last_key }))
}

fn remove(db: &Connection, key: i64, run_id: &str) -> Result<()> {
    batches::keep_outcome(db, key, run_id)?;
    RESULTS.clear(db, key)?;
    EVENTS.clear(db, key)?;
    CALLS.clear(db, key)?;
    for delete in [
        "DELETE FROM workflow_variables WHERE run = ?",
        "DELETE FROM workflow_evidence WHERE run = ?",
        "DELETE FROM workflow_starts WHERE run = ?",
        "DELETE FROM workflow_runs WHERE key = ?",
    ] {
        db.prepare_cached(delete)?.execute([key])?;
    }
    runs::note_removed(db, run_id)
}
