use serde_json::{Value, json};
use tapline_conditions::Registry;

use crate::condition;

fn problems(kind: &str, params: Value) -> Vec<String> {
    let problems = Registry::default().check(&condition(kind, params));
    problems.iter().map(|problem| format!("{}: {problem}", problem.path)).collect()
}

#[test]
fn near_misses_get_a_suggestion() {
    assert_eq!(
        problems("scene_contain_text", json!({})),
        ["kind: unknown condition kind `scene_contain_text` (did you mean `scene_contains_text`?)"]
    );
    assert_eq!(
        problems("elapsed_seconds", json!({"second": 1})),
        [
            "params.second: `elapsed_seconds` has no parameter `second` (did you mean `seconds`?)",
            "params: `elapsed_seconds` needs `seconds`",
        ]
    );
}

#[test]
fn every_nested_problem_is_reported_with_its_path() {
    let conditions = json!([
        {"kind": "not", "params": {"condition": {"kind": "compare", "params": {"left": "x", "op": "~", "right": []}}}},
        {"kind": "foreground_package", "package": "org.example"},
        "Pay now",
        {"kind": "element_present", "params": {"match": "exakt"}},
        {"kind": "any", "params": 3},
    ]);
    let found = problems("all", json!({"conditions": conditions}));
    let mut paths: Vec<_> = found.iter().map(|line| line.split(": ").next().unwrap()).collect();
    paths.sort_unstable();
    assert_eq!(
        paths,
        [
            "params.conditions[0].params.condition.params.left",
            "params.conditions[0].params.condition.params.op",
            "params.conditions[0].params.condition.params.right",
            "params.conditions[1].package",
            "params.conditions[1].params",
            "params.conditions[2]",
            "params.conditions[3].params",
            "params.conditions[3].params.match",
            "params.conditions[4].params",
        ]
    );
}

#[test]
fn values_with_placeholders_are_not_judged() {
    for (kind, params) in [
        ("compare", json!({"left": "{a}", "op": "{op}", "right": "{b.total}"})),
        ("element_present", json!({"bounds": "{where}", "index": "{n}", "near": null})),
        ("world_variable_equals", json!({"name": "a", "value": null})),
    ] {
        assert_eq!(problems(kind, params), [""; 0]);
    }
    assert_eq!(problems("elapsed_seconds", json!({"seconds": -1})).len(), 1);
}
