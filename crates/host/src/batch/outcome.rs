//! How a batch, its rows and its phones stand.

use std::fmt;

use serde::Serialize;
use tapline_model::{Run, RunStatus, Variables};
use tapline_store::Denial;

use crate::HostError;

/// How far a row is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RowStatus {
    /// No phone has taken it.
    #[default]
    Pending,
    /// It was begun, and can go on by itself on its phone.
    Unfinished,
    /// It needs a person.
    Waiting,
    /// Its run reached its end.
    Completed,
    /// Its run failed.
    Failed,
    /// A person ended its run.
    Cancelled,
}

impl RowStatus {
    pub(super) fn of(run: &Run) -> Self {
        match run.status {
            RunStatus::Pending | RunStatus::Running => Self::Unfinished,
            RunStatus::Waiting => Self::Waiting,
            RunStatus::Completed => Self::Completed,
            RunStatus::Failed => Self::Failed,
            RunStatus::Cancelled => Self::Cancelled,
        }
    }
}

impl fmt::Display for RowStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How many rows have each status.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named after the statuses")]
pub struct Counts {
    pub total: usize,
    pub completed: usize,
    pub failed: usize,
    pub cancelled: usize,
    pub waiting: usize,
    pub unfinished: usize,
    pub pending: usize,
}

impl Counts {
    /// How many rows have not ended.
    pub fn left(&self) -> usize {
        self.waiting + self.unfinished + self.pending
    }

    pub(super) fn of(&mut self, status: RowStatus) -> &mut usize {
        match status {
            RowStatus::Pending => &mut self.pending,
            RowStatus::Unfinished => &mut self.unfinished,
            RowStatus::Waiting => &mut self.waiting,
            RowStatus::Completed => &mut self.completed,
            RowStatus::Failed => &mut self.failed,
            RowStatus::Cancelled => &mut self.cancelled,
        }
    }
}

/// How one row stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Its number in the file; with no file, its phone's place from 1.
    pub row: u32,
    /// How far it is.
    pub status: RowStatus,
    /// Why it failed, what it waits for, or what it ran with if it has been edited since.
    pub error: Option<String>,
    /// What its steps saved.
    pub saved: Variables,
    /// Its phone.
    pub device: Option<String>,
    /// Its run.
    pub run_id: Option<String>,
    /// Who denied one of its calls, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied: Option<Denial>,
    /// Who approved its calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approved_by: Vec<String>,
}

impl Outcome {
    /// A denied row may fail later for another reason, or be cancelled. Its error must still tell.
    pub(super) fn note_denial(&mut self, denial: Denial) {
        let words = denial.to_string();
        match &mut self.error {
            Some(error) if error.contains(&words) => {}
            Some(error) => *error = format!("{words}; {error}"),
            None if self.status == RowStatus::Completed => {}
            None => self.error = Some(words),
        }
        self.denied = Some(denial);
    }
}

/// A batch's failed rows, by what can be done about them.
#[doc(hidden)]
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Failures {
    /// How many can be run again from the top.
    pub retriable: usize,
    /// Those that delivered a guarded action.
    pub half_done: Vec<u32>,
    /// Those that a person denied.
    pub denied: Vec<(u32, Denial)>,
}

/// What keeps a phone from going on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Hold {
    /// The phone; empty if none was named and none was found.
    pub device: String,
    /// The row that was begun on it.
    pub row: Option<u32>,
    /// That row's run, or the setup's, without its results.
    pub run: Option<Run>,
    /// What is wrong.
    pub cause: Cause,
}

/// The kinds of [`Hold`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Cause {
    /// The run waits for a person.
    Waiting,
    /// The setup's run failed or was cancelled.
    SetupFailed,
    /// So many successive rows have failed at one step that the next would fail there too.
    #[non_exhaustive]
    RowsFailed {
        /// The step.
        step_id: String,
        /// How many rows.
        rows: u32,
    },
    /// The phone is not among those given this time.
    NotGiven,
    /// A run could not start or go on.
    Error(HostError),
}

/// What a batch's listener is told.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are named after their types")]
pub enum Notice<'a> {
    /// A row has ended, and the batch now stands so.
    #[non_exhaustive]
    RowEnded { outcome: &'a Outcome, counts: Counts },
    /// A phone has stopped taking rows.
    #[non_exhaustive]
    Held { hold: &'a Hold },
}
