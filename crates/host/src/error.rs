//! What keeps a host from doing what was asked.

use std::io;
use std::path::{Path, PathBuf};

use tapline_android_adb::{AdbError, JarError};
use tapline_device::DeviceError;
use tapline_model::{InvalidWorkflow, StoreError};
use tapline_report::ReportError;
use tapline_runner::RunError;
use tapline_schema::{ConvertError, FileError};
use tapline_sim::SimError;
use tapline_store::FindError;

use crate::Loaded;

/// What keeps a host from doing what was asked. A failed run is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// A file cannot be read or written.
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A workflow file, or one that it draws on, has errors.
    #[error("{}", .0.render(false).trim_end())]
    Workflow(Box<Loaded>),
    /// Another kind of file has errors.
    #[error("{}", .0.render(false).trim_end())]
    Malformed(FileError),
    /// What was asked makes no sense, for this reason.
    #[error("{0}")]
    Usage(String),
    /// Something that was needed is not to be had, for this reason.
    #[error("{0}")]
    Unavailable(String),
    /// The stop signal was raised while no run was being driven.
    #[error("stopped")]
    Stopped,
    /// A run could not start or go on.
    #[error(transparent)]
    Run(#[from] RunError),
    /// A prefix does not name one run.
    #[error(transparent)]
    Find(#[from] FindError),
    /// No workflow came of a run or a trace.
    #[error(transparent)]
    Convert(#[from] ConvertError),
    /// adb cannot reach the phone.
    #[error(transparent)]
    Adb(#[from] AdbError),
    /// The phone did not do what was asked.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A simulated or recorded phone cannot be opened.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// The fast driver cannot be installed.
    #[error(transparent)]
    Driver(#[from] JarError),
    /// A report cannot be made.
    #[error(transparent)]
    Report(#[from] ReportError),
    /// A client has named a file that is not in its server's folder.
    #[error("`{}` is hidden, or outside {}", path.display(), folder.display())]
    #[non_exhaustive]
    Outside {
        /// The file, as it was named.
        path: PathBuf,
        /// The folder.
        folder: PathBuf,
    },
    /// A client has named a file that does not exist.
    #[error("there is no `{}`", .0.display())]
    NoFile(PathBuf),
}

/// What a caller should do about an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// Mend the request or the file.
    Usage,
    /// Try again later: the phone, the store or the model is away, or held by another process.
    Unavailable,
    /// Nothing: the caller asked for the stop.
    Stopped,
}

impl HostError {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::File { path: path.to_owned(), error }
    }

    /// What a caller should do about it.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Stopped | Self::Run(RunError::Stopped { .. }) => ErrorKind::Stopped,
            Self::Run(RunError::Store(StoreError::UnknownRun(_) | StoreError::RunExists(_)))
            | Self::Adb(AdbError::SeveralPhones(_) | AdbError::BadAddress(_)) => ErrorKind::Usage,
            Self::Run(
                RunError::Store(_)
                | RunError::PhoneLost { .. }
                | RunError::OtherPhone(_)
                | RunError::PhoneBusy { .. }
                | RunError::PlannerAway { .. },
            )
            | Self::Find(FindError::Store(_))
            | Self::Adb(_)
            | Self::Device(_)
            | Self::Sim(SimError::StateFile { .. })
            | Self::Unavailable(_) => ErrorKind::Unavailable,
            _ => ErrorKind::Usage,
        }
    }
}

// With `#[from]` it would be the error's source too, and a printed chain would say it twice.
impl From<FileError> for HostError {
    fn from(error: FileError) -> Self {
        Self::Malformed(error)
    }
}

impl From<StoreError> for HostError {
    fn from(error: StoreError) -> Self {
        Self::Run(error.into())
    }
}

impl From<InvalidWorkflow> for HostError {
    fn from(error: InvalidWorkflow) -> Self {
        Self::Run(error.into())
    }
}
