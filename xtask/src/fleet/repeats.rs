//! Rows and jobs that come a second time, when Temporal or a worker no longer knows of the first.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::checks::{list, pay, submit_payment};
use super::farm::Farm;
use super::server::eventually;
use crate::user::{Outcome, holds, succeeds};

const BILLS: &str = "id,payee\n1.10,Gas\n2026-01-02,Water\n";

fn submit(farm: &Farm<'_>, rows: &str, flags: &str) -> Result<Outcome> {
    farm.write("rows.csv", rows)?;
    let flags: Vec<_> =
        ["--rows", "rows.csv"].into_iter().chain(flags.split_whitespace()).collect();
    submit_payment(farm, &flags)
}

/// Does to a job what the end of the namespace's retention would.
fn forget(farm: &Farm<'_>, job: &str) -> Result<()> {
    // Temporal's command asks for no confirmation when it is given the execution.
    let status = farm.status(job)?;
    let execution =
        status["run"].as_str().and_then(|run| run.rsplit_once('@')).context("no run")?.1;
    let delete = ["workflow", "delete", "--workflow-id", job, "--run-id", execution];
    succeeds(farm.server.cli().args(delete))?;
    eventually("the job is forgotten", || Ok(farm.fleet(&["status", job])?.exits(2).is_ok()))
}

pub(super) fn rows(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({}))?;
    farm.start_worker(host, &["--yes"])?;
    submit(farm, "payee\nGas\n#NAME?\n", "--id may")?.exits(2)?.says(&["spreadsheet's error"])?;
    let jobs = submit(farm, BILLS, "--id may --key id --wait")?.exits(0)?.json()?;
    for rewritten in [BILLS.replace("1.10", "1.1"), BILLS.replace("2026-01-02", "1/2/26")] {
        submit(farm, &rewritten, "--id may --key id")?.exits(2)?.says(&["nearly its key"])?;
        submit(farm, &rewritten, "--id copy")?.exits(2)?.says(&["--id may", "12 hours"])?;
    }
    submit(farm, BILLS, "")?.exits(2)?.says(&["--id may", "--new"])?;

    for job in list(&jobs) {
        forget(farm, job["id"].as_str().context("no id")?)?;
    }
    let more = format!("{BILLS}3,Rent\n");
    let again = submit(farm, &more, "--id may --key id --wait")?.exits(0)?;
    again.says(&["1 new job, 2 submitted before", "row 2 is completed"])?;
    ensure!(farm.payees()? == ["Gas", "Rent", "Water"], "the ledger has {:?}", farm.payees()?);
    submit(farm, "payee\nGas\n", "--new --wait")?.exits(0)?;

    farm.kill_worker(host);
    farm.start_worker(host, &[])?;
    let jobs = submit(farm, "payee\nScam\n", "--id june --wait")?.exits(3)?.json()?;
    let job = jobs[0]["id"].as_str().context("no id")?;
    farm.fleet(&["deny", job, "--by", "Ann", "--reason", "not ours"])?.exits(0)?;
    holds(&farm.reaches(job, "failed")?["reason"].to_string(), &["denied by Ann: not ours"])?;
    submit(farm, "payee\nScam\n", "--id july")?.exits(2)?.says(&["denied by Ann: not ours"])?;

    // A job that was cancelled before it paid stands in nobody's way.
    let jobs = submit(farm, "payee\nLate\n", "--id first --wait")?.exits(3)?.json()?;
    farm.fleet(&["cancel", jobs[0]["id"].as_str().context("no id")?])?.exits(0)?;
    submit(farm, "payee\nLate\n", "--id second")?.exits(0)?.says(&["1 new job"])?;
    ensure!(farm.payees()? == ["Gas", "Gas", "Rent", "Water"], "paid: {:?}", farm.payees()?);
    Ok("no row was repeated when rewritten, renamed, denied or forgotten, except by --new".into())
}

pub(super) fn restores(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({ "latency_ms": 500 }))?;
    farm.start_worker(host, &[])?;
    pay(farm, "restored")?;
    farm.reaches("restored", "waiting")?;
    farm.on_host(host, &["backup", "old.sqlite3"])?;
    // The worker dies between the payment and its reply to Temporal.
    farm.phone(host)?.set_quirks(|quirks| quirks.latency_ms = 5000)?;
    farm.fleet(&["approve", "restored"])?.exits(0)?;
    eventually("the payment has landed", || Ok(farm.payees()?.len() == 1))?;
    farm.kill_worker(host);

    let folder = farm.folder_of(host);
    for log in ["workflows/workflows.sqlite3-wal", "workflows/workflows.sqlite3-shm"] {
        fs::remove_file(folder.join(log))?;
    }
    fs::copy(folder.join("old.sqlite3"), folder.join("workflows/workflows.sqlite3"))?;
    let address = ("TEMPORAL_ADDRESS", &*farm.server.address());
    holds(&farm.astray(host, address, &["worker", "-d", "sim:0"])?, &["is behind", "reconcile"])?;

    farm.on_host(host, &["reconcile", "--accept"])?;
    farm.start_worker(host, &["--yes"])?;
    let reason = farm.reaches("restored", "cancelled")?["reason"].to_string();
    holds(&reason, &["approved or irreversible"])?;
    ensure!(farm.payees()? == ["restored"], "the ledger has {:?}", farm.payees()?);
    Ok("a restored worker refused to serve, and then ended its job without paying again".into())
}
