//! Keeping a host's idle runs and their jobs in step.
//!
//! A job may be cancelled, terminated or timed out while its host is down, so nothing is sent to the
//! host to free the phone. The host asks.

use std::collections::BTreeSet;

use tapline_host::model::Run;
use tapline_host::store::RunFilter;
use temporalio_client::{Client, NamespacedClient, WorkflowExecutionInfo};
use temporalio_common::data_converters::RawValue;

use super::phones::Phones;
use super::{ROUND, on_thread};
use crate::FleetError;
use crate::temporal::client::{Handle, about};
use crate::temporal::failed;
use crate::temporal::status::is_open;
use crate::temporal::workflow::{JobWorkflow, STANDING, Standing};
use crate::turn::job_of;

pub(super) async fn forever(phones: &Phones, client: &Client) {
    // A waiting run may be ended at this host's own terminal, and its job must hear of that too.
    let mut watched = BTreeSet::new();
    loop {
        let unfinished = phones.runs(RunFilter::default().unfinished()).await.unwrap_or_default();
        let idle = unfinished.into_iter().filter(|run| phones.is_idle(&run.device));
        watched.extend(idle.map(|run| run.id).filter(|id| job_of(id).is_some()));

        for id in watched.clone() {
            let Some(mut found) = phones.runs(RunFilter::default().id(&id)).await else { continue };
            match found.pop() {
                Some(run) if !phones.is_idle(&run.device) => {}
                Some(run) => match reconcile(phones, client, &run).await {
                    Ok(()) if run.status.has_ended() => _ = watched.remove(&id),
                    Ok(()) => {}
                    Err(error) => phones.log_change("sweep", error.to_string()),
                },
                None => _ = watched.remove(&id),
            }
        }
        tokio::time::sleep(ROUND).await;
    }
}

async fn reconcile(phones: &Phones, client: &Client, run: &Run) -> Result<(), FleetError> {
    let Some((job, execution)) = job_of(&run.id) else { return Ok(()) };
    let execution = WorkflowExecutionInfo::builder()
        .namespace(client.namespace())
        .workflow_id(job)
        .run_id(execution)
        .build();
    let handle = Handle::new(client.clone(), execution);
    match handle.describe(Default::default()).await.map_err(about(job)) {
        Ok(found) if is_open(found.status()) => {
            let standing: Standing =
                found.memo().get(STANDING).map_err(failed)?.unwrap_or_default();
            let open = run.waiting.as_ref().filter(|waiting| waiting.decision.is_none());
            let is_behind = standing
                .waiting
                .is_some_and(|shown| open.is_none_or(|open| open.number != shown.number));
            if is_behind && found.raw().pending_workflow_task.is_none() {
                handle
                    .signal(JobWorkflow::wake, RawValue::default(), Default::default())
                    .await
                    .map_err(about(job))?;
            }
        }
        Ok(_) | Err(FleetError::UnknownJob(_)) if run.status.has_ended() => {}
        Ok(_) | Err(FleetError::UnknownJob(_)) => {
            let (host, run_id) = (phones.host.clone(), run.id.clone());
            on_thread(async move || host.cancel(&run_id, "Temporal").await).await?;
            phones.log(&format!("{}: job {job}: cancelled", run.device));
        }
        Err(error) => return Err(error),
    }
    Ok(())
}
