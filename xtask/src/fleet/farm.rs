//! A server, hosts with a store and simulated phones each, and someone who submits jobs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tapline_sim::SimPhone;

use super::server::{Server, eventually};
use crate::binary::{Binary, sim_file};
use crate::process::Process;
use crate::user::{Outcome, User};

/// The PIN, which must never reach the server. The submitter's environment has it too.
pub(super) const CANARY: &str = "canary7Q2xW9z";
const LOG_LINES_SHOWN: usize = 40;

pub(super) struct Farm<'a> {
    binary: &'a Binary,
    hosts: Vec<Host<'a>>,
    submitter: User<'a>,
    pub(super) server: Server,
}

struct Host<'a> {
    worker: Option<Process>,
    user: User<'a>,
    phones: Vec<String>,
}

impl Host<'_> {
    fn log(&self) -> PathBuf {
        self.user.home().join("worker.log")
    }

    fn state_file(&self, phone: &str) -> PathBuf {
        sim_file(self.user.home(), phone)
    }
}

fn user<'a>(binary: &'a Binary, server: &Server) -> Result<User<'a>> {
    let env = [("TEMPORAL_ADDRESS", server.address()), ("TAPLINE_PARAM_PIN", CANARY.to_owned())];
    Ok(User::new(binary)?.with_env(env))
}

impl<'a> Farm<'a> {
    pub(super) fn start(binary: &'a Binary) -> Result<Self> {
        let server = Server::start()?;
        Ok(Self { binary, hosts: Vec::new(), submitter: user(binary, &server)?, server })
    }

    /// Returns the new host's number. Every host calls its phones `sim:0`, `sim:1` and so on.
    pub(super) fn add_host(&mut self, phones: usize, quirks: Value) -> Result<usize> {
        let phones = (0..phones).map(|number| format!("sim:{number}")).collect();
        let host = Host { worker: None, user: user(self.binary, &self.server)?, phones };
        for file in host.phones.iter().map(|phone| host.state_file(phone)) {
            file.parent().map(fs::create_dir_all).transpose()?;
            fs::write(file, json!({ "phone": { "quirks": quirks } }).to_string())?;
        }
        self.hosts.push(host);
        Ok(self.hosts.len() - 1)
    }

    /// Returns the worker's process id.
    pub(super) fn start_worker(&mut self, host: usize, flags: &[&str]) -> Result<u32> {
        let host = &mut self.hosts[host];
        let mut command = host.user.command(&["fleet", "worker"]);
        command.args(flags).args(host.phones.iter().flat_map(|phone| ["-d", phone]));
        let served =
            || fs::read_to_string(host.log()).unwrap_or_default().matches("serving").count();
        let all = served() + host.phones.len();
        let mut worker = Process::start(&mut command, &host.log())?;
        eventually("the worker serves its phones", || {
            ensure!(worker.is_alive()?, "the worker has ended");
            Ok(served() == all)
        })?;
        Ok(host.worker.insert(worker).id())
    }

    pub(super) fn kill_worker(&mut self, host: usize) {
        self.hosts[host].worker = None;
    }

    /// A host's folder.
    pub(super) fn folder_of(&self, host: usize) -> &Path {
        self.hosts[host].user.home()
    }

    /// The submitter's folder.
    pub(super) fn folder(&self) -> &Path {
        self.submitter.home()
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder().join(name), text)?)
    }

    /// Runs `tapline --json fleet ...` as the submitter.
    pub(super) fn fleet(&self, args: &[&str]) -> Result<Outcome> {
        self.submitter.tapline(&[&["--json", "fleet"], args].concat())
    }

    /// Runs `tapline --json ...` at a host's own terminal.
    pub(super) fn on_host(&self, host: usize, args: &[&str]) -> Result<Value> {
        self.hosts[host].user.tapline(&[&["--json"], args].concat())?.exits(0)?.json()
    }

    /// Runs `tapline fleet ...` at a host's terminal, with one setting changed. It must end by itself.
    pub(super) fn astray(
        &self,
        host: usize,
        (name, value): (&str, &str),
        args: &[&str],
    ) -> Result<String> {
        let user = &self.hosts[host].user;
        let log = user.home().join("astray.log");
        fs::write(&log, "")?;
        let mut process =
            Process::start(user.command(&["fleet"]).args(args).env(name, value), &log)?;
        eventually("the command has given up", || Ok(!process.is_alive()?))?;
        Ok(fs::read_to_string(log)?)
    }

    pub(super) fn status(&self, job: &str) -> Result<Value> {
        self.fleet(&["status", job])?.exits(0)?.json()
    }

    /// Waits until `job` has this status, and returns all of it.
    pub(super) fn reaches(&self, job: &str, wanted: &str) -> Result<Value> {
        let mut seen = Value::Null;
        eventually(&format!("job {job} is {wanted}"), || {
            seen = self.status(job)?;
            let is_there = seen["status"] == wanted;
            ensure!(is_there || seen["ended_at"].is_null(), "not {wanted}: {seen:#}");
            Ok(is_there)
        })?;
        Ok(seen)
    }

    /// A host's first phone.
    pub(super) fn phone(&self, host: usize) -> Result<SimPhone> {
        Ok(SimPhone::open("sim:0", self.hosts[host].state_file("sim:0"))?)
    }

    /// The payee of each payment in any phone's ledger, sorted.
    pub(super) fn payees(&self) -> Result<Vec<String>> {
        let mut payees = Vec::new();
        for host in &self.hosts {
            for phone in &host.phones {
                let ledger = SimPhone::open(phone, host.state_file(phone))?.state().ledger;
                payees.extend(ledger.into_iter().map(|payment| payment.payee));
            }
        }
        payees.sort();
        Ok(payees)
    }

    /// The end of each worker's log.
    pub(super) fn logs(&self) -> String {
        let tail = |(number, host): (usize, &Host<'_>)| {
            let log = fs::read_to_string(host.log()).unwrap_or_default();
            let skipped = log.lines().count().saturating_sub(LOG_LINES_SHOWN);
            log.lines()
                .skip(skipped)
                .map(|line| format!("host {number}: {line}\n"))
                .collect::<String>()
        };
        self.hosts.iter().enumerate().map(tail).collect()
    }
}
