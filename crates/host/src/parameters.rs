//! Values for a workflow's parameters and secrets.

use std::borrow::Cow;
use std::env;

use tapline_model::{Definition, Parameter, Variables, template};
use tapline_policy::Secrets;
use tapline_workbook::Value as Stored;

use crate::HostError;
use crate::advice::suggestion;
use crate::values::{Spelling, Unfit, in_form};

/// The environment variable from which the secret `name` is taken.
pub fn secret_variable(name: &str) -> String {
    format!("TAPLINE_PARAM_{}", name.to_ascii_uppercase())
}

/// The name and value of each secret that this process's environment holds. A screen may show one
/// that another workflow has typed, so they are all masked, declared or not.
pub(crate) fn secrets_in_environment() -> Vec<(String, String)> {
    let prefix = secret_variable("");
    let mut secrets = Vec::new();
    for (variable, value) in env::vars_os() {
        if let Some(name) = variable.to_string_lossy().to_ascii_uppercase().strip_prefix(&prefix) {
            // The name goes into a placeholder, by which a masked value is known.
            let name = name.to_ascii_lowercase();
            let name = if template::is_name(&name) { name } else { "secret".to_owned() };
            secrets.push((name, value.to_string_lossy().into_owned()));
        }
    }
    secrets
}

/// Masks all of the secrets in the environment, for a screen that is read outside any run.
#[doc(hidden)]
pub fn masking_environment() -> Secrets {
    let mut secrets = Secrets::default();
    for (name, value) in secrets_in_environment() {
        secrets.hide(&name, &value);
    }
    secrets
}

/// The `given` values, each of which must be for a parameter or a secret input, together with the
/// workflow's other secrets from the environment. A number or a date is put in its parameter's
/// form.
pub fn parameters(
    workflow: &Definition,
    given: impl IntoIterator<Item = (String, String)>,
) -> Result<Variables, HostError> {
    let secrets = workflow.secret_names();
    let known = || {
        workflow
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .chain(secrets.iter().copied())
    };
    let mut variables = Variables::new();
    for (name, value) in given {
        if !known().any(|known| known == name) {
            let hint = suggestion(&name, known());
            let message = format!("`{}` has no parameter `{name}`{hint}", workflow.id);
            return Err(HostError::Usage(message));
        }
        let value = parameter_value(workflow, &name, &value)?;
        if variables.insert(name.clone(), value.into()).is_some() {
            return Err(HostError::Usage(format!("the parameter `{name}` is given twice")));
        }
    }
    for name in secrets {
        // CI systems set a secret that they lack to nothing, and typing that would clear a field.
        if let Some(value) = env::var(secret_variable(name)).ok().filter(|value| !value.is_empty())
        {
            variables.entry(name.to_owned()).or_insert(value.into());
        }
    }
    Ok(variables)
}

/// `workflow`, with all that a run of it takes as its parameters. A run that starts `from` a later
/// step may also be given what the earlier ones would have saved.
#[doc(hidden)]
pub fn with_inputs_from<'w>(workflow: &'w Definition, from: Option<&str>) -> Cow<'w, Definition> {
    let mut widened = Cow::Borrowed(workflow);
    if from.is_some() {
        let open = workflow.own_steps().filter(|step| !step.asks_secret());
        for name in open.filter_map(|step| step.save_as.as_ref()) {
            if widened.parameter(name).is_none() {
                widened.to_mut().parameters.push(Parameter::new(name));
            }
        }
    }
    widened
}

/// What a person's `text` for the parameter `name` is typed as.
#[doc(hidden)]
pub fn parameter_value(workflow: &Definition, name: &str, text: &str) -> Result<String, HostError> {
    // A secret has no type, and is not quoted when a run refuses it for its pattern.
    let Some(parameter) = workflow.parameter(name).filter(|it| !it.secret) else {
        return Ok(text.to_owned());
    };
    match in_form(&parameter.form, text, Stored::Text, Spelling::default()) {
        Ok(value) => Ok(value.into_owned()),
        Err(Unfit { reason, .. }) => {
            Err(HostError::Usage(format!("the parameter `{name}`: `{text:.60}` {reason}")))
        }
    }
}

/// The secret parameters that a new run of `workflow` needs and that `variables` lack.
pub fn missing_secrets(workflow: &Definition, variables: &Variables) -> Vec<String> {
    let secrets = workflow.needed_parameters().filter(|parameter| parameter.secret);
    secrets.map(|it| it.name.clone()).filter(|name| !variables.contains_key(name)).collect()
}
