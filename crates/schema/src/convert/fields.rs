//! Naming a value after the field that it was typed into, or read from.

use tapline_model::catalog::ArgRole;
use tapline_model::device::Selector;
use tapline_model::device::text::slug;
use tapline_model::{Args, Trace, template};

use super::parameters::MAX_NAME_LENGTH;

/// A variable's name for `value`, from the selector of its field, whose keys start with `prefix`.
pub fn field_name(selector: &Args, prefix: &str, value: &str) -> Option<String> {
    let given = |key: &str| selector.get(&format!("{prefix}{key}")).map(String::as_str);
    let id = given("view_id").and_then(|id| id.rsplit('/').next());
    let keys = ["hint", "content_description", "text"].iter().chain(Selector::RELATION_KEYS);
    // A label that is part of the value says nothing about what the value is for.
    let labels = keys.filter_map(|key| given(key)).filter(|label| !value.contains(label));
    let mut names = id.into_iter().chain(labels).filter_map(|label| slug(label, "_"));
    names.find(|name| template::is_name(name) && name.len() <= MAX_NAME_LENGTH)
}

/// Each value that was typed into a field with a name, and that name.
pub(super) fn typed_values(trace: &Trace) -> impl Iterator<Item = (&str, String)> {
    trace.steps.iter().filter(|traced| traced.succeeded).filter_map(|traced| {
        let call = traced.step.tool_call()?;
        let value = call.argument_for(ArgRole::Typed)?;
        let prefix = call.spec()?.selectors.first()?.prefix;
        Some((value.as_str(), field_name(&call.args, prefix, value)?))
    })
}
