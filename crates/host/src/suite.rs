//! Files and folders of workflows and Maestro flows, run as tests on one or several phones.
//!
//! Each attempt at a test is an ordinary run, whose id is made of the suite's id, the test's name
//! and the attempt's number. So the store alone tells how a suite stands, even after a kill.
//!
//! ```
//! use tapline_host::suite::Request;
//! use tapline_host::{Host, Options};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! std::fs::write(
//!     folder.path().join("settings.json"),
//!     r#"{ "version": 1, "id": "settings", "title": "Open Settings",
//!          "steps": [{ "id": "open", "tool": "tap", "args": { "text": "Settings" } }] }"#,
//! )?;
//! let mut options = Options::default();
//! options.config.store_path = folder.path().join("runs.sqlite3");
//!
//! let mut request = Request::default();
//! request.paths.push(folder.path().to_owned());
//! request.phones.push("sim".to_owned());
//! let mut suite = Host::new(options).open_suite(request).await?;
//! suite.run().await?;
//! assert_eq!(suite.counts().passed, 1);
//! # Ok(())
//! # }
//! ```

mod attempt;
mod board;
mod files;
mod loading;
mod opening;
mod outcome;
mod reports;
mod selection;
mod worker;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use tapline_model::{Plan, Variables};

use self::board::Board;
#[doc(hidden)]
pub use self::files::workflow_files;
pub use self::outcome::{Counts, Notice, Outcome, TestStatus};
use self::worker::Worker;
use crate::{Host, HostError, Inputs};

type Listener = dyn Fn(Notice<'_>) + Send + Sync;

/// Which tests to run, and how.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// Files, and folders of them.
    pub paths: Vec<PathBuf>,
    /// The phones by name, or `all`. With none it is the phone that [`Host::phone`] chooses.
    pub phones: Vec<String>,
    /// The values for the tests. Each test takes those that it declares.
    pub inputs: Inputs,
    /// If there are any, a test needs one of these tags.
    pub include_tags: Vec<String>,
    /// A test with one of these tags is left out.
    pub exclude_tags: Vec<String>,
    /// A Maestro workspace's configuration, in place of each folder's own `config.yaml`.
    pub config: Option<PathBuf>,
    /// How often a failed test is run again. One that sent a guarded action never is.
    pub retries: u32,
    /// Whether to begin no more tests once one has failed.
    pub fail_fast: bool,
    /// The [id](Suite::id) of an earlier suite to go on with, whose results stand.
    pub resume: Option<String>,
    /// Is told how the tests go, on the threads of their phones.
    pub listener: Option<Arc<Listener>>,
}

/// The selected tests, all of them valid, and the phones to run them on.
pub struct Suite {
    shared: Arc<Shared>,
    /// The phones that can go on.
    workers: Vec<Worker>,
    /// The other phones, and why they cannot.
    dropped: Vec<(String, HostError)>,
    began: Timestamp,
}

/// What the workers have in common.
struct Shared {
    host: Host,
    id: String,
    /// The files and folders that were asked for.
    title: String,
    tests: Vec<Test>,
    /// The secrets that are given, whether or not a test reads them.
    secrets: Variables,
    board: Mutex<Board>,
    listener: Option<Arc<Listener>>,
}

/// A selected test, ready to run.
struct Test {
    /// No other test that was found has this name.
    name: String,
    file: PathBuf,
    /// What a flow's header has for JUnit.
    properties: Vec<(String, String)>,
    plan: Plan,
    variables: Variables,
}

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn outcome(&self, index: usize) -> Outcome {
        self.board().outcome(index, &self.tests[index])
    }

    fn notify(&self, notice: Notice<'_>) {
        if let Some(listener) = &self.listener {
            listener(notice);
        }
    }
}

impl Suite {
    /// What [`Request::resume`] takes to go on with it. The ids of its runs begin with it.
    pub fn id(&self) -> &str {
        &self.shared.id
    }

    /// Runs tests until none is left, or no phone can go on. To end early, raise the host's stop
    /// signal: dropping this future does not stop the phones.
    pub async fn run(&mut self) -> Result<(), HostError> {
        let Shared { host, id, title, tests, .. } = &*self.shared;
        let _open = host.store()?.note_suite(id, title, tests.len())?;
        // A phone that drops out may hand a test back when the others have already finished.
        while self.can_go_on() {
            let spawn = |worker: Worker| {
                let shared = self.shared.clone();
                self.shared.host.spawn(async move |_| {
                    let worked = worker.work(&shared).await;
                    Ok((worker, worked))
                })
            };
            let tasks: Vec<_> = self.workers.drain(..).map(spawn).collect();
            for task in tasks {
                match task.await? {
                    (worker, Ok(())) => self.workers.push(worker),
                    (worker, Err(error)) => self.dropped.push((worker.name, error)),
                }
            }
        }
        Ok(())
    }

    fn can_go_on(&self) -> bool {
        let board = self.shared.board();
        !self.shared.host.options().stop.is_raised()
            && self.workers.iter().any(|worker| board.has_work_for(&worker.name))
    }

    /// How many tests stand how.
    pub fn counts(&self) -> Counts {
        self.shared.board().counts()
    }

    /// How each test stands, in the order in which they are begun.
    pub fn outcomes(&self) -> Vec<Outcome> {
        (0..self.shared.tests.len()).map(|index| self.shared.outcome(index)).collect()
    }

    /// The names of the phones that can take tests.
    pub fn phones(&self) -> impl Iterator<Item = &str> {
        self.workers.iter().map(|worker| worker.name.as_str())
    }

    /// The phones that can take no more tests, each with the reason.
    pub fn dropped_phones(&self) -> impl Iterator<Item = (&str, &HostError)> {
        self.dropped.iter().map(|(name, error)| (name.as_str(), error))
    }

    /// The secrets that it is given, by name.
    #[doc(hidden)]
    pub fn secrets(&self) -> Variables {
        self.shared.secrets.clone()
    }
}

impl Test {
    fn secrets(&self) -> Variables {
        let names = self.plan.workflow.secret_names();
        let mut secrets = self.variables.clone();
        secrets.retain(|name, _| names.contains(name.as_str()));
        secrets
    }
}
