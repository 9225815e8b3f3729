//! What may leave the runner: for the journal, a listener or a planner.

use std::sync::Arc;

use tapline_device::{Scene, text};
use tapline_model::{Origin, ToolCall};
use tapline_policy::{REDACTED, Secrets, is_sensitive, redact_scene, redact_text};
use tapline_tools::Censor;

/// What stands for a secret among a run's variables.
pub(crate) fn placeholder(name: &str) -> serde_json::Value {
    format!("{{{name}}}").into()
}

pub(crate) struct Privacy {
    pub(crate) secrets: Secrets,
    /// Secrets that the run has used but was not given again, and so cannot recognise.
    pub(crate) forgotten: Vec<String>,
}

impl Privacy {
    pub(crate) fn call(&self, call: &ToolCall) -> ToolCall {
        call.map_values(|value| self.secrets.mask(value))
    }

    pub(crate) fn is_secret(&self, call: &ToolCall) -> bool {
        call.values().any(|value| self.secrets.occurs_in(&value))
    }

    /// For words that may quote the screen.
    pub(crate) fn text(&self, text: &str) -> String {
        redact_text(&self.secrets.mask(text))
    }

    pub(crate) fn scene(&self, scene: &Scene) -> Scene {
        redact_scene(&self.secrets.mask_scene(scene))
    }

    /// Why nothing of the screen may be kept, if that is so.
    pub(crate) fn blindness(&self) -> Option<String> {
        let names = self.forgotten.join("`, `");
        let why = format!("the screen is withheld: `{names}` was not given again, to be masked");
        (!names.is_empty()).then_some(why)
    }

    /// A label might hold a forgotten secret, unless `call` spells it out.
    pub(crate) fn may_quote(&self, label: &str, call: &ToolCall) -> bool {
        self.forgotten.is_empty() || call.values().any(|value| text::contains(&value, label))
    }

    pub(crate) fn censor(self: &Arc<Self>, call: &ToolCall, origin: Origin) -> CallCensor {
        CallCensor { privacy: self.clone(), origin, is_secret: self.is_secret(call) }
    }
}

pub(crate) struct CallCensor {
    privacy: Arc<Privacy>,
    origin: Origin,
    is_secret: bool,
}

impl Censor for CallCensor {
    fn scene(&self, scene: &Scene) -> Scene {
        self.privacy.scene(scene)
    }

    /// An author gets what they ask for, secrets aside. A model gets no more than it sees.
    fn label(&self, label: &str) -> String {
        let label = self.privacy.secrets.mask(label);
        if self.origin != Origin::Author && is_sensitive(&label) { REDACTED.into() } else { label }
    }

    fn output(&self, text: &str) -> String {
        match self.origin {
            Origin::Author => self.privacy.secrets.mask(text),
            _ => self.privacy.text(text),
        }
    }

    fn may_quote_fields(&self) -> bool {
        !self.is_secret && self.privacy.forgotten.is_empty()
    }
}
