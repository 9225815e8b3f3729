//! Locks of the operating system, each with a note of who took it last.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{process, thread};

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Result};
use crate::files::{self, if_present};

/// Long enough for whoever has just taken a lock to have written its note.
const NOTE_DELAY: Duration = Duration::from_millis(50);
/// How long to wait for what normally takes a moment.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Who holds a lock, or held it last.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) pid: u32,
    pub(crate) run_id: String,
    pub(crate) store: OsString,
}

/// A lock by its path without extension. The note is a file of its own, because Windows lets
/// nobody else read a locked file.
#[derive(Debug)]
pub(crate) struct Lock(PathBuf);

/// A lock that is held until this is dropped.
#[derive(Debug)]
pub(crate) struct Held(File);

impl Drop for Held {
    fn drop(&mut self) {
        // Closing is not enough while a child process between fork and exec shares the handle.
        let _ = self.0.unlock();
    }
}

impl Lock {
    pub(crate) fn new(folder: &Path, name: &str) -> Self {
        Self(folder.join(name))
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.0.with_extension(extension)
    }

    /// Takes it, unless somebody holds it.
    pub(crate) fn take(&self) -> Result<Option<Held>> {
        self.take_within(NOTE_DELAY)
    }

    /// Takes it, unless somebody holds it for longer than `wait`.
    pub(crate) fn take_within(&self, wait: Duration) -> Result<Option<Held>> {
        let path = self.file("lock");
        files::make_parent(&path)?;
        let file = files::open_private(&path)?;
        let start = Instant::now();
        while !succeeded(file.try_lock(), &path)? {
            // A probe's shared lock also gets in the way, but only a holder's is a reason to stop.
            if start.elapsed() > wait && self.is_held()? {
                return Ok(None);
            } else if start.elapsed() > wait + PATIENCE {
                return Err(Fault::Busy);
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(Some(Held(file)))
    }

    /// Whether somebody holds it. This creates nothing, and keeps nobody from taking it.
    pub(crate) fn is_held(&self) -> Result<bool> {
        let path = self.file("lock");
        let Some(file) = if_present(File::open(&path)).map_err(Fault::at(&path))? else {
            return Ok(false);
        };
        let probe = Held(file);
        Ok(!succeeded(probe.0.try_lock_shared(), &path)?)
    }

    /// Notes that this process holds it. The note outlasts the hold.
    pub(crate) fn sign(&self, _: &Held, run_id: &str, store: &Path) -> Result<()> {
        let holder = Holder { pid: process::id(), run_id: run_id.into(), store: store.into() };
        let (draft, note) = (self.file("draft"), serde_json::to_vec(&holder)?);
        files::remove_if_present(&draft)?;
        files::open_private(&draft)?.write_all(&note).map_err(Fault::at(&draft))?;
        fs::rename(&draft, self.file("holder")).map_err(Fault::at(&draft))
    }

    pub(crate) fn last_holder(&self) -> Option<Holder> {
        serde_json::from_slice(&fs::read(self.file("holder")).ok()?).ok()
    }

    /// Deletes its files. Two processes could then both take it, so it must guard nothing any more.
    pub(crate) fn remove(&self) {
        for extension in ["holder", "draft", "lock"] {
            let _ = fs::remove_file(self.file(extension));
        }
    }
}

fn succeeded(attempt: std::result::Result<(), TryLockError>, path: &Path) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(Fault::at(path)(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_probe_delays_a_claim_but_does_not_refuse_it() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Lock::new(folder.path(), "run");
        let probe = files::open_private(&lock.file("lock")).unwrap();
        probe.lock_shared().unwrap();
        thread::scope(|scope| {
            let claim = scope.spawn(|| lock.take_within(Duration::ZERO).unwrap());
            thread::sleep(NOTE_DELAY);
            probe.unlock().unwrap();
            assert!(claim.join().unwrap().is_some());
        });
    }
}
