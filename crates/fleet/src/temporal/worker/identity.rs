//! Which journal a worker speaks for, kept in a folder beside the store.
//!
//! A phone's task queue is named after its store. A worker that is started with another store, or
//! whose store was deleted, is thus never handed a started job that it would run from the top.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tapline_host::runner::Start;
use tapline_host::{Host, HostError};

pub(super) struct Identity {
    pub(super) id: String,
}

impl Identity {
    /// Opens `host`'s store, and gives it an id if it is new.
    pub(super) fn of(host: &Host) -> Result<Self, HostError> {
        let store = &host.options().config.store_path;
        let mut folder = store.clone().into_os_string();
        folder.push("-fleet");
        let folder = PathBuf::from(folder);

        let path = folder.join("id");
        let read = || {
            fs::create_dir_all(&folder)?;
            let (mut file, mut id) = (open(&path)?, String::new());
            // Workers that start together must agree.
            file.lock()?;
            file.read_to_string(&mut id)?;
            if id.is_empty() || !store.exists() {
                id = Start::new_id();
                file.set_len(0)?;
                file.rewind()?;
                file.write_all(id.as_bytes())?;
                file.sync_all()?;
            }
            Ok((file, id))
        };
        let (_locked, id) = read().map_err(|error| unavailable(&path, &error))?;
        host.store()?;
        Ok(Self { id })
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn unavailable(path: &Path, error: &io::Error) -> HostError {
    HostError::Unavailable(format!("{}: {error}", path.display()))
}
