//! What a `for_each` loop goes through, and what it collects.

use std::borrow::Cow;

use serde_json::Value;
use tapline_model::{ForEach, StepResult, Variables, template};

use crate::state::Inherited;

/// The values of the first `items` items of the `for_each` loop with which `results` end. Skipped
/// items are left out, and failed ones are null.
pub(crate) fn collected(results: &[StepResult], items: usize, inherited: &Inherited) -> Vec<Value> {
    let own = &results[results.len().saturating_sub(items)..];
    let earlier = inherited.collected.iter().filter(|_| own.len() < items).cloned();
    let visited = own.iter().filter(|result| !result.skipped);
    earlier.chain(visited.map(|result| result.value.clone().unwrap_or_default())).collect()
}

/// The list that a `for_each` loop goes through.
pub(crate) fn items<'a>(
    variables: &'a Variables,
    each: &ForEach,
) -> Result<Cow<'a, [Value]>, String> {
    let not_a_list = || format!("`{}` is not a list", each.list);
    match template::lookup(variables, &each.list) {
        Some(Value::Array(list)) => Ok(list.into()),
        // A parameter is always text, so a list is given as JSON.
        Some(Value::String(json)) => {
            serde_json::from_str::<Vec<_>>(json).map(Cow::from).map_err(|_| not_a_list())
        }
        Some(_) => Err(not_a_list()),
        None => Err(format!("`{}` has no value", each.list)),
    }
}
