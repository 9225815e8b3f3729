//! Tool steps, and the calls that a visit has made.

use std::sync::Arc;

use tapline_model::catalog::ArgRole;
use tapline_model::{CallResult, Step, StepPolicy, ToolCall, Variables, template};

use super::gate::{Call, CallOutcome};
use super::visit::Done;
use super::{Break, Drive, Failure};
use crate::state::{Body, Chooser, Grounds, Phase};

impl Drive<'_> {
    pub(super) async fn tool_step(
        &mut self,
        step: &Step,
        written: &ToolCall,
        scope: &Variables,
    ) -> Result<Done, Break> {
        let stack = self.stack();
        let tool_call = self.filled(written, scope)?;
        let enclosing = stack.enclosing().iter().filter_map(|level| level.step);
        let marks: Vec<_> =
            enclosing.map(|outer| outer.policy).filter(|it: &StepPolicy| it.asks()).collect();
        let call =
            Call { step, tool_call: &tool_call, scope, origin: stack.top.origin, outer: &marks };

        let CallOutcome { mut result, is_refusal } = self.call(call).await?;
        let outcome = if !result.success {
            Err(Break::Fail(Failure {
                why: result.detail.clone(),
                is_refusal,
                ..Failure::default()
            }))
        } else if stack.top.is_own {
            // The step's result holds the value, and once is enough.
            Ok(Done::new(&result.detail, result.value.take()))
        } else {
            Ok(Done::new(&result.detail, result.value.clone()))
        };
        self.record(result);
        outcome
    }

    /// What no author wrote is data, and holds no placeholders. A planner may type a secret by its
    /// name, but not put one in a link, a selector or a command.
    fn filled(&mut self, written: &ToolCall, scope: &Variables) -> Result<ToolCall, Break> {
        let Body::Call { chooser, .. } = self.journal.state.frames.top().body else {
            return written.filled(scope).map_err(Break::fail);
        };
        let mut call = written.clone();
        self.runner.catalog.bind(&mut call);
        let typed = call.spec().and_then(|spec| spec.arg_for(ArgRole::Typed));
        if chooser == Chooser::Planner
            && let Some(text) = typed.and_then(|arg| call.args.get_mut(arg.name))
        {
            let secrets = &mut Arc::make_mut(&mut self.journal.privacy).secrets;
            secrets.note_template(text);
            let values = secrets.values().map(|(name, value)| (name.to_owned(), value.into()));
            *text = template::fill_known(text, &values.collect()).unwrap_or_else(|_| text.clone());
        }
        Ok(call)
    }

    /// Adds a finished call to the journal. Its approval is spent, unless nothing came of it.
    fn record(&mut self, result: CallResult) {
        let visit = self.journal.visit_mut();
        if result.success || result.delivered {
            visit.approval = None;
            visit.idempotency_key = None;
        }
        visit.firings = 0;
        visit.phase = Phase::WORKING;
        self.journal.add_call(result);
    }

    /// A result for `call`, made by `step` of the top frame, that has come to nothing yet.
    pub(super) fn blank_result(&self, step: &Step, call: &ToolCall) -> CallResult {
        let level = self.stack().top;
        let masked = self.journal.privacy.call(call);
        let mut result = CallResult::new(&step.id, masked, false, "", self.journal.clock.now());
        result.origin = level.origin;
        result.interrupt = level.interrupt;
        result.thought = self.grounds().map(|it| it.thought.clone()).unwrap_or_default();
        result
    }

    /// What the top frame's call was chosen by, if no file holds that call.
    pub(super) fn grounds(&self) -> Option<&Grounds> {
        match &self.journal.state.frames.top().body {
            Body::Call { grounds, .. } => Some(grounds),
            _ => None,
        }
    }

    /// Whether the call's value is saved, or given to the script or the planner that chose the call.
    pub(super) fn is_value_used(&self, call: Call<'_>) -> bool {
        let is_chosen = matches!(self.journal.state.frames.top().body, Body::Call { .. });
        call.step.save_as.is_some() || is_chosen
    }

    /// The calls made so far for the top frame's visit.
    pub(super) fn own_calls(&self) -> impl Iterator<Item = &CallResult> {
        self.calls_since(self.journal.visit().first_call)
    }

    /// The journal's calls from this one on, without those of interrupts that broke in.
    pub(super) fn calls_since(&self, first_call: usize) -> impl Iterator<Item = &CallResult> {
        let interrupt = self.stack().top.interrupt;
        let calls = self.journal.calls.get(first_call..).unwrap_or_default();
        calls.iter().filter(move |call| call.interrupt == interrupt)
    }
}
