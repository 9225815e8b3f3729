//! Timing commands, and the files that they are given.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::binary::{Binary, target_dir};

/// What a process cost.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    pub(super) cpu_seconds: f64,
    pub(super) peak_mib: f64,
}

/// The system reports one peak for all children, so each command gets a parent of its own.
pub(super) fn cost_of(command: &Command) -> Result<Cost> {
    let mut parent = Command::new(std::env::current_exe()?);
    parent.args(["bench", "--"]).arg(command.get_program()).args(command.get_args()).env_clear();
    parent.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.get_current_dir().map(|folder| parent.current_dir(folder));
    let output = parent.output()?;
    ensure!(
        output.status.success(),
        "{command:?} fails: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub(super) fn report_on(words: &[OsString]) -> Result<ExitCode> {
    let (program, args) = words.split_first().context("no command")?;
    let mut log = tempfile::tempfile()?;
    let began = Instant::now();
    let status =
        Command::new(program).args(args).stdout(Stdio::null()).stderr(log.try_clone()?).status()?;
    let (seconds, usage) = (began.elapsed().as_secs_f64(), getrusage(UsageWho::RUSAGE_CHILDREN)?);
    if !status.success() {
        std::io::Seek::rewind(&mut log)?;
        std::io::copy(&mut log, &mut std::io::stderr())?;
        return Ok(ExitCode::FAILURE);
    }
    let cpu_seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let per_mib = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    println!(
        "{}",
        serde_json::to_string(&Cost {
            seconds,
            cpu_seconds,
            peak_mib: usage.max_rss() as f64 / per_mib
        })?
    );
    Ok(ExitCode::SUCCESS)
}

pub(super) fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
}

/// The median of each of `N` figures over so many rounds. Interleaving them evens out the load.
pub(super) fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let samples = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|figure| median(samples.iter().map(|sample| sample[figure]).collect())))
}

/// A folder on the real disk, since `fsync` is free on a `tmpfs`.
pub(super) fn scratch() -> Result<TempDir> {
    Ok(TempDir::with_prefix_in("bench-", target_dir())?)
}

pub(super) fn tapline(binary: &Binary, home: &Path, line: &str) -> Command {
    let mut command = binary.command(home);
    command.args(line.split(' '));
    command
}

/// Writes `flow.json`, naming each step by its number.
pub(super) fn write_flow(
    home: &Path,
    parameters: Value,
    steps: impl IntoIterator<Item = Value>,
) -> Result<()> {
    let named = steps.into_iter().zip(0..).map(|(mut step, number): (Value, u32)| {
        step["id"] = format!("step-{number}").into();
        step
    });
    let steps: Vec<_> = named.collect();
    let flow = json!({ "version": 1, "id": "bench", "title": "Bench", "parameters": parameters, "steps": steps });
    Ok(fs::write(home.join("flow.json"), format!("{flow:#}"))?)
}

pub(super) fn tap(text: &str) -> Value {
    json!({ "tool": "tap", "args": { "text": text } })
}

/// Opens the simulated phone's counter, then adds to it `taps` times, checking each.
pub(super) fn counting(taps: usize) -> impl Iterator<Item = Value> {
    let checked = (1..=taps).map(|count| {
        let mut step = tap("Add one");
        step["expected_state"] =
            json!({ "element_present": [{ "text": format!("Count {count}"), "match": "exact" }] });
        step
    });
    [tap("Lab"), tap("Counter")].into_iter().chain(checked)
}
