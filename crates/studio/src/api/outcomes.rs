//! What came of a decision. An invitee cannot open Runs, so this is all that they learn of it.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use tapline_host::model::{EventKind, Run, RunStatus};
use tapline_host::report::shared::words;
use tapline_host::store::RunFilter;
use utoipa::ToSchema;

use super::Reply;
use super::batches::BatchView;
use super::runs::Status;
use crate::access::Person;
use crate::driving::Job;
use crate::error::{ApiError, Code};
use crate::extract::Segments;
use crate::state::Studio;

const MOST_FAILED_ROWS: usize = 20;

/// How a run has gone.
#[derive(Serialize, ToSchema)]
pub(super) struct RunOutcome {
    status: Status,
    /// Why it failed or was cancelled.
    error: Option<String>,
    /// If so, the guarded actions that it and its earlier attempts sent.
    warnings: Vec<String>,
}

/// How a batch has gone.
#[derive(Serialize, ToSchema)]
pub(super) struct BatchOutcome {
    batch: BatchView,
    /// The last 20 rows that failed or were cancelled.
    failed_rows: Vec<FailedRow>,
}

#[derive(Serialize, ToSchema)]
struct FailedRow {
    /// Its number in the file.
    row: u32,
    #[serde(flatten)]
    outcome: RunOutcome,
}

impl Studio {
    /// Lets `person` learn what comes of a `job` on which they have acted.
    pub(super) fn let_follow(&self, person: &Person, job: Job) {
        if let Person::Invitee { name, .. } = person {
            self.driving.add_follower(name, job);
        }
    }

    fn may_follow(&self, person: &Person, job: Job) -> bool {
        match person {
            Person::Owner => true,
            Person::Invitee { name, .. } => self.driving.is_follower(name, job),
        }
    }

    /// The guarded actions that `run` and its earlier attempts sent, if it failed or was cancelled.
    pub(super) async fn warnings_of(&self, run: &Run) -> Result<Vec<String>, ApiError> {
        if !run.status.has_failed() {
            return Ok(Vec::new());
        }
        let effects = self.host.effects(&self.host.run(&run.id).await?).await?;
        Ok(effects.warnings(&run.id).iter().map(|warning| words::prose(warning)).collect())
    }

    async fn outcome_of(&self, run: &Run) -> Result<RunOutcome, ApiError> {
        Ok(RunOutcome {
            status: Status::of(run),
            error: run.error.as_deref().map(words::prose),
            warnings: self.warnings_of(run).await?,
        })
    }
}

/// The journal outlasts a restart, which Studio's memory of followers does not.
fn has_decided(person: &Person, run: &Run) -> bool {
    let Person::Invitee { name, .. } = person else { return false };
    run.events.iter().any(|event| event.by.as_ref() == Some(name))
}

/// An invitee is not told whether there is such a job.
fn not_theirs() -> ApiError {
    ApiError::new(Code::NotFound, "you have decided nothing by that id")
}

/// Tell how a run has gone since a decision
///
/// An invitee is told only of a run that they have decided or gone on with.
#[utoipa::path(get, path = "/api/inbox/runs/{id}/outcome", params(("id" = String, Path)),
    responses((status = 200, body = RunOutcome)))]
pub(super) async fn outcome_of_run(
    State(studio): State<Studio>,
    Extension(person): Extension<Person>,
    Segments(id): Segments<String>,
) -> Reply<RunOutcome> {
    let read = async move |studio: Studio| {
        let run = studio.find_run(&id)?;
        let may_follow = studio.may_follow(&person, Job::Run(id));
        let run = run.filter(|run| may_follow || has_decided(&person, run));
        studio.outcome_of(&run.ok_or_else(not_theirs)?).await.map(Json)
    };
    studio.blocking(read).await
}

/// Tell how a batch has gone since its rows were approved
///
/// An invitee is told only of a batch that they have approved since Studio started.
#[utoipa::path(get, path = "/api/inbox/batches/{id}/outcome", params(("id" = i64, Path)),
    responses((status = 200, body = BatchOutcome)))]
pub(super) async fn outcome_of_batch(
    State(studio): State<Studio>,
    Extension(person): Extension<Person>,
    Segments(key): Segments<i64>,
) -> Reply<BatchOutcome> {
    let read = async move |studio: Studio| {
        if !studio.may_follow(&person, Job::Batch(key)) {
            return Err(not_theirs());
        }
        // The counts are read first, so a batch that has ended is never short of a failure.
        let batch = studio.batch(key).await?;
        let failed = RunFilter::default().status(RunStatus::Failed).status(RunStatus::Cancelled);
        let mut rows = BTreeMap::new();
        for run in studio.host.runs(&failed.batch(key).limit(MOST_FAILED_ROWS))? {
            let is_retried = run.events.iter().any(|event| event.kind == EventKind::Retried);
            if let Some(of_batch) = studio.row_of(&run.id)?.filter(|_| !is_retried) {
                rows.entry(of_batch.row).or_insert(studio.outcome_of(&run).await?);
            }
        }
        let failed_rows = rows.into_iter().map(|(row, outcome)| FailedRow { row, outcome });
        Ok(Json(BatchOutcome { batch, failed_rows: failed_rows.collect() }))
    };
    studio.blocking(read).await
}
