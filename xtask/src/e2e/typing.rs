//! A field ends up holding exactly what was asked for.

use anyhow::Result;
use serde_json::json;

use super::bench::{Bench, Check, tap_unseen, type_into};
use crate::suite::same;
use crate::user::{step, workflow};

pub(super) const CASES: &[(&str, Check)] = &[
    ("awkward text replaces what a field held", awkward_text),
    ("text without keys is refused untouched, or set by u2", text_without_keys),
    ("a hint is not content", hints),
    ("a formatting field is verified as asked", formatted_fields),
    ("a blank value clears the field", blank_value),
    ("`dismiss_keyboard` sends no key with no keyboard up", no_keyboard),
];

fn awkward_text(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    let long = "0123456789abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKL.".repeat(10);
    let texts = ["#general", "~/a", r#"a$b & 'c' "d""#, &long, "50%sale", "`echo x` $(id) \\n *"];
    // Saving records what the phone itself held.
    let save = tap_unseen("Save");
    bench
        .user
        .completes(texts.iter().flat_map(|text| [type_into("filled", text), save.clone()]))?;
    let entries = bench.state()?.entries;
    same(entries.iter().filter_map(|form| form.get("filled")).collect::<Vec<_>>(), texts)
}

fn text_without_keys(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    let text = "Grüße, 世界 📷";
    if bench.driver == "u2" {
        bench.user.completes([type_into("filled", text)])?;
        return same(bench.text_of("filled")?, text);
    }
    bench.user.fails(type_into("filled", text), &["--driver u2"])?;
    same((&*bench.text_of("filled")?, bench.count("input")), ("Old text", 0))
}

/// At these API levels u2 reports a `hint` attribute, and the stock driver does not.
fn hints(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    let by_hint = step("type_text", json!({ "target_text": "Search", "text": "Search" }));
    let clear = || step("clear_text", json!({ "target_view_id": "search" }));
    let save = tap_unseen("Save");
    bench.user.completes([clear(), by_hint, save.clone(), clear(), save])?;
    let entries = bench.state()?.entries;
    let held = entries.iter().map(|form| form.get("search").map_or("", String::as_str));
    same(held.collect::<Vec<_>>(), ["Search", ""])
}

fn formatted_fields(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    let typed = |id, text, verify| {
        step("type_text", json!({ "target_view_id": id, "text": text, "verify": verify }))
    };
    bench.user.fails(typed("phone", "5550100999", "exact"), &["(555) 010-0999", "alnum"])?;
    bench.user.completes([
        typed("card", "4111111111111111", "alnum"),
        typed("phone", "5550100123 ext", "none"),
    ])?;
    same(bench.text_of("card")?, "4111 1111 1111 1111")?;
    same(bench.text_of("phone")?, "(555) 010-0123")
}

fn blank_value(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    let text = workflow([type_into("filled", "{note}")]);
    let text = text.replacen('{', r#"{ "parameters": [{ "name": "note" }],"#, 1);
    bench.user.run(&text, &["-p", "note="])?.exits(0)?;
    same(bench.text_of("filled")?, "")
}

fn no_keyboard(bench: &Bench<'_>) -> Result<()> {
    bench.open("Fields")?;
    bench.call("dismiss_keyboard", json!({}))?;
    same((&*bench.state()?.screen, bench.count("input")), ("lab/fields", 0))
}
