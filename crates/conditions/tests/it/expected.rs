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

fn screen(nodes: &str) -> Scene {
    let window = format!(r#"<node bounds="[0,0][1080,2400]">{nodes}</node>"#);
    Scene::from_dump(&format!("<hierarchy>{window}</hierarchy>")).unwrap()
}

fn absences(text: &str) -> [Value; 2] {
    [json!({ "screen_text_lacks": [text] }), json!({ "element_absent": [{ "text": text }] })]
}

#[test]
fn an_absence_holds_unless_the_thing_is_in_view() {
    let covered = screen(
        r#"<node text="Loading" bounds="[0,2200][1080,2300]"/>
           <node text="No network" clickable="true" bounds="[0,2100][1080,2400]"/>"#,
    );
    assert!(!covered.contains_text("Loading"));
    let scrolled_away = screen(
        r#"<node text="Bills" bounds="[0,0][1080,100]"/>
           <node text="Loading" bounds="[0,2500][1080,2600]"/>"#,
    );
    for expected in absences("Loading") {
        assert_eq!(check(expected.clone(), &bill()), Verdict::default());
        assert!(check(expected.clone(), &scrolled_away).holds());
        assert!(!check(expected, &covered).holds());
    }
    assert_eq!(
        absences("pay now").map(|expected| check(expected, &bill()).unmet),
        [
            [r#"the text "pay now" is on the screen, in element "Pay now" #pay at 0,200,1080,300"#],
            [r#"element "Pay now" #pay at 0,200,1080,300 is on the screen"#],
        ]
    );
}

#[test]
fn nothing_is_absent_from_a_screen_that_does_not_show_the_app() {
    let crash = r#"<node text="Close" resource-id="android:id/aerr_close" bounds="[0,0][9,9]"/>"#;
    for (scene, why) in [
        (Scene::new([]), "the screen shows no label at all"),
        (
            screen(r#"<node class="ProgressBar" bounds="[0,0][9,9]"/>"#),
            "the screen shows no label at all",
        ),
        (screen(crash), "the app has stopped"),
    ] {
        for expected in absences("Error") {
            let unmet = format!("{why}, so nothing can be said to be absent");
            assert_eq!(check(expected, &scene).unmet, [unmet]);
        }
    }
}

#[test]
fn a_selector_that_makes_no_sense_is_not_absent() {
    assert!(!check(json!({"element_absent": [{"text": "Total", "index": "x"}]}), &bill()).holds());
}

#[test]
fn only_something_missing_is_evidence_that_an_action_has_yet_to_happen() {
    let evidence = |shown: &str, absent: &str| {
        let expected = json!({ "screen_text_contains": [shown], "screen_text_lacks": [absent] });
        check(expected, &bill()).as_evidence()
    };
    assert_eq!(evidence("Receipt", "Pay now"), Some(false));
    assert_eq!(evidence("Total", "Pay now"), None);
    assert_eq!(evidence("Total", "Error"), Some(true));
}

#[test]
fn what_cannot_be_decided_is_no_evidence() {
    let switches = Scene::from_dump(
        r#"<hierarchy><node clickable="true" bounds="[0,0][1080,200]">
             <node text="Alerts" bounds="[0,0][500,200]"/>
             <node checkable="true" checked="true" bounds="[600,0][800,200]"/>
             <node checkable="true" bounds="[850,0][1050,200]"/>
           </node></hierarchy>"#,
    )
    .unwrap();
    for mut expected in [
        json!({ "element_present": [{ "text": "Alerts", "checked": "true" }] }),
        json!({ "element_present": [{ "text": "Alerts", "index": "x" }] }),
        json!({ "package_name": "org.example.bills" }),
        json!({ "foreground_app": "Invoices" }),
    ] {
        let verdict = check(expected.clone(), &switches);
        assert_eq!((verdict.holds(), verdict.as_evidence()), (false, None), "{expected}");
        expected["screen_text_contains"] = json!(["Receipt"]);
        assert_eq!(check(expected, &switches).as_evidence(), Some(false));
    }
}
