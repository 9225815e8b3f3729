//! Driving runs in the background.
//!
//! Nothing here must outlast the process. The store's locks decide who drives a run, and its
//! journal has every decision.

mod going_on;
mod secrets;
mod trials;

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tapline_host::model::{Run, RunStatus, StoreError, Variables};
use tapline_host::runner::RunError;
use tapline_host::{Host, HostError};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

pub(crate) use self::going_on::{can_go_on, is_decided};
pub(crate) use self::secrets::secrets_among;
use crate::error::ApiError;
use crate::state::{Studio, locked};

const HOLDER_PATIENCE: Duration = Duration::from_secs(10);
const HOLDER_POLL: Duration = Duration::from_millis(50);

/// What Studio may be asked to go on with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Job {
    Run(String),
    Batch(i64),
}

#[derive(Default)]
pub(crate) struct Driving {
    memory: Mutex<Memory>,
    /// Each piece of background work has a receiver.
    busy: watch::Sender<()>,
    /// Looking at a batch's rows locks it, as running it does. This is held meanwhile, so that
    /// Studio never takes its own look for a process that runs the batch.
    pub(crate) batches: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Memory {
    secrets: HashMap<Job, Variables>,
    /// The name and value of every secret that Studio has been given.
    hidden: HashSet<(String, String)>,
    /// The host with which each trial began, by its run's id. One that fails may be retried.
    trials: HashMap<String, Host>,
    /// Why a job did not go on when Studio last tried.
    problems: HashMap<Job, String>,
    /// The decided questions, by run and number, that Studio is about to go on from.
    taken_up: HashSet<(String, usize)>,
    /// The invitees, by name, who have set a job going and may learn how it ends.
    followers: HashSet<(String, Job)>,
}

impl Driving {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        locked(&self.memory)
    }

    /// Waits until no work is left in the background.
    pub(crate) async fn idle(&self) {
        self.busy.closed().await;
    }

    pub(crate) fn problem(&self, job: &Job) -> Option<String> {
        self.memory().problems.get(job).cloned()
    }

    fn set_problem(&self, job: Job, problem: Option<String>) {
        match problem {
            Some(problem) => self.memory().problems.insert(job, problem),
            None => self.memory().problems.remove(&job),
        };
    }

    /// Whether a decided question needs nobody any more, since Studio is going on from it.
    pub(crate) fn is_in_hand(&self, run_id: &str, number: usize) -> bool {
        let memory = self.memory();
        memory.taken_up.contains(&(run_id.to_owned(), number))
            && !memory.problems.contains_key(&Job::Run(run_id.to_owned()))
    }

    pub(crate) fn add_follower(&self, name: &str, job: Job) {
        self.memory().followers.insert((name.to_owned(), job));
    }

    pub(crate) fn is_follower(&self, name: &str, job: Job) -> bool {
        self.memory().followers.contains(&(name.to_owned(), job))
    }

    /// Drops the secrets of a job that has ended.
    pub(crate) fn forget(&self, job: &Job) {
        let mut memory = self.memory();
        memory.secrets.remove(job);
        memory.problems.remove(job);
    }

    /// Notes how a run has come back from being driven.
    fn note(&self, run_id: &str, outcome: Result<Run, HostError>) {
        let job = Job::Run(run_id.to_owned());
        if outcome.as_ref().is_ok_and(|run| run.status == RunStatus::Completed) {
            self.memory().trials.remove(run_id);
        }
        match outcome {
            Ok(run) if run.status.has_ended() => self.forget(&job),
            outcome => self.set_problem(job, outcome.err().map(|it| ApiError::from(it).message)),
        }
    }
}

/// What follows once a run has been driven as far as it goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Then {
    Nothing,
    RestOfItsBatch,
}

impl Studio {
    /// Has `work` start or resume a run in the background, and gives the run's id as soon as it is
    /// under way. The `secrets` are kept for when it next goes on.
    pub(crate) async fn launch(
        &self,
        secrets: Variables,
        then: Then,
        work: impl AsyncFnOnce(Host) -> Result<Run, HostError> + Clone + Send + 'static,
    ) -> Result<String, HostError> {
        let began = Instant::now();
        let (run_id, task) = loop {
            let mut task = self.host.spawn(work.clone());
            if let Some(run_id) = task.run_id().await {
                break (run_id, task);
            }
            match task.await {
                Err(error) if self.is_letting_go(&error) && began.elapsed() < HOLDER_PATIENCE => {
                    sleep(HOLDER_POLL).await
                }
                outcome => return Ok(outcome?.id),
            }
        };
        self.keep_secrets(&run_id, secrets);
        self.note_if_trial(&run_id);
        self.driving.set_problem(Job::Run(run_id.clone()), None);
        let id = run_id.clone();
        self.in_background(async move |studio| {
            studio.driving.note(&id, task.await);
            if then == Then::RestOfItsBatch {
                studio.go_on_with_batch_after(&id).await;
            }
        });
        Ok(run_id)
    }

    /// Whether `error` comes of a run that has just ended or asked. A client may see that, and act
    /// on it, before the run's process has tidied up and let go.
    fn is_letting_go(&self, error: &HostError) -> bool {
        let HostError::Run(RunError::Store(
            StoreError::RunHeld { run_id, .. } | StoreError::PhoneHeld { run_id, .. },
        )) = error
        else {
            return false;
        };
        let holder = self.find_run(run_id).unwrap_or_default();
        holder.is_some_and(|run| run.status.has_ended() || run.status == RunStatus::Waiting)
    }

    /// Does `work` on a thread of its own. Studio waits for it before it stops.
    fn in_background(&self, work: impl AsyncFnOnce(Studio) + Send + 'static) {
        let (studio, busy) = (self.clone(), self.driving.busy.subscribe());
        let runtime = Handle::current();
        spawn_blocking(move || {
            runtime.block_on(work(studio));
            drop(busy);
        });
    }
}
