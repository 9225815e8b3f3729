//! When the phone is in the way, the failure names the cause.

use anyhow::{Result, ensure};
use serde_json::json;
use tapline_sim::Quirks;

use super::bench::{Bench, Check, tap};
use crate::suite::same;
use crate::user::step;

pub(super) const CASES: &[(&str, Check)] = &[
    ("a failed dump is tried again", passing_failure),
    ("\"gone\" never passes on an unreadable screen", gone_when_unreadable),
    ("`not` never passes on an unreadable screen", not_when_unreadable),
    ("an error from `am start` counts though it exits 0", unresolved_link),
    ("a locked screen", |bench| blocked(bench, |it| it.locked = true, "locked")),
    ("a crashed app", |bench| blocked(bench, |it| it.crashed = true, "crashed")),
    ("a frozen app", |bench| blocked(bench, |it| it.not_responding = true, "responding")),
    ("refused input", |bench| blocked(bench, |it| it.refuses_input = true, "Xiaomi")),
];

fn passing_failure(bench: &Bench<'_>) -> Result<()> {
    bench.open("Counter")?;
    bench.quirk(|quirks| quirks.unreadable_looks = 1)?;
    bench.user.completes([tap("Add one")])?;
    same((bench.state()?.counter, bench.state()?.quirks.unreadable_looks), (1, 0))
}

fn gone_when_unreadable(bench: &Bench<'_>) -> Result<()> {
    bench.quirk(|quirks| quirks.unreadable_looks = u32::MAX)?;
    let gone = step("wait_for_element_gone", json!({ "text": "Bills", "timeout_ms": 500 }));
    bench.user.fails(gone, &["no window is active"])?;
    ensure!(bench.phone.dumps() > 1, "the dump was not tried again");
    Ok(())
}

fn not_when_unreadable(bench: &Bench<'_>) -> Result<()> {
    bench.quirk(|quirks| quirks.unreadable_looks = u32::MAX)?;
    let shown = json!({ "kind": "scene_contains_text", "params": { "text": "Bills" } });
    let not_shown = json!({ "kind": "not", "params": { "condition": shown } });
    let wait = json!({ "kind": "wait", "condition": not_shown, "timeout_seconds": 0.5 });
    bench.user.fails(wait, &["no window is active"])
}

fn unresolved_link(bench: &Bench<'_>) -> Result<()> {
    bench.user.fails(step("open_link", json!({ "url": "unknown://page" })), &["no app"])
}

fn blocked(bench: &Bench<'_>, obstacle: fn(&mut Quirks), cause: &str) -> Result<()> {
    bench.open("Counter")?;
    bench.quirk(obstacle)?;
    bench.user.fails(tap("Add one"), &[cause])?;
    same((bench.state()?.counter, bench.state()?.counts.strays), (0, 0))
}
