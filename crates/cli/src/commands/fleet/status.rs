//! `fleet status`, and jobs in words.

use anyhow::Result;
use clap::Args;
use tapline_fleet::{Fleet, State, Status};
use tapline_host::model::{WaitReason, template};

use crate::commands::Context;
use crate::exit::Exit;
use crate::output::{
    BAD, GOOD, WARY, inline, multiline, print, print_json, shell_word, styled, table, tell,
};
use crate::summary;

#[derive(Args)]
pub(super) struct Show {
    /// The job's id [default: list jobs, the open ones first]
    job: Option<String>,
    /// Wait until it ends or needs a person, and exit as `run` would
    #[arg(long, requires = "job")]
    wait: bool,
    /// The most jobs to list
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "job")]
    limit: usize,
}

impl Show {
    pub(super) async fn execute(self, context: &Context) -> Result<Exit> {
        let fleet = Fleet::connect().await?;
        match self.job {
            None => list(context, &fleet.jobs(self.limit).await?)?,
            Some(id) if self.wait => return show_at_rest(context, &fleet, &id).await,
            Some(id) => _ = show(context, &fleet.status(&id).await?)?,
        }
        Ok(Exit::Completed)
    }
}

pub(super) async fn show_at_rest(context: &Context, fleet: &Fleet, id: &str) -> Result<Exit> {
    follow(fleet, &[id]).await?.iter().try_fold(Exit::Completed, |_, job| show(context, job))
}

/// Waits until the jobs end or need a person, telling of each change.
pub(super) async fn follow(fleet: &Fleet, ids: &[&str]) -> Result<Vec<Status>> {
    let mut told = String::new();
    let jobs = fleet.wait(ids, |reading| {
        let news = reading.map_or_else(|error| inline(&error.to_string()), in_words);
        if news != told {
            tell(&news);
            told = news;
        }
    });
    Ok(jobs.await?)
}

/// Prints one job, and gives the code with which a run in its state exits.
fn show(context: &Context, job: &Status) -> Result<Exit> {
    if context.json {
        print_json(job)?;
    } else {
        let question = job.waiting.as_deref().map(summary::question);
        print([in_words(job)].into_iter().chain(question).collect::<Vec<_>>().join("\n"))?;
    }
    next_move(job).into_iter().for_each(tell);
    Ok(exit_of(job))
}

pub(super) fn list(context: &Context, jobs: &[Status]) -> Result<()> {
    if context.json {
        return print_json(&jobs);
    } else if jobs.is_empty() {
        return print("there are no jobs");
    }
    let row = |job: &Status| {
        let reason = job.reason.as_deref().and_then(|reason| reason.lines().next());
        [
            job.id.clone(),
            state(job),
            job.host.clone().unwrap_or_default(),
            job.device.clone().unwrap_or_default(),
            job.created_at.map(summary::local_time).unwrap_or_default(),
            reason.unwrap_or_default().to_owned(),
        ]
    };
    print(table(["JOB", "STATUS", "HOST", "PHONE", "SUBMITTED", "REASON"], jobs.iter().map(row)))
}

pub(super) fn exit_of(job: &Status) -> Exit {
    match job.state {
        State::Completed => Exit::Completed,
        State::Waiting => Exit::Waiting,
        _ => Exit::Failed,
    }
}

fn state(job: &Status) -> String {
    let need = job.waiting.as_ref().map(|waiting| format!(" ({})", waiting.reason));
    let silence = if job.host_silent { ", host silent" } else { "" };
    format!("{}{}{silence}", job.state, need.unwrap_or_default())
}

pub(super) fn in_words(job: &Status) -> String {
    let style = match job.state {
        State::Completed => GOOD,
        State::Failed | State::Cancelled => BAD,
        _ => WARY,
    };
    let place = job.device.as_ref().zip(job.host.as_ref());
    let place = place.map(|(phone, host)| format!(", on {phone} at {host}")).unwrap_or_default();
    let mut lines = vec![format!(
        "{}: {}",
        styled(style, state(job)),
        inline(&format!("job {}{place}", job.id))
    )];
    if job.host_silent {
        lines.push("it stays with its phone: start that host's worker, or cancel the job".into());
    }
    lines.extend(job.reason.as_deref().map(multiline));
    for (name, value) in &job.variables {
        lines.push(inline(&format!("  {name} = {}", template::as_text(value))));
    }
    for name in &job.omitted {
        lines.push(inline(&format!("  {name} is too large to send; its host's store has it")));
    }
    lines.join("\n")
}

/// The commands that take a waiting job further. The last line is one of them.
fn next_move(job: &Status) -> Option<String> {
    let waiting = job.waiting.as_ref()?;
    let command = |verb| {
        format!("tapline fleet {verb} {} --question {}", shell_word(&job.id), waiting.number)
    };
    Some(match waiting.reason {
        WaitReason::Input if waiting.secret.is_some() => {
            let run = shell_word(job.run.as_deref()?);
            format!("the answer is a secret, so give it on the job's host: tapline resume {run}")
        }
        WaitReason::Input => format!("to go on: {} VALUE", command("answer")),
        WaitReason::Approval => {
            format!("to refuse: {}\nto go on: {}", command("deny"), command("approve"))
        }
        _ => {
            let resolve = command("resolve");
            format!("if it did not happen: {resolve} --not-done\nif it happened: {resolve} --done")
        }
    })
}
