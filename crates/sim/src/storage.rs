//! Keeping a phone in memory, or in files that several processes share.
//!
//! The state file is replaced whole at each change. Effects would make it grow without end, so
//! they go to a log beside it, and the state file says how much of that log counts. Renaming the
//! state file thus commits an action, its effects and its receipt at once.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::receipts::ReceiptBook;
use crate::{Effect, SimError};

/// Everything that a phone remembers, but for its effects.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Saved<T: Default> {
    pub(crate) phone: T,
    pub(crate) receipts: ReceiptBook,
    /// The effects of the change under way.
    #[serde(skip)]
    pub(crate) new_effects: Vec<Effect>,
    log_bytes: u64,
}

/// A handle on a phone's memory. Clones share it.
#[derive(Debug, Default)]
pub(crate) struct Storage<T: Default> {
    memory: Arc<Mutex<Memory<T>>>,
    path: Option<PathBuf>,
}

#[derive(Debug, Default)]
struct Memory<T: Default> {
    saved: Saved<T>,
    effects: Vec<Effect>,
}

impl<T: Default> Clone for Storage<T> {
    fn clone(&self) -> Self {
        Self { memory: Arc::clone(&self.memory), path: self.path.clone() }
    }
}

impl<T: Default + Serialize + DeserializeOwned> Storage<T> {
    /// Uses the state file at `path`, and makes it if it is missing.
    pub(crate) fn open(path: &Path) -> Result<Self, SimError> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(failure(path))?;
        }
        let storage = Self { memory: Arc::default(), path: Some(path.to_owned()) };
        storage.update(|_| ())?;
        Ok(storage)
    }

    pub(crate) fn read<R>(&self, read: impl FnOnce(&Saved<T>) -> R) -> Result<R, SimError> {
        let mut memory = self.memory();
        if let Some(path) = &self.path {
            memory.saved = load(path).map_err(failure(path))?;
        }
        Ok(read(&memory.saved))
    }

    /// Reads the effects too. If the files fail, this gives what they last held.
    pub(crate) fn read_all<R>(&self, read: impl FnOnce(&Saved<T>, &[Effect]) -> R) -> R {
        let mut memory = self.memory();
        if let Some(Ok(fresh)) = self.path.as_deref().map(load_all) {
            *memory = fresh;
        }
        read(&memory.saved, &memory.effects)
    }

    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut Saved<T>) -> R) -> Result<R, SimError> {
        let Memory { saved, effects } = &mut *self.memory();
        let Some(path) = &self.path else {
            let result = change(saved);
            effects.append(&mut saved.new_effects);
            return Ok(result);
        };
        let transaction = || {
            let mut log = lock_log(path)?;
            *saved = load(path)?;
            let result = change(saved);
            commit(saved, path, &mut log)?;
            Ok(result)
        };
        transaction().map_err(failure(path))
    }

    fn memory(&self) -> MutexGuard<'_, Memory<T>> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn load<T: Default + DeserializeOwned>(path: &Path) -> io::Result<Saved<T>> {
    match fs::read(path) {
        Ok(json) => Ok(serde_json::from_slice(&json)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Saved::default()),
        Err(error) => Err(error),
    }
}

fn load_all<T: Default + DeserializeOwned>(path: &Path) -> io::Result<Memory<T>> {
    let log = lock_log(path)?;
    let saved: Saved<T> = load(path)?;
    let committed = io::read_to_string(log.take(saved.log_bytes))?;
    let effects = committed.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    Ok(Memory { saved, effects })
}

fn commit<T: Default + Serialize>(
    saved: &mut Saved<T>,
    path: &Path,
    log: &mut File,
) -> io::Result<()> {
    // What lies past the committed length was left by a process that died before its rename.
    if log.metadata()?.len() > saved.log_bytes {
        log.set_len(saved.log_bytes)?;
    }
    for effect in saved.new_effects.drain(..) {
        log.seek(SeekFrom::End(0))?;
        log.write_all((serde_json::to_string(&effect)? + "\n").as_bytes())?;
        saved.log_bytes = log.stream_position()?;
    }
    let draft = path.with_added_extension("new");
    fs::write(&draft, serde_json::to_vec(saved)?)?;
    fs::rename(draft, path)
}

/// The log is never replaced, so it also serves as the lock.
fn lock_log(path: &Path) -> io::Result<File> {
    let path = path.with_added_extension("effects");
    let log = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    log.lock()?;
    Ok(log)
}

fn failure(path: &Path) -> impl Fn(io::Error) -> SimError {
    |error| SimError::StateFile { path: path.to_owned(), reason: error.to_string() }
}
