//! `fleet submit`.

mod rows;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::{Value, json};
use tapline_fleet::{Fleet, FleetError, Job, Submitted};
use tapline_host::maestro::parameter_name;
use tapline_host::model::{Plan, Variables};
use tapline_host::runner::Start;
use tapline_host::{Host, HostError, Inputs, Row, parameters, read_file, schema};

use self::rows::RowJobs;
use super::status::show_at_rest;
use crate::commands::Context;
use crate::commands::load::load;
use crate::exit::Exit;
use crate::options::ParameterFlags;
use crate::output::{note, print, print_json, shell_word};
use crate::row_flags::RowFlags;

#[derive(Args)]
#[command(mut_arg("params", |flag| {
    flag.help("A parameter's value. Secrets come from the worker's `TAPLINE_PARAM_<NAME>`")
}))]
pub(super) struct Submit {
    /// The workflow
    file: PathBuf,
    #[command(flatten)]
    parameters: ParameterFlags,
    /// Give it only to workers that have this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// The job's id, or the start of each row's. An id that is taken makes no new job [default: a fresh one]
    #[arg(long)]
    id: Option<String>,
    /// Wait until it ends or needs a person, and exit as `run` would
    #[arg(long)]
    wait: bool,
    /// Print the job's JSON instead, for a schedule or another language's client
    #[arg(long, conflicts_with_all = ["id", "wait", "rows"])]
    print: bool,
    /// `strict` or a policy file, on top of the worker's policy
    #[arg(long, value_name = "NAME|FILE")]
    policy: Option<PathBuf>,
    /// Where skills are [default: skills/ beside the workflow]
    #[arg(long, value_name = "DIR")]
    skills: Option<PathBuf>,
    /// Submit the rows even if they were submitted or done before. An id that is taken still makes no new job
    #[arg(long, requires = "rows")]
    new: bool,
    #[command(flatten)]
    rows: RowFlags,
}

impl Submit {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host().with(|options| options.skills.clone_from(&self.skills));
        let mut inputs = self.parameters.inputs()?;
        inputs.has_rows = self.rows.path().is_some();
        let plan = load(&host, &self.file, &inputs)?;
        let mut job = Job::new(&plan)?;
        job = self.label.iter().fold(job, Job::label);
        job = self.policy.as_deref().map(policy).transpose()?.into_iter().fold(job, Job::policy);
        let given = Self::given(&plan, &inputs)?;
        let id = self.id.clone().unwrap_or_else(Start::new_id);
        Fleet::check_id(&id)?;

        let Some(rows) = self.rows.read(&plan.workflow, &given)? else {
            return self.one(context, &host, &id, &job.parameters(given)).await;
        };
        let job_of = |row: Row<'_>| {
            job.clone().parameters(given.clone().into_iter().chain(row.variables()).collect())
        };
        let has_own_policy = self.policy.as_deref().is_some_and(|it| it != Path::new("default"));
        let is_guarded = has_own_policy || host.may_have_guarded_actions(&plan);
        let submission = if is_guarded { Some(host.open_submission(&plan, &id)?) } else { None };
        let jobs = RowJobs { asked: &self, host: &host, prefix: &id, rows: &rows, submission };
        jobs.submit(context, job_of).await
    }

    /// The values of `-p`. This machine's own secrets are left behind.
    fn given(plan: &Plan, inputs: &Inputs) -> Result<Variables> {
        let secrets = plan.workflow.secret_names();
        let mut typed = inputs.values.iter().map(|(name, _)| parameter_name(name));
        if let Some(name) = typed.find(|name| secrets.contains(name.as_str())) {
            bail!(FleetError::Secret(name));
        }
        let mut variables = parameters(&plan.workflow, inputs.values_for(plan))?;
        variables.retain(|name, _| !secrets.contains(name.as_str()));
        Ok(variables)
    }

    async fn one(&self, context: &Context, host: &Host, id: &str, job: &Job) -> Result<Exit> {
        // A faulty job is named as such, even while the server is away.
        job.check(host)?;
        if self.print {
            return print_json(job).map(|()| Exit::Completed);
        }
        let fleet = Fleet::connect().await?;
        // A submission that seems to have failed may have arrived.
        let submitted = fleet.submit(host, id, job).await.inspect_err(|_| advise_retry(id))?;
        if submitted == Submitted::Before {
            note(&format!("there is already a job {id}, and it is left as it is"));
        }
        if self.wait {
            return show_at_rest(context, &fleet, id).await;
        } else if context.json {
            print_json(&json!({ "id": id, "new": submitted == Submitted::New }))?;
        } else {
            print(id)?;
        }
        Ok(Exit::Completed)
    }
}

/// A preset's name, or a file's content: the worker never opens a file that a job names.
fn policy(name: &Path) -> Result<Value, HostError> {
    match name.to_str() {
        Some(preset @ ("default" | "strict")) => Ok(preset.into()),
        _ => Ok(schema::parse_json(&name.display().to_string(), &read_file(name)?)?),
    }
}

fn advise_retry(id: &str) {
    note(&format!("to submit this again without making a job twice, use --id {}", shell_word(id)));
}
