//! What a tool answers.

use std::ops::Range;
use std::time::Duration;

use serde_json::Value;
use tapline_device::{Action, App, Element, ResolveError, Selector};

use crate::screenshots::PictureJob;

/// What should happen next.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Move<'a> {
    /// Do this, which is safe to repeat, and look again.
    #[non_exhaustive]
    Prepare {
        /// Closing the keyboard, focusing or scrolling.
        action: Action,
        /// The element that it is done for, if that has been found.
        target: Option<Element<'a>>,
    },
    /// Do this, once, and then check.
    #[non_exhaustive]
    Act {
        /// The decisive action.
        action: Action,
        /// The element that it is aimed at.
        target: Option<Element<'a>>,
        /// What it does, in words.
        detail: String,
    },
    /// Nothing is left to do.
    #[non_exhaustive]
    Finished {
        /// What came of the call.
        output: Output,
        /// The element that was read.
        target: Option<Element<'a>>,
    },
}

impl<'a> Move<'a> {
    /// The decisive action, aimed at no element. To touch one, see [`Aim`](crate::Aim).
    pub fn act(action: Action, detail: impl Into<String>) -> Self {
        Self::Act { action, target: None, detail: detail.into() }
    }

    /// An action that is safe to repeat.
    pub fn prepare(action: Action) -> Self {
        Self::Prepare { action, target: None }
    }

    /// The end of a call that has no decisive action.
    pub fn finished(output: Output) -> Self {
        Self::Finished { output, target: None }
    }

    /// The element that it concerns.
    pub fn target(&self) -> Option<Element<'a>> {
        let (Self::Prepare { target, .. }
        | Self::Act { target, .. }
        | Self::Finished { target, .. }) = self;
        *target
    }
}

/// What came of a call.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// What happened, or a remark on how an action was checked.
    pub detail: String,
    /// What was read.
    pub value: Option<Value>,
    /// Whether a picture of the screen is to be kept.
    pub wants_screenshot: bool,
    /// An app whose label has just become known.
    pub learnt_app: Option<App>,
    /// Bad news in a host tool's value, such as an error status. It fails a step that does not keep
    /// the value, since nothing could notice it later.
    pub bad_news: Option<String>,
    /// What is to be done with a picture of the screen.
    #[doc(hidden)]
    pub picture_job: Option<PictureJob>,
    /// Whether it lacks its value because the phone's answer was lost.
    #[doc(hidden)]
    pub is_value_lost: bool,
}

impl Output {
    /// An output with no value.
    pub fn saying(detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..Self::default() }
    }

    /// Gives it the value that `save_as` keeps.
    #[must_use]
    pub fn with_value(self, value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), ..self }
    }
}

/// Why a tool cannot go on with what it was shown.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stall {
    /// Show it the screen.
    #[error("the tool needs the screen")]
    NeedsScreen,
    /// Show it the phone's apps.
    #[error("the tool needs the list of apps")]
    NeedsApps,
    /// Show it one more look, however late it is.
    #[error("the tool needs a second look")]
    NeedsSecondLook,
    /// Look again; if time runs out, this is the failure.
    #[error("{why}")]
    #[non_exhaustive]
    NotReady {
        /// What is missing.
        why: String,
        /// The words that were sought, if any.
        sought: String,
    },
    /// Look again, whatever the timeout: the tool has a deadline of its own.
    #[error("{why}")]
    #[non_exhaustive]
    Waiting {
        /// What is missing.
        why: String,
        /// The words that were sought, if any.
        sought: String,
        /// How long it is until that deadline. With no time left, this is the failure.
        left: Duration,
    },
    /// Waiting will not help.
    #[error("{0}")]
    Failed(String),
    /// Show it where these bytes are, of the text of the element at this position.
    #[doc(hidden)]
    #[error("the tool needs to know where some words are")]
    NeedsWords(usize, Range<usize>),
}

impl Stall {
    /// Asks for another look. If time runs out, `why` is the failure.
    pub fn not_ready(why: impl Into<String>) -> Self {
        Self::NotReady { why: why.into(), sought: String::new() }
    }

    pub(crate) fn unresolved(selector: &Selector, error: &ResolveError) -> Self {
        Self::NotReady { why: error.to_string(), sought: selector.sought().to_owned() }
    }
}
