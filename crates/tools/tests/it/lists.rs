//! Reading a list that scrolls by other amounts than the finger moves.

use serde_json::Value;
use tapline_device::{Action, Scene};

use crate::scenes::*;

const ROW: i32 = 130;
const HEIGHT: i32 = 2_000;

fn page(labels: &[String], offset: i32) -> Scene {
    scene(&list(labels, offset))
}

/// The rows in view, clipped as Android clips them.
fn list(labels: &[String], offset: i32) -> String {
    let rows = labels.iter().zip(0..).filter_map(|(label, number)| {
        let (top, bottom) =
            ((number * ROW - offset).max(0), ((number + 1) * ROW - offset).min(HEIGHT));
        (top < bottom)
            .then(|| format!(r#"<node text="{label}" bounds="[0,{top}][1000,{bottom}]"/>"#))
    });
    let rows: String = rows.collect();
    format!(r#"<node scrollable="true" bounds="[0,0][1000,{HEIGHT}]">{rows}</node>"#)
}

/// Plays a list that starts at `offset`, and moves so many percent of each stroke.
fn play(name: &str, args: &[(&str, &str)], labels: &[String], offset: i32, percent: i32) -> Answer {
    play_pages(name, args, labels.len(), offset, percent, |offset| page(labels, offset))
}

fn play_pages(
    name: &str,
    args: &[(&str, &str)],
    rows: usize,
    mut offset: i32,
    percent: i32,
    page: impl Fn(i32) -> Scene,
) -> Answer {
    let (mut tool, end) = (tool(name, args), (i32::try_from(rows).unwrap() * ROW - HEIGHT).max(0));
    loop {
        match show(&mut tool, &page(offset)) {
            Answer::Prepare(Action::Swipe { from, to, .. }) => {
                offset = (offset + (from.y - to.y) * percent / 100).clamp(0, end);
            }
            answer => return answer,
        }
    }
}

fn numbered(rows: usize) -> Vec<String> {
    (0..rows).map(|number| format!("Row {number}")).collect()
}

#[test]
fn every_row_is_read_once_however_far_the_list_moves() {
    let mut prices = numbered(45);
    prices[12..19].fill("9.99".into());
    prices[41..].fill("9.99".into());
    for labels in [numbered(3), numbered(16), prices] {
        for (start, percent) in [(0, 100), (0, 37), (0, 171), (70, 97)] {
            let read = play("read_list", &[], &labels, start, percent);
            assert_eq!(read, Answer::Finished(Some(Value::from(labels.clone()))), "{percent}%");
        }
    }
}

#[test]
fn a_list_that_cannot_be_read_whole_is_an_error() {
    play("read_list", &[], &numbered(60), 0, 300).assert_fails("rows may be missing");
    play("read_list", &[("max_scrolls", "2")], &numbered(60), 0, 100).assert_fails("`max_scrolls`");
}

#[test]
fn rows_are_not_lost_with_the_heading_that_selects_them() {
    let mut labels = numbered(60);
    labels[0] = "Today".to_owned();
    let args = [("text", "Row"), ("below", "Today")];
    play("read_list", &args, &labels, 0, 100).assert_fails("stopped matching");
}

#[test]
fn rows_are_not_lost_for_being_on_another_page_than_their_anchor() {
    let mut labels = numbered(60);
    labels[30] = "Today".to_owned();
    for row in [2, 29, 31, 58] {
        labels[row] = format!("Refund {row}");
    }
    for text in ["Row", "Refund"] {
        for relation in ["above", "below", "near"] {
            let args = [("text", text), (relation, "Today")];
            play("read_list", &args, &labels, 0, 100).assert_fails("rows may be missing");
        }
    }
    let read = |args: &[(&str, &str)]| play("read_list", args, &labels, 0, 100);
    let only = |label: &str| Answer::Finished(Some(vec![label].into()));
    assert_eq!(read(&[("text", "Refund"), ("above", "Row 5")]), only("Refund 2"));
    assert_eq!(
        read(&[("text", "Refund"), ("below", "Today"), ("above", "Row 32")]),
        only("Refund 31")
    );
}

#[test]
fn an_anchor_may_be_in_a_row_or_outside_the_list() {
    let node = |attributes: &str, top: i32, bottom: i32, inner: &str| {
        let (top, bottom) = (top.max(0), bottom.min(HEIGHT));
        let node =
            format!(r#"<node {attributes} bounds="[0,{top}][1000,{bottom}]">{inner}</node>"#);
        if top < bottom { node } else { String::new() }
    };
    let page = |offset: i32| {
        let rows = (0..60).map(|number| {
            let (top, name) = (number * ROW - offset, if number % 25 == 0 { "Ann" } else { "Bob" });
            let title =
                node(&format!(r#"text="{name}" resource-id="a:id/name""#), top, top + 60, "");
            let sum = format!(r#"text="Sum {number}" resource-id="a:id/sum""#);
            node("", top, top + ROW, &(title + &node(&sum, top + 60, top + ROW, "")))
        });
        let list = node(r#"scrollable="true""#, 0, HEIGHT, &rows.collect::<String>());
        scene(&(list + r#"<node text="Total" bounds="[0,2000][1000,2100]"/>"#))
    };
    let read = |args: &[(&str, &str)]| play_pages("read_list", args, 60, 0, 100, page);
    let sums = |step| (0..60).step_by(step).map(|number| format!("Sum {number}")).collect();
    for relation in ["below", "near", "within"] {
        assert_eq!(read(&[("text", "Sum"), (relation, "Ann")]), Answer::Finished(Some(sums(25))));
    }
    assert_eq!(read(&[("text", "Sum"), ("above", "Total")]), Answer::Finished(Some(sums(1))));
    read(&[("text", "Sum"), ("above", "Sum 40")]).assert_fails("rows may be missing");
}

#[test]
fn a_label_is_read_once_what_selects_it_has_come_into_view() {
    let labels = numbered(40);
    // The first page ends in "Row 15".
    let args = [("text", "Row 15"), ("above", "Row 16")];
    let read = play("read_list", &args, &labels, 0, 100);
    assert_eq!(read, Answer::Finished(Some(vec!["Row 15"].into())));
}

#[test]
fn a_list_that_does_not_scroll_is_read_as_it_stands() {
    let short = scene(&(row(0, r#"text="A""#) + &row(100, r#"text="A""#)));
    assert_eq!(
        show(&mut tool("read_list", &[]), &short),
        Answer::Finished(Some(vec!["A", "A"].into()))
    );
}

#[test]
fn a_search_ends_at_its_element_the_end_or_its_limit() {
    let search = |text, limit| {
        play("scroll_to_element", &[("text", text), ("max_scrolls", limit)], &numbered(40), 0, 100)
    };
    assert_eq!(search("Row 39", "8"), PASSED);
    search("Row 99", "8").assert_waits("the end of the list");
    search("Row 39", "1").assert_fails("`max_scrolls` (1)");
}

#[test]
fn the_way_back_to_a_partial_match_does_not_pull_under_a_clock() {
    let mut labels = numbered(30);
    labels[0] = "Ann Lee".to_owned();
    let mut search = tool("scroll_to_element", &[("text", "Ann")]);
    let mut offset = 0;
    for look in 0.. {
        let clock = row(HEIGHT, &format!(r#"text="Updated {look} times""#));
        match show(&mut search, &scene(&(list(&labels, offset) + &clock))) {
            Answer::Prepare(Action::Swipe { from, to, .. }) => {
                offset += from.y - to.y;
                assert!(offset > -168, "it was pulled {offset} px past its top");
                offset = offset.clamp(0, 30 * ROW - HEIGHT);
            }
            answer => return assert_eq!((answer, offset < ROW), (PASSED, true)),
        }
    }
}
