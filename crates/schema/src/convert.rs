//! From what was done on a phone to a workflow that does it again.

mod calls;
mod checks;
mod conditions;
mod exportable;
mod fields;
mod fragility;
mod goal;
mod notes;
mod parameters;
mod points;
mod record;
mod runs;
mod texts;

use std::collections::{BTreeSet, HashSet};

use tapline_model::REDACTED;
use tapline_model::catalog::Risk;
use tapline_model::device::text::{self, slug};
use tapline_model::{
    Definition, InvalidWorkflow, SkillScope, Step, StepKind, ToolCall, Trace, Workflow,
};

pub use self::exportable::check_exportable;
pub use self::fields::field_name;
pub use self::fragility::fragility;
use self::parameters::Parameters;
pub use self::record::record;
pub use self::runs::trace_of_runs;

/// Choices for [`convert()`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The skill to name in `skill_scope`, in place of the trace's.
    pub skill_id: Option<String>,
    /// The tools to allow, in place of the trace's. A step outside them is an error.
    pub allowed_tools: Vec<String>,
    /// Whether a value that was typed is named after its field, and not after itself.
    #[doc(hidden)]
    pub names_after_fields: bool,
}

/// Why no workflow came of a trace or a goal.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConvertError {
    /// Every call failed, or none was needed.
    #[error("there is no successful call to make a workflow of")]
    Empty,
    /// The step is no goal, or its goal was not reached.
    #[error("only a goal that was reached can be recorded")]
    NotReached,
    /// A call of this tool holds redacted text, and a recording has nobody to ask for it.
    #[error("a call of `{0}` holds redacted text, so it cannot be replayed")]
    Redacted(String),
    /// The goal names this variable, but its report lacks the value.
    #[error("the value that `{{{0}}}` had is not known, so a replay could act on the wrong thing")]
    UnknownValue(String),
    /// The goal has a `save_as`, but its value was the model's own summary.
    #[error("the model read no text from the screen, so a replay would have nothing to save")]
    NoReading,
    /// The model entered something that it had worked out, or copied without reading it by a call.
    #[error("the model entered a value from its own notes, which a replay could not find anew")]
    FromNotes,
    /// The model typed a number that it had copied or worked out, and that may differ next time.
    #[error(
        "the model typed a number that the goal did not give, which a replay could not find anew"
    )]
    OtherNumber,
    /// The calls do not fit the catalog, or the allowed tools.
    #[error(transparent)]
    Invalid(#[from] InvalidWorkflow),
    /// The step with this id made a check that a straight line of calls cannot hold.
    #[error("an export would lose a check of step `{0}`, so run the workflow's own file instead")]
    LosesCheck(String),
}

/// The workflow that repeats the successful steps of `trace`. It validates when written and read.
///
/// An argument that the task names becomes a parameter, and a redacted one a secret. Unless the
/// trace says otherwise, every tool above low risk needs an approval.
///
/// ```
/// use tapline_schema::{ConvertOptions, convert, parse_trace};
///
/// let file = r#"{ "run_id": "r1", "captured_at_millis": 0, "task": "Search for oat milk",
///   "steps": [{ "index": 1, "tool": "type_text", "args": { "text": "oat milk" } }] }"#;
/// let workflow = convert(&parse_trace("r1.json", file.as_bytes())?, &ConvertOptions::default())?;
///
/// assert_eq!(workflow.id, "search-for-oat-milk");
/// assert_eq!(workflow.steps[0].tool_call().unwrap().args.get("text").unwrap(), "{oat_milk}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn convert(trace: &Trace, options: &ConvertOptions) -> Result<Workflow, ConvertError> {
    let saved = trace.steps.iter().filter_map(|traced| traced.step.save_as.as_deref());
    let mut parameters = Parameters::avoiding(saved);
    trace.parameters.iter().for_each(|parameter| parameters.declare(parameter.clone()));
    let mut variables: HashSet<_> = trace.parameters.iter().map(|it| it.name.as_str()).collect();
    let task = text::fold(&trace.task);

    if options.names_after_fields {
        let typed = fields::typed_values(trace).filter(|(value, _)| is_named_in(&task, value));
        for (value, field) in typed {
            parameters.standing_for(value, &field, "A value from the task");
        }
    }

    let mut steps = Vec::new();
    for traced in trace.steps.iter().filter(|traced| traced.succeeded) {
        let mut step = traced.step.clone();
        if let StepKind::Tool(call) = &mut step.kind {
            trace.catalog.0.bind(call);
        }
        calls::tidy(&mut step);
        texts::edit(&mut step, |place, text| {
            if place.is_free_argument() && is_named_in(&task, text) {
                return parameters.named_after(text);
            }
            let text = parameters.quoting(text, place, |name| variables.contains(name));
            parameters.with_secrets_for(REDACTED, &text)
        });
        if let Some(reason) = &traced.reason {
            checks::add_reason(&mut step, reason, &parameters);
        }
        step.policy.requires_approval |= traced.requires_approval.unwrap_or(is_risky(&step));
        variables.extend(traced.step.save_as.as_deref());
        steps.push(step);
    }

    let has_own_list = !options.allowed_tools.is_empty();
    let allowed =
        if has_own_list { &options.allowed_tools } else { &trace.skill_scope.allowed_tools };
    points::add_pauses(&mut steps, allowed);

    let titles = [trace.title.as_deref().unwrap_or_default(), &trace.task];
    let title = titles.into_iter().find(|title| !title.trim().is_empty()).unwrap_or("Workflow");
    let mut definition = Definition::new(slug(title, "-").unwrap_or("workflow".into()), title);
    definition.description.clone_from(&trace.task);
    definition.origin = trace.origin;
    definition.expected_foreground_package.clone_from(&trace.expected_foreground_package);
    definition.interrupts.clone_from(&trace.interrupts);
    definition.steps = steps;
    definition.set_catalog(&trace.catalog.0);
    definition.skill_scope = scope(&definition, &trace.skill_scope, options);
    finish(definition, parameters)
}

/// Whether `value` is whole words of the folded `task`, and worth a parameter.
fn is_named_in(task: &str, value: &str) -> bool {
    value.contains(char::is_alphanumeric)
        && !value.contains(REDACTED)
        && tapline_model::template::placeholders(value).next().is_none()
        && texts::find_words(task, &text::fold(value)).next().is_some()
}

fn is_risky(step: &Step) -> bool {
    let spec = step.tool_call().and_then(ToolCall::spec);
    spec.is_some_and(|spec| spec.risk > Risk::Low)
}

fn scope(made: &Definition, traced: &SkillScope, options: &ConvertOptions) -> Option<SkillScope> {
    let mut scope = traced.clone();
    scope.skill_id = options.skill_id.clone().or(scope.skill_id).filter(|id| !id.trim().is_empty());
    if !options.allowed_tools.is_empty() {
        scope.allowed_tools.clone_from(&options.allowed_tools);
    } else if !scope.allowed_tools.is_empty() {
        // TouchPilot does not hold a run to its list, so the list may lack tools that were used.
        scope.allowed_tools.retain(|tool| made.catalog().find(tool).is_some());
        let used = made.all_steps().filter_map(|(_, step)| Some(&step.tool_call()?.tool));
        let unlisted: BTreeSet<_> = used.filter(|it| !scope.allowed_tools.contains(it)).collect();
        scope.allowed_tools.extend(unlisted.into_iter().cloned());
    }
    Some(scope).filter(|scope| *scope != SkillScope::default())
}

/// Numbers the steps, links each tap to the step before it, and declares what the steps read.
fn finish(mut definition: Definition, parameters: Parameters) -> Result<Workflow, ConvertError> {
    if definition.steps.is_empty() {
        return Err(ConvertError::Empty);
    }
    for (step, number) in definition.steps.iter_mut().zip(1..) {
        step.id = format!("step-{number}");
    }
    // An interrupt's steps may jump to each other, so they keep their ids where those are free.
    let mut taken: HashSet<_> = definition.steps.iter().map(|step| step.id.clone()).collect();
    for step in definition.interrupts.iter_mut().flat_map(|it| &mut it.steps) {
        while !taken.insert(step.id.clone()) {
            step.id.insert_str(0, "interrupt-");
        }
    }
    checks::expect_tap_targets(&mut definition.steps, &parameters);
    definition.parameters = parameters.read_by(&definition);
    InvalidWorkflow::from_errors(definition.problems())?;
    Ok(Workflow::new(definition)?)
}
