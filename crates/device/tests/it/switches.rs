use tapline_device::{ResolveError, Scene};

use crate::{screen, selector};

/// What `checked` answers for `label`: on or off, never both or neither.
fn is_on(scene: &Scene, label: &str) -> Result<bool, ResolveError> {
    let matches = |checked| selector(&format!("text={label}; checked={checked}")).find_all(scene);
    let (on, off) = (matches(true)?.len(), matches(false)?.len());
    assert_eq!(on + off, 1, "{label}");
    Ok(on == 1)
}

fn row(attributes: &str, top: i32, label: &str, switches: &[bool]) -> String {
    let bottom = top + 100;
    let switch =
        |on| format!(r#"<node checkable="true" checked="{on}" bounds="900,{top},1000,{bottom}"/>"#);
    format!(
        r#"<node {attributes} bounds="0,{top},1080,{bottom}">
             <node text="{label}" bounds="0,{top},500,{bottom}"/>{}
           </node>"#,
        switches.iter().map(switch).collect::<String>()
    )
}

#[test]
fn a_label_stands_for_the_switch_in_its_own_row() {
    for attributes in [r#"clickable="true""#, ""] {
        let rows =
            [row(attributes, 0, "Wi‑Fi", &[false]), row(attributes, 100, "Wi‑Fi calling", &[true])];
        for list in ["", r#"scrollable="true" clickable="true""#] {
            let scene =
                screen(&format!(r#"<node {list} bounds="0,0,1080,900">{}</node>"#, rows.concat()));
            assert_eq!([is_on(&scene, "Wi-Fi"), is_on(&scene, "calling")], [Ok(false), Ok(true)]);
        }
    }
}

#[test]
fn a_check_box_and_a_checkable_row_stand_for_themselves() {
    let scene = screen(&format!(
        r#"<node text="Remember me" checkable="true" checked="true" bounds="0,500,500,600"/>{}{}"#,
        row(r#"clickable="true" checkable="true" checked="true""#, 0, "Sync", &[]),
        row(r#"clickable="true" checkable="true""#, 100, "Dark", &[true]),
    ));
    for label in ["Remember me", "Sync", "Dark"] {
        assert_eq!(is_on(&scene, label), Ok(true));
    }
}

#[test]
fn a_row_without_exactly_one_switch_is_an_error() {
    let clickable = r#"clickable="true""#;
    let scene =
        screen(&(row(clickable, 0, "About", &[]) + &row(clickable, 100, "Both", &[true, true])));
    assert!(matches!(is_on(&scene, "About"), Err(ResolveError::NoSingleSwitch(_, 0))));
    assert!(matches!(is_on(&scene, "Both"), Err(ResolveError::NoSingleSwitch(_, 2))));
}

#[test]
fn a_clickable_page_is_not_a_row() {
    let rows = [row("", 0, "Newsletter", &[]), row("", 100, "Terms", &[true])].concat();
    let scene = screen(&format!(r#"<node clickable="true" bounds="0,0,1080,2400">{rows}</node>"#));
    assert_eq!(is_on(&scene, "Terms"), Ok(true));
    assert!(matches!(is_on(&scene, "Newsletter"), Err(ResolveError::NoSingleSwitch(_, 0))));
}
