//! `cargo xtask studio`: the real binary's Studio, in a real browser.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;

use crate::binary::{Binary, workspace};
use crate::browser::{self, Browser};

/// The arguments of `cargo xtask studio`.
#[derive(Args)]
pub struct Studio {
    /// Run only the checks whose names hold this.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Read the pages from `crates/studio/assets`, so that an edit needs no new binary.
    #[arg(long)]
    from_disk: bool,
    #[command(flatten)]
    browser: Browser,
}

impl Studio {
    /// Has `xtask/studio/run.py` run the checks that lie beside it.
    pub fn run(self) -> Result<()> {
        let (chromium, python) = (self.browser.program()?, browser::python()?);
        let binary = Binary::find()?;

        let mut checks = Command::new(python);
        checks.arg("-B").arg(workspace().join("xtask/studio/run.py"));
        checks.arg("--tapline").arg(binary.path());
        checks.arg("--xtask").arg(env::current_exe()?);
        checks.arg("--chromium").arg(chromium);
        if let Some(only) = self.only {
            checks.arg("--only").arg(only);
        }
        if let Some(folder) = self.browser.screenshots {
            checks.arg("--screenshots").arg(folder);
        }
        if self.from_disk {
            checks.arg("--from-disk");
        }
        ensure!(checks.status()?.success(), "Studio failed in the browser");
        Ok(())
    }
}
