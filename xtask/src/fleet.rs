//! `cargo xtask fleet`: workers and simulated phones around a real Temporal server on loopback.

mod checks;
mod farm;
mod mishaps;
mod questions;
mod repeats;
mod resets;
mod server;
mod upgrades;

use std::env;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use self::farm::Farm;
use crate::binary::{Binary, cargo, target_dir, workspace};

/// The most that a fleet may take, as a multiple of the ideal time.
pub const COST_TARGET: f64 = 1.25;

const JOB_TIME: Duration = Duration::from_secs(5);
const JOBS_PER_PHONE: u32 = 12;

/// The arguments of `cargo xtask fleet`.
#[derive(clap::Args)]
pub struct Fleet {
    /// Run only the checks whose names hold this
    filter: Option<String>,
}

impl Fleet {
    /// Runs the checks, and stops at the first that fails.
    pub fn run(self) -> Result<()> {
        let filter = self.filter.unwrap_or_default();
        let chosen: Vec<_> =
            checks::ALL.iter().filter(|(name, _)| name.contains(&filter)).collect();
        ensure!(!chosen.is_empty(), "no check has `{filter}` in its name");
        let binary = binary()?;
        for (name, check) in chosen {
            let (mut farm, began) = (Farm::start(&binary)?, Instant::now());
            let seen = check(&mut farm).inspect_err(|_| eprintln!("{name}:\n{}", farm.logs()))?;
            println!("ok  {name}: {seen} ({:.0?})", began.elapsed());
        }
        Ok(())
    }
}

/// What a fleet adds to the time that its phones need.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Cost {
    /// How many jobs ran.
    pub jobs: u32,
    /// On how many phones.
    pub phones: u32,
    /// From the start of `fleet submit --wait` to its end.
    pub total: Duration,
    /// The phones' own time, shared out evenly.
    pub ideal: Duration,
}

/// Times jobs of 5 s on two workers with four simulated phones each, in a debug build.
pub fn measure_cost() -> Result<Cost> {
    let binary = binary()?;
    let mut farm = Farm::start(&binary)?;
    for _ in 0..2 {
        let host = farm.add_host(4, json!({ "latency_ms": JOB_TIME.as_millis() }))?;
        farm.start_worker(host, &[])?;
    }
    let (phones, jobs) = (8, 8 * JOBS_PER_PHONE);
    let press = json!({
        "version": 1, "id": "press", "title": "Press one key", "parameters": [{ "name": "key" }],
        "steps": [{ "id": "press", "tool": "press_key", "args": { "key": "{key}" }, "expect_change": false }],
    });
    farm.write("press.json", &press.to_string())?;
    // Rows that are alike are still a job each.
    farm.write("rows.csv", &format!("key\n{}", "volume_up\n".repeat(jobs as usize)))?;

    let began = Instant::now();
    let ended = farm.fleet(&["submit", "press.json", "--rows", "rows.csv", "--wait"])?.exits(0)?;
    let (total, ideal) = (began.elapsed(), JOB_TIME * JOBS_PER_PHONE);
    let ran = ended.json()?.as_array().map_or(0, Vec::len);
    ensure!(ran == jobs as usize && total >= ideal, "the jobs did not all do their work");
    Ok(Cost { jobs, phones, total, ideal })
}

/// `TAPLINE_BIN` if that has the `fleet` feature, else a debug build. That gets a target folder of
/// its own, so that neither build undoes or waits for the other.
pub(crate) fn binary() -> Result<Binary> {
    if env::var_os("TAPLINE_BIN").is_some() {
        let given = Binary::find()?;
        let mut help = given.command(&env::temp_dir());
        help.args(["fleet", "--help"]).stdout(Stdio::null()).stderr(Stdio::null());
        if help.status()?.success() {
            return Ok(given);
        }
    }
    let target = target_dir().join("fleet");
    let mut build = Command::new("nice");
    build.arg(cargo().get_program()).current_dir(workspace());
    // The fleet's unit tests get `test-util`. With it here too, Temporal is built once for both.
    let features = "fleet,tokio/test-util";
    build.args(["build", "--package", "tapline", "--features", features, "--target-dir"]);
    ensure!(build.arg(&target).status()?.success(), "tapline does not build with `fleet`");
    Binary::copy_of(&target.join("debug/tapline"))
}
