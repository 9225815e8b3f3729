//! Going on after a decision: with its run, and with the rest of that run's batch.

use std::time::Duration;

use tapline_host::batch::{Batch, Cause, Recipe, Request};
use tapline_host::model::{Run, StoreError, Variables};
use tapline_host::runner::{Resume, RunError};
use tapline_host::{Host, HostError};
use tokio::time::{Instant, sleep};

use super::Job;
use crate::error::{ApiError, Code};
use crate::state::Studio;

const POLL: Duration = Duration::from_millis(200);
/// A batch that is at work takes a decided row up well within this.
const BATCH_PATIENCE: Duration = Duration::from_secs(5);

/// Whether `run` has an answer to its question with this `number`, and has not gone on yet.
pub(crate) fn is_decided(run: &Run, number: usize) -> bool {
    run.waiting.as_ref().is_some_and(|it| it.number == number && it.decision.is_some())
}

/// Whether `run` waits for nobody, and needs only a process to resume it.
pub(crate) fn can_go_on(run: &Run) -> bool {
    run.interrupted || run.waiting.as_ref().is_some_and(|it| it.decision.is_some())
}

impl Studio {
    /// Goes on in the background with a run whose question with this `number` has been decided.
    pub(crate) fn go_on(&self, run_id: &str, number: usize) {
        let question = (run_id.to_owned(), number);
        if !self.driving.memory().taken_up.insert(question.clone()) {
            return;
        }
        self.driving.set_problem(Job::Run(run_id.to_owned()), None);
        self.in_background(async move |studio| {
            if let Err(error) = studio.see_through(&question.0, number).await {
                studio.driving.note(&question.0, Err(error));
            }
            studio.driving.memory().taken_up.remove(&question);
        });
    }

    async fn see_through(&self, run_id: &str, number: usize) -> Result<(), HostError> {
        let job = Job::Run(run_id.to_owned());
        let batch = self.host.store()?.batch_of_run(run_id)?.map(|(batch, _)| batch);
        let (began, mut has_tried_batch) = (Instant::now(), false);
        while !self.host.options().stop.is_raised() {
            let (run, plan) = self.host.run_in_brief(run_id).await?;
            if !is_decided(&run, number) {
                self.driving.note(run_id, Ok(run));
                break;
            }
            if let Some(batch) = batch {
                // Whoever runs the batch resumes its rows, and may have secrets that Studio lacks.
                if self.is_batch_open(batch).await? {
                    let note = "the process that runs its batch has yet to go on with it";
                    let is_late = began.elapsed() > BATCH_PATIENCE;
                    self.driving.set_problem(job.clone(), is_late.then(|| note.to_owned()));
                    sleep(POLL).await;
                    continue;
                } else if !std::mem::replace(&mut has_tried_batch, true) {
                    self.go_on_with_batch(batch).await;
                    continue;
                }
            }
            let resume = Resume::with(self.secrets_for(&run, &plan)?);
            match self.for_run(run_id, &plan).host.resume(run_id, resume).await {
                Err(HostError::Run(RunError::Store(StoreError::RunHeld { .. }))) => {
                    sleep(POLL).await
                }
                outcome => {
                    self.driving.note(run_id, outcome);
                    self.go_on_with_batch_after(run_id).await;
                    break;
                }
            }
        }
        Ok(())
    }

    pub(crate) async fn is_batch_open(&self, key: i64) -> Result<bool, HostError> {
        let _turn = self.driving.batches.lock().await;
        Ok(self.host.store()?.is_batch_open(key)?)
    }

    /// Runs the rest of the batch of `run_id`, if that run has ended.
    pub(super) async fn go_on_with_batch_after(&self, run_id: &str) {
        if let Ok((run, _)) = self.host.run_in_brief(run_id).await
            && run.status.has_ended()
            && let Ok(store) = self.host.store()
            && let Ok(Some((batch, _))) = store.batch_of_run(run_id)
        {
            self.go_on_with_batch(batch).await;
        }
    }

    /// Runs the rest of a batch that was waiting for a person. One that its owner stopped, or that
    /// another process runs, is left alone.
    async fn go_on_with_batch(&self, key: i64) {
        let open = async {
            let _turn = self.driving.batches.lock().await;
            let progress = self.host.store()?.batch_progress(key)?;
            if progress.is_none_or(|it| it.is_open || it.was_stopped)
                || self.host.recipe(key)?.is_none()
            {
                return Ok(None);
            }
            let (host, request) = self.request_of_batch(key, &Variables::new())?;
            Ok::<_, ApiError>(Some(host.open_batch(request).await?))
        };
        match open.await {
            Ok(Some(batch)) => self.run_batch(key, batch).await,
            Ok(None) => {}
            Err(error) => self.driving.set_problem(Job::Batch(key), Some(error.message)),
        }
    }

    /// What goes on with a batch, given these `secrets` besides those that are kept for it.
    pub(crate) fn request_of_batch(
        &self,
        key: i64,
        secrets: &Variables,
    ) -> Result<(Host, Request), ApiError> {
        let recipe = self.unchanged_recipe(key)?;
        let mut all = secrets.clone();
        all.extend(self.kept_secrets(&Job::Batch(key)));
        ApiError::unless_no_secrets(recipe.secrets_needed(&all))?;
        Ok(recipe.request(&self.host, &all)?)
    }

    pub(crate) fn recipe(&self, key: i64) -> Result<Recipe, ApiError> {
        let message = "only `tapline batch` can go on with it: it has no rows file in this folder";
        self.host.recipe(key)?.ok_or_else(|| ApiError::new(Code::Conflict, message))
    }

    /// The recipe of a batch whose rows file is as it was. An invitee may read the refusal.
    pub(crate) fn unchanged_recipe(&self, key: i64) -> Result<Recipe, ApiError> {
        let recipe = Some(self.recipe(key)?).filter(|it| !it.have_rows_changed());
        let message = "the rows file has changed, so whoever began the batch must start it again";
        recipe.ok_or_else(|| ApiError::new(Code::Stale, message))
    }

    /// Runs an open batch in the background. The `secrets` are kept for when it next goes on.
    pub(crate) fn launch_batch(&self, key: i64, batch: Batch, mut secrets: Variables) {
        let job = Job::Batch(key);
        secrets.extend(self.kept_secrets(&job));
        self.keep_secrets_of(job, secrets);
        self.in_background(async move |studio| studio.run_batch(key, batch).await);
    }

    async fn run_batch(&self, key: i64, mut batch: Batch) {
        self.driving.set_problem(Job::Batch(key), None);
        let problem = match batch.run().await {
            Ok(()) if batch.counts().left() == batch.past_limit() => {
                return self.driving.forget(&Job::Batch(key));
            }
            Ok(()) => batch.holds().find_map(|hold| problem_of(&hold.cause)),
            Err(error) => Some(error.to_string()),
        };
        // A mistyped PIN fails every row, and trying it again could lock the account.
        let has_failed =
            |cause: &Cause| matches!(cause, Cause::SetupFailed | Cause::RowsFailed { .. });
        if batch.holds().any(|hold| has_failed(&hold.cause)) {
            self.driving.forget(&Job::Batch(key));
        }
        self.driving.set_problem(Job::Batch(key), problem);
    }
}

fn problem_of(cause: &Cause) -> Option<String> {
    match cause {
        Cause::SetupFailed => Some("its setup failed".to_owned()),
        Cause::RowsFailed { step_id, rows: 1, .. } => {
            Some(format!("a row has failed at step `{step_id}`"))
        }
        Cause::RowsFailed { step_id, rows, .. } => {
            Some(format!("{rows} successive rows have failed at step `{step_id}`"))
        }
        Cause::Error(error) => Some(error.to_string()),
        _ => None,
    }
}
