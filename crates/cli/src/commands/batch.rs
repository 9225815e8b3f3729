//! `tapline batch`: one run for each row of a file, or for each phone.

mod ending;
mod meter;
pub(super) mod preview;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use tapline_host::batch::{Batch, Cause, Request};
use tapline_host::maestro::parameter_name;
use tapline_host::model::{Definition, Variables, Workflow};
use tapline_host::{Host, HostError, Inputs, check_results_name, missing_secrets, parameters};

use self::meter::Meter;
use super::Context;
use super::attend::Attendant;
use super::load::load_one_of_several;
use crate::exit::{Exit, tell_error};
use crate::options::PersonFlags;
use crate::output::{BOLD, styled, tell};
use crate::person;
use crate::row_flags::RowFlags;

#[derive(Args)]
pub(crate) struct RunBatch {
    /// The workflow. Without --rows it runs once on each phone
    file: PathBuf,
    /// A phone to use, or `all`; repeat it for more [default: ANDROID_SERIAL, else the only phone]
    #[arg(short, long = "device", value_name = "DEVICE")]
    devices: Vec<String>,
    /// Write each row with its status, error and saved variables, as .csv, .json or .xlsx
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A workflow to run on each phone first, and again after a failed row
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,
    /// Run failed rows again, unless they were denied, or an irreversible or approval-marked action was delivered
    #[arg(long)]
    retry_failed: bool,
    /// Start over: run every row again, finished or not, even if another file has just had it
    #[arg(long, conflicts_with = "retry_failed")]
    new: bool,
    /// Check every row and show what would run, without touching a phone or writing a file
    #[arg(long, requires = "rows", conflicts_with = "events")]
    dry_run: bool,
    /// Run only the file's first N rows
    #[arg(long, value_name = "N", requires = "rows")]
    limit: Option<NonZeroUsize>,
    /// Stop a phone once N successive rows have failed at the same step; 0 never does
    #[arg(long, value_name = "N", default_value_t = Request::MAX_FAILURES)]
    max_failures: u32,
    #[command(flatten)]
    flags: PersonFlags,
    #[command(flatten)]
    rows: RowFlags,
}

/// What the commands that go on with a batch must be given again.
struct Given {
    /// The secrets of the workflow and of the setup, from `-p`, the environment and prompts.
    secrets: Variables,
    /// The values as they were written, and how a flow takes them.
    inputs: Inputs,
    workflow: Workflow,
}

impl RunBatch {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        context.check_outputs(
            &[("--out", self.out.as_deref()), ("--junit", self.flags.junit.as_deref())],
            &[
                ("the rows file", self.rows.path()),
                ("the workflow", Some(&self.file)),
                ("the setup", self.setup.as_deref()),
                ("the policy", self.flags.policy()),
            ],
        )?;
        self.out.as_deref().map(check_results_name).transpose()?;
        if self.dry_run {
            return self.show_plan(context).await;
        }
        let mut attendant = Attendant::with_files(context, &self.flags, Some(&self.file), None)?;
        let meter = Arc::new(Meter::new(self.rows.path().is_some()));
        let (of_runs, of_batch) = (meter.clone(), meter.clone());
        let host = attendant.host.with(|options| {
            options.listener = Some(Arc::new(move |notice| of_runs.show_run(notice)));
        });

        let (request, given) = self.request(&host).await?;
        let mut batch = host.open_batch(request.listener(move |it| of_batch.show(it))).await?;
        // A results file that cannot be written is better found now than after the last row.
        if let Some(out) = self.out.as_ref().filter(|out| out.is_file() || !out.exists()) {
            batch.write_unfinished_results(out)?;
        }
        loop {
            meter.start(batch.counts(), batch.past_limit());
            let ran = batch.run().await;
            meter.stop();
            ran?;
            if !put_questions(&batch, &mut attendant, &given.secrets).await? {
                break;
            }
        }

        let written = self.write_outputs(&batch).await.inspect_err(tell_error);
        let is_stopped = host.options().stop.is_raised();
        let exit = ending::conclude(&self, &batch, context, &given, is_stopped)?;
        if written.is_ok() {
            return Ok(exit);
        }
        // Given again, this command would only write the files, since a file's rows stay done.
        if self.rows.path().is_some() && !self.new {
            return Ok(exit.max(Exit::Usage));
        }
        let run_ids = batch.outcomes().filter_map(|outcome| outcome.ok()?.run_id);
        Ok(exit.without_output(&host, run_ids).await)
    }

    async fn show_plan(&self, context: &Context) -> Result<Exit> {
        let mut options = context.options();
        self.flags.apply(&mut options)?;
        let host = Host::new(options);
        let (request, _) = self.request(&host).await?;
        preview::show(&host.preview_batch(request)?, context)?;
        Ok(Exit::Completed)
    }

    /// What was asked for, and the values in it. Secrets are asked for last, once all is in order.
    async fn request(&self, host: &Host) -> Result<(Request, Given)> {
        let mut inputs = self.flags.parameters.inputs()?;
        let setup =
            self.setup.as_ref().map(|file| load_one_of_several(host, file, &inputs)).transpose()?;
        inputs.has_rows = self.rows.path().is_some();
        let plan = load_one_of_several(host, &self.file, &inputs)?;
        inputs.check_secret_names(setup.iter().chain([&plan]))?;
        let given = inputs.values_for(&plan);
        let takes = |workflow: &Definition, name: &str| {
            workflow.parameter(name).is_some() || workflow.secret_names().contains(name)
        };
        let is_for_setup = |name: &str| {
            setup.as_ref().is_some_and(|it| takes(&it.workflow, &parameter_name(name)))
        };
        // A name that neither takes is refused by the workflow, with its suggestion.
        let own =
            given.iter().filter(|(name, _)| takes(&plan.workflow, name) || !is_for_setup(name));
        let mut variables = parameters(&plan.workflow, own.cloned())?;
        let rows = self.rows.read(&plan.workflow, &variables)?;

        let mut secrets = Variables::new();
        self.gather_secrets(host, &plan.workflow, &mut variables, &mut secrets).await;
        let workflow = plan.workflow.clone();
        let mut request = Request::new(plan, variables)
            .phones(&self.devices)
            .retry_failed(self.retry_failed)
            .start_over(self.new)
            .limit(self.limit.map(NonZeroUsize::get))
            .max_failures(self.max_failures);
        if let Some(plan) = &setup {
            let mut variables = parameters(&plan.workflow, inputs.declared_by(&plan.workflow))?;
            self.gather_secrets(host, &plan.workflow, &mut variables, &mut secrets).await;
            request = request.setup(plan.clone(), variables);
        }
        Ok((rows.into_iter().fold(request, Request::rows), Given { secrets, inputs, workflow }))
    }

    async fn write_outputs(&self, batch: &Batch) -> Result<(), HostError> {
        let results = self.out.iter().try_for_each(|path| batch.write_results(path));
        if let Some(path) = &self.flags.junit {
            batch.write_junit(path).await?;
        }
        results
    }

    /// Completes `variables` from `secrets` or a prompt, and adds their secrets to those.
    async fn gather_secrets(
        &self,
        host: &Host,
        workflow: &Definition,
        variables: &mut Variables,
        secrets: &mut Variables,
    ) {
        for name in missing_secrets(workflow, variables) {
            let value = match secrets.get(&name) {
                Some(known) => Some(known.clone()),
                None if self.dry_run => None,
                None => person::ask_secret(&name, &host.options().stop).await.map(Into::into),
            };
            variables.extend(value.map(|value| (name, value)));
        }
        let given =
            workflow.secret_names().into_iter().filter_map(|it| variables.get_key_value(it));
        secrets.extend(given.map(|(name, value)| (name.clone(), value.clone())));
    }
}

/// Lets a person at the terminal see the waiting runs through, and tells whether any has ended.
async fn put_questions(
    batch: &Batch,
    attendant: &mut Attendant<'_>,
    secrets: &Variables,
) -> Result<bool> {
    let mut has_ended = false;
    for hold in batch.holds().filter(|hold| matches!(hold.cause, Cause::Waiting)) {
        let is_stopped = attendant.host.options().stop.is_raised();
        if let Some(run) = hold.run.clone().filter(|_| person::is_present() && !is_stopped) {
            tell(styled(BOLD, meter::subject(hold.row, &hold.device)));
            // A secret answer is for one run only.
            attendant.variables.clone_from(secrets);
            let run_id = run.id.clone();
            has_ended |= attendant.attend(Ok(run), Some(&run_id)).await?.run.status.has_ended();
        }
    }
    Ok(has_ended)
}
