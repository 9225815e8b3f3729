//! `run`, which starts a job unless that job has been started before.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use tapline_host::device::Device;
use tapline_host::model::{Plan, Run, StoreError, Variables};
use tapline_host::runner::{RunError, Start};
use tapline_host::{Host, HostError, Unfinished, with_inputs_from};

use super::Context;
use super::attend::{Attendant, Resuming};
use super::load::load;
use crate::exit::Exit;
use crate::options::{DeviceFlag, OutFlag, PersonFlags};
use crate::output::note;
use crate::person;

#[derive(Args)]
pub(crate) struct RunFile {
    /// The workflow
    file: PathBuf,
    /// Name the job. One key is one run: given again, it goes on with that run or shows its end
    #[arg(long, value_name = "KEY")]
    id: Option<String>,
    /// Cancel an unfinished run of the same job, and start afresh
    #[arg(long, conflicts_with = "id")]
    new: bool,
    /// Begin at this step. Give what earlier steps would have saved with -p
    #[arg(long, value_name = "STEP", conflicts_with = "id")]
    from: Option<String>,
    /// Stop after this step, and run no `finally`
    #[arg(long, value_name = "STEP", conflicts_with = "id")]
    until: Option<String>,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    flags: PersonFlags,
}

impl RunFile {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let out = self.out.out.as_deref();
        let mut attendant = Attendant::with_files(context, &self.flags, Some(&self.file), out)?;
        let plan = load(&attendant.host, &self.file, &attendant.inputs)?;
        // A run that exists asks only for the secrets that it still needs.
        let inputs = with_inputs_from(&plan.workflow, self.from.as_deref());
        attendant.prepare_for(&plan);
        attendant.take_parameters(&inputs)?;
        if let Some(run) = self.run_with_key(&attendant, &plan).await? {
            return self.go_on_with(&run, &mut attendant).await;
        }
        attendant.gather(&inputs).await?;
        let Attendant { host, variables, .. } = &attendant;
        host.check(&plan, variables)?;
        let name = self.device.device.as_deref();
        // An unfinished run may find its phone at another address.
        let phone = host.phone(name).await;
        host.check_store(&plan)?;

        let present = phone.as_deref().ok();
        let mut earlier = host.unfinished_runs_of(&plan, variables, present, name).await?;
        // Two keys are two jobs, however alike.
        earlier.retain(|it| self.id.is_none() || !it.has_key());
        if self.new {
            if phone.is_ok() {
                cancel_abandoned(&attendant, &earlier).await?;
            }
        } else if let Some(unfinished) = earlier.first() {
            match self.difference_from(unfinished) {
                None => return self.go_on_with(&unfinished.run, &mut attendant).await,
                // The other process has the phone, so the start below is refused.
                Some(_) if unfinished.run.is_driven() => {}
                Some(difference) => bail!(self.refusal(&unfinished.run.id, &difference, context)),
            }
        }

        let phone = phone?;
        note_interrupted_runs(context, host, &plan, phone.as_ref()).await?;
        let outcome = host.start(plan.clone(), phone.as_ref(), self.start(variables)).await;
        // Another process may have been given the same key at the same moment.
        if let Err(HostError::Run(RunError::Store(StoreError::RunExists(_)))) = &outcome
            && let Some(run) = self.run_with_key(&attendant, &plan).await?
        {
            return self.go_on_with(&run, &mut attendant).await;
        }
        attendant.see_through(&plan.workflow, outcome, None).await
    }

    fn start(&self, variables: &Variables) -> Start {
        let mut start = Start::with(variables.clone());
        start = self.from.iter().fold(start, Start::first_step);
        start = self.until.iter().fold(start, Start::last_step);
        self.id.iter().fold(start, Start::id)
    }

    fn refusal(&self, run_id: &str, difference: &str, context: &Context) -> String {
        let [resume, show, cancel] =
            ["resume", "show", "cancel"].map(|verb| context.command(verb, run_id));
        let give_up = match self.id {
            Some(_) => format!("end it with `{cancel}`"),
            None => "start afresh with --new".to_owned(),
        };
        format!(
            "run {run_id} of this job is unfinished, and {difference}. Finish it as it began with \
             `{resume}`, or see what it has done with `{show}` and {give_up}"
        )
    }

    /// What keeps this command from simply going on with an unfinished run of its job.
    fn difference_from(&self, earlier: &Unfinished) -> Option<String> {
        let is_partial = earlier.run.is_partial() || self.from.is_some() || self.until.is_some();
        if earlier.is_edited {
            Some("the workflow has been edited since it began".to_owned())
        } else if is_partial {
            Some("it or this one tries only a part of the workflow".to_owned())
        } else if self.id.is_some() {
            Some("it was begun without --id".to_owned())
        } else {
            earlier.respelt.as_ref().map(|name| format!("its `{name}` is written in another way"))
        }
    }

    async fn run_with_key(&self, attendant: &Attendant<'_>, plan: &Plan) -> Result<Option<Run>> {
        let Some(key) = &self.id else { return Ok(None) };
        Ok(attendant.host.run_with_key(key, plan, &attendant.variables).await?)
    }

    async fn go_on_with(&self, run: &Run, attendant: &mut Attendant<'_>) -> Result<Exit> {
        let state = if run.interrupted { "interrupted" } else { "unfinished" };
        if run.status.has_ended() {
            note(&format!("run {} has ended already, so nothing is sent", run.id));
        } else if self.id.is_some() && !run.is_driven() {
            note(&format!("going on with the {state} run {}", run.id));
        } else if !run.is_driven() {
            note(&format!("going on with the {state} run {}; --new starts afresh", run.id));
        }
        let (_, plan) = attendant.host.run_in_brief(&run.id).await?;
        let how = Resuming { device: self.device.device.as_deref(), anyway: false };
        attendant.go_on(&run.id, &plan.workflow, how).await
    }
}

/// Cancelling fences a run's last command, and keeps the next `run` from taking the run up.
async fn cancel_abandoned(attendant: &Attendant<'_>, earlier: &[Unfinished]) -> Result<()> {
    for Unfinished { run, .. } in earlier.iter().filter(|it| !it.run.is_driven()) {
        attendant.host.cancel(&run.id, &person::name()).await?;
        note(&format!("cancelled the unfinished run {}", run.id));
    }
    Ok(())
}

/// Only the person can tell whether a run with other parameters was meant as the same job.
pub(super) async fn note_interrupted_runs(
    context: &Context,
    host: &Host,
    plan: &Plan,
    phone: &dyn Device,
) -> Result<()> {
    for run in host.interrupted_guarded_runs(plan, phone).await? {
        note(&format!(
            "run {} of `{}` was interrupted on this phone, and {} sent a guarded action; see `{}`",
            run.id,
            run.definition_id,
            if run.delivered_guarded_action() { "has" } else { "may have" },
            context.command("show", &run.id),
        ));
    }
    Ok(())
}
