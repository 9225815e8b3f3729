//! The Temporal workflow of a job: claim a phone, then give the job turns there until it ends.
//!
//! Temporal replays this code against the histories of open jobs. Guard any change to the order of
//! its commands with `ctx.patched`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapline_host::model::{RunStatus, Waiting};
use temporalio_common::RetryPolicy;
use temporalio_common::data_converters::RawValue;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityExecutionError, ActivityOptions, MemoValue, SyncWorkflowContext,
    WorkflowCancellationToken, WorkflowContext, WorkflowResult, WorkflowTermination,
};

use super::worker::{Claims, Turns};
use crate::Outcome;
use crate::job::check_label;
use crate::turn::{Answer, Reply, Turn, UNSURE};

/// Where jobs are submitted.
pub(super) const JOBS_QUEUE: &str = "jobs";
/// The key of a job's [`Standing`] in its memo, which can be read while every worker is down.
pub(super) const STANDING: &str = "tapline";
/// How long a host may say nothing in the middle of a claim or a turn.
pub(super) const SILENCE: Duration = Duration::from_secs(10);
/// Temporal wants a bound on a turn, but it is the heartbeat that notices a dead host.
const LONGEST_TURN: Duration = Duration::from_secs(365 * 24 * 3600);
/// How long a cancelled job waits to hear from its host how its run ended.
pub(super) const LAST_TURN: Duration = Duration::from_secs(30);
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(5);

/// Where the workers with `label`, or all of them, offer their phones.
pub(super) fn claims_queue(label: Option<&str>) -> String {
    label.map_or_else(|| "any-label".to_owned(), |label| format!("label.{label}"))
}

/// A phone that was free a moment ago.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(super) host: String,
    pub(super) phone: String,
    /// Where the phone takes turns.
    pub(super) queue: String,
    /// What the job's run is called there.
    pub(super) run: String,
}

/// Where a job is, and what it waits for.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Standing {
    pub(super) offer: Option<Offer>,
    pub(super) waiting: Option<Box<Waiting>>,
    pub(super) refusal: Option<String>,
}

#[workflow]
#[derive(Default)]
pub(super) struct JobWorkflow {
    /// The number of the open question.
    question: Option<usize>,
    answer: Option<Answer>,
    is_woken: bool,
}

#[workflow_methods]
impl JobWorkflow {
    /// The job stays plain JSON here, so that a stricter worker can still replay an older history.
    #[run(name = "job")]
    pub(crate) async fn run(
        ctx: &mut WorkflowContext<Self>,
        input: RawValue,
    ) -> WorkflowResult<Outcome> {
        let job = json_in(&input);
        let label = job["label"].as_str();
        let refuse = |reason: &str| Ok(Outcome::bare(RunStatus::Failed, Some(reason)));
        if !job.is_object() {
            return refuse("not a job: expected one JSON object with a `workflow`");
        } else if let Some(Err(error)) = label.map(check_label) {
            return refuse(&error.to_string());
        }
        loop {
            let options = ActivityOptions::with_start_to_close_timeout(SILENCE)
                .task_queue(claims_queue(label))
                .retry_policy(forever())
                .build();
            let offer = ctx.execute_activity(Claims::claim, (), options).await.map_err(ended)?;
            match run_on(ctx, &offer, job.clone()).await {
                Ok(None) => {}
                Ok(Some(outcome)) => return Ok(outcome),
                Err(WorkflowTermination::Cancelled { .. }) => return cancel_on(ctx, offer).await,
                Err(other) => return Err(other),
            }
            publish(ctx, Standing::default())?;
            // A new execution would not inherit a cancel.
            if ctx.continue_as_new_suggested() && !ctx.cancellation_token().is_cancelled() {
                ctx.continue_as_new(input.clone(), Default::default())?;
            }
        }
    }

    /// The first answer to the open question counts. Anything else is ignored.
    #[signal(name = "decide")]
    pub(crate) fn decide(&mut self, _: &mut SyncWorkflowContext<Self>, input: RawValue) {
        let answer = Answer::deserialize(json_in(&input)).ok();
        let answer = answer.filter(|answer| Some(answer.question) == self.question);
        self.answer = self.answer.take().or(answer);
    }

    /// A host says that someone there has moved a waiting run on.
    #[signal(name = "wake")]
    pub(crate) fn wake(&mut self, _: &mut SyncWorkflowContext<Self>, _ignored: RawValue) {
        self.is_woken = true;
    }
}

/// Sees the job through on one phone, unless that declines to start it.
async fn run_on(
    ctx: &WorkflowContext<JobWorkflow>,
    offer: &Offer,
    job: Value,
) -> WorkflowResult<Option<Outcome>> {
    let here = || Standing { offer: Some(offer.clone()), ..Standing::default() };
    let mut turn =
        Turn { run: offer.run.clone(), job: Some(job), answer: None, cancelled_by: None };
    loop {
        publish(ctx, here())?;
        // No schedule-to-start timeout: a job that went elsewhere would repeat what it did here.
        let options = ActivityOptions::with_start_to_close_timeout(LONGEST_TURN)
            .task_queue(offer.queue.clone())
            .heartbeat_timeout(SILENCE)
            .retry_policy(forever())
            .build();
        match ctx.execute_activity(Turns::drive, turn, options).await.map_err(ended)? {
            Reply::Declined => return Ok(None),
            Reply::Ended(outcome) => return Ok(Some(outcome)),
            Reply::Waiting { question, refusal } => {
                ctx.state_mut(|job| job.question = Some(question.number));
                publish(ctx, Standing { waiting: Some(question), refusal, ..here() })?;
            }
        }
        ctx.wait_condition(|job| job.answer.is_some() || job.is_woken).await?;
        let answer = ctx.state_mut(|job| std::mem::take(job).answer);
        turn = Turn { run: offer.run.clone(), job: None, answer, cancelled_by: None };
    }
}

/// Only the journal knows how far a run came before the cancel reached it. It may have completed.
async fn cancel_on(ctx: &WorkflowContext<JobWorkflow>, offer: Offer) -> WorkflowResult<Outcome> {
    let reason = ctx.cancellation_token().reason().unwrap_or_default();
    let by = reason.strip_prefix("cancelled by ").unwrap_or("a Temporal client");
    let turn =
        Turn { run: offer.run.clone(), job: None, answer: None, cancelled_by: Some(by.into()) };
    let options = ActivityOptions::with_schedule_to_close_timeout(LAST_TURN)
        .task_queue(offer.queue.clone())
        .heartbeat_timeout(SILENCE)
        .retry_policy(forever())
        .cancellation_token(WorkflowCancellationToken::new())
        .build();
    publish(ctx, Standing { offer: Some(offer), ..Standing::default() })?;
    if let Ok(Reply::Ended(outcome)) = ctx.execute_activity(Turns::drive, turn, options).await {
        return Ok(outcome);
    }
    let reason = format!("cancelled by {by}, but its host did not answer; {UNSURE}");
    Ok(Outcome::bare(RunStatus::Cancelled, Some(&reason)))
}

/// An argument that the SDK cannot decode would block the job for good, so they all come in raw.
fn json_in(input: &RawValue) -> Value {
    let first = input.payloads.first();
    first.and_then(|payload| serde_json::from_slice(&payload.data).ok()).unwrap_or_default()
}

fn publish(ctx: &WorkflowContext<JobWorkflow>, standing: Standing) -> WorkflowResult<()> {
    Ok(ctx.upsert_memo([(STANDING, Some(MemoValue::new(standing)))])?)
}

fn forever() -> RetryPolicy {
    RetryPolicy::builder().maximum_interval(LONGEST_RETRY_DELAY).build()
}

fn ended(error: ActivityExecutionError) -> WorkflowTermination {
    match error {
        ActivityExecutionError::Cancelled(_) => WorkflowTermination::cancelled(),
        error => error.into(),
    }
}
