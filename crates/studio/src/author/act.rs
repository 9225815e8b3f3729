//! Doing on the phone what a person did on its picture. Each action is a run of one call.

mod call;
mod check;
mod draft;
mod pointed;
mod record;
mod stale;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tapline_host::model::{Run, RunStatus, template};
use tapline_host::report::shared::words;
use tokio::time::{Instant, sleep};
use utoipa::ToSchema;

pub(crate) use self::call::is_click;
use self::draft::{Draft, Gesture};
use self::record::{Recording, Target};
use self::stale::AsClicked;
use super::Desk;
use super::document::Document;
use super::phones::{Look, Seat};
use super::run::progress::OpenQuestion;
use super::screen::masking::masked;
use super::screen::{LiveScreen, present};
use crate::error::{ApiError, Code};
use crate::extract::{Body, Segments};
use crate::state::{Studio, locked};

/// How long one request waits for an approved action to end.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(100);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ActRequest {
    device: Option<String>,
    /// The id of the screen on which the action was chosen.
    screen: String,
    action: Gesture,
    /// Where its step goes. With none, it is only done.
    record: Option<Recording>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FinishRequest {
    record: Option<Recording>,
}

#[derive(Default, Serialize, ToSchema)]
pub(super) struct Acted {
    /// `done`, `failed`, or `waiting` for a person.
    status: &'static str,
    run_id: String,
    words: String,
    /// Why it failed.
    message: Option<String>,
    /// What it read.
    value: Option<String>,
    question: Option<OpenQuestion>,
    /// The text with the new step.
    document: Option<Document>,
    /// That step's id.
    step: Option<String>,
    /// The screen afterwards, if it can be read.
    screen: Option<LiveScreen>,
}

/// An action whose run has begun.
pub(super) struct Begun {
    device: String,
    draft: Draft,
    before: Arc<Look>,
}

/// Act on the phone, and record a step
///
/// The call passes policy and the journal like any other. If the screen has changed since `screen`,
/// nothing is touched and the answer is 409.
#[utoipa::path(post, path = "/api/author/act", request_body = ActRequest,
    responses((status = 200, body = Acted)))]
pub(super) async fn act(
    State(studio): State<Studio>,
    Extension(desk): Extension<Desk>,
    Body(asked): Body<ActRequest>,
) -> Result<Json<Acted>, ApiError> {
    studio.blocking(async move |studio| begin(&studio, &desk, asked).await).await.map(Json)
}

async fn begin(studio: &Studio, desk: &Desk, asked: ActRequest) -> Result<Acted, ApiError> {
    // Whatever would keep the step from being written is found before the phone is touched.
    let target = asked.record.map(|recording| Target::new(studio, recording)).transpose()?;
    let mut seat = desk.phones.turn(studio, asked.device.as_deref()).await?;
    seat.check_is_free(studio)?;
    let (before, as_clicked) =
        stale::screen_for(studio, &mut seat, &asked.screen, &asked.action).await?;
    let mut draft = Draft::new(asked.action, &before.masked, &studio.masks())?;
    draft.name_variable(desk, target.as_ref())?;
    let begun = Begun { device: seat.id.clone(), draft, before };

    let run = call::make(studio, &mut seat, &begun.draft, as_clicked).await?;
    if run.status.has_ended() {
        return conclude(studio, desk, &mut seat, &begun, &run, target).await;
    }
    // Whoever answers resumes the run, and opens the phone afresh.
    seat.close();
    let acted = Acted::new(&begun, &run);
    locked(&desk.waiting_actions).insert(run.id, Arc::new(begun));
    Ok(acted)
}

/// Finish an action that policy asked about
///
/// Once its question is answered, this waits up to 20 s for its end. The step is given once.
#[utoipa::path(post, path = "/api/author/act/{id}",
    params(("id" = String, Path, description = "The action's run.")), request_body = FinishRequest,
    responses((status = 200, body = Acted)))]
pub(super) async fn finish_action(
    State(studio): State<Studio>,
    Extension(desk): Extension<Desk>,
    Segments(id): Segments<String>,
    Body(FinishRequest { record }): Body<FinishRequest>,
) -> Result<Json<Acted>, ApiError> {
    studio.blocking(async move |studio| finish(&studio, &desk, &id, record).await).await.map(Json)
}

async fn finish(
    studio: &Studio,
    desk: &Desk,
    run_id: &str,
    record: Option<Recording>,
) -> Result<Acted, ApiError> {
    let target = record.map(|recording| Target::new(studio, recording)).transpose()?;
    let waiting = || {
        let gone = || ApiError::new(Code::NotFound, format!("no action waits in run `{run_id}`"));
        locked(&desk.waiting_actions).get(run_id).cloned().ok_or_else(gone)
    };
    let (begun, deadline) = (waiting()?, Instant::now() + PATIENCE);
    let mut run = studio.host.run(run_id).await?;
    while !run.status.has_ended() {
        if Instant::now() >= deadline {
            return Ok(Acted::new(&begun, &run));
        }
        sleep(POLL).await;
        run = studio.host.run(run_id).await?;
    }
    let mut seat = desk.phones.turn(studio, Some(&begun.device)).await?;
    // Another request may have had the turn, and the step, first.
    waiting()?;
    let acted = conclude(studio, desk, &mut seat, &begun, &run, target).await?;
    locked(&desk.waiting_actions).remove(run_id);
    Ok(acted)
}

/// What came of an action whose `run` has ended.
async fn conclude(
    studio: &Studio,
    desk: &Desk,
    seat: &mut Seat,
    begun: &Begun,
    run: &Run,
    target: Option<Target>,
) -> Result<Acted, ApiError> {
    let mut acted = Acted::new(begun, run);
    let is_done = run.status == RunStatus::Completed;
    let was_sent = run.step_results.iter().any(|result| result.delivered());
    seat.has_spilt_secret |= !is_done && was_sent && begun.draft.secret().is_some();

    // The action has been done, so its step is given even if the screen cannot be read now.
    let mut after = Vec::new();
    if seat.check_is_free(studio).is_ok() {
        let scenes = check::look_until_at_rest(seat, begun.draft.wants_check).await;
        after.extend(scenes.iter().map(|scene| masked(studio, seat, scene.clone()).masked));
        if let Some(scene) = scenes.into_iter().next_back() {
            acted.screen = present(studio, seat, scene).await.ok();
        }
    }
    if let Some(target) = target.filter(|_| is_done) {
        let (text, id) = target.add(&begun.draft, &begun.before.masked, &after)?;
        if let Some((name, value)) = begun.draft.secret() {
            desk.remember_secret(studio, &text.file, name, value);
        }
        (acted.document, acted.step) = (Some(text.describe(studio, desk)?), Some(id));
    }
    Ok(acted)
}

impl Acted {
    fn new(begun: &Begun, run: &Run) -> Self {
        let result = run.step_results.last();
        let status = match run.status {
            RunStatus::Completed => "done",
            RunStatus::Failed | RunStatus::Cancelled => "failed",
            _ => "waiting",
        };
        let failure = result.filter(|it| !it.success).map(|it| &it.detail).or(run.error.as_ref());
        let value = result.and_then(|it| it.value.as_ref()).filter(|value| value.is_string());
        let mut call = begun.draft.call.clone();
        call.args.remove("verify");
        Self {
            status,
            run_id: run.id.clone(),
            words: words::call(&call),
            message: failure.map(|why| in_words(why)),
            value: value.map(|value| template::as_text(value).into_owned()),
            question: OpenQuestion::of(run),
            ..Self::default()
        }
    }
}

fn in_words(failure: &str) -> String {
    if failure.contains(AsClicked::KIND) {
        AsClicked::FAILURE.into()
    } else {
        words::prose(failure)
    }
}
