//! The phones, and who holds each.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use futures::future::try_join_all;
use serde::Serialize;
use tapline_host::is_simulated;
use tapline_host::store::RunFilter;
use tokio::time::timeout;
use utoipa::ToSchema;

use super::Reply;
use crate::error::ApiError;
use crate::state::Studio;

/// One phone that hangs must not hold the list up.
const IDENTITY_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Serialize, ToSchema)]
pub(super) struct Phones {
    phones: Vec<Phone>,
    /// Why adb could not be asked.
    problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Phone {
    /// What a request gives as its `device`.
    name: String,
    model: Option<String>,
    /// adb's word for it, which is `device` if it can be used; or `simulated`, or `absent`.
    state: String,
    is_default: bool,
    holder: Option<Holder>,
}

/// The run, in any of this user's stores, that has a phone to itself.
#[derive(Serialize, ToSchema)]
struct Holder {
    run_id: String,
    /// Its workflow's id, if the run is in Studio's store.
    workflow: Option<String>,
    /// That workflow's title.
    title: Option<String>,
    /// `running` or `waiting`.
    status: String,
    /// The id of the process that drives it.
    process: Option<u32>,
}

/// List the phones that adb knows, and those that runs are on
#[utoipa::path(get, path = "/api/phones", responses((status = 200, body = Phones)))]
pub(super) async fn list_phones(State(studio): State<Studio>) -> Reply<Phones> {
    let list = async |studio: Studio| {
        let (attached, problem) = match studio.host.attached_phones().await {
            Ok(attached) => (attached, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let mut known: Vec<_> =
            attached.into_iter().map(|it| (it.serial, it.model, it.state)).collect();
        let unfinished = studio.host.runs(&RunFilter::default().unfinished())?;
        let in_use = unfinished.into_iter().map(|run| run.device);
        for name in studio.default_phone.clone().into_iter().chain(in_use).chain(["sim".to_owned()])
        {
            if known.iter().all(|(other, ..)| *other != name) {
                let state = if is_simulated(&name) { "simulated" } else { "absent" };
                known.push((name, None, state.to_owned()));
            }
        }
        let phones = known.into_iter().map(async |(name, model, state)| {
            let holder = holder_of(&studio, &name, state == "device").await?;
            let is_default = studio.default_phone.as_ref() == Some(&name);
            Ok::<_, ApiError>(Phone { name, model, state, is_default, holder })
        });
        Ok(Json(Phones { phones: try_join_all(phones).await?, problem }))
    };
    studio.blocking(list).await
}

async fn holder_of(
    studio: &Studio,
    name: &str,
    is_ready: bool,
) -> Result<Option<Holder>, ApiError> {
    let mut identity = None;
    if is_ready {
        // Only the phone itself can tell the name under which all stores lock it.
        let ask = async {
            let phone = studio.host.phone(Some(name)).await.ok()?;
            phone.identity().await.ok()?;
            phone.shared_identity()
        };
        identity = timeout(IDENTITY_PATIENCE, ask).await.ok().flatten();
    } else if !is_simulated(name) {
        let last =
            studio.host.runs(&RunFilter::default().unfinished().device(name).limit(1))?.pop();
        identity = last.and_then(|run| run.phone);
    }
    let Some(holder) = studio.host.store()?.holder_of_phone(name, identity.as_deref())? else {
        return Ok(None);
    };
    let run = studio.find_run(&holder.run_id)?;
    let title = studio.host.store()?.title_of_run(&holder.run_id)?;
    Ok(Some(Holder {
        title: run.is_some().then_some(title),
        run_id: holder.run_id,
        workflow: run.map(|run| run.definition_id),
        status: if holder.process.is_some() { "running" } else { "waiting" }.to_owned(),
        process: holder.process,
    }))
}
