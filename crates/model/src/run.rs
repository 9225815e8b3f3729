//! One execution of a workflow.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Origin, StepResult, ToolCall, Variables, is_default};

/// One execution of a workflow on one phone. No secret is in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// Its name.
    pub id: String,
    /// Its workflow's id.
    pub definition_id: String,
    /// Its phone's id.
    pub device: String,
    /// Its phone's [identity](tapline_device::Device::identity), if that has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub phone: Option<String>,
    /// How far it is.
    pub status: RunStatus,
    /// Whether it is unfinished and waits for nobody, yet no process drives it. A store works this
    /// out on reading.
    #[serde(default)]
    pub interrupted: bool,
    /// The step that it is at, or at which it failed.
    pub current_step_id: Option<String>,
    /// Why it failed or was cancelled.
    #[serde(default)]
    pub error: Option<String>,
    /// Its parameters and what its steps have saved.
    pub variables: Variables,
    /// One result per finished visit to a step, in order.
    pub step_results: Vec<StepResult>,
    /// What it needs from a person, while its status is `waiting`.
    pub waiting: Option<Waiting>,
    /// What else happened to it: decisions, resumes, lost phones and repairs.
    #[serde(default)]
    pub events: Vec<Event>,
    /// Who started it.
    #[serde(default)]
    pub origin: Origin,
    /// The run that it retries.
    #[serde(default)]
    pub retry_of: Option<String>,
    /// When it was created.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

impl Run {
    /// A pending run.
    pub fn new(
        id: impl Into<String>,
        definition_id: impl Into<String>,
        device: impl Into<String>,
        created_at: Timestamp,
    ) -> Self {
        Self {
            id: id.into(),
            definition_id: definition_id.into(),
            device: device.into(),
            phone: None,
            status: RunStatus::Pending,
            interrupted: false,
            current_step_id: None,
            error: None,
            variables: Variables::new(),
            step_results: Vec::new(),
            waiting: None,
            events: Vec::new(),
            origin: Origin::Author,
            retry_of: None,
            created_at,
            updated_at: created_at,
        }
    }

    /// Whether an `irreversible` or approval-marked action reached the phone, so that running the
    /// workflow again from the top could repeat it.
    pub fn delivered_guarded_action(&self) -> bool {
        self.step_results
            .iter()
            .flat_map(|result| &result.calls)
            .any(|call| call.delivered && call.guarded)
    }

    /// Whether a live process is driving it.
    #[doc(hidden)]
    pub fn is_driven(&self) -> bool {
        !self.status.has_ended() && !self.interrupted && self.waiting.is_none()
    }

    /// What it asks, unless a person has decided that already.
    #[doc(hidden)]
    pub fn open_question(&self) -> Option<&Waiting> {
        self.waiting.as_ref().filter(|waiting| waiting.decision.is_none())
    }

    /// Whether it tries only a part of its workflow.
    #[doc(hidden)]
    pub fn is_partial(&self) -> bool {
        self.events.iter().any(|event| event.kind == EventKind::Partial)
    }

    /// Its denials, oldest first, without those that an approval of the same call has replaced.
    pub fn denials(&self) -> impl DoubleEndedIterator<Item = &Event> {
        let stands = |&(place, denial): &(usize, &Event)| {
            let mut later = self.events.iter().skip(place);
            let replaces =
                |it: &Event| it.kind == EventKind::Approved && it.sequence == denial.sequence;
            denial.kind == EventKind::Denied && !later.any(replaces)
        };
        self.events.iter().enumerate().filter(stands).map(|(_, denial)| denial)
    }
}

/// How far a run is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// It has not begun.
    Pending,
    /// It has begun and can go on by itself.
    Running,
    /// It needs a person.
    Waiting,
    /// It reached its end.
    Completed,
    /// A step failed.
    Failed,
    /// A person ended it.
    Cancelled,
}

impl RunStatus {
    /// Whether the run is over for good.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    /// Whether the run is over without having completed.
    #[doc(hidden)]
    pub fn has_failed(self) -> bool {
        matches!(self, Self::Failed | Self::Cancelled)
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a run needs from a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waiting {
    /// What kind of answer it needs.
    pub reason: WaitReason,
    /// Tells this question from the run's earlier and later ones.
    pub number: usize,
    /// The step that asks.
    pub step_id: String,
    /// The question, in plain words.
    pub message: String,
    /// The call to approve, or the one in doubt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub call: Option<ToolCall>,
    /// The app in front.
    #[serde(default, skip_serializing_if = "is_default")]
    pub package: Option<String>,
    /// The label of the call's target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// What must still hold at the moment of acting.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require: Option<String>,
    /// The labels on the screen, redacted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub screen: Vec<String>,
    /// For a secret input, the variable that it sets. Such an answer is never stored: it is given
    /// when the run is resumed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secret: Option<String>,
    /// The answer, once given. The run takes it up when it is resumed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub decision: Option<Decision>,
    /// When it was asked.
    pub since: Timestamp,
}

impl Waiting {
    /// An unanswered question with no details yet.
    pub fn new(
        reason: WaitReason,
        step_id: impl Into<String>,
        message: impl Into<String>,
        since: Timestamp,
    ) -> Self {
        let (call, package, target, require, screen, secret, decision) = Default::default();
        let (number, step_id, message) = (0, step_id.into(), message.into());
        Self {
            reason,
            number,
            step_id,
            message,
            call,
            package,
            target,
            require,
            screen,
            secret,
            decision,
            since,
        }
    }
}

/// What kind of answer a run needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitReason {
    /// Whether a call may be made.
    Approval,
    /// A text.
    Input,
    /// Whether an action happened, since the phone cannot tell.
    InDoubt,
}

impl fmt::Display for WaitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Approval => "approval",
            Self::Input => "input",
            Self::InDoubt => "in_doubt",
        })
    }
}

/// A person's answer to a waiting run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// The call may be made.
    Approve,
    /// It may not; the step fails.
    Deny,
    /// The text that an input asked for.
    Answer(String),
    /// The action in doubt happened.
    Done,
    /// It did not, so it is to be sent again.
    NotDone,
}

impl Decision {
    /// The kind of question that it answers.
    pub fn answers(&self) -> WaitReason {
        match self {
            Self::Approve | Self::Deny => WaitReason::Approval,
            Self::Answer(_) => WaitReason::Input,
            Self::Done | Self::NotDone => WaitReason::InDoubt,
        }
    }
}

/// Something that happened to a run besides its steps.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// When.
    pub at: Timestamp,
    /// The sequence number of the visit during which it happened.
    pub sequence: usize,
    /// The step that the run was at.
    pub step_id: Option<String>,
    /// Who decided it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<String>,
    /// Why, if they said so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// What happened, in plain words.
    pub detail: String,
}

impl Event {
    /// Something that happens to `run` at its present step.
    pub fn new(kind: EventKind, run: &Run, at: Timestamp, detail: impl Into<String>) -> Self {
        let (sequence, step_id) = (run.step_results.len(), run.current_step_id.clone());
        Self { kind, at, sequence, step_id, by: None, reason: None, detail: detail.into() }
    }
}

/// The kinds of [`Event`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The run began to wait for a person.
    Asked,
    /// A call was approved.
    Approved,
    /// A call was denied.
    Denied,
    /// An input was answered.
    Answered,
    /// A person said whether an action in doubt had happened.
    Resolved,
    /// The run was cancelled.
    Cancelled,
    /// Its process was told to stop.
    Stopped,
    /// A process took it up again.
    Resumed,
    /// The phone stopped answering.
    PhoneLost,
    /// The phone answered again.
    PhoneBack,
    /// A receipt told what had become of an action.
    Settled,
    /// An interrupt fired.
    Interrupt,
    /// A recording no longer fitted the app, and a model took over.
    Repair,
    /// A new run, whose id is the detail, took over from this ended one.
    Retried,
    /// The run tries only a part of its workflow, which the detail names.
    Partial,
}
