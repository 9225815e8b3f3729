//! Sending an action at most once, and finding out from its receipt what became of it.

use tapline_device::{Action, Delivery, DeviceError, Receipts, Ticket};
use tapline_model::EventKind;
use tokio::time::{Instant, sleep};

use super::Connection;
use crate::journal::Journal;
use crate::outcome::{Break, Halt, unless_halted};
use crate::state::{Fate, Intent, Phase};
use crate::tidy::SETTLE_POLL;

/// A folder of receipts is replaced after so many, so that a long run does not pile them up.
const RECEIPTS_PER_FOLDER: u64 = 200;
const MAX_UNSENT_IN_A_ROW: u32 = 20;
const MAX_REDONE: u32 = 20;

#[derive(Default)]
pub(crate) struct Sender {
    /// The run's folder of receipts on the phone.
    receipts: Option<Receipts>,
    keys_used: u64,
    unsent_in_a_row: u32,
    /// Actions of unknown fate that were done again because they only set a state.
    redone: u32,
}

impl Sender {
    /// Settles what an earlier process left in flight, and fences off whatever else it had sent.
    pub(crate) async fn recover(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
    ) -> Result<(), Halt> {
        if journal.visit().intent().is_some_and(|intent| !intent.fate.is_known()) {
            self.settle(phone, journal).await?;
        }
        if journal.state.frames.intents().all(|intent| intent.fate.is_known()) {
            // Should this fail for good, the first action fails for the same reason.
            unless_halted(self.renew_receipts(phone, journal).await)?.ok();
        }
        Ok(())
    }

    /// The ticket for the next action. It is `None` if the phone was away meanwhile, since the
    /// screen that was aimed at may be gone.
    pub(crate) async fn ticket(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
    ) -> Result<Option<Ticket>, Break> {
        if self.unsent_in_a_row >= MAX_UNSENT_IN_A_ROW {
            self.unsent_in_a_row = 0;
            let why = "the phone keeps losing its receipts, so no action can be sent safely";
            return Err(Break::fail(why));
        }
        let changes = phone.changes();
        if self.receipts.is_none() || self.keys_used >= RECEIPTS_PER_FOLDER {
            self.renew_receipts(phone, journal).await?;
        }
        self.keys_used += 1;
        let ticket = self.receipts.clone().unwrap_or_default().ticket(self.keys_used);
        Ok((phone.changes() == changes).then_some(ticket))
    }

    /// Commits `intent`, then sends its decisive action. The intent's fate tells how it went.
    pub(crate) async fn deliver(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
        action: &Action,
        intent: Intent,
    ) -> Result<(), Halt> {
        let Some(ticket) = intent.ticket.clone() else { return Ok(()) };
        if ticket.secret {
            journal.note_secret_sent();
        }
        journal.commit_intent(intent).await?;
        match phone.act(journal, action, &ticket).await {
            Ok(Delivery::Running) => self.settle(phone, journal).await?,
            Ok(delivery @ Delivery::Unknown(_)) => {
                phone.check_identity(journal).await?;
                self.note_delivery(phone, journal, delivery);
            }
            Ok(delivery) => self.note_delivery(phone, journal, delivery),
            Err(DeviceError::Lost(reason)) => {
                phone.wait_for_phone(journal, reason).await?;
                self.settle(phone, journal).await?;
            }
            Err(error) => self.note_delivery(phone, journal, Delivery::Refused(error.to_string())),
        }
        Ok(())
    }

    /// Sends an action that is safe to repeat. It has a receipt too, so that it cannot arrive late.
    pub(crate) async fn prepare(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
        action: &Action,
    ) -> Result<(), Break> {
        let Some(ticket) = self.ticket(phone, journal).await? else { return Ok(()) };
        // It changes the screen, so what was decided on the old one, such as `when`, must be kept.
        journal.visit_mut().phase = Phase::Working { deadline: None, has_prepared: true };
        journal.state.straggler = Some(ticket.clone());
        journal.commit_or_halt().await?;
        let outcome = phone.act(journal, action, &ticket).await;
        if !matches!(outcome, Ok(Delivery::Running) | Err(DeviceError::Lost(_))) {
            journal.state.straggler = None;
        }
        match outcome {
            Ok(Delivery::Sent(_)) => {
                self.unsent_in_a_row = 0;
                return Ok(());
            }
            Ok(Delivery::Refused(why)) => return Err(Break::refused_by_phone(&why)),
            Ok(_) => {}
            Err(DeviceError::Lost(reason)) => phone.wait_for_phone(journal, reason).await?,
            Err(error) => return Err(Break::fail(error)),
        }
        self.unsent_in_a_row += 1;
        phone.note_disturbance();
        self.renew_receipts(phone, journal).await
    }

    /// Asks the phone what became of the open intent.
    pub(crate) async fn settle(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
    ) -> Result<(), Halt> {
        let Some(intent) = journal.visit().intent().cloned() else { return Ok(()) };
        let Some(ticket) = intent.ticket else { return Ok(()) };
        let delivery = wait_for_end(phone, journal, &ticket).await?;
        let verdict = match &delivery {
            Delivery::Sent(_) => "reached the phone, so it is not sent again",
            Delivery::NotSent => "never reached the phone, and now cannot",
            Delivery::Refused(_) => "was refused by the phone",
            Delivery::Running | Delivery::Unknown(_) => "has no receipt that tells how it ended",
        };
        journal.note(EventKind::Settled, format!("{} {verdict}", intent.result.call));
        // The screen or a person may close the intent while its command lives.
        journal.state.straggler = (delivery == Delivery::Running).then_some(ticket);
        self.note_delivery(phone, journal, delivery);
        journal.commit_or_halt().await
    }

    /// Counts an action of unknown fate that is to be done again, unless too many have been.
    pub(crate) fn may_redo(&mut self) -> bool {
        self.redone += 1;
        self.redone <= MAX_REDONE
    }

    /// Writes a delivery into the open intent. One that was not sent is dropped, to be made anew.
    pub(crate) fn note_delivery(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
        delivery: Delivery,
    ) {
        let fate = match delivery {
            Delivery::Sent(mut reply) => {
                journal.note_echoes_in_output(&reply.output);
                reply.output = journal.privacy.secrets.mask(&reply.output);
                Some(Fate::Sent(reply))
            }
            Delivery::Refused(why) => Some(Fate::Refused(journal.privacy.text(&why))),
            Delivery::Unknown(why) => Some(Fate::Unknown(journal.privacy.text(&why))),
            Delivery::Running => Some(Fate::Running),
            Delivery::NotSent => None,
        };
        self.unsent_in_a_row = if fate.is_some() { 0 } else { self.unsent_in_a_row + 1 };
        let is_known = fate.as_ref().is_some_and(Fate::is_known);
        if !is_known
            && let Some(ticket) = journal.visit().intent().and_then(|it| it.ticket.as_ref())
        {
            // Its folder may be gone, or from an earlier boot, so the next ticket replaces it.
            self.receipts = Some(ticket.receipts.clone());
            self.keys_used = RECEIPTS_PER_FOLDER;
            phone.note_disturbance();
        }
        journal.set_fate(fate);
    }

    /// A fence cannot stop an action that has begun, and it would land on whatever came next.
    pub(crate) async fn wait_for_straggler(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
    ) -> Result<(), Halt> {
        let Some(ticket) = journal.state.straggler.clone() else { return Ok(()) };
        if wait_for_end(phone, journal, &ticket).await? == Delivery::Running {
            return Err(Halt::PhoneBusy);
        }
        journal.state.straggler = None;
        phone.note_disturbance();
        Ok(())
    }

    /// The old folder goes, so its commands must be over, and what it told in the journal.
    async fn renew_receipts(
        &mut self,
        phone: &mut Connection<'_>,
        journal: &mut Journal<'_>,
    ) -> Result<(), Break> {
        self.wait_for_straggler(phone, journal).await?;
        if journal.has_uncommitted_fate {
            journal.commit_or_halt().await?;
        }
        let former = self.receipts.take();
        if former.is_none()
            && let Some(retried) = journal.run.retry_of.clone()
        {
            // Should this fail for good, so does the next request.
            phone.ask(journal, |device| device.close_receipts(&retried)).await?.ok();
        }
        let owner = journal.run.id.clone();
        let opened = phone.ask(journal, |device| device.open_receipts(&owner)).await?;
        let receipts = opened.map_err(Break::fail)?;
        if former.is_some_and(|former| former.boot_id != receipts.boot_id) {
            phone.note_disturbance();
            phone.check_identity(journal).await?;
        } else if journal.run.phone.is_none() {
            phone.check_identity(journal).await?;
        }
        self.receipts = Some(receipts);
        self.keys_used = 0;
        Ok(())
    }
}

/// Reads the receipt of `ticket`, waiting a while for a command that still runs.
async fn wait_for_end(
    phone: &mut Connection<'_>,
    journal: &mut Journal<'_>,
    ticket: &Ticket,
) -> Result<Delivery, Halt> {
    let began = Instant::now();
    let patience = phone.config.settle_timeout;
    loop {
        match phone.ask(journal, |device| device.settle(ticket)).await? {
            Ok(Delivery::Running) if began.elapsed() < patience => sleep(SETTLE_POLL).await,
            // Another phone would know nothing of the receipt either.
            Ok(delivery @ Delivery::Unknown(_)) => {
                phone.check_identity(journal).await?;
                return Ok(delivery);
            }
            Ok(delivery) => return Ok(delivery),
            Err(error) => return Ok(Delivery::Unknown(error.to_string())),
        }
    }
}
