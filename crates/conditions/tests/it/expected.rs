use serde_json::{Value, json};
use tapline_conditions::{Verdict, check_expected};
use tapline_device::{App, Foreground, Keyboard, Scene};

use crate::bill;

fn check(expected: Value, scene: &Scene) -> Verdict {
    let apps = [App::new("org.example.bills").labelled("My Invoices")];
    check_expected(&serde_json::from_value(expected).unwrap(), scene, &apps)
}

fn titled() -> Scene {
    let mut foreground = Foreground::new("org.example.bills");
    foreground.window_title = Some("March bill".into());
    bill().with_foreground(foreground).with_keyboard(Keyboard::Shown(None))
}

#[test]
fn every_predicate_can_hold() {
    let expected = json!({
        "package_name": "org.example.BILLS", "foreground_app": "invoices", "window_title": "march",
        "screen_text_contains": ["total", "pay now"], "keyboard_visible": true,
        "element_present": [{"view_id": "pay", "content_description": "Pay now", "match": "exact"}],
    });
    assert_eq!(check(expected, &titled()), Verdict::default());
}

#[test]
fn every_unmet_predicate_says_what_was_sought_and_what_is_there() {
    let expected = json!({
        "package_name": "org.example.mail", "foreground_app": "Mail", "window_title": "April",
        "screen_text_contains": ["Total", "a\"b\\c\n"], "keyboard_visible": false,
        "element_present": [{"view_id": "pay", "text": "Total"}],
    });
    let verdict = check(expected, &titled());
    assert!(!verdict.holds());
    assert_eq!(verdict.sought, "a\"b\\c\n");
    assert_eq!(
        verdict.unmet,
        [
            "org.example.bills is in front, not org.example.mail",
            "\"My Invoices\" (org.example.bills) is in front, not \"Mail\"",
            "the window title is \"March bill\", not \"April\"",
            "the text \"a\"b\\c\n\" is not on the screen",
            "no element has text \"Total\", view_id \"pay\"",
            "the keyboard is up, not down",
        ]
    );
}

#[test]
fn what_cannot_be_checked_is_noted() {
    let verdict = check(json!({"window_title": "April", "screen_text_contains": [" "]}), &bill());
    assert!(verdict.holds());
    assert_eq!(
        verdict.notes,
        [
            "the window title is unobtainable, so \"April\" was not checked",
            "an expected text is blank, so it was not checked",
        ]
    );
}

#[test]
fn a_selector_that_makes_no_sense_is_unmet() {
    let verdict = check(json!({"element_present": [{"text": "Total", "index": "x"}]}), &bill());
    assert_eq!(verdict.unmet, ["`index` must be a count from 0, not \"x\""]);
}

#[test]
fn an_app_with_no_known_label_goes_by_its_package() {
    let expected = serde_json::from_value(json!({"foreground_app": "Bills"})).unwrap();
    assert!(check_expected(&expected, &bill(), &[]).holds());
}
