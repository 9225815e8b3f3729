//! The commands that drive a phone with no workflow file: `call` and `do`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::Value;
use tapline_host::model::{ExpectedState, Plan, Run, RunStatus, Step, StepKind, ToolCall};
use tapline_host::runner::Start;
use tapline_host::schema::{self, ConvertOptions};
use tapline_host::{Host, HostError, call_plan, default_catalog, goal_plan, write_new_file};

use super::Context;
use super::attend::Attendant;
use super::run::note_interrupted_runs;
use crate::exit::{Exit, tell_error};
use crate::options::{DeviceFlag, PersonFlags, pairs};
use crate::output::{inline, multiline, tell};
use crate::summary;

#[derive(Args)]
#[command(mut_arg("secrets", |flag| flag.help("Take `{NAME}` in an argument for a secret")))]
#[command(mut_arg("strict", |flag| flag.hide(true)))]
pub(crate) struct Call {
    /// The tool; `tapline tools` lists them
    tool: String,
    /// Its arguments
    #[arg(value_name = "NAME=VALUE")]
    args: Vec<String>,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    flags: PersonFlags,
}

impl Call {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let mut attendant = Attendant::new(context, &self.flags)?;
        let (plan, literals) = call_plan(
            &default_catalog(),
            ToolCall::new(self.tool, pairs(&self.args, "argument")?),
            &attendant.inputs.secrets,
        )?;
        attendant.variables = literals;
        let outcome = start(context, &mut attendant, &plan, &self.device).await?;
        let ending = attendant.attend(outcome, None).await?;
        // A run that fails before its step has no step's line to give the reason.
        if ending.run.step_results.is_empty()
            && let Some(error) = &ending.run.error
        {
            tell(inline(error));
        }
        let value = match ending.run.step_results.last().and_then(|result| result.value.as_ref()) {
            Some(Value::String(text)) => multiline(text),
            Some(other) => format!("{other:#}"),
            None => String::new(),
        };
        attendant.reporter.conclude(&ending, &value).await
    }
}

#[derive(Args)]
#[command(mut_arg("secrets", |flag| flag.help("A parameter that is secret. The model may type it by name, and never sees it")))]
#[command(mut_arg("strict", |flag| flag.hide(true)))]
pub(crate) struct DoGoal {
    /// What to achieve, in plain words; `{NAME}` is a parameter
    goal: String,
    /// Save what was done as a new workflow file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// A text that must be on the screen for the goal to count as reached
    #[arg(long, value_name = "TEXT")]
    expect: Vec<String>,
    /// The most calls to spend [default: 25]
    #[arg(long, value_name = "N")]
    max_actions: Option<u32>,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    flags: PersonFlags,
}

impl DoGoal {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let outputs = [("--junit", self.flags.junit.as_deref()), ("--save", self.save.as_deref())];
        context.check_outputs(&outputs, &[])?;
        let mut attendant = Attendant::new(context, &self.flags)?;
        if let Some(taken) = self.save.as_ref().filter(|path| path.exists()) {
            bail!("{} exists, and is never overwritten", taken.display());
        }
        let mut step = Step::goal("goal", self.goal);
        step.expected_state =
            (!self.expect.is_empty()).then(|| Box::new(ExpectedState::texts(self.expect)));
        if let StepKind::Goal(goal) = &mut step.kind {
            goal.max_actions = self.max_actions;
        }
        let plan =
            goal_plan(&attendant.host, step, &attendant.given_names(), &attendant.inputs.secrets)?;
        let outcome = start(context, &mut attendant, &plan, &self.device).await?;
        let ending = attendant.attend(outcome, None).await?;

        let run = &ending.run;
        let mut saved = Ok(());
        match &self.save {
            Some(path) if run.status == RunStatus::Completed => {
                saved = save(&attendant.host, &run.id, path).await.inspect_err(tell_error);
            }
            Some(_) if !run.status.has_ended() => tell(format_args!(
                "to save it once it has completed: {}",
                context.command("export", &run.id)
            )),
            _ => {}
        }
        let exit = attendant.reporter.conclude(&ending, &summary::outcome(run, |_| false)).await?;
        Ok(if saved.is_ok() { exit } else { exit.without_output(&attendant.host, [&run.id]).await })
    }
}

/// Writes the workflow that repeats a run to a new file.
async fn save(host: &Host, run_id: &str, path: &Path) -> Result<(), HostError> {
    let workflow = host.export(&[run_id.to_owned()], &ConvertOptions::default()).await?;
    write_new_file(path, schema::write(&workflow).as_bytes())?;
    let warning = schema::fragility(&workflow).map(|it| format!("; {it}"));
    tell(format_args!("saved {}{}", path.display(), warning.unwrap_or_default()));
    Ok(())
}

/// Everything is checked before the phone is even sought.
async fn start(
    context: &Context,
    attendant: &mut Attendant<'_>,
    plan: &Plan,
    device: &DeviceFlag,
) -> Result<Result<Run, HostError>> {
    attendant.gather(&plan.workflow).await?;
    let Attendant { host, variables, .. } = attendant;
    host.check(plan, variables)?;
    let name = device.device.as_deref();
    let phone = host.phone(name).await?;
    let earlier = host.unfinished_runs_of(plan, variables, Some(phone.as_ref()), name).await?;
    // A run that is live or waits has the phone, so the start below is refused.
    if let Some(run) = earlier.iter().map(|it| &it.run).find(|run| run.interrupted) {
        bail!(
            "run {} of this job was interrupted, and may have sent a guarded action. Finish it \
             with `{}`, or see what it has done with `{}` and end it with `{}`",
            run.id,
            context.command("resume", &run.id),
            context.command("show", &run.id),
            context.command("cancel", &run.id),
        );
    }
    note_interrupted_runs(context, host, plan, phone.as_ref()).await?;
    Ok(host.start(plan.clone(), phone.as_ref(), Start::with(variables.clone())).await)
}
