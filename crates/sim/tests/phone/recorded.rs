//! Playing dumps along a map.

use std::fs;

use serde_json::{Value, json};
use tapline_device::{Action, Key, SettingsPanel};
use tapline_sim::RecordedPhone;
use tempfile::TempDir;

use crate::user::User;

fn folder(map: Option<Value>) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for name in ["first", "second"] {
        let dump = format!(
            r#"<hierarchy><node package="app.{name}" bounds="[0,0][100,200]">
                 <node clickable="true" bounds="[0,0][100,50]">
                   <node text="On {name}" bounds="[0,0][50,50]"/>
                   <node text="Gear" clickable="true" bounds="[50,0][100,50]"/>
               </node></node></hierarchy>"#
        );
        fs::write(dir.path().join(name).with_extension("xml"), dump).unwrap();
    }
    if let Some(map) = map {
        fs::write(dir.path().join("map.json"), map.to_string()).unwrap();
    }
    dir
}

fn map(tap: Value) -> Option<Value> {
    Some(json!({
        "start": "a",
        "panels": { "wifi": "b" },
        "screens": {
            "a": { "file": "first.xml", "taps": [tap] },
            "b": { "file": "second.xml", "title": "Second", "back": "a" }
        }
    }))
}

#[tokio::test]
async fn taps_keys_and_intents_follow_the_map() {
    let dir = folder(map(json!({ "text": "On first", "to": "b" })));
    let open = || {
        let phone = RecordedPhone::open("recorded", dir.path()).unwrap();
        phone.with_state_file(dir.path().join("position.json")).unwrap()
    };
    let mut user = User::of(open()).await;
    user.tap("Gear").await;
    user.tap("On first").await;
    assert_eq!(user.look().await.foreground().window_title.as_deref(), Some("Second"));
    user.act(Action::PressKey(Key::BACK)).await;
    assert!(user.sees("On first").await);
    user.act(Action::OpenSettings { panel: SettingsPanel::Wifi, package: None }).await;
    assert_eq!(open().screen_name().unwrap(), "b");
}

#[test]
fn a_single_dump_needs_no_map() {
    let dir = folder(None);
    fs::remove_file(dir.path().join("first.xml")).unwrap();
    for path in [dir.path().to_owned(), dir.path().join("second.xml")] {
        assert_eq!(RecordedPhone::open("recorded", path).unwrap().screen_name().unwrap(), "second");
    }
}

#[test]
fn mistakes_are_named_on_opening() {
    for (map, complaint) in [
        (None, "2 dumps and no map.json"),
        (map(json!({ "text": "On first", "to": "c" })), "no screen named \"c\""),
        (map(json!({ "txet": "On first", "to": "b" })), "`txet` is no key"),
        (map(json!({ "text": "Absent", "to": "b" })), "Absent"),
    ] {
        let error = RecordedPhone::open("recorded", folder(map).path()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
