//! How soon the binary gets to work, and in how much memory. The phone is `sim`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::measure::{cost_of, counting, medians, scratch, tap, tapline, write_flow};
use super::{Table, Target};
use crate::binary::Binary;
use crate::user::Outcome;

const ROUNDS: usize = 9;

pub(super) fn measure(binary: &Binary, table: &mut Table) -> Result<()> {
    let [bare, first_action] = medians(ROUNDS, || {
        let home = scratch()?;
        write_flow(home.path(), json!([]), [tap("Lab")])?;
        let bare = cost_of(&tapline(binary, home.path(), "--version"))?.seconds * 1e3;
        Ok([bare, until_last_result(binary, home.path(), "run flow.json -d sim --json")?])
    })?;
    let beside = format!("`tapline --version` takes {bare:.1} ms");
    table.add(
        "start to first action checked, new store",
        first_action,
        " ms",
        Target::AtMost(20.0),
        &beside,
    );
    table.add(
        "resume at 10,000 results to next action checked",
        resume(binary)?,
        " ms",
        Target::AtMost(50.0),
        &beside,
    );

    let home = scratch()?;
    write_flow(home.path(), json!([]), counting(1_000))?;
    let bare = cost_of(&tapline(binary, home.path(), "--version"))?.peak_mib;
    let peak = cost_of(&tapline(binary, home.path(), "run flow.json -d sim"))?.peak_mib;
    table.add(
        "peak memory, 1,000 checked taps",
        peak,
        " MiB",
        Target::AtMost(20.0),
        &format!("`tapline --version` takes {bare:.1} MiB"),
    );
    Ok(())
}

/// Milliseconds from starting the process to the end of its last step, which is a checked tap.
fn until_last_result(binary: &Binary, home: &Path, line: &str) -> Result<f64> {
    let mut command = tapline(binary, home, line);
    let began = Timestamp::now();
    let run = Outcome::from(command.output()?).exits(0)?.json()?;
    let last = run["step_results"].as_array().and_then(|results| results.last());
    let ended: Timestamp =
        last.and_then(|result| result["timestamp"].as_str()).context("no result")?.parse()?;
    Ok(ended.duration_since(began).as_secs_f64() * 1e3)
}

/// The run has 10,000 different steps behind it, all of them taps, and one more to make.
fn resume(binary: &Binary) -> Result<f64> {
    let (home, mut last) = (scratch()?, tap("Add one"));
    last["policy"] = json!({ "requires_approval": true });
    write_flow(home.path(), Value::Null, counting(9_998).chain([last]))?;
    let run = Outcome::from(tapline(binary, home.path(), "run flow.json -d sim --json").output()?)
        .exits(3)?
        .json()?;
    let approve = format!("approve {}", run["id"].as_str().context("no id")?);
    Outcome::from(tapline(binary, home.path(), &approve).output()?).exits(0)?;

    let [milliseconds] = medians(ROUNDS, || {
        let copy = scratch()?;
        copy_durably(&home.path().join("workflows"), &copy.path().join("workflows"))?;
        Ok([until_last_result(binary, copy.path(), "resume --json")?])
    })?;
    Ok(milliseconds)
}

/// Synced, or the first commit of the resume would pay for writing the copy.
fn copy_durably(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        fs::copy(from, to)?;
        return Ok(fs::File::open(to)?.sync_all()?);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_durably(&from.join(&name), &to.join(name))
    })
}
