//! Finding every problem in a definition at once.

mod flow;
mod step;
mod variables;

use std::collections::HashSet;

pub(crate) use self::flow::{flow, reachable};
pub(crate) use self::variables::{inputs, undeclared_variables};
use crate::{Definition, JsonPath, MAX_STEPS, Problem, catalog, template};

const NAME_RULE: &str = "a name is a lower-case letter, then letters, digits or `_`";

/// The problems that no variable given at the start of a run could mend.
pub(crate) fn structure(definition: &Definition) -> Vec<Problem> {
    let at = |key| JsonPath::root().key(key);
    if definition.steps.len() > MAX_STEPS {
        return vec![
            Problem::error(at("steps"), "`steps` is past the limit of 100,000 steps").on_key(),
        ];
    }
    let mut problems = header(definition);
    problems.extend(parameters(definition));

    let mut ids = HashSet::new();
    for (path, step) in definition.all_steps() {
        if step.id.trim().is_empty() {
            problems.push(Problem::error(path.key("id"), "a step needs an `id`"));
        } else if !ids.insert(step.id.as_str()) {
            problems.push(Problem::error(
                path.key("id"),
                format!("the step id `{}` is repeated", step.id),
            ));
        }
    }

    let targets: HashSet<_> = definition.steps.iter().map(|step| step.id.as_str()).collect();
    let dangling = |path: JsonPath, key: &str, id: &str| {
        (!targets.contains(id)).then(|| {
            Problem::error(path.key(key), format!("`{key}` names no step: `{id}`"))
                .suggesting(id, definition.steps.iter().map(|step| step.id.as_str()))
        })
    };
    let entry = definition.entry_step_id.as_deref();
    problems.extend(entry.and_then(|id| dangling(JsonPath::root(), "entry_step_id", id)));

    let context = step::Context::of(definition);
    for (path, step) in definition.all_steps() {
        let jumps = step.jumps().filter_map(|(key, id)| dangling(JsonPath::root(), key, id));
        let found = jumps.chain(context.problems(step));
        problems.extend(found.map(|problem| problem.under(&path).in_step(&step.id)));
    }
    for (index, interrupt) in definition.interrupts.iter().enumerate() {
        let steps = at("interrupts").index(index).key("steps");
        if interrupt.steps.is_empty() {
            problems.push(Problem::error(steps.clone(), "an interrupt needs `steps`"));
        }
        for (index, step) in interrupt.steps.iter().enumerate() {
            let found = step::in_sequence(step, "an interrupt").into_iter().chain(
                step.save_as.iter().map(|_| {
                    Problem::error(at("save_as"), "`save_as` cannot be used in an interrupt")
                        .on_key()
                }),
            );
            problems
                .extend(found.map(|problem| problem.under(&steps.index(index)).in_step(&step.id)));
        }
    }
    problems
}

/// The problems that keep a workflow from being used as a skill.
pub(crate) fn as_skill(definition: &Definition) -> Vec<Problem> {
    let unused = [
        ("interrupts", !definition.interrupts.is_empty()),
        ("entry_step_id", definition.entry_step_id.is_some()),
    ];
    let of_header = unused.into_iter().filter(|(_, given)| *given).map(|(key, _)| {
        Problem::error(JsonPath::root().key(key), format!("`{key}` cannot be used in a skill"))
            .on_key()
    });
    let of_steps = definition.all_steps().flat_map(|(path, step)| {
        step::in_sequence(step, "a skill")
            .into_iter()
            .map(move |found| found.under(&path).in_step(&step.id))
    });
    of_header.chain(of_steps).collect()
}

fn header(definition: &Definition) -> Vec<Problem> {
    let at = |key| JsonPath::root().key(key);
    let mut problems = Vec::new();
    let id = &definition.id;
    if id.is_empty() {
        problems.push(Problem::error(at("id"), "the workflow needs an `id`"));
    } else if !id
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    {
        problems.push(Problem::error(
            at("id"),
            format!("`id` may hold only a-z, 0-9 and `-`, not \"{id}\""),
        ));
    }
    if definition.title.trim().is_empty() {
        problems.push(Problem::error(at("title"), "the workflow needs a `title`"));
    }
    if definition.steps.is_empty() {
        problems
            .push(Problem::error(at("steps"), "the workflow needs at least one step in `steps`"));
    }
    for (index, tool) in definition.allowed_tools().iter().enumerate() {
        if catalog::find(tool).is_none() {
            let path = at("skill_scope").key("allowed_tools").index(index);
            let problem =
                Problem::error(path, format!("`allowed_tools` lists an unknown tool `{tool}`"));
            problems.push(problem.suggesting(tool, catalog::tools().iter().map(|tool| tool.name)));
        }
    }
    problems
}

fn parameters(definition: &Definition) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut names = HashSet::new();
    for (index, parameter) in definition.parameters.iter().enumerate() {
        let at = |key| JsonPath::root().key("parameters").index(index).key(key);
        let name = &parameter.name;
        if name.is_empty() {
            problems.push(Problem::error(at("name"), "each of `parameters` needs a `name`"));
        } else if !template::is_name(name) {
            problems.push(
                Problem::error(at("name"), format!("`{name}` cannot name a parameter"))
                    .help(NAME_RULE),
            );
        } else if !names.insert(name) {
            problems
                .push(Problem::error(at("name"), format!("the parameter `{name}` is repeated")));
        }
        if parameter.secret && parameter.default.is_some() {
            let problem = Problem::error(
                at("secret"),
                format!("the secret `{name}` cannot have a `default`"),
            );
            problems.push(
                problem.help(
                    "a workflow file is stored with each run; give the value when you run it",
                ),
            );
        }
    }
    problems
}
