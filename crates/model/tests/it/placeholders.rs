//! Filling in `{name}`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tapline_model::template::{FillError, fill};
use tapline_model::{ExpectedState, ToolCall};

use crate::variables;

#[test]
fn only_a_valid_name_in_braces_is_a_placeholder() {
    let known = variables(json!({"n": 5, "row": {"tags": ["new"]}, "none": null}));
    for (text, expected) in [
        ("{n}{{n}}{none}", "5{5}"),
        (r#"{"a": 1} {} {N} { n } {n"#, r#"{"a": 1} {} {N} { n } {n"#),
        ("{row.tags.0} {row.tags}", r#"new ["new"]"#),
        ("{n.x} {example.com}", "{n.x} {example.com}"),
    ] {
        assert_eq!(fill(text, &known).unwrap(), expected);
    }
    assert_eq!(fill("{who}", &known), Err(FillError::Unset("who".into())));
    assert_eq!(fill("{row.name}", &known), Err(FillError::Unset("row.name".into())));
}

#[test]
fn a_value_stays_data_in_patterns_and_commands() {
    let known = variables(json!({"v": "1.5; $(x)"}));
    let tap = ToolCall::new("tap", [("text", "^{v}"), ("match", "regex")]);
    assert_eq!(tap.filled(&known).unwrap().args.get("text").unwrap(), r"^1\.5; \$\(x\)");

    let shell = ToolCall::new("shell", [("command", "echo {v} ${home}")]).filled(&known).unwrap();
    assert_eq!(shell.args.get("command").unwrap(), "echo {v} ${home}");
    assert_eq!(json!(shell.script_values), json!({"v": "1.5; $(x)"}));
}

#[test]
fn a_value_stays_one_value_in_a_links_query() {
    let known =
        variables(json!({"v": "AT&T é#1", "site": "https://a.example/b?c=1", "q": "a=1&b=2"}));
    for (url, expected) in [
        ("app://pay?to={v}&n=5", "app://pay?to=AT%26T%20%C3%A9%231&n=5"),
        ("app://go?n=5&to=x{q}", "app://go?n=5&to=xa%3D1%26b%3D2"),
        ("{site}", "https://a.example/b?c=1"),
        ("app://go?n=5&{q}", "app://go?n=5&a=1&b=2"),
    ] {
        let link = ToolCall::new("open_link", [("url", url)]);
        assert_eq!(link.filled(&known).unwrap().args.get("url").unwrap(), expected);
    }
}

#[test]
fn a_blank_value_never_widens_a_selector() {
    let call = ToolCall::new("tap", [("text", "Delete"), ("near", "{row}")]);
    assert_eq!(call.filled(&variables(json!({"row": " "}))), Err(FillError::Blank("near".into())));
}

#[test]
fn an_expectation_keeps_braces_that_name_no_variable() {
    let filled = ExpectedState::texts(["{a} {b}"]).filled(&variables(json!({"a": 1})));
    assert_eq!(filled, Ok(ExpectedState::texts(["1 {b}"])));
}

#[test]
fn filling_is_bounded() {
    let known = variables(json!({"v": "x".repeat(600_000)}));
    assert_eq!(fill("{v}{v}", &known), Err(FillError::TooLong));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_value_is_never_expanded_again(value in r"(\{a\}|\{b\}|[{}ab.é]){0,8}") {
        let known = variables(json!({"a": value, "b": "B"}));
        prop_assert_eq!(fill("{{a}}{b}", &known).unwrap(), format!("{{{value}}}B"));
    }
}
