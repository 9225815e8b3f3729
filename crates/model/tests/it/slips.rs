//! Warnings of names that are nearly right.

use tapline_model::{Condition, Parameter, Step};

use crate::{back, definition, shows};

/// The path and help of each warning about `step`, which follows the step `leave` and may read the
/// parameter `user_name`.
fn warnings(step: Step) -> Vec<String> {
    let mut definition = definition([back("leave"), step]);
    definition.parameters.push(Parameter::new("user_name"));
    let problems = definition.problems();
    assert!(problems.iter().all(|it| !it.is_error()), "{problems:?}");
    problems.into_iter().map(|it| format!("{}: {}", it.path, it.help.unwrap_or_default())).collect()
}

fn when(condition: Condition) -> Vec<String> {
    warnings(back("check").with(|it| it.when = Some(condition.into())))
}

#[test]
fn a_condition_names_a_step_that_exists() {
    let succeeded = |id: &str| Condition::new("step_result_success").with("step_id", id);
    assert_eq!(when(succeeded("leave")), [""; 0]);
    assert_eq!(
        when(Condition::new("not").with("condition", succeeded("laeve"))),
        ["steps[1].when.params.condition.params.step_id: did you mean `leave`?"]
    );
}

#[test]
fn a_variable_that_is_not_declared_is_suspect_only_as_a_near_miss() {
    let equals = |name: &str| {
        when(Condition::new("world_variable_equals").with("name", name).with("value", "Ann"))
    };
    for name in ["user_name", "user_name.first", "stage"] {
        assert_eq!(equals(name), [""; 0], "{name}");
    }
    assert_eq!(equals("username"), ["steps[1].when.params.name: did you mean `user_name`?"]);
    assert_eq!(
        equals("{user_name}"),
        ["steps[1].when.params.name: did you mean `user_name`, without braces?"]
    );
}

#[test]
fn braces_that_just_miss_a_variable_are_named() {
    let typing = |text: &str| warnings(Step::tool("type", "type_text", [("text", text)]));
    for text in ["{USER_NAME}", "Hi { user_name }", "{userName}"] {
        assert_eq!(typing(text), ["steps[1].args.text: did you mean `{user_name}`?"], "{text}");
    }
    assert_eq!(when(shows("{User_name}")), ["steps[1].when: did you mean `{user_name}`?"]);

    assert_eq!(typing(r#"{user_name} {Other} {} {"user_name": 1}"#), [""; 0]);
    assert_eq!(warnings(Step::tool("run", "shell", [("command", "echo ${USER_NAME}")])), [""; 0]);
    assert_eq!(typing("Hi {{ user_name }}"), [""; 0]);
}
