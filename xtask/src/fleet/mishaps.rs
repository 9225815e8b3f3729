//! What must not go wrong when people are late, mistaken or tidy.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::checks::{list, pay, submit_payment};
use super::farm::Farm;
use super::server::{Server, eventually};
use crate::user::{holds, step, workflow};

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

pub(super) fn regrets(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({ "latency_ms": 500 }))?;
    farm.start_worker(host, &[])?;
    pay(farm, "paid")?;
    farm.reaches("paid", "waiting")?;
    farm.fleet(&["approve", "paid"])?.exits(0)?;
    eventually("the payment has landed", || Ok(farm.payees()?.len() == 1))?;
    let paid = farm.fleet(&["cancel", "paid"])?.exits(0)?.json()?;
    let run = farm.on_host(host, &["show", run_of(&paid)?])?;
    ensure!(paid["status"] == run["status"], "the run is {}, but: {paid:#}", run["status"]);
    if paid["variables"]["receipt"] != "R-1001" {
        holds(&paid["reason"].to_string(), &["approved or irreversible"])?;
    }

    // Another host's worker takes the cancel, but cannot know what the run did.
    pay(farm, "unheard")?;
    farm.reaches("unheard", "waiting")?;
    farm.kill_worker(host);
    let other = farm.add_host(1, json!({}))?;
    farm.start_worker(other, &[])?;
    farm.fleet(&["cancel", "unheard"])?.exits(4)?;
    holds(&farm.reaches("unheard", "cancelled")?["reason"].to_string(), &["may have acted"])?;
    farm.start_worker(host, &[])?;
    eventually("its run is cancelled", || {
        Ok(list(&farm.on_host(host, &["runs"])?).all(|run| run["status"] != "waiting"))
    })?;
    Ok(format!(
        "a job cancelled after it paid is {}, as its run is; an unheard cancel said so",
        run["status"]
    ))
}

pub(super) fn settings(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({}))?;
    farm.start_worker(host, &[])?;
    pay(farm, "kept")?;
    farm.reaches("kept", "waiting")?;
    farm.kill_worker(host);

    // Its namespace is called `default` too.
    let other = Server::start()?;
    let said =
        farm.astray(host, ("TEMPORAL_ADDRESS", &other.address()), &["worker", "-d", "sim:0"])?;
    holds(&said, &["this store serves the Temporal namespace"])?;
    drop(other);
    let said =
        farm.astray(host, ("TEMPORAL_NAMESPACE", "absent"), &["status", "kept", "--wait"])?;
    holds(&said, &["absent is not found"])?;
    let said = farm.astray(host, ("TEMPORAL_TLS", "true"), &["status"])?;
    holds(&said, &["check TEMPORAL_TLS,"])?;

    farm.server.kill();
    farm.server.restart()?;
    farm.fleet(&["approve", "kept"])?.exits(0)?;
    farm.fleet(&["deny", "kept"])?.exits(2)?.says(&["only the first counts"])?;
    farm.start_worker(host, &[])?;
    farm.reaches("kept", "completed")?;
    Ok("wrong settings were refused, and a waiting job outlasted them".into())
}

pub(super) fn rows(farm: &mut Farm<'_>) -> Result<String> {
    let submit = |farm: &Farm<'_>, id: &str, rows: &str, flags: &[&str]| {
        farm.write("rows.csv", rows)?;
        submit_payment(farm, &[&["--rows", "rows.csv", "--id", id], flags].concat())
    };
    let jobs = |farm: &Farm<'_>| anyhow::Ok(list(&farm.fleet(&["status"])?.json()?).count());
    let id = "May's \"bills\"";
    submit(farm, id, "payee\nGas\nWater\n", &[])?.exits(0)?;
    eventually("the jobs are listed", || Ok(jobs(farm)? == 2))?;
    submit(farm, id, "payee\nGas\nWater\n", &["--key", "payee"])?.exits(2)?.says(&["--key"])?;
    submit(farm, id, "payee,note\nGas,a\nWater,b\n", &[])?.exits(2)?.says(&["columns"])?;
    submit(farm, id, "payee\nRent\nGas\nWater\n", &[])?.exits(0)?.says(&["1 new job"])?;

    let host = farm.add_host(1, json!({}))?;
    farm.start_worker(host, &[])?;
    let jobs = submit(farm, id, "payee\nRent\nGas\nWater\n", &["--wait"])?.exits(3)?.json()?;
    let count = |status: &str| list(&jobs).filter(|job| job["status"] == status).count();
    ensure!((count("waiting"), count("queued")) == (1, 2), "the jobs are: {jobs:#}");
    Ok("another key or column repeated no row; --wait ended when a row kept the only phone".into())
}

pub(super) fn locks(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({ "locked": true, "lock_has_pin": true }))?;
    farm.start_worker(host, &[])?;
    let tap = json!({ "tool": "tap", "args": { "text": "Lab" }, "timeout_ms": 1000 });
    farm.write("tap.json", &workflow([tap]))?;
    farm.fleet(&["submit", "tap.json", "--wait"])?.exits(1)?.says(&["locked"])?;
    farm.fleet(&["submit", "tap.json", "--id", "spared"])?.exits(0)?;
    // Long enough for a job to be taken and to fail.
    std::thread::sleep(std::time::Duration::from_secs(4));
    ensure!(farm.status("spared")?["status"] == "queued", "the locked phone took another job");
    farm.phone(host)?.set_quirks(|quirks| quirks.locked = false)?;
    farm.reaches("spared", "completed")?;
    Ok("a locked phone failed one job, and took the next once it was unlocked".into())
}
