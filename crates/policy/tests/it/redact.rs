use tapline_device::Foreground;
use tapline_policy::{REDACTED, is_sensitive, redact_scene, redact_text};

use crate::screen;

#[test]
fn patterns_are_replaced_in_place() {
    for (text, expected) in [
        ("API-Key: abc,def ok", "API-Key: # ok"),
        ("accesstoken=abc", "accesstoken=#"),
        ("Password:\u{A0}hunter2", "Password:\u{A0}#"),
        (r#"{"password": "two words", "n": 1}"#, r#"{"password": #, "n": 1}"#),
        ("auth=abc Authorization: Bearer def", "auth=# Authorization: Bearer #"),
        ("code 493027.", "code #."),
        ("验证码493027", "验证码#"),
        ("4111111111111111 or 4111 1111 1111 1111 or 3782-822463-10005", "# or # or #"),
        ("to <josé.123456@mail.example.org>.", "to <#>."),
        ("a -----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY----- b", "a # b"),
        ("private_key: -----BEGIN PRIVATE KEY-----\nMIIcut", "private_key: #"),
        ("eyJhbGciOi.eyJzdWIi.c2ln-x", "#"),
        ("AKIAEXAMPLEEXAMPLE00 ghp_exampleexample sk-example-example", "# # #"),
        ("xoxb-example-example AIzaExampleExample rk_test_exampleexample", "# # #"),
    ] {
        assert_eq!(redact_text(text), expected.replace('#', REDACTED));
        assert!(is_sensitive(text), "{text}");
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "12345 1234567 R123456",
        "ASIA PACIFIC",
        "task-management",
        "author=Ada",
        "Secretary",
        "@ada",
        "",
    ] {
        assert_eq!(redact_text(text), text);
        assert!(!is_sensitive(text), "{text}");
    }
}

#[test]
fn a_telling_word_makes_text_sensitive_without_a_pattern() {
    for text in ["Enter PASSWORD", "One-time code", "Your OTP", "Card number"] {
        assert!(is_sensitive(text) && redact_text(text) == text, "{text}");
    }
}

#[test]
fn a_screen_loses_sensitive_labels_whole_and_keeps_what_is_empty_empty() {
    let mut foreground = Foreground::new("org.mail");
    foreground.window_title = Some("Inbox of ada@example.org".into());
    let scene = screen(
        r#"<node text="Your code is 493027" content-desc="Code"/>
           <node password="true" text="•••e" hint="Password"/>
           <node password="true" text="Password" hint="Password"/>
           <node password="true" text=""/>
           <node class="EditText" text="Card number" hint="Card number"/>
           <node text="Sign in" content-desc="as ada@example.org"/>"#,
    );
    let scene = redact_scene(&scene.with_foreground(foreground));
    let shown: Vec<_> = (scene.elements().skip(1).map(|element| element.node()))
        .map(|node| (node.value(), node.content_description.as_str()))
        .collect();
    assert_eq!(
        shown,
        [(REDACTED, "Code"), (REDACTED, ""), ("", ""), ("", ""), ("", ""), ("Sign in", REDACTED)]
    );
    assert_eq!(scene.foreground().window_title.as_deref(), Some(REDACTED));
}
