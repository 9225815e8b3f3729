//! What keeps a fleet from doing what was asked.

use tapline_host::{ErrorKind, HostError};

/// What keeps a fleet from doing what was asked. A failed job is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FleetError {
    /// A job or a request makes no sense, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// A value was given for the secret with this name.
    #[error(
        "`{0}` is a secret, and Temporal keeps all that it is sent; set {variable} on the workers instead",
        variable = tapline_host::secret_variable(.0)
    )]
    Secret(String),
    /// Temporal knows no job with this id.
    #[error("there is no job `{0}`")]
    UnknownJob(String),
    /// Temporal cannot be reached or has refused, for this reason.
    #[error("{0}")]
    Temporal(String),
    /// A file, the store or a phone is at fault.
    #[error(transparent)]
    Host(#[from] HostError),
}

impl FleetError {
    /// What a caller should do about it.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Invalid(_) | Self::Secret(_) | Self::UnknownJob(_) => ErrorKind::Usage,
            Self::Temporal(_) => ErrorKind::Unavailable,
            Self::Host(error) => error.kind(),
        }
    }
}
