//! The phones that the Author screen has open.
//!
//! Android lets one program at a time read its screen. So a phone is kept open only while a page
//! is looking at it, and is let go as soon as a run has it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tapline_host::device::{Device, Scene};
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep};

use super::screen::ScreenHolder;
use super::watched::Latest;
use crate::error::{ApiError, Code};
use crate::state::{Studio, locked};

/// A page looks about once a second, and a run waits 17 s for another reader to go.
const IDLE_TIME: Duration = Duration::from_secs(3);
const SCREENS_KEPT: usize = 16;

type SharedSeat = Arc<tokio::sync::Mutex<Seat>>;

/// Each phone's id and seat, by every name that it has been asked for.
#[derive(Default)]
pub(super) struct Phones(Mutex<HashMap<Option<String>, (String, SharedSeat)>>);

/// What is known of one phone. One request at a time has it.
pub(super) struct Seat {
    pub(super) id: String,
    open: Option<Arc<dyn Device>>,
    last_used: Instant,
    /// The screens that pages were last given, each with its id.
    given: VecDeque<(String, Arc<Look>)>,
    /// The run that was last begun here, and what it has seen.
    watched: Option<(String, Latest)>,
    /// Whether a field may hold part of a secret, which masking would not recognise.
    pub(super) has_spilt_secret: bool,
}

/// One reading of the screen.
pub(super) struct Look {
    pub(super) real: Scene,
    /// What may be told of it. Its elements have the same positions, unless it has none.
    pub(super) masked: Scene,
    /// Why no picture may be given of it.
    pub(super) withheld: Option<String>,
}

impl Phones {
    /// Waits for a turn at the phone called `name`.
    pub(super) async fn turn(
        &self,
        studio: &Studio,
        name: Option<&str>,
    ) -> Result<OwnedMutexGuard<Seat>, ApiError> {
        let name = name.filter(|name| !name.is_empty()).map(str::to_owned);
        let known = locked(&self.0).get(&name).map(|(_, seat)| seat.clone());
        let mut studio = studio.clone();
        if let Some(seat) = known {
            let turn = seat.lock_owned().await;
            if turn.open.is_some() {
                return Ok(turn);
            }
            // What there is to say of its driver was said when it was first opened.
            studio.host = studio.host.with(|options| options.remarks = None);
        }
        // With no name it is whichever phone is attached, and that may be another by now.
        let phone = studio.phone(name.as_deref()).await?;
        // Its lock goes by its identity, which it knows only once it has been asked.
        phone.identity().await?;
        let seat = self.seat_for(name, phone.id());
        let mut turn = seat.clone().lock_owned().await;
        if turn.open.is_none() {
            (turn.open, turn.last_used) = (Some(phone), Instant::now());
            tokio::spawn(close_when_idle(Arc::downgrade(&seat)));
        }
        Ok(turn)
    }

    fn seat_for(&self, name: Option<String>, id: &str) -> SharedSeat {
        let mut seats = locked(&self.0);
        let same = seats.values().find(|(known, _)| known == id).map(|(_, seat)| seat.clone());
        let seat = same.unwrap_or_else(|| Arc::new(Seat::new(id).into()));
        seats.insert(name, (id.to_owned(), seat.clone()));
        seat
    }
}

async fn close_when_idle(seat: Weak<tokio::sync::Mutex<Seat>>) {
    loop {
        sleep(IDLE_TIME / 3).await;
        let Some(seat) = seat.upgrade() else { return };
        let mut seat = seat.lock().await;
        if seat.open.is_none() || seat.last_used.elapsed() >= IDLE_TIME {
            return seat.close();
        }
    }
}

impl Seat {
    fn new(id: &str) -> Self {
        let (id, last_used) = (id.to_owned(), Instant::now());
        Self {
            id,
            open: None,
            last_used,
            given: VecDeque::new(),
            watched: None,
            has_spilt_secret: false,
        }
    }

    pub(super) fn phone(&self) -> Result<Arc<dyn Device>, ApiError> {
        let closed = || ApiError::new(Code::Unavailable, format!("{} is in use", self.id));
        self.open.clone().ok_or_else(closed)
    }

    /// Lets the phone go, so that another program can read its screen.
    pub(super) fn close(&mut self) {
        self.open = None;
    }

    pub(super) async fn look(&mut self) -> Result<Scene, ApiError> {
        let scene = self.phone()?.look().await;
        self.last_used = Instant::now();
        Ok(scene.inspect_err(|_| self.close())?)
    }

    /// The run that drives the phone, or keeps it while it waits for a person.
    pub(super) fn holder(&self, studio: &Studio) -> Result<Option<ScreenHolder>, ApiError> {
        let identity = self.phone()?.shared_identity();
        let held = studio.host.store()?.holder_of_phone(&self.id, identity.as_deref())?;
        let Some(held) = held else { return Ok(None) };
        let run = studio.find_run(&held.run_id)?;
        Ok(Some(ScreenHolder {
            run_id: held.run_id,
            step: run.as_ref().and_then(|run| run.current_step_id.clone()),
            workflow: run.map(|run| run.definition_id),
            is_waiting: held.process.is_none(),
        }))
    }

    /// Refuses to go on while a run has the phone.
    pub(super) fn check_is_free(&mut self, studio: &Studio) -> Result<(), ApiError> {
        let Some(ScreenHolder { run_id, .. }) = self.holder(studio)? else { return Ok(()) };
        self.close();
        let message = format!("run {run_id} has {}; let it end, or cancel it", self.id);
        Err(ApiError::new(Code::Conflict, message))
    }

    pub(super) fn watch(&mut self, run_id: &str, latest: Latest) {
        self.watched = Some((run_id.to_owned(), latest));
    }

    /// What a run saw last, if it was begun here.
    pub(super) fn seen_by(&self, run_id: &str) -> Option<Scene> {
        self.watched.as_ref().filter(|(watched, _)| watched == run_id)?.1.scene()
    }

    pub(super) fn note_given(&mut self, screen_id: &str, look: Arc<Look>) {
        self.given.retain(|(id, _)| id != screen_id);
        self.given.push_front((screen_id.to_owned(), look));
        self.given.truncate(SCREENS_KEPT);
        self.last_used = Instant::now();
    }

    pub(super) fn given(&self, screen_id: &str) -> Option<Arc<Look>> {
        self.given.iter().find(|(id, _)| id == screen_id).map(|(_, look)| look.clone())
    }
}
