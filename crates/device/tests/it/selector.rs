use tapline_device::{ResolveError, Role, Scene, Selector};

use crate::{screen, selector};

fn found_as(scene: &Scene, fields: &str, role: Role) -> Result<String, ResolveError> {
    selector(fields).resolve_as(scene, role).map(|found| found.element.short_view_id().to_owned())
}

fn found(scene: &Scene, fields: &str) -> Result<String, ResolveError> {
    found_as(scene, fields, Role::Any)
}

fn form() -> Scene {
    screen(
        r#"<node resource-id="title" text="Save" bounds="0,0,500,100"/>
           <node resource-id="p:id/save" class="a.widget.Button" text="SAVE" clickable="true" bounds="0,100,500,200"/>
           <node resource-id="draft" text="Save as draft" clickable="true" enabled="false" bounds="0,200,500,300"/>
           <node resource-id="help" content-desc="Help" clickable="true" bounds="0,300,500,400"/>
           <node resource-id="caption" text="Town" bounds="0,400,500,500"/>
           <node resource-id="town" class="a.EditText" text="Oslo" hint="Where you live" bounds="0,500,500,600"/>
           <node resource-id="list" scrollable="true" bounds="0,600,500,900">
             <node resource-id="order" text="Order 42" bounds="0,600,500,700"/>
           </node>"#,
    )
}

/// Three rows, each with a name on the left and a "Remove" button on the right.
fn basket() -> Scene {
    let row = |(line, name): (usize, &str)| {
        let (top, bottom) = (line * 100, line * 100 + 100);
        format!(
            r#"<node resource-id="{name}" class="Text" text="{name}" bounds="0,{top},300,{bottom}"/>
               <node resource-id="x{name}" text="Remove" clickable="true" bounds="900,{top},1080,{bottom}"/>"#
        )
    };
    screen(&["Tea", "Milk", "Jam"].into_iter().enumerate().map(row).collect::<String>())
}

#[test]
fn each_field_names_its_element() {
    let form = form();
    for (fields, id) in [
        ("text=save", "save"),
        ("text=help", "help"),
        ("text=where you live", "town"),
        ("text=Save; enabled=false", "draft"),
        ("text=draft save; match=semantic", "draft"),
        (r"text=^order \d+$; match=regex", "order"),
        ("content_description=hel", "help"),
        ("view_id=save", "save"),
        ("view_id=p:id/save", "save"),
        ("view_id=#save", "save"),
        ("view_id=@id/save", "save"),
        ("view_id=id/save", "save"),
        ("class_name=widget.button", "save"),
        ("node_id=0.6.0", "order"),
        ("bounds=[0,400][500,500]", "caption"),
    ] {
        assert_eq!(found(&form, fields).as_deref(), Ok(id), "{fields}");
    }
}

#[test]
fn all_fields_must_hold_of_one_element() {
    let form = form();
    for fields in [
        "text=Save; view_id=help",
        "text=draft; match=exact",
        "text=draft save",
        "content_description=Save",
        "view_id=other:id/save",
        "class_name=utton",
        "node_id=0.0; text=Town",
    ] {
        assert!(matches!(found(&form, fields), Err(ResolveError::NotFound(_))), "{fields}");
    }
}

#[test]
fn an_exact_plain_label_beats_a_partial_button_and_a_partial_match_says_so() {
    let scene = screen(
        r#"<node text="Don’t allow" clickable="true" bounds="0,0,9,9"/>
           <node text="Allow" bounds="0,10,9,19"/>"#,
    );
    let best =
        |text| Selector::text(text).resolve(&scene).map(|f| (f.element.position(), f.partial));
    assert_eq!([best("allow"), best("don't")], [Ok((2, false)), Ok((1, true))]);
}

#[test]
fn a_tie_is_refused_with_the_ways_to_break_it() {
    let basket = basket();
    let error = found(&basket, "text=Remove").unwrap_err().to_string();
    assert!(error.starts_with("3 elements have text \"Remove\": index 0 is "), "{error}");
    assert!(error.contains("index 2 is element \"Remove\" #xJam"), "{error}");
    assert_eq!(found(&basket, "text=Remove; index=2").unwrap(), "xJam");
    assert!(matches!(found(&basket, "text=Remove; index=3"), Err(ResolveError::NotFound(_))));
}

#[test]
fn equal_labels_in_one_control_are_one_target_unless_it_is_the_whole_page() {
    let twice_in = |bounds| {
        screen(&format!(
            r#"<node clickable="true" bounds="{bounds}">
                 <node content-desc="Mail" bounds="0,0,99,99"/><node text="Mail" bounds="0,99,99,150"/>
               </node>"#
        ))
    };
    assert!(found(&twice_in("0,0,200,200"), "text=Mail").is_ok());
    let on_a_page = found(&twice_in("0,0,1080,2400"), "text=Mail");
    assert!(matches!(on_a_page, Err(ResolveError::Ambiguous { count: 2, .. })));
}

#[test]
fn a_relation_picks_the_nearest_on_that_side() {
    let basket = basket();
    for (fields, id) in [
        ("text=Remove; right_of=milk", "xMilk"),
        ("text=Remove; near=Jam", "xJam"),
        ("class_name=Text; below=Tea", "Milk"),
        ("class_name=Text; above=Jam", "Milk"),
        ("class_name=Text; below=Tea; index=1", "Jam"),
        ("text=Tea; left_of=Remove", "Tea"),
    ] {
        assert_eq!(found(&basket, fields).as_deref(), Ok(id), "{fields}");
    }
    for fields in ["text=Remove; left_of=Tea", "text=Remove; near=Mil", "text=Tea; near=Tea"] {
        assert!(matches!(found(&basket, fields), Err(ResolveError::NotFound(_))), "{fields}");
    }
}

#[test]
fn a_role_narrows_to_fields_or_lists_and_explains_a_miss() {
    let form = form();
    assert_eq!(found_as(&form, "below=Town", Role::Field).unwrap(), "town");
    assert_eq!(found_as(&form, "text=Order", Role::List).unwrap(), "list");
    assert!(matches!(found_as(&form, "text=Town", Role::Field), Err(ResolveError::NotAField(_))));
    assert!(matches!(found_as(&form, "text=Town", Role::List), Err(ResolveError::NotAList(_))));
}

#[test]
fn every_senseless_field_is_reported() {
    let fields =
        [("text", "("), ("match", "regex"), ("bounds", "1,2"), ("checked", "on"), ("index", "-1")];
    let errors = Selector::from_fields("", fields).unwrap_err();
    let keys: Vec<_> = errors.iter().map(|error| error.key.as_str()).collect();
    assert_eq!(keys, ["text", "bounds", "checked", "index"]);
    assert!(Selector::from_fields("", [("text", "\u{200B}")]).is_err());
}

#[test]
fn blank_text_names_nothing() {
    let only_label = screen(r#"<node text="Pay now" clickable="true" bounds="0,0,9,9"/>"#);
    assert!(matches!(Selector::text(" ").resolve(&only_label), Err(ResolveError::NotFound(_))));
}
