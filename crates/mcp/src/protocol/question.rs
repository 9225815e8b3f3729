//! A run's question as a form for a person, and what their answer decides.

use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema};
use serde_json::Value;
use tapline_host::model::{Decision, Run, WaitReason};
use tapline_host::runner::Answer;
use tapline_host::{Host, HostError};

use crate::secrets::Grants;

const APPROVE: &str = "approve";
const ANSWER: &str = "answer";
const ANSWERED_BY: &str = "the person at the MCP client";

/// One question of one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub(super) run_id: String,
    number: usize,
    is_approval: bool,
    text: String,
}

impl Question {
    /// What `run` asks, if a form can settle it. MCP forbids asking for a secret in a form, and a
    /// doubt is settled beside the phone's present screen.
    pub(crate) fn of(run: &Run, grants: &Grants) -> Option<Self> {
        let waiting = run.open_question()?;
        let is_approval = match waiting.reason {
            WaitReason::Approval => true,
            WaitReason::Input if waiting.secret.is_none() => false,
            _ => return None,
        };
        let need = if is_approval {
            "needs your approval"
        } else {
            "asks, and the agent will see your answer"
        };
        let mut text = format!("Tapline's run {} {need}.", run.id);
        for (name, value) in [
            ("Question", Some(waiting.message.clone())),
            ("Call", waiting.call.as_ref().map(ToString::to_string)),
            ("Phone", Some(run.device.clone())),
            ("App", waiting.package.clone()),
            ("Target", waiting.target.clone()),
            ("Only if", waiting.require.clone()),
            ("Screen", Some(waiting.screen.join(" | "))),
        ] {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                text += &format!("\n{name}: {}", on_one_line(&grants.text(&value)));
            }
        }
        Some(Self { run_id: run.id.clone(), number: waiting.number, is_approval, text })
    }

    pub(super) fn form(&self) -> ElicitRequestParams {
        let fields = ElicitationSchema::builder();
        // The box must be ticked, so that a client that accepts every form approves nothing.
        let fields = if self.is_approval {
            fields.required_bool_with(APPROVE, |field| field.title("Approve"))
        } else {
            fields.required_string_with(ANSWER, |field| field.title("Answer"))
        };
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: self.text.clone(),
            requested_schema: fields.build_unchecked(),
        }
    }

    /// `None` if the form was dismissed, or not filled in.
    pub(super) fn decision_in(&self, result: &ElicitResult) -> Option<Decision> {
        let field = if self.is_approval { APPROVE } else { ANSWER };
        let given = result.content.as_ref().and_then(|content| content.get(field));
        match (&result.action, self.is_approval, given) {
            (ElicitationAction::Accept, true, Some(Value::Bool(true))) => Some(Decision::Approve),
            (ElicitationAction::Accept, true, Some(Value::Bool(false)))
            | (ElicitationAction::Decline, true, _) => Some(Decision::Deny),
            (ElicitationAction::Accept, false, Some(Value::String(text))) => {
                Some(Decision::Answer(text.clone()))
            }
            _ => None,
        }
    }

    /// Records `decision`, unless the question has been settled while its form was open.
    pub(super) async fn decide(&self, host: &Host, decision: Decision) -> Result<(), HostError> {
        let answer = Answer { question: self.number, decision, by: ANSWERED_BY, reason: "" };
        host.answer(&self.run_id, answer).await.map(drop)
    }
}

/// Escapes line breaks and direction marks, so that a phone's or an agent's text forges no line.
fn on_one_line(text: &str) -> String {
    text.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'")
}
