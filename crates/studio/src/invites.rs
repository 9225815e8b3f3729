//! Links that let a colleague see and decide the inbox.
//!
//! Each invite is a file that is named after the hash of its token. So a check is one read, a
//! revocation is one removal that every Studio sees at once, and no token can be read back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tapline_host::{Host, write_file, write_new_file};
use uuid::Uuid;

use crate::StudioError;
use crate::state::own_folder;

const LONGEST_NAME: usize = 100;

/// The invites to one store's inbox.
#[derive(Debug, Clone)]
pub struct Invites {
    folder: PathBuf,
}

/// A person who has a link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invite {
    /// The name under which their decisions are recorded.
    pub name: String,
    /// When they were invited.
    pub created_at: Timestamp,
}

impl Invites {
    /// Those of `host`'s store. They are kept beside it, in `<store>-studio`.
    pub fn of(host: &Host) -> Self {
        Self { folder: own_folder(host) }
    }

    /// Invites `name`, and gives the token. An earlier link of theirs stops working.
    pub fn create(&self, name: &str) -> Result<String, StudioError> {
        check_name(name).map_err(StudioError::Usage)?;
        self.revoke(name)?;
        let token = new_token();
        let invite = Invite { name: name.to_owned(), created_at: Timestamp::now() };
        let json = serde_json::json!(invite).to_string();
        write_new_file(&self.file_of(&token), json.as_bytes())?;
        Ok(token)
    }

    /// Makes the link of `name` stop working, and tells whether there was one.
    pub fn revoke(&self, name: &str) -> Result<bool, StudioError> {
        let mut files = self.files()?;
        files.retain(|(_, invite)| invite.name == name);
        for (path, _) in &files {
            fs::remove_file(path).map_err(failed_at(path))?;
        }
        Ok(!files.is_empty())
    }

    /// All of them, oldest first.
    pub fn list(&self) -> Result<Vec<Invite>, StudioError> {
        let mut invites: Vec<_> = self.files()?.into_iter().map(|(_, invite)| invite).collect();
        invites.sort_by_key(|invite| invite.created_at);
        Ok(invites)
    }

    /// Where colleagues could reach the last Studio on this store, as `http://HOST:PORT`.
    pub fn last_address(&self) -> Option<String> {
        fs::read_to_string(self.folder.join("address")).ok()
    }

    pub(crate) fn note_address(&self, address: &str) -> Result<(), StudioError> {
        Ok(write_file(&self.folder.join("address"), address.as_bytes())?)
    }

    /// The invite that `token` belongs to, unless it has been revoked.
    pub(crate) fn find(&self, token: &str) -> Option<Invite> {
        read(&self.file_of(token))
    }

    fn file_of(&self, token: &str) -> PathBuf {
        self.folder.join("invites").join(hex::encode(Sha256::digest(token)))
    }

    fn files(&self) -> Result<Vec<(PathBuf, Invite)>, StudioError> {
        let folder = self.folder.join("invites");
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(failed_at(&folder))?,
        };
        let mut files = Vec::new();
        for entry in entries {
            let path = entry.map_err(failed_at(&folder))?.path();
            files.extend(read(&path).map(|invite| (path, invite)));
        }
        Ok(files)
    }
}

fn read(path: &Path) -> Option<Invite> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn failed_at(path: &Path) -> impl Fn(io::Error) -> StudioError {
    move |error| StudioError::File { path: path.to_owned(), error }
}

/// 244 bits from the system's generator, in hex.
pub(crate) fn new_token() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

/// Refuses what cannot stand for a person in a run's record.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    let is_plain = (1..=LONGEST_NAME).contains(&name.chars().count())
        && name.trim() == name
        && !name.contains(char::is_control);
    if is_plain {
        return Ok(());
    }
    Err(format!(
        "a name is 1 to {LONGEST_NAME} characters on one line, with no space at either end"
    ))
}
