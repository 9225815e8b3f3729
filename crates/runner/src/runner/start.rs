//! Starting a new run.

use tapline_device::Device;
use tapline_model::{EventKind, PhoneUse, Plan, Run, RunStatus, Variables};
use tapline_policy::Secrets;

use super::phones;
use crate::drive::Drive;
use crate::journal::Journal;
use crate::privacy::placeholder;
use crate::state::{Inherited, Pinned, State};
use crate::{RunError, Runner, Start, needs};

impl Runner {
    /// Runs a workflow on `device` until it ends or needs a person.
    pub async fn run(
        &self,
        plan: impl Into<Plan>,
        device: &dyn Device,
        variables: Variables,
    ) -> Result<Run, RunError> {
        self.start(plan.into(), device, Start::with(variables)).await
    }

    /// Like [`run`](Self::run), with more options.
    pub async fn start(
        &self,
        mut plan: Plan,
        device: &dyn Device,
        start: Start,
    ) -> Result<Run, RunError> {
        plan.set_catalog(&self.catalog);
        let first_step = needs::first_step(&plan.workflow, &start.first_step, &start.last_step)?;
        self.check_from(&plan, &start.variables, first_step.as_deref())?;
        let mut variables = plan.workflow.defaults();
        variables.extend(start.variables);
        let id = start.id.unwrap_or_else(Start::new_id);
        let mut run = Run::new(id, &plan.workflow.id, device.id(), self.now().now());
        run.origin = start.origin.max(plan.workflow.origin);
        run.current_step_id = first_step;
        let secrets = self.secrets_among(&plan, &variables);
        run.variables = variables;
        run.phone = phones::identify(device).await?;

        let _phone = self.store.claim_phone(device, &run.id, PhoneUse::AsItIs).await?;
        let until = start.last_step;
        Pinned { until, ..Pinned::of(&plan)? }.pin(&mut plan)?;
        self.launch(plan, device, run, secrets, Inherited::default()).await
    }

    /// Stores `run`, which has passed its checks and holds its phone, and drives it.
    pub(super) async fn launch(
        &self,
        mut plan: Plan,
        device: &dyn Device,
        mut run: Run,
        secrets: Secrets,
        inherited: Inherited,
    ) -> Result<Run, RunError> {
        for name in plan.secret_names() {
            run.variables.entry(name.to_owned()).and_modify(|value| *value = placeholder(name));
        }
        // An input's variable is set when its step is reached, even if its answer is known already.
        let asked =
            plan.secret_names().into_iter().filter(|name| plan.workflow.parameter(name).is_none());
        for name in asked.filter(|_| run.retry_of.is_none()) {
            run.variables.remove(name);
        }
        run.status = RunStatus::Running;
        let Pinned { policy, until, .. } = Pinned::of(&plan)?;
        let part = part_tried(&plan, &run, until.as_deref());
        Pinned { policy: policy.and(&self.policy), inherited, until }.pin(&mut plan)?;
        let claim = self.store.create_run(&run, &plan).await?;
        let state = State::initial(&plan, &run)?;
        let mut journal = Journal::new(self, claim, run, state);
        if let Some(part) = part {
            journal.note(EventKind::Partial, part);
        }
        // A drive is a large future, which a debug build would copy onto each caller's stack.
        Box::pin(Drive::new(self, &plan, device, journal, secrets)?.start()).await
    }
}

/// Which part of its workflow a new run tries, in words, unless it tries all of it.
fn part_tried(plan: &Plan, run: &Run, until: Option<&str>) -> Option<String> {
    let entry = plan.workflow.entry_step().map(|step| step.id.as_str());
    let from =
        run.current_step_id.as_deref().filter(|id| Some(*id) != entry && run.retry_of.is_none());
    let part = match (from, until) {
        (None, None) => return None,
        (Some(from), None) => format!("from step `{from}`"),
        (None, Some(until)) => format!("until step `{until}`"),
        (Some(from), Some(until)) => format!("from step `{from}` until step `{until}`"),
    };
    Some(format!("only a part of the workflow is tried: {part}"))
}
