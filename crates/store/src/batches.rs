//! Which runs a batch has started for which rows.
//!
//! A run is named in the book before it is created, and nothing is noted when it ends. So there is
//! no instant at which the death of a process leaves the book and the runs at odds.

mod approvals;
mod denial;
mod elsewhere;
mod notes;
mod progress;
mod row_of;
mod sheets;

use std::collections::BTreeSet;
use std::iter;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use tapline_model::{EventKind, Run, RunStatus, StoreError};

pub use self::denial::Denial;
pub(crate) use self::notes::note_lost;
pub use self::progress::BatchProgress;
use crate::fault::{self, Fault};
use crate::files::locks_of;
use crate::journal::{self, json};
use crate::lock::{Held, Lock};
use crate::{SqliteStore, runs};

/// No row has this number. An entry that does holds the time of the last start over.
const START_OVER_ENTRY: u32 = 0;

/// The record of one batch, which only one process has open at a time.
#[derive(Debug)]
pub struct BatchBook {
    store: SqliteStore,
    key: i64,
    _held: Held,
}

/// Names a row in its [`BatchBook`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowKey(i64);

/// A row for which a run has been created.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BookedRow {
    /// Its name in the book.
    pub key: RowKey,
    /// Its number when it was last begun.
    pub number: u32,
    /// Its cells then.
    pub cells: Vec<(String, String)>,
    /// Its latest unfinished run, else its latest completed one, else its latest. This has no
    /// results, no events but its approvals and denials, and may have been pruned.
    pub run: Run,
    /// Whether one of its failed or cancelled runs delivered a guarded action.
    pub guarded: bool,
    /// The latest denial in any of its runs.
    pub denial: Option<Denial>,
    /// Who approved a call in any of its runs.
    pub approved_by: Vec<String>,
}

impl SqliteStore {
    /// Opens the book of the batch that runs this workflow for each row of `rows_file`, or with no
    /// file on each phone. It is refused while another process has it open.
    #[doc(hidden)]
    pub fn open_batch(
        &self,
        definition_id: &str,
        rows_file: Option<&Path>,
    ) -> Result<BatchBook, StoreError> {
        let open = || {
            let paths = rows_file.map(|file| self.paths_of(file)).transpose()?;
            let [path, relative] = paths.unwrap_or_default();
            self.open_book(definition_id, &path, &relative)
        };
        open().map_err(|fault| self.explain(fault))
    }

    /// Like [`open_batch`](Self::open_batch), for rows that are known by a `name` and not a file.
    #[doc(hidden)]
    pub fn open_named_batch(
        &self,
        definition_id: &str,
        name: &str,
    ) -> Result<BatchBook, StoreError> {
        self.open_book(definition_id, name, name).map_err(|fault| self.explain(fault))
    }

    /// The absolute path of a rows file, and its path from the store.
    fn paths_of(&self, file: &Path) -> fault::Result<[String; 2]> {
        let path = file.canonicalize().map_err(Fault::at(file))?;
        let relative = relative_to(self.path(), &path);
        Ok([path, relative].map(|it| it.to_string_lossy().into_owned()))
    }

    fn open_book(
        &self,
        definition_id: &str,
        path: &str,
        relative: &str,
    ) -> fault::Result<BatchBook> {
        let key = self.database.write(|db| find_or_add(db, definition_id, path, relative))?;
        let lock = lock_of(self.path(), key);
        let Some(held) = lock.take()? else {
            let holder = crate::claims::process_of(lock.last_holder().as_ref());
            let message = format!("this batch of `{definition_id}` is being run by {holder}");
            return Err(StoreError::Unavailable(message).into());
        };
        lock.sign(&held, definition_id, self.path())?;
        Ok(BatchBook { store: self.clone(), key, _held: held })
    }
}

impl BatchBook {
    /// Hands over every row that was begun, oldest first. `visit` must not use the store.
    pub fn for_each_row(&self, mut visit: impl FnMut(BookedRow)) -> Result<(), StoreError> {
        self.store.database.read(|db| {
            let mut select = db.prepare_cached(
                "SELECT key, number, cells FROM workflow_batch_rows WHERE batch = ? ORDER BY key",
            )?;
            for row in select.query_and_then([self.key], |row| booked(db, row))? {
                row?.into_iter().for_each(&mut visit);
            }
            Ok(())
        })
    }

    /// How a row stands now, unless no run was ever created for it.
    pub fn row(&self, key: RowKey) -> Result<Option<BookedRow>, StoreError> {
        self.store.database.read(|db| {
            db.prepare_cached("SELECT key, number, cells FROM workflow_batch_rows WHERE key = ?")?
                .query_and_then([key.0], |row| booked(db, row))?
                .next()
                .unwrap_or(Ok(None))
        })
    }

    /// Notes that the run `run_id` is about to be created for a row, which is `known` if it has
    /// been bound before. If that run never is created, this counts for nothing, and its id can
    /// be bound again.
    pub fn bind(
        &self,
        known: Option<RowKey>,
        number: u32,
        cells: &[(String, String)],
        run_id: &str,
    ) -> Result<RowKey, StoreError> {
        self.store.database.write(|db| bind(db, self.key, known, number, cells, run_id))
    }

    /// Forgets these rows. Their runs stay in the store.
    pub fn forget(&self, keys: &[RowKey]) -> Result<(), StoreError> {
        self.store.database.write(|db| {
            let mut delete = db.prepare_cached("DELETE FROM workflow_batch_rows WHERE key = ?")?;
            keys.iter().try_for_each(|key| Ok(delete.execute([key.0]).map(drop)?))
        })
    }

    /// Forgets every row.
    pub fn clear(&self) -> Result<(), StoreError> {
        let sql = "DELETE FROM workflow_batch_rows WHERE batch = ?";
        self.store.database.write(|db| Ok(db.execute(sql, [self.key]).map(drop)?))
    }

    /// Forgets every row, and notes when. The entry that holds the time has no run, so it is never
    /// taken for a row. Rows that have changed since `recent` can still be found
    /// [elsewhere](Self::for_each_row_elsewhere).
    pub fn start_over(&self, recent: Timestamp) -> Result<(), StoreError> {
        self.store.database.write(|db| {
            elsewhere::set_aside(db, self.key, recent)?;
            db.execute("DELETE FROM workflow_batch_rows WHERE batch = ?", [self.key])?;
            let entry = (self.key, START_OVER_ENTRY, serde_json::to_string(&Timestamp::now())?);
            db.execute("INSERT INTO workflow_batch_rows VALUES (NULL, ?, ?, ?)", entry)?;
            Ok(())
        })
    }

    /// When [`start_over`](Self::start_over) was last called.
    pub fn started_over_at(&self) -> Result<Option<Timestamp>, StoreError> {
        self.store.database.read(|db| {
            db.prepare("SELECT cells FROM workflow_batch_rows WHERE batch = ? AND number = ?")?
                .query_and_then((self.key, START_OVER_ENTRY), |entry| json(entry, 0))?
                .next()
                .transpose()
        })
    }

    /// What [`set_finished`](Self::set_finished) said last.
    pub fn is_finished(&self) -> Result<bool, StoreError> {
        let sql = "SELECT finished FROM workflow_batches WHERE key = ?";
        self.store.database.read(|db| Ok(db.query_row(sql, [self.key], |row| row.get(0))?))
    }

    /// Notes whether nothing is left to do, which the rows that were begun do not tell.
    pub fn set_finished(&self, finished: bool) -> Result<(), StoreError> {
        let sql = "UPDATE workflow_batches SET finished = ?1 WHERE key = ?2 AND finished != ?1";
        self.store.database.write(|db| Ok(db.execute(sql, (finished, self.key)).map(drop)?))
    }
}

fn lock_of(store: &Path, batch: i64) -> Lock {
    Lock::new(&locks_of(store), &format!("batch-{batch}"))
}

fn bind(
    db: &Connection,
    batch: i64,
    known: Option<RowKey>,
    number: u32,
    cells: &[(String, String)],
    run_id: &str,
) -> fault::Result<RowKey> {
    let row = (known.map(|key| key.0), batch, number, serde_json::to_string(cells)?);
    let key = db
        .prepare_cached(
            "INSERT INTO workflow_batch_rows VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET number = ?3, cells = ?4 RETURNING key",
        )?
        .query_row(row, |row| row.get(0))?;
    db.prepare_cached(
        "INSERT INTO workflow_batch_runs (row, run_id) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET row = ?1",
    )?
    .execute((key, run_id))?;
    Ok(RowKey(key))
}

fn find_or_add(db: &Connection, id: &str, path: &str, relative: &str) -> fault::Result<i64> {
    let find = "SELECT key FROM workflow_batches
                WHERE definition_id = ?1 AND (path = ?2 OR relative_path = ?3)
                ORDER BY path = ?2 DESC";
    let known: Option<i64> = db.query_row(find, (id, path, relative), |it| it.get(0)).optional()?;
    let keep = "INSERT INTO workflow_batches VALUES (?1, ?2, ?3, ?4, 0)
                ON CONFLICT DO UPDATE SET path = ?3, relative_path = ?4 RETURNING key";
    Ok(db.query_row(keep, (known, id, path, relative), |row| row.get(0))?)
}

fn relative_to(from: &Path, to: &Path) -> PathBuf {
    let shared = iter::zip(from, to).take_while(|(from, to)| from == to).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

fn booked(db: &Connection, row: &Row<'_>) -> fault::Result<Option<BookedRow>> {
    let key = row.get(0)?;
    let attempt = |attempt: &Row<'_>| match attempt.get(0)? {
        Some(run) => in_brief(db, run).map(Some),
        None => Ok(json::<Option<Run>>(attempt, 1)?.zip(Some(attempt.get(2)?))),
    };
    let attempts: Vec<(Run, bool)> = db
        .prepare_cached(
            "SELECT runs.key, pruned, guarded FROM workflow_batch_runs AS attempts
             LEFT JOIN workflow_runs AS runs ON runs.id = run_id
             WHERE row = ? ORDER BY attempts.key",
        )?
        .query_and_then([key], attempt)?
        .filter_map(Result::transpose)
        .collect::<fault::Result<_>>()?;

    let guarded = attempts.iter().any(|(_, guarded)| *guarded);
    let denial_in = |run: &Run| Denial::of(run).or_else(|| Denial::in_error(run.error.as_ref()?));
    let denial = attempts.iter().rev().find_map(|(run, _)| denial_in(run));
    let approved_by = approvers(attempts.iter().map(|(run, _)| run));
    let weight = |run: &Run| (!run.status.has_ended(), run.status == RunStatus::Completed);
    let Some(run) = attempts.into_iter().map(|(run, _)| run).max_by_key(weight) else {
        return Ok(None);
    };
    Ok(Some(BookedRow {
        key: RowKey(key),
        number: row.get(1)?,
        cells: json(row, 2)?,
        run,
        guarded,
        denial,
        approved_by,
    }))
}

/// Who approved a call in these runs, each once.
#[doc(hidden)]
pub fn approvers<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<String> {
    let events = runs.into_iter().flat_map(|run| &run.events);
    let approvals = events.filter(|event| event.kind == EventKind::Approved);
    let names: BTreeSet<_> = approvals.filter_map(|event| event.by.clone()).collect();
    names.into_iter().collect()
}

/// A run without its history, and whether it came to nothing after a guarded action.
fn in_brief(db: &Connection, key: i64) -> fault::Result<(Run, bool)> {
    let mut run = runs::read(db, key)?;
    if matches!(run.status, RunStatus::Failed | RunStatus::Cancelled) {
        run.step_results = journal::results(db, key)?;
    }
    let guarded = run.delivered_guarded_action();
    run.step_results = Vec::new();
    run.events.retain(|event| matches!(event.kind, EventKind::Approved | EventKind::Denied));
    Ok((run, guarded))
}

/// Keeps what a batch needs of a run that is about to be removed.
pub(crate) fn keep_outcome(db: &Connection, key: i64, run_id: &str) -> fault::Result<()> {
    if db.prepare_cached("SELECT 1 FROM workflow_batch_runs WHERE run_id = ?")?.exists([run_id])? {
        let (run, guarded) = in_brief(db, key)?;
        db.prepare_cached(
            "UPDATE workflow_batch_runs SET pruned = ?, guarded = ? WHERE run_id = ?",
        )?
        .execute((serde_json::to_string(&run)?, guarded, run_id))?;
    }
    Ok(())
}
