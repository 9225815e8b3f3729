//! What a person tells a run: an answer to its question, or to end.

use std::time::Duration;

use tapline_device::Scene;
use tapline_model::{Decision, Run, StoreError, WaitReason};
use tapline_runner::{Answer, RunError, Runner};
use tokio::time::{Instant, sleep};

use crate::events::Relay;
use crate::{Host, HostError};

/// A process holds a run for a moment after it has asked, and while it records a decision.
const HOLDER_PATIENCE: Duration = Duration::from_secs(10);
const HOLDER_POLL: Duration = Duration::from_millis(20);

impl Host {
    /// Records who answered a waiting run, and how.
    pub async fn decide(
        &self,
        run_id: &str,
        decision: Decision,
        by: &str,
    ) -> Result<Run, HostError> {
        let (run, plan) = self.run_in_brief(run_id).await?;
        let device =
            (decision == Decision::NotDone).then(|| self.phone_of(&run, &plan)).transpose()?;
        let relay = Relay::from_now(self, run_id)?;
        let runner = Runner::new(self.store()?);
        Ok(relay.after(runner.decide(run_id, decision, by, device.as_deref()).await)?)
    }

    /// Records who denied a waiting run's call, and why.
    pub async fn deny(&self, run_id: &str, by: &str, reason: &str) -> Result<Run, HostError> {
        let relay = Relay::from_now(self, run_id)?;
        Ok(relay.after(Runner::new(self.store()?).deny(run_id, by, reason).await)?)
    }

    /// Ends a run, whether or not a process is driving it.
    pub async fn cancel(&self, run_id: &str, by: &str) -> Result<Run, HostError> {
        let (before, plan) = self.run_in_brief(run_id).await?;
        let runner = Runner::new(self.store()?).config(self.options.config.clone());
        let relay = Relay::from_now(self, run_id)?;
        let run = relay.after(runner.cancel(run_id, by).await)?;
        // The process that drives a live run tells of its end.
        if before.interrupted || before.waiting.is_some() {
            self.notify(&run).await;
        }
        let is_in_doubt =
            before.waiting.is_some_and(|waiting| waiting.reason == WaitReason::InDoubt);
        if (before.interrupted || is_in_doubt)
            && let Ok(device) = self.phone_of(&run, &plan)
        {
            // The run is cancelled, whatever becomes of this.
            runner.fence(run_id, device.as_ref()).await.ok();
        }
        Ok(run)
    }

    /// Like [`decide`](Self::decide), but only the first answer to the question that it names
    /// counts. So whoever answers late never decides the next one.
    #[doc(hidden)]
    pub async fn answer(&self, run_id: &str, answer: Answer<'_>) -> Result<Run, HostError> {
        let runner = Runner::new(self.store()?);
        let began = Instant::now();
        loop {
            let (run, plan) = self.run_in_brief(run_id).await?;
            Answer::check_is_open(&run, answer.question)?;
            let needs_phone = answer.decision == Decision::NotDone;
            let device = needs_phone.then(|| self.phone_of(&run, &plan)).transpose()?;
            let relay = Relay::from_now(self, run_id)?;
            match relay.after(runner.answer(run_id, answer.clone(), device.as_deref()).await) {
                Err(RunError::Store(StoreError::RunHeld { .. }))
                    if began.elapsed() < HOLDER_PATIENCE =>
                {
                    sleep(HOLDER_POLL).await
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    /// The screen, redacted, on which a run asked the question with this `number`, while it waits.
    #[doc(hidden)]
    pub async fn screen_of_question(
        &self,
        run_id: &str,
        number: usize,
    ) -> Result<Option<Scene>, HostError> {
        Ok(Runner::new(self.store()?).screen_of_question(run_id, number).await?)
    }
}
