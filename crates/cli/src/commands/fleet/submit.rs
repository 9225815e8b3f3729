//! `fleet submit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use serde_json::{Value, json};
use tapline_fleet::{Fleet, FleetError, Job, Submitted};
use tapline_host::model::{Variables, Workflow};
use tapline_host::runner::Start;
use tapline_host::{Host, HostError, Row, RowOptions, Rows, parameters, read_file, schema};

use super::status::{exit_of, follow, list, show_at_rest};
use crate::commands::Context;
use crate::commands::run::load;
use crate::exit::Exit;
use crate::options::pairs;
use crate::output::{BOLD, count, inline, print, print_json, shell_word, styled, tell};

#[derive(Args)]
pub(super) struct Submit {
    /// The workflow
    file: PathBuf,
    /// A parameter's value. Secrets come from the worker's `TAPLINE_PARAM_<NAME>`
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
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
    /// Make one job of each row of this CSV file, whose header names parameters
    #[arg(long, value_name = "ROWS.csv")]
    rows: Option<PathBuf>,
    /// The column that tells rows apart [default: all of a row's cells]
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    key: Option<String>,
    /// The rows' encoding if they have no BOM, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "rows")]
    encoding: Option<String>,
}

impl Submit {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host().with(|options| options.skills.clone_from(&self.skills));
        let plan = load(&host, &self.file)?;
        let mut job = Job::new(&plan)?;
        job = self.label.iter().fold(job, Job::label);
        job = self.policy.as_deref().map(policy).transpose()?.into_iter().fold(job, Job::policy);
        let given = self.given(&plan.workflow)?;
        let id = self.id.clone().unwrap_or_else(Start::new_id);
        Fleet::check_id(&id)?;

        let Some(path) = &self.rows else {
            return self.one(context, &host, &id, &job.parameters(given)).await;
        };
        let options = RowOptions::default().key(self.key.clone()).encoding(self.encoding.clone());
        let rows = Rows::read(path, &plan.workflow, &options.shared(given.clone()))?;
        rows.remarks().iter().for_each(|remark| note(remark));
        let job_of = |row: Row<'_>| {
            job.clone().parameters(given.clone().into_iter().chain(row.variables()).collect())
        };
        self.many(context, &host, &id, &rows, job_of).await
    }

    /// The values of `-p`. This machine's own secrets are left behind.
    fn given(&self, workflow: &Workflow) -> Result<Variables> {
        let (given, secrets) = (pairs(&self.params, "-p")?, workflow.secret_names());
        if let Some((name, _)) = given.iter().find(|(name, _)| secrets.contains(name.as_str())) {
            bail!(FleetError::Secret(name.clone()));
        }
        let mut variables = parameters(workflow, given)?;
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

    async fn many(
        &self,
        context: &Context,
        host: &Host,
        prefix: &str,
        rows: &Rows,
        job_of: impl Fn(Row<'_>) -> Job,
    ) -> Result<Exit> {
        if let Some(row) = rows.get(0) {
            Fleet::check_id(&id_of(prefix, row)).and_then(|()| job_of(row).check(host))?;
        }
        let fleet = Fleet::connect().await?;
        match self.id {
            Some(_) => check_same_rows(&fleet, prefix, rows).await?,
            // Said first, since the process may be killed halfway.
            None => advise_retry(prefix),
        }
        let mut sent = Vec::new();
        for row in rows.iter() {
            let id = id_of(prefix, row);
            let is_new = fleet.submit(host, &id, &job_of(row)).await? == Submitted::New;
            if !self.wait && !context.json {
                print(&id)?;
            }
            sent.push((row.number(), id, is_new));
        }
        let new = sent.iter().filter(|(.., is_new)| *is_new).count();
        tell(format_args!("{}, {} submitted before", count(new, "new job"), sent.len() - new));

        if self.wait {
            let ids: Vec<_> = sent.iter().map(|(_, id, _)| id.as_str()).collect();
            let statuses = follow(&fleet, &ids).await?;
            list(context, &statuses)?;
            return Ok(statuses.iter().map(exit_of).max().unwrap_or(Exit::Completed));
        } else if context.json {
            let entry = |(row, id, is_new)| json!({ "row": row, "id": id, "new": is_new });
            print_json(&sent.into_iter().map(entry).collect::<Value>())?;
        }
        Ok(Exit::Completed)
    }
}

fn id_of(prefix: &str, row: Row<'_>) -> String {
    format!("{prefix}.{}", row.identity())
}

/// Another key or another column gives every row a new id, and so would repeat them all.
async fn check_same_rows(fleet: &Fleet, prefix: &str, rows: &Rows) -> Result<()> {
    let Some(sample) = rows.get(0).map(|row| row.identity()) else { return Ok(()) };
    let is_a_rows = |rest: &str| !rest.contains('.') && rest.find('-') == sample.find('-');
    let Some(earlier) = fleet.find(&format!("{prefix}."), is_a_rows).await? else { return Ok(()) };
    for row in rows.iter() {
        match fleet.status(&id_of(prefix, row)).await {
            Err(FleetError::UnknownJob(_)) => {}
            known => return Ok(known.map(drop)?),
        }
    }
    bail!(
        "rows were submitted under this --id before, such as job {earlier}, but none of these \
         matches one; if --key or the columns have changed, put them back, and if the rows are \
         all new, use another --id"
    )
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

fn note(text: &str) {
    tell(format_args!("{} {}", styled(BOLD, "note:"), inline(text)));
}
