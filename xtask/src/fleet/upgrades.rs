//! Today's worker must take over the jobs of 0.1.0, which `fixtures/fleet` keeps.

use std::path::Path;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::checks::list;
use super::farm::Farm;
use super::questions::SHORT_HISTORIES;
use crate::binary::workspace;
use crate::files::copy_folder;

const RELEASE: &str = "fixtures/fleet/0.1.0";
const HISTORIES: &[&str] = &["completed", "waiting", "decided", "cancelled", "failed", "long"];

pub(super) fn upgrades(farm: &mut Farm<'_>) -> Result<String> {
    let release = workspace().join(RELEASE);
    // A replay spends most of its time waiting, so they all run at once.
    thread::scope(|scope| {
        let (farm, release) = (&*farm, &release);
        let replays: Vec<_> =
            HISTORIES.iter().map(|name| scope.spawn(move || replay(farm, release, name))).collect();
        replays.into_iter().try_for_each(|replay| replay.join().ok().context("a panic")?)
    })?;

    farm.server.kill();
    farm.server.replace_database(&release.join("temporal.db"))?;
    farm.server.restart_with(SHORT_HISTORIES)?;
    let host = farm.add_host(3, json!({}))?;
    copy_folder(&release.join("host"), farm.folder_of(host))?;
    ensure!(farm.payees()? == ["decided"], "the fixture has paid {:?}", farm.payees()?);
    farm.start_worker(host, &[])?;

    // 0.1.0 sent this one its approval while the worker was down.
    farm.reaches("sent", "completed")?;
    farm.reaches("waiting", "waiting")?;
    farm.fleet(&["approve", "waiting"])?.exits(0)?;
    farm.reaches("waiting", "completed")?;
    let paid = farm.payees()?;
    ensure!(paid == ["decided", "sent", "waiting"], "the ledgers have {paid:?}");

    // Temporal had asked this one to continue as new, which 0.1.0 did not do.
    farm.fleet(&["answer", "long", "last"])?.exits(0)?;
    let answers = farm.reaches("long", "completed")?["variables"].take();
    ensure!(answers["answer_0"] == "old" && answers["answer_5"] == "last", "it saved {answers}");
    let history = farm.server.run(&["workflow", "show", "--workflow-id", "long"])?.json()?;
    let is_continued = list(&history["events"]).any(|event| {
        event["workflowExecutionStartedEventAttributes"]["continuedExecutionRunId"].is_string()
    });
    ensure!(is_continued, "the long job did not continue as new");
    Ok(format!(
        "{} histories of 0.1.0 replayed, and its three open jobs completed",
        HISTORIES.len()
    ))
}

fn replay(farm: &Farm<'_>, release: &Path, name: &str) -> Result<()> {
    let file = format!("{name}.binpb");
    let try_with = |history: &[u8]| {
        fs::write(farm.folder().join(&file), history)?;
        farm.fleet(&["replay", &file])
    };
    let mut history = fs::read(release.join("histories").join(&file))?;
    try_with(&history)?.exits(0).with_context(|| format!("the history `{name}`"))?;

    // The replay must notice a workflow that makes another move than its history shows.
    let turn = history.windows(5).position(|bytes| bytes == b"drive").context("no turn")?;
    history[turn..turn + 5].copy_from_slice(b"steer");
    try_with(&history)?.exits(2)?.says(&["nondeterministic"])
}
