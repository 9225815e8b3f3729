//! What is written reads back the same.

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use tapline_model::device::Selector;
use tapline_model::{
    Args, Condition, Definition, ExpectedState, ForEach, Interrupt, Origin, Parameter, Retry,
    SkillScope, Step, StepKind, StepPolicy, ToolCall, WorkflowClass,
};
use tapline_schema::write;

use crate::{parse, valid, written};

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Any text that is not blank.
fn text() -> BoxedStrategy<String> {
    let leftovers =
        select(&["null", "tap changed screen or focus state"][..]).prop_map(String::from);
    let any_text = vec(any::<char>(), 0..12).prop_map(|chars| String::from_iter(chars) + "x");
    prop_oneof![1 => leftovers, 4 => any_text].boxed()
}

fn args() -> impl Strategy<Value = Args> {
    btree_map(text(), text(), 0..3).prop_map(Args::from_iter)
}

fn condition() -> BoxedStrategy<Condition> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    let value = scalar.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(text(), inner, 0..3).prop_map(Value::from_iter),
        ]
    });
    let params = vec((prop_oneof![text(), Just("text".to_owned())], value), 0..3);
    let build = |(kind, params): (String, Vec<_>)| {
        params
            .into_iter()
            .fold(Condition::new(kind), |it, (name, value): (String, Value)| it.with(name, value))
    };
    (text(), params).prop_map(build).boxed()
}

prop_compose! {
    fn expected_state()(
        texts in vec(text(), 0..3),
        singles in [option::of(text()), option::of(text()), option::of(text())],
        elements in vec(btree_map(select(Selector::KEYS).prop_map(String::from), text(), 0..3), 0..3),
        keyboard in any::<Option<bool>>(),
    ) -> Option<Box<ExpectedState>> {
        let mut expected = ExpectedState::texts(texts);
        [expected.package_name, expected.foreground_app, expected.window_title] = singles;
        (expected.element_present, expected.keyboard_visible) = (elements.into_iter().map(Args::from_iter).collect(), keyboard);
        (!expected.is_empty()).then(|| expected.into())
    }
}

prop_compose! {
    fn bare_step()(
        kind in 0..8, [id, one, other] in [text(), text(), text()], args in args(), condition in condition(),
        flags in any::<[bool; 2]>(), count in any::<Option<u32>>(), seconds in option::of(0.0..1e6),
    ) -> Step {
        let step = match kind {
            0 => Step::goal(id, one),
            1 => Step::skill(id, one, args),
            2 => Step::wait(id, condition),
            3 => Step::branch(id, condition, one, other),
            4 if flags[0] => Step::secret_input(id, one),
            4 => Step::input(id, one),
            5 => Step::complete(id, one),
            6 => Step::fail(id, one),
            _ => Step::new(id, StepKind::Tool(ToolCall::new(one, args))),
        };
        step.with(|step| match &mut step.kind {
            StepKind::Tool(call) => [call.expect_change, call.irreversible] = flags,
            StepKind::Goal(goal) => goal.max_actions = count,
            StepKind::Wait(wait) => {
                (wait.timeout_seconds, wait.poll_interval_seconds) = (count.map(f64::from), seconds);
            }
            _ => {}
        })
    }
}

prop_compose! {
    fn step()(
        mut step in bare_step(),
        [description, save_as, on_failure, next] in [(); 4].map(|()| option::of(text())),
        conditions in [option::of(condition()), option::of(condition())],
        expected in option::of(expected_state()),
        numbers in any::<(Option<i64>, Option<u32>, Option<(u32, u32)>)>(),
        flags in any::<[bool; 2]>(),
        class in option::of(select(WorkflowClass::ALL)),
        for_each in option::of((text(), text())),
    ) -> Step {
        step.description = description.unwrap_or_default();
        (step.save_as, step.on_failure, step.next_step_id) = (save_as, on_failure, next);
        [step.when, step.require] = conditions.map(|condition| condition.map(Box::new));
        step.expected_state = expected.flatten();
        (step.timeout_ms, step.max_visits) = (numbers.0, numbers.1);
        step.retry = numbers.2.map(|(attempts, delay)| Retry::new(attempts, delay));
        (step.optional, step.policy) = (flags[0], StepPolicy::new(flags[1], class));
        step.for_each = for_each.map(|(list, item)| ForEach::new(list, item));
        step
    }
}

prop_compose! {
    fn definition()(
        [id, title, description] in [text(), text(), text()],
        [package, entry] in [option::of(text()), option::of(text())],
        origin in select(&[Origin::Author, Origin::Model, Origin::Mcp][..]),
        parameters in vec((text(), text(), option::of(text()), any::<[bool; 2]>()), 0..3),
        scope in option::of((option::of(text()), vec(text(), 0..3))),
        interrupts in vec((condition(), vec(bare_step(), 0..2)), 0..2),
        steps in vec(step(), 0..4),
    ) -> Definition {
        let mut definition = Definition::new(id, title);
        (definition.description, definition.origin, definition.steps) = (description, origin, steps);
        (definition.expected_foreground_package, definition.entry_step_id) = (package, entry);
        for (name, description, default, flags) in parameters {
            let mut parameter = Parameter::new(name);
            (parameter.description, parameter.default) = (description, default);
            [parameter.required, parameter.secret] = flags;
            definition.parameters.push(parameter);
        }
        definition.skill_scope = scope.map(|fields| {
            let mut scope = SkillScope::default();
            (scope.skill_id, scope.allowed_tools) = fields;
            scope
        });
        definition.interrupts = interrupts.into_iter().map(|it| Interrupt::new(it.0, it.1)).collect();
        definition
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_definition_reads_back_the_same(definition in definition()) {
        let document = parse(&write(&definition));
        prop_assert_eq!(document.definition(), &definition);
    }
}

#[test]
fn a_file_is_laid_out_for_review() {
    let text = include_str!("every_key.json").replace("\r\n", "\n");
    assert_eq!(written(&valid(&text)), text);
}

#[test]
fn a_number_in_a_nested_selector_stays_as_it_is_written() {
    let file = r#"{ "version": 1, "id": "a", "title": "A", "steps": [
        { "id": "pay", "tool": "tap", "args": { "text": "Pay", "below_element": { "text": 10.50 } } }
    ] }"#;
    let workflow = valid(file);
    let call = workflow.steps[0].tool_call().unwrap();
    assert_eq!(call.args.get("below_element").unwrap(), r#"{"text":"10.50"}"#);
}
