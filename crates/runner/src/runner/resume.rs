//! Going on with a stored run.

use tapline_device::Device;
use tapline_model::{EventKind, PhoneUse, Run, ToolCall, WaitReason};
use tapline_policy::Secrets;

use super::readiness::check_secrets;
use super::{Answer, catalog, phones};
use crate::drive::Drive;
use crate::journal::Journal;
use crate::state::State;
use crate::{Resume, RunError, Runner, needs};

impl Runner {
    /// Goes on with a run where it stopped, after settling the action that was in flight. A run
    /// that has ended, or still waits for a person, is returned unchanged.
    pub async fn resume(
        &self,
        run_id: &str,
        device: &dyn Device,
        resume: Resume,
    ) -> Result<Run, RunError> {
        let plan = self.stored_plan(run_id).await?;
        let claim = self.store.claim_run(run_id).await?;
        let mut journal = Journal::load(self, claim, run_id, &plan).await?;
        let secrets = self.secrets_among(&plan, &resume.secrets);
        if let Some((number, _)) = &resume.answering {
            Answer::check_is_open(&journal.run, *number)?;
        }
        if journal.run.status.has_ended() || self.is_still_waiting(&journal.run, &secrets) {
            return Ok(journal.into_run().await?);
        }
        // A refusal must leave the run's question, and its answer, as they are.
        catalog::check_tools(&plan)?;
        phones::check_is_own(&journal.run, device).await?;
        device.id().clone_into(&mut journal.run.device);
        self.check_engines(&plan, journal.run.current_step_id.as_deref())?;
        check_secrets(needs::needed(&plan, &journal.run, &journal.state), &secrets)?;

        let purpose = if resume.anyway { PhoneUse::AsItIs } else { PhoneUse::AsLeft };
        let _phone = self.store.claim_phone(device, run_id, purpose).await?;
        if let (Some((_, by)), Some(waiting)) = (&resume.answering, &journal.run.waiting) {
            journal.note_by(
                Some(by),
                EventKind::Answered,
                format!("answered: {}", waiting.message),
            );
        }
        Box::pin(Drive::new(self, &plan, device, journal, secrets)?.resume()).await
    }

    /// The names of the secrets that [`resume`](Self::resume) must be given again for this run.
    pub async fn secrets_needed(&self, run_id: &str) -> Result<Vec<String>, RunError> {
        let plan = self.stored_plan(run_id).await?;
        if plan.secret_names().is_empty() {
            return Ok(Vec::new());
        }
        let run = self.stored(run_id).await?;
        let state = State::stored(&self.store.get_progress(run_id).await?, &plan, &run)?;
        Ok(needs::needed(&plan, &run, &state))
    }

    /// A run in doubt is not: its receipt or its screen may have cleared things up since.
    fn is_still_waiting(&self, run: &Run, secrets: &Secrets) -> bool {
        let undecided = run.waiting.as_ref().filter(|waiting| waiting.decision.is_none());
        undecided.is_some_and(|waiting| match waiting.reason {
            WaitReason::Approval => {
                let is_allowed = |call: &ToolCall| self.allowed.contains_key(&call.tool);
                self.approver.is_none() && !waiting.call.as_ref().is_some_and(is_allowed)
            }
            WaitReason::Input => {
                waiting.secret.as_ref().is_none_or(|name| secrets.get(name).is_none())
            }
            _ => false,
        })
    }
}
