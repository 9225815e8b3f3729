//! Taking conditions apart, and putting them together.

use serde_json::Value;
use tapline_model::Condition;

/// The kinds that ask about the run's own steps and variables.
const ABOUT_THE_RUN: &[&str] = &["step_result_success", "world_variable_equals", Condition::SCRIPT];

/// Whether `condition`, or one inside it, is of one of these `kinds`.
pub(super) fn has_kind(condition: &Condition, kinds: &[&str]) -> bool {
    let mut open: Vec<_> = condition.params.values().collect();
    while let Some(value) = open.pop() {
        match value {
            Value::Object(_) if kinds.iter().any(|kind| value["kind"] == *kind) => return true,
            Value::Object(fields) => open.extend(fields.values()),
            Value::Array(items) => open.extend(items),
            _ => {}
        }
    }
    kinds.contains(&condition.kind.as_str())
}

/// A condition about the run chose a path, which a trace has taken already.
pub(super) fn is_about_the_phone(condition: &Condition) -> bool {
    !has_kind(condition, ABOUT_THE_RUN)
}

pub(super) fn part_about_the_phone(condition: &Condition) -> Option<Box<Condition>> {
    if is_about_the_phone(condition) {
        return Some(condition.clone().into());
    }
    let parts = condition.params.get("conditions").filter(|_| condition.kind == "all")?;
    let parts: Vec<Condition> = serde_json::from_value(parts.clone()).ok()?;
    all_of(parts.iter().filter_map(part_about_the_phone).map(|part| *part))
}

/// The condition that holds if all of `conditions` do; none if there are none.
pub(super) fn all_of(conditions: impl IntoIterator<Item = Condition>) -> Option<Box<Condition>> {
    let mut conditions: Vec<_> = conditions.into_iter().collect();
    conditions.dedup();
    match conditions.len() {
        0 | 1 => conditions.pop().map(Box::new),
        _ => Some(Condition::new("all").with("conditions", conditions).into()),
    }
}
