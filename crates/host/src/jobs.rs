//! Recognising a job that has been started before.

use serde_json::Value;
use tapline_device::Device;
use tapline_model::template::as_text;
use tapline_model::{EventKind, Plan, Run, Skill, Step, StoreError, Variables, Workflow};
use tapline_store::RunFilter;

use crate::keys::is_drawn;
use crate::phones::{chosen, is_simulated};
use crate::rows::are_alike;
use crate::{Host, HostError, parameter_value};

/// An unfinished run of the job that is being started again.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unfinished {
    /// The run, without its results.
    pub run: Run,
    /// Whether the workflow or one of its skills has been edited since the run began.
    pub is_edited: bool,
    /// A parameter that is written in another way now, as `1.1` for `1.10`. That is the same
    /// amount, but may be another invoice.
    pub respelt: Option<String>,
}

impl Unfinished {
    /// Whether the run was given a key for its id.
    pub fn has_key(&self) -> bool {
        !is_drawn(&self.run.id)
    }
}

impl Host {
    /// The unfinished runs, newest first, that may send a guarded action and that a new run of
    /// `plan` would do over: those of the same workflow, with the same parameters, on the same
    /// phone. Secrets are never stored, so they are not compared.
    ///
    /// `phone` is what `name` leads to now, if anything. With no name it is whichever phone is
    /// attached, and the same command may have found another before.
    #[doc(hidden)]
    pub async fn unfinished_runs_of(
        &self,
        plan: &Plan,
        variables: &Variables,
        phone: Option<&dyn Device>,
        name: Option<&str>,
    ) -> Result<Vec<Unfinished>, HostError> {
        let mut found = Vec::new();
        for run in self.runs(&RunFilter::default().unfinished())? {
            if run.definition_id != plan.workflow.id {
                continue;
            }
            let (_, old) = self.run_in_brief(&run.id).await?;
            // Its file does not show an approval that was asked for because an agent began it.
            let was_approved = run.events.iter().any(|event| event.kind == EventKind::Approved);
            let is_guarded = was_approved
                || self.may_have_guarded_actions(&old)
                || self.may_have_guarded_actions(plan);
            if !is_guarded || !is_same_request(&old.workflow, &plan.workflow) {
                continue;
            }
            let began_with = self.store()?.starting_variables(&run.id)?;
            let differing =
                differing_parameters(&old.workflow, &plan.workflow, &began_with, variables);
            let defaults = old.workflow.defaults();
            let is_respelt = |name: &&str| {
                let before = began_with.get(*name).map(as_text);
                let now = variables.get(*name).or(defaults.get(*name)).map(as_text);
                before.zip(now).is_some_and(|(before, now)| are_alike(&before, &now))
            };
            if !differing.iter().all(is_respelt)
                || self.was_done_since(&run, &old.workflow, &began_with).await?
            {
                continue;
            }
            let fits_name = match chosen(name) {
                Some(name) => name == run.device,
                None => phone.is_some() && !is_simulated(&run.device),
            };
            if fits_name || is_on(&run, phone).await {
                let respelt = differing.first().map(|&name| name.to_owned());
                found.push(Unfinished { run, is_edited: is_edited(&old, plan), respelt });
            }
        }
        Ok(found)
    }

    /// Whether the job of `run` has been done again, and the run left behind.
    async fn was_done_since(
        &self,
        run: &Run,
        workflow: &Workflow,
        began_with: &Variables,
    ) -> Result<bool, HostError> {
        let store = self.store()?;
        for later in store.ended_since(&run.id)? {
            let given = store.starting_variables(&later)?;
            if changed_parameters(workflow, began_with, &given).is_empty()
                && is_same_request(workflow, &self.run_in_brief(&later).await?.1.workflow)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Refuses if the workflow has run with other values on the phone of `run` since. The app would
    /// then show the same pages with another job's data, such as the next row's bill or receipt.
    pub(crate) fn check_no_other_job_since(
        &self,
        run: &Run,
        workflow: &Workflow,
    ) -> Result<(), HostError> {
        let store = self.store()?;
        let began_with = store.starting_variables(&run.id)?;
        for later in store.ended_since(&run.id)? {
            let given = store.starting_variables(&later)?;
            if !changed_parameters(workflow, &began_with, &given).is_empty() {
                let device = run.device.clone();
                return Err(StoreError::PhoneUsedSince { device, run_id: later }.into());
            }
        }
        Ok(())
    }

    /// The interrupted runs of the workflow of `plan` on `phone` that may have sent a guarded
    /// action, whatever their parameters, with their results.
    #[doc(hidden)]
    pub async fn interrupted_guarded_runs(
        &self,
        plan: &Plan,
        phone: &dyn Device,
    ) -> Result<Vec<Run>, HostError> {
        let mut found = Vec::new();
        for run in self.runs(&RunFilter::default().unfinished())? {
            let is_of_workflow = run.definition_id == plan.workflow.id;
            if !run.interrupted || !is_of_workflow || !is_on(&run, Some(phone)).await {
                continue;
            }
            let (run, old) = (self.run(&run.id).await?, self.run_in_brief(&run.id).await?.1);
            if run.delivered_guarded_action() || self.may_have_guarded_actions(&old) {
                found.push(run);
            }
        }
        Ok(found)
    }
}

/// All of `call`'s workflows have one id, and so have `do`'s. Their call or goal tells them apart.
fn is_same_request(old: &Workflow, new: &Workflow) -> bool {
    let [old_call, new_call] = [old, new].map(|it| it.steps.first().and_then(Step::tool_call));
    !matches!(old.id.as_str(), "call" | "do") || old.title == new.title && old_call == new_call
}

/// The parameters that are `given` to the `new` workflow with another value than the `old` had.
fn differing_parameters<'a>(
    old: &'a Workflow,
    new: &Workflow,
    began_with: &Variables,
    given: &Variables,
) -> Vec<&'a str> {
    let is_reformed = |name: &str| {
        let before = began_with.get(name).and_then(Value::as_str);
        let now = before.and_then(|before| parameter_value(new, name, before).ok());
        now.is_some_and(|now| given.get(name).is_some_and(|value| *value == now))
    };
    let mut changed = changed_parameters(old, began_with, given);
    // What an edit has removed, renamed or only put in another form cannot tell two jobs apart.
    changed.retain(|name| new.parameter(name).is_some() && !is_reformed(name));
    changed
}

/// The parameters of `workflow` for which `given`, or else their default, is not as in `began_with`.
pub(crate) fn changed_parameters<'a>(
    workflow: &'a Workflow,
    began_with: &Variables,
    given: &Variables,
) -> Vec<&'a str> {
    let defaults = workflow.defaults();
    let open = workflow.parameters.iter().filter(|parameter| !parameter.secret);
    open.map(|parameter| parameter.name.as_str())
        // The host gives this one, and a job stays the same when its phone gets another address.
        .filter(|name| *name != tapline_maestro::DEVICE_PARAMETER)
        .filter(|name| began_with.get(*name) != given.get(*name).or(defaults.get(*name)))
        .collect()
}

async fn is_on(run: &Run, phone: Option<&dyn Device>) -> bool {
    let Some(phone) = phone else { return false };
    if run.device == phone.id() {
        return true;
    }
    // A phone that does not answer may be the run's.
    run.phone.is_some() && phone.identity().await.map_or(true, |found| found == run.phone)
}

pub(crate) fn is_edited(old: &Plan, new: &Plan) -> bool {
    let is_skill_edited = |(id, skill): (&String, &Skill)| {
        new.skills.get(id).is_none_or(|now| now.kind != skill.kind)
    };
    old.workflow != new.workflow || old.skills.iter().any(is_skill_edited)
}
