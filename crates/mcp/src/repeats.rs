//! Telling a call that is sent again from one that is meant again.
//!
//! An agent scrolls or goes back many times in a row, so a call that it has had an answer to is
//! new work. The exception is a guarded action: the server cannot know that its answer arrived,
//! and a second payment cannot be undone.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tapline_host::device::Device;
use tapline_host::model::{EventKind, Plan, Run, ToolCall, Variables};

use crate::Server;
use crate::notes::Note;
use crate::reply::{Refusal, Reply};
use crate::running::ADMITTED;
use crate::turns::Drive;

/// How long after its end a call or an unguarded workflow can be repeated.
const LATELY: SignedDuration = SignedDuration::from_hours(1);
/// The same for a workflow that has sent a guarded action, as for a batch's rows.
const GUARDED_LATELY: SignedDuration = SignedDuration::from_hours(12);
/// Equal calls that come this close were sent together, and no client gives up so soon.
const TOGETHER: Duration = Duration::from_millis(500);

/// What an agent asked for, apart from the phone. It is kept in the settings of the run's plan.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    /// A digest of the workflow's id and parameters, or of the single call.
    request: String,
    /// A digest of the workflow and its skills.
    content: String,
}

impl Job {
    /// `plan` and `given` must be as the agent gave them, since a server's secrets may change.
    pub(crate) fn new(plan: &Plan, given: &Variables) -> Self {
        if let Some(call) = single_call(plan) {
            let call = digest(&json!(call).to_string());
            return Self { request: call.clone(), content: call };
        }
        let mut variables = plan.workflow.defaults();
        variables.extend(given.clone());
        let skills = plan.skills_called_by(plan.workflow.every_step());
        Self {
            request: digest(&json!([plan.workflow.id, variables]).to_string()),
            content: digest(&json!([plan.workflow, skills]).to_string()),
        }
    }

    pub(crate) fn of(plan: &Plan) -> Option<Self> {
        Self::deserialize(plan.settings.get(ADMITTED)?).ok()
    }

    /// Whether asking for this job now, on `device`, is asking for `drive` again.
    pub(crate) fn repeats(&self, drive: &Drive, device: &str) -> bool {
        drive.job.as_ref() == Some(self)
            && drive.device == device
            && drive.since.elapsed() > TOGETHER
    }
}

impl From<&Job> for Value {
    fn from(job: &Job) -> Self {
        json!(job)
    }
}

/// The call of a plan that `call_tool` made.
pub(crate) fn single_call(plan: &Plan) -> Option<&ToolCall> {
    match &plan.workflow.steps[..] {
        [only] if plan.workflow.id == "call" && plan.source.is_none() => only.tool_call(),
        _ => None,
    }
}

pub(crate) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// Says in `reply` that it is about an earlier run, if the call has repeated one.
pub(crate) fn as_repeated(reply: Reply, repeated_run: Option<&String>) -> Reply {
    let Some(run_id) = repeated_run else { return reply };
    let warning = format!(
        "This call started nothing. An equal call began run {run_id} earlier, and what follows is \
         about that one run. Only if it is meant to be done twice, call with `again` set to \
         \"{run_id}\" once it has ended."
    );
    reply.led_by("repeated", &warning)
}

impl Server {
    /// The id of the run that a call with this `plan` repeats. With `again`, only the runs after
    /// that one count, so that a deliberate second run is itself safe to ask for twice.
    pub(crate) async fn repeated_run(
        &self,
        plan: &Plan,
        variables: &Variables,
        phone: &dyn Device,
        again: Option<&str>,
    ) -> Result<Option<String>, Refusal> {
        let is_call = single_call(plan).is_some();
        let now = Timestamp::now();
        let since = now - if is_call { LATELY } else { GUARDED_LATELY };
        let Some(store) = self.host.existing_store()? else { return Ok(None) };
        let identity = phone.identity().await.ok().flatten();
        let is_on_phone =
            |run: &Run| run.device == phone.id() || identity.is_some() && run.phone == identity;
        let runs = store.runs_alive_since(since)?;
        let runs = runs.iter().take_while(|run| Some(run.id.as_str()) != again);

        // Whether a later run has acted on the phone.
        let mut has_moved_on = false;
        for run in runs.filter(|run| is_on_phone(run)) {
            // The same tap on another screen, as "Pay now" on the next bill, is another tap.
            let is_out_of_date = has_moved_on && is_call && run.status.has_ended();
            if run.definition_id == plan.workflow.id
                && !is_out_of_date
                && self.is_repeated_by(&run.id, plan, has_moved_on, now).await?
            {
                return Ok(Some(run.id.clone()));
            }
            has_moved_on = has_moved_on || has_acted(&self.host.run(&run.id).await?);
        }
        self.refuse_to_overtake(plan, variables, phone).await?;
        Ok(None)
    }

    /// Whether a call with this `plan` asks for the run again. `has_moved_on` tells whether a later
    /// run has acted on its phone.
    async fn is_repeated_by(
        &self,
        run_id: &str,
        plan: &Plan,
        has_moved_on: bool,
        now: Timestamp,
    ) -> Result<bool, Refusal> {
        let (_, old_plan) = self.host.run_in_brief(run_id).await?;
        let jobs = Job::of(&old_plan).zip(Job::of(plan));
        let Some((old, new)) = jobs.filter(|(old, new)| old.request == new.request) else {
            return Ok(false);
        };
        let run = self.host.run(run_id).await?;
        if old.content != new.content {
            // An agent's tap is guarded by the label that it turns out to touch, so no reading of
            // the new version can tell that it is harmless.
            if run.delivered_guarded_action() {
                return Err(Refusal::new(format!(
                    "run {run_id} has sent a guarded action, for another version of `{}` with the \
                     same parameters; see show_run, and to run this one too, set `again` to that run",
                    run.definition_id
                )));
            }
            return Ok(false);
        }
        if run.delivered_guarded_action() {
            return Ok(true);
        }
        if run.status.has_ended() {
            return Ok(self.has_note(Note::Untold, run_id) && run.updated_at > now - LATELY);
        }
        // An action that was under way when the run was cut short is not among its results.
        let was_approved = run.events.iter().any(|event| event.kind == EventKind::Approved);
        Ok(!has_moved_on || was_approved || self.host.may_have_guarded_actions(plan))
    }

    /// Refuses a job of which a person, or an earlier version, has left a guarded run unfinished.
    async fn refuse_to_overtake(
        &self,
        plan: &Plan,
        variables: &Variables,
        phone: &dyn Device,
    ) -> Result<(), Refusal> {
        let found = self.host.unfinished_runs_of(plan, variables, Some(phone), Some(phone.id()));
        match found.await?.first() {
            None => Ok(()),
            Some(unfinished) => Err(Refusal::new(format!(
                "run {} of the same job is unfinished, and a new one could repeat its actions; use \
                 resume_run or withdraw_run first",
                unfinished.run.id
            ))),
        }
    }

    /// The whole id of the run that `again` names. A model may give a blank for none.
    pub(crate) async fn run_to_follow(
        &self,
        again: Option<&str>,
        plan: &Plan,
    ) -> Result<Option<String>, Refusal> {
        let Some(name) = again.filter(|name| !name.is_empty()) else { return Ok(None) };
        let (run, old_plan) = self.host.run_in_brief(&self.host.run_named(name)?).await?;
        let request = |plan| Job::of(plan).map(|job| job.request);
        if request(&old_plan) != request(plan) {
            let why = format!("`again` names run {}, which another call began", run.id);
            return Err(Refusal::new(why));
        }
        if !run.status.has_ended() {
            let why = format!("run {} is unfinished; use resume_run or withdraw_run first", run.id);
            return Err(Refusal::new(why));
        }
        Ok(Some(run.id))
    }
}

fn has_acted(run: &Run) -> bool {
    run.step_results.iter().flat_map(|result| &result.calls).any(|call| call.delivered)
}
