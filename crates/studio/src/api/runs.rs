//! The list of runs.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use tapline_host::device::text::clipped;
use tapline_host::model::template::as_text;
use tapline_host::model::{Run, RunStatus, StoreError};
use tapline_host::report::shared::{Query, searchable, words};
use tapline_host::store::RunFilter;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::values::{Named, Time};
use crate::author::is_click;
use crate::error::{ApiError, Code};
use crate::extract::Params;
use crate::state::Studio;

const USUAL_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;
const MOST_VALUES: usize = 20;
const LONGEST_VALUE: usize = 200;
/// A search reads every run, so it hands back what it has found by then.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// A run, without its steps.
#[derive(Clone, PartialEq, Serialize, ToSchema)]
#[schema(as = Run)]
pub(super) struct RunView {
    pub(super) id: String,
    /// Its workflow's id.
    workflow: String,
    /// Its workflow's title.
    title: String,
    /// Its phone.
    device: String,
    status: Status,
    /// The step that it is at, or at which it failed.
    step: Option<String>,
    /// Why it failed or was cancelled.
    error: Option<String>,
    /// What it asks, while it waits.
    question: Option<String>,
    /// Whether its question has an answer that it has yet to take up.
    is_decided: bool,
    /// Its parameters and saved values. Only a run's own route has all of them, and whole.
    pub(super) values: Vec<Named>,
    /// The run that it retries.
    retry_of: Option<String>,
    batch: Option<BatchRow>,
    /// The id of its suite.
    suite: Option<String>,
    created_at: Time,
    updated_at: Time,
}

/// The row of a batch that a run is for.
#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub(super) struct BatchRow {
    /// The batch.
    pub(super) id: i64,
    /// The row's number in its file.
    pub(super) row: u32,
}

/// How far a run is. An `interrupted` one waits for nobody, but no process drives it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = RunStatus)]
pub(super) enum Status {
    Pending,
    Running,
    Waiting,
    Interrupted,
    Completed,
    Failed,
    Cancelled,
}

impl Status {
    pub(super) fn of(run: &Run) -> Self {
        match run.status {
            _ if run.interrupted => Self::Interrupted,
            RunStatus::Pending => Self::Pending,
            RunStatus::Running => Self::Running,
            RunStatus::Waiting => Self::Waiting,
            RunStatus::Completed => Self::Completed,
            RunStatus::Failed => Self::Failed,
            RunStatus::Cancelled => Self::Cancelled,
        }
    }

    /// What the store may have for such a run.
    fn stored(self) -> &'static [RunStatus] {
        match self {
            Self::Pending | Self::Running | Self::Interrupted => {
                &[RunStatus::Pending, RunStatus::Running]
            }
            Self::Waiting => &[RunStatus::Waiting],
            Self::Completed => &[RunStatus::Completed],
            Self::Failed => &[RunStatus::Failed],
            Self::Cancelled => &[RunStatus::Cancelled],
        }
    }
}

impl Studio {
    pub(super) fn view(&self, run: &Run) -> Result<RunView, ApiError> {
        let texts = run.variables.iter().map(|(name, value)| (name, as_text(value)));
        // A secret is stored as its own placeholder.
        let open = texts.filter(|(name, text)| *text != format!("{{{name}}}"));
        let values = open.map(|(name, text)| Named::new(name, &clipped(&text, LONGEST_VALUE)));
        Ok(RunView {
            id: run.id.clone(),
            workflow: run.definition_id.clone(),
            title: self.host.store()?.title_of_run(&run.id)?,
            device: run.device.clone(),
            status: Status::of(run),
            step: run.current_step_id.clone(),
            error: run.error.as_deref().map(words::prose),
            question: run.waiting.as_ref().map(words::question),
            is_decided: run.waiting.as_ref().is_some_and(|waiting| waiting.decision.is_some()),
            values: values.take(MOST_VALUES).collect(),
            retry_of: run.retry_of.clone(),
            batch: self.row_of(&run.id)?,
            suite: self.host.store()?.suite_of_run(&run.id)?.map(str::to_owned),
            created_at: Time(run.created_at),
            updated_at: Time(run.updated_at),
        })
    }

    /// The run with this id as it stands now.
    pub(super) fn view_of(&self, run_id: &str) -> Result<RunView, ApiError> {
        let run = self.find_run(run_id)?;
        self.view(&run.ok_or_else(|| StoreError::UnknownRun(run_id.to_owned()))?)
    }

    /// All that a search of `run` looks at.
    fn search_text(&self, run: &Run) -> Result<String, ApiError> {
        let mut parts = vec![searchable(run), self.host.store()?.title_of_run(&run.id)?];
        parts.extend(self.row_of(&run.id)?.map(|it| format!("row {}", it.row)));
        // The note of how a name was given, as in "ada (approve --rows)", is no part of it.
        let deciders = run.events.iter().filter_map(|event| event.by.as_deref());
        parts.extend(deciders.map(|by| by.trim_end_matches(" (approve --rows)").to_owned()));
        Ok(parts.join(" | "))
    }

    pub(super) fn row_of(&self, run_id: &str) -> Result<Option<BatchRow>, ApiError> {
        Ok(self.host.store()?.batch_of_run(run_id)?.map(|(id, row)| BatchRow { id, row }))
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Which {
    status: Option<Status>,
    /// A phone's name.
    device: Option<String>,
    /// Words that must all be in a run's id, workflow, title, phone, values, error, question,
    /// deciders or `row N`.
    search: Option<String>,
    /// A batch's id.
    batch: Option<i64>,
    /// A suite's id.
    suite: Option<String>,
    /// The `next` of the page before.
    before: Option<String>,
    /// The most runs on a page: 50, or up to 200.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct RunPage {
    runs: Vec<RunView>,
    /// The `before` of the next page. A long search gives one with few or no runs.
    next: Option<String>,
}

/// List runs, newest first
///
/// Only a search finds the Author screen's clicks that went well and asked nothing.
#[utoipa::path(get, path = "/api/runs", params(Which), responses((status = 200, body = RunPage)))]
pub(super) async fn list_runs(
    State(studio): State<Studio>,
    Params(which): Params<Which>,
) -> Reply<RunPage> {
    studio.blocking(async move |studio| page(&studio, which).map(Json)).await
}

/// Whether `run` is a click that has needed nobody. A recording leaves one of those for each step.
fn is_routine(run: &Run) -> bool {
    let is_going_well = !run.interrupted && !run.status.has_failed();
    is_click(run) && is_going_well && run.events.is_empty()
}

fn page(studio: &Studio, which: Which) -> Result<RunPage, ApiError> {
    let limit = which.limit.unwrap_or(USUAL_PAGE);
    if !(1..=LARGEST_PAGE).contains(&limit) {
        return Err(ApiError::new(Code::BadRequest, format!("`limit` is 1 to {LARGEST_PAGE}")));
    }
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let query = Query::new(&which.search.unwrap_or_default());
    let is_wanted = |run: &Run| {
        if which.status.is_some_and(|status| status != Status::of(run)) {
            Ok(false)
        } else if query.is_empty() {
            Ok(!is_routine(run))
        } else {
            studio.search_text(run).map(|text| query.matches(&text))
        }
    };
    // One run more than a page tells whether there is a next.
    let at_once = if query.is_empty() { limit + 1 } else { LARGEST_PAGE + 1 };
    let mut filter = RunFilter::default().limit(at_once);
    filter =
        which.status.into_iter().flat_map(Status::stored).copied().fold(filter, RunFilter::status);
    filter = given(which.device).into_iter().fold(filter, RunFilter::device);
    filter = given(which.suite).into_iter().fold(filter, RunFilter::suite);
    filter = which.batch.into_iter().fold(filter, RunFilter::batch);

    let began = Instant::now();
    let mut page = RunPage { runs: Vec::new(), next: given(which.before) };
    loop {
        let runs = studio.host.runs(&page.next.iter().fold(filter.clone(), RunFilter::before))?;
        for run in &runs {
            if is_wanted(run)? {
                if page.runs.len() == limit {
                    return Ok(page);
                }
                page.runs.push(studio.view(run)?);
            }
            page.next = Some(run.id.clone());
        }
        if runs.len() < at_once {
            return Ok(RunPage { next: None, ..page });
        } else if began.elapsed() > SEARCH_TIME {
            return Ok(page);
        }
    }
}
