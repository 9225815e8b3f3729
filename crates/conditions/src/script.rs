//! The `script` condition.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use tapline_model::{Condition, Problem, Script, ScriptEngine, ScriptOutcome};

use crate::params::{TEXT, Written, at};
use crate::{ConditionError, Context, Evaluator, Params};

/// Answers a condition by running its `code`, which must give `true` or `false`. The code sees the
/// variables that are no secrets, and can call no tools.
///
/// This crate has no engine, so [register](crate::Registry::register) it with one, as
/// [`Condition::SCRIPT`].
#[derive(Clone)]
pub struct ScriptCondition {
    engine: Arc<dyn ScriptEngine>,
}

impl ScriptCondition {
    /// Runs code on `engine`.
    pub fn new(engine: Arc<dyn ScriptEngine>) -> Self {
        Self { engine }
    }
}

impl Evaluator for ScriptCondition {
    fn evaluate(&self, params: &Params, context: &Context<'_>) -> Result<bool, ConditionError> {
        let code = code_of(params).map_err(ConditionError::failed)?;
        let variables = context.variables_without_secrets();
        let mut script = Script::new(&code, &variables);
        script.unusable = context.unusable;
        script.now = Timestamp::now();
        script.seed = RandomState::new().hash_one(());
        let given = match self.engine.run(&script).map_err(ConditionError::failed)? {
            ScriptOutcome::Done { value: Value::Bool(holds), .. } => return Ok(holds),
            // The text "false" would count as true, so nothing is converted.
            ScriptOutcome::Done { value, .. } => kind_of(&value),
            ScriptOutcome::Call { .. } => "a call of a tool",
        };
        Err(ConditionError::Failed(format!(
            "the code of a `script` condition must give true or false, not {given}"
        )))
    }

    fn fills_placeholders(&self) -> bool {
        false
    }

    fn check(&self, params: &Params) -> Vec<Problem> {
        let mut problems = written(params).unknown_keys(&["code"]);
        match code_of(params).map(|code| self.engine.check(&code)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => problems.push(Problem::error(at("code"), error.to_string())),
            Err(problem) => problems.push(*problem),
        }
        problems
    }
}

impl fmt::Debug for ScriptCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptCondition").finish_non_exhaustive()
    }
}

fn written(params: &Params) -> Written<'_> {
    Written { kind: Condition::SCRIPT, params }
}

fn code_of(params: &Params) -> Result<String, Box<Problem>> {
    written(params).read_unfilled("code", &TEXT)
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null or undefined",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}
