//! What a person tells a run: `approve`, `deny`, `answer`, `resolve` and `cancel`.

use anyhow::Result;
use clap::{ArgGroup, Args};
use tapline_host::model::{Decision, Run, RunStatus};
use tapline_host::{Host, HostError, runner};

use super::Context;
use super::attend::{Attendant, Resuming};
use super::next_move::next_move;
use super::resume::Queue;
use crate::exit::Exit;
use crate::options::{ByFlag, DoubtFlags, NotifyFlag, ParameterFlags, PersonFlags};
use crate::output::{inline, print, print_json, tell};
use crate::shown::ShownRun;
use crate::summary;

#[derive(Args)]
pub(crate) struct Decide {
    /// The run, or the start of its id
    run: String,
    #[command(flatten)]
    by: ByFlag,
}

impl Decide {
    async fn record(
        self,
        decision: Decision,
        reason: &str,
        flags: &DecisionFlags,
        context: &Context,
    ) -> Result<Exit> {
        let question = (context.host().run_named(&self.run)?, flags.question);
        let verdict = Verdict { decision, by: &self.by.name(), reason };
        flags.decide(&verdict, &[question], ParameterFlags::default(), context).await
    }

    pub(crate) async fn cancel(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        let run = host.cancel(&host.run_named(&self.run)?, &self.by.name()).await?;
        let how = if run.status == RunStatus::Cancelled { "is" } else { "had already" };
        let in_words = inline(&format!("run {} {how} {}", run.id, run.status));
        ShownRun::new(&host, &run).await?.print(context, &in_words)?;
        Ok(Exit::Completed)
    }
}

/// A run's id, with the number of the question that is meant, if it is known.
pub(super) type Question = (String, Option<usize>);

/// What a person has decided.
pub(super) struct Verdict<'a> {
    pub(super) decision: Decision,
    pub(super) by: &'a str,
    /// Why a call is denied.
    pub(super) reason: &'a str,
}

impl Verdict<'_> {
    async fn record(&self, host: &Host, (run_id, number): &Question) -> Result<Run, HostError> {
        let (decision, by, reason) = (self.decision.clone(), self.by, self.reason);
        match *number {
            Some(question) => {
                host.answer(run_id, runner::Answer { question, decision, by, reason }).await
            }
            None if decision == Decision::Deny => host.deny(run_id, by, reason).await,
            None => host.decide(run_id, decision, by).await,
        }
    }
}

/// Which question a decision is for, and what follows it.
#[derive(Args)]
pub(crate) struct DecisionFlags {
    /// Decide only while the run's question with this number is open, and never a later one
    #[arg(long, value_name = "N")]
    pub(super) question: Option<usize>,
    /// Go on with the run at once
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    notify: NotifyFlag,
}

impl DecisionFlags {
    /// Records `verdict` for each question, and then resumes the runs or says how to.
    pub(super) async fn decide(
        &self,
        verdict: &Verdict<'_>,
        questions: &[Question],
        secrets: ParameterFlags,
        context: &Context,
    ) -> Result<Exit> {
        let host = context.host();
        let are_several = questions.len() > 1;
        // A slip in the flags is found before anything is decided.
        let queue = if self.resume {
            let flags = PersonFlags::with(secrets, self.notify.clone());
            let attendant = Attendant::new(context, &flags)?;
            attendant.host.check_webhook()?;
            let run_ids: Vec<_> = questions.iter().map(|(run_id, _)| run_id.clone()).collect();
            Some(Queue::new(attendant, &run_ids).await?)
        } else {
            None
        };

        let mut runs = Vec::new();
        for question in questions {
            let run = verdict.record(&host, question).await?;
            let what = run.events.last().map_or("", |event| &event.detail);
            let line =
                if are_several { format!("run {}: {what}", run.id) } else { what.to_owned() };
            if !context.json {
                print(inline(&line))?;
            }
            runs.push(run);
        }

        if let Some(queue) = queue {
            return queue.resume(context, are_several).await;
        }
        match runs.as_slice() {
            [run] if context.json => print_json(run)?,
            _ if context.json => print_json(&runs)?,
            _ => {}
        }
        runs.iter().filter_map(|run| next_move(context, run, "")).for_each(tell);
        Ok(Exit::Completed)
    }
}

#[derive(Args)]
pub(crate) struct Deny {
    #[command(flatten)]
    decide: Decide,
    /// Why, for the record and a batch's results
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    flags: DecisionFlags,
}

impl Deny {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let reason = self.reason.unwrap_or_default();
        self.decide.record(Decision::Deny, &reason, &self.flags, context).await
    }
}

#[derive(Args)]
pub(crate) struct Answer {
    #[command(flatten)]
    decide: Decide,
    /// The answer. A secret one cannot be stored, so the run then goes on at once
    #[arg(allow_hyphen_values = true)]
    value: String,
    #[command(flatten)]
    flags: DecisionFlags,
}

impl Answer {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        let (run, plan) = host.run_in_brief(&host.run_named(&self.decide.run)?).await?;
        if let Some(number) = self.flags.question {
            runner::Answer::check_is_open(&run, number).map_err(HostError::from)?;
        }
        let Some(name) = run.waiting.and_then(|waiting| waiting.secret) else {
            return self
                .decide
                .record(Decision::Answer(self.value), "", &self.flags, context)
                .await;
        };
        let flags = PersonFlags::with(ParameterFlags::default(), self.flags.notify);
        let mut attendant = Attendant::new(context, &flags)?;
        attendant.prepare_for(&plan);
        attendant.take_parameters(&plan.workflow)?;
        attendant.variables.insert(name, self.value.into());
        attendant.go_on(&run.id, &plan.workflow, Resuming::default()).await
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("verdict").args(["done", "not_done"])))]
#[command(mut_arg("resume", |flag| flag.requires("verdict")))]
pub(crate) struct Resolve {
    #[command(flatten)]
    decide: Decide,
    #[command(flatten)]
    doubt: DoubtFlags,
    #[command(flatten)]
    flags: DecisionFlags,
}

impl Resolve {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        match self.doubt.decision() {
            Some(decision) => self.decide.record(decision, "", &self.flags, context).await,
            None => self.show_doubt(context).await,
        }
    }

    /// With no verdict yet, shows what there is to judge by.
    async fn show_doubt(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        let run = host.run_with_present_screen(&host.run_named(&self.decide.run)?).await?;
        if context.json {
            print_json(&run)?;
        } else if let Some(waiting) = &run.waiting {
            print(summary::question(waiting))?;
        }
        next_move(context, &run, "").into_iter().for_each(tell);
        Ok(Exit::Waiting)
    }
}
