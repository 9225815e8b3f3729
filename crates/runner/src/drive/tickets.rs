//! The run's folder of receipts on the phone, and the tickets that are drawn from it.

use tapline_device::{DeviceError, Receipts, Ticket};

use super::{Break, Drive};

/// A folder of receipts is replaced after so many, so that a long run does not pile them up.
const RECEIPTS_PER_FOLDER: u64 = 200;

#[derive(Default)]
pub(super) struct Folder {
    receipts: Option<Receipts>,
    keys_used: u64,
}

impl Folder {
    /// The folder of `ticket`, which is to be replaced: it may be gone, or from an earlier boot.
    pub(super) fn doubted(ticket: &Ticket) -> Self {
        Self { receipts: Some(ticket.receipts.clone()), keys_used: RECEIPTS_PER_FOLDER }
    }
}

impl Drive<'_> {
    /// `None` if the phone was away meanwhile: the screen that was aimed at may be gone.
    pub(super) async fn ticket(&mut self) -> Result<Option<Ticket>, Break> {
        let (disturbances, folder) = (self.disturbances, &self.link.folder);
        if folder.receipts.is_none() || folder.keys_used >= RECEIPTS_PER_FOLDER {
            self.renew_receipts().await?;
        }
        let folder = &mut self.link.folder;
        folder.keys_used += 1;
        let ticket = folder.receipts.clone().unwrap_or_default().ticket(folder.keys_used);
        Ok((self.disturbances == disturbances).then_some(ticket))
    }

    /// The old folder goes, so what it told must be in the journal first.
    pub(super) async fn renew_receipts(&mut self) -> Result<(), Break> {
        if self.link.has_uncommitted_fate {
            self.commit().await?;
        }
        let (device, owner) = (self.device, self.journal.run.id.clone());
        let former = self.link.folder.receipts.take();
        let receipts =
            self.ask_phone(|| device.open_receipts(&owner)).await?.map_err(Break::fail)?;
        if former.is_some_and(|former| former.boot_id != receipts.boot_id) {
            self.eyes.forget();
            self.disturbances += 1;
        }
        self.link.folder = Folder { receipts: Some(receipts), keys_used: 0 };
        Ok(())
    }

    /// Outlasts a dropped connection, but does not wait for a phone that is away.
    pub(super) async fn close_receipts(&mut self) -> Result<(), DeviceError> {
        let (device, owner) = (self.device, &self.journal.run.id);
        match device.close_receipts(owner).await {
            Err(DeviceError::Lost(_)) => {
                device.reconnect().await?;
                device.close_receipts(owner).await
            }
            closed => closed,
        }
    }
}
