//! Focusing a field, and reading it back.

use std::time::Duration;

use tapline_device::{Action, Point, Scene};
use tapline_tools::{Tool, View};

use crate::scenes::*;

fn field(attributes: &str) -> Scene {
    scene(&row(
        0,
        &format!(r#"class="android.widget.EditText" resource-id="a:id/name" {attributes}"#),
    ))
}

fn holding(text: &str) -> Scene {
    field(&format!(r#"focused="true" hint="Name" text="{text}""#))
}

fn typing(text: &str, verify: &str) -> Tool {
    tool("type_text", &[("target_view_id", "name"), ("text", text), ("verify", verify)])
}

#[test]
fn a_field_is_focused_first_and_then_replaced_whole() {
    let mut tool = typing("New", "exact");
    assert_eq!(show(&mut tool, &field("")), Answer::Prepare(Action::Tap(Point::new(500, 50))));
    show(&mut tool, &field("")).assert_waits("does not take the focus");
    let replace = Action::ReplaceText { text: "New".into(), existing_chars: 5 };
    assert_eq!(show(&mut tool, &holding("Older")), Answer::Act(replace));
}

#[test]
fn a_field_that_never_takes_the_focus_is_tapped_three_times() {
    let (mut tool, deaf) = (typing("New", "exact"), field(""));
    let answers = (0..20)
        .map(|second| ask(&mut tool, View::new().scene(&deaf).waited(Duration::from_secs(second))));
    assert_eq!(answers.filter(|answer| matches!(answer, Answer::Prepare(_))).count(), 3);
}

#[test]
fn what_was_typed_is_read_back() {
    for (verify, shown, passes) in [
        ("exact", "ab12", true),
        ("exact", "Ab12", false),
        ("exact", "ab12ab12", false),
        ("exact", "ab 12", false),
        ("alnum", "(ab) 12", true),
        ("alnum", "ab1", false),
        ("none", "other", true),
    ] {
        let answer = check(typing("ab12", verify), &holding("Name"), &holding(shown));
        assert_eq!(answer == PASSED, passes, "{verify} {shown}: {answer:?}");
    }
    check(typing("ab12", "exact"), &holding("Name"), &scene("")).assert_waits("the field is gone");
}

#[test]
fn a_masked_field_is_checked_by_its_length() {
    let masked = |text| field(&format!(r#"focused="true" password="true" text="{text}""#));
    assert_eq!(check(typing("1234", "exact"), &masked(""), &masked("••••")), PASSED);
    check(typing("1234", "exact"), &masked(""), &masked("•••")).assert_waits("another number");
}

#[test]
fn a_cleared_field_may_show_its_hint_but_no_remnant() {
    let clear = || tool("clear_text", &[]);
    assert_eq!(check(clear(), &holding("Old text"), &holding("Name")), PASSED);
    check(clear(), &holding("Old text"), &holding("Old")).assert_waits("still holds text");

    let hintless = |text| field(&format!(r#"focused="true" text="{text}""#));
    assert_eq!(check(clear(), &hintless("Old text"), &hintless("Name")), PASSED);
    check(clear(), &hintless("Old text"), &hintless("Old")).assert_waits("still holds text");
}

#[test]
fn a_pattern_keeps_its_first_group_or_its_whole_match() {
    let total = scene(&row(0, r#"text="Total 42.00 EUR""#));
    let read =
        |pattern| show(&mut tool("read_text", &[("text", "Total"), ("pattern", pattern)]), &total);
    assert_eq!(read(r"(\d+)\.(\d+)"), Answer::Finished(Some("42".into())));
    assert_eq!(read("[A-Z]{3}"), Answer::Finished(Some("EUR".into())));
    read("USD").assert_waits("does not match");
}
