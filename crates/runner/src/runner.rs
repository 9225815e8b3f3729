//! The runner and its settings. Each thing that it can do with a run has a module of its own.

mod catalog;
mod decisions;
mod inheritance;
mod phones;
mod readiness;
mod requests;
mod resume;
mod retry;
mod start;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use tapline_conditions::Registry;
use tapline_model::{
    CallResult, Catalog, Event, Plan, Run, ScriptEngine, Step, StepResult, Store, StoreError,
    TaskRunner,
};
use tapline_policy::Policy;

pub use self::requests::{Answer, Resume, Start};
pub use self::retry::RetryFrom;
use crate::{Clock, Config, Stop};

type Listener = dyn Fn(Notice<'_>) + Send + Sync;
type FileCheck = dyn Fn(&Path) -> Result<(), String> + Send + Sync;
type TaskRunnerFactory = dyn Fn(&str) -> Arc<dyn TaskRunner> + Send + Sync;

/// Runs workflows. It is cheap to clone, and one runner may drive several phones at once.
#[derive(Clone)]
pub struct Runner {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) config: Config,
    pub(crate) policy: Policy,
    pub(crate) conditions: Registry,
    pub(crate) catalog: Catalog,
    pub(crate) task_runner: Option<Arc<TaskRunnerFactory>>,
    pub(crate) script_engine: Option<Arc<dyn ScriptEngine>>,
    pub(crate) approver: Option<String>,
    /// The tools whose risk has been accepted, each with who accepted it.
    pub(crate) allowed: BTreeMap<String, String>,
    pub(crate) stop: Stop,
    /// Names and values that are masked although no workflow declares them.
    pub(crate) hidden: Vec<(String, String)>,
    pub(crate) file_check: Option<Arc<FileCheck>>,
    listeners: Vec<Arc<Listener>>,
    clock: Option<Clock>,
}

/// What a listener is told. No secret is in it. A resumed `run` may lack its earlier results here,
/// since reading them would delay its next action.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named after their types")]
pub enum Notice<'a> {
    /// This process has begun to drive a run, new or resumed.
    #[non_exhaustive]
    Began { run: &'a Run, plan: &'a Plan },
    /// A visit to a step has begun.
    #[non_exhaustive]
    StepBegan { run: &'a Run, step: &'a Step },
    /// A call inside a skill, goal or interrupt has been committed.
    #[non_exhaustive]
    CallFinished { run: &'a Run, call: &'a CallResult },
    /// A step's result has been committed.
    #[non_exhaustive]
    StepFinished { run: &'a Run, result: &'a StepResult },
    /// An event has been committed.
    #[non_exhaustive]
    Event { run: &'a Run, event: &'a Event },
}

impl Runner {
    /// A runner with the default configuration, policy and conditions, and no task runner.
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            config: Config::default(),
            policy: Policy::default(),
            conditions: Registry::default(),
            catalog: Catalog::default(),
            allowed: BTreeMap::new(),
            task_runner: None,
            script_engine: None,
            approver: None,
            stop: Stop::default(),
            hidden: Vec::new(),
            file_check: None,
            listeners: Vec::new(),
            clock: None,
        }
    }

    /// Sets the defaults.
    #[must_use]
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// Sets the policy. A resumed run keeps the one that it began with too, and the stricter wins.
    #[must_use]
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Sets the kinds of condition that it knows.
    #[must_use]
    pub fn conditions(self, conditions: Registry) -> Self {
        Self { conditions, ..self }
    }

    /// Gives it a way to reach goals. `factory` is called with the phone's id for each goal.
    #[must_use]
    pub fn task_runner(
        self,
        factory: impl Fn(&str) -> Arc<dyn TaskRunner> + Send + Sync + 'static,
    ) -> Self {
        Self { task_runner: Some(Arc::new(factory)), ..self }
    }

    /// Gives it a way to run script steps.
    #[must_use]
    pub fn script_engine(self, engine: Arc<dyn ScriptEngine>) -> Self {
        Self { script_engine: Some(engine), ..self }
    }

    /// Approves whatever policy asks about, in this name. It never overrides a deny or a block.
    #[must_use]
    pub fn approving_as(self, name: impl Into<String>) -> Self {
        Self { approver: Some(name.into()), ..self }
    }

    /// Answers, in this name, the question that policy asks only because of `tool`'s risk. A call
    /// that is `irreversible`, marked for approval or named by a rule is still asked about.
    #[must_use]
    pub fn allowing(mut self, tool: impl Into<String>, name: impl Into<String>) -> Self {
        self.allowed.insert(tool.into(), name.into());
        self
    }

    /// Masks `value` as `{name}` in all its runs, whether or not they declare that secret.
    #[doc(hidden)]
    #[must_use]
    pub fn hiding(mut self, name: &str, value: &str) -> Self {
        self.hidden.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Fails a call that would read or write a file of this computer which `check` refuses.
    #[doc(hidden)]
    #[must_use]
    pub fn checking_files(
        self,
        check: impl Fn(&Path) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self { file_check: Some(Arc::new(check)), ..self }
    }

    /// Makes its runs stop when `stop` is raised.
    #[must_use]
    pub fn stop_on(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Adds a listener. It is called on the run's own task, so it should be quick.
    #[must_use]
    pub fn listener(mut self, listener: impl Fn(Notice<'_>) + Send + Sync + 'static) -> Self {
        self.listeners.push(Arc::new(listener));
        self
    }

    /// Tells the time by `clock` rather than the system's.
    #[must_use]
    pub fn clock(self, clock: Clock) -> Self {
        Self { clock: Some(clock), ..self }
    }

    pub(crate) async fn stored(&self, run_id: &str) -> Result<Run, StoreError> {
        self.store.get_run(run_id).await?.ok_or_else(|| StoreError::UnknownRun(run_id.to_owned()))
    }

    pub(crate) fn now(&self) -> Clock {
        self.clock.unwrap_or_else(|| Clock::starting_at(Timestamp::now()))
    }

    pub(crate) fn notify(&self, notice: Notice<'_>) {
        self.listeners.iter().for_each(|listener| listener(notice));
    }
}
