//! From one step to the next.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use serde_json::Value;
use tapline_model::{
    ExpectedState, ForEach, MAX_VARIABLE_BYTES, Run, RunStatus, Step, StepKind, StepResult,
    template,
};

use super::visit::Done;
use super::{Break, Drive, Halt, unless_halted};
use crate::Notice;
use crate::state::Inherited;

#[derive(Clone, Copy, Default)]
pub(super) struct Visits {
    arrivals: u32,
    pub(super) succeeded: bool,
}

impl Visits {
    fn count(&mut self, result: &StepResult) {
        self.arrivals += u32::from(result.item.unwrap_or_default() == 0);
        self.succeeded = result.success;
    }
}

pub(super) fn history(run: &Run, inherited: &Inherited) -> HashMap<String, Visits> {
    let earlier = inherited
        .successes
        .iter()
        .map(|(id, &succeeded)| (id.clone(), Visits { arrivals: 0, succeeded }));
    let mut history: HashMap<_, _> = earlier.collect();
    for result in &run.step_results {
        history.entry(result.step_id.clone()).or_default().count(result);
    }
    history
}

/// The values of the first `items` items of the `for_each` loop with which `results` end. Skipped
/// items are left out, and failed ones are null.
pub(crate) fn collected(results: &[StepResult], items: usize, inherited: &Inherited) -> Vec<Value> {
    let own = &results[results.len().saturating_sub(items)..];
    let earlier = inherited.collected.iter().filter(|_| own.len() < items).cloned();
    let values = own
        .iter()
        .filter(|result| !result.skipped)
        .map(|result| result.value.clone().unwrap_or_default());
    earlier.chain(values).collect()
}

impl<'a> Drive<'a> {
    pub(super) async fn steps(&mut self, is_resumed: bool) -> Result<(), Halt> {
        if is_resumed {
            self.commit().await?;
            self.recover().await?;
        }
        let workflow = &self.plan.workflow;
        while !self.journal.run.status.has_ended() {
            match self.journal.run.current_step_id.as_deref().and_then(|id| workflow.step(id)) {
                Some(step) => self.step(step).await?,
                None => self.check_final_app().await?,
            }
            self.commit().await?;
            // A phone and a store that never wait would otherwise starve signals and other runs.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn step(&mut self, step: &'a Step) -> Result<(), Halt> {
        self.runner.notify(Notice::StepBegan { run: &self.journal.run, step });
        self.journal.state.visit.began.get_or_insert(self.journal.clock.now());
        let item = self.journal.state.item;
        let max_visits = step.max_visits.unwrap_or(Step::MAX_VISITS);
        let is_overrun =
            item == 0 && self.history.get(&step.id).is_some_and(|seen| seen.arrivals >= max_visits);

        let mut items_left = 0;
        let outcome = match &step.for_each {
            _ if is_overrun => {
                Err(Break::fail(format!("the run has come here `max_visits` ({max_visits}) times")))
            }
            Some(each) => self.visit_item(step, each, &mut items_left).await,
            None => self.visit(step).await,
        };
        let mut outcome = unless_halted(outcome.and_then(within_limit))?;
        let jump = outcome.as_mut().ok().and_then(|done| done.jump.take());
        let result = self.result_of(step, outcome).await?;
        let (success, skipped, detail) = (result.success, result.skipped, result.detail.clone());
        self.history.entry(step.id.clone()).or_default().count(&result);
        self.journal.close_visit(result);

        let goes_on = success || step.optional && step.on_failure.is_none() && !is_overrun;
        if goes_on && items_left > 0 {
            self.journal.state.item += 1;
            return Ok(());
        }
        let saved = self.save_value(step);
        self.journal.state.item = 0;
        let next = match (&step.kind, &step.on_failure) {
            _ if let Err(why) = &saved => Err(why.as_str()),
            (StepKind::End(end), _) if !skipped && (end.failed || success) => {
                if end.failed {
                    Err(detail.as_str())
                } else {
                    Ok(None)
                }
            }
            _ if goes_on => {
                Ok(jump.or_else(|| self.plan.workflow.step_after(step).map(|next| next.id.clone())))
            }
            // A handler that leads back to an overrun step would loop for ever.
            (_, Some(handler)) if !self.has_overrun_before(step, max_visits) => {
                Ok(Some(handler.clone()))
            }
            _ => Err(detail.as_str()),
        };
        match next {
            Ok(None) if self.plan.workflow.expected_foreground_package.is_none() => {
                self.journal.run.current_step_id = None;
                self.journal.end(RunStatus::Completed, None);
            }
            Ok(next) => self.journal.run.current_step_id = next,
            Err(why) => self
                .journal
                .end(RunStatus::Failed, Some(format!("{} failed: {why}", self.place_of(step)))),
        }
        Ok(())
    }

    fn has_overrun_before(&self, step: &Step, max_visits: u32) -> bool {
        self.history.get(&step.id).is_some_and(|seen| seen.arrivals > max_visits.saturating_add(1))
    }

    fn place_of(&self, step: &Step) -> String {
        let line = self.plan.source.as_ref().and_then(|source| {
            let line = source.lines.get(self.plan.workflow.position(&step.id)?)?;
            Some(format!(" ({}:{line})", source.path))
        });
        format!("step `{}`{}", step.id, line.unwrap_or_default())
    }

    async fn visit_item(
        &mut self,
        step: &'a Step,
        each: &ForEach,
        items_left: &mut usize,
    ) -> Result<Done, Break> {
        let not_a_list = || Break::fail(format!("`{}` is not a list", each.list));
        let (item, length) = {
            // A parameter is always text, so a list is given as JSON.
            let list: Cow<'_, [Value]> = match template::lookup(&self.scope, &each.list) {
                Some(Value::Array(list)) => list.into(),
                Some(Value::String(json)) => {
                    serde_json::from_str::<Vec<_>>(json).map_err(|_| not_a_list())?.into()
                }
                Some(_) => return Err(not_a_list()),
                None => return Err(Break::fail(format!("`{}` has no value", each.list))),
            };
            (list.get(self.journal.state.item).cloned(), list.len())
        };
        let Some(item) = item else {
            return Ok(Done::skipped(format!("`{}` is empty", each.list)));
        };
        *items_left = length - self.journal.state.item - 1;

        let shadowed = Arc::make_mut(&mut self.scope).insert(each.item.clone(), item);
        let outcome = self.visit(step).await;
        let scope = Arc::make_mut(&mut self.scope);
        scope.remove(&each.item);
        scope.extend(shadowed.map(|value| (each.item.clone(), value)));
        outcome
    }

    async fn result_of(
        &mut self,
        step: &Step,
        outcome: Result<Done, super::Failure>,
    ) -> Result<StepResult, Halt> {
        let sequence = self.journal.run.step_results.len();
        let mut result =
            StepResult::new(sequence, step, outcome.is_ok(), "", self.journal.clock.now());
        match outcome {
            Ok(done) => {
                result.detail = self.privacy.secrets.mask(&done.detail);
                result.skipped = done.skipped;
                result.value = done.value.map(|value| self.privacy.secrets.mask_value(&value));
            }
            Err(failure) => {
                result.detail = self.explain(failure).await;
                let miss = take(&mut self.miss);
                (result.expected, result.found) = (miss.expected, miss.found);
            }
        }
        result.item = step.for_each.as_ref().map(|_| self.journal.state.item);
        self.add_goal_report(step, &mut result);
        self.keep_evidence(&result).await?;
        self.miss = Default::default();
        Ok(result)
    }

    /// Stores the value of the visit that has just been closed, or of all its loop's visits.
    fn save_value(&mut self, step: &Step) -> Result<(), String> {
        let results = &self.journal.run.step_results;
        let (Some(name), Some(last)) = (&step.save_as, results.last()) else { return Ok(()) };
        let value = match last.item {
            Some(item) => collected(results, item + 1, &self.inherited).into(),
            None if last.success && !last.skipped => last.value.clone().unwrap_or_default(),
            None => return Ok(()),
        };
        if is_too_large(&value) {
            return Err(format!("`{name}` is past the limit of 1 MiB"));
        }
        if self.privacy.secrets.get(name).is_none() {
            Arc::make_mut(&mut self.scope).insert(name.clone(), value.clone());
        }
        self.journal.set_variable(name, value);
        Ok(())
    }

    async fn check_final_app(&mut self) -> Result<(), Halt> {
        let mut expected = ExpectedState::default();
        expected.package_name.clone_from(&self.plan.workflow.expected_foreground_package);
        let scope = self.scope.clone();
        let outcome = async {
            self.finish_interrupt().await?;
            self.await_expected(&expected, &scope, self.runner.config.step_timeout).await
        };
        match unless_halted(outcome.await)? {
            Ok(_) => self.journal.end(RunStatus::Completed, None),
            Err(failure) => {
                let why = self.explain(failure).await;
                self.journal.end(
                    RunStatus::Failed,
                    Some(format!("`expected_foreground_package` does not hold: {why}")),
                );
            }
        }
        Ok(())
    }
}

fn is_too_large(value: &Value) -> bool {
    template::as_text(value).len() > MAX_VARIABLE_BYTES
}

fn within_limit(done: Done) -> Result<Done, Break> {
    match &done.value {
        Some(value) if is_too_large(value) => {
            Err(Break::fail("its value is past the limit of 1 MiB"))
        }
        _ => Ok(done),
    }
}
