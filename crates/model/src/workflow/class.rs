//! What a step's author says about its consequences.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A step's own policy. It can only tighten the run's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StepPolicy {
    /// Whether a person must approve the step.
    pub requires_approval: bool,
    /// What kind of act it is.
    pub workflow_class: Option<WorkflowClass>,
}

impl StepPolicy {
    /// A policy with these markings.
    pub fn new(requires_approval: bool, workflow_class: Option<WorkflowClass>) -> Self {
        Self { requires_approval, workflow_class }
    }

    /// Whether it calls for an approval: it says so, or declares a class other than `general`.
    pub fn asks(self) -> bool {
        self.requires_approval || self.workflow_class.is_some_and(|c| c != WorkflowClass::General)
    }
}

/// A kind of act that policy cares about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WorkflowClass {
    /// Nothing sensitive.
    General,
    /// Sending a message.
    MessageSend,
    /// Typing a password, code or card number.
    SensitiveTextEntry,
    /// Recovering an account or resetting its password.
    AccountRecovery,
    /// Moving money.
    Payment,
    /// Buying something.
    Purchase,
    /// Closing an account or changing its contact details.
    AccountChange,
    /// Erasing data for good.
    Deletion,
    /// Granting an app access.
    PermissionChange,
    /// Changing how the phone or an account is protected.
    SecuritySettings,
    /// Something else that proves who the user is.
    UnknownSensitive,
    /// A call to an outside tool.
    ExternalMcp,
}

impl WorkflowClass {
    /// Every class.
    pub const ALL: &[Self] = &[
        Self::General,
        Self::MessageSend,
        Self::SensitiveTextEntry,
        Self::AccountRecovery,
        Self::Payment,
        Self::Purchase,
        Self::AccountChange,
        Self::Deletion,
        Self::PermissionChange,
        Self::SecuritySettings,
        Self::UnknownSensitive,
        Self::ExternalMcp,
    ];

    /// Its name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::MessageSend => "message_send",
            Self::SensitiveTextEntry => "sensitive_text_entry",
            Self::AccountRecovery => "account_recovery",
            Self::Payment => "payment",
            Self::Purchase => "purchase",
            Self::AccountChange => "account_change",
            Self::Deletion => "deletion",
            Self::PermissionChange => "permission_change",
            Self::SecuritySettings => "security_settings",
            Self::UnknownSensitive => "unknown_sensitive",
            Self::ExternalMcp => "external_mcp",
        }
    }

    /// Reads a name in any case, with `-` or `_` between its words.
    pub fn parse(text: &str) -> Option<Self> {
        let name = text.trim().to_ascii_lowercase().replace('-', "_");
        Self::ALL.iter().copied().find(|class| class.name() == name)
    }
}

impl fmt::Display for WorkflowClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
