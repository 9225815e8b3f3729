//! Layouts as real apps and phone makers build them.

use tapline_device::{App, Role, Scene, Selector};

fn scene(nodes: &str) -> Scene {
    Scene::from_dump(&format!(
        r#"<hierarchy><node bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#
    ))
    .unwrap()
}

fn by(key: &str, value: &str) -> Selector {
    Selector::from_fields("", [(key, value)]).unwrap()
}

#[test]
fn the_cells_of_a_row_are_one_target_but_several_texts() {
    let cell =
        |text| format!(r#"<node resource-id="a:id/amount" text="{text}" bounds="[0,0][90,90]"/>"#);
    let row = scene(&format!(
        r#"<node clickable="true" bounds="[0,0][1080,90]">{}</node>"#,
        ["9.99", "5.00", "9.99"].map(cell).concat()
    ));
    let amount = by("view_id", "amount");
    assert!(amount.resolve(&row).is_ok());
    assert!(amount.resolve_as(&row, Role::Text).unwrap_err().to_string().starts_with("2 elements"));
    assert_eq!(amount.find_every(&row).unwrap().len(), 3);
}

#[test]
fn neither_a_wrapper_nor_a_disabled_twin_makes_a_match_ambiguous() {
    let page = scene(
        r#"<node bounds="[0,0][1080,900]"><node scrollable="true" bounds="[0,0][1080,900]"/></node>
           <node text="Next" clickable="true" enabled="false" bounds="[0,900][500,999]"/>
           <node text="Next" clickable="true" bounds="[500,900][999,999]"/>"#,
    );
    assert!(by("bounds", "0,0,1080,900").resolve(&page).unwrap().element.scrollable);
    assert!(Selector::text("Next").resolve(&page).unwrap().element.enabled);
}

#[test]
fn a_switch_belongs_to_its_own_line_of_a_card_even_if_it_is_not_checkable() {
    let card = scene(
        r#"<node clickable="true" bounds="[0,0][1080,500]">
             <node text="Wi-Fi" bounds="[0,0][500,100]"/><node text="Bluetooth" bounds="[0,300][500,400]"/>
             <node class="android.widget.Switch" checked="true" bounds="[900,300][1050,400]"/></node>"#,
    );
    let switches = |label| Selector::text(label).resolve(&card).unwrap().element.switches().len();
    assert_eq!((switches("Wi-Fi"), switches("Bluetooth")), (0, 1));
}

#[test]
fn an_unlabelled_app_answers_to_its_own_name_and_not_to_its_makers() {
    assert!(App::new("com.android.settings").answers_to("Sett"));
    assert!(App::new("com.google.android.apps.maps").answers_to("Google Maps"));
    assert!(!App::new("com.google.android.apps.nexuslauncher").answers_to("Google"));
}
