//! Conditions and expected states, evaluated against the phone.

use std::sync::Arc;
use std::time::Duration;

use tapline_conditions::{Context, check_expected};
use tapline_device::Scene;
use tapline_model::{Condition, ExpectedState, Step, Variables, template};
use tokio::time::Instant;

use super::gate::Call;
use super::watch::Watch;
use super::{Break, Drive, Failure};
use crate::state::Phase;

impl Drive<'_> {
    /// Evaluates `condition` once. A screen that stays unreadable is an error, never a no.
    pub(super) async fn evaluate(
        &mut self,
        condition: &Condition,
        scope: &Variables,
    ) -> Result<bool, Break> {
        let (config, began) = (&self.runner.config, Instant::now());
        loop {
            let is_last = began.elapsed() >= config.step_timeout;
            match self.scene_for(condition).await? {
                Ok(scene) => return self.holds(condition, scene.as_deref(), scope),
                Err(why) if is_last => return Err(Break::on_screen(why, "")),
                Err(_) => self.screen.pause(config.look_interval).await,
            }
        }
    }

    /// Evaluates a condition that chooses the run's way. It is asked only once, so it must not be
    /// asked of a screen that is only passing.
    pub(super) async fn decide(
        &mut self,
        condition: &Condition,
        scope: &Variables,
    ) -> Result<bool, Break> {
        if self.runner.conditions.needs_screen(condition) {
            self.screen.let_app_react(&self.phone).await;
        }
        self.evaluate(condition, scope).await
    }

    /// The screen if `condition` needs it, or why it cannot be read.
    pub(super) async fn scene_for(
        &mut self,
        condition: &Condition,
    ) -> Result<Result<Option<Arc<Scene>>, String>, Break> {
        Ok(if self.runner.conditions.needs_screen(condition) {
            self.look().await?.map(Some)
        } else {
            Ok(None)
        })
    }

    pub(super) fn holds(
        &self,
        condition: &Condition,
        scene: Option<&Scene>,
        scope: &Variables,
    ) -> Result<bool, Break> {
        self.check_condition_unmasked(condition, scope)?;
        let succeeded = |step_id: &str| self.has_succeeded(step_id);
        let is_secret = |name: &str| self.is_secret(name, scope);
        let frame = self.journal.state.frames.top();
        // Before a round of a `while` loop begins, the time is that of the whole loop.
        let of_loop = frame.loop_began.filter(|_| frame.visit.phase == Phase::Arriving);
        let elapsed = of_loop.or(frame.visit.began).map(|began| self.journal.clock.since(began));
        let masked = self.masked_variables(scope);
        let context = Context::new()
            .variables(scope)
            .secrets(&is_secret)
            .unusable(&masked)
            .elapsed(elapsed.unwrap_or_default())
            .step_results(&succeeded);
        let context = match scene {
            Some(scene) => context.scene(scene),
            None => context,
        };
        self.runner.conditions.evaluate(condition, &context).map_err(Break::fail)
    }

    /// Whether the latest visit to a step succeeded. Inside a skill, its own steps come first.
    fn has_succeeded(&self, step_id: &str) -> Option<bool> {
        let journal = &self.journal;
        let mut frames = journal.state.frames.iter().rev();
        let of_frames = frames.find_map(|frame| frame.successes.get(step_id).copied());
        let of_calls = || journal.calls.iter().rfind(|call| call.step_id == step_id);
        of_frames
            .or_else(|| journal.tally.succeeded(step_id))
            .or_else(|| of_calls().map(|call| call.success))
            .or_else(|| self.inherited.successes.get(step_id).copied())
    }

    /// `condition` in words, filled in except for secrets.
    pub(super) fn describe(&self, condition: &Condition, scope: &Variables) -> String {
        let written = condition.to_string();
        self.journal.privacy.secrets.mask(&template::fill_known(&written, scope).unwrap_or(written))
    }

    pub(super) fn unmet(
        &self,
        lead: &str,
        condition: &Condition,
        scope: &Variables,
        trouble: Option<String>,
    ) -> Break {
        let expected = self.describe(condition, scope);
        let text = condition.params.get("text").and_then(|text| text.as_str());
        let first_text = || template::fill_known(text.or(condition.texts().pop())?, scope).ok();
        let sought = self
            .runner
            .conditions
            .needs_screen(condition)
            .then(|| first_text().unwrap_or_default());
        let trouble = trouble.map(|why| format!("; {why}")).unwrap_or_default();
        Break::Fail(Failure {
            why: format!("{lead} {expected}{trouble}"),
            sought,
            expected: Some(expected),
            ..Failure::default()
        })
    }

    pub(super) async fn check_required(
        &mut self,
        step: &Step,
        scope: &Variables,
    ) -> Result<(), Break> {
        match &step.require {
            Some(require) if !self.evaluate(require, scope).await? => {
                Err(self.unmet("`require` does not hold:", require, scope, None))
            }
            _ => Ok(()),
        }
    }

    /// Looks until `expected` holds, and returns any remarks on how it was checked.
    pub(super) async fn wait_for_expected(
        &mut self,
        expected: &ExpectedState,
        scope: &Variables,
        timeout: Duration,
    ) -> Result<Vec<String>, Break> {
        if expected.is_empty() {
            return Ok(Vec::new());
        }
        let mut watch = Watch::new(self, true);
        loop {
            watch.refresh(self).await?;
            match self.verdict(expected, scope, &watch).await? {
                Ok(notes) => {
                    self.journal.visit_mut().phase.clear_deadline();
                    return Ok(notes);
                }
                Err(failure) => watch.wait_or_fail(self, failure, timeout).await?,
            }
        }
    }

    pub(super) async fn verdict(
        &mut self,
        expected: &ExpectedState,
        scope: &Variables,
        watch: &Watch,
    ) -> Result<Result<Vec<String>, Failure>, Break> {
        let expected = expected.filled(scope).map_err(Break::fail)?;
        let (why, sought) = match watch.scene() {
            Some(scene) => {
                let verdict = self.judge(&expected, scene).await?;
                if verdict.holds() {
                    return Ok(Ok(verdict.notes));
                }
                (verdict.unmet.join("; "), verdict.sought)
            }
            None => (watch.trouble().unwrap_or_default().to_owned(), String::new()),
        };
        Ok(Err(Failure { expected: Some(expected.to_string()), ..Failure::on_screen(why, sought) }))
    }

    /// Whether the call's `expected_state` holds on `scene`; `None` if that proves nothing.
    pub(super) async fn expectation_holds(
        &mut self,
        call: Call<'_>,
        scene: Option<&Scene>,
    ) -> Result<Option<bool>, Break> {
        let Some(expected) = call.expected() else { return Ok(None) };
        // Filled even with no scene, so that an expectation with no value fails before the action.
        let expected = expected.filled(call.scope).map_err(Break::fail)?;
        // An earlier action's toast can come up late, so no toast proves this one.
        let Some(scene) = scene.filter(|_| expected.toast.is_none()) else { return Ok(None) };
        Ok(self.judge(&expected, scene).await?.as_evidence())
    }

    async fn judge(
        &mut self,
        expected: &ExpectedState,
        scene: &Scene,
    ) -> Result<tapline_conditions::Verdict, Break> {
        let apps = if expected.foreground_app.is_some() {
            self.phone.list_apps(&mut self.journal).await?
        } else {
            Arc::default()
        };
        Ok(check_expected(expected, scene, &apps))
    }
}
