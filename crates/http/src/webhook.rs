//! Posting news to a webhook.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{StatusCode, Url, redirect};
use serde_json::Value;

use crate::request::{address, client_for};
use crate::root_cause;

const TIMEOUT: Duration = Duration::from_secs(5);

/// An address that takes JSON. A chat service's address is its password too, so no error quotes it.
pub struct Webhook(Url);

/// Why a webhook was not told.
#[derive(Debug, thiserror::Error)]
pub enum WebhookError {
    /// Its address is wrong.
    #[error("the webhook {0}")]
    Address(String),
    /// It did not answer in time.
    #[error("the webhook did not answer within {} s", TIMEOUT.as_secs())]
    Silent,
    /// The exchange broke off.
    #[error("the webhook cannot be reached: {0}")]
    Unreachable(String),
    /// It answered with another status than success.
    #[error("the webhook answered {0}")]
    Refused(StatusCode),
}

impl WebhookError {
    /// Whether another try soon after may work, and would be over quickly.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Unreachable(_) => true,
            Self::Refused(status) => {
                status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS
            }
            Self::Address(_) | Self::Silent => false,
        }
    }
}

impl From<reqwest::Error> for WebhookError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() { Self::Silent } else { Self::Unreachable(root_cause(error)) }
    }
}

impl Webhook {
    /// The webhook at `url`.
    pub fn new(url: &str) -> Result<Self, WebhookError> {
        address(url).map(Self).map_err(WebhookError::Address)
    }

    /// Posts `news` once. A redirect is not followed, since that would drop the content.
    pub async fn post(&self, news: &Value) -> Result<(), WebhookError> {
        let client = client_for(&self.0).redirect(redirect::Policy::none()).timeout(TIMEOUT);
        let request = client.build()?.post(self.0.clone()).header(CONTENT_TYPE, "application/json");
        let status = request.body(news.to_string()).send().await?.status();
        if status.is_success() { Ok(()) } else { Err(WebhookError::Refused(status)) }
    }
}
