use tapline_device::{App, Foreground, Key, Keyboard, Obstacle, Scene};

use crate::{by_id, screen};

#[test]
fn node_ids_count_invisible_siblings_and_stay_unique() {
    let scene = screen(r#"<node index="2"><node/></node><node index="2"/><node index="7"/>"#);
    let ids: Vec<_> = scene.elements().map(|element| element.node_id()).collect();
    assert_eq!(ids, ["0", "0.2", "0.2.0", "0.3", "0.7"]);
    for absent in ["", "1", "0.0", "0.2.", "0.x", "0.-1"] {
        assert_eq!(scene.element(absent), None, "{absent}");
    }
}

#[test]
fn a_field_that_shows_its_hint_is_empty() {
    let scene = screen(
        r#"<node resource-id="empty" class="a.EditText" text="City" hint="City"/>
           <node resource-id="filled" class="a.EditText" text="Oslo" hint="City"/>"#,
    );
    assert_eq!(["empty", "filled"].map(|id| by_id(&scene, id).node().value()), ["", "Oslo"]);
}

#[test]
fn system_screens_are_obstacles_by_id_not_by_wording() {
    let with_ids = |ids: &[&str]| {
        screen(&ids.iter().map(|id| format!(r#"<node resource-id="{id}"/>"#)).collect::<String>())
    };
    let (close, wait) = ("android:id/aerr_close", "android:id/aerr_wait");
    assert_eq!(with_ids(&[close]).obstacle(), Some(Obstacle::AppCrashed));
    assert_eq!(with_ids(&[close, wait]).obstacle(), Some(Obstacle::NotResponding));
    for (package, id, obstacle) in [
        (
            "com.android.systemui",
            "com.android.systemui:id/keyguard_bottom_area",
            Some(Obstacle::Locked),
        ),
        ("com.android.systemui", "com.maker.clock:id/keyguard_status_view", Some(Obstacle::Locked)),
        ("org.themes", "org.themes:id/keyguard_status_view", None),
    ] {
        let scene = screen(&format!(r#"<node package="{package}" resource-id="{id}"/>"#));
        assert_eq!(scene.obstacle(), obstacle, "{id}");
    }
    assert_eq!(screen(r#"<node text="Notes isn't responding"/>"#).obstacle(), None);
}

#[test]
fn it_is_described_by_its_labels_and_notable_elements() {
    let scene = screen(
        r#"<node class="a.Row" clickable="true" bounds="[0,0][9,9]">
             <node><node class="a.Text" text="Send&#10;now" resource-id="p:id/send"/></node>
           </node>
           <node class="a.Icon" content-desc="Settings" enabled="false"/>"#,
    );
    assert_eq!(scene.labels(), ["Send now", "Settings"]);
    assert_eq!(scene.labels_nearest("setings", 1), ["Settings"]);
    assert_eq!(
        scene.outline(),
        "Row at 0,0,9,9 clickable\n  Text \"Send now\" #send at 0,0,0,0\n\
         Icon \"Settings\" at 0,0,0,0 disabled\n"
    );
}

#[test]
fn it_round_trips_through_serde() {
    let scene = screen(r#"<node clickable="true" enabled="false"><node text="a" hint=""/></node>"#)
        .with_foreground(Foreground::new("org.example"))
        .with_keyboard(Keyboard::Shown(None))
        .with_display(1080, 2400)
        .unsettled();
    let stored = serde_json::to_string(&scene).unwrap();
    assert_eq!(serde_json::from_str::<Scene>(&stored).unwrap(), scene);
}

#[test]
fn an_app_answers_to_its_label_or_else_its_package() {
    let notes = App::new("org.example.quicknotes");
    assert!(
        notes.answers_to("Quick Notes")
            && !notes.answers_to("Quick Memo")
            && !notes.answers_to("!")
    );
    let memo = notes.labelled("Memo Pad");
    assert!(memo.answers_to("memo") && !memo.answers_to("Quick Notes"));
}

#[test]
fn a_key_is_a_known_name_or_a_code() {
    for name in ["enter", " KEYCODE_ENTER", "66"] {
        assert_eq!(Key::parse(name), Some(Key::ENTER));
    }
    for unknown in ["entr", "0", "9999", "KEYCODE_5"] {
        assert_eq!(Key::parse(unknown), None, "{unknown}");
    }
}
