//! Loading the selected files as tests, each with its values.

use std::collections::{HashMap, HashSet};

use tapline_maestro::is_yaml;

use super::selection::Candidate;
use super::{Request, Test};
use crate::{Host, HostError, Loaded, parameters, secret_variable};

/// It is an error if any of the `candidates` cannot run.
pub(super) fn load(
    host: &Host,
    request: &Request,
    candidates: Vec<Candidate>,
) -> Result<Vec<Test>, HostError> {
    let tests = load_each(host, request, candidates)?;
    request.inputs.check_secret_names(tests.iter().map(|test| &test.plan))?;
    check_secrets_stay_secret(&tests)?;
    remark_on_unused_values(host, request, &tests);
    Ok(tests)
}

/// Loads all before it gives up, so that one pass shows the errors of every file.
fn load_each(
    host: &Host,
    request: &Request,
    candidates: Vec<Candidate>,
) -> Result<Vec<Test>, HostError> {
    let mut invalid = Vec::new();
    let mut warned = HashSet::new();
    let mut tests = Vec::new();
    for Candidate { file, name, properties, .. } in candidates {
        let loaded = host.load_with(&file, &request.inputs)?;
        if loaded.has_errors() {
            invalid.push(loaded);
            continue;
        }
        for (source, warning) in loaded.diagnostics() {
            // Many tests may share one subflow.
            let line = format!("{source}:{warning}");
            if warned.insert(line.clone()) {
                host.remark(&line);
            }
        }
        let plan = loaded.into_plan()?;
        let variables = parameters(&plan.workflow, request.inputs.declared_by(&plan.workflow))?;
        tests.push(Test { name, file, properties, plan, variables });
    }
    if !invalid.is_empty() {
        return Err(HostError::Workflow(Box::new(Loaded::of_all(invalid))));
    }

    let mut problems = Vec::new();
    for test in &tests {
        if let Err(error) = host.check(&test.plan, &test.variables) {
            let file = test.file.display();
            problems.extend(error.to_string().lines().map(|line| format!("{file}: {line}")));
            problems.extend(how_to_give_values(test).iter().map(|line| format!("{file}: {line}")));
        }
    }
    if !problems.is_empty() {
        return Err(HostError::Usage(problems.join("\n")));
    }
    Ok(tests)
}

/// A line for each value that `test` needs and lacks.
fn how_to_give_values(test: &Test) -> Vec<String> {
    let mut lines = Vec::new();
    for parameter in test.plan.workflow.needed_parameters() {
        let name = &parameter.name;
        if test.variables.contains_key(name) {
            continue;
        }
        lines.push(if parameter.secret {
            format!("set {}", secret_variable(name))
        } else if is_yaml(&test.file) {
            format!("give -e {}=VALUE", name.to_ascii_uppercase())
        } else {
            format!("give -p {name}=VALUE")
        });
    }
    lines
}

/// A mistyped name would leave a test with its default, and nothing else would tell.
fn remark_on_unused_values(host: &Host, request: &Request, tests: &[Test]) {
    for (name, _) in &request.inputs.values {
        let mut taken = tests.iter().flat_map(|test| test.variables.keys());
        if !taken.any(|taken| taken.eq_ignore_ascii_case(name)) {
            host.remark(&format!("no selected test takes `{name}`"));
        }
    }
}

/// A run stores its open parameters, so a value that is one test's secret may not be one.
fn check_secrets_stay_secret(tests: &[Test]) -> Result<(), HostError> {
    let mut owners = HashMap::new();
    for test in tests {
        owners.extend(test.secrets().into_keys().map(|name| (name, &test.file)));
    }
    for test in tests {
        let secrets = test.plan.workflow.secret_names();
        for name in test.variables.keys().filter(|name| !secrets.contains(name.as_str())) {
            if let Some(owner) = owners.get(name) {
                return Err(HostError::Usage(format!(
                    "`{name}` is a secret in {}, but {} would store it; declare it `secret` there \
                     too, or give --secret if that is a flow",
                    owner.display(),
                    test.file.display()
                )));
            }
        }
    }
    Ok(())
}
