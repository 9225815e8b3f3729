//! The workflow that prepares a phone for its rows.

use tapline_device::Device;
use tapline_model::{Plan, Run, Variables};
use tapline_runner::Start;
use tapline_store::RunFilter;

use super::worker::resume;
use crate::{Host, HostError};

/// Runs the setup, unless it is the last thing that the phone did. So one that was killed goes on
/// where it was, and one that a person saw through is not repeated.
pub(super) async fn run(
    host: &Host,
    phone: &dyn Device,
    plan: &Plan,
    variables: &Variables,
) -> Result<Run, HostError> {
    let last = host.runs(&RunFilter::default().device(phone.id()).limit(1))?.pop();
    if let Some(last) = last.filter(|last| last.definition_id == plan.workflow.id) {
        let secrets = plan.workflow.secret_names();
        let mut open = variables.iter().filter(|(name, _)| !secrets.contains(name.as_str()));
        let is_same = open.all(|(name, value)| last.variables.get(name) == Some(value))
            && host.run_in_brief(&last.id).await?.1.workflow == plan.workflow;
        if is_same && !last.status.has_failed() {
            return resume(host, phone, &last.id, variables).await;
        } else if !last.status.has_ended() {
            host.cancel(&last.id, "its batch, whose setup has changed").await?;
        }
    }
    host.start(plan.clone(), phone, Start::with(variables.clone())).await
}
