use tapline_device::{DumpError, MAX_DEPTH, MAX_DUMP_BYTES, MAX_NODES, Node, Rect, Scene};

use crate::screen;

const DUMP: &str = r#"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0"><node text="a" bounds="[0,0][9,9]"><node text="b" /></node></hierarchy>"#;

#[test]
fn every_attribute_is_read() {
    let scene = screen(
        r#"<node NAF="true" index="3" text="t" content-desc="d" hint="h" resource-id="p:id/v"
                 class="a.B" package="p" bounds="[-1,2][3,4]" drawing-order="5" enabled="false"
                 clickable="true" long-clickable="true" scrollable="true" checkable="true"
                 checked="true" focusable="true" focused="true" selected="true" password="true"/>"#,
    );
    let expected: Node = serde_json::from_value(serde_json::json!({
        "index": 3, "text": "t", "content_description": "d", "hint": "h", "view_id": "p:id/v",
        "class_name": "a.B", "package": "p", "bounds": Rect::new(-1, 2, 3, 4), "drawing_order": 5,
        "enabled": false, "clickable": true, "long_clickable": true, "scrollable": true,
        "checkable": true, "checked": true, "focusable": true, "focused": true, "selected": true,
        "password": true,
    }))
    .unwrap();
    assert_eq!(*scene.element("0.3").unwrap(), expected);
}

#[test]
fn what_a_phone_prints_around_the_document_is_skipped() {
    let clean = Scene::from_dump(DUMP).unwrap();
    for noisy in [
        format!("{DUMP}UI hierchary dumped to: /dev/tty\n"),
        format!("UI hierchary dumped to: /sdcard/window_dump.xml\r\n{DUMP}"),
        format!("java.io.FileNotFoundException: theme.xml\n\tat a.B.<init>(B.java:1)\n{DUMP}"),
        format!("\u{FEFF}{}", DUMP.replace("><", ">\r\n  <")),
    ] {
        assert_eq!(Scene::from_dump(&noisy).as_ref(), Ok(&clean), "{noisy}");
    }
}

#[test]
fn text_comes_back_as_shown_even_where_xml_forbids_it() {
    for (attribute, shown) in [
        (r#""a &amp;amp; &lt;b&gt;""#, "a &amp; <b>"),
        (r#"'say "hi" > bye'"#, "say \"hi\" > bye"),
        (r#""&#128512; &#x1F600; &#55357;&#56832;""#, "😀 😀 😀"),
        (r#""half &#55357;""#, "half \u{FFFD}"),
        ("\"raw\nline&#10;&#1;\"", "raw\nline\n\u{1}"),
        (r#""R&D; &nbsp; & co""#, "R&D; &nbsp; & co"),
        (r#""</hierarchy>""#, "</hierarchy>"),
    ] {
        assert_eq!(
            screen(&format!("<node text={attribute}/>")).element("0.0").unwrap().text,
            shown
        );
    }
}

#[test]
fn an_unreadable_screen_is_never_an_empty_one() {
    for (output, error) in [
        ("", DumpError::NoDocument),
        ("ERROR: could not get idle state.", DumpError::NoDocument),
        (r#"<hierarchy rotation="0"/>"#, DumpError::NoWindow),
        ("<hierarchy></hierarchy>", DumpError::NoWindow),
    ] {
        assert_eq!(Scene::from_dump(output), Err(error), "{output}");
    }
    for malformed in ["<hierarchy><node></hierarchy>", "<hierarchy><node text=a/></hierarchy>"] {
        assert!(matches!(Scene::from_dump(malformed), Err(DumpError::Malformed(_))), "{malformed}");
    }
    for end in DUMP.find(" rotation").unwrap()..DUMP.len() {
        assert_eq!(Scene::from_dump(&DUMP[..end]), Err(DumpError::Truncated), "{}", &DUMP[..end]);
    }
}

#[test]
fn each_limit_is_exact_and_named() {
    let count = |nodes: String| {
        Scene::from_dump(&format!("<hierarchy>{nodes}</hierarchy>")).map(|s| s.elements().len())
    };
    let nested = |depth| "<node>".repeat(depth) + &"</node>".repeat(depth);
    assert_eq!(count(nested(MAX_DEPTH)), Ok(MAX_DEPTH));
    assert_eq!(count(nested(MAX_DEPTH + 1)), Err(DumpError::TooLarge("1,000 levels")));
    assert_eq!(count("<node/>".repeat(MAX_NODES)), Ok(MAX_NODES));
    assert_eq!(count("<node/>".repeat(MAX_NODES + 1)), Err(DumpError::TooLarge("100,000 nodes")));
    assert_eq!(count(" ".repeat(MAX_DUMP_BYTES)), Err(DumpError::TooLarge("32 MiB")));
}

#[test]
fn among_several_windows_the_app_or_the_marked_one_is_active() {
    let bar = r#"<node package="com.android.systemui" bounds="[0,0][1080,2400]"/>"#;
    let keys = r#"<node package="com.android.inputmethod.latin" bounds="[0,900][1080,2400]"/>"#;
    let app = r#"<node package="org.example" bounds="[0,0][1080,900]"/>"#;
    let scene = Scene::from_dump(&format!("<hierarchy>{bar}{keys}{app}</hierarchy>")).unwrap();
    assert_eq!((scene.package(), scene.windows().count()), ("org.example", 3));

    let window = |active, node| {
        format!(r#"<window active="{active}"><hierarchy>{node}</hierarchy></window>"#)
    };
    let (app, bar) = (window(false, app), window(true, bar));
    let scene = Scene::from_dump(&format!("<displays><display>{app}{bar}</display></displays>"));
    assert_eq!(scene.unwrap().package(), "com.android.systemui");
}
