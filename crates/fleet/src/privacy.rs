//! Keeping all of a worker's secrets from Temporal.
//!
//! A run masks only the secrets that its workflow declares, but a screen may still show one that an
//! earlier job typed.

use std::ffi::OsString;

use tapline_host::policy::Secrets;
use tapline_host::secret_variable;

/// The secrets among a process's environment variables.
pub(crate) fn secrets_among(
    environment: impl IntoIterator<Item = (OsString, OsString)>,
) -> Secrets {
    let (mut secrets, prefix) = (Secrets::default(), secret_variable(""));
    for (variable, value) in environment {
        if let Some(name) = variable.to_string_lossy().to_ascii_uppercase().strip_prefix(&prefix) {
            secrets.insert(name.to_ascii_lowercase(), value.to_string_lossy());
        }
    }
    secrets
}
