//! Dialogs that may appear at any time.

use tapline_device::Scene;
use tapline_model::{Condition, EventKind};

use super::executor::Executor;
use super::{Break, Drive};
use crate::state::{Firing, Flight};

/// A dialog that comes back this often during one call is not being dismissed.
const MAX_FIRINGS: u32 = 20;

impl Drive<'_> {
    /// Runs the first interrupt whose `when` holds on `scene`, and tells whether there was one.
    pub(super) async fn fire_interrupt(&mut self, scene: &Scene) -> Result<bool, Break> {
        if self.journal.state.visit.firing.is_some() {
            return Ok(false);
        }
        for (index, interrupt) in self.plan.workflow.interrupts.iter().enumerate() {
            if !self.holds(&interrupt.when, Some(scene), &self.scope)? {
                continue;
            }
            let cause = self.describe(&interrupt.when, &self.scope);
            let visit = &mut self.journal.state.visit;
            if visit.firings == MAX_FIRINGS {
                return Err(Break::on_screen(
                    format!("the interrupt for {cause} has fired {MAX_FIRINGS} times"),
                    "",
                ));
            }
            visit.firings += 1;
            visit.firing = Some(Firing {
                interrupt: index,
                first_call: self.journal.calls.len(),
                flight: Flight::default(),
            });
            self.journal.note(EventKind::Interrupt, format!("interrupt: {cause}"));
            self.finish_interrupt().await?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Runs the rest of the interrupt that is firing, if one is.
    pub(super) async fn finish_interrupt(&mut self) -> Result<(), Break> {
        let Some(firing) = &self.journal.state.visit.firing else { return Ok(()) };
        let Some(interrupt) = self.plan.workflow.interrupts.get(firing.interrupt) else {
            return Ok(());
        };
        let (first_call, scope) = (firing.first_call, self.scope.clone());
        // One that has waited for an approval must not act on whatever lay beneath its dialog.
        let has_begun = firing.flight.intent.is_some() || self.journal.calls.len() > first_call;
        if !has_begun && self.has_gone(&interrupt.when).await? {
            self.journal.state.visit.firing = None;
            return Ok(());
        }
        let mut executor = Executor::of_interrupt(self, first_call);
        let failure =
            match tapline_skill_exec::run_steps(&interrupt.steps, (*scope).clone(), &mut executor)
                .await
            {
                Ok(outcome) => outcome
                    .failure
                    .map(|why| executor.into_failure(format!("an interrupt failed: {why}"))),
                Err(_) => return Err(executor.into_reason()),
            };
        self.journal.state.visit.firing = None;
        self.disturbances += 1;
        match failure {
            Some(Break::Fail(failure))
                if !failure.is_refusal && self.has_gone(&interrupt.when).await? =>
            {
                Ok(())
            }
            failure => failure.map_or(Ok(()), Err),
        }
    }

    /// Whether a dialog has gone by itself.
    async fn has_gone(&mut self, when: &Condition) -> Result<bool, Break> {
        let Ok(scene) = self.glance().await? else { return Ok(false) };
        Ok(!self.holds(when, Some(&scene), &self.scope)?)
    }
}
