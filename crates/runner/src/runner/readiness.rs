//! Whether a run has all that it needs: its variables, skills, engines and secrets.

use tapline_model::{InvalidWorkflow, Plan, Step, StepKind, Variables, template};
use tapline_policy::Secrets;

use crate::{RunError, Runner, needs, skills};

impl Runner {
    /// Refuses what [`start`](Self::start) would, without touching the store or a phone.
    pub fn check(&self, plan: &Plan, variables: &Variables) -> Result<(), RunError> {
        self.check_from(plan, variables, plan.workflow.entry_step().map(|step| step.id.as_str()))
    }

    pub(super) fn check_from(
        &self,
        plan: &Plan,
        variables: &Variables,
        first_step: Option<&str>,
    ) -> Result<(), RunError> {
        let plan = &self.with_tools(plan.clone())?;
        plan.workflow.check_variables(variables)?;
        for file in plan.files() {
            InvalidWorkflow::from_errors(skills::problems(file, &plan.skills))?;
        }
        self.check_engines(plan, first_step)
    }

    /// Refuses a run that would come to a goal with no model, or to a script with no engine.
    pub(super) fn check_engines(&self, plan: &Plan, from: Option<&str>) -> Result<(), RunError> {
        let lacks_model = |step: &Step| {
            let is_own = plan.workflow.step(&step.id).is_some_and(|own| std::ptr::eq(own, step));
            let is_recorded = is_own && plan.recordings.contains_key(&step.id);
            !is_recorded && self.task_runner.is_none()
        };
        let refusal = |step: &Step| match step.kind {
            StepKind::Goal(_) if lacks_model(step) => Some(RunError::NoTaskRunner(step.id.clone())),
            StepKind::Script(_) if self.script_engine.is_none() => {
                Some(RunError::NoScriptEngine(step.id.clone()))
            }
            _ => None,
        };
        // Following the paths of a long workflow takes time, and few workflows need it.
        let mut all = plan.files().into_iter().flat_map(|file| file.every_step());
        if all.all(|step| refusal(step).is_none()) {
            return Ok(());
        }
        needs::StepsAhead::of(plan, from).all().find_map(refusal).map_or(Ok(()), Err)
    }

    /// The secrets of `plan` that are among `given`. One that only a skill asks for is no
    /// parameter, so it may also come from those that this runner hides.
    pub(super) fn secrets_among(&self, plan: &Plan, given: &Variables) -> Secrets {
        let declared = plan.workflow.secret_names();
        let mut secrets = Secrets::default();
        for name in plan.secret_names() {
            let hidden =
                self.hidden.iter().find(|(known, value)| known == name && !value.is_empty());
            if let Some(value) = given.get(name) {
                secrets.insert(name, template::as_text(value).as_ref());
            } else if let Some((_, value)) = hidden.filter(|_| !declared.contains(name)) {
                secrets.insert(name, value);
            }
        }
        secrets
    }
}

pub(super) fn check_secrets(mut needed: Vec<String>, given: &Secrets) -> Result<(), RunError> {
    needed.retain(|name| given.get(name).is_none());
    if needed.is_empty() { Ok(()) } else { Err(RunError::MissingSecrets(needed)) }
}
