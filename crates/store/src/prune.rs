//! Removing old runs.

use std::thread;

use jiff::Timestamp;
use rusqlite::Connection;
use tapline_model::StoreError;

use crate::fault::Fault;
use crate::journal::{CALLS, EVENTS, RESULTS};
use crate::lock::POLL_INTERVAL;
use crate::{SqliteStore, batches, plans, runs};

/// Few enough that a live run's checkpoint does not wait long behind them.
const RUNS_PER_TRANSACTION: u32 = 200;

impl SqliteStore {
    /// Removes the runs that ended before `ended_before`, with their evidence and the plans that
    /// only they pinned, and tells how many. Later runs reuse the space. A batch still knows how
    /// its rows ended.
    pub fn prune(&self, ended_before: Timestamp) -> Result<usize, StoreError> {
        let mut count = 0;
        loop {
            let removed = self.database.write(|db| remove_some(db, ended_before))?;
            if removed.is_empty() {
                return self.database.write(plans::remove_orphans).map(|()| count);
            }
            count += removed.len();
            // A process that was killed just after its last checkpoint has left its lock's files.
            removed.iter().for_each(|run_id| self.database.run_lock(run_id).remove());
            // Gives a waiting writer its turn.
            thread::sleep(2 * POLL_INTERVAL);
        }
    }
}

fn remove_some(db: &Connection, ended_before: Timestamp) -> Result<Vec<String>, Fault> {
    let old: Vec<(i64, String)> = db
        .prepare_cached("SELECT key, id FROM workflow_runs WHERE ended_at < ? LIMIT ?")?
        .query_map((runs::sortable(ended_before), RUNS_PER_TRANSACTION), |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    for &(key, ref run_id) in &old {
        batches::keep_outcome(db, key, run_id)?;
        RESULTS.clear(db, key)?;
        EVENTS.clear(db, key)?;
        CALLS.clear(db, key)?;
        for delete in [
            "DELETE FROM workflow_variables WHERE run = ?",
            "DELETE FROM workflow_evidence WHERE run = ?",
            "DELETE FROM workflow_runs WHERE key = ?",
        ] {
            db.prepare_cached(delete)?.execute([key])?;
        }
    }
    Ok(old.into_iter().map(|(_, run_id)| run_id).collect())
}
