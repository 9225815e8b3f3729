//! One process's turn at driving one run.
//!
//! A [`Drive`] joins a journal to a phone. From the top down:
//!
//! - `ability` refuses a run that the phone's driver could not finish;
//! - `interpreter` runs the stack of frames, and `finish` moves a frame on from a step;
//! - `visit` does one step, by way of `calls`, `conditions`, `nested`, `goal` and `script`;
//! - `interrupts` and `planner` push a frame in the middle of a visit;
//! - `gate` takes each call through `waits`, `approval`, `repeats`, `doubt` and `checks`;
//! - `evidence` explains a failure, and `masking` keeps a masked value from being acted on.
//!
//! Looking and sending are done by the types in [`phone`](crate::phone).
//!
//! A stop or a cancel drops the work at an `await` and commits the journal as it then is. So at
//! each `await` the journal must be fit to resume from, or else [`Journal::busy`] must be held.

mod ability;
mod approval;
mod calls;
mod checks;
mod conditions;
mod doubt;
mod evidence;
mod finish;
mod gate;
mod goal;
mod host_tools;
mod interpreter;
mod interrupts;
mod masking;
mod nested;
mod partial;
mod pictures;
mod planner;
mod repeats;
mod script;
mod targets;
mod vision;
mod visit;
mod waits;
mod watch;

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use tapline_device::{Device, Reply};
use tapline_model::{Decision, EventKind, Plan, Run, RunStatus, StoreError, Variables};
use tapline_policy::{Policy, Secrets};
use tokio::time::sleep;

use crate::journal::Journal;
use crate::outcome::{Break, Failure, Halt, unless_halted};
use crate::phone::{Connection, ScreenReader, Sender};
use crate::privacy::Privacy;
use crate::stack::{Scopes, Stack};
use crate::state::{Fate, Inherited, Pinned};
use crate::tidy::tidy;
use crate::{Notice, RunError, Runner};

const CANCEL_POLL: Duration = Duration::from_millis(200);

pub(crate) struct Drive<'a> {
    runner: &'a Runner,
    plan: &'a Plan,
    policy: Policy,
    inherited: Inherited,
    /// The step after which the run ends, if it tries only a part of its workflow.
    until: Option<String>,

    journal: Journal<'a>,
    phone: Connection<'a>,
    screen: ScreenReader,
    sender: Sender,

    /// The run's variables, with the secrets' real values.
    variables: Arc<Variables>,
    /// Secrets that were given in advance, or just now, for an input step to take.
    secret_answers: BTreeSet<String>,
    /// How many interrupts have run in this process. A tool starts over after each.
    interruptions: u64,
    /// When the run last did something that the app may answer. `within_ms` counts from here.
    last_activity: Timestamp,
    /// Whether the `require` of the steps that a resume finds under way is still to be checked.
    must_recheck: bool,
    findings: evidence::Findings,
}

impl<'a> Drive<'a> {
    pub(crate) fn new(
        runner: &'a Runner,
        plan: &'a Plan,
        device: &'a dyn Device,
        mut journal: Journal<'a>,
        mut secrets: Secrets,
    ) -> Result<Self, StoreError> {
        let Pinned { policy: pinned, inherited, until } = Pinned::of(plan)?;
        let policy = journal.state.policy.as_ref().unwrap_or(&pinned).and(&runner.policy);
        journal.state.policy = (policy != pinned).then(|| policy.clone());
        let run = &journal.run;
        let awaited = run.waiting.as_ref().and_then(|waiting| waiting.secret.as_deref());
        let mut variables = run.variables.clone();
        let mut secret_answers = BTreeSet::new();
        for name in plan.secret_names() {
            let was_given = variables.remove(name).is_some();
            let Some(value) = secrets.get(name) else { continue };
            variables.insert(name.to_owned(), value.into());
            if !was_given || awaited == Some(name) {
                secret_answers.insert(name.to_owned());
            }
        }
        for (name, value) in &runner.hidden {
            // An ordinary parameter of this name and value is no secret.
            if run.variables.get(name).is_none_or(|given| given != value) {
                secrets.hide(name, value);
            }
        }
        journal.privacy = Arc::new(Privacy::new(plan, run, &journal.state, secrets));
        let last_activity = journal.clock.now();
        let mut drive = Self {
            runner,
            plan,
            policy,
            inherited,
            until,
            journal,
            phone: Connection::new(device, &runner.config),
            screen: ScreenReader::default(),
            sender: Sender::default(),
            variables: Arc::new(variables),
            secret_answers,
            interruptions: 0,
            last_activity,
            must_recheck: false,
            findings: evidence::Findings::default(),
        };
        drive.note_saved_earlier();
        Ok(drive)
    }

    fn note_activity(&mut self) {
        self.last_activity = self.journal.clock.now();
    }

    pub(crate) async fn start(self) -> Result<Run, RunError> {
        self.drive(Beginning::New).await
    }

    pub(crate) async fn resume(mut self) -> Result<Run, RunError> {
        if let Some(waiting) = self.journal.run.waiting.take() {
            self.journal.state.asked_on = None;
            // The time that a person took does not count against any step.
            for frame in self.journal.state.frames.iter_mut() {
                frame.visit.phase.clear_deadline();
            }
            waiting.decision.into_iter().for_each(|decision| self.apply_decision(decision));
        }
        self.journal.run.status = RunStatus::Running;
        self.journal.note(EventKind::Resumed, "resumed");
        self.drive(Beginning::Resumed).await
    }

    fn apply_decision(&mut self, decision: Decision) {
        if decision == Decision::Deny {
            self.note_denial();
        }
        let journal = &mut self.journal;
        match decision {
            Decision::Answer(text) => {
                journal.visit_mut().answer = Some(journal.privacy.secrets.mask(&text));
            }
            Decision::Done => journal.set_fate(Some(Fate::Sent(Reply::lost(0)))),
            Decision::NotDone => journal.set_fate(None),
            decision => {
                if let Some(approval) = &mut journal.visit_mut().approval {
                    approval.granted = Some(decision == Decision::Approve);
                }
            }
        }
    }

    async fn drive(mut self, beginning: Beginning) -> Result<Run, RunError> {
        self.runner.notify(Notice::Began { run: &self.journal.run, plan: self.plan });
        let busy = Arc::downgrade(&self.journal.busy);
        let told_to_halt = wait_for_halt(self.runner, self.journal.run.id.clone(), busy);
        let outcome = tokio::select! {
            biased;
            outcome = self.work(beginning) => outcome,
            halt = told_to_halt => Err(halt),
        };
        if let Err(halt) = outcome {
            self.halt(halt).await?;
        }
        let run = &self.journal.run;
        let in_flight = self.journal.state.in_flight();
        if run.status.has_ended() || in_flight.is_none() {
            tidy(self.phone.device, &run.id, in_flight).await;
        }
        Ok(self.journal.into_run().await?)
    }

    async fn work(&mut self, beginning: Beginning) -> Result<(), Halt> {
        match beginning {
            Beginning::New => {
                // A retry may have inherited an action that is still running.
                self.sender.wait_for_straggler(&mut self.phone, &mut self.journal).await?;
                self.check_ability().await?;
            }
            Beginning::Resumed => {
                self.journal.commit_or_halt().await?;
                self.sender.recover(&mut self.phone, &mut self.journal).await?;
                self.drop_needless_interrupt().await?;
                self.must_recheck = true;
            }
        }
        self.run_frames(0).await
    }

    async fn halt(&mut self, halt: Halt) -> Result<(), RunError> {
        let run_id = self.journal.run.id.clone();
        let error = match halt {
            Halt::Store(error) => return Err(error.into()),
            Halt::PhoneLost(reason) => {
                Some(RunError::PhoneLost { run_id, reason: self.journal.privacy.text(&reason) })
            }
            Halt::OtherPhone(reason) => Some(RunError::OtherPhone(reason)),
            Halt::PhoneBusy => Some(RunError::PhoneBusy { run_id }),
            Halt::PlannerAway(reason) => {
                Some(RunError::PlannerAway { run_id, reason: self.journal.privacy.text(&reason) })
            }
            Halt::Stopped => {
                self.journal.note(EventKind::Stopped, "stopped");
                Some(RunError::Stopped { run_id })
            }
            Halt::Cancelled(by) => {
                self.journal.cancel(self.plan, &by);
                None
            }
            Halt::Waiting(mut waiting) => {
                waiting.number = self.journal.run.events.len();
                self.keep_screen_of(&waiting);
                self.journal.note(EventKind::Asked, &waiting.message);
                self.journal.run.status = RunStatus::Waiting;
                self.journal.run.waiting = Some(*waiting);
                None
            }
        };
        match self.journal.commit().await? {
            Some(by) if !self.journal.run.status.has_ended() => {
                self.journal.cancel(self.plan, &by);
                self.journal.commit().await?;
                Ok(())
            }
            _ => error.map_or(Ok(()), Err),
        }
    }

    fn stack(&self) -> Stack<'a> {
        Stack::new(self.plan, &self.journal.run, &self.journal.state.frames)
    }

    fn scopes<'s>(&'s self, stack: &'s Stack<'a>) -> Scopes<'s> {
        let frames = &self.journal.state.frames;
        Scopes { stack, frames, of_run: &self.variables, secrets: &self.journal.privacy.secrets }
    }

    /// The variables of the step that the frame at `depth` is at.
    fn scope_at(&self, depth: usize) -> Result<Arc<Variables>, Break> {
        self.scopes(&self.stack()).of_step(depth).map_err(Break::fail)
    }
}

#[derive(Clone, Copy)]
enum Beginning {
    New,
    Resumed,
}

/// Returns once the run should halt and is not busy.
async fn wait_for_halt(runner: &Runner, run_id: String, busy: Weak<()>) -> Halt {
    let halt = loop {
        tokio::select! {
            () = runner.stop.raised() => break Halt::Stopped,
            () = sleep(CANCEL_POLL) => {}
        }
        // A store that fails here will fail the next commit too.
        if let Ok(Some(by)) = runner.store.cancel_request(&run_id).await {
            break Halt::Cancelled(by);
        }
    };
    while busy.strong_count() > 1 {
        sleep(Duration::from_millis(10)).await;
    }
    halt
}
