//! The schema agrees with the parser and the catalog.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};
use tapline_model::catalog;
use tapline_schema::json_schema;

/// Every key and value in `value`, however deep.
fn members(value: &Value) -> Vec<(&str, &Value)> {
    let own = value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let inner = own.clone().map(|(_, value)| value).chain(value.as_array().into_iter().flatten());
    own.chain(inner.flat_map(members)).collect()
}

fn arguments_of(schema: &Value, tool: &str) -> Value {
    let cases = schema["definitions"]["step"]["allOf"].as_array().unwrap();
    let case = cases.iter().find(|case| case["if"]["properties"]["tool"]["const"] == tool).unwrap();
    case["then"]["properties"]["args"]["properties"].clone()
}

#[test]
fn every_key_of_the_format_is_described() {
    let schema = json_schema();
    let described: BTreeSet<_> = (members(&schema).into_iter())
        .filter(|(_, value)| value["description"].is_string())
        .map(|(key, _)| key)
        .collect();
    let file: Value = serde_json::from_str(include_str!("every_key.json")).unwrap();
    let used: BTreeSet<_> = members(&file).into_iter().map(|(key, _)| key).collect();
    // A skill's arguments and a condition's parameters are free-form.
    assert_eq!(Vec::from_iter(used.difference(&described)), [&"pin", &"seconds", &"step_id"]);
}

#[test]
fn every_reference_resolves() {
    let schema = json_schema();
    let references = members(&schema).into_iter().filter(|(key, _)| *key == "$ref");
    let targets: BTreeSet<_> = references.map(|(_, target)| target.as_str().unwrap()).collect();
    assert_eq!(targets.len(), 3);
    assert!(targets.iter().all(|target| schema.pointer(&target[1..]).is_some()));
}

#[test]
fn each_tool_has_the_catalogs_arguments() {
    let schema = json_schema();
    for tool in catalog::tools() {
        let arguments = arguments_of(&schema, tool.name);
        assert_eq!(Vec::from_iter(arguments.as_object().unwrap().keys().cloned()), tool.keys());
    }
}

#[test]
fn typed_arguments_also_take_text_and_placeholders() {
    let arguments = arguments_of(&json_schema(), "scroll_to_element");
    assert_eq!(
        arguments["max_scrolls"]["anyOf"][0],
        json!({"type": "integer", "minimum": 1, "maximum": 30})
    );
    for (key, good, bad) in [("max_scrolls", "12", "lots"), ("direction", " Forward", "sideways")] {
        let pattern = Regex::new(arguments[key]["anyOf"][1]["pattern"].as_str().unwrap()).unwrap();
        assert_eq!(
            [good, "{how}", "", bad].map(|text| pattern.is_match(text)),
            [true, true, true, false]
        );
    }
}
