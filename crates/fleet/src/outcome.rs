//! How a job ended.

use serde::{Deserialize, Serialize};
use tapline_host::model::{Run, RunStatus, Variables};

use crate::payload::{MAX_PAYLOAD_BYTES, clipped, json_size};

const REASON_CHARS: usize = 4000;

/// How a job ended. As JSON, it is the result of the job's Temporal workflow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// `completed`, `failed` or `cancelled`.
    pub status: RunStatus,
    /// Why it did not complete.
    pub reason: Option<String>,
    /// Its parameters, and what its steps saved.
    pub variables: Variables,
    /// The variables that did not fit in [`MAX_PAYLOAD_BYTES`]. The run's journal has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<String>,
}

impl Outcome {
    /// The outcome of `run`, less its largest variables if all do not fit.
    #[doc(hidden)]
    pub fn of(run: &Run) -> Self {
        let mut outcome = Self::bare(run.status, run.error.as_deref());
        outcome.variables.clone_from(&run.variables);

        let mut size = json_size(&outcome) + r#","omitted":[]"#.len();
        let mut by_size: Vec<_> =
            run.variables.iter().map(|(name, value)| (json_size(value), name)).collect();
        by_size.sort();
        while size > MAX_PAYLOAD_BYTES
            && let Some((saved, name)) = by_size.pop()
        {
            outcome.variables.remove(name);
            outcome.omitted.push(name.clone());
            size -= saved;
        }
        outcome
    }

    /// An outcome with no variables.
    pub(crate) fn bare(status: RunStatus, reason: Option<&str>) -> Self {
        let reason = reason.map(|reason| clipped(reason, REASON_CHARS));
        Self { status, reason, variables: Variables::new(), omitted: Vec::new() }
    }
}
