//! What a condition can ask about.

use std::fmt;
use std::time::Duration;

use serde_json::Value;
use tapline_device::Scene;
use tapline_model::{Variables, template};

use crate::ConditionError;

static NO_VARIABLES: Variables = Variables::new();

/// The state of a run and its phone at one moment.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) variables: &'a Variables,
    is_secret: &'a (dyn Fn(&str) -> bool + Sync),
    pub(crate) unusable: &'a [(String, String)],
    scene: Option<&'a Scene>,
    elapsed: Duration,
    step_results: &'a (dyn Fn(&str) -> Option<bool> + Sync),
}

impl<'a> Context<'a> {
    /// No variables, no screen, no results, and no time gone by.
    pub fn new() -> Self {
        Self {
            variables: &NO_VARIABLES,
            is_secret: &|_| false,
            unusable: &[],
            scene: None,
            elapsed: Duration::ZERO,
            step_results: &|_| None,
        }
    }

    /// Gives the run's variables.
    #[must_use]
    pub fn variables(self, variables: &'a Variables) -> Self {
        Self { variables, ..self }
    }

    /// Gives a way to tell, from a variable's name, whether it holds a secret. Scripts do not see
    /// those that do.
    #[must_use]
    pub fn secrets(self, is_secret: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        Self { is_secret, ..self }
    }

    /// Gives the variables that a script must not use, each with the reason.
    #[doc(hidden)]
    #[must_use]
    pub fn unusable(self, unusable: &'a [(String, String)]) -> Self {
        Self { unusable, ..self }
    }

    /// Gives the screen.
    #[must_use]
    pub fn scene(self, scene: &'a Scene) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// Gives the time since this visit to the step began.
    #[must_use]
    pub fn elapsed(self, elapsed: Duration) -> Self {
        Self { elapsed, ..self }
    }

    /// Gives a way to tell, from a step's id, whether its latest result succeeded.
    #[must_use]
    pub fn step_results(self, step_results: &'a (dyn Fn(&str) -> Option<bool> + Sync)) -> Self {
        Self { step_results, ..self }
    }

    /// The variable with this name, or the value at a path such as `order.lines.0`.
    pub fn variable(&self, path: &str) -> Option<&'a Value> {
        self.variables.get(path).or_else(|| template::lookup(self.variables, path))
    }

    pub(crate) fn variables_without_secrets(&self) -> Variables {
        let open = self.variables.iter().filter(|(name, _)| !(self.is_secret)(name));
        open.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// The screen. An absent one is an error, never an empty screen.
    pub fn screen(&self) -> Result<&'a Scene, ConditionError> {
        self.scene.ok_or(ConditionError::NoScreen)
    }

    /// The time since this visit to the step began.
    pub fn time_in_step(&self) -> Duration {
        self.elapsed
    }

    /// Whether the latest result of the step with this id succeeded, if it has one.
    pub fn step_succeeded(&self, step_id: &str) -> Option<bool> {
        (self.step_results)(step_id)
    }
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// Shows no value, since a variable may hold a secret.
impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("variables", &self.variables.keys())
            .field("elapsed", &self.elapsed)
            .finish_non_exhaustive()
    }
}
