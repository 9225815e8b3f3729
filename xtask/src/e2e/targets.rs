//! The right element is touched, once, or else none is.

use anyhow::Result;
use serde_json::json;
use tapline_sim::{Effect, Quirks};

use super::bench::{Bench, Check, tap, tap_unseen, type_into};
use crate::suite::same;
use crate::user::step;

pub(super) const CASES: &[(&str, Check)] = &[
    ("odd spellings match plainly typed text", odd_spellings),
    ("text is literal unless it is a regex", literal_text),
    ("equal matches are listed, and neither is tapped", twins),
    ("a label's row takes one tap", label_in_a_row),
    ("the keyboard is closed before a tap under it", under_the_keyboard),
    ("nothing is tapped through a scrim", under_a_scrim),
    ("a sliver beside a sticky bar is scrolled clear", beside_a_sticky_bar),
    ("empty, inverted and moving bounds are waited out", unsound_bounds),
    ("`checked` reads a row's one switch", switch_of_a_row),
    ("a slow toggle gets one tap", slow_toggle),
];

fn odd_spellings(bench: &Bench<'_>) -> Result<()> {
    bench.open("Labels")?;
    bench.user.completes(["12 kg", "E-mail", "Don't \"ask\"", "Two lines", "shouting"].map(tap))?;
    bench.reported(&[
        "Tapped no-break space",
        "Tapped no-break hyphen",
        "Tapped curly quotes",
        "Tapped line break",
        "Tapped capitals",
    ])
}

fn literal_text(bench: &Bench<'_>) -> Result<()> {
    bench.open("Labels")?;
    let pattern = r"Film .\d+\)";
    bench.user.fails(tap(pattern), &["no element"])?;
    let by_pattern = step("tap", json!({ "text": pattern, "match": "regex" }));
    bench.user.completes([tap("Film (2020)"), tap("Film 2020"), by_pattern])?;
    bench.reported(&["Tapped brackets", "Tapped no brackets", "Tapped brackets"])
}

fn twins(bench: &Bench<'_>) -> Result<()> {
    bench.open("Twins")?;
    let screen = bench.screen()?;
    let twins = screen.elements().filter(|it| it.text == "Remove");
    let places: Vec<_> = twins.map(|it| it.bounds.to_string()).collect();
    let places: Vec<_> = places.iter().map(String::as_str).collect();
    bench
        .user
        .fails(tap("Remove"), &[&["2 elements", "`index`", "`right_of`"], &*places].concat())?;
    same(bench.count("input"), 0)?;
    bench.user.completes([
        step("tap", json!({ "text": "Remove", "right_of": "Archive" })),
        step("tap", json!({ "text": "Remove", "index": 0 })),
    ])?;
    bench.reported(&["Tapped the second twin", "Tapped the first twin"])
}

fn label_in_a_row(bench: &Bench<'_>) -> Result<()> {
    bench.open("Twins")?;
    bench.user.completes([tap("Plain label")])?;
    same(bench.count("input"), 1)?;
    bench.reported(&["Tapped the row"])
}

fn under_the_keyboard(bench: &Bench<'_>) -> Result<()> {
    bench.open("Keyboard")?;
    bench.user.completes([type_into("message", "hello"), tap("Send")])?;
    let state = bench.state()?;
    same(json!(state.entries), json!([{ "message": "hello" }]))?;
    same(state.counts.strays, 0)
}

fn under_a_scrim(bench: &Bench<'_>) -> Result<()> {
    bench.open("Scrim")?;
    bench.user.fails(tap("Behind"), &["covered", "scrim"])?;
    bench.reported(&[])?;
    bench.user.completes([tap("Close sheet"), tap("Behind")])?;
    bench.reported(&["Tapped through"])
}

fn beside_a_sticky_bar(bench: &Bench<'_>) -> Result<()> {
    bench.open("Sticky bar")?;
    // Scrolling takes the label that would show the tap off the screen.
    bench.user.completes([tap_unseen("Item 11")])?;
    same(bench.count("input swipe").min(1), 1)?;
    bench.reported(&["Tapped row 11"])
}

fn unsound_bounds(bench: &Bench<'_>) -> Result<()> {
    bench.open("Counter")?;
    let spoilers: [fn(&mut Quirks); 3] = [
        |quirks| quirks.empty_bounds_looks = 3,
        |quirks| quirks.inverted_bounds_looks = 3,
        |quirks| quirks.moving_looks = 6,
    ];
    for (spoil, taps) in spoilers.into_iter().zip(1..) {
        bench.quirk(spoil)?;
        bench.user.completes([tap("Add one")])?;
        same((bench.state()?.counter, bench.count("input")), (taps, taps as usize))?;
    }
    Ok(())
}

fn switch_of_a_row(bench: &Bench<'_>) -> Result<()> {
    bench.open("Switches")?;
    let find = |text, on| step("find_element", json!({ "text": text, "checked": on }));
    let found = bench.user.completes([
        find("One switch", false),
        find("One switch", true),
        tap("One switch"),
        find("One switch", true),
    ])?;
    same([0, 1, 3].map(|step| found[step][0]["text"] == "One switch"), [true, false, true])?;
    bench.user.fails(find("No switch", false), &["0 switches"])?;
    bench.user.fails(find("Two switches", false), &["2 switches"])
}

fn slow_toggle(bench: &Bench<'_>) -> Result<()> {
    bench.open("Switches")?;
    bench.call("set_checked", json!({ "text": "Slow switch", "value": true }))?;
    same(bench.state()?.effects, [Effect::Toggled { switch: "slow".into(), on: true }])?;
    same(bench.count("input"), 1)
}
