//! What the tools make of real widgets.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::e2e::bench::{Bench, Check, tap, type_into};
use crate::e2e::secrets::{CANARY, no_file_holds_it};
use crate::suite::same;
use crate::user::{step, workflow};

pub(super) const WITH_ANY_DRIVER: &[(&str, Check)] = &[
    ("a spinner", spinner),
    ("a dialog", dialog),
    ("a toolbar's menu, and a row far down the list beneath", long_list),
    ("a sideways list", sideways_list),
    ("text that an input filter changes fails the step", filters),
    ("typing replaces what a field holds", retyping),
    ("the keyboard is closed without leaving the page", keyboard),
];

pub(super) const WITH_THE_HELPER: &[(&str, Check)] = &[
    ("the active window has the stock driver's node ids", same_nodes),
    ("a button under a dropdown is not tapped through it", covered_by_dropdown),
    ("`toast` holds only for this step's toast", toast_key),
    ("a toast is a tap's effect", toast_as_effect),
    ("a tap on a link's words opens it, and leaves its box alone", link_in_consent),
    ("a secret is in no request, command, file or output", secrets),
    ("an app is opened by its label", labels),
    ("a screen that sends no events is read afresh", no_events),
];

fn spinner(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://dropdown")?;
    bench.user.completes([tap("Small"), tap("Large"), tap("Order")])?;
    bench.reported(&["Ordered Large"])
}

fn dialog(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://question")?;
    bench.user.completes([tap("Delete draft"), tap("Keep")])?;
    bench.reported(&["Kept"])
}

fn long_list(bench: &Bench<'_>) -> Result<()> {
    bench.follow("bills://")?;
    bench.user.completes([
        type_into("pin", "4711"),
        tap("Sign in"),
        tap("Unpaid bills"),
        tap("More options"),
        tap("Help"),
        step("scroll_to_element", json!({ "text": "Invoice 37" })),
        tap("Invoice 37"),
    ])?;
    same(bench.text_of("total")?, "Total 37.00")?;
    same((bench.state()?.effects.len(), bench.state()?.counts.strays), (2, 0))
}

fn sideways_list(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://sideways")?;
    let swipe = step("swipe", json!({ "target_view_id": "cards", "direction": "left" }));
    bench.user.completes([swipe, step("wait_for_idle", json!({ "include_bounds": true }))])?;
    let screen = bench.screen()?;
    let cards: Vec<_> = screen.elements().filter(|it| it.short_view_id() == "card").collect();
    let card = &cards.get(1).context("fewer than two cards show")?.text;
    ensure!(card != "Card 2", "the list has not moved");
    bench.user.completes([tap(card)])?;
    bench.reported(&[&format!("Tapped {card}")])
}

fn filters(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://form")?;
    bench.user.completes([type_into("code", "AB12"), type_into("age", "42")])?;
    for (field, typed, kept) in [("code", "ABCDEFGH", "ABCDEF"), ("age", "4x3", "43")] {
        let mut typing = type_into(field, typed);
        typing["timeout_ms"] = 5000.into();
        bench.user.run(&workflow([typing]), &[])?.exits(1)?;
        same(bench.text_of(field)?, kept)?;
    }
    Ok(())
}

fn retyping(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://form")?;
    let text = r#"It's 5% "off" & $HOME"#;
    bench.user.completes([type_into("name", "Old text"), type_into("name", text)])?;
    same(bench.text_of("name")?, text)
}

fn keyboard(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://form")?;
    bench.call("focus_input", json!({ "view_id": "age" }))?;
    ensure!(bench.screen()?.keyboard().is_shown(), "the keyboard did not come up");
    let dismiss = || step("dismiss_keyboard", json!({}));
    bench.user.completes([dismiss(), dismiss()])?;
    ensure!(!bench.screen()?.keyboard().is_shown(), "the keyboard is still up");
    same(bench.state()?.screen, "lab/form")
}

fn same_nodes(bench: &Bench<'_>) -> Result<()> {
    let nodes = |driver: &str| -> Result<Value> {
        let screen = bench.user.tapline(&["screen", "--json", "--driver", driver])?;
        let nodes = screen.exits(0)?.json()?["nodes"].take();
        let keys = ["node_id", "class_name", "view_id", "text", "bounds", "clickable", "hint"];
        let nodes = nodes.as_array().context("the screen has no nodes")?;
        Ok(nodes.iter().map(|node| keys.map(|key| node[key].clone()).to_vec()).collect())
    };
    // A scrolled list has hidden children, which count towards their siblings' ids.
    let scroll = step("swipe", json!({ "target_view_id": "cards", "direction": "left" }));
    let rest = step("wait_for_idle", json!({ "include_bounds": true }));
    for (page, steps) in [
        ("form", vec![type_into("name", "Ada")]),
        ("sideways", vec![scroll, rest]),
        ("question", vec![tap("Delete draft")]),
        ("dropdown", vec![tap("Small")]),
    ] {
        bench.follow(&format!("lab://{page}"))?;
        bench.user.completes(steps)?;
        let helpers = nodes("helper")?;
        bench.await_no_helper()?;
        same(helpers, nodes("stock")?).context(page)?;
    }
    Ok(())
}

fn covered_by_dropdown(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://suggestions")?;
    bench
        .user
        .completes([type_into("city", "Li"), step("wait_for_ui", json!({ "text": "Lima" }))])?;
    let mut clear = tap("Clear");
    clear["timeout_ms"] = 3000.into();
    // It may uncover the button or refuse, but it must not pick the city that lies on it.
    let outcome = bench.user.run(&workflow([clear]), &[])?;
    if outcome.code == Some(0) {
        return bench.reported(&["Tapped the button beneath"]);
    }
    outcome.exits(1)?;
    bench.reported(&[])
}

fn toast_key(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://toasts")?;
    let expecting_toast = |button, timeout_ms: u32| {
        let mut step = tap(button);
        step["expected_state"] = json!({ "toast": "Link copied" });
        step["timeout_ms"] = timeout_ms.into();
        step
    };
    let steps = [expecting_toast("Copy link", 30_000), expecting_toast("Do nothing", 1000)];
    let run = bench.user.run(&workflow(steps), &[])?.exits(1)?.json()?;
    same(&run["current_step_id"], "step-2")?;
    bench.reported(&["Copied"])
}

fn toast_as_effect(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://toasts")?;
    bench.user.completes([tap("Copy link"), tap("Copy link")])?;
    bench.user.fails(tap("Do nothing"), &["did not change"])?;
    bench.reported(&["Copied", "Copied"])
}

fn link_in_consent(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://consent")?;
    let tick = step("set_checked", json!({ "view_id": "consent", "value": true }));
    bench.user.completes([tap("Terms of Use"), tick])?;
    bench.reported(&["Opened the terms", "Agreed"])
}

fn secrets(bench: &Bench<'_>) -> Result<()> {
    let mut flow: Value =
        serde_json::from_str(&workflow([type_into("password", "{secret}"), tap("Save")]))?;
    flow["parameters"] = json!([{ "name": "secret", "secret": true }]);
    // The first goes in key by key, and the second at once.
    for secret in [CANARY.to_owned(), format!("{CANARY}ü你")] {
        bench.follow("lab://form")?;
        let flags = ["-p", &format!("secret={secret}"), "--screenshots", "all"];
        let outcome = bench.user.run(&flow.to_string(), &flags)?.exits(0)?;
        same(&bench.state()?.entries.last().context("nothing was saved")?["password"], &secret)?;
        for (place, text) in [
            ("the run's output", outcome.to_string()),
            ("an adb request", bench.phone.requests().concat()),
            ("a command line", bench.phone.commands().concat()),
            ("the phone's log", bench.phone.framework()?.log()),
        ] {
            ensure!(!text.contains(CANARY), "the secret is in {place}");
        }
        no_file_holds_it(bench)?;
    }
    Ok(())
}

fn labels(bench: &Bench<'_>) -> Result<()> {
    bench.call("open_app", json!({ "target": "Postcards" }))?;
    same(bench.state()?.screen, "zq7/postcards")?;
    // A tap on its icon would have done as well, but without its label.
    same(bench.phone.helper_requests_with(tapline_rig::HELPER_ACTION), 0)
}

fn no_events(bench: &Bench<'_>) -> Result<()> {
    bench.follow("lab://counter")?;
    bench.phone.framework()?.drop_events()?;
    let count = step("read_text", json!({ "view_id": "count" }));
    let values = bench.user.completes([tap("Add one"), tap("Add one"), count])?;
    same(values.last(), Some(&json!("Count 2")))
}
