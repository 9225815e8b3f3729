//! One turn of a job on a phone: from wherever its run stands until it ends or needs a person.
//!
//! Temporal may ask for a turn any number of times. Only the journal says what is left to do.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapline_host::model::{Decision, Run, RunStatus, StoreError, Waiting};
use tapline_host::policy::Secrets;
use tapline_host::runner::{Resume, RunError, Start};
use tapline_host::store::RunFilter;
use tapline_host::{
    ErrorKind, Host, HostError, is_of_fleet, missing_secrets, parameters, secret_variable,
};

use crate::book::Book;
use crate::payload::clipped;
use crate::{FleetError, Job, Outcome};

const TEXT_CHARS: usize = 2000;
const LABEL_CHARS: usize = 200;
const SCREEN_LABELS: usize = 100;

/// Ends the reason of a job whose run's fate is not known.
pub(crate) const UNSURE: &str = "it may have acted, so check the phone before submitting it again";
const HALF_DONE: &str =
    "it sent an approved or irreversible action, so check the phone before submitting it again";

/// Whether the reason of a job that did not complete says that it may have sent a guarded action.
pub(crate) fn may_have_acted(reason: &str) -> bool {
    reason.contains(UNSURE) || reason.contains(HALF_DONE)
}

/// What a phone is asked to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub(crate) run: String,
    /// Left out once the run is known to exist, so that it can never be started again.
    pub(crate) job: Option<Value>,
    pub(crate) answer: Option<Answer>,
    /// If the job was cancelled, by whom. The turn then only ends the run, and tells how it ended.
    pub(crate) cancelled_by: Option<String>,
}

/// A person's decision.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    /// The [`Waiting::number`] that it is for, so that it cannot answer a later question too.
    pub(crate) question: usize,
    pub(crate) decision: Decision,
    pub(crate) by: Option<String>,
    /// Why a call is denied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

/// What came of a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    /// The run was not started here, so another phone may have the job.
    Declined,
    /// The run needs a person. If an answer was given and not taken, `refusal` says why.
    Waiting {
        question: Box<Waiting>,
        refusal: Option<String>,
    },
    Ended(Outcome),
}

/// A run is named after its job and Temporal's execution of it, because Temporal lets a job's id be
/// used again, and the new job must not get the old one's outcome.
pub(crate) fn run_id(job: &str, execution: &str) -> String {
    format!("{job}@{execution}")
}

/// The job and the execution in a run's id, unless the run was started by other means.
pub(crate) fn job_of(run_id: &str) -> Option<(&str, &str)> {
    run_id.rsplit_once('@').filter(|_| is_of_fleet(run_id))
}

/// Whether a new job must stay off `run`'s phone. An interrupted job keeps it, unlike other runs.
pub(crate) fn keeps_phone(run: &Run) -> bool {
    !run.status.has_ended() && (!run.interrupted || job_of(&run.id).is_some())
}

impl Turn {
    /// After an error the same turn must be asked again, of the same phone. The reply shows
    /// none of `secrets`, but an error may.
    pub(crate) async fn take(
        self,
        host: &Host,
        phone: &str,
        book: &Book,
        secrets: &Secrets,
    ) -> Result<Reply, HostError> {
        if has_run(host, &self.run)? {
            let Some(by) = self.cancelled_by else {
                return resume(host, secrets, &self.run, self.answer).await;
            };
            return reply(host, secrets, host.cancel(&self.run, &by).await?, None).await;
        }
        // A restored store may have lost this very run. Handing the job back would repeat it.
        let store = host.store()?;
        store.check_not_behind()?;
        let was_removed = store.was_removed(&self.run)?;
        let pruned = book.begun()?.into_iter().find(|(run_id, _)| *run_id == self.run);
        let job = match (pruned, self.job, self.cancelled_by) {
            // A note may show a run that retried the job's own.
            (Some((_, note)), ..) if note.run.id == self.run => {
                return Ok(end_of(note.run, note.guarded, secrets));
            }
            (None, _, Some(by)) if !was_removed => {
                let reason = format!("cancelled by {by} before it began");
                return Ok(Reply::Ended(Outcome::bare(RunStatus::Cancelled, Some(&reason))));
            }
            (None, Some(job), None) if !was_removed => job,
            _ => {
                return Ok(refused(&format!(
                    "its run is no longer in the worker's store; {UNSURE}"
                )));
            }
        };
        let note = book.note(&self.run)?;
        let reply = begin(host, secrets, phone, &self.run, job).await;
        if !has_run(host, &self.run)? && book.begun()?.iter().all(|(id, _)| *id != self.run) {
            book.forget(note)?;
        }
        reply
    }
}

async fn begin(
    host: &Host,
    secrets: &Secrets,
    phone: &str,
    run_id: &str,
    job: Value,
) -> Result<Reply, HostError> {
    if host.runs(&RunFilter::default().unfinished().device(phone))?.iter().any(keeps_phone) {
        return Ok(Reply::Declined);
    }
    match start(host, phone, run_id, job).await {
        Ok(run) => reply(host, secrets, run, None).await,
        Err(FleetError::Host(error)) if has_run(host, run_id)? => Err(error),
        Err(error) if error.kind() == ErrorKind::Usage => {
            Ok(refused(&secrets.mask(&error.to_string())))
        }
        Err(_) => Ok(Reply::Declined),
    }
}

fn has_run(host: &Host, run_id: &str) -> Result<bool, HostError> {
    Ok(!host.runs(&RunFilter::default().id(run_id))?.is_empty())
}

async fn start(host: &Host, phone: &str, run_id: &str, job: Value) -> Result<Run, FleetError> {
    let job = Job::from_json(job)?;
    let (plan, policy) = job.unpack(host)?;
    let variables = job.variables(&plan.workflow)?;
    if let Some(name) = missing_secrets(&plan.workflow, &variables).first() {
        return Err(FleetError::Invalid(lacks_secret(name)));
    }
    let host = host.with(|options| options.policy = options.policy.and(&policy));
    let phone = host.phone(Some(phone)).await?;
    Ok(host.start(plan, phone.as_ref(), Start::with(variables).id(run_id)).await?)
}

async fn resume(
    host: &Host,
    secrets: &Secrets,
    run_id: &str,
    answer: Option<Answer>,
) -> Result<Reply, HostError> {
    let (run, plan) = host.run_in_brief(run_id).await?;
    let open = run.waiting.filter(|waiting| waiting.decision.is_none());
    let answer = answer.filter(|answer| open.is_some_and(|open| open.number == answer.question));
    let mut refusal = None;
    if let Some(Answer { decision, by, reason, .. }) = answer {
        let by = by.as_deref().unwrap_or("a Temporal client");
        let decided = match (decision, reason) {
            (Decision::Deny, Some(reason)) => host.deny(run_id, by, &secrets.mask(&reason)).await,
            (decision, _) => host.decide(run_id, decision, by).await,
        };
        match decided {
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::Usage => refusal = Some(error.to_string()),
            Err(error) => return Err(error),
        }
    }
    match host.resume(run_id, Resume::with(parameters(&plan.workflow, [])?)).await {
        Ok(run) => reply(host, secrets, run, refusal).await,
        Err(HostError::Run(RunError::MissingSecrets(names))) => {
            Err(HostError::Unavailable(lacks_secret(names.first().map_or("", String::as_str))))
        }
        Err(error @ HostError::Run(RunError::Store(StoreError::PhoneUsedSince { .. }))) => {
            let advice = "look at the phone, then resume the run on its host with --anyway";
            Err(HostError::Unavailable(format!("{error}; {advice}")))
        }
        Err(error) => Err(error),
    }
}

fn lacks_secret(name: &str) -> String {
    format!("the worker lacks the secret `{name}`: start it with {} set", secret_variable(name))
}

pub(crate) fn refused(reason: &str) -> Reply {
    Reply::Ended(Outcome::bare(RunStatus::Failed, Some(reason)))
}

async fn reply(
    host: &Host,
    secrets: &Secrets,
    run: Run,
    refusal: Option<String>,
) -> Result<Reply, HostError> {
    if let Some(waiting) = run.waiting {
        return Ok(Reply::Waiting {
            question: Box::new(bounded(waiting, secrets)),
            refusal: refusal.map(|why| secrets.mask(&why)),
        });
    }
    let is_half_done =
        run.status != RunStatus::Completed && host.run(&run.id).await?.delivered_guarded_action();
    Ok(end_of(run, is_half_done, secrets))
}

fn end_of(mut run: Run, is_half_done: bool, secrets: &Secrets) -> Reply {
    run.error = run.error.map(|error| secrets.mask(&error));
    run.variables.values_mut().for_each(|value| *value = secrets.mask_value(value));
    if is_half_done {
        // First, since a long reason is cut short and a list shows only its first line.
        run.error = Some(format!("{HALF_DONE}\n{}", run.error.unwrap_or_default()));
    }
    Reply::Ended(Outcome::of(&run))
}

/// Masks before it cuts, since half a secret would not be found.
fn bounded(mut question: Waiting, secrets: &Secrets) -> Waiting {
    question.screen.truncate(SCREEN_LABELS);
    let Waiting { message, target, require, call, screen, .. } = &mut question;
    screen.iter_mut().for_each(|label| *label = clipped(&secrets.mask(label), LABEL_CHARS));
    let arguments = call
        .iter_mut()
        .flat_map(|call| call.args.values_mut().chain(call.script_values.values_mut()));
    for text in arguments.chain(target).chain(require).chain([message]) {
        *text = clipped(&secrets.mask(text), TEXT_CHARS);
    }
    question
}

#[cfg(test)]
mod tests;
