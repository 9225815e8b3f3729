//! Gestures at given points, and swiping until something shows.

use std::time::Duration;

use tapline_device::{Action, Point};
use tapline_tools::{Tool, ToolCall};

use crate::scenes::*;

fn swipe(from: (i32, i32), to: (i32, i32), millis: u64) -> Action {
    let (from, to) = (Point::new(from.0, from.1), Point::new(to.0, to.1));
    Action::Swipe { from, to, duration: Duration::from_millis(millis) }
}

#[test]
fn a_point_in_an_element_must_be_inside_it_and_free() {
    let cover = r#"<node text="Ad" clickable="true" bounds="[800,300][1000,400]"/>"#;
    let screen = scene(&(row(300, r#"text="Terms""#) + cover));
    let tap = |point| show(&mut tool("tap", &[("text", "Terms"), ("point", point)]), &screen);

    assert_eq!(tap("10%,100%"), Answer::Act(Action::Tap(Point::new(100, 399))));
    assert_eq!(tap("5,7"), Answer::Act(Action::Tap(Point::new(5, 307))));
    tap("90%,50%").assert_waits("is covered by");
    tap("5,100").assert_waits("is outside");
}

#[test]
fn a_point_on_the_display_can_be_held() {
    let mut hold = tool("tap_point", &[("point", "50%,100%"), ("hold_ms", "3000")]);
    let held = Action::LongPress(Point::new(500, 1999), Duration::from_secs(3));
    assert_eq!(show(&mut hold, &scene("")), Answer::Act(held));
    show(&mut tool("tap_point", &[("point", "1000,5")]), &scene("")).assert_fails("outside");
}

#[test]
fn a_swipe_goes_from_its_start_to_its_end_or_towards_an_edge() {
    let screen = scene(&row(1_900, r#"text="Handle""#));
    let answer = |args: &[(&str, &str)]| show(&mut tool("swipe", args), &screen);

    let slow = [("start", "50%,50%"), ("end", "10,20"), ("duration_ms", "9000")];
    assert_eq!(answer(&slow), Answer::Act(swipe((500, 1000), (10, 20), 9000)));
    let from_handle = |way| [("target_text", "Handle"), ("start", "20%,50%"), ("direction", way)];
    assert_eq!(answer(&from_handle("up")), Answer::Act(swipe((200, 1950), (200, 200), 300)));
    answer(&from_handle("down")).assert_fails("too near the edge");
    let clamped = [("direction", "up"), ("duration_ms", "9000")];
    assert_eq!(answer(&clamped), Answer::Act(swipe((500, 1800), (500, 200), 5000)));
}

#[test]
fn no_swipe_lands_on_the_keyboard() {
    let screen = with_keyboard(scene(""));
    for mut swiping in [
        tool("swipe", &[("start", "50%,90%"), ("direction", "up")]),
        tool("swipe", &[("direction", "up")]),
        tool("swipe_until_visible", &[("text", "Absent"), ("direction", "down")]),
    ] {
        assert_eq!(show(&mut swiping, &screen), Answer::Prepare(Action::CloseKeyboard));
        show(&mut swiping, &screen).assert_waits("keyboard");
    }
}

#[test]
fn centering_takes_at_most_five_swipes() {
    let seeking =
        || tool("swipe_until_visible", &[("text", "Row"), ("direction", "up"), ("center", "true")]);
    let row_at = |top| scene(&row(top, r#"text="Row""#));
    assert_eq!(show(&mut seeking(), &row_at(1_300)), PASSED);

    let mut seeking = seeking();
    for top in 1_800..1_805 {
        assert_eq!(
            show(&mut seeking, &row_at(top)),
            Answer::Prepare(swipe((500, 1000), (500, 200), 601))
        );
    }
    assert_eq!(show(&mut seeking, &row_at(1_800)), PASSED);
}

#[test]
fn arguments_that_contradict_each_other_are_refused() {
    for (name, args, words) in [
        ("tap_point", &[("point", "1,1"), ("x", "1")][..], "not both"),
        ("tap_point", &[("x", "1")], "needs `x` and `y`"),
        ("tap_point", &[("point", "50%,120%")], "whole percents"),
        ("tap_point", &[("point", "1,1"), ("hold_ms", "9"), ("count", "2")], "not both"),
        ("swipe", &[("start", "1,1")], "`end` or `direction`"),
        ("swipe", &[("end", "1,1"), ("direction", "up")], "`start` beside"),
        ("launch_app", &[("package", "a.b"), ("extras", r#"{"ids":[1]}"#)], "`ids`"),
        ("set_location", &[("latitude", "NaN"), ("longitude", "0")], "from -90 to 90"),
        ("stop_recording", &[("path", "notes.txt")], "`.mp4`"),
        ("add_media", &[("path", "notes.txt")], "must end in one of"),
        ("push_file", &[("path", "a"), ("phone_path", "-r")], "must start with `/`"),
        ("set_permissions", &[("package", "a.b"), ("grant", "CAMERA; id")], "names no permission"),
        ("set_permissions", &[("package", "a.b"), ("grant", "all"), ("revoke", "ALL")], "both"),
    ] {
        let error = Tool::new(&ToolCall::new(name, args.to_vec())).err().unwrap().to_string();
        assert!(error.contains(words), "{name}: {error}");
    }
}
