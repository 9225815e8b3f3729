//! From the model to a file that a person would want to review.

use serde_json::{Map, Value, json};
use tapline_model::device::Selector;
use tapline_model::form::ValueKind;
use tapline_model::{
    Args, Condition, Definition, ExpectedState, Origin, Parameter, Step, StepKind,
};

use crate::reasons::is_reason;

const LINE_WIDTH: usize = 100;

/// The file for `definition`, with keys in reading order and unset ones left out.
///
/// Parsing it gives the same definition, except that what a file counts as absent becomes absent:
/// a blank default, a blank expectation or an empty `expected_state`.
pub fn write(definition: &Definition) -> String {
    let scope = definition.skill_scope.as_ref().map(|scope| {
        object([
            ("skill_id", json!(scope.skill_id)),
            ("allowed_tools", list(&scope.allowed_tools, |it| json!(it))),
        ])
    });
    let interrupts = list(&definition.interrupts, |interrupt| {
        object([("when", condition(&interrupt.when)), ("steps", list(&interrupt.steps, step))])
    });
    let header = object([
        ("version", json!(1)),
        ("id", json!(definition.id)),
        ("title", json!(definition.title)),
        ("description", text(&definition.description)),
        ("tags", list(&definition.tags, |tag| json!(tag))),
        ("origin", json!(Some(definition.origin).filter(|origin| *origin != Origin::Author))),
        ("parameters", list(&definition.parameters, parameter)),
        ("skill_scope", json!(scope)),
        ("expected_foreground_package", json!(definition.expected_foreground_package)),
        ("entry_step_id", json!(definition.entry_step_id)),
        ("interrupts", interrupts),
    ]);

    let mut file = String::from("{");
    for (key, value) in header.as_object().into_iter().flatten() {
        entry(&mut file, 1, Some(key), value);
        file.push(',');
    }
    // One step at a time, so that a long workflow is never held twice.
    file.push_str("\n  \"steps\": [");
    for (index, each) in definition.steps.iter().enumerate() {
        file.push_str(if index == 0 { "" } else { "," });
        entry(&mut file, 2, None, &step(each));
    }
    file.push_str("\n  ]");
    if !definition.finally.is_empty() {
        file.push(',');
        entry(&mut file, 1, Some("finally"), &list(&definition.finally, step));
    }
    if !definition.prelude.is_empty() {
        file.push(',');
        entry(&mut file, 1, Some("prelude"), &json!(definition.prelude));
    }
    file + "\n}\n"
}

/// An object of the members that are not null.
fn object<'k>(members: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn list<T>(items: &[T], item: impl Fn(&T) -> Value) -> Value {
    if items.is_empty() { Value::Null } else { items.iter().map(item).collect() }
}

fn text(text: &str) -> Value {
    json!(Some(text).filter(|text| !text.is_empty()))
}

fn flag(is_set: bool) -> Value {
    json!(is_set.then_some(true))
}

fn seconds(seconds: Option<f64>) -> Value {
    match seconds {
        Some(seconds) if f64::from(seconds as u32) == seconds => json!(seconds as u32),
        _ => json!(seconds),
    }
}

fn parameter(parameter: &Parameter) -> Value {
    object([
        ("name", json!(parameter.name)),
        ("description", text(&parameter.description)),
        ("default", json!(parameter.default)),
        ("required", flag(parameter.required)),
        ("secret", flag(parameter.secret)),
        ("type", json!(Some(parameter.form.kind).filter(|kind| *kind != ValueKind::Text))),
        ("format", json!(parameter.form.format)),
        ("pattern", json!(parameter.form.pattern)),
    ])
}

fn step(step: &Step) -> Value {
    let head = [
        ("id", json!(step.id)),
        ("kind", json!(step.tool_call().is_none().then(|| step.kind.name()))),
        ("description", text(&step.description)),
        ("when", json!(step.when.as_deref().map(condition))),
        ("for_each", json!(step.for_each)),
    ];
    let policy = object([
        ("requires_approval", flag(step.policy.requires_approval)),
        ("workflow_class", json!(step.policy.workflow_class)),
    ]);
    let tail = [
        ("require", json!(step.require.as_deref().map(condition))),
        ("expected_state", json!(step.expected_state.as_deref().map(expected_state))),
        ("timeout_ms", json!(step.timeout_ms)),
        ("policy", if step.policy == Default::default() { Value::Null } else { policy }),
        ("save_as", json!(step.save_as)),
        ("retry", json!(step.retry)),
        ("optional", flag(step.optional)),
        ("max_visits", json!(step.max_visits)),
        ("on_failure", json!(step.on_failure)),
        ("next_step_id", json!(step.next_step_id)),
    ];
    object(head.into_iter().chain(kind(&step.kind)).chain(tail))
}

fn kind(kind: &StepKind) -> Vec<(&'static str, Value)> {
    let unless_empty = |args: &Args, value| if args.is_empty() { Value::Null } else { value };
    match kind {
        StepKind::Tool(call) => {
            let mut order = Vec::new();
            if let Some(spec) = call.spec() {
                // What it acts on reads best before how.
                order = spec.keys();
                order.rotate_left(spec.args.len());
            }
            let mut args = ordered(&call.args, &order);
            for (key, text) in call.args.iter().filter(|(key, _)| call.holds_json(key)) {
                if let Ok(nested @ (Value::Object(_) | Value::Array(_))) =
                    serde_json::from_str(text)
                {
                    args[key] = nested;
                }
            }
            vec![
                ("tool", json!(call.tool)),
                ("args", unless_empty(&call.args, args)),
                ("expect_change", json!((!call.expect_change).then_some(false))),
                ("irreversible", flag(call.irreversible)),
            ]
        }
        StepKind::Goal(goal) => {
            vec![
                ("goal", json!(goal.goal)),
                ("max_actions", json!(goal.max_actions)),
                ("read_only", flag(goal.read_only)),
            ]
        }
        StepKind::Skill(call) => vec![
            ("skill_id", json!(call.skill_id)),
            ("args", unless_empty(&call.args, json!(call.args))),
        ],
        StepKind::Wait(wait) => vec![
            ("condition", condition(&wait.condition)),
            ("timeout_seconds", seconds(wait.timeout_seconds)),
            ("poll_interval_seconds", seconds(wait.poll_interval_seconds)),
        ],
        StepKind::Branch(branch) => vec![
            ("condition", condition(&branch.condition)),
            ("on_true", json!(branch.on_true)),
            ("on_false", json!(branch.on_false)),
        ],
        StepKind::Input(input) => {
            vec![("prompt", json!(input.prompt)), ("secret", flag(input.secret))]
        }
        StepKind::End(end) => vec![
            ("status", json!(if end.failed { "failed" } else { "completed" })),
            ("message", text(&end.message)),
        ],
        StepKind::Block(block) => vec![
            ("while", json!(block.repeat_while.as_ref().map(condition))),
            ("max_rounds", json!(block.max_rounds)),
            ("steps", list(&block.steps, step)),
            ("finally", list(&block.finally, step)),
        ],
        StepKind::Script(script) => {
            vec![("code", json!(script.code)), ("tools", list(&script.tools, |it| json!(it)))]
        }
        StepKind::Assert(assert) => {
            vec![("condition", condition(&assert.condition)), ("message", text(&assert.message))]
        }
        _ => Vec::new(),
    }
}

/// `args` in the order of `keys`, and any others after them.
fn ordered(args: &Args, keys: &[impl AsRef<str>]) -> Value {
    let mut members: Vec<_> = args.iter().collect();
    members.sort_by_key(|(key, _)| {
        keys.iter().position(|it| it.as_ref() == *key).unwrap_or(keys.len())
    });
    members.into_iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

fn condition(condition: &Condition) -> Value {
    let params = Some(&condition.params).filter(|params| !Map::is_empty(params));
    object([("kind", json!(condition.kind)), ("params", json!(params))])
}

fn expected_state(expected: &ExpectedState) -> Value {
    object([
        ("package_name", json!(expected.package_name)),
        ("foreground_app", json!(expected.foreground_app)),
        ("window_title", json!(expected.window_title)),
        ("screen_text_contains", list(&expected.screen_text_contains, |it| json!(it))),
        ("element_present", list(&expected.element_present, |it| ordered(it, Selector::KEYS))),
        ("screen_text_lacks", list(&expected.screen_text_lacks, |it| json!(it))),
        ("element_absent", list(&expected.element_absent, |it| ordered(it, Selector::KEYS))),
        ("keyboard_visible", json!(expected.keyboard_visible)),
        ("toast", json!(expected.toast)),
    ])
}

/// Adds a value on a new line, spread over several if it does not fit.
fn entry(file: &mut String, depth: usize, key: Option<&str>, value: &Value) {
    let indent = "  ".repeat(depth);
    let head = format!("\n{indent}{}", label(key));
    let line = one_line(value);
    let children = children(value);
    file.push_str(&head);
    if children.is_empty() || head.len() + line.chars().count() <= LINE_WIDTH {
        return file.push_str(&line);
    }
    let (opening, closing) = if value.is_array() { ('[', ']') } else { ('{', '}') };
    for (index, (key, child)) in children.into_iter().enumerate() {
        file.push(if index == 0 { opening } else { ',' });
        entry(file, depth + 1, key, child);
    }
    file.push_str(&format!("\n{indent}{closing}"));
}

fn children(value: &Value) -> Vec<(Option<&str>, &Value)> {
    let members =
        value.as_object().into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value));
    members.chain(value.as_array().into_iter().flatten().map(|item| (None, item))).collect()
}

fn label(key: Option<&str>) -> String {
    key.map(|key| format!("{}: ", json!(key))).unwrap_or_default()
}

fn one_line(value: &Value) -> String {
    let parts = children(value).into_iter().map(|(key, child)| label(key) + &one_line(child));
    let inner = parts.collect::<Vec<_>>().join(", ");
    match value {
        Value::Array(_) => format!("[{inner}]"),
        Value::Object(members) if !members.is_empty() => format!("{{ {inner} }}"),
        // Written plainly, these would be read as leftovers of TouchPilot's.
        Value::String(text) if text == "null" || is_reason(text) => {
            format!("\"\\u{:04x}{}", text.as_bytes()[0], &value.to_string()[2..])
        }
        _ => value.to_string(),
    }
}
