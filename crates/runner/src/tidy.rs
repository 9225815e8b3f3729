//! Leaving a phone with nothing of a run on it.

use std::time::Duration;

use tapline_device::{Delivery, Device, DeviceError, Ticket};
use tokio::time::{sleep, timeout};

pub(crate) const SETTLE_POLL: Duration = Duration::from_millis(50);
const TIME_TO_TIDY: Duration = Duration::from_secs(5);

/// Fences the action in flight or lets it end, then removes the run's receipts. It outlasts a
/// dropped connection, but gives up on a phone that is away or stays busy: a retry then finds the
/// receipts, or the phone sweeps them later.
pub(crate) async fn tidy(device: &dyn Device, run_id: &str, in_flight: Option<&Ticket>) {
    let attempt = || async {
        while let Some(ticket) = in_flight
            && device.settle(ticket).await? == Delivery::Running
        {
            sleep(SETTLE_POLL).await;
        }
        device.close_receipts(run_id).await
    };
    let attempts = async {
        if matches!(attempt().await, Err(DeviceError::Lost(_))) && device.reconnect().await.is_ok()
        {
            attempt().await.ok();
        }
    };
    timeout(TIME_TO_TIDY, attempts).await.ok();
}
