//! `tapline resume`: going on with one run, or with several in turn.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use clap::Args;
use tapline_host::Host;
use tapline_host::maestro::parameter_name;
use tapline_host::model::Plan;
use tapline_host::store::RunFilter;

use super::Context;
use super::attend::{Attendant, Resuming};
use crate::exit::{Exit, tell_failure};
use crate::options::{OutFlag, PersonFlags, SerialFlag};
use crate::output::{inline, print_json, tell};
use crate::shown::ShownRun;

#[derive(Args)]
pub(crate) struct ResumeRun {
    /// The run, or the start of its id [default: the latest unfinished run]
    run: Option<String>,
    /// Go on with every unfinished run that no process is driving, oldest first
    #[arg(long, conflicts_with_all = ["run", "anyway", "device", "out", "junit"])]
    all: bool,
    /// Go on even though another run has used the phone since
    #[arg(long)]
    anyway: bool,
    #[command(flatten)]
    serial: SerialFlag,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    flags: PersonFlags,
}

impl ResumeRun {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let out = self.out.out.as_deref();
        let mut attendant = Attendant::with_files(context, &self.flags, None, out)?;
        if self.all {
            return resume_all(context, attendant).await;
        }
        let host = &attendant.host;
        let run_id = match &self.run {
            Some(name) => host.run_named(name)?,
            None => latest_unfinished(host)?,
        };
        let (run, plan) = host.run_in_brief(&run_id).await?;
        attendant.prepare_for(&plan);
        attendant.take_parameters(&plan.workflow)?;
        let secrets = plan.workflow.secret_names();
        let is_changed =
            |name: &&String| run.variables.get(*name) != attendant.variables.get(*name);
        if let Some(name) = attendant
            .variables
            .keys()
            .filter(|name| !secrets.contains(name.as_str()))
            .find(is_changed)
        {
            bail!("`{name}` cannot change while a run is under way; only secrets are given again");
        }
        let how = Resuming { device: self.serial.device.as_deref(), anyway: self.anyway };
        attendant.go_on(&run_id, &plan.workflow, how).await
    }
}

fn latest_unfinished(host: &Host) -> Result<String> {
    match host.runs(&RunFilter::default().unfinished().limit(1))?.pop() {
        Some(run) => Ok(run.id),
        None => {
            bail!("there is no unfinished run in {}", host.options().config.store_path.display())
        }
    }
}

async fn resume_all(context: &Context, attendant: Attendant<'_>) -> Result<Exit> {
    let mut run_ids = Vec::new();
    for run in attendant.host.runs(&RunFilter::default().unfinished())?.into_iter().rev() {
        if run.is_driven() {
            tell(inline(&format!("run {} is left to the process that drives it", run.id)));
        } else {
            run_ids.push(run.id);
        }
    }
    if run_ids.is_empty() {
        tell("there is no run to go on with");
    }
    Queue::new(attendant, &run_ids).await?.resume(context, true).await
}

/// Runs that are to be resumed one after the other.
pub(super) struct Queue<'a> {
    attendant: Attendant<'a>,
    runs: Vec<(String, Plan)>,
}

impl<'a> Queue<'a> {
    /// Refuses a `-p` that is not the secret of just one of the runs' workflows. Two apps that both
    /// ask for a `pin` must not be given the same one.
    pub(super) async fn new(attendant: Attendant<'a>, run_ids: &[String]) -> Result<Self> {
        let mut runs = Vec::new();
        for run_id in run_ids {
            runs.push((run_id.clone(), attendant.host.run_in_brief(run_id).await?.1));
        }
        for name in attendant.given_names().iter().filter(|_| !runs.is_empty()) {
            let workflows = runs.iter().map(|(_, plan)| plan).filter(|it| is_secret(it, name));
            let takers: BTreeSet<_> = workflows.map(identity).collect();
            ensure!(!takers.is_empty(), "only secrets are given again, and `{name}` is not one");
            ensure!(
                takers.len() == 1,
                "several workflows have a secret `{name}`; resume their runs one at a time"
            );
        }
        Ok(Self { attendant, runs })
    }

    /// Takes each run as far as it goes, and exits as the gravest does. In JSON the runs are a list
    /// if `as_list` says so.
    pub(super) async fn resume(mut self, context: &Context, as_list: bool) -> Result<Exit> {
        let given = self.attendant.inputs.values.clone();
        self.attendant.reporter.is_one_of_several = as_list;
        let mut gravest = Exit::Completed;
        for (run_id, plan) in &self.runs {
            if self.attendant.host.options().stop.is_raised() {
                gravest = Exit::Interrupted;
                break;
            }
            let own = given.iter().filter(|(name, _)| is_secret(plan, name));
            self.attendant.turn_to_another_run(own.cloned().collect());
            let exit = match see_through(&mut self.attendant, run_id, plan).await {
                Err(error) if as_list => {
                    tell(inline(&format!("run {run_id} cannot go on:")));
                    tell_failure(&error);
                    Exit::of_failure(&error)
                }
                outcome => outcome?,
            };
            gravest = gravest.max(exit);
        }
        if context.json && as_list {
            self.print_list().await?;
        }
        Ok(gravest)
    }

    async fn print_list(&self) -> Result<()> {
        let host = &self.attendant.host;
        let mut runs = Vec::new();
        for (run_id, _) in &self.runs {
            runs.push(host.run(run_id).await?);
        }
        print_json(&ShownRun::all(host, &runs).await?)
    }
}

async fn see_through(attendant: &mut Attendant<'_>, run_id: &str, plan: &Plan) -> Result<Exit> {
    attendant.prepare_for(plan);
    attendant.take_parameters(&plan.workflow)?;
    attendant.go_on(run_id, &plan.workflow, Resuming::default()).await
}

/// A Maestro flow's variables are given in capitals.
fn is_secret(plan: &Plan, name: &str) -> bool {
    plan.workflow.secret_names().contains(parameter_name(name).as_str())
}

/// A workflow's id and file. Two files may share an id, and an MCP client may give its own any.
fn identity(plan: &Plan) -> (&str, Option<&str>) {
    (&plan.workflow.id, plan.source.as_ref().map(|source| source.path.as_str()))
}
