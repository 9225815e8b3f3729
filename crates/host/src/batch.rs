//! One durable run for each row of a file, spread over several phones.
//!
//! Opening a [`Batch`] matches the file's rows with those that the store knows. Running it gives
//! each phone a worker, which first resumes that phone's own rows and then takes new ones.
//!
//! ```
//! use tapline_host::batch::Request;
//! use tapline_host::model::Variables;
//! use tapline_host::{Host, Options, RowOptions, Rows};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let mut options = Options::default();
//! options.config.store_path = folder.path().join("runs.sqlite3");
//! let host = Host::new(options);
//!
//! let workflow = br#"{ "version": 1, "id": "open", "title": "Open an app",
//!     "parameters": [{ "name": "app" }],
//!     "steps": [{ "id": "open", "tool": "open_app", "args": { "target": "{app}" } }] }"#;
//! let plan = host.load_text("open.json", workflow, None)?.into_plan()?;
//! let file = folder.path().join("apps.csv");
//! std::fs::write(&file, "App\nSettings\nBills\nLab\n")?;
//! let rows = Rows::read(&file, &plan.workflow, &RowOptions::default())?;
//!
//! let request = Request::new(plan, Variables::new()).rows(rows).phones(["sim:a", "sim:b"]);
//! let mut batch = host.open_batch(request).await?;
//! batch.run().await?;
//! assert_eq!(batch.counts().completed, 3);
//! # Ok(())
//! # }
//! ```

mod approvals;
mod board;
mod books;
mod junit;
mod matching;
mod opening;
mod outcome;
mod preview;
mod recipe;
mod refusals;
mod repeats;
mod request;
mod results;
mod setup;
mod submission;
mod sums;
mod typing;
mod worker;

use std::sync::Arc;

use tapline_model::Run;
use tapline_model::template::as_text;
pub use tapline_store::Denial;
use tapline_store::{BatchBook, BookedRow, approvers};
use tokio::sync::watch;

use self::approvals::Digests;
use self::board::Board;
pub use self::outcome::{Cause, Counts, Failures, Hold, Notice, Outcome, RowStatus};
#[doc(hidden)]
pub use self::preview::{PlannedRow, Preview};
#[doc(hidden)]
pub use self::recipe::Recipe;
use self::refusals::in_words;
pub use self::request::Request;
#[doc(hidden)]
pub use self::submission::{Earlier, RowJob, Submission};
use self::worker::Worker;
use crate::jobs::changed_parameters;
use crate::rows::plain;
use crate::saved::saved_names;
use crate::{Host, HostError};

/// A batch that this process has to itself, until it is dropped.
pub struct Batch {
    shared: Arc<Shared>,
    workers: Vec<Worker>,
    /// Begun rows whose phones are not among those given.
    stranded: Vec<Hold>,
    not_retried: Vec<u32>,
}

/// What the workers have in common.
struct Shared {
    host: Host,
    request: Request,
    book: BatchBook,
    board: Board,
    /// There are none unless rows were approved in advance.
    digests: Option<Digests>,
    /// With no rows file, the phones that stand for rows.
    phones: Vec<String>,
    /// How many workers are at work.
    busy: watch::Sender<usize>,
}

impl Shared {
    /// With no rows file, a phone's place from 1.
    fn number(&self, index: usize) -> u32 {
        let row = self.request.rows.as_ref().and_then(|rows| rows.get(index));
        row.map_or(index as u32 + 1, |row| row.number())
    }

    fn outcome(&self, index: usize) -> Result<Outcome, HostError> {
        let slot = self.board.slot(index);
        let booked = slot.key.map(|key| self.book.row(key)).transpose()?.flatten();
        let run = booked.as_ref().map(|booked| &booked.run);
        let mut outcome = self.outcome_of(index, slot.status, run, slot.fault.map(String::from));
        if let Some(booked) = booked {
            if slot.status == RowStatus::Completed {
                outcome.error = outcome.error.or_else(|| self.other_values(index, &booked));
            }
            outcome.approved_by = booked.approved_by;
            booked.denial.into_iter().for_each(|denial| outcome.note_denial(denial));
        }
        Ok(outcome)
    }

    /// What a row ran with, if it has been edited since. Its results would otherwise show an amount
    /// as paid that never was.
    fn other_values(&self, index: usize, booked: &BookedRow) -> Option<String> {
        let row = self.request.rows.as_ref()?.get(index)?;
        let present = row.named_cells();
        if present == booked.cells {
            return None;
        }
        let ran_with = &booked.run.variables;
        let mut given = self.request.variables.clone();
        given.extend(row.variables());
        let changed = changed_parameters(&self.request.plan.workflow, ran_with, &given);
        // A step may have saved over a parameter, so only its own cell shows an edit.
        let former_value = |name: &str| {
            let column = plain(name);
            let [then, now] = [&booked.cells, &present]
                .map(|cells| cells.iter().find(|it| it.0 == column).map(|it| it.1.clone()));
            let variable = || ran_with.get(name).map(as_text).unwrap_or_default().into_owned();
            (then != now).then(|| (name.to_owned(), then.unwrap_or_else(variable)))
        };
        let cells: Vec<_> = changed.into_iter().filter_map(former_value).collect();
        (!cells.is_empty()).then(|| format!("edited since it ran with {}", in_words(&cells)))
    }

    fn outcome_of(
        &self,
        index: usize,
        status: RowStatus,
        run: Option<&Run>,
        fault: Option<String>,
    ) -> Outcome {
        let saved = |name: &str| Some((name.to_owned(), run?.variables.get(name)?.clone()));
        let question = || Some(run?.waiting.as_ref()?.message.clone());
        Outcome {
            row: self.number(index),
            status,
            error: fault.or_else(|| run?.error.clone()).or_else(question),
            saved: saved_names(&self.request.plan.workflow).into_iter().filter_map(saved).collect(),
            device: run.map(|run| &run.device).or(self.phones.get(index)).cloned(),
            run_id: run.map(|run| run.id.clone()),
            denied: run.and_then(Denial::of),
            approved_by: approvers(run),
        }
    }

    /// The host for the run `run_id`, which approves its calls if its row was approved.
    fn host_for(&self, run_id: &str) -> Result<Host, HostError> {
        let approver = if self.digests.is_some() { self.book.approver_of(run_id)? } else { None };
        Ok(self.host.with(|options| options.approver = approver.or(options.approver.take())))
    }

    fn notify(&self, notice: Notice<'_>) {
        self.request.listener.iter().for_each(|listener| listener(notice));
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if self.shared.host.options().stop.is_raised() {
            // Without the note it counts as killed, which loses nothing.
            self.shared.book.note_stopped().ok();
        }
    }
}

impl Batch {
    /// Runs rows until none is left, or no phone can go on. It may be called again, as after a
    /// person has answered.
    ///
    /// Each phone has a thread, because the store blocks. To end early, raise the host's stop
    /// signal: dropping this future does not stop them.
    pub async fn run(&mut self) -> Result<(), HostError> {
        self.shared.busy.send_replace(self.workers.len());
        let spawn = |mut worker: Worker| {
            let shared = self.shared.clone();
            self.shared.host.spawn(async move |_| {
                worker.work(&shared).await;
                Ok(worker)
            })
        };
        let threads: Vec<_> = self.workers.drain(..).map(spawn).collect();
        for thread in threads {
            self.workers.push(thread.await?);
        }

        // A person may have resumed, cancelled or retried a row meanwhile.
        let Shared { board, book, .. } = &*self.shared;
        for (index, key) in board.unsettled() {
            if let Some(booked) = book.row(key)? {
                board.set_status(index, RowStatus::of(&booked.run));
            }
        }
        Ok(book.set_finished(self.counts().left() == 0)?)
    }

    /// How many rows stand how.
    pub fn counts(&self) -> Counts {
        self.shared.board.counts()
    }

    /// How many of the pending rows are past the request's [limit](Request::limit).
    pub fn past_limit(&self) -> usize {
        self.shared.board.past_limit()
    }

    /// What keeps each phone that cannot go on.
    pub fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.workers.iter().filter_map(Worker::hold).chain(&self.stranded)
    }

    /// The failed rows that were not run again as asked, because they were denied or a guarded
    /// action was delivered.
    pub fn not_retried(&self) -> &[u32] {
        &self.not_retried
    }

    /// The rows that have failed, by what can be done about them.
    #[doc(hidden)]
    pub fn failures(&self) -> Result<Failures, HostError> {
        let Shared { board, book, .. } = &*self.shared;
        let mut failures = Failures { retriable: self.counts().failed, ..Failures::default() };
        for (index, key) in board.unsettled() {
            if board.slot(index).status != RowStatus::Failed {
                continue;
            }
            let Some(booked) = book.row(key)?.filter(|row| !matching::is_retriable(row)) else {
                continue;
            };
            failures.retriable -= 1;
            match booked.denial {
                Some(denial) => failures.denied.push((self.shared.number(index), denial)),
                None => failures.half_done.push(self.shared.number(index)),
            }
        }
        Ok(failures)
    }

    /// How each row stands, in the file's order. Each is read from the store as it is asked for.
    pub fn outcomes(&self) -> impl Iterator<Item = Result<Outcome, HostError>> {
        (0..self.counts().total).map(|index| self.shared.outcome(index))
    }
}
