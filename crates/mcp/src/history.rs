//! The tools that read stored runs.

use serde_json::{Value, json};
use tapline_host::model::{Run, StepResult, WaitReason, Waiting};
use tapline_host::shell_word;
use tapline_host::store::RunFilter;

use crate::Server;
use crate::reply::{Refusal, Reply};
use crate::running::is_agents;
use crate::tools::{ListRuns, OnRun};

const RUNS_LISTED: u8 = 20;
/// A long run shows its last results.
const MAX_RESULTS: usize = 50;

impl Server {
    pub(crate) fn list_runs(&self, asked: ListRuns) -> Result<Reply, Refusal> {
        let filter = RunFilter::default().limit(asked.limit.unwrap_or(RUNS_LISTED).into());
        let runs = self.host.runs(&if asked.unfinished { filter.unfinished() } else { filter })?;
        Ok(Reply::json(&runs.iter().map(|run| self.heading(run)).collect()))
    }

    pub(crate) async fn show_run(&self, asked: OnRun) -> Result<Reply, Refusal> {
        let run = self.host.run(&self.host.run_named(&asked.run)?).await?;
        let view = self.view(&run).await?;
        Ok(Reply { outcome_of: run.status.has_ended().then_some(run.id), ..Reply::json(&view) })
    }

    /// The id and the phone's name are left whole, since the agent must give them back.
    fn heading(&self, run: &Run) -> Value {
        let status = if run.interrupted { "interrupted" } else { run.status.name() };
        json!({
            "run": run.id, "workflow": self.grants.text(&run.definition_id), "phone": run.device,
            "status": status, "began": run.created_at,
        })
    }

    /// A run as an agent may see it, with what to do next.
    pub(crate) async fn view(&self, run: &Run) -> Result<Value, Refusal> {
        let (_, plan) = self.host.run_in_brief(&run.id).await?;
        let grants = if is_agents(&plan) {
            self.grants.for_run(&plan, &run.variables)
        } else {
            self.grants.clone()
        };
        let mut view = json!({});
        if run.status.has_failed() {
            let effects = self.host.effects(run).await?;
            let warnings = effects.warnings(&run.id);
            if !warnings.is_empty() {
                view["guarded_actions"] = warnings.iter().map(|it| grants.text(it)).collect();
            }
            if !effects.retried_by.is_empty() {
                view["retried_by"] = effects.retried_by.into();
            }
        }
        for (key, value) in self.heading(run).as_object().into_iter().flatten() {
            view[key] = value.clone();
        }
        let left_out = run.step_results.len().saturating_sub(MAX_RESULTS);
        let events: Vec<_> =
            run.events.iter().filter(|it| it.sequence >= left_out).map(|it| &it.detail).collect();
        let details = [
            ("error", json!(run.error)),
            ("results_left_out", json!(Some(left_out).filter(|count| *count > 0))),
            ("results", run.step_results.iter().skip(left_out).map(result).collect()),
            ("events", json!(events)),
            ("variables", json!(run.variables)),
            ("waiting", json!(run.waiting)),
        ];
        for (key, value) in details.iter().filter(|(_, value)| !is_blank(value)) {
            view[key] = grants.value(value);
        }
        if let Some(waiting) = run.open_question() {
            view["person_runs"] = self.commands_for(waiting, &run.id).into();
            view["next"] = "Only a person can decide. Show them the question and `person_runs`, \
                            and call resume_run once they have. The phone is held until then, \
                            unless you take the request back with withdraw_run."
                .into();
        } else if !run.status.has_ended() {
            view["next"] = "Go on with resume_run, or give it up with withdraw_run.".into();
        }
        Ok(view)
    }

    fn commands_for(&self, waiting: &Waiting, run_id: &str) -> Vec<String> {
        // The number keeps a command that is given late from deciding the run's next question.
        let command =
            |verb| format!("{} --question {}", self.command(verb, run_id), waiting.number);
        match waiting.reason {
            WaitReason::Approval => vec![command("approve"), command("deny")],
            // It is never stored, so it is asked for by the process that uses it.
            WaitReason::Input if waiting.secret.is_some() => vec![self.command("resume", run_id)],
            WaitReason::Input => vec![command("answer") + " VALUE"],
            _ => vec![command("resolve") + " --done", command("resolve") + " --not-done"],
        }
    }

    /// The command line that applies `verb` to a run, from any folder.
    pub(crate) fn command(&self, verb: &str, run_id: &str) -> String {
        let store = &self.host.options().config.store_path;
        let store = std::path::absolute(store).unwrap_or_else(|_| store.clone());
        let (run_id, store) = (shell_word(run_id), shell_word(&store.to_string_lossy()));
        format!("tapline {verb} {run_id} --store {store}")
    }
}

fn result(result: &StepResult) -> Value {
    let mut shown =
        json!({ "step": result.step_id, "success": result.success, "detail": result.detail });
    if let Some(value) = &result.value {
        shown["value"] = value.clone();
    }
    if !result.success {
        shown["reached_phone"] = result.delivered().into();
    }
    shown
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|fields| fields.is_empty())
}
