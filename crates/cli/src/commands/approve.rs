//! `tapline approve`: waiting runs' calls, or all of a batch's rows in advance.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;
use tapline_host::batch::Request;
use tapline_host::model::{Decision, WaitReason};
use tapline_host::{Host, parameters};

use super::Context;
use super::batch::preview;
use super::decide::{DecisionFlags, Question, Verdict};
use super::load::load;
use crate::exit::Exit;
use crate::options::{ByFlag, ParameterFlags};
use crate::output::{count, inline, print, print_json, tell};
use crate::row_flags::RowFlags;
use crate::{person, summary};

#[derive(Args)]
#[command(mut_arg("params", |flag| {
    flag.help("With --rows, a value for every row. With --resume, a secret").requires("use")
}))]
#[command(mut_arg("question", |flag| flag.conflicts_with("rows")))]
#[command(group(ArgGroup::new("use").args(["rows", "resume"])))]
pub(crate) struct Approve {
    /// The runs, or the starts of their ids. With --rows, the batch's workflow
    #[arg(value_name = "RUN|WORKFLOW", required = true)]
    subjects: Vec<String>,
    #[command(flatten)]
    by: ByFlag,
    #[command(flatten)]
    flags: DecisionFlags,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    parameters: ParameterFlags,
    /// Where skills are [default: skills/ beside the workflow]
    #[arg(long, value_name = "DIR", requires = "rows")]
    skills: Option<PathBuf>,
    /// Approve only the file's first N rows
    #[arg(long, value_name = "N", requires = "rows")]
    limit: Option<NonZeroUsize>,
    /// Start the batch over, as `batch --new` does, and approve every row
    #[arg(long, requires = "rows")]
    new: bool,
    /// Do not ask for confirmation at a terminal
    #[arg(short, long, requires = "rows")]
    yes: bool,
    /// Take back the approvals of the rows that have not used theirs
    #[arg(long, requires = "rows", conflicts_with_all = ["new", "limit"])]
    withdraw: bool,
}

impl Approve {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        if self.rows.path().is_none() {
            return self.approve_runs(context).await;
        }
        let host = context.host().with(|options| options.skills.clone_from(&self.skills));
        let request = self.request(&host)?;
        if self.withdraw {
            host.withdraw_row_approvals(&request)?;
            if context.json {
                print_json(&json!({ "withdrawn": true }))?;
            } else {
                print("no row is approved in advance any more")?;
            }
            return Ok(Exit::Completed);
        }

        let preview = host.preview_for_approval(request)?;
        let rows = count(preview.count(), "row");
        let must_ask = person::is_present() && !self.yes && preview.count() > 0;
        ensure!(!(must_ask && context.json), "--json cannot ask for confirmation; add --yes");
        preview::show(&preview, context)?;
        if must_ask {
            let answer = person::ask(&format!("Approve {rows}? [y/N]"), &host.options().stop).await;
            if !matches!(answer.unwrap_or_default().trim().to_lowercase().as_str(), "y" | "yes") {
                tell("nothing was approved");
                return Ok(Exit::Failed);
            }
        }
        let by = self.by.name();
        preview.approve(&by).await?;
        tell(inline(&format!("{rows} approved by {by}; `tapline batch` runs them without asking")));
        Ok(Exit::Completed)
    }

    async fn approve_runs(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        let mut run_ids = Vec::new();
        for subject in &self.subjects {
            let run_id = host.run_named(subject)?;
            if !run_ids.contains(&run_id) {
                run_ids.push(run_id);
            }
        }
        let questions = match (run_ids.as_slice(), self.flags.question) {
            ([run_id], number) => vec![(run_id.clone(), number)],
            (_, None) => open_approvals(&host, run_ids).await?,
            (_, Some(_)) => bail!("--question takes one run, since each numbers its own questions"),
        };
        let by = self.by.name();
        let verdict = Verdict { decision: Decision::Approve, by: &by, reason: "" };
        self.flags.decide(&verdict, &questions, self.parameters, context).await
    }

    fn request(&self, host: &Host) -> Result<Request> {
        let [file] = self.subjects.as_slice() else { bail!("--rows takes one workflow") };
        let mut inputs = self.parameters.inputs()?;
        inputs.has_rows = true;
        let plan = load(host, Path::new(file), &inputs)?;
        let variables = parameters(&plan.workflow, inputs.values_for(&plan))?;
        let rows = self.rows.read(&plan.workflow, &variables)?;
        let request = Request::new(plan, variables)
            .limit(self.limit.map(NonZeroUsize::get))
            .start_over(self.new);
        Ok(rows.into_iter().fold(request, Request::rows))
    }
}

/// What each run asks now. All must wait for an approval, since one wrong id in a list suggests
/// that the list is not the one that was meant.
async fn open_approvals(host: &Host, run_ids: Vec<String>) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    for run_id in run_ids {
        let (run, _) = host.run_in_brief(&run_id).await?;
        let open = run.open_question();
        let Some(waiting) = open.filter(|waiting| waiting.reason == WaitReason::Approval) else {
            bail!("run {run_id} is {}, so nothing was approved", summary::status(&run));
        };
        questions.push((run_id, Some(waiting.number)));
    }
    Ok(questions)
}
