//! An action whose receipt cannot tell whether it happened, or what the phone answered.

use tapline_device::{Delivery, Reply};
use tapline_model::{EventKind, WaitReason};
use tapline_tools::{Output, Tool};

use super::gate::Call;
use super::visit::with_notes;
use super::{Break, Drive, Halt};
use crate::state::{Fate, Intent};

impl Call<'_> {
    /// Whether doing it again is harmless, so that a doubt about it needs no proof.
    pub(super) fn may_be_redone(self, tool: &Tool) -> bool {
        tool.only_sets_state() && !self.tool_call.irreversible
    }
}

impl Drive<'_> {
    /// The screen may prove that the action happened, or it may be safe to do again. Otherwise a
    /// person must say.
    pub(super) async fn resolve_doubt(
        &mut self,
        call: Call<'_>,
        tool: &Tool,
        intent: &Intent,
    ) -> Result<(), Break> {
        let scene = self.screen.read(&mut self.phone, &mut self.journal).await?.ok();
        let what = &intent.result.call;
        if !intent.expectation_held
            && self.expectation_holds(call, scene.as_deref()).await? == Some(true)
        {
            let why =
                format!("{what} happened: its `expected_state` holds now, and did not before");
            return self.close_doubt(Delivery::Sent(Reply::lost(0)), why).await;
        }
        let cause = match &intent.fate {
            Fate::Unknown(cause) => cause,
            _ => "its command is still running on the phone",
        };
        let is_harmless = call.may_be_redone(tool);
        if matches!(intent.fate, Fate::Unknown(_)) && is_harmless && self.sender.may_redo() {
            let why = format!("{what} only sets a state, so it is safe to do again");
            return self.close_doubt(Delivery::NotSent, why).await;
        }
        let message = format!("it is unknown whether {what} happened: {cause}");
        let mut waiting = self.waiting(WaitReason::InDoubt, &message, scene.as_deref());
        waiting.call = Some(what.clone());
        waiting.target = intent.result.target.as_ref().map(|target| target.label.clone());
        Err(Halt::Waiting(Box::new(waiting)).into())
    }

    /// Notes it if a value was lost with the phone's answer. A call whose value is used fails
    /// instead, for good, since its action has happened.
    pub(super) fn note_lost_value(&self, call: Call<'_>, output: &mut Output) -> Result<(), Break> {
        if !output.is_value_lost {
            return Ok(());
        }
        let loss = "the phone's answer was lost, so its value is unknown";
        if self.is_value_used(call) {
            return Err(Break::refuse(format!("{loss}; it is not sent again")));
        }
        output.detail = with_notes(&output.detail, &[loss.to_owned()]);
        Ok(())
    }

    async fn close_doubt(&mut self, delivery: Delivery, why: String) -> Result<(), Break> {
        self.journal.note(EventKind::Settled, why);
        self.sender.note_delivery(&mut self.phone, &mut self.journal, delivery);
        Ok(self.journal.commit_or_halt().await?)
    }
}
