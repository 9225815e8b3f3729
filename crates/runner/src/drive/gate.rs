//! The one gate. Every call is validated, scoped, judged, journaled and checked here.

use std::sync::Arc;

use tapline_model::catalog::Trait;
use tapline_model::{CallResult, ExpectedState, Origin, Step, StepPolicy, ToolCall, Variables};
use tapline_policy::REDACTED;
use tapline_tools::catalog::ToolSpec;
use tapline_tools::{Output, Tool};

use super::visit::with_notes;
use super::{Break, Drive, Halt, unless_halted};
use crate::state::Fate;

/// One call on its way through the gate.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    /// The tool step that gives its options.
    pub(super) step: &'c Step,
    /// The call with everything filled in, secrets too.
    pub(super) tool_call: &'c ToolCall,
    pub(super) scope: &'c Variables,
    pub(super) origin: Origin,
    /// The marks of the blocks, skills and goals that it is made for, if they ask for an approval.
    pub(super) outer: &'c [StepPolicy],
}

impl<'c> Call<'c> {
    pub(super) fn expected(self) -> Option<&'c ExpectedState> {
        self.step.expected_state.as_deref().filter(|expected| !expected.is_empty())
    }
}

/// A call that is over, but not yet in the journal.
pub(super) struct CallOutcome {
    pub(super) result: CallResult,
    /// Whether policy or a person said no.
    pub(super) is_refusal: bool,
}

impl Drive<'_> {
    /// Makes a call, or takes it up where the journal has it. Its intent stays open until it is
    /// recorded, so a halt in between cannot lose track of its action.
    pub(super) async fn call(&mut self, call: Call<'_>) -> Result<CallOutcome, Halt> {
        let mut result = self.blank_result(call.step, call.tool_call);
        if call.origin == Origin::Author {
            // Once filled in, an argument may be an address or a number that no part of it was.
            let own = &mut Arc::make_mut(&mut self.journal.privacy).own;
            result.call.values().for_each(|value| own.add_written(&value));
        }
        let mut is_refusal = false;
        match unless_halted(self.carry_out(call, &mut result).await)? {
            Ok(()) => result.success = true,
            Err(mut failure) => {
                if let Some(intent) = self.journal.visit().intent() {
                    result = intent.as_result();
                }
                failure.why = self.quotable(call, &failure.why);
                if result.delivered {
                    failure.why = format!("{}, but {}", result.detail, failure.why);
                    // A field that took only part of a secret would not be recognised and masked.
                    self.findings.may_show_secret |= self.journal.privacy.is_secret(call.tool_call);
                }
                is_refusal = failure.is_refusal;
                result.missed_expectation = failure.expected.is_some();
                result.detail = self.explain(failure).await;
            }
        }
        if result.delivered || call.tool_call.has(Trait::RestartsWaits) {
            self.note_activity();
        }
        result.timestamp = self.journal.clock.now();
        Ok(CallOutcome { result, is_refusal })
    }

    async fn carry_out(&mut self, call: Call<'_>, result: &mut CallResult) -> Result<(), Break> {
        let output = match call.tool_call.spec().and_then(ToolSpec::host_tool) {
            Some(host_tool) => self.run_host_tool(call, host_tool, result).await?,
            None => {
                let mut output = self.run_tool(call, result).await?;
                self.note_lost_value(call, &mut output)?;
                output
            }
        };
        let mut notes = vec![output.detail];
        if let Some(expected) = call.expected().filter(|_| !result.delivered) {
            let timeout = self.timeout_of(call.step);
            notes.extend(self.wait_for_expected(expected, call.scope, timeout).await?);
        }
        if output.wants_screenshot {
            notes[0] = self.screenshot_on_request().await?;
        }
        if let Some(job) = &output.picture_job {
            notes[0] = self.do_picture_job(job).await?;
        }
        output.learnt_app.iter().for_each(|app| self.phone.learn_label(app));
        result.detail = self.journal.privacy.text(&with_notes(&result.detail, &notes));
        result.value = output.value.map(|value| self.journal.privacy.secrets.mask_value(&value));
        Ok(())
    }

    /// What to do next follows from the journaled intent alone, so this is also how a call resumes.
    async fn run_tool(&mut self, call: Call<'_>, result: &mut CallResult) -> Result<Output, Break> {
        loop {
            let mut tool = self.validate(call)?;
            if self.journal.visit().intent().is_none()
                && let Some(output) = self.approach(call, &mut tool, result).await?
            {
                return Ok(output);
            }
            // An intent whose action was never sent is dropped, and the call then starts over.
            while let Some(intent) = self.journal.visit().intent().cloned() {
                match &intent.fate {
                    Fate::Open => self.sender.settle(&mut self.phone, &mut self.journal).await?,
                    Fate::Running | Fate::Unknown(_) => {
                        self.resolve_doubt(call, &tool, &intent).await?
                    }
                    Fate::Refused(why) => return Err(Break::refused_by_phone(why)),
                    Fate::Sent(reply) => {
                        *result = intent.as_result();
                        return self.wait_for_effect(call, &tool, &intent, reply).await;
                    }
                }
            }
        }
    }

    /// A fresh tool for a call that is well formed, in scope, and possible on this phone.
    pub(super) fn validate(&self, call: Call<'_>) -> Result<Tool, Break> {
        let tool_call = call.tool_call;
        let tool = Tool::new(tool_call).map_err(Break::fail)?;
        let name = &tool_call.tool;
        if self.stack().tool_limits().any(|allowed| !allowed.contains(name)) {
            let why = format!("`{name}` is not among `skill_scope.allowed_tools`");
            return Err(Break::refuse(why));
        }
        if tool_call.values().any(|value| value.contains(REDACTED)) {
            let why = format!("an argument holds {REDACTED} in place of its real value");
            return Err(Break::refuse(why));
        }
        if let Some(action) = tool.foreseen_action() {
            let is_secret = self.journal.privacy.is_secret(tool_call);
            self.phone.device.supports(&action, is_secret).map_err(Break::fail)?;
        }
        Ok(tool)
    }
}
