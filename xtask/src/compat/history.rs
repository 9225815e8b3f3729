//! The release as git's history has it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{COMMIT, Part};
use crate::binary::{Binary, cargo, target_dir, workspace};
use crate::user::succeeds;

/// A copy of its sources, under the target folder.
pub(super) struct Release(PathBuf);

impl Release {
    /// `None` if the commit is missing, as it is from a shallow clone.
    pub(super) fn check_out() -> Result<Option<Self>> {
        let parent = target_dir().join("compat");
        let folder = parent.join(COMMIT);
        if folder.exists() {
            return Ok(Some(Self(folder)));
        }
        let git = || {
            let mut git = Command::new("git");
            git.current_dir(workspace());
            git
        };
        if succeeds(git().args(["cat-file", "-e", COMMIT])).is_err() {
            return Ok(None);
        }
        fs::create_dir_all(&parent)?;
        // Only a whole copy gets the name.
        let partial = TempDir::new_in(&parent)?;
        let archive = tempfile::NamedTempFile::new()?;
        succeeds(git().args(["archive", COMMIT, "--output"]).arg(archive.path()))?;
        succeeds(Command::new("tar").arg("-xf").arg(archive.path()).current_dir(&partial))?;
        fs::rename(partial.keep(), &folder)?;
        Ok(Some(Self(folder)))
    }

    pub(super) fn folder(&self) -> &Path {
        &self.0
    }

    fn cargo(&self, command: &str) -> Command {
        let mut cargo = cargo();
        cargo.current_dir(&self.0).args([command, "--locked", "--target-dir", "target"]);
        cargo
    }

    pub(super) fn binary(&self, part: Part) -> Result<Binary> {
        let mut build = self.cargo("build");
        build.args(["--package", "tapline"]);
        if part == Part::Fleet {
            build.args(["--features", "fleet"]);
        }
        succeeds(&mut build)?;
        Binary::copy_of(&self.0.join("target/debug/tapline"))
    }

    /// Has rustdoc list the public items, and `xtask/compat/items.py` write a use of each.
    pub(super) fn write_items(&self, part: Part) -> Result<()> {
        let mut doc = self.cargo("doc");
        doc.args(["--no-deps", "--lib", "--workspace"]);
        for not_a_library in ["tapline", "tapline-fuzz", "tapline-tests", "tapline-xtask"] {
            doc.args(["--exclude", not_a_library]);
        }
        if part == Part::Fleet {
            doc.arg("--all-features");
        }
        // Rustdoc's JSON is not stable yet.
        doc.env("RUSTC_BOOTSTRAP", "1");
        succeeds(doc.env("RUSTDOCFLAGS", "-Zunstable-options --output-format json"))?;

        let mut script = Command::new("python3");
        script.arg("-B").arg(workspace().join("xtask/compat/items.py"));
        script.arg(self.0.join("target/doc")).arg(part.items());
        if part == Part::Fleet {
            script.arg("tapline_fleet");
        }
        succeeds(&mut script).map(drop)
    }
}
