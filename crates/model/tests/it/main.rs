//! The crate through its public API.
#![cfg(test)]

mod args;
mod building;
mod catalog;
mod flow;
mod placeholders;
mod slips;
mod stored;

use tapline_model::{Condition, Definition, Problem, Step, Variables};

fn definition(steps: impl Into<Vec<Step>>) -> Definition {
    let mut definition = Definition::new("sample", "Sample");
    definition.steps = steps.into();
    definition
}

fn back(id: &str) -> Step {
    Step::call(id, "press_back")
}

fn shows(text: &str) -> Condition {
    Condition::new("scene_contains_text").with("text", text)
}

fn variables(object: serde_json::Value) -> Variables {
    serde_json::from_value(object).unwrap()
}

/// Each problem after its path, with a `?` before a warning.
fn listed(problems: &[Problem]) -> Vec<String> {
    let mark = |problem: &Problem| if problem.is_error() { "" } else { "? " };
    problems.iter().map(|it| format!("{}{}: {}", mark(it), it.path, it.message)).collect()
}
