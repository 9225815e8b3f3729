//! Starting a run, unless its job has been started before.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use tapline_host::model::template::as_text;
use tapline_host::model::{Plan, Run, StoreError, Variables};
use tapline_host::runner::{RunError, Start};
use tapline_host::{Host, HostError, Inputs, Unfinished, missing_secrets, parameters};
use tokio::time::{Instant, sleep};
use utoipa::ToSchema;

use super::runs::RunView;
use super::values::Secrets;
use crate::driving::{Then, can_go_on, secrets_among};
use crate::error::{ApiError, Code};
use crate::extract::Body;
use crate::state::Studio;

/// How long a request waits for another with the same key to create their run.
const TWIN_PATIENCE: Duration = Duration::from_secs(10);
const TWIN_POLL: Duration = Duration::from_millis(50);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StartRun {
    /// A workflow or a Maestro flow, from Studio's folder.
    file: String,
    /// Its parameters. Give an amount as a string, since a JSON number drops its last zeros.
    #[serde(default)]
    parameters: BTreeMap<String, Value>,
    #[serde(default)]
    secrets: Secrets,
    /// Its phone, if not Studio's default.
    device: Option<String>,
    /// The run's id. One key is one run, however often the request is sent.
    id: Option<String>,
}

/// A job that has passed its checks.
struct Wanted {
    plan: Plan,
    variables: Variables,
    device: Option<String>,
    key: Option<String>,
}

/// Start a workflow
///
/// It answers once the run has begun. If the job has a run already, that one goes on.
#[utoipa::path(post, path = "/api/runs", request_body = StartRun, responses(
    (status = 201, body = RunView, description = "A new run"),
    (status = 200, body = RunView, description = "The run that this job has already"),
))]
pub(super) async fn start_run(
    State(studio): State<Studio>,
    Body(asked): Body<StartRun>,
) -> Result<(StatusCode, Json<RunView>), ApiError> {
    let start = async move |studio: Studio| {
        let (status, run_id) = start_once(&studio, &read(&studio, asked)?).await?;
        Ok((status, Json(studio.view_of(&run_id)?)))
    };
    studio.blocking(start).await
}

fn read(studio: &Studio, asked: StartRun) -> Result<Wanted, ApiError> {
    let mut inputs = Inputs::default();
    for (name, value) in asked.parameters {
        if !matches!(value, Value::String(_) | Value::Number(_) | Value::Bool(_)) {
            let message = format!("the parameter `{name}` is not a string, number or boolean");
            return Err(ApiError::new(Code::BadRequest, message));
        }
        inputs.values.push((name, as_text(&value).into_owned()));
    }
    for (name, value) in asked.secrets.into_pairs() {
        inputs.secrets.push(name.clone());
        inputs.values.push((name, value));
    }
    let path = studio.folder.existing(&asked.file)?;
    // A pipe would never end.
    if !path.is_file() {
        return Err(ApiError::new(Code::BadRequest, format!("`{}` is no file", asked.file)));
    }
    let plan = studio.host.load_with(&path, &inputs)?.into_plan()?;
    let variables = parameters(&plan.workflow, inputs.values_for(&plan))?;
    let device = studio.phone_name(asked.device.as_deref())?;
    Ok(Wanted { plan, variables, device, key: asked.id })
}

async fn start_once(studio: &Studio, job: &Wanted) -> Result<(StatusCode, String), ApiError> {
    let began = Instant::now();
    loop {
        if let Some(run) = job.run_with_key(studio).await? {
            return job.go_on_with(studio, run).await;
        }
        ApiError::unless_no_secrets(missing_secrets(&job.plan.workflow, &job.variables))?;
        studio.host.check(&job.plan, &job.variables)?;
        // An unfinished run may find its phone at another address.
        let name = job.device.as_deref();
        let phone = studio.host.phone(name).await;
        let present = phone.as_deref().ok();
        let earlier =
            studio.host.unfinished_runs_of(&job.plan, &job.variables, present, name).await?;
        if let Some(run) = job.own_among(earlier)? {
            return job.go_on_with(studio, run).await;
        }

        let (plan, phone) = (job.plan.clone(), phone?);
        let start = job.key.iter().fold(Start::with(job.variables.clone()), Start::id);
        let work = async move |host: Host| host.start(plan, phone.as_ref(), start).await;
        match studio.launch(job.secrets(), Then::Nothing, work).await {
            Err(error) if job.has_twin(&error) && began.elapsed() < TWIN_PATIENCE => {
                sleep(TWIN_POLL).await
            }
            launched => return Ok((StatusCode::CREATED, launched?)),
        }
    }
}

impl Wanted {
    fn secrets(&self) -> Variables {
        secrets_among(&self.plan, self.variables.clone())
    }

    async fn run_with_key(&self, studio: &Studio) -> Result<Option<Run>, HostError> {
        let Some(key) = &self.key else { return Ok(None) };
        studio.host.run_with_key(key, &self.plan, &self.variables).await
    }

    /// The unfinished run that is this very job. One that only may be is a reason to refuse, since
    /// a new run could repeat its guarded action.
    fn own_among(&self, earlier: Vec<Unfinished>) -> Result<Option<Run>, ApiError> {
        // Two keys are two jobs, however alike.
        let mut earlier = earlier.into_iter().filter(|it| self.key.is_none() || !it.has_key());
        let Some(found) = earlier.next() else { return Ok(None) };
        let is_same = self.key.is_none()
            && !found.is_edited
            && found.respelt.is_none()
            && !found.run.is_partial();
        if is_same {
            return Ok(Some(found.run));
        }
        let message =
            format!("run {} of this job is unfinished; resume or cancel it", found.run.id);
        Err(ApiError::new(Code::Conflict, message))
    }

    /// Whether `error` comes of another request with the same key, at the same moment.
    fn has_twin(&self, error: &HostError) -> bool {
        match error {
            HostError::Run(RunError::Store(
                StoreError::RunExists(run_id)
                | StoreError::RunHeld { run_id, .. }
                | StoreError::PhoneHeld { run_id, .. }
                | StoreError::PhoneReserved { run_id, .. },
            )) => self.key.as_ref() == Some(run_id),
            _ => false,
        }
    }

    async fn go_on_with(
        &self,
        studio: &Studio,
        run: Run,
    ) -> Result<(StatusCode, String), ApiError> {
        if can_go_on(&run) {
            match studio.resume(&run.id, self.secrets(), false).await {
                // Another request or process has got there first.
                Ok(()) | Err(HostError::Run(RunError::Store(StoreError::RunHeld { .. }))) => {}
                Err(error) => return Err(error.into()),
            }
        } else if !run.status.has_ended() {
            studio.keep_secrets(&run.id, self.secrets());
        }
        Ok((StatusCode::OK, run.id))
    }
}
