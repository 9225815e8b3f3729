//! One phone behind its own adb server, a folder to work in, and the processes started there.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use tapline_sim::State;
use tempfile::TempDir;

use super::errand::{self, Workflow};
use super::finding::Finding;
use crate::binary::Binary;
use crate::suite::poll;
use tapline_rig::{Framework, HELPER_ACTION, Moment, Phone, Rig, Setup};

pub(super) const WORKFLOW: &str = "errand.json";
/// Is in the command line of every action, and of nothing else.
pub(super) const ACTION: &str = "echo started";
/// Is in the command line that reads a receipt.
pub(super) const SETTLE: &str = "echo fenced";
/// Is in the command line that starts the helper.
pub(super) const HELPER_START: &str = "app_process";
/// Is in the command line that makes a folder of receipts.
pub(super) const NEW_FOLDER: &str = "mkdir";

pub(super) const STORE: &str = "workflows/workflows.sqlite3";
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);
const PAUSE: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Receipts {
    Kept,
    /// Every receipt reads `fenced`, so whatever was in flight is sent again.
    Denied,
}

pub(super) struct Bench<'a> {
    binary: &'a Binary,
    pub(super) rig: Rig,
    pub(super) phone: Arc<Phone>,
    home: TempDir,
}

impl<'a> Bench<'a> {
    pub(super) fn new(binary: &'a Binary, setup: Setup, receipts: Receipts) -> Result<Self> {
        Self::on(binary, None, setup, receipts)
    }

    /// With a `framework`, the phone is that one, and Tapline is to use its helper.
    pub(super) fn on(
        binary: &'a Binary,
        framework: Option<&Arc<Framework>>,
        setup: Setup,
        receipts: Receipts,
    ) -> Result<Self> {
        let (rig, home) = (Rig::start()?, TempDir::with_prefix("chaos-")?);
        let phone = match framework {
            Some(framework) => rig.add_framework(framework, setup)?,
            None => rig.add_sim(setup)?,
        };
        if receipts == Receipts::Denied {
            deny_receipts(&phone)?;
        }
        fs::create_dir(home.path().join("skills"))?;
        fs::write(home.path().join("skills/pay.json"), errand::pay_skill().to_string())?;
        Ok(Self { binary, rig, phone, home })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub(super) fn write(&self, workflow: &Workflow) -> Result<()> {
        Ok(fs::write(self.home.path().join(WORKFLOW), workflow.to_json().to_string())?)
    }

    /// Starts `tapline` with the words of `line`.
    pub(super) fn start(&self, line: &str) -> Result<Process> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.binary.command(self.home.path());
        command.args(line.split_whitespace()).envs(self.rig.env());
        command.env("ANDROID_SERIAL", self.phone.serial()).env("TAPLINE_PARAM_PIN", errand::PIN);
        let child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        Ok(Process { child, stdout, stderr })
    }

    pub(super) fn ask(&self, line: &str) -> Result<Exit> {
        self.start(line)?.wait()
    }

    /// The newest run, from a store that has been checked for damage.
    pub(super) fn latest_run(&self) -> Result<Option<Value>> {
        let listed = self.read_json("runs --json")?;
        let Some(id) = listed[0]["id"].as_str() else { return Ok(None) };
        let verdict = || -> rusqlite::Result<String> {
            let path = self.home.path().join(STORE);
            let store = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            store.query_row("PRAGMA integrity_check", [], |row| row.get(0))
        };
        let verdict = verdict().context(Finding::DamagedStore)?;
        Finding::DamagedStore.unless(verdict == "ok", verdict)?;
        self.read_json(&format!("show {id} --json")).map(Some)
    }

    pub(super) fn latest_run_id(&self) -> Result<String> {
        let run = self.latest_run()?.context("there is no run")?;
        Ok(run["id"].as_str().context("the run has no id")?.to_owned())
    }

    fn read_json(&self, line: &str) -> Result<Value> {
        let exit = self.ask(line)?;
        Finding::DamagedStore.unless(exit.status.success(), &exit.stderr)?;
        serde_json::from_str(&exit.stdout).context(Finding::DamagedStore)
    }

    pub(super) fn state(&self) -> Result<State> {
        self.phone.state()
    }

    pub(super) fn has_helper(&self) -> bool {
        self.phone.framework().is_ok()
    }

    /// How many actions the phone has been sent, for its shell or for the helper.
    pub(super) fn actions(&self) -> usize {
        self.requests_with(ACTION) + self.phone.helper_requests_with(HELPER_ACTION)
    }

    /// How many requests of any kind it has been sent.
    pub(super) fn requests(&self) -> usize {
        self.phone.requests().len() + self.phone.helper_requests().len()
    }

    /// The moment at which the phone has an action, and has not begun it.
    pub(super) fn acceptance(&self) -> Moment {
        if self.has_helper() {
            Moment::HelperRequest(HELPER_ACTION.to_owned())
        } else {
            Moment::Request(ACTION.to_owned())
        }
    }

    /// Whether the last thing that a busy phone was sent is an action.
    pub(super) fn is_acting(&self) -> bool {
        let ends_with = |sent: Vec<String>, text| sent.last().is_some_and(|it| it.contains(text));
        if self.has_helper() {
            return self.phone.runs_helper()
                && ends_with(self.phone.helper_requests(), HELPER_ACTION);
        }
        self.phone.is_busy() && ends_with(self.phone.requests(), ACTION)
    }

    /// How many command lines with `text` the phone has been sent.
    pub(super) fn requests_with(&self, text: &str) -> usize {
        self.phone.requests().iter().filter(|request| request.contains(text)).count()
    }

    pub(super) fn await_idle_phone(&self) -> Result<()> {
        wait_until("the phone's commands to end", || Ok(!self.phone.is_busy()))
    }

    /// The names of the phone's folders of receipts.
    pub(super) fn receipt_folders(&self) -> Result<Vec<String>> {
        let entries = fs::read_dir(self.phone.file("/data/local/tmp"))?.flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(names.filter(|name| name.starts_with("tapline-receipts-")).collect())
    }

    pub(super) fn wipe_receipts(&self) -> Result<()> {
        let folder = self.phone.file("/data/local/tmp");
        for name in self.receipt_folders()? {
            // It fails only if Tapline has just removed the folder itself.
            fs::rename(folder.join(&name), self.phone.file("/sdcard").join(&name)).ok();
        }
        Ok(())
    }
}

/// Checks that no action has run on a phone that no run is for.
pub(super) fn check_untouched(phone: &Phone) -> Result<()> {
    let mut commands = phone.commands();
    let acts = ["input ", "cmd input ", "am ", "cmd activity ", "monkey "];
    commands.retain(|line| acts.iter().any(|start| line.starts_with(start)));
    Finding::Astray.unless(commands.is_empty(), format!("another phone got {commands:?}"))
}

/// Gives the phone a `cat` that lies about receipts. Tapline has no switch for this.
fn deny_receipts(phone: &Phone) -> Result<()> {
    let cat = phone.file("/system/bin/cat");
    let script = format!(
        "#!/bin/sh\ncase $1 in *.out) ;; */tapline-receipts-*) echo fenced; exit;; esac\n\
         exec '{}' \"$@\"\n",
        fs::read_link(&cat)?.display()
    );
    fs::remove_file(&cat)?;
    let mut file = File::options().write(true).create_new(true).mode(0o755).open(cat)?;
    Ok(file.write_all(script.as_bytes())?)
}

/// A running `tapline`. Dropping it kills it.
pub(super) struct Process {
    child: Child,
    stdout: File,
    stderr: File,
}

pub(super) struct Exit {
    pub(super) status: ExitStatus,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

impl Process {
    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    /// Signals it, unless it has ended: its id may then be a stranger's.
    pub(super) fn signal(&mut self, signal: Signal) -> Result<()> {
        if !self.has_ended()? {
            kill(Pid::from_raw(self.id().cast_signed()), signal)?;
        }
        Ok(())
    }

    pub(super) fn has_ended(&mut self) -> Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    pub(super) fn wait(mut self) -> Result<Exit> {
        wait_until("tapline to end", || self.has_ended())?;
        let read = |mut file: &File| -> Result<String> {
            let mut text = String::new();
            file.rewind()?;
            file.read_to_string(&mut text)?;
            Ok(text)
        };
        Ok(Exit {
            status: self.child.wait()?,
            stdout: read(&self.stdout)?,
            stderr: read(&self.stderr)?,
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Exit {
    /// Checks its exit code, and that it said each of `words`.
    pub(super) fn expect(self, code: i32, words: &[&str]) -> Result<Self> {
        ensure!(
            self.status.code() == Some(code) && words.iter().all(|it| self.stderr.contains(it)),
            "expected exit {code} with {words:?}, and got {}:\n{}",
            self.status,
            self.stderr
        );
        Ok(self)
    }

    /// The arguments of the `resume` command on its last line.
    pub(super) fn way_on(&self) -> Result<&str> {
        let advice =
            self.stderr.lines().last().and_then(|it| it.strip_prefix("to go on: tapline "));
        advice
            .filter(|line| line.starts_with("resume "))
            .with_context(|| format!("its last line is not the resume command:\n{}", self.stderr))
    }
}

pub(super) fn wait_until(what: &str, is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    poll(PATIENCE, PAUSE, what, is_so)
}
