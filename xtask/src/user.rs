//! Someone at a terminal, who has the binary, an empty home folder and perhaps an adb server.

use std::fmt;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::binary::Binary;

/// The longest that a step may wait. Only a failure, or a very busy machine, takes that long.
pub(crate) const PATIENT_MS: u32 = 30_000;

pub(crate) struct User<'a> {
    binary: &'a Binary,
    home: TempDir,
    env: Vec<(&'static str, String)>,
    /// What chooses the phone and the driver.
    phone_flags: Vec<String>,
}

impl<'a> User<'a> {
    pub(crate) fn new(binary: &'a Binary) -> Result<Self> {
        let home = TempDir::with_prefix("tapline-user-")?;
        Ok(Self { binary, home, env: Vec::new(), phone_flags: Vec::new() })
    }

    pub(crate) fn with_env(
        mut self,
        env: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Self {
        self.env.extend(env);
        self
    }

    pub(crate) fn with_phone(self, device: &str, driver: &str) -> Self {
        Self { phone_flags: ["-d", device, "--driver", driver].map(String::from).into(), ..self }
    }

    pub(crate) fn driver(&self) -> &str {
        self.phone_flags.last().map_or("stock", String::as_str)
    }

    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.binary.command(self.home());
        command.envs(self.env.clone()).args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn tapline(&self, args: &[&str]) -> Result<Outcome> {
        Ok(self.command(args).output()?.into())
    }

    /// Runs a command that takes a phone.
    pub(crate) fn on_phone(&self, args: &[&str]) -> Result<Outcome> {
        Ok(self.command(args).args(&self.phone_flags).output()?.into())
    }

    /// Starts to run the workflow `text`, approving whatever it asks.
    pub(crate) fn start(&self, text: &str, flags: &[&str]) -> Result<Child> {
        fs::write(self.home().join("workflow.json"), text)?;
        let mut run = self.command(&["run", "workflow.json", "--yes", "--json"]);
        Ok(run.args(&self.phone_flags).args(flags).spawn()?)
    }

    pub(crate) fn run(&self, text: &str, flags: &[&str]) -> Result<Outcome> {
        Ok(self.start(text, flags)?.wait_with_output()?.into())
    }

    /// Runs `steps` to their end, and returns their values in order.
    pub(crate) fn completes(&self, steps: impl IntoIterator<Item = Value>) -> Result<Vec<Value>> {
        let run = self.run(&workflow(steps), &[])?.exits(0)?.json()?;
        let results = run["step_results"].as_array().context("the run has no results")?;
        Ok(results.iter().map(|result| result["value"].clone()).collect())
    }

    /// Runs a step that must fail, with an error that holds each of `mentions`.
    pub(crate) fn fails(&self, mut step: Value, mentions: &[&str]) -> Result<()> {
        step["timeout_ms"] = 500.into();
        let run = self.run(&workflow([step]), &[])?.exits(1)?.json()?;
        holds(run["error"].as_str().unwrap_or_default(), mentions)
    }
}

/// A tool step.
pub(crate) fn step(tool: &str, args: Value) -> Value {
    json!({ "tool": tool, "args": args, "timeout_ms": PATIENT_MS })
}

/// The text of a workflow whose steps are named `step-1`, `step-2` and so on.
pub(crate) fn workflow(steps: impl IntoIterator<Item = Value>) -> String {
    let named = |(mut step, number): (Value, u32)| {
        step["id"] = format!("step-{number}").into();
        step
    };
    let steps: Vec<_> = steps.into_iter().zip(1..).map(named).collect();
    format!("{:#}", json!({ "version": 1, "id": "check", "title": "Check", "steps": steps }))
}

pub(crate) fn holds(text: &str, parts: &[impl AsRef<str>]) -> Result<()> {
    for part in parts.iter().map(AsRef::as_ref) {
        ensure!(text.contains(part), "`{part}` is not in: {text}");
    }
    Ok(())
}

/// Runs any command, which must exit with 0.
pub(crate) fn succeeds(command: &mut Command) -> Result<Outcome> {
    let program = command.get_program().display().to_string();
    Outcome::from(command.output().with_context(|| format!("cannot run {program}"))?).exits(0)
}

/// How a process ended, and what it printed.
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn exits(self, expected: i32) -> Result<Self> {
        let said = if self.stderr.is_empty() { &self.stdout } else { &self.stderr };
        ensure!(self.code == Some(expected), "exit {:?}, not {expected}:\n{said}", self.code);
        Ok(self)
    }

    /// Checks that it printed each of `parts`, on either stream.
    pub(crate) fn says(&self, parts: &[&str]) -> Result<()> {
        holds(&self.to_string(), parts)
    }

    pub(crate) fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("no JSON in: {self}"))
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.stderr, self.stdout)
    }
}
