//! What may leave the runner: for the journal, a listener or a planner.

mod briefing;
mod echoes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use tapline_device::{Scene, text};
use tapline_model::{Origin, Plan, Run, ToolCall, template};
use tapline_policy::{OwnText, Secrets};
use tapline_tools::Censor;

pub(crate) use self::briefing::Briefing;
pub(crate) use self::echoes::{Label, Trace};
use crate::state::State;

/// What stands for a secret among a run's variables.
pub(crate) fn placeholder(name: &str) -> Value {
    format!("{{{name}}}").into()
}

#[derive(Clone, Default)]
pub(crate) struct Privacy {
    pub(crate) secrets: Secrets,
    /// Secrets that the run has used but was not given again, and so cannot recognise.
    pub(crate) forgotten: Vec<String>,
    /// What the run's user knows already, and redaction therefore leaves alone.
    pub(crate) own: OwnText,
    /// What is known of the secrets that earlier processes sent, whose values may have differed.
    pub(crate) earlier: BTreeMap<String, Trace>,
}

impl Privacy {
    pub(crate) fn new(plan: &Plan, run: &Run, state: &State, mut secrets: Secrets) -> Self {
        secrets.fit_to(plan, &run.variables);
        let mut forgotten = Vec::new();
        let mut earlier = state.masking.traces.clone();
        for name in plan.secret_names() {
            let may_show = state.has_just_typed_secret || state.echoed.contains(name);
            match secrets.get(name) {
                None if run.variables.contains_key(name) => forgotten.push(name.to_owned()),
                // Release 0.1.0 left no trace, so the earlier value is taken to look like this one.
                Some(value) if may_show && !earlier.contains_key(name) => {
                    earlier.entry(name.to_owned()).or_default().note_value(value);
                }
                _ => {}
            }
        }
        let own = OwnText::new(plan, &run.variables);
        Self { secrets, forgotten, own, earlier }
    }

    /// From now on masks whatever in `labels` seems to be an earlier value of a secret.
    pub(crate) fn recognise_earlier_values(&mut self, labels: &[Label]) {
        // A label that shows the present value is explained, whatever else in it looks alike.
        let unexplained: Vec<_> =
            labels.iter().filter(|label| !self.secrets.occurs_in(&label.text)).collect();
        for label in unexplained {
            for (name, trace) in &self.earlier {
                for suspect in trace.suspects(name, label) {
                    self.secrets.hide(name, suspect);
                }
            }
        }
    }

    /// Whether a secret's placeholder stands in `value` for what the phone showed.
    pub(crate) fn is_masked(&self, value: &Value) -> bool {
        !self.masked_in(value).is_empty()
    }

    /// The secrets whose placeholders stand in `value`.
    pub(crate) fn masked_in(&self, value: &Value) -> BTreeSet<String> {
        let is_secret =
            |name: &&str| self.secrets.masks(name) || self.forgotten.iter().any(|it| it == name);
        template::names(&template::as_text(value)).filter(is_secret).map(str::to_owned).collect()
    }

    pub(crate) fn call(&self, call: &ToolCall) -> ToolCall {
        call.map_values(|value| self.secrets.mask(value))
    }

    pub(crate) fn is_secret(&self, call: &ToolCall) -> bool {
        call.values().any(|value| self.secrets.occurs_in(&value))
    }

    /// For words that may quote the screen.
    pub(crate) fn text(&self, text: &str) -> String {
        self.own.redact_text(&self.secrets.mask(text))
    }

    pub(crate) fn label(&self, label: &str) -> String {
        self.own.redact_label(&self.secrets.mask(label))
    }

    pub(crate) fn scene(&self, scene: &Scene) -> Scene {
        self.own.redact_scene(&self.secrets.mask_scene(scene))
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
        match self.origin {
            Origin::Author => self.privacy.secrets.mask(label),
            _ => self.privacy.label(label),
        }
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
