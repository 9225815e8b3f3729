//! What can go wrong with the files behind a phone.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use tapline_device::DeviceError;

/// A file that a simulated or recorded phone cannot use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// The state file cannot be read or written.
    #[error("cannot use the phone's state file {}: {reason}", path.display())]
    #[non_exhaustive]
    StateFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A recording's folder, map or dump is missing or makes no sense.
    #[error("cannot play {}: {reason}", path.display())]
    #[non_exhaustive]
    Recording {
        /// The folder or file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
}

impl SimError {
    pub(crate) fn recording(path: &Path, reason: impl Display) -> Self {
        Self::Recording { path: path.to_owned(), reason: reason.to_string() }
    }
}

impl From<SimError> for DeviceError {
    fn from(error: SimError) -> Self {
        Self::Failed(error.to_string())
    }
}
