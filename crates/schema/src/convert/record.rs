//! Keeping the way to a goal.

use std::collections::{BTreeMap, BTreeSet};

use tapline_model::catalog::ArgRole;
use tapline_model::device::text;
use tapline_model::{
    Condition, Definition, Origin, Parameter, Step, StepKind, StepResult, ToolCall, Variables,
    Workflow, template,
};

use super::fragility::{has_other_number, types_other_number};
use super::parameters::{Parameters, Sources, paths_read_by};
use super::texts::{self, Place};
use super::{ConvertError, REDACTED, calls, conditions, finish, goal, notes, points};

/// The recording of how `goal_step` of `workflow` came to its successful `result`: tool steps
/// that reach the goal again without a model.
///
/// Its parameters have the names of the run's variables and secrets. If the goal names a variable
/// whose value the calls do not show, or two with the same value, or if the calls hold something
/// that may have been copied from the screen, they are right for those values only. The first step
/// then has a `require` that fails for any others.
pub fn record(
    goal_step: &Step,
    result: &StepResult,
    workflow: &Workflow,
) -> Result<Workflow, ConvertError> {
    let (StepKind::Goal(goal), true) = (&goal_step.kind, result.success) else {
        return Err(ConvertError::NotReached);
    };
    let inputs = result.goal.as_ref().map(|report| report.inputs.clone()).unwrap_or_default();
    let secrets = workflow.secret_names();
    let mut named = values_named_in(&goal.goal, &inputs);
    named.retain(|path, _| !secrets.contains(path.as_str()));

    let of_workflow = workflow.parameters.iter().map(|parameter| parameter.name.as_str());
    let saved = workflow.own_steps().filter_map(|step| step.save_as.as_deref());
    let item = goal_step.for_each.iter().map(|each| each.item.as_str());
    let variables: BTreeSet<_> = of_workflow.chain(saved).chain(item).collect();
    let is_known = |name: &str| inputs.contains_key(name) || secrets.contains(name);
    let mut placeholders = template::placeholders(&goal.goal);
    if let Some(found) =
        placeholders.find(|it| variables.contains(it.name()) && !is_known(it.name()))
    {
        return Err(ConvertError::UnknownValue(found.path.to_owned()));
    }

    let mut parameters = Parameters::avoiding(variables);
    for name in inputs.keys().filter(|name| !secrets.contains(name.as_str())) {
        let mut parameter = Parameter::new(name);
        parameter.required = true;
        parameters.declare(parameter);
    }
    secrets.iter().for_each(|name| parameters.declare_secret(name));
    let sources = sources(&named, &inputs, &secrets);

    let id = text::slug(&goal_step.id, "-").unwrap_or("goal".into());
    let mut definition = Definition::new(id, &goal.goal);
    definition.origin = Origin::Model;
    definition.set_catalog(workflow.catalog());
    let result = calls::bound(result, workflow.catalog());
    definition.steps = goal::steps(goal_step, &result, &sources, &mut parameters);
    let mut calls = definition.steps.iter().filter_map(Step::tool_call);
    if let Some(call) = calls.find(|call| call.values().any(|text| text.contains(REDACTED))) {
        return Err(ConvertError::Redacted(call.tool.clone()));
    }

    let reads = |step: &Step| step.tool_call().is_some_and(ToolCall::is_reading);
    if goal_step.save_as.is_some() && !definition.steps.iter().any(reads) {
        return Err(ConvertError::NoReading);
    }

    let task = template::fill_known(&goal.goal, &inputs).unwrap_or_else(|_| goal.goal.clone());
    notes::check_none_entered(&definition.steps, &result, &task)?;
    // A recording is replayed before anyone has read it, so a warning would come too late.
    let given = text::words(&task);
    if definition.steps.iter().any(|step| types_other_number(step, &given)) {
        return Err(ConvertError::OtherNumber);
    }
    points::add_pauses(&mut definition.steps, workflow.allowed_tools());

    let pins = pins(&goal.goal, &named, &definition.steps, &mut parameters);
    if let Some(first) = definition.steps.first_mut() {
        first.require =
            conditions::all_of(pins.into_iter().chain(first.require.take().map(|it| *it)));
        // An optional step would let the replay go on past its `require`.
        first.optional &= first.require.is_none();
    }
    finish(definition, parameters)
}

/// The path of each placeholder in `goal`, with its value.
fn values_named_in(goal: &str, inputs: &Variables) -> BTreeMap<String, String> {
    let with_value = |found: template::Placeholder<'_>| {
        let value = template::lookup(inputs, found.path)?;
        Some((found.path.to_owned(), template::as_text(value).into_owned()))
    };
    template::placeholders(goal).filter_map(with_value).collect()
}

fn sources(
    named: &BTreeMap<String, String>,
    inputs: &Variables,
    secrets: &BTreeSet<&str>,
) -> Sources {
    let texts =
        inputs.iter().map(|(name, value)| (name.clone(), template::as_text(value).into_owned()));
    let is_telling = |(name, value): &(String, String)| {
        value.chars().count() >= goal::MIN_TELLING_CHARS
            && !secrets.contains(name.as_str())
            && !named.values().any(|other| other.eq_ignore_ascii_case(value))
    };
    let values = texts.filter(is_telling).chain(named.clone()).collect();
    Sources { values, secrets: secrets.iter().map(|name| (*name).to_owned()).collect() }
}

/// A condition for each value of the goal that `steps` depend on without following it.
fn pins(
    goal: &str,
    named: &BTreeMap<String, String>,
    steps: &[Step],
    parameters: &mut Parameters,
) -> Vec<Condition> {
    let mut calls = steps.iter().filter_map(Step::tool_call);
    let is_particular = calls.any(|call| may_be_copied(call, &text::fold(goal)));
    let read: BTreeSet<_> = steps.iter().flat_map(paths_read_by).collect();
    let is_shared =
        |value: &str| named.values().filter(|it| it.eq_ignore_ascii_case(value)).count() > 1;
    let unfollowed = named
        .iter()
        .filter(|(path, value)| is_particular || !read.contains(path.as_str()) || is_shared(value));
    unfollowed
        .map(|(path, value)| {
            let value = parameters.quoting(value, Place::Setting, |_| false);
            Condition::new("world_variable_equals").with("name", path.as_str()).with("value", value)
        })
        .collect()
}

/// Whether `call` holds a number, a typed text or a place that neither the folded `goal` nor a
/// variable accounts for. A model may have taken it from the screen, where it goes with one value.
fn may_be_copied(call: &ToolCall, goal: &str) -> bool {
    const PLACES: [&str; 5] = ["node_id", "bounds", "index", "x", "point"];
    let has_variable = |text: &str| template::placeholders(text).next().is_some();
    let is_in_goal = |words: &str| texts::find_words(goal, words).next().is_some();
    let goal_words = text::words(goal);
    let is_place = |key: &str| {
        PLACES
            .iter()
            .filter_map(|it| key.strip_suffix(it))
            .any(|rest| rest.is_empty() || rest.ends_with('_'))
    };
    // A target that is also named by a variable is not found at all for a value that it does not fit.
    let is_anchored = call
        .args
        .iter()
        .any(|(key, text)| Place::of_argument(call, key) == Place::Label && has_variable(text));
    call.args.iter().any(|(key, text)| match Place::of_argument(call, key) {
        Place::Content if call.role_of(key) == Some(ArgRole::Typed) && !has_variable(text) => {
            !is_in_goal(&text::fold(text))
        }
        Place::Content => has_other_number(text, &goal_words),
        Place::Label => !is_anchored && has_other_number(text, &goal_words),
        _ => !is_anchored && is_place(key),
    })
}
