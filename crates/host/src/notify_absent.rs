//! What stands in for `notify.rs` in a build that has no HTTP client.

use tapline_model::Run;

use crate::{Host, HostError};

impl Host {
    /// Refuses a webhook that can never be posted to.
    #[doc(hidden)]
    pub fn check_webhook(&self) -> Result<(), HostError> {
        if self.options.webhook.is_none() {
            return Ok(());
        }
        Err(HostError::Usage("a webhook needs a build with the `http` feature".to_owned()))
    }

    pub(crate) async fn notify(&self, _run: &Run) {}
}
