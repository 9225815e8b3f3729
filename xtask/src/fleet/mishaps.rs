//! What must not go wrong when people are late, mistaken or tidy.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::checks::{list, pay};
use super::farm::Farm;
use super::server::eventually;
use crate::user::{step, workflow};

fn run_of(job: &Value) -> Result<&str> {
    job["run"].as_str().with_context(|| format!("no run in {job:#}"))
}

pub(super) fn prunes(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({ "latency_ms": 500 }))?;
    farm.start_worker(host, &[])?;
    pay(farm, "pruned")?;
    eventually("its run has begun", || Ok(list(&farm.on_host(host, &["runs"])?).count() == 1))?;
    farm.kill_worker(host);
    farm.on_host(host, &["resume", "--yes"])?;
    farm.on_host(host, &["prune", "--older-than", "0s"])?;
    ensure!(list(&farm.on_host(host, &["runs"])?).count() == 0, "the run was not pruned");
    farm.start_worker(host, &["--yes"])?;
    ensure!(farm.reaches("pruned", "completed")?["variables"]["receipt"] == "R-1001");
    ensure!(farm.payees()? == ["pruned"], "the ledger has {:?}", farm.payees()?);

    let ask = json!({ "kind": "input", "prompt": "Which one?", "save_as": "which" });
    farm.write("ask.json", &workflow([ask, step("observe_screen", json!({}))]))?;
    let waiting = farm.fleet(&["submit", "ask.json", "--id", "ask", "--wait"])?.exits(3)?.json()?;
    farm.kill_worker(host);
    farm.on_host(host, &["answer", run_of(&waiting)?, "this"])?;
    farm.on_host(host, &["resume"])?;
    farm.start_worker(host, &[])?;
    farm.reaches("ask", "completed")?;
    Ok("runs that ended while their worker was down, pruned or not, ended their jobs".into())
}
