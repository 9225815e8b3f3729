//! The one folder whose files an agent may name.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::reply::Refusal;

/// What is in them is picked up by other workflows, unasked.
const RESERVED: [&str; 2] = ["recordings", "skills"];

#[derive(Clone)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        if path.is_dir() { Ok(Self(path)) } else { Err(io::ErrorKind::NotADirectory.into()) }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Where a file or folder is, with links followed.
    pub(crate) fn existing(&self, given: &str) -> Result<PathBuf, Refusal> {
        let path = self.resolve(given)?;
        if path.exists() { Ok(path) } else { Err(Refusal::new(format!("there is no `{given}`"))) }
    }

    pub(crate) fn workflow(&self, given: &str) -> Result<PathBuf, Refusal> {
        json_only(self.existing(given)?, given)
    }

    /// Where a new workflow may be written. `skills` is the operator's own folder of them.
    pub(crate) fn new_workflow(
        &self,
        given: &str,
        skills: Option<&Path>,
    ) -> Result<PathBuf, Refusal> {
        let path = json_only(self.resolve(given)?, given)?;
        let mut parts = path.strip_prefix(&self.0).unwrap_or(&path).iter();
        let skills = skills.and_then(|skills| skills.canonicalize().ok());
        if parts.any(|part| RESERVED.iter().any(|name| part.eq_ignore_ascii_case(name)))
            || skills.is_some_and(|skills| path.starts_with(skills))
        {
            Err(Refusal::new(format!(
                "`{given}` is among the skills or recordings; save it elsewhere"
            )))
        } else if path.symlink_metadata().is_ok() {
            Err(Refusal::new(format!("`{given}` exists, and is never overwritten")))
        } else {
            Ok(path)
        }
    }

    /// The answer for a path outside is the same whether or not something is there.
    fn resolve(&self, given: &str) -> Result<PathBuf, Refusal> {
        let path = self.0.join(given);
        let followed = path.ancestors().find_map(|known| {
            let mut real = known.canonicalize().ok()?;
            real.extend(path.strip_prefix(known).ok()?);
            Some(real)
        });
        let is_plain = |part: Component<'_>| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        let is_inside = |path: &PathBuf| {
            path.strip_prefix(&self.0).is_ok_and(|inner| inner.components().all(is_plain))
        };
        followed.filter(is_inside).ok_or_else(|| {
            Refusal::new(format!("`{given}` is hidden, or outside {}", self.0.display()))
        })
    }
}

fn json_only(path: PathBuf, given: &str) -> Result<PathBuf, Refusal> {
    let extension = path.extension().unwrap_or_default();
    if ["json", "jsonc"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        Ok(path)
    } else {
        Err(Refusal::new(format!("`{given}` does not end in .json or .jsonc")))
    }
}
