//! Runs a skill: checks its arguments, fills in its calls, and hands each to a
//! [`ToolExecutor`](tapline_model::ToolExecutor), which alone looks and acts.
//!
//! [`check_arguments`] needs no executor, so a file can be checked before a run. [`run`] is
//! deterministic: given the same answers it makes the same calls. After a crash it can therefore
//! be run again from the top, with an executor that answers finished calls from its journal.
//!
//! ```
//! use tapline_model::{Args, Definition, Parameter, Skill, Step, Workflow};
//! use tapline_skill_exec::check_arguments;
//!
//! let mut definition = Definition::new("sign-in", "Sign in");
//! definition.parameters = vec![Parameter::new("user"), Parameter::new("pin")];
//! definition.steps = vec![
//!     Step::tool("user", "type_text", [("target_view_id", "user"), ("text", "{user}")]),
//!     Step::tool("pin", "type_text", [("target_view_id", "pin"), ("text", "{pin}")]),
//! ];
//! let skill = Skill::flow_template(Workflow::new(definition)?)?;
//!
//! let args = Args::from([("usr", "ada")]);
//! assert_eq!(
//!     check_arguments(&skill, &args).unwrap_err().to_string(),
//!     "the skill `sign-in` needs `user`, `pin` and has no parameter `usr` (did you mean `user`?)"
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod error;
mod run;

pub use arguments::check_arguments;
pub use error::SkillError;
pub use run::{SkillOutcome, run, run_steps};
