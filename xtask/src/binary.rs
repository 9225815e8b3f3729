//! The `tapline` binary under test, and running it apart from the developer's own setup.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Not an address, so nothing is dialled or started, and the developer's own adb is out of reach.
const NO_ADB_SERVER: &str = "none";

/// The root of the workspace.
pub fn workspace() -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// Cargo's target folder, where tasks keep what they download.
pub fn target_dir() -> PathBuf {
    workspace().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The cargo that runs this task, in the workspace's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace());
    cargo
}

/// A private copy of `tapline`, which a later build does not replace. Dropping it deletes it.
pub struct Binary {
    path: PathBuf,
    _folder: TempDir,
}

impl Binary {
    /// The file that `TAPLINE_BIN` names, else a debug build.
    pub fn find() -> Result<Self> {
        let name = format!("tapline{}", env::consts::EXE_SUFFIX);
        let source = match env::var_os("TAPLINE_BIN") {
            Some(given) => PathBuf::from(given),
            None => {
                let build = ["build", "--quiet", "--package", "tapline"];
                ensure!(cargo().args(build).status()?.success(), "tapline does not build");
                target_dir().join("debug").join(name)
            }
        };
        Self::copy_of(&source)
    }

    /// A copy of the build at `source`.
    pub fn copy_of(source: &Path) -> Result<Self> {
        let name = format!("tapline{}", env::consts::EXE_SUFFIX);
        let folder = TempDir::with_prefix("tapline-bin-")?;
        let path = folder.path().join(name);
        fs::copy(source, &path).with_context(|| format!("cannot copy {}", source.display()))?;
        Ok(Self { path, _folder: folder })
    }

    /// Where the copy is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A command that runs in `home` and keeps its store and locks there. Its stdin is empty, it
    /// inherits only `PATH`, and it reaches no adb server until `ADB_SERVER_SOCKET` is set.
    pub fn command(&self, home: &Path) -> Command {
        let mut command = isolated(&self.path, home);
        command.env("TAPLINE_HOME", home);
        command
    }
}

/// Where commands that run in `home` keep a simulated phone, such as `sim` or `sim:b`.
pub fn sim_file(home: &Path, phone: &str) -> PathBuf {
    home.join(format!("workflows/workflows.sqlite3-phones/{}.json", phone.replace(':', "-")))
}

/// Any program, in the environment that [`Binary::command`] describes.
pub fn isolated(program: impl AsRef<OsStr>, home: &Path) -> Command {
    // Windows opens no socket without SystemRoot.
    let inherited = ["PATH", "SystemRoot"].map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(program);
    command.current_dir(home).stdin(Stdio::null());
    command.env_clear().envs(inherited.into_iter().flatten());
    command.env("HOME", home).env("ADB_SERVER_SOCKET", NO_ADB_SERVER);
    command
}
