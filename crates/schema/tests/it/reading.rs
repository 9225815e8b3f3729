//! Files as people and TouchPilot save them.

use serde_json::json;
use tapline_model::{ExpectedState, Origin, StepKind, WorkflowClass};
use tapline_schema::{Document, decode, parse_json};

use crate::{file, messages, parse, valid};

const TAP: &str = r#"{"id":"a","tool":"tap","args":{"text":"Grüße 😀"}}"#;

#[test]
fn encodings_comments_and_commas_change_nothing() {
    let clean = file("", TAP);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [
        format!("\u{FEFF}{clean}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        file("\r\n// why\r\n\"$schema\": \"s.json\", /* and */", &format!("{TAP},")).into_bytes(),
        clean.replace("😀", r"\ud83d\ude00").into_bytes(),
    ] {
        let document = Document::parse("sample.json", &bytes);
        assert_eq!(document.render(false), "");
        assert_eq!(document.workflow(), Some(valid(&clean)));
    }
}

#[test]
fn numbers_and_booleans_as_arguments_keep_their_spelling() {
    let workflow = valid(&file(
        r#""parameters":[{"name":"n","default":1.50}],"#,
        r#"{"id":"a","tool":"type_text","args":{"text":12345678901234567890.10,"target_enabled":true},
            "when":{"kind":"k","params":{"text":10.50,"seconds":1.50}},"timeout_ms":1e3}"#,
    ));
    let step = &workflow.steps[0];
    assert_eq!(workflow.parameters[0].default.as_deref(), Some("1.50"));
    assert_eq!(
        step.tool_call().unwrap().to_string(),
        r#"type_text target_enabled="true" text="12345678901234567890.10""#
    );
    assert_eq!(json!(step.when.as_ref().unwrap().params), json!({"text": "10.50", "seconds": 1.5}));
    assert_eq!(step.timeout_ms, Some(1000));
}

#[test]
fn nulls_and_touchpilots_leftovers_are_absent() {
    let document = parse(&file(
        r#""parameters":[{"name":"p","default":"null"}],"expected_foreground_package":"null","#,
        r#"{"id":"a","tool":"type_text","args":{"text":"null","target_text":null},"policy":null,
            "expected_state":{"package_name":"null","window_title":"","element_present":[],
                "screen_text_contains":["foreground screen looks like launcher\/home"," "]}}"#,
    ));
    let workflow = document.workflow().unwrap();
    assert_eq!(document.diagnostics().len(), 5);
    assert_eq!(workflow.parameters[0].default, None);
    assert_eq!(workflow.expected_foreground_package, None);
    assert_eq!(workflow.steps[0].expected_state, None);
    assert_eq!(workflow.steps[0].tool_call().unwrap().to_string(), r#"type_text text="null""#);
}

#[test]
fn the_typed_form_loses_no_check() {
    let workflow = valid(&file(
        "",
        r#"{"id":"a","tool":"press_back","expected_state":{"type":"all","window_title":"Inbox","conditions":[
            {"type":"keyboard_hidden"},{"type":"foreground_app","app":"Mail"},{"type":"text_present","text":"Sent"},
            {"type":"all","conditions":[{"type":"foreground_package","package":"org.example.mail"}]}]}}"#,
    ));
    let mut expected = ExpectedState::texts(["Sent"]);
    expected.keyboard_visible = Some(false);
    expected.foreground_app = Some("Mail".into());
    expected.window_title = Some("Inbox".into());
    expected.package_name = Some("org.example.mail".into());
    assert_eq!(workflow.steps[0].expected_state.as_deref(), Some(&expected));
}

#[test]
fn words_are_read_in_any_case() {
    let workflow = valid(&file(
        r#""origin":"MCP","#,
        r#"{"id":"a","kind":"End","status":"FAILED","policy":{"workflow_class":"Message-Send"}}"#,
    ));
    assert_eq!(workflow.origin, Origin::Mcp);
    assert!(matches!(&workflow.steps[0].kind, StepKind::End(end) if end.failed));
    assert_eq!(workflow.steps[0].policy.workflow_class, Some(WorkflowClass::MessageSend));
}

#[test]
fn the_source_has_each_steps_line_whatever_the_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let steps = format!("\n{TAP},\n\n{}", TAP.replace("\"a\"", "\"b\"")).replace('\n', ending);
        assert_eq!(parse(&file("", &steps)).source().lines, [2, 4]);
    }
}

#[test]
fn other_files_are_read_as_leniently_and_as_strictly() {
    let value = parse_json("p.json", "\u{FEFF}{\"a\": [1, null, 2.5,], // b\n}".as_bytes());
    assert_eq!(value.unwrap(), json!({"a": [1, null, 2.5]}));
    let error =
        parse_json("p.json", b"{\"a\": 1e999,\n \"\\u0061\": 2, \"b\": 1e999}").unwrap_err();
    assert_eq!(
        error.to_string(),
        "p.json:1:7: this number is too large\np.json:2:2: the key `a` is repeated\n\
         p.json:2:20: this number is too large"
    );
}

#[test]
fn a_whole_number_past_64_bits_keeps_its_digits_as_text() {
    let value = parse_json("p.json", b"[40817810099910004312, 18446744073709551615, -7, 1e20]");
    assert_eq!(value.unwrap(), json!(["40817810099910004312", u64::MAX, -7, 1e20]));
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    assert_eq!(decode(b"\xFF\xFEo\0k\0").unwrap(), "ok");
    assert_eq!(decode(b"a\nGr\xFC\xDFe").unwrap_err().line, 2);
    assert_eq!(
        messages(&Document::parse("sample.json", b"{\"title\": \"Gr\xFC\xDFe\"}")),
        ["this is not UTF-8 or UTF-16 text (save the file as UTF-8)"]
    );
}
