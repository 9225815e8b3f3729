//! What a person tells a job: `approve`, `deny`, `answer`, `resolve` and `cancel`.

use anyhow::{Result, bail};
use clap::{ArgGroup, Args};
use serde_json::json;
use tapline_fleet::{Fleet, State};
use tapline_host::model::{Decision, Waiting};

use super::status::in_words;
use crate::commands::Context;
use crate::exit::Exit;
use crate::options::{ByFlag, DoubtFlags};
use crate::output::{inline, print, print_json, shell_word, tell};

#[derive(Args)]
pub(super) struct Cancel {
    /// The job's id
    job: String,
    #[command(flatten)]
    by: ByFlag,
}

impl Cancel {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let by = self.by.name();
        let job = Fleet::connect().await?.cancel(&self.job, &by).await?;
        if context.json { print_json(&job) } else { print(in_words(&job)) }?;
        match job.state {
            State::Cancelled => {}
            State::Queued => tell("it is being cancelled, and will not begin"),
            ended if ended.has_ended() => tell("the cancel came too late"),
            _ => {
                tell("Temporal keeps the cancel, but until the job's host has it, the job may act");
                tell(format_args!(
                    "to see how it ends: tapline fleet status {} --wait",
                    shell_word(&job.id)
                ));
                return Ok(Exit::Unavailable);
            }
        }
        Ok(Exit::Completed)
    }
}

#[derive(Args)]
pub(super) struct Decide {
    /// The job's id
    job: String,
    /// Decide only the question with this number, as `status` showed it [default: the open one]
    #[arg(long, value_name = "NUMBER")]
    question: Option<usize>,
    #[command(flatten)]
    by: ByFlag,
}

impl Decide {
    pub(super) async fn send(self, decision: Decision, context: &Context) -> Result<Exit> {
        let fleet = Fleet::connect().await?;
        let question =
            fleet.decide(&self.job, self.question, decision.clone(), &self.by.name()).await?;
        self.acknowledge(question, &decision, context)
    }

    fn acknowledge(
        &self,
        question: Waiting,
        decision: &Decision,
        context: &Context,
    ) -> Result<Exit> {
        let verb = match decision {
            Decision::Approve => "approved",
            Decision::Deny => "denied",
            Decision::Done => "done",
            Decision::NotDone => "not done",
            _ => "answered",
        };
        if context.json {
            print_json(&json!({ "id": self.job, "question": question, "decision": decision }))?;
        } else {
            let subject = question.call.map_or(question.message, |call| call.to_string());
            print(inline(&format!("{verb}: {subject}")))?;
        }
        Ok(Exit::Completed)
    }
}

#[derive(Args)]
pub(super) struct Deny {
    #[command(flatten)]
    decide: Decide,
    /// Why, for the record and the job's result
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Deny {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let Self { decide, reason } = self;
        let Some(reason) = reason else { return decide.send(Decision::Deny, context).await };
        let fleet = Fleet::connect().await?;
        let question = fleet.deny(&decide.job, decide.question, &decide.by.name(), &reason).await?;
        decide.acknowledge(question, &Decision::Deny, context)
    }
}

#[derive(Args)]
pub(super) struct Answer {
    #[command(flatten)]
    decide: Decide,
    /// The answer. Temporal keeps it, so a secret one is refused
    #[arg(allow_hyphen_values = true)]
    value: String,
}

impl Answer {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        self.decide.send(Decision::Answer(self.value), context).await
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("verdict").args(["done", "not_done"]).required(true)))]
pub(super) struct Resolve {
    #[command(flatten)]
    decide: Decide,
    #[command(flatten)]
    doubt: DoubtFlags,
}

impl Resolve {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let Some(decision) = self.doubt.decision() else { bail!("give --done or --not-done") };
        self.decide.send(decision, context).await
    }
}
