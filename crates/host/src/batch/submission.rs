//! The rows that were handed to a fleet, under the guards of a batch.
//!
//! Temporal forgets a job soon after its end, so the submitter's store remembers it. A job's run
//! is in a worker's store. Here a note in the form of a run stands for it.

use jiff::Timestamp;
use tapline_model::{Plan, Run, RunStatus};
use tapline_store::{BatchBook, BookedRow, RowKey};

use super::matching::{self, Matched, Rules};
use super::repeats;
use crate::{Host, HostError, Row, Rows};

/// Stands for the phone in a job's note.
pub(super) const FLEET: &str = "the fleet";

/// The rows that were submitted under one id. Only one process has it open at a time.
pub struct Submission {
    book: BatchBook,
    workflow_id: String,
    prefix: String,
}

/// What is known of a row's job before it is submitted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Earlier {
    /// There is none, or it is safe to send it again under its id.
    Unsent,
    /// It was sent.
    Sent,
    /// Its submission was cut short so long ago that Temporal may have run it and forgotten it.
    InDoubt,
}

/// A row's job.
#[derive(Debug, Clone)]
pub struct RowJob {
    /// The job's id.
    pub id: String,
    /// Whether it must be sent.
    pub earlier: Earlier,
}

impl Host {
    /// Opens the record of the rows that were submitted with this workflow under `prefix`.
    #[doc(hidden)]
    pub fn open_submission(&self, plan: &Plan, prefix: &str) -> Result<Submission, HostError> {
        let workflow_id = &plan.workflow.id;
        let name = format!("the jobs with --id {prefix}");
        let book = self.store()?.open_named_batch(workflow_id, &name)?;
        Ok(Submission { book, workflow_id: workflow_id.to_owned(), prefix: prefix.to_owned() })
    }
}

impl Submission {
    /// Forgets its rows, and accepts that other batches and submissions have had them.
    pub fn start_over(&self, rows: &Rows) -> Result<(), HostError> {
        // A file that will be refused must not cost the record.
        rows.check_for_damage(&Vec::from_iter(0..rows.iter().len()))?;
        Ok(self.book.start_over(repeats::window_start())?)
    }

    /// Refuses what a batch would. Otherwise it gives each row's note, if it has one.
    pub fn check(&self, rows: &Rows) -> Result<Vec<Option<RowKey>>, HostError> {
        // A corrected row is a new job, so it needs no flag.
        let rules = Rules { retry_failed: true, limit: usize::MAX, is_guarded: true };
        let Matched { slots, corrected, .. } = matching::rows(&self.book, rows, rules)?;
        self.book.forget(&corrected)?;
        let due: Vec<_> = (0..slots.len()).filter(|&place| slots[place].key.is_none()).collect();
        rows.check_for_damage(&due)?;
        repeats::check(&self.book, rows, &slots, &due)?;
        Ok(slots.into_iter().map(|slot| slot.key).collect())
    }

    /// The jobs that [`check`](Self::check) goes by, and whose end is not known. It takes each of
    /// them to have acted.
    pub fn open_jobs(&self) -> Result<Vec<String>, HostError> {
        let mut ids = Vec::new();
        let mut collect = |BookedRow { run, .. }| {
            if matching::is_open_job(&run) {
                ids.push(run.id);
            }
        };
        self.book.for_each_row(&mut collect)?;
        self.book.for_each_row_elsewhere(repeats::window_start(), |_, row| collect(row))?;
        Ok(ids)
    }

    /// The job of a row that has this `note`. A new one is noted as about to be sent.
    pub fn job_for(&self, row: Row<'_>, note: Option<RowKey>) -> Result<RowJob, HostError> {
        if let Some(BookedRow { run, .. }) = note.map(|it| self.book.row(it)).transpose()?.flatten()
        {
            let earlier = match run.status {
                RunStatus::Pending if run.created_at > repeats::window_start() => Earlier::Unsent,
                RunStatus::Pending => Earlier::InDoubt,
                _ => Earlier::Sent,
            };
            return Ok(RowJob { id: run.id, earlier });
        }
        // A twin that was put above the others must not take the id of one of them.
        let (digest, mut rank) = row.digest_and_rank();
        let id_at = |rank| format!("{}.{}", self.prefix, Row::identity_of(digest, rank));
        while self.book.own_note(&id_at(rank))?.is_some() {
            rank += 1;
        }
        let run = Run::new(id_at(rank), &self.workflow_id, FLEET, Timestamp::now());
        self.book.bind_note(row.number(), &row.named_cells(), &run)?;
        Ok(RowJob { id: run.id, earlier: Earlier::Unsent })
    }

    /// Notes that Temporal has a job.
    pub fn note_sent(&self, job_id: &str) -> Result<(), HostError> {
        Ok(self.book.edit_note(job_id, false, |run| run.status = RunStatus::Running)?)
    }

    /// Notes how a job ended, and whether it may have sent a guarded action without completing.
    pub fn note_end(
        &self,
        job_id: &str,
        status: RunStatus,
        reason: Option<&str>,
        may_have_acted: bool,
    ) -> Result<(), HostError> {
        Ok(self.book.edit_note(job_id, may_have_acted, |run| {
            run.status = status;
            run.error = reason.map(str::to_owned);
        })?)
    }

    /// How a job was last known to stand.
    pub fn last_status(&self, job_id: &str) -> Result<Option<RunStatus>, HostError> {
        Ok(self.book.own_note(job_id)?.map(|run| run.status))
    }
}
