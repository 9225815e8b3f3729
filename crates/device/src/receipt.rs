//! The phone's own record of which actions reached it.
//!
//! A host can die between an action and its checkpoint, and an abandoned command can still run
//! later. So an action first claims a key in a folder on the phone, and runs only if it got it.
//! Whoever is in doubt claims the same key: either the action was first and its receipt tells how
//! it went, or it can now never run.

use serde::{Deserialize, Serialize};

/// A folder of receipts on the phone. Its name is never used again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipts {
    /// Where it is.
    pub folder: String,
    /// The boot during which it was made. Receipts are not trusted across a reboot.
    pub boot_id: String,
}

impl Receipts {
    /// The `folder` made during the boot `boot_id`.
    pub fn new(folder: impl Into<String>, boot_id: impl Into<String>) -> Self {
        Self { folder: folder.into(), boot_id: boot_id.into() }
    }

    /// The ticket for the action with this `key`, which must not have been used in this folder.
    pub fn ticket(&self, key: u64) -> Ticket {
        Ticket { receipts: self.clone(), key, secret: false }
    }
}

/// The right to carry out one action, once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ticket {
    /// The folder that keeps its receipt.
    pub receipts: Receipts,
    /// The receipt's name in that folder.
    pub key: u64,
    /// Whether the action holds a secret, which must stay out of command lines, logs and files.
    pub secret: bool,
}

impl Ticket {
    /// Says whether the action holds a secret.
    #[must_use]
    pub fn with_secret(self, secret: bool) -> Self {
        Self { secret, ..self }
    }
}

/// What a delivered action answered. Only a script says anything: a
/// [`Shell`](crate::Action::Shell) action, or one whose description names its reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The script's exit status.
    pub status: i32,
    /// What the script printed.
    pub output: String,
    /// Whether what it printed is unknown, so that the empty `output` means nothing.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_lost: bool,
}

impl Reply {
    /// A script's exit status and output.
    pub fn new(status: i32, output: impl Into<String>) -> Self {
        Self { status, output: output.into(), is_lost: false }
    }

    /// The reply to an action that ended with `status`, and whose output nobody has.
    #[doc(hidden)]
    pub fn lost(status: i32) -> Self {
        Self { status, output: String::new(), is_lost: true }
    }
}

/// What became of an action.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Delivery {
    /// It reached the phone.
    Sent(Reply),
    /// It did not run, and now it never can.
    NotSent,
    /// The phone turned it down for this reason, and nothing happened.
    Refused(String),
    /// It has started, and its command still lives on the phone.
    Running,
    /// Nobody can tell, for this reason.
    Unknown(String),
}
