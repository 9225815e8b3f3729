use tapline_device::{Scene, Suggester};

use crate::{by_id, screen};

fn order() -> Scene {
    screen(
        r#"<node class="Text" text="Tea" bounds="0,0,300,100"/>
           <node class="Button" text="Remove" clickable="true" bounds="900,0,1080,100"/>
           <node class="Text" text="Milk" bounds="0,100,300,200"/>
           <node class="Button" text="Remove" clickable="true" bounds="900,100,1080,200"/>
           <node class="Icon" text="&#xE872;" content-desc="Share" bounds="0,200,100,300"/>
           <node class="EditText" text="Oslo" hint="Town" bounds="0,300,500,400"/>
           <node class="Text" text="No. 4711" resource-id="receipt" bounds="0,400,500,500"/>
           <node class="Star" bounds="600,900,700,1000"/><node class="Star" bounds="700,900,800,1000"/>
           <node/>"#,
    )
}

#[test]
fn the_most_lasting_unique_selector_is_suggested() {
    let scene = order();
    let suggester = Suggester::new(&scene);
    for (node_id, suggestion) in [
        ("0.0", r#"text "Tea", match "exact""#),
        ("0.3", r#"text "Remove", match "exact", right_of "Milk""#),
        ("0.4", r#"content_description "Share", match "exact""#),
        ("0.5", r#"text "Town", match "exact""#),
        ("0.8", r#"class_name "Star", index "1""#),
        ("0.9", r#"node_id "0.9""#),
    ] {
        assert_eq!(suggester.selector_for(scene.element(node_id).unwrap()).to_string(), suggestion);
    }
}

#[test]
fn a_label_that_varies_or_is_sensitive_is_not_quoted() {
    let scene = order();
    let receipt = by_id(&scene, "receipt");
    let for_reading = Suggester::new(&scene).selector_for_any_label(receipt);
    assert_eq!(for_reading.to_string(), r#"view_id "receipt""#);

    let discreet = Suggester::new(&scene).quoting_only(|label| label != "Milk");
    for element in scene.elements() {
        assert!(!discreet.selector_for(element).to_string().contains("Milk"));
    }
}
