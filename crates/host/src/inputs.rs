//! The values that a person gives to one or several workflows.

use std::env;
use std::path::Path;

use tapline_maestro::{is_yaml, parameter_name};
use tapline_model::{Definition, Plan, Variables};

use crate::{HostError, secret_variable};

/// The values that a person gives to one or several workflows, and how Maestro flows take them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Inputs {
    /// Each value with its name, as it was typed.
    pub values: Vec<(String, String)>,
    /// The names of a flow's variables that are secret. A workflow file declares its own.
    pub secrets: Vec<String>,
    /// Whether a flow refuses several matches, a variable with no value, and a check that cannot fail.
    pub strict: bool,
    /// Whether rows give further values. A flow then refuses a variable that has none.
    pub has_rows: bool,
}

impl Inputs {
    /// The values that `workflow` declares, under its names for them and ready for
    /// [`parameters`](crate::parameters). The shell's `MAESTRO_*` variables count as given.
    pub fn declared_by(&self, workflow: &Definition) -> Vec<(String, String)> {
        let secrets = workflow.secret_names();
        let is_declared = |name: &str| workflow.parameter(name).is_some() || secrets.contains(name);
        let mut declared: Vec<(String, String)> = Vec::new();
        // As in Maestro, the last value of a name counts.
        for (name, value) in self.with_shell_values().into_iter().rev() {
            let name = parameter_name(&name);
            if is_declared(&name) && declared.iter().all(|(known, _)| *known != name) {
                declared.insert(0, (name, value));
            }
        }
        declared
    }

    /// The values for a run of `plan`. A flow declares nothing, so it passes over a value that it
    /// does not use; for a workflow file, [`parameters`](crate::parameters) refuses one.
    pub fn values_for(&self, plan: &Plan) -> Vec<(String, String)> {
        if plan.source.as_ref().is_some_and(|source| is_yaml(Path::new(&source.path))) {
            return self.declared_by(&plan.workflow);
        }
        // A flow that has been converted to JSON still takes `USER` for `user`.
        let own_name = |name: &String| {
            let folded = parameter_name(name);
            if plan.workflow.parameter(&folded).is_some() { folded } else { name.clone() }
        };
        self.values.iter().map(|(name, value)| (own_name(name), value.clone())).collect()
    }

    /// Refuses a secret's name that is not given and that none of the `plans` reads. It is likely
    /// a slip, which would leave the variable that was meant in the open.
    #[doc(hidden)]
    pub fn check_secret_names<'p>(
        &self,
        plans: impl IntoIterator<Item = &'p Plan>,
    ) -> Result<(), HostError> {
        let mut known: Vec<String> = self.secret_values().into_keys().collect();
        for plan in plans {
            let read = plan.workflow.secret_names();
            known.extend(read.into_iter().map(parameter_name));
        }
        for name in &self.secrets {
            let is_in_environment = env::var_os(secret_variable(name)).is_some();
            if !is_in_environment && !known.contains(&parameter_name(name)) {
                return Err(HostError::Usage(format!(
                    "--secret names `{name}`, which is neither given nor read; check its spelling"
                )));
            }
        }
        Ok(())
    }

    /// The given values that are to be secret, by their parameters' names.
    #[doc(hidden)]
    pub fn secret_values(&self) -> Variables {
        let mut secrets = Variables::new();
        for (name, value) in self.with_shell_values() {
            if self.secrets.iter().any(|secret| secret.eq_ignore_ascii_case(&name)) {
                secrets.insert(parameter_name(&name), value.into());
            }
        }
        secrets
    }

    /// The shell's `MAESTRO_*` variables, and then the values that were typed.
    pub(crate) fn with_shell_values(&self) -> Vec<(String, String)> {
        let shell = env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            (name.starts_with("MAESTRO_") && !value.is_empty()).then_some((name, value))
        });
        shell.chain(self.values.iter().cloned()).collect()
    }
}
