//! Telling a webhook when a run waits or ends.

use std::time::Duration;

use serde_json::{Value, json};
use tapline_http::{Webhook, WebhookError};
use tapline_model::{Run, WaitReason};

use crate::{Host, HostError};

const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(1);

impl Host {
    /// Refuses a webhook that can never be posted to.
    #[doc(hidden)]
    pub fn check_webhook(&self) -> Result<(), HostError> {
        let checked = self.options.webhook.as_deref().map(Webhook::new).transpose();
        checked.map(drop).map_err(|error| HostError::Usage(error.to_string()))
    }

    /// Says how `run` stands. The run's result does not depend on whether that is heard.
    pub(crate) async fn notify(&self, run: &Run) {
        let Some(url) = &self.options.webhook else { return };
        if let Err(error) = deliver(url, &news_of(run)).await {
            self.remark(&format!("nobody was told of run {}: {error}", run.id));
        }
    }
}

async fn deliver(url: &str, news: &Value) -> Result<(), WebhookError> {
    let webhook = Webhook::new(url)?;
    match webhook.post(news).await {
        Err(error) if error.may_pass() => {
            tokio::time::sleep(PAUSE_BEFORE_RETRY).await;
            webhook.post(news).await
        }
        outcome => outcome,
    }
}

/// The run's values and screens stay in the store, since a chat room has more readers than it has.
fn news_of(run: &Run) -> Value {
    let waiting = run.waiting.as_ref();
    let (event, how) = match waiting.map(|waiting| waiting.reason) {
        _ if run.status.has_ended() => ("ended", format!("has ended as {}", run.status)),
        Some(WaitReason::Approval) => ("waiting", "waits for an approval".to_owned()),
        Some(WaitReason::Input) => ("waiting", "waits for an answer".to_owned()),
        Some(_) => ("waiting", "has an action in doubt".to_owned()),
        None => ("interrupted", "is interrupted, and waits to be resumed".to_owned()),
    };
    json!({
        "text": as_chat_text(&format!("Run {} of {} {how}", run.id, run.definition_id)),
        "event": event,
        "run_id": run.id,
        "definition_id": run.definition_id,
        "device": run.device,
        "status": run.status,
        "step_id": run.current_step_id,
        "reason": waiting.map(|waiting| waiting.reason),
        "question": waiting.map(|waiting| waiting.number),
        "at": run.updated_at,
    })
}

/// Slack takes `<!channel>` and `<url|label>` in a message for commands.
fn as_chat_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
