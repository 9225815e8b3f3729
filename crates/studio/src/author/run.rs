//! Trying a text as it is, whole or in part.

mod part;
pub(super) mod progress;

use std::collections::BTreeMap;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tapline_host::device::Device;
use tapline_host::maestro::{DEVICE_PARAMETER, parameter_name};
use tapline_host::model::{Parameter, Plan, Variables, template};
use tapline_host::runner::Start;
use tapline_host::{Host, Inputs, parameters, with_inputs_from};
use utoipa::ToSchema;

use self::part::Part;
use super::document::Text;
use super::watched::Watched;
use super::{Desk, refusal};
use crate::driving::{Then, secrets_among};
use crate::error::{ApiError, Code};
use crate::extract::Body;
use crate::state::Studio;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TrialRequest {
    file: String,
    text: String,
    device: Option<String>,
    /// The first step; by default the workflow's.
    from: Option<String>,
    /// The last step. No `finally` runs after it.
    until: Option<String>,
    /// With `from`, also what earlier steps would have saved.
    parameters: Option<BTreeMap<String, String>>,
    /// They are kept in memory for the file's later runs.
    secrets: Option<BTreeMap<String, String>>,
    /// Starts even though that skips guards.
    anyway: Option<bool>,
}

/// A run that has begun, or else why none has.
#[derive(Default, Serialize, ToSchema)]
pub(super) struct Trial {
    run_id: Option<String>,
    missing: Vec<MissingValue>,
    /// The checks that this start would skip.
    guards: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct MissingValue {
    name: String,
    is_secret: bool,
    why: String,
}

/// Run a text, saved or not
///
/// The run goes on in the background. None begins while a value is missing, or while a start in the
/// middle would skip a guard.
#[utoipa::path(post, path = "/api/author/run", request_body = TrialRequest,
    responses((status = 200, body = Trial)))]
pub(super) async fn run_text(
    State(studio): State<Studio>,
    Extension(desk): Extension<Desk>,
    Body(asked): Body<TrialRequest>,
) -> Result<Json<Trial>, ApiError> {
    studio.blocking(async move |studio| begin(&studio, &desk, asked).await).await.map(Json)
}

async fn begin(studio: &Studio, desk: &Desk, asked: TrialRequest) -> Result<Trial, ApiError> {
    let text = Text::new(studio, &asked.file, &asked.text)?;
    let (plan, variables) = prepare(studio, desk, &text, &asked)?;
    let part = Part::new(&plan, asked.from.as_deref(), asked.until.as_deref())?;
    let missing = missing(&plan, &part, &variables)?;
    let guards = if asked.anyway == Some(true) { Vec::new() } else { part.skipped_guards() };
    if !missing.is_empty() || !guards.is_empty() {
        return Ok(Trial { run_id: None, missing, guards });
    }
    let studio = &studio.for_trial(&plan);
    studio.host.check(&plan, &variables)?;

    let mut seat = desk.phones.turn(studio, asked.device.as_deref()).await?;
    seat.check_is_free(studio)?;
    let phone = seat.phone()?;
    check_is_new_job(&studio.host, &plan, &variables, phone.as_ref()).await?;
    // The run takes over the open phone, and with it the one reader of its screen.
    seat.close();
    let (phone, latest) = Watched::new(phone);

    let secrets = secrets_among(&plan, variables.clone());
    let mut start = Start::with(variables);
    start = asked.from.iter().fold(start, Start::first_step);
    start = asked.until.iter().fold(start, Start::last_step);
    let work = async move |host: Host| host.start(plan, &phone, start).await;
    let run_id = studio.launch(secrets, Then::Nothing, work).await?;
    seat.watch(&run_id, latest);
    Ok(Trial { run_id: Some(run_id), ..Trial::default() })
}

/// The plan of `text`, and the values that it is given.
fn prepare(
    studio: &Studio,
    desk: &Desk,
    text: &Text,
    asked: &TrialRequest,
) -> Result<(Plan, Variables), ApiError> {
    let mut secrets = asked.secrets.clone().unwrap_or_default();
    // A blank secret would clear its field.
    secrets.retain(|_, value| !value.is_empty());
    let mut inputs = Inputs::default();
    inputs.secrets = secrets.keys().cloned().collect();
    inputs.values = asked.parameters.clone().into_iter().flatten().chain(secrets).collect();
    let plan = text.load(studio, desk, &inputs)?.into_plan()?;

    let takes = with_inputs_from(&plan.workflow, asked.from.as_deref());
    let mut values = inputs.values_for(&plan);
    for name in takes.parameters.iter().filter(|it| it.secret).map(|it| &it.name) {
        if values.iter().all(|(given, _)| parameter_name(given) != *name) {
            values.extend(desk.secret(&text.file, name).map(|value| (name.clone(), value)));
        }
    }
    let variables = parameters(&takes, values)?;
    for name in plan.secret_names() {
        if let Some(value) = variables.get(name) {
            desk.remember_secret(studio, &text.file, name, &template::as_text(value));
        }
    }
    Ok((plan, variables))
}

fn missing(plan: &Plan, part: &Part, given: &Variables) -> Result<Vec<MissingValue>, ApiError> {
    let mut missing = Vec::new();
    for Parameter { name, description, secret, .. } in plan.workflow.needed_parameters() {
        if !given.contains_key(name) && name != DEVICE_PARAMETER {
            let why = if description.is_empty() { "The workflow needs it." } else { description };
            missing.push(MissingValue { name: name.clone(), is_secret: *secret, why: why.into() });
        }
    }
    for (name, saver) in part.unsaved() {
        if saver.asks_secret() {
            let id = &saver.id;
            return Err(refusal(format!(
                "start at step `{id}` or before it, which asks for `{name}`"
            )));
        } else if !given.contains_key(name) && missing.iter().all(|known| known.name != name) {
            let why = format!("Step `{}` would have saved it.", saver.id);
            missing.push(MissingValue { name: name.to_owned(), is_secret: false, why });
        }
    }
    Ok(missing)
}

/// Refuses to do again what an interrupted run may already have done, such as a payment.
pub(super) async fn check_is_new_job(
    host: &Host,
    plan: &Plan,
    variables: &Variables,
    phone: &dyn Device,
) -> Result<(), ApiError> {
    let earlier = host.unfinished_runs_of(plan, variables, Some(phone), Some(phone.id())).await?;
    let Some(unfinished) = earlier.first() else { return Ok(()) };
    let message = format!(
        "run {} of this job is unfinished, and may have sent a guarded action; resume or cancel it \
         first",
        unfinished.run.id
    );
    Err(ApiError::new(Code::Conflict, message))
}
