//! The one folder whose files a server's clients may name.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{self, Component, Path, PathBuf};

use tapline_sim::RecordedPhone;

use crate::{Host, HostError};

/// Maestro's own convention for a project's flows, and the one hidden name that is let through.
const MAESTRO_FOLDER: &str = ".maestro";

/// A folder, without its hidden files and without the store.
#[derive(Debug, Clone)]
pub struct Folder {
    root: PathBuf,
    /// The store, with links followed. Its logs, locks and invites are named after it.
    store: Option<PathBuf>,
}

impl Host {
    /// The folder at `path`, less this host's store.
    #[doc(hidden)]
    pub fn folder(&self, path: &Path) -> io::Result<Folder> {
        let root = path.canonicalize()?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Folder { root, store: followed(&path::absolute(self.store_path())?) })
    }

    /// A host whose workflows can read and write nothing outside `folder`, but for the skills that
    /// the options name.
    #[doc(hidden)]
    #[must_use]
    pub fn confined_to(&self, folder: Folder) -> Self {
        self.with(|options| options.folder = Some(folder))
    }

    /// Refuses a file that this host may not touch.
    pub(crate) fn check_reach(&self, path: &Path) -> Result<(), HostError> {
        self.options.folder.iter().try_for_each(|folder| folder.check(path))
    }
}

impl Folder {
    /// Where it is, with links followed.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Where a file or folder is, with links followed.
    pub fn existing(&self, given: impl AsRef<Path>) -> Result<PathBuf, HostError> {
        let path = self.resolve(&given)?;
        if path.exists() { Ok(path) } else { Err(HostError::NoFile(given.as_ref().to_owned())) }
    }

    /// Where a file is or would be, with links followed. The answer for a path outside is the same
    /// whether or not something is there.
    pub fn resolve(&self, given: impl AsRef<Path>) -> Result<PathBuf, HostError> {
        let path = followed(&self.root.join(&given));
        path.filter(|path| self.is_inside(path) && !self.is_of_store(path)).ok_or_else(|| {
            HostError::Outside { path: given.as_ref().to_owned(), folder: self.root.clone() }
        })
    }

    /// The host's name for the phone that a client has `named`, or else the `default`. Recorded
    /// screens are files, so they must be in the folder unless they are the default.
    pub fn phone_name(
        &self,
        named: Option<&str>,
        default: Option<&str>,
    ) -> Result<Option<String>, HostError> {
        let name = named.filter(|name| !name.is_empty()).or(default);
        match name.and_then(|name| name.strip_prefix("recorded:")) {
            Some(dumps) if name != default => {
                let dumps = self.existing(dumps)?;
                RecordedPhone::check_files(&dumps, |file| self.resolve(file).map(drop))?;
                Ok(Some(format!("recorded:{}", dumps.display())))
            }
            _ => Ok(name.map(str::to_owned)),
        }
    }

    /// How a client names `path`.
    pub fn relative(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(inner) => inner.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/"),
            Err(_) => path.display().to_string(),
        }
    }

    /// Refuses a `path`, given from the working directory, that leads outside.
    pub(crate) fn check(&self, path: &Path) -> Result<(), HostError> {
        self.resolve(path::absolute(path).map_err(HostError::file(path))?).map(drop)
    }

    fn is_inside(&self, path: &Path) -> bool {
        let is_plain = |part: Component<'_>| match part {
            Component::Normal(name) => {
                name == MAESTRO_FOLDER || !name.as_encoded_bytes().starts_with(b".")
            }
            _ => false,
        };
        path.strip_prefix(&self.root).is_ok_and(|inner| inner.components().all(is_plain))
    }

    fn is_of_store(&self, path: &Path) -> bool {
        const SUFFIXES: [&str; 9] =
            ["", "-wal", "-shm", "-journal", "-locks", "-phones", "-studio", "-fleet", "-mcp"];
        let Some(store) = &self.store else { return false };
        SUFFIXES.iter().any(|suffix| {
            let mut own = OsString::from(store);
            own.push(suffix);
            // Some file systems are blind to case.
            path.ancestors().any(|part| part.as_os_str().eq_ignore_ascii_case(&own))
        })
    }
}

/// An absolute `path` with its links followed, as far as it exists. There is none if it goes
/// through a broken link, which would create its target if it were written to.
fn followed(path: &Path) -> Option<PathBuf> {
    let known = path.ancestors().find(|known| known.symlink_metadata().is_ok())?;
    let mut real = known.canonicalize().ok()?;
    real.extend(path.strip_prefix(known).ok()?);
    Some(real)
}
