//! Warnings of names that are nearly right. Such a name is no error in a run, so a check that has
//! one always comes out the same.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value};

use super::variables::set_by_steps;
use crate::{Definition, JsonPath, Problem, Step, template};

pub(crate) fn slips(definition: &Definition) -> Vec<Problem> {
    let names = Names::of(definition);
    let in_texts = definition.all_steps().flat_map(|(at, step)| names.in_texts(&at, step));
    let in_conditions = definition.conditions().flat_map(|(at, step_id, condition)| {
        let mut found = names.in_condition(&at, &condition.kind, &condition.params);
        for text in condition.texts() {
            found.extend(names.in_braces(&at, text, None));
        }
        found.into_iter().map(move |problem| problem.in_step(step_id.unwrap_or_default()))
    });
    super::bounded(in_texts.chain(in_conditions))
}

/// What a workflow's steps and variables are called.
struct Names<'a> {
    steps: BTreeSet<&'a str>,
    variables: BTreeSet<&'a str>,
    /// The variables by their [`letters`].
    by_letters: HashMap<String, &'a str>,
    /// The parameters whose default is the name of a variable.
    pointers: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn of(definition: &'a Definition) -> Self {
        let parameters = &definition.parameters;
        let variables: BTreeSet<_> =
            parameters.iter().map(|it| it.name.as_str()).chain(set_by_steps(definition)).collect();
        let pointers = (parameters.iter())
            .filter(|it| it.default.as_deref().is_some_and(|name| variables.contains(name)))
            .map(|it| it.name.as_str())
            .collect();
        let by_letters = variables.iter().map(|name| (letters(name), *name)).collect();
        let steps = definition.every_step().map(|step| step.id.as_str()).collect();
        Self { steps, variables, by_letters, pointers }
    }

    fn in_texts(&self, at: &JsonPath, step: &Step) -> Vec<Problem> {
        let tool = step.tool_call().map(|call| call.tool.as_str());
        let found = step.texts_with_keys().into_iter().flat_map(|(keys, text)| {
            let path = keys.iter().fold(at.clone(), |path, key| path.key(key));
            self.in_braces(&path, text, tool)
        });
        found.map(|problem| problem.in_step(&step.id)).collect()
    }

    /// A warning for the first braces in `text` that just miss a variable, as `{ Total }` does.
    fn in_braces(&self, at: &JsonPath, text: &str, tool: Option<&str>) -> Option<Problem> {
        let pieces = text.split('{');
        pieces.clone().zip(pieces.skip(1)).enumerate().find_map(|(index, (before, after))| {
            let (inside, _) = after.split_once('}')?;
            // `\p{L}` belongs to a regular expression, `{{ name }}` to another's template,
            // `${HOME}` to the shell, and `{ name }` in a request to GraphQL.
            let is_foreign = before.ends_with(r"\p")
                || before.ends_with(r"\P")
                || index > 0 && before.is_empty()
                || tool == Some("shell") && before.ends_with('$')
                || tool == Some("http") && inside.contains(char::is_whitespace);
            if is_foreign {
                return None;
            }
            let (name, fields) = inside.split_at(inside.find('.').unwrap_or(inside.len()));
            let meant = self.by_letters.get(&letters(name)).filter(|_| !template::is_name(name))?;
            let message = format!("`{{{inside}}}` is no placeholder, so it stays as it is written");
            let help = format!("did you mean `{{{meant}{}}}`?", fields.trim_end());
            Some(Problem::warning(at.clone(), message).help(help))
        })
    }

    /// The warnings about the names in a condition, and in those inside it.
    fn in_condition(&self, at: &JsonPath, kind: &str, params: &Map<String, Value>) -> Vec<Problem> {
        let at = |key: &str| at.key("params").key(key);
        let text = |key: &str| params.get(key).and_then(Value::as_str);
        let inner = |at: JsonPath, condition: &Value| {
            let (kind, params) = (condition["kind"].as_str()?, condition["params"].as_object()?);
            Some(self.in_condition(&at, kind, params))
        };
        match kind {
            "step_result_success" => {
                Vec::from_iter(text("step_id").and_then(|id| self.of_step(at("step_id"), id)))
            }
            "world_variable_equals" => {
                Vec::from_iter(text("name").and_then(|name| self.of_variable(at("name"), name)))
            }
            "not" => {
                let negated = params.get("condition");
                negated.and_then(|it| inner(at("condition"), it)).unwrap_or_default()
            }
            "all" | "any" => {
                let list = params.get("conditions").and_then(Value::as_array);
                (list.into_iter().flatten().enumerate())
                    .filter_map(|(index, it)| inner(at("conditions").index(index), it))
                    .flatten()
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn of_step(&self, at: JsonPath, id: &str) -> Option<Problem> {
        if self.steps.contains(id) || template::placeholders(id).next().is_some() {
            return None;
        }
        let problem = Problem::warning(at, format!("there is no step `{id}`, so this never holds"));
        Some(problem.suggesting(id, self.steps.iter().copied()))
    }

    fn of_variable(&self, at: JsonPath, written: &str) -> Option<Problem> {
        let written = written.trim();
        if let Some(found) = template::placeholders(written).next() {
            let is_slip = found.range.len() == written.len()
                && self.variables.contains(found.name())
                && !self.pointers.contains(found.path);
            let message = format!("this takes the value of `{}` for a variable's name", found.path);
            let help = format!("did you mean `{}`, without braces?", found.path);
            return is_slip.then(|| Problem::warning(at, message).help(help));
        }
        let name = written.split('.').next().filter(|name| !self.variables.contains(name))?;
        let message = format!("`{name}` is neither a parameter nor saved by a step");
        let problem =
            Problem::warning(at, message).suggesting(name, self.variables.iter().copied());
        // A run may be given variables that are not declared, so only a near miss is suspect.
        problem.help.is_some().then_some(problem)
    }
}

/// What the spellings of one name share: `username` for `user_name`, `userName` and `User name`.
fn letters(name: &str) -> String {
    name.replace([' ', '_', '-'], "").to_lowercase()
}
