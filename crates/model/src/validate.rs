//! Finding every problem in a definition at once.

mod flow;
mod nesting;
mod slips;
mod step;
mod variables;

use std::collections::{HashMap, HashSet};

pub(crate) use self::flow::{flow, reachable};
pub(crate) use self::slips::slips;
pub(crate) use self::variables::{inputs, needed_parameters, undeclared_variables};
use crate::{Definition, JsonPath, MAX_STEPS, MAX_VARIABLE_BYTES, Problem, Step, template};

const NAME_RULE: &str = "a name is a lower-case letter, then letters, digits or `_`";

/// Collects `problems` up to the limit on each severity, and stops looking at that on errors.
fn bounded(problems: impl Iterator<Item = Problem>) -> Vec<Problem> {
    let (mut kept, mut errors, mut warnings) = (Vec::new(), 0, 0);
    for problem in problems {
        let count = if problem.is_error() { &mut errors } else { &mut warnings };
        *count += 1;
        if *count <= Problem::MAX_REPORTED {
            kept.push(problem);
        }
        if errors == Problem::MAX_REPORTED {
            break;
        }
    }
    kept
}

/// The problems that no variable given at the start of a run could mend.
pub(crate) fn structure(definition: &Definition) -> Vec<Problem> {
    let at = |key: &str| JsonPath::root().key(key);
    if definition.every_step().count() > MAX_STEPS {
        return vec![
            Problem::error(at("steps"), "`steps` is past the limit of 100,000 steps").on_key(),
        ];
    }
    let mut ids = HashSet::new();
    let of_ids = definition.all_steps().filter_map(|(path, step)| {
        if step.id.trim().is_empty() {
            return Some(Problem::error(path.key("id"), "a step needs an `id`"));
        }
        let repeated = || format!("the step id `{}` is repeated", step.id);
        (!ids.insert(step.id.as_str())).then(|| Problem::error(path.key("id"), repeated()))
    });

    let lists: HashMap<_, _> =
        definition.located_steps().map(|it| (it.step.id.as_str(), it.siblings)).collect();
    let entry = definition.entry_step_id.as_deref();
    let of_entry = entry.and_then(|id| bad_jump("entry_step_id", id, &definition.steps, &lists));

    let context = step::Context::of(definition);
    let of_steps = definition.located_steps().flat_map(|located| {
        let step = located.step;
        let jumps =
            step.jumps().filter_map(|(key, id)| bad_jump(key, id, located.siblings, &lists));
        let mut found: Vec<_> = jumps.collect();
        found.extend(context.problems(step));
        found.extend(nesting::problems(&located));
        found.into_iter().map(move |problem| problem.under(&located.path).in_step(&step.id))
    });
    let empty = definition.interrupts.iter().enumerate().filter(|(_, it)| it.steps.is_empty());
    let of_interrupts = empty.map(|(index, _)| {
        Problem::error(at("interrupts").index(index).key("steps"), "an interrupt needs `steps`")
    });
    let of_header = header(definition).into_iter().chain(parameters(definition));
    bounded(of_header.chain(of_ids).chain(of_entry).chain(of_steps).chain(of_interrupts))
}

/// What is wrong with a jump to `id` from among `siblings`. `lists` has the list of each step.
fn bad_jump(
    key: &str,
    id: &str,
    siblings: &[Step],
    lists: &HashMap<&str, &[Step]>,
) -> Option<Problem> {
    let at = JsonPath::root().key(key);
    match lists.get(id) {
        Some(list) if std::ptr::eq(*list, siblings) => None,
        Some(_) => Some(
            Problem::error(at, format!("`{key}` names a step in another list of steps: `{id}`"))
                .help("a jump cannot enter or leave a block, an interrupt or `finally`"),
        ),
        None => Some(
            Problem::error(at, format!("`{key}` names no step: `{id}`"))
                .suggesting(id, siblings.iter().map(|step| step.id.as_str())),
        ),
    }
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
        if definition.catalog().find(tool).is_none() {
            let path = at("skill_scope").key("allowed_tools").index(index);
            let problem =
                Problem::error(path, format!("`allowed_tools` lists an unknown tool `{tool}`"));
            problems.push(problem.suggesting(tool, definition.catalog().names()));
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
        if parameter.default.as_ref().is_some_and(|default| default.len() > MAX_VARIABLE_BYTES) {
            let message = format!("the default of `{name}` is past the limit of 1 MiB");
            problems.push(Problem::error(at("default"), message));
        }
        let path = JsonPath::root().key("parameters").index(index);
        problems.extend(crate::form::declaration_problem(parameter, &path));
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
