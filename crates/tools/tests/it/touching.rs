//! Where a finger goes, and when it does not.

use std::time::Duration;

use tapline_device::{Action, Point};
use tapline_tools::{Tool, ToolCall, Variables, View};

use crate::scenes::*;

fn tap_at(x: i32, y: i32) -> Answer {
    Answer::Act(Action::Tap(Point::new(x, y)))
}

#[test]
fn a_tap_goes_to_the_label_and_not_the_middle_of_its_row() {
    let row = scene(
        r#"<node clickable="true" bounds="[0,0][1000,200]"><node text="Go" bounds="[0,0][200,100]"/></node>"#,
    );
    assert_eq!(show(&mut tool("tap", &[("text", "go")]), &row), tap_at(100, 50));
}

#[test]
fn an_unfit_target_is_waited_for() {
    let go = |top| row(top, r#"text="Go""#);
    for (nodes, why) in [
        (String::new(), "no element has"),
        (go(0) + &go(100), "2 elements have"),
        (row(0, r#"text="Go" enabled="false""#), "is disabled"),
        (go(0) + &row(0, r#"text="Scrim""#), "is covered by"),
        (r#"<node text="Go" clickable="true" bounds="[9,9][0,0]"/>"#.into(), "no area"),
    ] {
        show(&mut tool("tap", &[("text", "Go")]), &scene(&nodes)).assert_waits(why);
    }
}

#[test]
fn the_keyboard_is_closed_once_and_only_if_it_is_in_the_way() {
    let page = with_keyboard(scene(&(row(0, r#"text="High""#) + &row(1_500, r#"text="Low""#))));
    assert_eq!(show(&mut tool("tap", &[("text", "High")]), &page), tap_at(500, 50));

    let mut low = tool("tap", &[("text", "Low")]);
    assert_eq!(show(&mut low, &page), Answer::Prepare(Action::CloseKeyboard));
    show(&mut low, &page).assert_waits("under the keyboard");

    // It may be a suggestion that is still to come.
    let mut absent = tool("tap", &[("text", "Absent")]);
    show(&mut absent, &page).assert_waits("no element");
    let later = View::new().scene(&page).waited(Duration::from_secs(1));
    assert_eq!(ask(&mut absent, later), Answer::Prepare(Action::CloseKeyboard));
}

#[test]
fn a_gesture_must_change_the_screen() {
    let (before, after) = (scene(&row(0, r#"text="Go""#)), scene(&row(0, r#"text="Gone""#)));
    for name in ["tap", "long_press", "double_tap"] {
        assert_eq!(check(tool(name, &[("text", "Go")]), &before, &after), PASSED);
        check(tool(name, &[("text", "Go")]), &before, &before).assert_waits("did not change");
    }
}

#[test]
fn points_off_the_screen_are_refused() {
    let far = "2147483647";
    show(&mut tool("tap_point", &[("x", far), ("y", "5")]), &scene("")).assert_fails("outside");
    for name in ["swipe", "drag_and_drop"] {
        let points = [("start_x", "5"), ("start_y", "5"), ("end_x", "5"), ("end_y", far)];
        show(&mut tool(name, &points), &scene("")).assert_fails("outside");
    }
}

#[test]
fn a_switch_is_tapped_itself_and_only_if_it_is_wrong() {
    let split_row = |checked: bool| {
        scene(&format!(
            r#"<node clickable="true" bounds="[0,0][1000,100]"><node text="Wi-Fi" bounds="[0,0][200,100]"/>
               <node checkable="true" clickable="true" checked="{checked}" bounds="[800,0][1000,100]"/></node>"#
        ))
    };
    let (off, on) = (split_row(false), split_row(true));
    let switch_on = || tool("set_checked", &[("text", "Wi-Fi"), ("value", "true")]);

    assert_eq!(show(&mut switch_on(), &off), tap_at(900, 50));
    assert_eq!(show(&mut switch_on(), &on), PASSED);
    assert_eq!(check(switch_on(), &off, &on), PASSED);
    check(switch_on(), &off, &off).assert_waits("is still off");
}

#[test]
fn a_switch_that_is_chosen_by_its_state_is_read_back_and_never_redone() {
    let switch =
        |top, on: bool| row(top, &format!(r#"text="Sync" checkable="true" checked="{on}""#));
    let with_second = |on| scene(&(switch(0, true) + &switch(100, on)));
    let (off, on) = (with_second(false), with_second(true));
    let args = [("text", "Sync"), ("checked", "false"), ("index", "0"), ("value", "true")];
    let switch_on = || tool("set_checked", &args);

    assert_eq!(check(switch_on(), &off, &on), PASSED);
    check(switch_on(), &off, &off).assert_waits("is still off");
    assert!(!switch_on().only_sets_state());
}

#[test]
fn only_what_is_harmless_twice_counts_as_setting_a_state() {
    for (name, args, expected) in [
        ("set_checked", &[("text", "a"), ("value", "true")][..], true),
        ("open_app", &[("target", "a")], true),
        ("clear_text", &[], true),
        ("tap", &[("text", "a")], false),
        ("type_text", &[("text", "1234")], false),
        ("open_link", &[("url", "a://b")], false),
        ("shell", &[("command", "id")], false),
        ("press_back", &[], false),
    ] {
        assert_eq!(tool(name, args).only_sets_state(), expected, "{name}");
    }
}

#[test]
fn a_partial_match_is_touched_on_its_words_even_if_they_wrap() {
    use tapline_device::{Point, Rect};
    use tapline_tools::{Stall, View, Words};

    let consent = scene(&row(0, r#"text="I accept the Terms of use""#));
    let view = View::new().scene(&consent);
    let mut tap = tool("tap", &[("text", "terms of use")]);
    assert_eq!(tap.next(&view.words(Words::OnRequest)), Err(Stall::NeedsWords(1, 13..25)));

    let boxes =
        [Rect::new(900, 0, 950, 50), Rect::new(0, 50, 60, 100), Rect::new(60, 50, 120, 100)];
    let on_words = ask(&mut tap, view.words(Words::Located(&boxes)));
    assert_eq!(on_words, Answer::Act(Action::Tap(Point::new(60, 75))));
}

#[test]
fn a_box_is_not_ticked_for_words_in_its_label_that_cannot_be_located() {
    use tapline_tools::Words;

    let consent = scene(&row(0, r#"text="I accept the Terms of use" checkable="true""#));
    let view = View::new().scene(&consent).words(Words::Located(&[]));
    ask(&mut tool("tap", &[("text", "Terms of use")]), view).assert_waits("`set_checked`");
    for text in ["I accept", "I accept the Terms of use"] {
        assert!(matches!(ask(&mut tool("tap", &[("text", text)]), view), Answer::Act(_)), "{text}");
    }
}

#[test]
fn a_label_that_negates_the_words_is_not_touched() {
    let labelled = |label: &str| scene(&row(0, &format!(r#"text="{label}""#)));
    for (text, label) in [
        ("Allow", "Don’t allow"),
        ("Save", "Do not save"),
        ("Ask again", "Never ask again"),
        ("Refundable", "Non-refundable"),
        ("允许", "不允许"),
    ] {
        show(&mut tool("tap", &[("text", text)]), &labelled(label)).assert_waits(label);
    }
    for (args, label) in [
        (&[("text", "Allow")][..], "Always allow"),
        (&[("text", "Don't allow")], "Don’t allow this"),
        (&[("text", "Thanks")], "No, thanks"),
        (&[("text", "42")], "Invoice no 42"),
        (&[("text", "Allow"), ("match", "contains")], "Don’t allow"),
    ] {
        let answer = show(&mut tool("tap", args), &labelled(label));
        assert!(matches!(answer, Answer::Act(_)), "{label}");
    }
}

#[test]
fn only_the_apps_own_toast_is_a_taps_effect() {
    let before = scene(&row(0, r#"text="Copy""#));
    let with_toast_of = |package: &str| {
        let mut toast = tapline_device::Node::default();
        toast.package = package.to_owned();
        before.clone().with_toasts(vec![toast])
    };
    let tap = || tool("tap", &[("text", "Copy")]);
    assert_eq!(check(tap(), &before, &with_toast_of("org.example.app")), PASSED);
    check(tap(), &before, &with_toast_of("org.example.mail")).assert_waits("did not change");
}

#[test]
fn another_drivers_look_is_no_effect() {
    let before = scene(&row(0, r#"text="Send at 9:41""#));
    let after = before.clone().unsettled();
    check(tool("tap", &[("text", "Send")]), &before, &after).assert_fails("another driver");
}

#[test]
fn a_value_in_a_nested_selector_is_not_the_start_of_another_name() {
    let card_of = |payee: &str| {
        let parts = row(0, &format!(r#"text="{payee}""#)) + &row(100, r#"text="Pay""#);
        scene(&format!(r#"<node resource-id="card" bounds="[0,0][1000,200]">{parts}</node>"#))
    };
    let card = r#"{"view_id": "card", "has_descendants": [{"text": "{payee}"}]}"#;
    let call = ToolCall::new("tap", [("text", "Pay"), ("child_of", card)]);
    let call = call.filled(&Variables::from([("payee".into(), "Ann".into())])).unwrap();
    let pay = |payee| show(&mut Tool::new(&call).unwrap(), &card_of(payee));

    assert_eq!(pay("Ann Lee"), tap_at(500, 150));
    pay("Annette").assert_waits("no element has");
}

#[test]
fn a_key_that_may_click_is_aimed_at_the_focused_button() {
    let page = scene(&row(0, r#"text="Pay" focused="true""#));
    for (key, is_aimed) in [("enter", true), ("160", true), ("tab", false)] {
        let next = tool("press_key", &[("key", key)]).next(&View::new().scene(&page));
        assert_eq!(next.unwrap().target().is_some(), is_aimed, "{key}");
    }
}
