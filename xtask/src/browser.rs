//! Chromium, and the Python that drives it.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result};

use crate::binary::workspace;
use crate::python;

/// The arguments of each task that needs a browser.
#[derive(clap::Args)]
pub(crate) struct Browser {
    /// Save pictures of each screen in this folder: light and dark, wide and narrow.
    #[arg(long, value_name = "DIR")]
    pub(crate) screenshots: Option<PathBuf>,
    /// The browser [default: `chromium` on PATH].
    #[arg(long, env = "CHROMIUM", value_name = "FILE")]
    chromium: Option<PathBuf>,
}

impl Browser {
    /// The absolute path of its program.
    pub(crate) fn program(&self) -> Result<PathBuf> {
        let chromium = self.chromium.clone().or_else(|| on_path("chromium"));
        Ok(path::absolute(chromium.context("install Chromium, or name it with --chromium")?)?)
    }
}

/// An interpreter that has Playwright.
pub(crate) fn python() -> Result<PathBuf> {
    python::with_requirements("pages", &workspace().join("xtask/pages/requirements.txt"))
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|it| it.join(program)).find(|path| path.is_file())
}
