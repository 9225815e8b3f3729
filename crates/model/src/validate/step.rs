//! Problems within one step. Paths start at the step.

use std::collections::{BTreeSet, HashSet};

use tapline_device::Selector;

use super::NAME_RULE;
use super::variables::{check_call, set_by_steps};
use crate::{
    Args, Block, Catalog, Definition, ExpectedState, JsonPath, Problem, Step, StepKind, Variables,
    catalog, template,
};

/// A year. Longer waits are taken for a mistake in the unit.
const MAX_SECONDS: f64 = 366.0 * 24.0 * 3600.0;

/// A longer default could be copied into every step, so it is checked only when a run starts.
const MAX_DEFAULT_FILLED: usize = 1_000;

/// What the rest of the workflow means for each of its steps.
pub(super) struct Context<'a> {
    catalog: &'a Catalog,
    allowed_tools: BTreeSet<&'a str>,
    secrets: BTreeSet<&'a str>,
    defaults: Variables,
    set_later: HashSet<&'a str>,
}

fn at(key: &str) -> JsonPath {
    JsonPath::root().key(key)
}

impl<'a> Context<'a> {
    pub(super) fn of(definition: &'a Definition) -> Self {
        let allowed_tools = definition.allowed_tools().iter().map(String::as_str).collect();
        let mut defaults = definition.defaults();
        // Where a loop's item hides a parameter, the default says nothing about the value.
        for each in definition.every_step().filter_map(|step| step.for_each.as_ref()) {
            defaults.remove(&each.item);
        }
        defaults.retain(|_, default| template::as_text(default).len() <= MAX_DEFAULT_FILLED);
        Self {
            catalog: definition.catalog(),
            allowed_tools,
            secrets: definition.secret_names(),
            defaults,
            set_later: set_by_steps(definition),
        }
    }

    pub(super) fn problems(&self, step: &Step) -> Vec<Problem> {
        let mut problems = self.of_kind(step);
        problems.extend(self.of_variables(step));
        problems
            .extend(step.expected_state.iter().flat_map(|expected| of_expected_state(expected)));
        if let Some(timeout) = step.timeout_ms.filter(|timeout| !Step::TIMEOUT_MS.contains(timeout))
        {
            let clamped = timeout.clamp(*Step::TIMEOUT_MS.start(), *Step::TIMEOUT_MS.end());
            problems.push(Problem::warning(
                at("timeout_ms"),
                format!("`timeout_ms` {timeout} is clamped to {clamped}"),
            ));
        }
        if step.retry.is_some_and(|retry| retry.attempts == 0) {
            problems
                .push(Problem::error(at("retry").key("attempts"), "`attempts` must be 1 or more"));
        }
        if step.max_visits == Some(0) {
            problems.push(Problem::error(at("max_visits"), "`max_visits` must be 1 or more"));
        }
        problems
    }

    fn of_kind(&self, step: &Step) -> Vec<Problem> {
        let kind = step.kind.name();
        let needs = |key: &str, text: &str| {
            text.trim()
                .is_empty()
                .then(|| Problem::error(at(key), format!("a `{kind}` step needs `{key}`")))
        };
        let cannot_have = |key: &str, given: bool| {
            given.then(|| {
                Problem::error(at(key), format!("`{key}` has no meaning on this `{kind}` step"))
                    .on_key()
            })
        };
        let seconds = |key: &str, value: Option<f64>, least: f64| {
            let value = value.filter(|value| !(least..=MAX_SECONDS).contains(value))?;
            Some(Problem::error(
                at(key),
                format!("`{key}` must be from {least} to a year, not {value}"),
            ))
        };
        let problems = match &step.kind {
            StepKind::Tool(call) if call.tool.trim().is_empty() => vec![needs("tool", "")],
            StepKind::Tool(call) => {
                let mut problems = check_call(self.catalog, call, &self.defaults, &self.set_later);
                if self.catalog.find(&call.tool).is_some() {
                    problems.extend(self.out_of_scope(at("tool"), &call.tool));
                }
                return problems;
            }
            StepKind::Goal(goal) => vec![
                needs("goal", &goal.goal),
                (goal.max_actions == Some(0))
                    .then(|| Problem::error(at("max_actions"), "`max_actions` must be 1 or more")),
            ],
            StepKind::Skill(call) => vec![needs("skill_id", &call.skill_id)],
            StepKind::Wait(wait) => vec![
                seconds("timeout_seconds", wait.timeout_seconds, 0.0),
                seconds("poll_interval_seconds", wait.poll_interval_seconds, 0.001),
            ],
            StepKind::Branch(_) => vec![cannot_have("for_each", step.for_each.is_some())],
            StepKind::Input(input) => vec![
                needs("prompt", &input.prompt),
                cannot_have("for_each", input.secret && step.for_each.is_some()),
                needs("save_as", step.save_as.as_deref().unwrap_or_default())
                    .filter(|_| input.secret),
            ],
            StepKind::End(_) => vec![cannot_have("for_each", step.for_each.is_some())],
            StepKind::Block(block) => return of_block(step, block),
            StepKind::Script(script) => {
                let mut problems = vec![needs("code", &script.code)];
                for (index, tool) in script.tools.iter().enumerate() {
                    problems.push(self.of_script_tool(at("tools").index(index), tool));
                }
                problems
            }
            StepKind::Assert(_) => Vec::new(),
        };
        problems.into_iter().flatten().collect()
    }

    fn of_script_tool(&self, path: JsonPath, tool: &str) -> Option<Problem> {
        if self.catalog.find(tool).is_none() {
            let problem = Problem::error(path, format!("`tools` lists an unknown tool `{tool}`"));
            return Some(problem.suggesting(tool, self.catalog.tools().map(|tool| tool.name)));
        }
        self.out_of_scope(path, tool)
    }

    fn out_of_scope(&self, path: JsonPath, tool: &str) -> Option<Problem> {
        let is_allowed = self.allowed_tools.is_empty() || self.allowed_tools.contains(tool);
        let message = || format!("`{tool}` is not among `skill_scope.allowed_tools`");
        (!is_allowed).then(|| Problem::error(path, message()))
    }

    fn of_variables(&self, step: &Step) -> Vec<Problem> {
        let saved = step.save_as.iter().map(|name| (at("save_as"), name, step.asks_secret()));
        let item = step.for_each.iter().map(|each| (at("for_each").key("as"), &each.item, false));
        let mut problems = Vec::new();
        for (path, name, may_be_secret) in saved.chain(item) {
            if !template::is_name(name) {
                problems.push(
                    Problem::error(path, format!("`{name}` cannot name a variable"))
                        .help(NAME_RULE),
                );
            } else if !may_be_secret && self.secrets.contains(name.as_str()) {
                problems.push(Problem::error(
                    path,
                    format!("`{name}` is already the name of a secret"),
                ));
            }
        }
        if let Some(each) = &step.for_each {
            let path = at("for_each").key("in");
            if !template::is_name(each.variable()) {
                let problem = Problem::error(
                    path,
                    format!("`in` must be a variable's name, not \"{}\"", each.list),
                );
                problems.push(problem.help("write the name without braces"));
            } else if self.secrets.contains(each.variable()) {
                problems
                    .push(Problem::error(path, format!("`{}` is a secret, not a list", each.list)));
            }
        }
        problems
    }
}

fn of_block(step: &Step, block: &Block) -> Vec<Problem> {
    let mut problems = Vec::new();
    if block.steps.is_empty() {
        problems.push(Problem::error(at("steps"), "a `block` step needs `steps`"));
    }
    if block.repeat_while.is_some() && step.for_each.is_some() {
        let message = "a block loops by `for_each` or by `while`, not by both";
        problems.push(Problem::error(at("while"), message).on_key());
    }
    if block.max_rounds == Some(0) {
        problems.push(Problem::error(at("max_rounds"), "`max_rounds` must be 1 or more"));
    } else if block.max_rounds.is_some() && block.repeat_while.is_none() {
        let message = "`max_rounds` has no meaning without `while`";
        problems.push(Problem::error(at("max_rounds"), message).on_key());
    }
    problems
}

fn of_expected_state(expected: &ExpectedState) -> Vec<Problem> {
    let mut problems = of_selectors("element_present", &expected.element_present);
    problems.extend(of_selectors("element_absent", &expected.element_absent));
    problems
}

fn of_selectors(list: &str, selectors: &[Args]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (index, fields) in selectors.iter().enumerate() {
        let path = at("expected_state").key(list).index(index);
        if !Selector::names_an_element("", fields) {
            let keys = Selector::NAMING_KEYS.join("`, `");
            let message = format!("each of `{list}` needs one of `{keys}` or `class_name`");
            problems.push(Problem::error(path.clone(), message));
        }
        for key in fields.keys().filter(|key| !Selector::KEYS.contains(&key.as_str())) {
            let problem = Problem::error(path.key(key), format!("a selector has no field `{key}`"));
            problems.push(problem.on_key().suggesting(key, Selector::KEYS.iter().copied()));
        }
        let templates =
            fields.iter().filter(|(_, value)| template::placeholders(value).next().is_some());
        let unknown = templates.map(|(key, _)| key.as_str()).collect();
        problems.extend(
            catalog::check_selector("", fields, &unknown).into_iter().map(|p| p.under(&path)),
        );
    }
    problems
}
