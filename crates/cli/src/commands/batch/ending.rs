//! Saying how a batch stands, and how to go on with it.

use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use tapline_host::HostError;
use tapline_host::batch::{Batch, Cause, Counts, Failures, Hold};
use tapline_host::maestro::parameter_name;
use tapline_host::model::{StoreError, WaitReason, Waiting};
use tapline_host::runner::RunError;

use super::meter::{hold_line, tally};
use super::{Given, RunBatch};
use crate::commands::next_move::answers;
use crate::commands::{Context, same_command};
use crate::exit::{Exit, tell_failure};
use crate::output::{count, inline, print, print_json, serialize_each, shell_word, tell};
use crate::summary;

const ROWS_LISTED: usize = 100;

#[derive(Serialize)]
struct Document<'a> {
    counts: Counts,
    holds: Vec<Value>,
    not_retried: &'a [u32],
    #[serde(serialize_with = "outcomes")]
    rows: &'a Batch,
}

fn outcomes<S: Serializer>(batch: &&Batch, serializer: S) -> Result<S::Ok, S::Error> {
    serialize_each(batch.outcomes(), serializer)
}

fn hold_as_json(hold: &Hold) -> Value {
    let run = hold.run.as_ref();
    let (cause, error) = match &hold.cause {
        Cause::Error(error) => ("error", Some(error.to_string())),
        Cause::SetupFailed => ("setup_failed", run.and_then(|run| run.error.clone())),
        Cause::RowsFailed { step_id, rows, .. } => {
            ("rows_failed", Some(format!("{rows} in a row failed at step `{step_id}`")))
        }
        Cause::NotGiven => ("not_given", None),
        _ => ("waiting", None),
    };
    json!({
        "device": hold.device, "row": hold.row, "run_id": run.map(|run| &run.id), "cause": cause,
        "error": error, "waiting": run.map(|run| &run.waiting),
    })
}

pub(super) fn conclude(
    asked: &RunBatch,
    batch: &Batch,
    context: &Context,
    given: &Given,
    is_stopped: bool,
) -> Result<Exit> {
    let counts = batch.counts();
    let has_rows = asked.rows.path().is_some();
    let noun = if has_rows { "row" } else { "phone" };
    // The rows have run, so the exit code must tell of them, and not of a full disk.
    print_result(asked, batch, noun, context).inspect_err(tell_failure).ok();

    let failures = batch.failures()?;
    tell_what_is_not_retried(&failures, noun);
    // These have long scrolled away, if they were ever shown.
    let left = counts.left() - batch.past_limit();
    for hold in batch.holds().filter(|hold| left > 0 || is_waiting(hold)) {
        tell(hold_line(hold, has_rows));
        advise(hold, context);
    }

    if has_rows && left > 1 && batch.holds().any(waits_for_row_approval) {
        tell(format_args!(
            "to approve all rows at once: {}",
            approval_command(asked, context, given)
        ));
    }

    let again = same_command(asked, batch, given);
    if left == 0 {
        if batch.past_limit() > 0 {
            tell(format_args!(
                "--limit has left out {}; raise it or drop it",
                count(batch.past_limit(), "row")
            ));
        }
        if failures.retriable > 0 {
            let flag = if asked.retry_failed { "" } else { " --retry-failed" };
            let which = if failures.retriable < counts.failed { "other failed" } else { "failed" };
            tell(format_args!("to run the {which} {noun}s again: {again}{flag}"));
        }
        return Ok(if counts.failed + counts.cancelled == 0 {
            Exit::Completed
        } else {
            Exit::Failed
        });
    }
    tell(format_args!("to go on: {again}"));
    Ok(if is_stopped { Exit::Interrupted } else { exit_of_gravest_hold(batch) })
}

fn print_result(asked: &RunBatch, batch: &Batch, noun: &str, context: &Context) -> Result<()> {
    let counts = batch.counts();
    if context.json {
        let holds = batch.holds().map(hold_as_json).collect();
        let not_retried = batch.not_retried();
        return print_json(&Document { counts, holds, not_retried, rows: batch });
    }
    let line = format!("{}: {}", count(counts.total, noun), tally(counts));
    if asked.flags.events {
        tell(line);
        return Ok(());
    }
    print(line)
}

/// A phone that holds no unfinished run matters only if no other does.
fn exit_of_gravest_hold(batch: &Batch) -> Exit {
    let has_unfinished_run = |hold: &Hold| hold.run.iter().any(|run| !run.status.has_ended());
    let weights = batch.holds().map(|hold| (has_unfinished_run(hold), exit_of(hold)));
    weights.max().map_or(Exit::Unavailable, |(_, exit)| exit)
}

fn tell_what_is_not_retried(Failures { denied, half_done, .. }: &Failures, noun: &str) {
    for (row, denial) in denied.iter().take(ROWS_LISTED) {
        tell(inline(&format!("{noun} {row} is never retried, because it was {denial}")));
    }
    if denied.len() > ROWS_LISTED {
        tell(format_args!("more {noun}s were denied; --out lists them"));
    }
    if !half_done.is_empty() {
        let listed = half_done.iter().take(ROWS_LISTED).map(|row| format!("{noun} {row}"));
        tell(format_args!(
            "not retried, because an irreversible or approval-marked action was delivered: {}{}\n\
             look at the app, then finish each with `tapline retry RUN`, adding --file if you have \
             corrected the workflow; --out lists the runs",
            listed.collect::<Vec<_>>().join(", "),
            if half_done.len() > ROWS_LISTED { ", ..." } else { "" }
        ));
    }
}

fn open_question(hold: &Hold) -> Option<&Waiting> {
    hold.run.as_ref()?.open_question()
}

fn is_waiting(hold: &Hold) -> bool {
    open_question(hold).is_some()
}

fn waits_for_row_approval(hold: &Hold) -> bool {
    hold.row.is_some() && open_question(hold).is_some_and(|it| it.reason == WaitReason::Approval)
}

fn approval_command(asked: &RunBatch, context: &Context, given: &Given) -> String {
    let Given { inputs, workflow, .. } = given;
    let path_word = |path: &Path| shell_word(&path.to_string_lossy());
    let mut words = vec!["approve".to_owned(), path_word(&asked.file)];
    words.extend(asked.rows.words());
    words.extend(asked.limit.map(|limit| format!("--limit {limit}")));
    words.extend(asked.flags.skills().map(|folder| format!("--skills {}", path_word(folder))));
    for (name, value) in inputs.declared_by(workflow) {
        if workflow.parameter(&name).is_some_and(|parameter| !parameter.secret) {
            words.push(format!("-p {name}={}", shell_word(&value)));
        }
    }
    // These decide what workflow a flow becomes, and an approval is for just that one.
    for name in &inputs.secrets {
        if workflow.secret_names().contains(parameter_name(name).as_str()) {
            words.push(format!("--secret {}", shell_word(name)));
        }
    }
    if inputs.strict {
        words.push("--strict".to_owned());
    }
    context.command_on_store(&words.join(" "))
}

fn exit_of(hold: &Hold) -> Exit {
    match &hold.cause {
        Cause::Error(error) => Exit::of_error(error),
        Cause::SetupFailed | Cause::RowsFailed { .. } => Exit::Failed,
        _ if is_waiting(hold) => Exit::Waiting,
        _ => Exit::Unavailable,
    }
}

/// Says what a person must do before the batch can get past `hold`.
fn advise(hold: &Hold, context: &Context) {
    let Some(run) = &hold.run else { return };
    let resume = context.command("resume", &run.id);
    if let Cause::Error(HostError::Run(RunError::Store(StoreError::PhoneUsedSince { .. }))) =
        hold.cause
    {
        let cancel = context.command("cancel", &run.id);
        tell(format_args!(
            "  look at the phone, then: {resume} --anyway\n  or give it up: {cancel}"
        ));
    } else if let Some(waiting) = run.open_question() {
        tell(summary::question(waiting));
        // The batch resumes it, with the secrets that `resume` would need again.
        for (case, command) in answers(context, &run.id, waiting) {
            tell(format_args!("  {}: {command}", case.unwrap_or("first")));
        }
    }
}

/// This process's command line, without `--new` and secrets, and with the phones that it lacks.
fn same_command(asked: &RunBatch, batch: &Batch, given: &Given) -> String {
    // A value that `--secret` names is a secret even if no workflow reads it.
    let mut secrets = given.inputs.secret_values();
    secrets.extend(given.secrets.clone());
    let mut words = same_command::words(&secrets);
    words.retain(|word| !asked.new || word != "--new");
    for hold in batch.holds().filter(|hold| matches!(hold.cause, Cause::NotGiven)) {
        words.push(format!("-d {}", shell_word(&hold.device)));
    }
    format!("tapline {}", words.join(" "))
}
