//! What happens, as it happens. It is read from the store, so every process's runs are in it.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::{Extension, Json};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use tapline_host::model::{Run, RunStatus};
use tapline_host::store::RunFilter;
use tapline_host::{Cursor, EventPage};
use tokio::time::sleep;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use crate::access::Person;
use crate::error::ApiError;
use crate::extract::{Params, Segments};
use crate::state::Studio;

const POLL: Duration = Duration::from_millis(250);
/// How many runs are read at once when looking for new ones.
const NEW_RUNS_AT_ONCE: usize = 20;

/// Follow the inbox and all runs, as server-sent events
///
/// `inbox` has `{"count": N}`. It comes at once, and whenever the inbox changes. `run` has a `Run`
/// that has begun, moved or ended, and is for the owner only.
#[utoipa::path(get, path = "/api/events",
    responses((status = 200, body = String, content_type = "text/event-stream")))]
pub(super) async fn stream_events(
    State(studio): State<Studio>,
    Extension(person): Extension<Person>,
) -> impl IntoResponse {
    let watcher = Watcher { person, inbox: None, runs: None };
    let batches = stream::unfold(watcher, move |mut watcher| {
        let studio = studio.clone();
        async move {
            if watcher.inbox.is_some() {
                sleep(POLL).await;
            }
            let look = async move |studio: Studio| Ok((watcher.look(&studio).await?, watcher));
            // The stream ends on any error. A browser then connects again, and is told why.
            let looked = studio.blocking(look).await.ok();
            looked.filter(|_| !studio.host.options().stop.is_raised())
        }
    });
    let events = batches.flat_map(stream::iter).map(Ok::<_, Infallible>);
    // nginx would otherwise hold events back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
}

/// What one client has been told so far.
struct Watcher {
    person: Person,
    /// A text that changes whenever the inbox does.
    inbox: Option<String>,
    runs: Option<SeenRuns>,
}

#[derive(Default)]
struct SeenRuns {
    /// How each unfinished run stood.
    unfinished: HashMap<String, (Timestamp, RunStatus, bool)>,
    /// The ids of the newest runs. Any that is listed before them is new.
    newest: Vec<String>,
}

impl Watcher {
    async fn look(&mut self, studio: &Studio) -> Result<Vec<Event>, ApiError> {
        let mut events = Vec::new();
        if matches!(self.person, Person::Owner) {
            let is_first = self.runs.is_none();
            let changed = self.runs.get_or_insert_default().changes(studio, is_first)?;
            for run in changed.iter().filter(|_| !is_first) {
                let view = json!(studio.view(run)?);
                events.push(Event::default().event("run").data(view.to_string()));
            }
        }

        let waiting = studio.waiting_runs()?;
        let questions = waiting.iter().map(|it| (&it.id, it.updated_at, studio.problem_of(it)));
        let batches = studio.batches_to_approve(&waiting).await?;
        let inbox = Some(json!([Vec::from_iter(questions), batches]).to_string());
        if self.inbox != inbox {
            self.inbox = inbox;
            let count = json!({ "count": waiting.len() });
            events.push(Event::default().event("inbox").data(count.to_string()));
        }
        studio.access.check_still_in(&self.person)?;
        Ok(events)
    }
}

impl SeenRuns {
    /// The runs that have begun, moved or ended since the last call, oldest first.
    fn changes(&mut self, studio: &Studio, is_first: bool) -> Result<Vec<Run>, ApiError> {
        let mut runs = self.new_runs(studio, is_first)?;
        runs.extend(studio.host.runs(&RunFilter::default().unfinished())?);
        // Of two readings of one run, the later stands.
        let mut by_id: HashMap<_, _> = runs.into_iter().map(|run| (run.id.clone(), run)).collect();
        for id in self.unfinished.keys() {
            if !by_id.contains_key(id) {
                by_id.extend(studio.find_run(id)?.map(|ended| (id.clone(), ended)));
            }
        }

        let before = std::mem::take(&mut self.unfinished);
        let mut changed = Vec::new();
        for (id, run) in by_id {
            let standing = (run.updated_at, run.status, run.interrupted);
            let has_changed = before.get(&id) != Some(&standing);
            if !run.status.has_ended() {
                self.unfinished.insert(id, standing);
            }
            changed.extend(has_changed.then_some(run));
        }
        changed.sort_by_key(|run| run.updated_at);
        Ok(changed)
    }

    /// A short run begins and ends between two looks, so it is never seen unfinished.
    fn new_runs(&mut self, studio: &Studio, is_first: bool) -> Result<Vec<Run>, ApiError> {
        let filter = RunFilter::default().limit(NEW_RUNS_AT_ONCE);
        let mut page = studio.host.runs(&filter)?;
        let known =
            std::mem::replace(&mut self.newest, page.iter().map(|it| it.id.clone()).collect());
        let mut new = Vec::new();
        while let Some(last) = page.last().map(|run| run.id.clone()).filter(|_| !is_first) {
            // Two processes may create runs out of order, so a whole page is looked through.
            let last_known = page.iter().rposition(|run| known.contains(&run.id));
            let until = last_known.unwrap_or(page.len());
            new.extend(page.drain(..until).filter(|run| !known.contains(&run.id)));
            if last_known.is_some() {
                break;
            }
            page = studio.host.runs(&filter.clone().before(last))?;
        }
        Ok(new)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Since {
    /// The `cursor` of an earlier reply. Without it, the events begin with the run.
    #[param(value_type = Option<String>)]
    since: Option<Cursor>,
}

/// Up to 1,000 of a run's events.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes the host's `EventPage`")]
struct RunEvents {
    /// The objects that `tapline run --events` prints, oldest first.
    events: Vec<serde_json::Value>,
    /// The `since` from which to read on.
    cursor: String,
    /// Whether there may be more to read at once.
    is_full: bool,
    /// How far the run is.
    status: String,
    /// Whether it waits for nobody, yet no process drives it.
    interrupted: bool,
    current_step_id: Option<String>,
}

/// Read a run's events from a cursor on, missing none
#[utoipa::path(get, path = "/api/runs/{id}/events", params(("id" = String, Path), Since),
    responses((status = 200, body = RunEvents)))]
pub(super) async fn events_of_run(
    State(studio): State<Studio>,
    Segments(id): Segments<String>,
    Params(Since { since }): Params<Since>,
) -> Reply<EventPage> {
    Ok(Json(studio.host.events_since(&id, since.unwrap_or_default()).await?))
}
