//! Keeping secrets from scripts, and masked values from being acted on.

use std::collections::BTreeSet;

use serde_json::Value;
use tapline_model::{Condition, Script, Step, StepKind, Variables, template};

use super::{Break, Drive};

impl Drive<'_> {
    /// Whether the variable `name` is a secret. A skill can get one under another name.
    pub(super) fn is_secret(&self, name: &str, scope: &Variables) -> bool {
        let secrets = &self.journal.privacy.secrets;
        let value = scope.get(name);
        // What is stored in the open is none, whatever it looks like.
        let is_stored = self.journal.run.variables.get(name) == value;
        secrets.get(name).is_some()
            || !is_stored && value.is_some_and(|it| secrets.occurs_in(&template::as_text(it)))
    }

    /// Notes it if `step` saves a value in which a secret is masked.
    pub(super) fn note_saved(&mut self, step: &Step, value: Option<&Value>) {
        if let (Some(name), Some(value)) = (&step.save_as, value)
            && !step.asks_secret()
            && self.journal.privacy.is_masked(value)
        {
            self.journal.state.masking.variables.insert(name.clone());
        }
    }

    /// Release 0.1.0 did not note which variables it saved with a secret masked in them.
    pub(super) fn note_saved_earlier(&mut self) {
        let (plan, scope) = (self.plan, self.variables.clone());
        if !plan.workflow.secret_names().is_empty() {
            for step in &plan.workflow.steps {
                self.note_saved(step, step.save_as.as_ref().and_then(|name| scope.get(name)));
            }
        }
    }

    /// Fails a step that would type, seek or expect a masked value. Only showing one is harmless.
    pub(super) fn check_step_unmasked(&self, step: &Step, scope: &Variables) -> Result<(), Break> {
        let only_shows =
            matches!(step.kind, StepKind::Input(_) | StepKind::End(_) | StepKind::Assert(_));
        if self.journal.state.masking.variables.is_empty() || only_shows {
            return Ok(());
        }
        let paths = step.texts().into_iter().flat_map(template::placeholders).map(|it| it.path);
        self.check_unmasked(paths, scope)?;
        // A `require` that cannot be checked should not first be put to a person.
        step.require.iter().try_for_each(|it| self.check_condition_unmasked(it, scope))
    }

    /// Fails code that mentions a variable with a masked value, since it could compute with that.
    pub(super) fn check_code_unmasked(&self, code: &str, scope: &Variables) -> Result<(), Break> {
        self.check_unmasked(Script::variables_named(code), scope)
    }

    /// Fails a condition that would be decided by a masked value.
    pub(super) fn check_condition_unmasked(
        &self,
        condition: &Condition,
        scope: &Variables,
    ) -> Result<(), Break> {
        if self.journal.state.masking.variables.is_empty() {
            return Ok(());
        }
        let filled_in = condition.texts().into_iter().flat_map(template::placeholders);
        self.check_unmasked(filled_in.map(|it| it.path).chain(condition.variables_named()), scope)
    }

    /// The variables with a masked value, each with the reason. Code can reach one without naming
    /// it, as through the workflow's prelude, so the engine must refuse the read itself.
    pub(super) fn masked_variables(&self, scope: &Variables) -> Vec<(String, String)> {
        if self.journal.state.masking.variables.is_empty() {
            return Vec::new();
        }
        scope
            .keys()
            .filter_map(|name| Some((name.clone(), self.why_masked(name, scope)?)))
            .collect()
    }

    /// The masks in the `replies` to a script's calls, each with the reason not to read it.
    pub(super) fn masks_in(&self, replies: &[Result<Value, String>]) -> Vec<(String, String)> {
        let values = replies.iter().flatten();
        let secrets: BTreeSet<_> =
            values.flat_map(|it| self.journal.privacy.masked_in(it)).collect();
        let why = |secret: &str| {
            format!("a text that a call gave cannot be used: the secret `{secret}` is masked in it")
        };
        secrets.iter().map(|secret| (format!("{{{secret}}}"), why(secret))).collect()
    }

    fn check_unmasked<'p>(
        &self,
        mut paths: impl Iterator<Item = &'p str>,
        scope: &Variables,
    ) -> Result<(), Break> {
        let why = paths.find_map(|path| self.why_masked(path.trim(), scope));
        why.map_or(Ok(()), |why| Err(Break::refuse(why)))
    }

    /// Why the value at `path` cannot be used, if a secret is masked in it.
    fn why_masked(&self, path: &str, scope: &Variables) -> Option<String> {
        let stack = self.stack();
        let loops = stack.levels().iter().filter_map(|level| level.step?.for_each.as_ref());
        // An item is as masked as the list that it comes from.
        let mut variable = path.split('.').next().unwrap_or_default();
        for each in loops.rev() {
            if each.item == variable {
                variable = each.variable();
            }
        }
        if !self.journal.state.masking.variables.contains(variable) {
            return None;
        }
        let text = template::as_text(template::lookup(scope, path)?);
        let secret = template::placeholders(&text).next()?.path;
        Some(format!(
            "`{path}` cannot be used: the phone showed the secret `{secret}` in it, which is masked"
        ))
    }
}
