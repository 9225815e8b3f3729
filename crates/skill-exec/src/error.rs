//! Why a skill did not run to an outcome.

use tapline_model::device::text::did_you_mean;
use tapline_model::{InvalidWorkflow, Suspended};

/// Why a skill has no outcome. Except for `Suspended`, no call was made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SkillError {
    /// The skill with this id is not made of steps.
    #[error("the skill `{0}` is advice for a planner, and only a `flow_template` can be invoked")]
    NotInvocable(String),
    /// The arguments do not fit the skill's parameters.
    #[error("the skill `{skill_id}` {}", mismatch(missing, unknown, parameters))]
    #[non_exhaustive]
    Arguments {
        /// The skill.
        skill_id: String,
        /// The parameters that need a value and have none.
        missing: Vec<String>,
        /// The arguments that are no parameter.
        unknown: Vec<String>,
        /// All of its parameters.
        parameters: Vec<String>,
    },
    /// With these arguments, some of its calls would be invalid.
    #[error("the skill `{skill_id}` cannot run: {problems}")]
    #[non_exhaustive]
    Invalid {
        /// The skill.
        skill_id: String,
        /// What is wrong with each call.
        problems: InvalidWorkflow,
    },
    /// The executor cannot go on now. Pass it up.
    #[error("{Suspended}")]
    Suspended,
}

impl From<Suspended> for SkillError {
    fn from(_: Suspended) -> Self {
        Self::Suspended
    }
}

fn mismatch(missing: &[String], unknown: &[String], parameters: &[String]) -> String {
    let needs = (!missing.is_empty()).then(|| format!("needs `{}`", missing.join("`, `")));
    let with_hint = |name: &String| match did_you_mean(name, parameters.iter().map(String::as_str))
    {
        Some(meant) => format!("`{name}` (did you mean `{meant}`?)"),
        None => format!("`{name}`"),
    };
    let strays: Vec<_> = unknown.iter().map(with_hint).collect();
    let lacks = (!strays.is_empty()).then(|| format!("has no parameter {}", strays.join(", ")));
    needs.into_iter().chain(lacks).collect::<Vec<_>>().join(" and ")
}
