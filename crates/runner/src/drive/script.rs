//! Script steps. A script that calls a tool stops there, and is run again with the call's reply.

use serde_json::Value;
use tapline_model::{
    CallResult, Catalog, Script, ScriptOutcome, ScriptStep, Step, StepKind, ToolCall, Variables,
    template,
};

use super::visit::{Done, Progress, with_notes};
use super::{Break, Drive};
use crate::state::{Body, Chooser, ScriptProgress};

/// Each call runs the script again from its start, so their number must be bounded.
const MAX_CALLS: usize = 1_000;

impl Drive<'_> {
    pub(super) fn script(
        &mut self,
        step: &Step,
        written: &ScriptStep,
        scope: &Variables,
    ) -> Result<Progress, Break> {
        self.check_no_fault()?;
        self.check_code_unmasked(&written.code, scope)?;
        let engine = self.runner.script_engine.as_ref();
        let engine = engine.ok_or_else(|| Break::fail("this runner has no script engine"))?;
        let fresh = ScriptProgress {
            seed: uuid::Uuid::new_v4().as_u64_pair().1,
            now: self.journal.clock.now(),
            first_call: self.journal.calls.len(),
        };
        let progress = *self.journal.visit_mut().script.get_or_insert(fresh);
        let replies: Vec<_> = self.calls_since(progress.first_call).map(reply_of).collect();
        let mut variables = scope.clone();
        variables.retain(|name, _| !self.is_secret(name, scope));
        let masked = self.masked_variables(scope);
        let masks = self.masks_in(&replies);

        let file = self.stack().top.file;
        let mut script = Script::new(&written.code, &variables);
        script.prelude = &file.prelude;
        script.unusable = &masked;
        script.masks = &masks;
        script.tools = &written.tools;
        script.replies = &replies;
        script.seed = progress.seed;
        script.now = progress.now;
        match engine.run(&script) {
            Ok(ScriptOutcome::Done { value, log }) => {
                self.note_activity();
                let detail = with_notes("ran the script", &log);
                Ok(Progress::Done(Done::new(detail, Some(value))))
            }
            Ok(ScriptOutcome::Call { .. }) if replies.len() >= MAX_CALLS => {
                Err(Break::fail("the script is past the limit of 1,000 calls"))
            }
            Ok(ScriptOutcome::Call { tool, args }) => {
                let call =
                    Step::new(&step.id, StepKind::Tool(call_of(&self.runner.catalog, tool, &args)));
                self.push(Body::call(call, Chooser::Script));
                Ok(Progress::Pushed)
            }
            Err(error) => Err(Break::fail(with_notes(&error.to_string(), &error.log))),
        }
    }
}

fn reply_of(call: &CallResult) -> Result<Value, String> {
    if call.success { Ok(call.value.clone().unwrap_or_default()) } else { Err(call.detail.clone()) }
}

fn call_of(catalog: &Catalog, tool: String, args: &Value) -> ToolCall {
    let given = args.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let spec = catalog.find(&tool);
    let as_argument = |(name, value): (&String, &Value)| {
        // Where JSON is taken, a text is a JSON text, and keeps its quotes.
        let takes_json = spec.and_then(|spec| spec.arg(name)).is_some_and(|arg| arg.kind.is_json());
        let text =
            if takes_json { value.to_string() } else { template::as_text(value).into_owned() };
        (name.clone(), text)
    };
    ToolCall::new(tool, given.map(as_argument))
}
