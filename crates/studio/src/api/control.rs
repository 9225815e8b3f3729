//! What the owner can do to a run: resume, retry and cancel.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use tapline_host::model::{Plan, Run, Variables};
use tapline_host::runner::{Resume, RetryFrom, RunError};
use tapline_host::{Host, HostError, is_of_fleet};
use utoipa::ToSchema;

use super::Reply;
use super::runs::RunView;
use super::values::Secrets;
use crate::access::Person;
use crate::driving::{Job, Then, secrets_among};
use crate::error::ApiError;
use crate::extract::{Body, Segments};
use crate::state::Studio;

impl Studio {
    /// A run without its results, and its plan, unless a fleet's worker is in charge of it.
    pub(super) async fn own_run(&self, run_id: &str) -> Result<(Run, Plan), HostError> {
        let found = self.host.run_in_brief(run_id).await?;
        if is_of_fleet(run_id) {
            let why = "this run is a fleet's job; use `tapline fleet`";
            return Err(RunError::Refused(why.to_owned()).into());
        }
        Ok(found)
    }

    /// Goes on with a run in the background, with the secrets at hand and those `given`.
    pub(super) async fn resume(
        &self,
        run_id: &str,
        given: Variables,
        anyway: bool,
    ) -> Result<(), HostError> {
        let (run, plan) = self.own_run(run_id).await?;
        let mut secrets = self.secrets_for(&run, &plan)?;
        secrets.extend(secrets_among(&plan, given));
        let resume = Resume::with(secrets.clone()).anyway(anyway);
        let work = async move |host: Host| host.resume(&run.id, resume).await;
        self.for_run(run_id, &plan).launch(secrets, Then::Nothing, work).await.map(drop)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ResumeRun {
    #[serde(default)]
    secrets: Secrets,
    /// Go on even though another run has used the phone since.
    #[serde(default)]
    anyway: bool,
}

/// Go on with an unfinished run
#[utoipa::path(post, path = "/api/runs/{id}/resume", params(("id" = String, Path)),
    request_body = ResumeRun, responses((status = 200, body = RunView)))]
pub(super) async fn resume(
    State(studio): State<Studio>,
    Segments(id): Segments<String>,
    Body(asked): Body<ResumeRun>,
) -> Reply<RunView> {
    let resume = async move |studio: Studio| {
        studio.resume(&id, asked.secrets.all(), asked.anyway).await?;
        studio.view_of(&id).map(Json)
    };
    studio.blocking(resume).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RetryRun {
    #[serde(default)]
    secrets: Secrets,
    /// The step to start at, if not the one that failed.
    from: Option<String>,
    /// Send again an action that has already reached the phone.
    #[serde(default)]
    redo: bool,
    /// Go on in mid-workflow even though a run with other values has used the phone since.
    #[serde(default)]
    anyway: bool,
}

/// Start a new run that takes over from a failed or cancelled one
#[utoipa::path(post, path = "/api/runs/{id}/retry", params(("id" = String, Path)),
    request_body = RetryRun, responses((status = 201, body = RunView)))]
pub(super) async fn retry(
    State(studio): State<Studio>,
    Segments(id): Segments<String>,
    Body(asked): Body<RetryRun>,
) -> Result<(StatusCode, Json<RunView>), ApiError> {
    let retry = async move |studio: Studio| {
        let (run, plan) = studio.own_run(&id).await?;
        let mut secrets = studio.secrets_for(&run, &plan)?;
        secrets.extend(asked.secrets.all());
        // A retry would store a value under any other name.
        let secrets = secrets_among(&plan, secrets);
        let from = RetryFrom::with(secrets.clone()).redo(asked.redo).anyway(asked.anyway);
        let from = asked.from.into_iter().fold(from, RetryFrom::step);
        let studio = studio.for_run(&id, &plan);
        let work = async move |host: Host| host.retry(&id, from).await;
        let new_id = studio.launch(secrets, Then::Nothing, work).await?;
        Ok((StatusCode::CREATED, Json(studio.view_of(&new_id)?)))
    };
    studio.blocking(retry).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CancelRun {
    /// Who cancels it, for the record.
    by: Option<String>,
}

/// End a run, whichever process drives it
#[utoipa::path(post, path = "/api/runs/{id}/cancel", params(("id" = String, Path)),
    request_body = CancelRun, responses((status = 200, body = RunView)))]
pub(super) async fn cancel(
    State(studio): State<Studio>,
    Extension(person): Extension<Person>,
    Segments(id): Segments<String>,
    Body(asked): Body<CancelRun>,
) -> Reply<RunView> {
    let cancel = async move |studio: Studio| {
        let (_, plan) = studio.own_run(&id).await?;
        let by = studio.name_of(&person, asked.by)?;
        let run = studio.for_run(&id, &plan).host.cancel(&id, &by).await?;
        studio.driving.forget(&Job::Run(id));
        studio.view(&run).map(Json)
    };
    studio.blocking(cancel).await
}
