//! Python environments for the tasks that try other people's clients and baselines.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::binary::target_dir;

/// The interpreter of the environment `name` under `target/`, with `requirements` installed.
pub(crate) fn with_requirements(name: &str, requirements: &Path) -> Result<PathBuf> {
    let venv = target_dir().join("python").join(name);
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let made = Command::new("python3").args(["-m", "venv"]).arg(&venv).status();
        ensure!(made.context("cannot run python3")?.success(), "cannot make {}", venv.display());
    }
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet", "--requirement"]).arg(requirements);
    ensure!(pip.status()?.success(), "cannot install {}", requirements.display());
    Ok(python)
}
