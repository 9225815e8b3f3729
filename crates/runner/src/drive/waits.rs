//! A call's two waits: for its target, and for its effect.

use std::path::Path;
use std::time::Duration;

use tapline_device::{Action, Obstacle, Reply, Scene};
use tapline_model::CallResult;
use tapline_tools::{Before, Delivered, Move, Output, Stall, Tool};

use super::approval::Stage;
use super::gate::Call;
use super::visit::with_notes;
use super::watch::Watch;
use super::{Break, Drive, Failure};
use crate::state::{Fate, Intent};

impl Drive<'_> {
    /// Looks and prepares until the tool has finished, or its decisive action has been attempted.
    pub(super) async fn approach(
        &mut self,
        call: Call<'_>,
        tool: &mut Tool,
        result: &mut CallResult,
    ) -> Result<Option<Output>, Break> {
        self.check_not_denied()?;
        self.check_can_start_over(tool)?;
        let timeout = self.call_timeout(call, tool);
        let mut watch = Watch::new(self, self.must_look_first(call, tool));
        loop {
            if watch.refresh(self).await? {
                // What a tool remembers may be untrue after a dialog or a lost phone.
                *tool = self.validate(call)?;
                self.check_can_start_over(tool)?;
            }
            let censor = self.journal.privacy.censor(call.tool_call, call.origin);
            let view = watch.view().censor(&censor);
            let next = match tool.next(&view) {
                Ok(next) => next,
                Err(stall) => {
                    // A failure quotes the screen, which a forbidden call must not get to read.
                    if let Some(scene) = watch.scene() {
                        self.admit(call, tool, Some(scene), None, Stage::Harmless)?;
                    }
                    // A spinner can keep the screen unreadable for as long as the tool would wait.
                    let timeout = match tool.own_wait() {
                        Some(own_wait) if watch.trouble().is_some() => timeout.max(own_wait),
                        _ => timeout,
                    };
                    self.handle_stall(stall, &mut watch, timeout).await?;
                    continue;
                }
            };
            let (scene, target) = (watch.scene(), next.target());
            if let Move::Prepare { action, .. } = &next {
                let stage =
                    if *action == Action::CloseKeyboard { Stage::Harmless } else { Stage::Working };
                self.admit(call, tool, scene, target, stage)?;
                self.sender.prepare(&mut self.phone, &mut self.journal, action).await?;
                self.note_activity();
                continue;
            }
            let before = Before::new(&view, target);
            let mut aimed = result.clone();
            aimed.package = scene.map(|scene| scene.package().to_owned());
            aimed.target = self.target_of(call, target);
            aimed.screen = before.screen();
            let stage = if matches!(next, Move::Act { .. }) {
                Stage::Acting(&aimed)
            } else {
                Stage::Working
            };
            let is_guarded = self.admit(call, tool, scene, target, stage)?;
            result.package.clone_from(&aimed.package);
            result.target.clone_from(&aimed.target);
            self.check_required(call.step, call.scope).await?;
            if watch.is_disturbed(self) {
                continue;
            }
            self.journal.visit_mut().phase.clear_deadline();

            match next {
                Move::Act { action, detail, .. } => {
                    aimed.guarded = is_guarded || !call.outer.is_empty();
                    aimed.detail = self.quotable(call, &detail);
                    let held = self.expectation_holds(call, scene).await?.unwrap_or(true);
                    self.deliver(call, &action, before, aimed, held).await?;
                    return Ok(None);
                }
                Move::Finished { mut output, .. } => {
                    output.detail = self.quotable(call, &output.detail);
                    return Ok(Some(output));
                }
                _ => return Err(Break::fail("this runner cannot do what the tool asks")),
            }
        }
    }

    /// Refuses a file of this computer that the run may not read or write.
    pub(super) fn check_file(&self, path: &Path) -> Result<(), Break> {
        self.runner.file_check.iter().try_for_each(|check| check(path)).map_err(Break::refuse)
    }

    /// Sends the decisive action under an intent, unless the screen may have changed meanwhile.
    async fn deliver(
        &mut self,
        call: Call<'_>,
        action: &Action,
        before: Before,
        result: CallResult,
        expectation_held: bool,
    ) -> Result<(), Break> {
        let is_secret = self.journal.privacy.is_secret(call.tool_call);
        self.phone.device.supports(action, is_secret).map_err(Break::fail)?;
        file_on_host(action).into_iter().try_for_each(|path| self.check_file(path))?;
        self.check_sees_toasts(call.step).map_err(Break::fail)?;
        self.picture_before_acting().await;
        let Self { sender, screen, phone, journal, .. } = self;
        let Some(ticket) = sender.ticket(phone, journal).await? else { return Ok(()) };
        let intent = Intent {
            ticket: Some(ticket.with_secret(is_secret)),
            before,
            ticking: screen.ticking(phone),
            expectation_held,
            result,
            fate: Fate::Open,
        };
        Ok(sender.deliver(phone, journal, action, intent).await?)
    }

    /// A fresh tool knows nothing of what an earlier one has done for the same call.
    fn check_can_start_over(&self, tool: &Tool) -> Result<(), Break> {
        if self.journal.visit().phase.has_prepared() && !tool.can_start_over() {
            return Err(Break::refuse(
                "it was interrupted after it had scrolled, and cannot start over without `rewind`",
            ));
        }
        Ok(())
    }

    /// Whether the screen matters before the action even if the tool itself does not ask for it.
    fn must_look_first(&self, call: Call<'_>, tool: &Tool) -> bool {
        let may_prove_delivery = call.expected().is_some() && !call.may_be_redone(tool);
        may_prove_delivery
            || tool.compares_screens()
            || self.policy.needs_package()
            || call.step.policy.asks()
    }

    /// Looks until the tool's own check and the step's `expected_state` hold on one screen.
    pub(super) async fn wait_for_effect(
        &mut self,
        call: Call<'_>,
        tool: &Tool,
        intent: &Intent,
        reply: &Reply,
    ) -> Result<Output, Break> {
        let expected = call.expected();
        let delivered = Delivered::new(&intent.before, reply)
            .expect_change(call.tool_call.expect_change)
            .has_expectation(expected.is_some_and(|expected| expected.expects_presence()))
            .expectation_held(intent.expectation_held);
        let timeout = match expected {
            Some(_) => self.timeout_of(call.step),
            None => self.call_timeout(call, tool),
        };
        let mut watch = Watch::new(self, expected.is_some());
        loop {
            watch.refresh(self).await?;
            let censor = self.journal.privacy.censor(call.tool_call, call.origin);
            let mut output = match tool.check(&delivered, &watch.view().censor(&censor)) {
                Ok(output) => output,
                Err(stall) => {
                    self.handle_stall(stall, &mut watch, timeout).await?;
                    continue;
                }
            };
            let verdict = match expected {
                Some(expected) => self.verdict(expected, call.scope, &watch).await?,
                None => has_not_crashed(watch.scene()),
            };
            match verdict {
                Ok(notes) => {
                    output.detail = with_notes(&output.detail, &notes);
                    return Ok(output);
                }
                Err(failure) => watch.wait_or_fail(self, failure, timeout).await?,
            }
        }
    }

    /// Gives a stalled tool what it asks for: the screen, the apps, or time.
    async fn handle_stall(
        &mut self,
        stall: Stall,
        watch: &mut Watch,
        timeout: Duration,
    ) -> Result<(), Break> {
        match (stall, watch.trouble()) {
            (Stall::NeedsScreen, None) => watch.wants_screen = true,
            (Stall::NeedsScreen, Some(why)) => {
                watch.wait_or_fail(self, Failure::on_screen(why, ""), timeout).await?;
            }
            (Stall::NotReady { why, sought, .. }, _) => {
                watch.wait_or_fail(self, Failure::on_screen(why, sought), timeout).await?;
            }
            (Stall::Waiting { why, sought, left, .. }, _) => {
                if !sought.is_empty() {
                    // The step's timeout starts only once the element has been found.
                    self.journal.visit_mut().phase.clear_deadline();
                }
                if left.is_zero() {
                    return Err(Break::on_screen(why, sought));
                }
                watch.wait_at_most(self, left).await;
            }
            (Stall::NeedsWords(position, bytes), _) => {
                if let Err(why) = watch.locate_words(self, position, bytes).await? {
                    watch.wait_or_fail(self, Failure::on_screen(why, ""), timeout).await?;
                }
            }
            (Stall::NeedsApps, _) => drop(self.phone.list_apps(&mut self.journal).await?),
            (Stall::NeedsSecondLook, _) => {
                self.screen.pause(self.runner.config.look_interval).await
            }
            (failed, _) if watch.wants_screen => {
                return Err(Break::on_screen(failed.to_string(), ""));
            }
            (failed, _) => return Err(Break::fail(failed)),
        }
        Ok(())
    }

    /// The call's own `timeout_ms` wins over its step's, and that over the tool's default.
    fn call_timeout(&self, call: Call<'_>, tool: &Tool) -> Duration {
        let step_decides =
            call.step.timeout_ms.is_some() && !call.tool_call.args.contains_key("timeout_ms");
        tool.timeout().filter(|_| !step_decides).unwrap_or_else(|| self.timeout_of(call.step))
    }
}

/// A crash changes the screen too, but is not what an action was meant to do.
fn has_not_crashed(scene: Option<&Scene>) -> Result<Vec<String>, Failure> {
    match scene.and_then(Scene::obstacle) {
        Some(Obstacle::AppCrashed | Obstacle::NotResponding) => {
            Err(Failure::on_screen("the app did not go on", ""))
        }
        _ => Ok(Vec::new()),
    }
}

/// The file of this computer that `action` reads or writes.
fn file_on_host(action: &Action) -> Option<&Path> {
    match action {
        Action::InstallApp(path)
        | Action::PushFile { from: path, .. }
        | Action::PullFile { to: path, .. }
        | Action::StopRecording(path) => Some(path),
        _ => None,
    }
}
