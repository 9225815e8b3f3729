//! What may go wrong in a replay though none of its steps fails.

use tapline_model::catalog::ArgRole;
use tapline_model::device::text;
use tapline_model::{Origin, Step, Workflow};

use super::parameters::without_placeholders;
use super::{notes, points};

/// A warning, if `workflow` taps a point that no author chose, or types a number that a model
/// brought along.
#[doc(hidden)]
pub fn fragility(workflow: &Workflow) -> Option<String> {
    let warning = |what: &str, applies: &dyn Fn(&Step) -> bool| {
        let steps = workflow.steps.iter().filter(|step| applies(step));
        let ids = steps.map(|step| step.id.as_str()).collect::<Vec<_>>().join("`, `");
        (!ids.is_empty()).then(|| format!("it is fragile at `{ids}`, where it {what}"))
    };
    let given = text::words(&format!("{} {}", workflow.title, workflow.description));
    let warnings = [
        warning("taps a point whatever is there", &points::is_fragile),
        warning("always types the same number, which the goal did not give", &|step| {
            workflow.origin == Origin::Model && types_other_number(step, &given)
        }),
    ];
    warnings.into_iter().flatten().reduce(|one, other| format!("{one}; {other}"))
}

/// Whether `step` types a fixed number that is not among the `given` words.
pub(super) fn types_other_number(step: &Step, given: &[String]) -> bool {
    let typed = step.tool_call().and_then(|call| call.argument_for(ArgRole::Typed));
    typed.is_some_and(|typed| has_other_number(typed, given))
}

/// Whether `template` holds a fixed number that is not among the `given` words.
pub(super) fn has_other_number(template: &str, given: &[String]) -> bool {
    let words = text::words(&without_placeholders(template));
    words.iter().any(|word| notes::is_number(word) && !given.contains(word))
}
