//! Calls against the catalog.

use tapline_model::{Args, Step, ToolCall, catalog};

use crate::{definition, listed};

fn check(tool: &str, args: &[(&str, &str)]) -> Vec<String> {
    catalog::check(&ToolCall::new(tool, args.to_vec())).iter().map(ToString::to_string).collect()
}

#[test]
fn loose_spellings_are_valid() {
    for (tool, args) in [
        ("open_settings_panel", &[("panel", " WiFi ")][..]),
        ("tap", &[("text", "OK"), ("node_id", " "), ("checked", "TRUE")]),
        ("long_press", &[("bounds", "[0,63][1080,210]")]),
        ("type_text", &[("text", "")]),
        ("drag_and_drop", &[("source_text", "A"), ("destination_view_id", "b")]),
    ] {
        assert_eq!(check(tool, args), [""; 0]);
    }
}

#[test]
fn each_kind_of_mistake_is_one_problem() {
    let still = [("start_x", "5"), ("start_y", "5"), ("end_x", "5"), ("end_y", "5")];
    for (tool, args, expected) in [
        ("tpa", &[][..], "unknown tool `tpa` (did you mean `tap`?)"),
        ("open_app", &[("target", " ")], "`open_app` needs `target`"),
        ("open_app", &[("traget", "Notes")], "no argument `traget` (did you mean `target`?)"),
        ("clear_text", &[("view_id", "q")], "(did you mean `target_view_id`?)"),
        ("tap", &[("match", "exact")], "`tap` needs one of `text`"),
        ("tap", &[("text", "OK"), ("node_id", "0")], "takes only one of `node_id`, `text`"),
        ("tap", &[("bounds", "1,2,3")], "`bounds` must be four integers"),
        ("tap", &[("text", "("), ("match", "regex")], "`text` must be a regular expression"),
        ("find_element", &[("text", "a"), ("limit", "26")], "`limit` must be from 1 to 25"),
        ("wait_for_ui", &[("text", "a"), ("timeout_ms", "")], "`timeout_ms` must be an integer"),
        ("wait_for_idle", &[("timeout_ms", "400")], "below `stable_ms` 500"),
        ("wait_for_app", &[], "needs `package` or `label`"),
        ("stop_app", &[("package", "a; reboot")], "must be letters, digits, `_` and dots"),
        ("press_key", &[("key", "entre")], "(did you mean `enter`?)"),
        ("swipe", &still, "starts and ends at the same point"),
        ("swipe", &still[..2], "needs all of `start_x`"),
        ("drag_and_drop", &[("source_text", "A")], "needs both a `source_` and a `destination_`"),
    ] {
        let found = check(tool, args);
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
}

#[test]
fn a_clamped_value_warns_and_an_absent_one_is_the_default() {
    let call = ToolCall::new("wait_for_ui", [("text", "a"), ("timeout_ms", "90000")]);
    let spec = catalog::find("wait_for_ui").unwrap();
    assert_eq!(
        listed(&catalog::check(&call)),
        ["? args.timeout_ms: `timeout_ms` 90000 is clamped to 30000"]
    );
    assert_eq!(spec.integer(&call.args, "timeout_ms"), Some(30_000));
    assert_eq!(spec.integer(&Args::new(), "timeout_ms"), Some(5_000));
}

#[test]
fn a_redacted_value_loads_but_is_never_acted_on() {
    let step = Step::tool("a", "type_text", [("text", "[REDACTED]")]);
    let message = "args.text: `text` holds [REDACTED], which is never acted on";
    assert_eq!(listed(&catalog::check(step.tool_call().unwrap())), [message]);
    assert_eq!(listed(&definition([step]).problems()), [format!("? steps[0].{message}")]);
}

#[test]
fn the_table_is_consistent() {
    assert_eq!(catalog::tools().iter().filter(|tool| tool.portable).count(), 25);
    for tool in catalog::tools() {
        let mut keys = tool.keys();
        keys.sort();
        assert!(keys.windows(2).all(|pair| pair[0] != pair[1]), "{}", tool.name);
        let defaults = tool.args.iter().filter_map(|arg| Some((arg.name, arg.default?)));
        let problems = catalog::check(&ToolCall::new(tool.name, defaults));
        assert!(problems.iter().all(|it| it.message.contains("needs")), "{problems:?}");
    }
}
