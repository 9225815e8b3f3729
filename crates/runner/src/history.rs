//! What a run's results so far mean for the steps to come.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;
use tapline_model::{ForEach, StepResult, Variables, template};

use crate::state::Inherited;

/// For each step, how often the run has come to it and how its latest visit went.
pub(crate) struct History(HashMap<String, Visits>);

#[derive(Default)]
struct Visits {
    arrivals: u32,
    succeeded: bool,
}

impl History {
    pub(crate) fn new(results: &[StepResult], inherited: &Inherited) -> Self {
        let earlier = inherited.successes.iter();
        let earlier =
            earlier.map(|(id, &succeeded)| (id.clone(), Visits { arrivals: 0, succeeded }));
        let mut history = Self(earlier.collect());
        results.iter().for_each(|result| history.add(result));
        history
    }

    pub(crate) fn add(&mut self, result: &StepResult) {
        let visits = self.0.entry(result.step_id.clone()).or_default();
        visits.arrivals += u32::from(result.item.unwrap_or_default() == 0);
        visits.succeeded = result.success;
    }

    /// A whole `for_each` loop counts as one.
    pub(crate) fn arrivals(&self, step_id: &str) -> u32 {
        self.0.get(step_id).map_or(0, |visits| visits.arrivals)
    }

    pub(crate) fn succeeded(&self, step_id: &str) -> Option<bool> {
        self.0.get(step_id).map(|visits| visits.succeeded)
    }
}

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
