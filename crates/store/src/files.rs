//! Files and folders that only their owner can read. On Windows they inherit their folder's rights.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::fault::{Fault, Result};

/// Opens `path` for writing, and makes it if need be.
pub(crate) fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path).map_err(Fault::at(path))
}

/// Makes the folder that holds `path`, and any above it.
pub(crate) fn make_parent(path: &Path) -> Result<()> {
    let Some(folder) = path.parent() else { return Ok(()) };
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Fault::at(folder))
}

pub(crate) fn remove_if_present(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).map_err(Fault::at(path))
}

pub(crate) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// `path` with `suffix` added to its last part, as SQLite names its `-wal` file.
pub(crate) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The folder for the locks of the store at `store`.
pub(crate) fn locks_of(store: &Path) -> PathBuf {
    suffixed(store, "-locks")
}

/// The SHA-256 of `text` in hexadecimal: a content hash, and a safe file name for any id.
pub(crate) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
