//! From TouchPilot's traces.

use proptest::prelude::*;
use serde_json::{Value, json};
use tapline_model::{Trace, Workflow};
use tapline_schema::{ConvertError, ConvertOptions, convert, parse_trace};

use crate::round_trip::seeded;
use crate::{calls, written};

fn trace(task: &str, mut steps: Value) -> Trace {
    for (index, step) in steps.as_array_mut().unwrap().iter_mut().enumerate() {
        step["index"] = json!(index * 3);
    }
    let file = json!({ "run_id": "r", "captured_at_millis": 1, "task": task, "steps": steps });
    parse_trace("trace.json", file.to_string().as_bytes()).unwrap()
}

fn converted(task: &str, steps: Value) -> Workflow {
    convert(&trace(task, steps), &ConvertOptions::default()).unwrap()
}

fn call(tool: &str, key: &str, value: &str) -> Value {
    json!({ "tool": tool, "args": { key: value } })
}

#[test]
fn a_trace_becomes_a_workflow_with_checks() {
    let passed = |reason| json!({ "status": "passed", "reason": reason });
    let workflow = converted(
        "Order 2 Pizzas",
        json!([
            { "tool": "open_app", "args": { "target": "org.example.food" },
              "verification": passed("foreground app matched requested target") },
            { "tool": "fly", "succeeded": false },
            { "tool": "press_back", "verification": { "status": "failed" } },
            { "tool": "tap", "args": { "text": "Search", "node_id": "" }, "requires_approval": false,
              "verification": passed("tap changed screen or focus state") },
            { "tool": "type_text", "args": { "text": "2 pizzas" }, "workflow_class": "purchase",
              "verification": passed("input field contains expected text") },
            { "tool": "wait_for_element_gone", "args": { "text": "2 pizzas" },
              "verification": passed("no matching element is present after the wait") },
            { "tool": "tap", "args": { "node_id": "0.3" } },
        ]),
    );
    insta::assert_snapshot!(written(&workflow), @r#"
    {
      "version": 1,
      "id": "order-2-pizzas",
      "title": "Order 2 Pizzas",
      "description": "Order 2 Pizzas",
      "parameters": [
        {
          "name": "param_2_pizzas",
          "description": "A value from the task",
          "default": "2 pizzas",
          "required": true
        }
      ],
      "steps": [
        {
          "id": "step-1",
          "tool": "open_app",
          "args": { "target": "org.example.food" },
          "expected_state": {
            "package_name": "org.example.food",
            "element_present": [{ "text": "Search" }]
          },
          "policy": { "requires_approval": true }
        },
        {
          "id": "step-2",
          "description": "When captured: tap changed screen or focus state",
          "tool": "tap",
          "args": { "text": "Search" }
        },
        {
          "id": "step-3",
          "tool": "type_text",
          "args": { "text": "{param_2_pizzas}" },
          "expected_state": { "screen_text_contains": ["{param_2_pizzas}"] },
          "policy": { "requires_approval": true, "workflow_class": "purchase" }
        },
        {
          "id": "step-4",
          "description": "When captured: no matching element is present after the wait",
          "tool": "wait_for_element_gone",
          "args": { "text": "{param_2_pizzas}" }
        },
        {
          "id": "step-5",
          "tool": "tap",
          "args": { "node_id": "0.3" },
          "policy": { "requires_approval": true }
        }
      ]
    }
    "#);
}

#[test]
fn only_whole_words_of_free_text_become_parameters() {
    let workflow = converted(
        "Bookmark the wifi page, pay 12.50, 搜索天气",
        json!([
            call("tap", "text", "Book"),
            call("open_settings_panel", "panel", "wifi"),
            call("type_text", "text", "12"),
            call("tap", "text", "WiFi page"),
            call("type_text", "text", "天气"),
        ]),
    );
    let expected = [
        r#"tap text="Book""#,
        r#"open_settings_panel panel="wifi""#,
        r#"type_text text="12""#,
        r#"tap text="{wifi_page}""#,
        r#"type_text text="{value}""#,
    ];
    assert_eq!(calls(&workflow), expected);
}

#[test]
fn each_redacted_value_is_a_secret_of_its_own() {
    let workflow = converted(
        "Sign in as [REDACTED]",
        json!([call("type_text", "text", "pin: [REDACTED]"), call("tap", "text", "[REDACTED]")]),
    );
    assert_eq!(calls(&workflow), [r#"type_text text="pin: {secret}""#, r#"tap text="{secret_2}""#]);
    assert_eq!(Vec::from_iter(workflow.secret_names()), ["secret", "secret_2"]);
    assert_eq!(workflow.steps[0].expected_state, None);
}

#[test]
fn the_traces_scope_is_mended_but_the_users_is_enforced() {
    let mut trace = trace("", json!([{ "tool": "press_home" }]));
    trace.skill_scope.allowed_tools = vec!["tap".into(), "teleport".into()];
    let mut options = ConvertOptions::default();
    options.skill_id = Some("launcher".into());
    let workflow = convert(&trace, &options).unwrap();
    assert_eq!(workflow.id, "workflow");
    assert_eq!(workflow.allowed_tools(), ["tap", "press_home"]);
    assert_eq!(workflow.skill_scope.as_ref().unwrap().skill_id.as_deref(), Some("launcher"));

    options.allowed_tools = vec!["tap".into()];
    let error = convert(&trace, &options).unwrap_err();
    assert_eq!(
        error.to_string(),
        "step `step-1`: `press_home` is not among `skill_scope.allowed_tools`"
    );
}

#[test]
fn an_unusable_trace_is_refused() {
    let failed = trace("x", json!([{ "tool": "press_home", "succeeded": false }]));
    assert_eq!(convert(&failed, &ConvertOptions::default()), Err(ConvertError::Empty));
    let error = parse_trace("t.json", br#"{"run_id":"r","steps":[{"index":1,"tool":"tpa"}]}"#);
    assert_eq!(
        error.unwrap_err().to_string(),
        "t.json:1:1: a trace needs `captured_at_millis`\nt.json:1:42: unknown tool `tpa` (did you mean `tap`?)"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn with_its_defaults_a_workflow_makes_the_captured_calls(
        words in prop::collection::vec(r"(\{|\}|a|\{a\}|\{a\.b\}|\{literal_a\}|null|7|é|\$){1,4}", 1..6),
    ) {
        let tools = ["type_text", "tap"].iter().cycle();
        let steps = words.iter().zip(tools).map(|(word, tool)| call(tool, "text", word)).collect();
        let workflow = converted(&words[words.len() / 2..].join(" "), steps);
        written(&workflow);
        for (step, word) in workflow.steps.iter().zip(&words) {
            let filled = step.tool_call().unwrap().filled(&workflow.defaults()).unwrap();
            prop_assert_eq!(filled.args.get("text").unwrap(), word);
        }
    }
}
