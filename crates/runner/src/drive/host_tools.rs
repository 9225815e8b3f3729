//! The gate's path for tools that work on this computer. They leave no receipt on the phone, so a
//! call whose answer was not committed is in doubt until a person says what became of it.

use serde_json::{Map, Value};
use tapline_device::Reply;
use tapline_device::text::clipped;
use tapline_model::CallResult;
use tapline_tools::{Before, HostCall, HostTool, HostToolError, Output, Tool};

use super::approval::Stage;
use super::gate::Call;
use super::visit::with_notes;
use super::{Break, Drive};
use crate::state::{Fate, Intent, Phase};

/// A failure may quote a whole page that a server has sent.
const MAX_FAILURE_CHARS: usize = 500;

/// The status of the journaled reply to a call that went wrong. Its output says how.
const FAILED: i32 = 1;

impl Drive<'_> {
    /// As for a phone tool, what to do next follows from the journaled intent alone.
    pub(super) async fn run_host_tool(
        &mut self,
        call: Call<'_>,
        host_tool: &dyn HostTool,
        result: &mut CallResult,
    ) -> Result<Output, Break> {
        let tool = self.validate(call)?;
        loop {
            let Some(intent) = self.journal.visit().intent().cloned() else {
                let only_reads = host_tool.only_reads(HostCall::new(call.tool_call).args);
                if only_reads && !call.tool_call.irreversible {
                    self.admit_host_call(call, &tool, Stage::Working).await?;
                    let answer = self.call_host(call, host_tool, None).await;
                    return answer.map_err(|error| Break::fail(self.in_brief(&error)));
                }
                let mut aimed = result.clone();
                let is_guarded = self.admit_host_call(call, &tool, Stage::Acting(result)).await?;
                aimed.guarded = is_guarded || !call.outer.is_empty();
                self.act_on_host(call, host_tool, aimed).await?;
                continue;
            };
            let Fate::Sent(reply) = &intent.fate else {
                self.resolve_doubt(call, &tool, &intent).await?;
                continue;
            };
            *result = intent.as_result();
            if reply.status == FAILED {
                return Err(Break::fail(&reply.output));
            }
            let mut output = Output::default();
            output.value = result.value.take();
            if let Some(expected) = call.expected() {
                let timeout = self.timeout_of(call.step);
                let notes = self.wait_for_expected(expected, call.scope, timeout).await?;
                result.detail = with_notes(&result.detail, &notes);
            }
            return Ok(output);
        }
    }

    /// Asks policy and checks `require`. Tells whether the call is guarded.
    async fn admit_host_call(
        &mut self,
        call: Call<'_>,
        tool: &Tool,
        stage: Stage<'_>,
    ) -> Result<bool, Break> {
        self.check_not_denied()?;
        let must_look = self.policy.needs_package() || call.step.policy.asks();
        let scene = if must_look { self.look().await?.ok() } else { None };
        let is_guarded = self.admit(call, tool, scene.as_deref(), None, stage)?;
        self.check_required(call.step, call.scope).await?;
        // An expectation that cannot be filled in or checked must fail before the call.
        self.expectation_holds(call, None).await?;
        self.check_sees_toasts(call.step).map_err(Break::fail)?;
        Ok(is_guarded)
    }

    /// Commits an intent, makes the call once, and commits what came of it.
    async fn act_on_host(
        &mut self,
        call: Call<'_>,
        host_tool: &dyn HostTool,
        mut result: CallResult,
    ) -> Result<(), Break> {
        result.detail = "the call was made".to_owned();
        // This stands if a person says that it happened. With no fields, `{reply.id}` then fails,
        // where it would be taken literally if the value were null.
        result.value = Some(Map::new().into());
        let key = &mut self.journal.visit_mut().idempotency_key;
        let key = key.get_or_insert_with(|| uuid::Uuid::new_v4().to_string()).clone();
        let intent = Intent {
            ticket: None,
            before: Before::default(),
            ticking: Default::default(),
            // The screen is no proof of what was done elsewhere.
            expectation_held: true,
            result,
            fate: Fate::Unknown("the process ended before the answer came".to_owned()),
        };
        // A stop or a cancel waits for the answer, rather than leave the call in doubt.
        let _busy = self.journal.busy.clone();
        self.journal.commit_intent(intent).await?;

        let fate = match self.call_host(call, host_tool, Some(&key)).await {
            Ok(output) => {
                let privacy = self.journal.privacy.clone();
                if let Phase::Acting { intent, .. } = &mut self.journal.visit_mut().phase {
                    intent.result.detail = privacy.text(&output.detail);
                    intent.result.value = output.value.map(|it| privacy.secrets.mask_value(&it));
                }
                Fate::Sent(Reply::default())
            }
            Err(error @ HostToolError::NotDone(_)) => {
                self.journal.set_fate(None);
                return Err(Break::fail(self.in_brief(&error)));
            }
            Err(error @ HostToolError::Failed(_)) => {
                Fate::Sent(Reply::new(FAILED, self.in_brief(&error)))
            }
            Err(error) => Fate::Unknown(self.in_brief(&error)),
        };
        self.journal.set_fate(Some(fate));
        Ok(self.journal.commit_or_halt().await?)
    }

    async fn call_host(
        &mut self,
        call: Call<'_>,
        host_tool: &dyn HostTool,
        idempotency_key: Option<&str>,
    ) -> Result<Output, HostToolError> {
        let mut host_call = HostCall::new(call.tool_call);
        host_call.idempotency_key = idempotency_key;
        host_call.holds_secret = self.journal.privacy.is_secret(call.tool_call);
        if host_call.holds_secret {
            self.journal.note_secret_sent();
        }
        // The app may show the effect, and the call takes its time.
        self.screen.expire();
        let output = host_tool.call(host_call).await?;
        if let Some(value) = &output.value {
            self.journal.note_echoes_in_output(&text_of(value));
        }
        match output.bad_news {
            Some(news) if !self.is_value_used(call) => Err(HostToolError::Failed(news.into())),
            _ => Ok(output),
        }
    }

    fn in_brief(&self, error: &HostToolError) -> String {
        // Cut only after masking, or half a secret could slip through.
        clipped(&self.journal.privacy.text(&error.to_string()), MAX_FAILURE_CHARS)
    }
}

/// One member to a line, so that a name stands beside its value as it does on a screen.
fn text_of(value: &Value) -> String {
    format!("{value:#}")
}
