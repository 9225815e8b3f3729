//! One phone's share of a batch.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tapline_device::{Device, Obstacle};
use tapline_model::{Run, RunStatus, StoreError, Variables};
use tapline_runner::{Resume, RunError, Runner, Start};
use tapline_store::RunFilter;
use tokio::time::timeout;

use super::matching::is_retriable;
use super::{Cause, Hold, Notice, RowStatus, Shared, setup};
use crate::history::KEY_COLUMN;
use crate::{ErrorKind, Host, HostError};

/// How often a phone that is held looks whether it can go on.
const POLL: Duration = Duration::from_millis(500);
/// A locked phone would fail every row that it took. One failure is let pass, since the next row
/// may wake it.
const MAX_LOCKED_OUT: u32 = 2;

pub(super) struct Worker {
    name: String,
    phone: Option<Arc<dyn Device>>,
    /// With no rows file, the one row that is this phone's.
    own_row: Option<usize>,
    /// The rows that were begun on this phone and have not ended, with their runs.
    begun: VecDeque<(usize, String)>,
    /// Whether the phone is as its setup or a completed row left it.
    is_ready: bool,
    /// How many successive rows have failed, and left the phone off or locked.
    locked_out: u32,
    /// The step at which the last rows have failed, and how many of them.
    failing: Option<(String, u32)>,
    hold: Option<Hold>,
}

/// Why a worker stops before the rows run out.
enum Halt {
    Waiting(Box<Run>),
    SetupFailed(Box<Run>),
    RowsFailed(String, u32),
    Error(HostError),
}

impl<E: Into<HostError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Worker {
    pub(super) fn new(
        name: String,
        phone: Result<Arc<dyn Device>, HostError>,
        own_row: Option<usize>,
    ) -> Self {
        let away =
            |error| Hold { device: name.clone(), row: None, run: None, cause: Cause::Error(error) };
        let (phone, hold) = match phone {
            Ok(phone) => (Some(phone), None),
            Err(error) => (None, Some(away(error))),
        };
        Self {
            name,
            phone,
            own_row,
            begun: VecDeque::new(),
            is_ready: false,
            locked_out: 0,
            failing: None,
            hold,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn hold(&self) -> Option<&Hold> {
        self.hold.as_ref()
    }

    pub(super) fn adopt(&mut self, index: usize, run_id: String) {
        self.begun.push_back((index, run_id));
    }

    /// Works for as long as it can, and then stands by for as long as another phone works.
    pub(super) async fn work(&mut self, shared: &Shared) {
        loop {
            if let Err(halt) = self.drive_unless_held(shared).await {
                self.halt(shared, halt);
            }
            shared.busy.send_modify(|busy| *busy -= 1);
            if !self.stand_by(shared).await {
                return;
            }
            self.hold = None;
            shared.busy.send_modify(|busy| *busy += 1);
        }
    }

    async fn drive_unless_held(&mut self, shared: &Shared) -> Result<(), Halt> {
        // A person may have answered since.
        self.hold.take_if(|hold| matches!(hold.cause, Cause::Waiting));
        match self.phone.clone() {
            Some(_) if self.hold.is_some() => Ok(()),
            Some(phone) => self.drive(shared, &*phone).await,
            // A phone that could not be opened halts like any other, so that it is told of.
            None => match self.hold.take().map(|hold| hold.cause) {
                Some(Cause::Error(error)) => Err(Halt::Error(error)),
                _ => Ok(()),
            },
        }
    }

    async fn drive(&mut self, shared: &Shared, phone: &dyn Device) -> Result<(), Halt> {
        let Shared { host, request, board, .. } = shared;
        loop {
            if host.options().stop.is_raised() {
                return Ok(());
            }
            // A begun row comes first, while the screen is still as it left it.
            if let Some((index, run_id)) = self.begun.front().cloned() {
                let run =
                    resume(&shared.host_for(&run_id)?, phone, &run_id, &request.variables).await?;
                self.note(shared, index, run)?;
            } else if !board.has_free(self.own_row) {
                return Ok(());
            } else if let Some(lock) = self.lasting_lock(phone).await {
                return Err(HostError::Unavailable(lock.to_string()).into());
            } else if let Some((step_id, rows)) = self.failing.clone()
                && (1..=rows).contains(&request.max_failures)
            {
                return Err(Halt::RowsFailed(step_id, rows));
            } else if let Some((plan, variables)) =
                request.setup.as_ref().filter(|_| !self.is_ready)
            {
                let run = setup::run(host, phone, plan, variables).await?;
                match run.status {
                    RunStatus::Completed => self.is_ready = true,
                    status if status.has_failed() => return Err(Halt::SetupFailed(run.into())),
                    _ => return Err(Halt::Waiting(run.into())),
                }
            } else if let Some(index) = board.take(self.own_row) {
                let started = self.start(shared, phone, index).await;
                if started.is_err() && self.begun.is_empty() {
                    board.set_status(index, RowStatus::Pending);
                }
                started?;
                let is_locked_out = !self.is_ready && lock_on(phone).await.is_some();
                self.locked_out = if is_locked_out { self.locked_out + 1 } else { 0 };
                if is_locked_out {
                    self.failing = None;
                }
            }
        }
    }

    async fn lasting_lock(&self, phone: &dyn Device) -> Option<Obstacle> {
        if self.locked_out < MAX_LOCKED_OUT { None } else { lock_on(phone).await }
    }

    async fn start(
        &mut self,
        shared: &Shared,
        phone: &dyn Device,
        index: usize,
    ) -> Result<(), Halt> {
        let Shared { host, request, board, book, .. } = shared;
        let known = board.slot(index).key;
        // A person may have retried it since the batch was opened.
        let booked = known.map(|key| book.row(key)).transpose()?.flatten();
        if let Some(booked) = booked.as_ref().filter(|booked| !is_retriable(booked)) {
            board.set_status(index, RowStatus::of(&booked.run));
            return Ok(());
        }

        let row = request.rows.as_ref().and_then(|rows| rows.get(index));
        let cells = row.map(|row| row.named_cells()).unwrap_or_default();
        let mut variables = row.map(|row| row.variables()).unwrap_or_default();
        variables.extend(request.variables.clone());
        let run_id = Start::new_id();
        let failed_id = booked.map(|booked| booked.run.id);
        if let Some(failed) = failed_id.as_ref().and_then(|id| in_brief(host, id)) {
            Runner::new(host.store()?).supersede(&failed.id, &run_id).await?;
        }
        if let Some((digests, row)) = shared.digests.as_ref().zip(row) {
            let digest = digests.digest(row, &request.open_values(row));
            book.claim_approval(&digest, &run_id, failed_id.as_deref())?;
        }
        let host = shared.host_for(&run_id)?;
        board.set_key(index, book.bind(known, shared.number(index), &cells, &run_id)?);

        self.adopt(index, run_id.clone());
        let mut plan = request.plan.clone();
        if let Some(column) = request.rows.as_ref().and_then(|rows| rows.key_column()) {
            plan.settings.insert(KEY_COLUMN.to_owned(), column.into());
        }
        match host.start(plan, phone, Start::with(variables).id(&run_id)).await {
            Ok(run) => self.note(shared, index, run),
            Err(error) => {
                // If the store cannot tell whether the run exists, the row stays here.
                if host.runs(&RunFilter::default().id(run_id)).is_ok_and(|runs| runs.is_empty()) {
                    self.begun.clear();
                }
                Err(error.into())
            }
        }
    }

    /// Notes how the first of the begun rows has come back.
    fn note(&mut self, shared: &Shared, index: usize, run: Run) -> Result<(), Halt> {
        let status = RowStatus::of(&run);
        shared.board.set_status(index, status);
        if !run.status.has_ended() {
            return Err(Halt::Waiting(run.into()));
        }
        self.begun.pop_front();
        self.is_ready = status == RowStatus::Completed;
        let outcome = shared.outcome_of(index, status, Some(&run), None);
        // A person's no says nothing about the next row.
        if status != RowStatus::Cancelled && outcome.denied.is_none() {
            self.count_failure(&run);
        }
        shared.notify(Notice::RowEnded { outcome: &outcome, counts: shared.board.counts() });
        Ok(())
    }

    fn count_failure(&mut self, run: &Run) {
        let step_id = run.current_step_id.clone().unwrap_or_default();
        self.failing = match self.failing.take() {
            _ if run.status != RunStatus::Failed => None,
            Some((before, rows)) if before == step_id => Some((step_id, rows + 1)),
            _ => Some((step_id, 1)),
        };
    }

    fn halt(&mut self, shared: &Shared, halt: Halt) {
        let begun = self.begun.front();
        let (cause, mut run) = match halt {
            Halt::Error(error) if error.kind() == ErrorKind::Stopped => return,
            Halt::Waiting(run) => (Cause::Waiting, Some(*run)),
            Halt::SetupFailed(run) => (Cause::SetupFailed, Some(*run)),
            Halt::RowsFailed(step_id, rows) => (Cause::RowsFailed { step_id, rows }, None),
            Halt::Error(error) => {
                (Cause::Error(error), begun.and_then(|(_, run_id)| in_brief(&shared.host, run_id)))
            }
        };
        run.iter_mut().for_each(|run| run.step_results.clear());
        let row = begun.map(|(index, _)| shared.number(*index));
        let hold = Hold { device: self.name.clone(), row, run, cause };

        // With no rows file, a phone that cannot begin has failed, since no other can stand in.
        let fault = match (&hold.cause, &hold.run) {
            (Cause::Error(error), _) if self.phone.is_none() => Some(error.to_string()),
            (Cause::SetupFailed, Some(Run { error, .. })) => {
                Some(format!("the setup failed: {}", error.as_deref().unwrap_or_default()))
            }
            _ => None,
        };
        match self.own_row.filter(|_| shared.board.has_free(self.own_row)).zip(fault) {
            Some((index, fault)) => {
                shared.board.fail(index, fault.clone());
                let outcome = shared.outcome_of(index, RowStatus::Failed, None, Some(fault));
                shared
                    .notify(Notice::RowEnded { outcome: &outcome, counts: shared.board.counts() });
            }
            None => {
                shared.notify(Notice::Held { hold: &hold });
                self.hold = Some(hold);
            }
        }
    }

    /// Tells whether there is more that this phone can do, once that is so or all phones are idle.
    async fn stand_by(&mut self, shared: &Shared) -> bool {
        let mut busy = shared.busy.subscribe();
        loop {
            let is_alone = timeout(POLL, busy.wait_for(|&busy| busy == 0)).await.is_ok();
            let has_work = !self.begun.is_empty() || shared.board.has_free(self.own_row);
            if shared.host.options().stop.is_raised() {
                return false;
            } else if has_work && self.is_released(&shared.host, is_alone).await {
                return true;
            } else if is_alone {
                return false;
            }
        }
    }

    async fn is_released(&mut self, host: &Host, is_alone: bool) -> bool {
        let Some(Hold { cause, run, .. }) = &self.hold else { return self.phone.is_some() };
        match (cause, &self.phone) {
            (Cause::Waiting, _) => run
                .as_ref()
                .and_then(|run| in_brief(host, &run.id))
                .is_some_and(|run| match run.waiting {
                    Some(waiting) => waiting.decision.is_some(),
                    None => run.interrupted || run.status.has_ended(),
                }),
            // A phone that comes and goes must not keep the batch alive by itself.
            _ if is_alone => false,
            (Cause::Error(HostError::Run(RunError::PhoneLost { .. })), Some(phone)) => {
                phone.reconnect().await.is_ok()
            }
            (
                Cause::Error(HostError::Run(RunError::Store(StoreError::RunHeld {
                    run_id, ..
                }))),
                _,
            ) => in_brief(host, run_id)
                .is_some_and(|run| run.interrupted || run.status != RunStatus::Running),
            (Cause::Error(HostError::Unavailable(_)), Some(phone)) if self.locked_out > 0 => {
                matches!(phone.obstacle().await, Ok(None))
            }
            (_, None) => {
                self.phone = host.answering(Some(&self.name)).await.ok();
                self.phone.is_some()
            }
            _ => false,
        }
    }
}

async fn lock_on(phone: &dyn Device) -> Option<Obstacle> {
    let obstacle = phone.obstacle().await.ok()?;
    obstacle.filter(|it| matches!(it, Obstacle::ScreenOff | Obstacle::Locked))
}

fn in_brief(host: &Host, run_id: &str) -> Option<Run> {
    host.runs(&RunFilter::default().id(run_id)).ok()?.pop()
}

/// Goes on with a row's or a setup's run.
pub(super) async fn resume(
    host: &Host,
    phone: &dyn Device,
    run_id: &str,
    secrets: &Variables,
) -> Result<Run, HostError> {
    let (_, plan) = host.run_in_brief(run_id).await?;
    let resume = Resume::with(secrets.clone());
    // The batch's phone has the default driver, and a run keeps the one that it began with.
    if host.keeps_another_driver(&plan)? {
        return host.resume(run_id, resume).await;
    }
    host.resume_on(run_id, phone, resume).await
}
