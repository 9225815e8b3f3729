//! What TouchPilot lacks.

use crate::{file, messages, parse};

fn lacking(text: &str) -> Vec<String> {
    let mut document = parse(text);
    assert_eq!(document.render(false), "");
    document.check_portable();
    messages(&document).iter().map(|it| it.replace("TouchPilot lacks ", "")).collect()
}

#[test]
fn touchpilots_own_features_pass() {
    let text = file(
        r#""$schema":"s.json","parameters":[{"name":"who","required":true}],"#,
        r#"{"id":"a","tool":"type_text","args":{"text":"Hi {who}","target_view_id":"a:id/b"},"when":null,
            "expected_state":{"type":"keyboard_visible"},"policy":{"requires_approval":true}}"#,
    );
    assert_eq!(lacking(&text), [""; 0]);
}

#[test]
fn each_addition_is_listed() {
    let text = file(
        r#"/* a */ /* b */ "parameters":[{"name":"page","secret":true},],"entry_step_id":"a","#,
        r#"{"id":"a","tool":"tap","args":{"view_id":"ok"},"optional":true},
           {"id":"b","tool":"wake","expected_state":{"window_title":"{page}","keyboard_visible":true,
               "element_present":[{"text":"OK","match":"semantic","index":1}]}},
           {"id":"c","tool":"open_settings_panel","args":{"panel":"{page}","package":"a.b"}},
           {"id":"d","tool":"find_element","args":{"text":"O.","match":"regex"}},
           {"id":"e","kind":"end","message":"Bye"}"#,
    );
    let expected = [
        "comments",
        "the key `secret`",
        "trailing commas",
        "the key `entry_step_id`",
        "the argument `view_id` of `tap`",
        "the key `optional`",
        "the tool `wake`",
        "placeholders outside `args`, such as `{page}`",
        "the key `keyboard_visible`",
        "the `match` mode `semantic` in `element_present`",
        "the key `index`",
        "parameters with no default in `panel`",
        "the argument `package` of `open_settings_panel`",
        "the `match` mode `regex`",
        "`end` steps",
    ];
    assert_eq!(lacking(&text), expected);
}
