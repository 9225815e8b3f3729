//! Making a workflow of an agent's calls. They are read from the store, so they outlast the server.

use std::collections::HashSet;

use jiff::SignedDuration;
use serde_json::{Value, json};
use tapline_host::model::catalog::{ArgRole, Trait};
use tapline_host::model::{Definition, Plan, Run, Workflow, template};
use tapline_host::schema::{self, ConvertOptions};
use tapline_host::store::RunFilter;
use tapline_host::write_new_file;

use crate::notes::Note;
use crate::repeats::single_call;
use crate::reply::{Refusal, Reply};
use crate::running::is_agents;
use crate::tools::SaveWorkflow;
use crate::turns::Turn;
use crate::{Server, folder};

/// An earlier server's calls belong to another sitting if so long a pause follows them.
const PAUSE: SignedDuration = SignedDuration::from_hours(1);
/// How far back in the store calls are sought.
const MAX_RUNS: usize = 10_000;
/// A shorter text may equal one that was read by chance.
const MIN_COPIED_CHARS: usize = 3;

impl Server {
    pub(crate) async fn save_workflow(
        &self,
        asked: SaveWorkflow,
        turn: &Turn,
    ) -> Result<Reply, Refusal> {
        let skills = self.host.options().skills.as_deref();
        let path = folder::new_workflow(&self.folder, &asked.path, skills)?;
        turn.wait().await?;
        let from_run = asked.from_run.filter(|name| !name.is_empty());
        let first = from_run.map(|name| self.host.run_named(&name)).transpose()?;
        let mut runs = self.runs_to_save(first.as_deref()).await?;
        if let Some((run, _)) = runs.iter().find(|(run, _)| run.waiting.is_some()) {
            return Err(Refusal::new(format!(
                "run {} still waits, so its call would be missing",
                run.id
            )));
        }
        runs.iter().try_for_each(|(run, plan)| schema::check_exportable(run, plan))?;
        name_readings(&mut runs)?;
        keep_only_copied_values(&mut runs, &asked.task);

        let mut trace = schema::trace_of_runs(runs.iter().map(|(run, plan)| (run, plan)));
        trace.steps.retain(|traced| {
            let only_looks = traced.step.tool_call().is_some_and(|call| call.has(Trait::Surveys));
            !only_looks || traced.step.save_as.is_some()
        });
        // Its origin keeps policy as strict with a replay as it was with these calls.
        trace.steps.iter_mut().for_each(|traced| traced.requires_approval = Some(false));
        (trace.title, trace.task) = (None, self.grants.text(&asked.task));
        let mut options = ConvertOptions::default();
        options.names_after_fields = true;
        let workflow = schema::convert(&trace, &options)?;
        write_new_file(&path, schema::write(&workflow).as_bytes())?;
        if let Some((last, _)) = runs.last() {
            self.add_note(Note::Saved, &last.id)?;
        }

        let steps = workflow.steps.iter().map(|step| {
            step.tool_call().map_or_else(|| step.kind.name().to_owned(), ToString::to_string)
        });
        let reads = workflow.steps.iter().filter_map(|step| step.save_as.as_deref());
        let mut saved = self.grants.value(&json!({
            "saved": path.to_string_lossy(),
            "parameters": workflow.parameters,
            "steps": steps.collect::<Value>(),
            "reads": reads.collect::<Value>(),
        }));
        saved["from_run"] = json!(runs.first().map(|(run, _)| &run.id));
        if let Some(warning) = schema::fragility(&workflow) {
            saved["warning"] = warning.into();
        }
        Ok(Reply::json(&saved))
    }

    /// The agent's runs on the phone that it used last, oldest first, from the run `first` or else
    /// from the start of the sitting. What was done on two phones cannot be replayed on one.
    async fn runs_to_save(&self, first: Option<&str>) -> Result<Vec<(Run, Plan)>, Refusal> {
        let mut kept: Vec<(Run, Plan)> = Vec::new();
        let mut has_found_first = false;
        for run in self.host.runs(&RunFilter::default().limit(MAX_RUNS))? {
            let is_first = first == Some(&run.id);
            let next = kept.last().map(|(next, _)| next);
            if next.is_none_or(|next| next.device == run.device) {
                let (_, plan) = self.host.run_in_brief(&run.id).await?;
                let is_agents = is_agents(&plan);
                if first.is_none() && next.is_some_and(|it| self.ends_sitting(&run, is_agents, it))
                {
                    break;
                }
                if is_agents {
                    kept.push((self.host.run(&run.id).await?, plan));
                    has_found_first = is_first;
                }
            }
            if is_first {
                break;
            }
        }
        if let Some(first) = first.filter(|_| !has_found_first) {
            let why = format!("run {first} is not one of your calls on the phone last used");
            return Err(Refusal::new(why));
        }
        kept.reverse();
        Ok(kept)
    }

    /// Whether the work that `next` is part of began after `run`. All of this server's runs belong
    /// together, and so do earlier ones that lead up to them.
    fn ends_sitting(&self, run: &Run, is_agents: bool, next: &Run) -> bool {
        let is_earlier = self.first_run_at.get().is_none_or(|time| run.created_at < *time);
        let is_long_ago = next.created_at.duration_since(run.updated_at) > PAUSE;
        is_earlier && (!is_agents || is_long_ago || self.has_note(Note::Saved, &run.id))
    }
}

/// Gives each single call that read something a `save_as`, so that a replay returns its value.
fn name_readings(runs: &mut [(Run, Plan)]) -> Result<(), Refusal> {
    let mut taken = HashSet::new();
    for (_, plan) in runs.iter() {
        taken.extend(plan.workflow.parameters.iter().map(|parameter| parameter.name.clone()));
        taken.extend(plan.workflow.own_steps().filter_map(|step| step.save_as.clone()));
    }
    for (run, plan) in runs {
        let Some(stem) = name_of_reading(run, plan) else { continue };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(|it| taken.insert(it.clone()));
        let mut definition = Definition::clone(&plan.workflow);
        definition.steps.iter_mut().for_each(|step| step.save_as.clone_from(&name));
        plan.workflow = Workflow::new(definition)?;
    }
    Ok(())
}

/// A trace puts a reading's name wherever its value turns up later, so that a replay uses what it
/// has read itself. That is right for a value that the agent copied into a field, and wrong for a
/// count of 1 before a tap on the key "1", or for a value that the `task` gives.
fn keep_only_copied_values(runs: &mut [(Run, Plan)], task: &str) {
    let mut typed_later = HashSet::new();
    for (run, plan) in runs.iter_mut().rev() {
        let Some(call) = single_call(plan) else { continue };
        let is_copied = |text: &str| {
            typed_later.contains(text)
                && text.chars().count() >= MIN_COPIED_CHARS
                && !task.contains(text)
        };
        for result in &mut run.step_results {
            result.value.take_if(|value| !value.as_str().is_some_and(is_copied));
        }
        typed_later.extend(call.argument_for(ArgRole::Typed).cloned());
    }
}

fn name_of_reading(run: &Run, plan: &Plan) -> Option<String> {
    let call = single_call(plan).filter(|it| it.has(Trait::Reads) && !it.has(Trait::Surveys))?;
    let result = run.step_results.last().filter(|result| result.success)?;
    let value = template::as_text(result.value.as_ref()?);
    let made = result.own_calls().last()?;
    let selectors = made.target.iter().map(|target| &target.selector).chain([&call.args]);
    let field = selectors.filter_map(|selector| schema::field_name(selector, "", &value)).next();
    Some(field.unwrap_or_else(|| call.tool.trim_start_matches("read_").to_owned()))
}
