//! One run, with its steps and their evidence.

use std::collections::HashSet;

use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use tapline_host::model::template::as_text;
use tapline_host::model::{CallResult, Event, EventKind, Plan, Run, StepResult};
use tapline_host::report::{self, shared::words};
use tapline_host::store::KeptEvidence;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::inbox::Question;
use super::runs::RunView;
use super::values::{Named, Time, segment, wireframe};
use crate::driving::{Job, can_go_on};
use crate::error::ApiError;
use crate::extract::{Params, Segments};
use crate::state::Studio;

const STEPS_ON_A_PAGE: usize = 500;

/// A run with its steps.
#[derive(Serialize, ToSchema)]
pub(super) struct RunDetail {
    #[serde(flatten)]
    run: RunView,
    /// What it asks, while it waits.
    waiting: Option<Question>,
    /// Up to 500 of its finished steps.
    steps: Vec<FinishedStep>,
    /// How many steps have finished.
    step_count: usize,
    /// The workflow's outermost steps that have no result.
    upcoming: Vec<UpcomingStep>,
    /// What has happened besides the steps.
    events: Vec<RunNote>,
    /// If it failed or was cancelled, the guarded actions that it and its earlier attempts sent.
    warnings: Vec<String>,
    /// The runs that have taken over from it.
    retried_by: Vec<String>,
    /// The secrets that `resume` must be given.
    secrets_needed: Vec<String>,
    /// Why it did not go on when Studio last tried.
    problem: Option<String>,
}

/// One finished visit to a step.
#[derive(Serialize, ToSchema)]
struct FinishedStep {
    /// Its place in the run, from 0.
    sequence: usize,
    id: String,
    kind: String,
    /// What the step does.
    words: String,
    #[schema(inline)]
    status: StepStatus,
    /// How it went.
    detail: String,
    /// What it read.
    value: Option<String>,
    /// What a failed step sought.
    expected: Option<String>,
    /// The nearest labels that a failed step found.
    found: Vec<String>,
    /// Its item in a loop, from 0.
    item: Option<usize>,
    calls: Vec<FinishedCall>,
    started_at: Time,
    milliseconds: u64,
    evidence: Option<StepEvidence>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum StepStatus {
    Passed,
    Failed,
    Skipped,
}

/// One use of a tool.
#[derive(Serialize, ToSchema)]
struct FinishedCall {
    words: String,
    success: bool,
    detail: String,
    /// Whether it is irreversible or needs an approval.
    guarded: bool,
}

/// What was kept of the phone at a step.
#[derive(Serialize, ToSchema)]
struct StepEvidence {
    /// Where its picture is.
    screen_url: Option<String>,
    /// The end of the app's log.
    log: Option<String>,
    /// Why there is no screenshot.
    note: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UpcomingStep {
    id: String,
    words: String,
}

/// A question, a decision, a lost phone or the like.
#[derive(Serialize, ToSchema)]
struct RunNote {
    at: Time,
    /// The step during which it happened.
    sequence: usize,
    /// Its kind, such as "Approved".
    label: String,
    words: String,
    /// Who decided it.
    by: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Offset {
    /// How many to leave out at the start.
    #[serde(default)]
    #[param(required = false)]
    pub(super) from: usize,
}

/// Show a run with its steps
#[utoipa::path(get, path = "/api/runs/{id}", params(("id" = String, Path), Offset),
    responses((status = 200, body = RunDetail)))]
pub(super) async fn show_run(
    State(studio): State<Studio>,
    Segments(id): Segments<String>,
    Params(Offset { from }): Params<Offset>,
) -> Reply<RunDetail> {
    studio.blocking(async move |studio| detail(&studio, &id, from).await.map(Json)).await
}

async fn detail(studio: &Studio, id: &str, from: usize) -> Result<RunDetail, ApiError> {
    let (_, plan) = studio.host.run_in_brief(id).await?;
    let run = studio.host.run(id).await?;
    let mut view = studio.view(&run)?;
    view.values = Named::all(&run.variables, &plan.workflow);

    let shown = from..from.saturating_add(STEPS_ON_A_PAGE);
    let evidence = studio.host.store()?.kept_evidence(id, shown.clone())?;
    let steps = run.step_results.iter().filter(|it| shown.contains(&it.sequence)).map(|result| {
        let kept = evidence.iter().find(|kept| kept.sequence == result.sequence);
        finished_step(result, &plan, kept.map(|kept| step_evidence(id, kept)))
    });
    let visited: HashSet<_> = run.step_results.iter().map(|result| &result.step_id).collect();
    let upcoming = plan.workflow.steps.iter().filter(|step| !visited.contains(&step.id));
    let retries = run.events.iter().filter(|event| event.kind == EventKind::Retried);
    let mut secrets_needed = Vec::new();
    if !run.status.has_ended() {
        secrets_needed.extend(studio.secrets_lacking(&run, &plan).await?);
    }
    Ok(RunDetail {
        run: view,
        waiting: studio.question_of(&run, &plan).await?,
        steps: steps.collect(),
        step_count: run.step_results.len(),
        upcoming: upcoming
            .map(|step| UpcomingStep { id: step.id.clone(), words: words::step(step) })
            .collect(),
        events: run.events.iter().map(note).collect(),
        warnings: studio.warnings_of(&run).await?,
        retried_by: retries.map(|event| event.detail.clone()).collect(),
        secrets_needed,
        problem: studio.problem_of(&run),
    })
}

impl Studio {
    /// Why Studio could not go on with `run`, unless another process has since.
    pub(super) fn problem_of(&self, run: &Run) -> Option<String> {
        self.driving.problem(&Job::Run(run.id.clone())).filter(|_| can_go_on(run))
    }
}

fn finished_step(result: &StepResult, plan: &Plan, evidence: Option<StepEvidence>) -> FinishedStep {
    let status = match result {
        StepResult { skipped: true, .. } => StepStatus::Skipped,
        StepResult { success: true, .. } => StepStatus::Passed,
        _ => StepStatus::Failed,
    };
    // A step's own call has its values filled in, where the workflow has placeholders.
    let step = plan.workflow.step(&result.step_id);
    let own_call =
        result.own_calls().last().filter(|_| step.is_some_and(|it| it.tool_call().is_some()));
    let in_words = own_call.map(|it| words::call(&it.call)).or_else(|| step.map(words::step));
    let took = result.timestamp.duration_since(result.started_at);
    FinishedStep {
        sequence: result.sequence,
        id: result.step_id.clone(),
        kind: result.kind.clone(),
        words: in_words.unwrap_or_else(|| result.step_id.clone()),
        status,
        detail: words::prose(&result.detail),
        value: result.value.as_ref().map(|value| as_text(value).into_owned()),
        expected: result.expected.as_deref().map(words::prose),
        found: result.found.clone(),
        item: result.item,
        calls: result.calls.iter().map(finished_call).collect(),
        started_at: Time(result.started_at),
        milliseconds: took.as_millis().try_into().unwrap_or_default(),
        evidence,
    }
}

fn finished_call(result: &CallResult) -> FinishedCall {
    FinishedCall {
        words: words::call(&result.call),
        success: result.success,
        detail: words::prose(&result.detail),
        guarded: result.guarded,
    }
}

fn step_evidence(run_id: &str, kept: &KeptEvidence) -> StepEvidence {
    let url = format!("/api/runs/{}/steps/{}/screen", segment(run_id), kept.sequence);
    let (log, note) = (kept.log.clone(), kept.note.clone());
    StepEvidence { screen_url: kept.has_screen.then_some(url), log, note }
}

fn note(event: &Event) -> RunNote {
    let (label, words) = words::event(event);
    let (at, by) = (Time(event.at), event.by.clone());
    RunNote { at, sequence: event.sequence, label: label.to_owned(), words, by }
}

/// Get the screenshot of a step, or else a drawing of its screen
#[utoipa::path(get, path = "/api/runs/{id}/steps/{sequence}/screen",
    params(("id" = String, Path), ("sequence" = u32, Path)),
    responses((status = 200, content(("image/png"), ("image/svg+xml")))))]
pub(super) async fn screen_of_step(
    State(studio): State<Studio>,
    Segments((id, sequence)): Segments<(String, u32)>,
) -> Result<Response, ApiError> {
    let read = async move |studio: Studio| {
        let evidence = studio.host.store()?.evidence_of_step(&id, sequence)?.unwrap_or_default();
        match evidence.screenshot {
            Some(png) => Ok(([(CONTENT_TYPE, "image/png")], png).into_response()),
            None => wireframe(evidence.scene.as_ref()),
        }
    };
    studio.blocking(read).await
}

/// Download the page that `tapline report` writes for a run
#[utoipa::path(get, path = "/api/runs/{id}/report", params(("id" = String, Path)),
    responses((status = 200, body = String, content_type = "text/html")))]
pub(super) async fn report_of_run(
    State(studio): State<Studio>,
    Segments(id): Segments<String>,
) -> Result<Response, ApiError> {
    let write = async move |studio: Studio| {
        let html = report::html(&[studio.host.record(&id).await?])?;
        let name = format!("attachment; filename=\"{}.html\"", segment(&id));
        let headers = [(CONTENT_TYPE, "text/html; charset=utf-8"), (CONTENT_DISPOSITION, &name)];
        Ok((headers, html).into_response())
    };
    studio.blocking(write).await
}
