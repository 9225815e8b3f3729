//! A new run that takes over from one that failed.

use std::collections::{BTreeSet, HashSet};

use tapline_device::Device;
use tapline_model::{EventKind, PhoneUse, Plan, Run, RunStatus, StepResult, Variables};

use super::inheritance::{cause_of, check_same_items, entry_of, inheritance};
use super::phones;
use super::readiness::check_secrets;
use crate::journal::Journal;
use crate::state::{Cause, Pinned};
use crate::{RunError, Runner, Start, needs};

/// How to retry a run. By default it goes on at the step that failed, with the same plan.
#[derive(Clone, Default)]
pub struct RetryFrom {
    step_id: Option<String>,
    plan: Option<Plan>,
    redo: bool,
    anyway: bool,
    variables: Variables,
}

impl RetryFrom {
    /// Gives secrets again, and replaces any other variables.
    pub fn with(variables: Variables) -> Self {
        Self { variables, ..Self::default() }
    }

    /// Starts at this step.
    #[must_use]
    pub fn step(self, step_id: impl Into<String>) -> Self {
        Self { step_id: Some(step_id.into()), ..self }
    }

    /// Runs a corrected plan.
    #[must_use]
    pub fn plan(self, plan: Plan) -> Self {
        Self { plan: Some(plan), ..self }
    }

    /// The plan that was given to [`plan`](Self::plan), if any.
    pub fn corrected_plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// Allows it to send again an action that has reached the phone.
    #[must_use]
    pub fn redo(self, redo: bool) -> Self {
        Self { redo, ..self }
    }

    /// Lets a host go on in mid-workflow even if a run with other values has used the phone since.
    #[must_use]
    pub fn anyway(self, anyway: bool) -> Self {
        Self { anyway, ..self }
    }

    /// Whether this retry of `old` takes the screen to be as `old` left it, without a person's word.
    #[doc(hidden)]
    pub fn trusts_screen(&self, old: &Run, plan: &Plan) -> bool {
        let start = starting_step(old, plan, self.step_id.clone());
        let entry = plan.workflow.entry_step().map(|step| &step.id);
        !self.anyway && start.is_ok_and(|step_id| Some(&step_id) != entry)
    }
}

impl Runner {
    /// Starts a new run, linked to a failed or cancelled one, with that run's variables.
    pub async fn retry(
        &self,
        run_id: &str,
        device: &dyn Device,
        from: RetryFrom,
    ) -> Result<Run, RunError> {
        let old_plan = self.stored_plan(run_id).await?;
        let claim = self.store.claim_run(run_id).await?;
        let mut old = Journal::load(self, claim, run_id, &old_plan).await?;
        old.recall().await?;
        let mut plan = self.with_tools(from.plan.unwrap_or_else(|| old_plan.clone()))?;
        let step_id = starting_step(&old.run, &plan, from.step_id)?;
        let cause = cause_of(&old, &old_plan);
        if !from.redo {
            self.check_no_repeat(&old.run, &cause, &old_plan, &plan, &step_id).await?;
        }

        let mut run = Run::new(Start::new_id(), &plan.workflow.id, device.id(), self.now().now());
        run.origin = old.run.origin.max(plan.workflow.origin);
        run.retry_of = Some(run_id.to_owned());
        run.phone = phones::identify(device).await?;
        if device.id() == old.run.device && old.run.phone.is_some() {
            // Also while the phone is away, so that no other is taken for it later.
            run.phone.clone_from(&old.run.phone);
        }
        run.variables = plan.workflow.defaults();
        run.variables.extend(old.run.variables.clone());
        run.variables.extend(from.variables.clone());
        let secrets = self.secrets_among(&plan, &from.variables);
        let no_longer_secret = &old_plan.secret_names() - &plan.secret_names();
        run.variables.retain(|name, _| {
            !no_longer_secret.contains(name.as_str()) || from.variables.contains_key(name)
        });
        self.check_from(&plan, &run.variables, Some(&step_id))?;
        let entry = entry_of(&cause, &plan, &step_id);
        run.current_step_id = Some(step_id);
        check_secrets(needs::needed(&plan, &run, &old.state), &secrets)?;

        let mut pinned = Pinned::of(&old_plan)?;
        let inherited =
            inheritance(&old, &cause, std::mem::take(&mut pinned.inherited), &run, entry);
        check_same_items(&old.run, &run, &plan, &inherited.entry)?;
        pinned.until = pinned.until.filter(|id| plan.workflow.step(id).is_some());
        pinned.policy = old.state.policy.clone().unwrap_or(pinned.policy);
        pinned.pin(&mut plan)?;
        let _phone = self.store.claim_phone(device, &run.id, PhoneUse::AsItIs).await?;
        old.note(EventKind::Retried, &run.id);
        old.commit().await?;
        self.launch(plan, device, run, secrets, inherited).await
    }

    /// Notes that the run `successor` does an ended run's work afresh, so that a later
    /// [`retry`](Self::retry) of the old one does not do it a third time unasked.
    #[doc(hidden)]
    pub async fn supersede(&self, run_id: &str, successor: &str) -> Result<(), RunError> {
        let plan = self.store.get_plan(run_id).await?;
        let claim = self.store.claim_run(run_id).await?;
        let mut old = Journal::load(self, claim, run_id, &plan).await?;
        old.note(EventKind::Retried, successor);
        old.commit().await?;
        Ok(())
    }

    async fn check_no_repeat(
        &self,
        old: &Run,
        cause: &Cause,
        old_plan: &Plan,
        plan: &Plan,
        step_id: &str,
    ) -> Result<(), RunError> {
        for event in old.events.iter().filter(|event| event.kind == EventKind::Retried) {
            if self.store.get_run(&event.detail).await?.is_some() {
                return Err(RunError::AlreadyRetried(event.detail.clone()));
            }
        }
        let ids_from = |plan: &Plan| -> HashSet<String> {
            plan.workflow.steps_from(step_id).into_iter().map(|step| step.id.clone()).collect()
        };
        let mut again = ids_from(plan);
        let mut repeated = BTreeSet::new();
        if old.current_step_id.as_deref() == Some(step_id) {
            // The old run would have gone on to these too, as in a loop, so they repeat nothing.
            again = &again - &ids_from(old_plan);
            if cause.has_acted {
                repeated.insert(step_id.to_owned());
            }
            // The `finally` steps that followed the failure will run once more.
            let later = old.step_results.iter().skip(cause.sequence + 1);
            repeated.extend(later.filter(|it| is_guarded(it)).map(|it| it.step_id.clone()));
        }
        // A corrected file may have renamed a step, and perhaps the very one to start at.
        let new_steps: Vec<_> = plan
            .workflow
            .steps_from(step_id)
            .into_iter()
            .filter(|step| old_plan.workflow.step(&step.id).is_none())
            .collect();
        let is_renamed = |id: &String| {
            let gone = old_plan.workflow.step(id).filter(|_| plan.workflow.step(id).is_none());
            let was_current = old.current_step_id.as_ref() == Some(id);
            gone.is_some_and(|gone| {
                new_steps
                    .iter()
                    .any(|new| new.kind == gone.kind || was_current && new.id == step_id)
            })
        };
        let mut earlier = Some(old.clone());
        while let Some(run) = earlier {
            // A `finally` is there to run after each attempt, so only its guarded actions count.
            let delivered = run.step_results.into_iter().filter(|result| {
                if plan.workflow.is_in_finally(&result.step_id) {
                    is_guarded(result)
                } else {
                    result.delivered()
                }
            });
            repeated.extend(
                delivered
                    .map(|result| result.step_id)
                    .filter(|id| again.contains(id) || is_renamed(id)),
            );
            earlier = match run.retry_of {
                Some(id) => self.store.get_run(&id).await?,
                None => None,
            };
        }
        if repeated.is_empty() {
            Ok(())
        } else {
            Err(RunError::WouldRepeat(repeated.into_iter().collect()))
        }
    }
}

fn is_guarded(result: &StepResult) -> bool {
    result.own_calls().any(|call| call.delivered && call.guarded)
}

fn starting_step(old: &Run, plan: &Plan, chosen: Option<String>) -> Result<String, RunError> {
    let refuse = |reason: String| Err(RunError::Refused(reason));
    if !matches!(old.status, RunStatus::Failed | RunStatus::Cancelled) {
        return refuse(format!(
            "only a failed or cancelled run can be retried, and this one is {}",
            if old.status == RunStatus::Running { "interrupted" } else { old.status.name() }
        ));
    }
    match chosen.or_else(|| old.current_step_id.clone()) {
        None => {
            refuse("the run failed after its last step, so name the step to start from".to_owned())
        }
        Some(id) if plan.workflow.step(&id).is_none() => {
            refuse(format!("the workflow has no step `{id}` to start from"))
        }
        Some(id) => Ok(id),
    }
}
