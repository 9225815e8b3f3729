//! The one gate. Every call is validated, scoped, judged, journaled and checked here.

use std::time::Duration;

use tapline_device::{Action, Element, Obstacle, Scene};
use tapline_model::{CallResult, Origin, Step, ToolCall, Variables};
use tapline_policy::REDACTED;
use tapline_tools::{Before, Delivered, Move, Output, Stall, Tool};

use super::eyes::Sight;
use super::visit::with_notes;
use super::{Break, Drive, Failure, Halt, unless_halted};
use crate::state::{Fate, Flight};

/// One call on its way through the gate.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    /// The tool step that gives its options.
    pub(super) step: &'c Step,
    /// The call with everything filled in, secrets too.
    pub(super) tool_call: &'c ToolCall,
    pub(super) scope: &'c Variables,
    pub(super) origin: Origin,
    /// Whether the skill or goal that it is made for needed an approval.
    pub(super) is_marked: bool,
}

impl Drive<'_> {
    /// Makes a call, or takes it up where the journal has it. Also tells whether it was refused.
    pub(super) async fn call(&mut self, call: Call<'_>) -> Result<(CallResult, bool), Halt> {
        let mut result = self.blank_result(call);
        let outcome = unless_halted(self.carry_out(call, &mut result).await)?;
        if let Some(intent) =
            self.journal.state.visit.flight().intent.take().filter(|_| outcome.is_err())
        {
            result = intent.as_result();
        }
        result.success = outcome.is_ok();
        let is_refusal = outcome.as_ref().is_err_and(|failure| failure.is_refusal);
        if let Err(mut failure) = outcome {
            if result.delivered {
                failure.why = format!("{}, but {}", result.detail, failure.why);
            }
            // A field that took only part of a secret would not be recognised and masked.
            self.miss.may_show_secret |= result.delivered && self.privacy.is_secret(call.tool_call);
            result.detail = self.explain(failure).await;
        }
        result.timestamp = self.journal.clock.now();
        Ok((result, is_refusal))
    }

    /// Adds a finished call to the visit. Its approval is spent, unless nothing came of it.
    pub(super) fn record(&mut self, result: CallResult) {
        let flight = self.journal.state.visit.flight();
        let unspent = flight
            .approval
            .take()
            .filter(|it| !result.success && !result.delivered && it.granted == Some(true));
        *flight = Flight { approval: unspent, ..Flight::default() };
        self.journal.calls.push(result);
    }

    pub(super) fn blank_result(&self, call: Call<'_>) -> CallResult {
        let masked = self.privacy.call(call.tool_call);
        let mut result =
            CallResult::new(&call.step.id, masked, false, "", self.journal.clock.now());
        result.origin = call.origin;
        result.interrupt = self.journal.state.visit.firing.as_ref().map(|firing| firing.interrupt);
        result
    }

    async fn carry_out(&mut self, call: Call<'_>, result: &mut CallResult) -> Result<(), Break> {
        let mut tool = self.validate(call)?;
        let output = loop {
            let Some(intent) = self.journal.state.visit.flight().intent.clone() else {
                match self.approach(call, &mut tool, result).await? {
                    Some(output) => break output,
                    None => continue,
                }
            };
            match &intent.fate {
                Fate::Sent(reply) => {
                    *result = intent.as_result();
                    let delivered = Delivered::new(&intent.before, reply)
                        .expect_change(call.tool_call.expect_change)
                        .has_expectation(
                            call.step.expected_state.as_ref().is_some_and(|it| !it.is_empty()),
                        );
                    break self.await_effect(call, &tool, delivered).await?;
                }
                Fate::Refused(why) => {
                    return Err(Break::on_screen(format!("the phone refused: {why}"), ""));
                }
                Fate::Open => self.settle().await?,
                Fate::Running | Fate::Unknown(_) => {
                    self.weigh_doubt(call, &tool, &intent).await?;
                    tool = self.validate(call)?;
                }
            }
        };

        let mut notes = vec![output.detail];
        if let Some(expected) = call.step.expected_state.as_ref().filter(|_| !result.delivered) {
            notes.extend(
                self.await_expected(expected, call.scope, self.timeout_of(call.step)).await?,
            );
        }
        if output.wants_screenshot {
            notes = vec![self.screenshot_on_request().await?];
        }
        self.learn(output.learnt_app);
        result.detail = self.privacy.text(&with_notes(&result.detail, &notes));
        result.value = output.value.map(|value| self.privacy.secrets.mask_value(&value));
        Ok(())
    }

    fn validate(&self, call: Call<'_>) -> Result<Tool, Break> {
        let tool_call = call.tool_call;
        let tool = Tool::new(tool_call).map_err(Break::fail)?;
        let allowed = self.plan.workflow.allowed_tools();
        if !allowed.is_empty() && !allowed.contains(&tool_call.tool) {
            return Err(Break::refuse(format!(
                "`{}` is not among `skill_scope.allowed_tools`",
                tool_call.tool
            )));
        } else if tool_call.values().any(|value| value.contains(REDACTED)) {
            return Err(Break::refuse(format!(
                "an argument holds {REDACTED} in place of its real value"
            )));
        }
        if let Some(action) = tool.foreseen_action() {
            self.device
                .supports(&action, self.privacy.is_secret(tool_call))
                .map_err(Break::fail)?;
        }
        Ok(tool)
    }

    /// Looks and prepares until the tool has finished, or its decisive action has been attempted.
    async fn approach(
        &mut self,
        call: Call<'_>,
        tool: &mut Tool,
        result: &mut CallResult,
    ) -> Result<Option<Output>, Break> {
        self.check_not_denied()?;
        let timeout = self.patience_of(call, tool);
        let censor = self.privacy.censor(call.tool_call, call.origin);
        let mut sight = Sight::new(self);
        sight.wants_screen = self.must_look_first(call, tool);
        loop {
            if sight.renew(self).await? {
                *tool = self.validate(call)?;
            }
            let view = sight.view().censor(&censor);
            let next = match tool.next(&view) {
                Ok(next) => next,
                Err(stall) => {
                    self.bear(stall, &mut sight, timeout).await?;
                    continue;
                }
            };
            let (before, target) = (Before::new(&view, next.target()), next.target());
            let (scene, package) = (sight.scene(), before.package().map(str::to_owned));
            match next {
                Move::Finished { output, .. } => {
                    self.admit(call, tool, scene, target, true)?;
                    self.check_required(call.step, call.scope).await?;
                    (result.package, result.target) = (package, self.target_of(call, target));
                    self.journal.state.visit.flight().deadline = None;
                    return Ok(Some(output));
                }
                Move::Prepare { action, .. } => {
                    self.admit(call, tool, scene, target, action != Action::CloseKeyboard)?;
                    self.prepare(&action).await?;
                    self.journal.state.visit.flight().deadline = None;
                }
                Move::Act { action, detail, .. } => {
                    let mut pending = result.clone();
                    pending.guarded = self.admit(call, tool, scene, target, true)?;
                    self.check_required(call.step, call.scope).await?;
                    if sight.is_disturbed(self) {
                        continue;
                    }
                    (pending.package, pending.screen) = (package, before.screen());
                    (pending.target, pending.detail) =
                        (self.target_of(call, target), self.privacy.text(&detail));
                    self.check_not_repeated(call, &pending)?;
                    let expectation_held =
                        self.expectation_holds(call, scene).await?.unwrap_or(true);
                    self.deliver(call, &action, before, pending, expectation_held).await?;
                    return Ok(None);
                }
            }
        }
    }

    /// Whether the screen matters before the action even if the tool itself does not ask for it.
    fn must_look_first(&self, call: Call<'_>, tool: &Tool) -> bool {
        let may_prove_delivery = call.step.expected_state.is_some() && !tool.only_sets_state();
        may_prove_delivery || self.policy.needs_package() || call.step.policy.asks()
    }

    /// Looks until the tool's own check and the step's `expected_state` hold on one screen.
    async fn await_effect(
        &mut self,
        call: Call<'_>,
        tool: &Tool,
        delivered: Delivered<'_>,
    ) -> Result<Output, Break> {
        let expected = call.step.expected_state.as_ref().filter(|expected| !expected.is_empty());
        let timeout = if expected.is_some() {
            self.timeout_of(call.step)
        } else {
            self.patience_of(call, tool)
        };
        let censor = self.privacy.censor(call.tool_call, call.origin);
        let mut sight = Sight::new(self);
        sight.wants_screen = expected.is_some();
        loop {
            sight.renew(self).await?;
            let checked = tool.check(&delivered, &sight.view().censor(&censor));
            let mut output = match checked {
                Ok(output) => output,
                Err(stall) => {
                    self.bear(stall, &mut sight, timeout).await?;
                    continue;
                }
            };
            let unmet = match expected {
                Some(expected) => self.verdict(expected, call.scope, &sight).await?,
                None => has_not_crashed(sight.scene()),
            };
            match unmet {
                Ok(notes) => {
                    output.detail = with_notes(&output.detail, &notes);
                    return Ok(output);
                }
                Err(failure) => self.bide(failure, &sight, timeout).await?,
            }
        }
    }

    /// Gives a stalled tool what it asks for: the screen, the apps, or time.
    async fn bear(
        &mut self,
        stall: Stall,
        sight: &mut Sight,
        timeout: Duration,
    ) -> Result<(), Break> {
        let (why, sought) = match stall {
            Stall::NeedsScreen => match sight.trouble() {
                Some(unreadable) => (unreadable.to_owned(), String::new()),
                None => {
                    sight.wants_screen = true;
                    return Ok(());
                }
            },
            Stall::NeedsApps => return self.list_apps().await.map(drop),
            Stall::NeedsSecondLook => {
                self.pause(self.runner.config.look_interval).await;
                return Ok(());
            }
            Stall::Failed(why) if sight.wants_screen => return Err(Break::on_screen(why, "")),
            Stall::Failed(why) => return Err(Break::fail(why)),
            Stall::NotReady { why, sought } => (why, sought),
        };
        self.bide(Failure { why, sought: Some(sought), ..Failure::default() }, sight, timeout).await
    }

    /// The call's own `timeout_ms` wins over its step's, and that over the tool's default.
    fn patience_of(&self, call: Call<'_>, tool: &Tool) -> Duration {
        let step_decides =
            call.step.timeout_ms.is_some() && !call.tool_call.args.contains_key("timeout_ms");
        tool.timeout().filter(|_| !step_decides).unwrap_or_else(|| self.timeout_of(call.step))
    }

    /// After a repair, or on the very same screen, a planner may not do again what has been done.
    fn check_not_repeated(&self, call: Call<'_>, pending: &CallResult) -> Result<(), Break> {
        let visit = &self.journal.state.visit;
        if visit.own.chosen.is_none() || visit.firing.is_some() {
            return Ok(());
        }
        let aim = |made: &CallResult| {
            let typed =
                made.call.args.get("text").filter(|_| made.call.tool == "type_text").cloned();
            let target = made.target.as_ref().map(|target| target.label.clone());
            let args = made.target.is_none().then(|| made.call.args.clone());
            (
                made.package.clone(),
                target,
                typed,
                args,
                made.target.is_none().then(|| made.call.tool.clone()),
            )
        };
        let is_sensitive = pending.guarded && !call.is_marked;
        let repeats = self.journal.own_calls().enumerate().any(|(number, made)| {
            let (was_replayed, on_same_screen) =
                (number < visit.goal.replayed_calls, made.screen == pending.screen);
            let is_identical = on_same_screen
                && made.call.tool == pending.call.tool
                && made.target == pending.target;
            made.delivered
                && aim(made) == aim(pending)
                && if is_sensitive {
                    was_replayed || on_same_screen
                } else {
                    was_replayed && is_identical
                }
        });
        if repeats {
            Err(Break::fail("that has been done already, and is not done twice"))
        } else {
            Ok(())
        }
    }
}

/// A crash changes the screen too, but is not what an action was meant to do.
fn has_not_crashed(scene: Option<&Scene>) -> Result<Vec<String>, Failure> {
    match scene.and_then(Scene::obstacle) {
        Some(Obstacle::AppCrashed | Obstacle::NotResponding) => Err(Failure {
            why: "the app did not go on".to_owned(),
            sought: Some(String::new()),
            ..Failure::default()
        }),
        _ => Ok(Vec::new()),
    }
}

/// What a person would call the target: for a field, its name and not its content.
pub(super) fn label_of<'a>(target: Element<'a>) -> &'a str {
    let node = target.node();
    if node.is_editable() {
        let names = [
            node.hint.as_deref().unwrap_or_default(),
            &node.content_description,
            node.short_view_id(),
        ];
        return names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
    } else if node.scrollable {
        return &node.content_description;
    }
    Some(target.caption())
        .filter(|caption| !caption.is_empty())
        .or(target.control().map(Element::caption))
        .unwrap_or_default()
}
