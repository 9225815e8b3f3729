//! The way from a skill or a planner to the phone.

use async_trait::async_trait;
use tapline_device::Scene;

use crate::{CallResult, Step, Usage, Variables};

/// The work in hand cannot go on now: the run waits for a person, lost its phone, or was refused.
/// Pass it up at once. The executor knows the reason, and the work is taken up again on resume.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the run is suspended")]
pub struct Suspended;

/// The one gate: every call passes the same validation, scope, policy and journal.
#[async_trait]
pub trait ToolExecutor: Send {
    /// Makes the call of a tool `step`, honouring its options. A call that fails is a result.
    ///
    /// The call's placeholders must be filled in already, except for the secrets that a planner
    /// uses by name. Its conditions and `expected_state` are filled from `variables`.
    async fn execute(
        &mut self,
        step: &Step,
        variables: &Variables,
    ) -> Result<CallResult, Suspended>;

    /// The screen now, redacted, or why it cannot be read.
    async fn look(&mut self) -> Result<Result<Scene, String>, Suspended>;

    /// Waits for the enclosing step's `expected_state`, and tells what is missing if it never holds.
    async fn unmet_expectation(&mut self) -> Result<Option<String>, Suspended>;

    /// Adds to what the enclosing step has spent on a model.
    fn record_usage(&mut self, usage: Usage);
}
