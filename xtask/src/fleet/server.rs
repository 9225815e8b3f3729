//! Temporal's development server, on a free loopback port and a database of its own.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::binary::isolated;
use crate::process::Process;
use crate::suite::poll;
use crate::user::{Outcome, succeeds};

/// Only a failure, or a very busy machine, takes this long.
const PATIENCE: Duration = Duration::from_secs(240);
/// Most looks at a fleet start a process, so they are far apart.
const PAUSE: Duration = Duration::from_millis(250);
const DATABASE: &str = "temporal.db";

pub(super) struct Server {
    process: Option<Process>,
    port: u16,
    folder: TempDir,
}

impl Server {
    pub(super) fn start() -> Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let mut server = Self { process: None, port, folder: TempDir::with_prefix("temporal-")? };
        server.restart()?;
        Ok(server)
    }

    pub(super) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Temporal's own command line, aimed at this server.
    pub(super) fn cli(&self) -> Command {
        let program = env::var_os("TEMPORAL_CLI").unwrap_or_else(|| "temporal".into());
        let mut cli = isolated(program, self.folder.path());
        cli.env("TEMPORAL_ADDRESS", self.address());
        cli
    }

    /// Runs a command of Temporal's that must succeed, and has it print JSON.
    pub(super) fn run(&self, args: &[&str]) -> Result<Outcome> {
        succeeds(self.cli().args(args).args(["--output", "json"]))
    }

    pub(super) fn kill(&mut self) {
        self.process = None;
    }

    /// Gives the killed server a copy of `database`, in a new folder so that no log of the old one
    /// is left beside it.
    pub(super) fn replace_database(&mut self, database: &Path) -> Result<()> {
        self.folder = TempDir::with_prefix("temporal-")?;
        fs::copy(database, self.folder.path().join(DATABASE))?;
        Ok(())
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        self.restart_with(&[])
    }

    /// Each of `settings` is a `NAME=VALUE` of Temporal's dynamic configuration.
    pub(super) fn restart_with(&mut self, settings: &[&str]) -> Result<()> {
        let log = self.folder.path().join("server.log");
        let mut command = self.cli();
        command.args(["server", "start-dev", "--headless", "--ip", "127.0.0.1"]);
        command.args(["--port", &self.port.to_string(), "--db-filename", DATABASE]);
        command.args(["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]);
        command.args(settings.iter().flat_map(|setting| ["--dynamic-config-value", setting]));
        let mut process = Process::start(&mut command, &log).context(
            "put `temporal` on PATH (conda-forge has temporalio-cli), or name it in TEMPORAL_CLI",
        )?;
        eventually("the server answers", || {
            ensure!(process.is_alive()?, "the server has ended:\n{}", fs::read_to_string(&log)?);
            Ok(self.cli().args(["workflow", "count"]).output()?.status.success())
        })?;
        self.process = Some(process);
        Ok(())
    }

    /// Whether `text` is anywhere in the database's files, its write-ahead log included.
    pub(super) fn has_stored(&self, text: &str) -> Result<bool> {
        for entry in fs::read_dir(self.folder.path())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(DATABASE)
                && String::from_utf8_lossy(&fs::read(entry.path())?).contains(text)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub(super) fn eventually(what: &str, is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    poll(PATIENCE, PAUSE, what, is_so)
}
