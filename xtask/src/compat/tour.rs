//! Follows the lines of a transcript, one after another, in a copy of the release's project.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tapline_rig::{Rig, Setup};

use super::facts::{self, Facts};
use super::{help, recordings};
use crate::binary::{Binary, sim_file};
use crate::files::copy_folder;
use crate::user::{Outcome, User};

pub(super) struct Tour<'a> {
    /// What `$RUN` stands for: the run that was last printed.
    run: String,
    server: Option<Server>,
    user: User<'a>,
    _rig: Rig,
}

impl<'a> Tour<'a> {
    pub(super) fn begin(binary: &'a Binary) -> Result<Self> {
        let rig = Rig::start()?;
        rig.add_sim(Setup::default())?;
        let user = User::new(binary)?.with_env(rig.env());
        copy_folder(&recordings().join("project"), user.home())?;
        Ok(Self { run: String::new(), server: None, user, _rig: rig })
    }

    /// Does what `line` says, and returns what came of it.
    pub(super) fn follow(&mut self, line: &str) -> Result<Facts> {
        let line = line.replace("$RUN", &self.run);
        let (mark, rest) = line.split_once(' ').unwrap_or((&line, ""));
        match (mark, rest) {
            ("" | "#", _) => {}
            ("$", _) => {
                let outcome = self.command(rest)?.output()?.into();
                return Ok(self.facts_of(&outcome, rest.ends_with(" -h")));
            }
            ("^C", _) => return Ok(self.facts_of(&interrupted(self.command(rest)?)?, false)),
            ("mcp", _) => return self.ask_server(rest),
            ("sim", "loses its next reply") => {
                self.set_on_sim("/phone/quirks/lose_next_reply", json!(true))?;
            }
            ("sim", "loses its receipts") => self.set_on_sim("/receipts/folders", json!({}))?,
            _ => bail!("a transcript has no such line"),
        }
        Ok(Facts::new())
    }

    /// `line` is `[NAME=VALUE]... tapline ARGUMENT...`.
    fn command(&self, line: &str) -> Result<Command> {
        let (variables, arguments) = line.split_once("tapline ").context("it is no command")?;
        let mut command = self.user.command(&[]);
        command.args(shlex::split(arguments).context("a quote is not closed")?);
        command.envs(variables.split(' ').filter_map(|variable| variable.split_once('=')));
        Ok(command)
    }

    /// Today's `SimPhone` would write a file that the release's binary cannot read.
    fn set_on_sim(&self, pointer: &str, value: Value) -> Result<()> {
        let file = sim_file(self.user.home(), "sim");
        let mut state: Value = serde_json::from_slice(&fs::read(&file)?)?;
        *state.pointer_mut(pointer).context("the phone's state has another form")? = value;
        Ok(fs::write(file, state.to_string())?)
    }

    fn facts_of(&mut self, outcome: &Outcome, is_help: bool) -> Facts {
        let mut facts = if is_help { help::facts(&outcome.stdout) } else { Facts::new() };
        if let Ok(document) = outcome.json() {
            facts.extend(facts::variables_in(document["error"].as_str().unwrap_or_default()));
            facts.extend(facts::of_json(&document));
            if document.get("definition_id").is_some() {
                self.note_run(&document["id"]);
            }
        }
        facts.extend(outcome.code.map(|code| format!("exit {code}")));
        facts
    }

    fn note_run(&mut self, id: &Value) {
        if let Some(id) = id.as_str() {
            self.run = id.to_owned();
        }
    }

    /// `line` is `tools/list`, or a tool with its arguments. All go to one server.
    fn ask_server(&mut self, line: &str) -> Result<Facts> {
        let mut server = match self.server.take() {
            Some(server) => server,
            None => Server::start(self.user.command(&["mcp", "-d", "sim:agent"]))?,
        };
        let mut result = match line.split_once(' ') {
            Some((tool, arguments)) => {
                let arguments: Value = serde_json::from_str(arguments)?;
                server.ask("tools/call", json!({ "name": tool, "arguments": arguments }))?
            }
            None => server.ask(line, json!({}))?,
        };
        self.server = Some(server);
        // A tool's JSON comes as text.
        let parts = result.get_mut("content").and_then(Value::as_array_mut);
        for text in parts.into_iter().flatten().filter_map(|part| part.get_mut("text")) {
            if let Some(Ok(document)) = text.as_str().map(serde_json::from_str::<Value>) {
                self.note_run(&document["run"]);
                *text = document;
            }
        }
        Ok(facts::of_json(&result))
    }
}

/// Presses Ctrl-C once the command has printed its heading and its first step.
fn interrupted(mut command: Command) -> Result<Outcome> {
    let mut child = command.spawn()?;
    let progress = child.stderr.as_mut().context("it has no stderr")?;
    BufReader::new(progress).lines().nth(1).context("it has ended too soon")??;
    kill(Pid::from_raw(child.id().try_into()?), Signal::SIGINT)?;
    Ok(child.wait_with_output()?.into())
}

/// `tapline mcp`, after its handshake.
struct Server {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u32,
}

impl Server {
    fn start(mut command: Command) -> Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(process.stdout.take().context("it has no stdout")?).lines();
        let mut server = Self { process, replies, requests: 0 };
        let client = json!({
            "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": { "name": "compat", "version": "1" },
        });
        server.ask("initialize", client)?;
        server.send(json!({ "method": "notifications/initialized" }))?;
        Ok(server)
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        Ok(writeln!(self.process.stdin.as_ref().context("it has no stdin")?, "{message}")?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }))?;
        for line in &mut self.replies {
            let reply: Value = serde_json::from_str(&line?)?;
            if reply["id"] == self.requests {
                return reply.get("result").cloned().with_context(|| reply.to_string());
            }
        }
        bail!("the server has ended")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // `wait` closes its input, which ends it.
        let _ = self.process.wait();
    }
}
