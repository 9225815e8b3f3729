//! From a call that was made to one that can be made again.

use tapline_model::catalog::{self, ArgRole, Trait};
use tapline_model::device::Selector;
use tapline_model::{Args, CallResult, Catalog, Problem, Step, StepKind, StepResult, ToolCall};

use super::parameters::{Parameters, Sources, rewrite_placeholders};
use super::texts::Place;
use super::{REDACTED, points};

/// A copy of `result` whose calls know their tools in `catalog`, as stored calls do not.
pub(super) fn bound(result: &StepResult, catalog: &Catalog) -> StepResult {
    let mut bound = result.clone();
    for made in &mut bound.calls {
        catalog.bind(&mut made.call);
    }
    bound
}

/// Drops blank arguments. Typing nothing is clearing, which is how a file has to say it.
pub(super) fn tidy(step: &mut Step) {
    let StepKind::Tool(call) = &mut step.kind else { return };
    if call.spec().is_some_and(|spec| spec.args.iter().any(|arg| arg.keeps_spaces)) {
        return;
    }
    let types_nothing = call.argument_for(ArgRole::Typed).is_some_and(|it| it.trim().is_empty());
    // What a tool from outside does with a blank text is not known.
    if types_nothing && catalog::find(&call.tool).is_some() {
        call.tool = "clear_text".to_owned();
        call.args.remove("verify");
        let names: Vec<_> =
            Selector::NAMING_KEYS.iter().map(|key| format!("target_{key}")).collect();
        let kept = ["target_view_id".to_owned()].into_iter().chain(names.clone());
        let kept = kept.into_iter().find(|key| call.args.get(key).is_some_and(|it| !it.is_empty()));
        call.args.retain(|key, _| !names.contains(key) || Some(key) == kept.as_ref());
    }
    call.args.retain(|_, value| !value.trim().is_empty());
}

/// The step that makes the call of `result` again, with placeholders for what came from `sources`.
pub(super) fn replay(result: &CallResult, sources: &Sources, parameters: &mut Parameters) -> Step {
    let made = with_stable_selector(result, sources).unwrap_or_else(|| result.call.clone());
    let mut call = made.clone();
    call.script_values = Args::new();
    for (key, text) in call.args.iter_mut() {
        *text = match Place::of_argument(&made, key) {
            Place::Script => script(text, &made.script_values, sources, parameters),
            place => sources.template(text, place, parameters),
        };
    }

    // An action that was delivered is part of the way, even though its check failed. A recorded
    // step that only missed its successor's target keeps its own check.
    let mut is_optional = false;
    if !result.success && !result.missed_expectation {
        if call.spec().is_some_and(|spec| spec.arg("verify").is_some()) {
            call.args.insert("verify".to_owned(), "none".to_owned());
        } else if call.has(Trait::ChangesScreen) {
            call.expect_change = false;
        } else {
            is_optional = true;
        }
    }
    Step::new(&result.step_id, StepKind::Tool(call))
        .with(|step| step.optional = is_optional)
        .with(tidy)
        .with(|step| points::mark(step, result))
}

/// A command keeps its placeholders when it is made, so that their `values` stay data.
fn script(command: &str, values: &Args, sources: &Sources, parameters: &mut Parameters) -> String {
    rewrite_placeholders(command, Place::Script, |found| match values.get(found.path) {
        _ if sources.secrets.contains(found.name()) => None,
        None => Some(parameters.literal(found.path)),
        Some(value) if sources.values.get(found.path) == Some(value) => None,
        Some(value) => Some(parameters.standing_for(value, found.name(), "A value in a command")),
    })
}

/// The call with the selector that finds its target again, if that is known and loses nothing.
fn with_stable_selector(result: &CallResult, sources: &Sources) -> Option<ToolCall> {
    let stable = &result.target.as_ref()?.selector;
    let mut call = result.call.clone();
    if stable.is_empty()
        || stable.values().any(|value| value.contains(REDACTED))
        || call.has(Trait::SeeksSeveral)
    {
        return None;
    } else if call.has(Trait::Taps) && call.spec()?.selectors.is_empty() {
        // A tap on a point becomes one on the element that was there.
        let place = points::place_in_target(result)?;
        (call.tool, call.args) = ("tap".to_owned(), Args::from([("point".to_owned(), place)]));
    }
    let spec = call.spec()?;
    let prefix = spec.selectors.first()?.prefix;
    let is_replaced = |key: &str| spec.selector_of(key).is_some_and(|it| it.prefix == prefix);

    // A target that was chosen by a variable's value must follow that variable. The label that it
    // happened to have, or its id, would lead to the same element whatever the value.
    let follows_variable =
        call.args.iter().filter(|(key, _)| is_replaced(key)).any(|(key, text)| {
            let is_kept = stable.values().any(|value| value.eq_ignore_ascii_case(text));
            !is_kept && !sources.find(text, Place::of_argument(&call, key)).is_empty()
        });
    call.args.retain(|key, _| !is_replaced(key));
    call.args.extend(stable.iter().map(|(key, value)| (format!("{prefix}{key}"), value.clone())));
    (!follows_variable && !catalog::check(&call).iter().any(Problem::is_error)).then_some(call)
}
