//! The port to a phone.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Action, Delivery, Node, Receipts, Rect, Scene, Ticket, text};

/// A phone that can be looked at and acted on.
///
/// Three methods are enough to run workflows. A phone that keeps no receipts never has an action
/// repeated either, but after a crash in mid-action a person must say whether it happened.
#[async_trait]
pub trait Device: Send + Sync {
    /// The name by which a user picks this phone.
    fn id(&self) -> &str;

    /// Reads the screen, with the app in front and the keyboard's state.
    async fn look(&self) -> Result<Scene, DeviceError>;

    /// Carries out `action`, unless its ticket was used or [settled](Self::settle) or its folder is
    /// gone. It is never sent twice. After [`DeviceError::Lost`] only `settle` can tell what
    /// happened; any other error means that nothing did.
    async fn act(&self, action: &Action, ticket: &Ticket) -> Result<Delivery, DeviceError>;

    /// A name under which every store of this user knows the phone, so that only one run drives
    /// it; or `None` for a phone that exists for one store alone.
    fn shared_identity(&self) -> Option<String> {
        Some(self.id().to_owned())
    }

    /// What tells this phone from any other, whatever its [`id`](Self::id) is at the time; or `None`
    /// if nothing but the id does. Once it has answered, another phone that takes its place is
    /// [`DeviceError::Replaced`].
    async fn identity(&self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }

    /// Refuses an action that this phone or driver cannot carry out, before anything is touched.
    fn supports(&self, _action: &Action, _secret: bool) -> Result<(), DeviceError> {
        Ok(())
    }

    /// Whether its scenes have [toasts](Scene::toasts).
    fn sees_toasts(&self) -> bool {
        false
    }

    /// Whether its best driver was tried, and would not start.
    #[doc(hidden)]
    fn has_fallen_back(&self) -> bool {
        false
    }

    /// Settles which driver is used, if that depends on the phone. Until then,
    /// [`supports`](Self::supports) and [`sees_toasts`](Self::sees_toasts) answer for the best one.
    async fn choose_driver(&self) -> Result<(), DeviceError> {
        Ok(())
    }

    /// The box of each character in these bytes of a node's text, or none if the phone cannot tell.
    async fn locate_text(&self, _: &Node, _bytes: Range<usize>) -> Result<Vec<Rect>, DeviceError> {
        Ok(Vec::new())
    }

    /// Waits up to so long for a sign that the screen has changed since the last look, and tells
    /// whether it could wait: a phone that gets no such signs answers `false` at once. Silence
    /// proves nothing.
    async fn await_change(&self, _at_most: Duration) -> bool {
        false
    }

    /// Makes a new folder of receipts for `owner`, and removes the owner's earlier ones, so that
    /// no command still on its way can run. Call it only with no action in doubt.
    async fn open_receipts(&self, _owner: &str) -> Result<Receipts, DeviceError> {
        Ok(Receipts::default())
    }

    /// Removes every folder of receipts that `owner` has.
    async fn close_receipts(&self, _owner: &str) -> Result<(), DeviceError> {
        Ok(())
    }

    /// Tells what became of the action with this ticket. If it has not started, it now never will.
    async fn settle(&self, _ticket: &Ticket) -> Result<Delivery, DeviceError> {
        Ok(Delivery::Unknown("this phone keeps no receipts".to_owned()))
    }

    /// Tries once to get a [lost](DeviceError::Lost) phone back.
    async fn reconnect(&self) -> Result<(), DeviceError> {
        Ok(())
    }

    /// The apps that a launcher offers, and the launchers themselves.
    async fn apps(&self) -> Result<Vec<App>, DeviceError> {
        Ok(Vec::new())
    }

    /// What keeps the phone from being used, where the screen's hierarchy would not show it.
    async fn obstacle(&self) -> Result<Option<Obstacle>, DeviceError> {
        Ok(None)
    }

    /// The screen as a PNG.
    async fn screenshot(&self) -> Result<Vec<u8>, DeviceError> {
        Err(DeviceError::Unsupported("this phone takes no screenshots".to_owned()))
    }

    /// The date and time on the phone's own clock, such as `2026-06-01T09:30`, if it can tell.
    async fn local_time(&self) -> Result<Option<String>, DeviceError> {
        Ok(None)
    }

    /// The recent log lines of the app with this package.
    async fn log(&self, _package: &str) -> Result<String, DeviceError> {
        Ok(String::new())
    }
}

/// Why a phone did not do what was asked. Each message says what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The phone is unplugged, offline or frozen, or the way to it is down. It may come back.
    #[error("{0}")]
    Lost(String),
    /// The phone answered, but not with a screen.
    #[error("the screen cannot be read: {0}")]
    Unreadable(String),
    /// This phone or driver cannot do that.
    #[error("{0}")]
    Unsupported(String),
    /// The phone answered with a failure.
    #[error("{0}")]
    Failed(String),
    /// Another phone has taken its address.
    #[error("{0}")]
    Replaced(String),
}

/// An installed app.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct App {
    /// Its package.
    pub package: String,
    /// Its name in the launcher, if the phone tells it.
    pub label: Option<String>,
    /// Whether it is a launcher.
    pub is_home: bool,
}

impl App {
    /// An app that is not a launcher, with no label known.
    pub fn new(package: impl Into<String>) -> Self {
        Self { package: package.into(), label: None, is_home: false }
    }

    /// Gives it a label.
    #[must_use]
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Marks it as a launcher.
    #[must_use]
    pub fn home(self) -> Self {
        Self { is_home: true, ..self }
    }

    /// Whether its label holds `name`. With no label known, whether its package spells the name,
    /// as `org.example.notes` does "Notes".
    pub fn answers_to(&self, name: &str) -> bool {
        match &self.label {
            Some(label) => {
                // A label is in the phone's language, and a package's last part is not.
                let own_name = self.package.rsplit('.').next().unwrap_or_default();
                text::Phrase::new(name).is_in(label) || text::fold(name) == own_name
            }
            None => {
                const COMMON: [&str; 6] = ["com", "org", "android", "google", "samsung", "apps"];
                let (mut parts, mut words) = (text::words(&self.package), text::words(name));
                parts.retain(|part| !COMMON.contains(&part.as_str()));
                words.retain(|word| !COMMON.contains(&word.as_str()));
                let is_spelt = |word: &String| parts.iter().any(|part| part.contains(word));
                !words.is_empty() && words.iter().all(is_spelt)
            }
        }
    }
}

/// Something that stands between the user and the app.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// The screen is off.
    ScreenOff,
    /// The lock screen is up.
    Locked,
    /// An app has crashed.
    AppCrashed,
    /// Android says that an app isn't responding.
    NotResponding,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ScreenOff => "the screen is off: start with a `wake` step",
            Self::Locked => "the phone is locked: unlock it, or start with `wake` if it has no PIN",
            Self::AppCrashed => "the app has crashed",
            Self::NotResponding => "Android says that an app isn't responding",
        })
    }
}
