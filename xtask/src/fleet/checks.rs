//! What a fleet must survive. Each check gets a farm of its own, and says what it saw.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::farm::{CANARY, Farm};
use super::server::eventually;
use super::{mishaps, questions, repeats, resets, upgrades};
use crate::binary::{isolated, workspace};
use crate::python;
use crate::user::{Outcome, holds, step, succeeds, workflow};

type Check = fn(&mut Farm<'_>) -> Result<String>;

pub(super) const ALL: &[(&str, Check)] = &[
    ("kills", kills),
    ("people", people),
    ("cancels", cancels),
    ("clients", clients),
    ("limits", limits),
    ("prunes", mishaps::prunes),
    ("regrets", mishaps::regrets),
    ("settings", mishaps::settings),
    ("rows", mishaps::rows),
    ("repeats", repeats::rows),
    ("restores", repeats::restores),
    ("locks", mishaps::locks),
    ("resets", resets::resets),
    ("races", questions::races),
    ("questions", questions::questions),
    ("upgrades", upgrades::upgrades),
];

const JOBS: usize = 100;

fn file(path: &str) -> PathBuf {
    workspace().join(path)
}

const PAY: &str = "xtask/src/fleet/pay.json";
const SKILLS: &str = "fixtures/workflows/skills";

pub(super) fn submit_payment(farm: &Farm<'_>, flags: &[&str]) -> Result<Outcome> {
    let [pay, skills] = [PAY, SKILLS].map(|path| file(path).display().to_string());
    farm.fleet(&[&["submit", &pay, "--skills", &skills], flags].concat())
}

/// Submits a job whose id is its payee.
pub(super) fn pay(farm: &Farm<'_>, payee: &str) -> Result<Value> {
    submit_payment(farm, &["--id", payee, "-p", &format!("payee={payee}")])?.exits(0)?.json()
}

pub(super) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn kills(farm: &mut Farm<'_>) -> Result<String> {
    let payees: Vec<_> = (0..JOBS).map(|number| format!("payee-{number:03}")).collect();
    farm.write("rows.csv", &format!("payee\n{}\n", payees.join("\n")))?;
    let rows = ["--rows", "rows.csv", "--id", "bills"];
    submit_payment(farm, &rows)?.exits(0)?;
    for _ in 0..2 {
        let host = farm.add_host(4, json!({ "latency_ms": 500 }))?;
        farm.start_worker(host, &["--yes"])?;
    }

    eventually("some jobs have paid", || Ok(farm.payees()?.len() >= 10))?;
    eventually("the first host is at work", || {
        let runs = farm.on_host(0, &["runs"])?;
        Ok(list(&runs).filter(|run| run["status"] == "running").count() >= 2)
    })?;
    farm.kill_worker(0);
    let runs = farm.on_host(0, &["runs"])?;
    let cut_short: Vec<_> = list(&runs).filter(|run| run["interrupted"] == true).collect();
    let run =
        cut_short.first().and_then(|run| run["id"].as_str()).context("no run was cut short")?;
    let (job, _) = run.rsplit_once('@').context("the run does not name its job")?;
    eventually("its host shows as silent", || Ok(farm.status(job)?["host_silent"] == true))?;
    farm.start_worker(0, &["--yes"])?;
    ensure!(farm.reaches(job, "completed")?["run"] == run, "job {job} got another run");

    farm.server.kill();
    let paid_before = farm.payees()?.len();
    ensure!(paid_before < JOBS, "the server was killed too late to matter");
    farm.server.restart()?;

    // In another order, which must not matter.
    let reversed: Vec<_> = payees.iter().rev().map(String::as_str).collect();
    farm.write("rows.csv", &format!("payee\n{}\n", reversed.join("\n")))?;
    let again = submit_payment(farm, &rows)?.exits(0)?.json()?;
    ensure!(list(&again).filter(|job| job["new"] == false).count() == JOBS, "rows made new jobs");
    for job in list(&again).filter_map(|job| job["id"].as_str()) {
        farm.reaches(job, "completed")?;
    }
    let paid = farm.payees()?;
    ensure!(paid == payees, "the ledgers do not have each payment once: {paid:?}");
    Ok(format!(
        "{JOBS} jobs paid once each; a worker was killed in {} runs, and the server after {paid_before} payments",
        cut_short.len()
    ))
}

fn people(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({}))?;
    farm.start_worker(host, &[])?;
    pay(farm, "first")?;
    farm.fleet(&["status", "first", "--wait"])?.exits(3)?;
    pay(farm, "second")?;

    farm.kill_worker(host);
    let new = format!("tapline-{}@", farm.start_worker(host, &[])?);
    eventually("the new worker has turned the second job away", || {
        let described =
            farm.server.run(&["workflow", "describe", "--workflow-id", "second"])?.json()?;
        let claim = &described["pendingActivities"][0];
        let is_by_new = claim["lastWorkerIdentity"].as_str().is_some_and(|by| by.starts_with(&new));
        Ok(is_by_new && claim["lastFailure"]["message"] == "no phone is free")
    })?;
    ensure!(farm.status("second")?["status"] == "queued", "the second job is not queued");
    ensure!(list(&farm.on_host(host, &["runs"])?).count() == 1, "the phone took another job");
    ensure!(farm.payees()?.is_empty(), "a payment was made with no approval");
    farm.fleet(&["answer", "first", "yes"])?.exits(2)?.says(&["another kind of decision"])?;
    farm.fleet(&["approve", "first"])?.exits(0)?;
    let first = farm.fleet(&["status", "first", "--wait"])?.exits(0)?.json()?;
    ensure!(first["variables"]["receipt"] == "R-1001", "no receipt in {first:#}");
    ensure!(pay(farm, "first")?["new"] == false, "an ended job's id made a new job");

    let second = farm.reaches("second", "waiting")?;
    pay(farm, "third")?;
    farm.fleet(&["cancel", "second"])?.exits(0)?;
    farm.reaches("second", "cancelled")?;
    farm.reaches("third", "waiting")?;
    let run = farm.on_host(host, &["show", second["run"].as_str().unwrap_or_default()])?;
    ensure!(run["status"] == "cancelled", "the cancelled job's run is {}", run["status"]);

    farm.kill_worker(host);
    farm.fleet(&["deny", "third", "--by", "the auditor"])?.exits(0)?;
    farm.start_worker(host, &[])?;
    farm.reaches("third", "failed")?;

    pay(farm, "fourth")?;
    let fourth = farm.reaches("fourth", "waiting")?;
    farm.on_host(host, &["approve", fourth["run"].as_str().unwrap_or_default()])?;
    farm.reaches("fourth", "completed")?;

    let ask = json!({ "kind": "input", "prompt": "Which one?", "save_as": "reference" });
    farm.write("ask.json", &workflow([ask]))?;
    farm.fleet(&["submit", "ask.json", "--id", "ask"])?.exits(0)?;
    farm.reaches("ask", "waiting")?;
    farm.fleet(&["answer", "ask", "INV-2041"])?.exits(0)?;
    ensure!(farm.reaches("ask", "completed")?["variables"]["reference"] == "INV-2041");

    ensure!(farm.payees()? == ["first", "fourth"], "the ledger has {:?}", farm.payees()?);
    Ok("a waiting job kept its phone through a restart and took its approval; a cancel freed the phone".into())
}

fn cancels(farm: &mut Farm<'_>) -> Result<String> {
    let host = farm.add_host(1, json!({}))?;
    farm.start_worker(host, &[])?;
    let start = |farm: &Farm<'_>, id: &str, seconds: u32| {
        let elapsed = json!({ "kind": "elapsed_seconds", "params": { "seconds": seconds } });
        let wait = json!({ "kind": "wait", "condition": elapsed, "timeout_seconds": 7200 });
        farm.write("slow.json", &workflow([wait, step("tap", json!({ "text": "Lab" }))]))?;
        farm.fleet(&["submit", "slow.json", "--id", id])?.exits(0)?;
        eventually("its run has begun", || {
            Ok(list(&farm.on_host(host, &["runs"])?).any(|run| run["status"] == "running"))
        })
    };
    let ends_idly = |farm: &Farm<'_>, id: &str| {
        let job = farm.reaches(id, "cancelled")?;
        let run = || farm.on_host(host, &["show", job["run"].as_str().unwrap_or_default()]);
        eventually("its run has ended", || Ok(run()?["status"] != "running"))?;
        let run = run()?;
        let went_on = list(&run["step_results"]).any(|result| result["success"] == true);
        ensure!(run["status"] == "cancelled" && !went_on, "job {id} went on: {run:#}");
        anyhow::Ok(())
    };

    start(farm, "live", 3600)?;
    let live = farm.fleet(&["cancel", "live", "--by", "the clerk"])?.exits(0)?.json()?;
    ensure!(live["reason"] == "cancelled by the clerk", "the cancel gave {live:#}");
    ends_idly(farm, "live")?;

    // Its wait is over by the time that its worker is back.
    start(farm, "orphan", 8)?;
    farm.kill_worker(host);
    eventually("its host shows as silent", || Ok(farm.status("orphan")?["host_silent"] == true))?;
    farm.fleet(&["cancel", "orphan"])?.exits(4)?.says(&["the job may act"])?;
    farm.start_worker(host, &[])?;
    ends_idly(farm, "orphan")?;
    Ok("a live job stopped; one cancelled while its worker was dead took no further step".into())
}

fn clients(farm: &mut Farm<'_>) -> Result<String> {
    let python = python::with_requirements("fleet", &file("xtask/src/fleet/requirements.txt"))?;
    let host = farm.add_host(1, json!({ "echo_pin": true }))?;
    farm.start_worker(host, &[])?;

    let mut script = isolated(python, farm.folder());
    script.env("TEMPORAL_ADDRESS", farm.server.address()).arg(file("xtask/src/fleet/submit.py"));
    script.arg(file(PAY)).arg(file(SKILLS).join("sign-in.json")).arg("payee-of-python");
    let result = succeeds(&mut script)?.json()?;
    ensure!(result["status"] == "completed", "the job ended so: {result:#}");
    // The phone shows the PIN, and the job has saved that screen.
    holds(&result["variables"]["home"].to_string(), &["{pin}"])?;

    let job = submit_payment(farm, &["-p", "payee=payee-of-schedule", "--print"])?.exits(0)?;
    farm.write("job.json", &job.stdout)?;
    let mut create = farm.server.cli();
    create.args(["schedule", "create", "--schedule-id", "nightly", "--cron", "0 2 * * *"]);
    create.args(["--type", "job", "--task-queue", "jobs", "--workflow-id", "nightly"]);
    succeeds(create.arg("--input-file").arg(farm.folder().join("job.json")))?;
    let trigger = ["schedule", "trigger", "--schedule-id", "nightly"];
    succeeds(farm.server.cli().args(trigger))?;
    let mut nightly = None;
    eventually("the schedule's job waits", || {
        let jobs = farm.fleet(&["status"])?.exits(0)?.json()?;
        let waiting = list(&jobs).find(|job| job["status"] == "waiting");
        nightly = waiting.and_then(|job| job["id"].as_str()).map(str::to_owned);
        Ok(nightly.is_some())
    })?;
    let nightly = nightly.unwrap_or_default();
    farm.fleet(&["approve", &nightly])?.exits(0)?;
    farm.reaches(&nightly, "completed")?;
    ensure!(farm.payees()? == ["payee-of-python", "payee-of-schedule"], "a payment is missing");

    // This job declares no secret, but finds one on the screen.
    let home = [
        step("stop_app", json!({ "package": "org.example.bills" })),
        step("open_app", json!({ "target": "org.example.bills" })),
    ];
    let look = json!({ "tool": "observe_screen", "save_as": "screen" });
    farm.write("look.json", &workflow(home.into_iter().chain([look])))?;
    farm.fleet(&["submit", "look.json", "--wait"])?.exits(0)?.says(&["{pin}"])?;

    let as_parameter = ["-p", "payee=Gas", "-p", &format!("pin={CANARY}")];
    submit_payment(farm, &as_parameter)?.exits(2)?.says(&["TAPLINE_PARAM_PIN"])?;
    let ask = json!({ "kind": "input", "prompt": "Code?", "secret": true, "save_as": "code" });
    farm.write("ask.json", &workflow([ask]))?;
    farm.fleet(&["submit", "ask.json", "--id", "ask", "--wait"])?.exits(3)?;
    farm.fleet(&["answer", "ask", CANARY])?.exits(2)?.says(&["TAPLINE_PARAM_CODE"])?;

    farm.server.kill();
    ensure!(farm.server.has_stored("payee-of-python")?, "the search cannot see payloads");
    ensure!(!farm.server.has_stored(CANARY)?, "the secret is in the server's database");
    Ok("Python's job and a schedule's completed; the secret is not in the server's database".into())
}

fn limits(farm: &mut Farm<'_>) -> Result<String> {
    let plain = farm.add_host(1, json!({}))?;
    farm.start_worker(plain, &["--yes"])?;
    let tap = step("tap", json!({ "text": "Lab" }));
    farm.write("tap.json", &workflow([tap]))?;
    farm.fleet(&["submit", "tap.json", "--id", "labelled", "--label", "strict"])?.exits(0)?;

    farm.write("app.apk", "")?;
    let install = step("install_app", json!({ "path": farm.folder().join("app.apk") }));
    farm.write("install.json", &workflow([install]))?;
    farm.fleet(&["submit", "install.json", "--wait"])?.exits(1)?.says(&["--allow-install-app"])?;
    let tightened = ["-p", "payee=Gas", "--policy", "strict", "--wait"];
    submit_payment(farm, &tightened)?.exits(1)?.says(&["the strict policy blocks"])?;
    ensure!(farm.status("labelled")?["status"] == "queued", "a worker took another label's job");

    let strict = farm.add_host(1, json!({}))?;
    farm.start_worker(strict, &["--yes", "--policy", "strict", "--label", "strict"])?;
    farm.reaches("labelled", "completed")?;
    let loosened = ["-p", "payee=Gas", "--policy", "default", "--label", "strict", "--wait"];
    submit_payment(farm, &loosened)?.exits(1)?.says(&["the strict policy blocks"])?;

    for (id, input, cause) in [
        ("faulty", &["--input", r#"{ "workflow": { "version": 1 } }"#][..], "`steps`"),
        ("empty", &[], "not a job"),
    ] {
        let mut start = farm.server.cli();
        start.args(["workflow", "start", "--type", "job", "--task-queue", "jobs"]);
        succeeds(start.args(["--workflow-id", id]).args(input))?;
        holds(&farm.reaches(id, "failed")?["reason"].to_string(), &[cause])?;
    }
    farm.fleet(&["status", "absent"])?.exits(2)?.says(&["there is no job `absent`"])?;
    ensure!(farm.payees()?.is_empty(), "a payment got past a policy");

    farm.server.kill();
    farm.fleet(&["status"])?.exits(4)?.says(&["cannot reach Temporal"])?;
    Ok("labels and both policies held; a worker refused a faulty job and an install".into())
}
