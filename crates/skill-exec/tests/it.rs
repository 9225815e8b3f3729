//! Skills against a mock executor, which fails on any call that a test does not expect.
#![cfg(test)]

use async_trait::async_trait;
use mockall::{Sequence, mock};
use serde_json::{Value, json};
use tapline_model::device::Scene;
use tapline_model::{
    Advice, Args, CallResult, Condition, Definition, Parameter, Skill, Step, Suspended,
    ToolExecutor, Usage, Variables, Workflow,
};
use tapline_skill_exec::{SkillError, check_arguments, run, run_steps};

mock! {
    Executor {}

    #[async_trait]
    impl ToolExecutor for Executor {
        async fn execute(&mut self, step: &Step, variables: &Variables) -> Result<CallResult, Suspended>;
        async fn look(&mut self) -> Result<Result<Scene, String>, Suspended>;
        async fn unmet_expectation(&mut self) -> Result<Option<String>, Suspended>;
        fn record_usage(&mut self, usage: Usage);
    }
}

#[derive(Clone, Copy)]
enum Answer {
    Succeeds,
    Reads(&'static str),
    Skips,
    Fails,
    Suspends,
}
use Answer::{Fails, Reads, Skips, Succeeds, Suspends};

/// An executor that expects exactly these calls, in this order.
fn expecting(script: &[(&'static str, Answer)]) -> MockExecutor {
    let (mut executor, mut sequence) = (MockExecutor::new(), Sequence::new());
    for &(call, answer) in script {
        let expectation = executor.expect_execute().once().in_sequence(&mut sequence);
        expectation.withf(move |step, _| step.tool_call().unwrap().to_string() == call);
        expectation.returning(move |step, _| {
            let call = step.tool_call().unwrap().clone();
            let mut result = CallResult::new(&step.id, call, true, "", Default::default());
            match answer {
                Succeeds => {}
                Reads(text) => result.value = Some(text.into()),
                Skips => result.skipped = true,
                Fails => (result.success, result.detail) = (false, "no such element".into()),
                Suspends => return Err(Suspended),
            }
            Ok(result)
        });
    }
    executor
}

fn read(id: &str) -> Step {
    Step::tool(id, "read_text", [("view_id", id)]).with(|step| step.save_as = Some(id.into()))
}

fn search(edit: impl FnOnce(&mut Definition)) -> Skill {
    let mut definition = Definition::new("search", "Search");
    definition.parameters = ["query", "way", "button", "unused"].map(Parameter::new).into();
    definition.parameters[2].default = Some("Go".into());
    definition.steps = vec![
        Step::tool("type", "type_text", [("text", "{query}")]),
        Step::tool("go", "tap", [("text", "{button}")]),
        read("first"),
        Step::tool("open", "scroll_to_element", [("text", "{first}"), ("direction", "{way}")]),
    ];
    edit(&mut definition);
    Skill::flow_template(Workflow::new(definition).unwrap()).unwrap()
}

fn variables(value: Value) -> Variables {
    serde_json::from_value(value).unwrap()
}

fn good_args() -> Variables {
    variables(json!({"query": "{button}", "way": "forward"}))
}

const GOOD_CALLS: [(&str, Answer); 4] = [
    (r#"type_text text="{button}""#, Succeeds),
    (r#"tap text="Go""#, Succeeds),
    (r#"read_text view_id="first""#, Reads("Tea")),
    (r#"scroll_to_element direction="forward" text="Tea""#, Succeeds),
];

#[tokio::test]
async fn good_arguments_give_exactly_the_expected_calls() {
    let outcome = run(&search(|_| {}), &good_args(), &mut expecting(&GOOD_CALLS)).await.unwrap();
    assert_eq!((outcome.failure, outcome.saved.into()), (None, json!({"first": "Tea"})));
}

#[tokio::test]
async fn missing_and_unknown_arguments_are_all_listed_before_any_call() {
    let args = variables(json!({"qeury": "tea", "colour": "red"}));
    let error = run(&search(|_| {}), &args, &mut expecting(&[])).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the skill `search` needs `query`, `way` and has no parameter `colour`, \
         `qeury` (did you mean `query`?)"
    );
}

#[tokio::test]
async fn an_argument_that_spoils_the_last_call_fails_before_the_first() {
    let args = variables(json!({"query": "tea", "way": "sideways"}));
    let error = run(&search(|_| {}), &args, &mut expecting(&[])).await.unwrap_err();
    assert!(matches!(error, SkillError::Invalid { .. }));
    assert!(error.to_string().contains("step `open`: `direction` must be"), "{error}");
}

#[tokio::test]
async fn advice_cannot_be_invoked() {
    let advice = Skill::advice("tips", "Tips", "", Advice::default());
    let refusal = SkillError::NotInvocable("tips".into());
    assert_eq!(check_arguments(&advice, &Args::new()), Err(refusal.clone()));
    assert_eq!(run(&advice, &Variables::new(), &mut expecting(&[])).await, Err(refusal));
}

#[tokio::test]
async fn a_suspension_is_passed_up_at_once_even_from_an_optional_step() {
    let skill = search(|definition| definition.steps[0].optional = true);
    let mut executor = expecting(&[(GOOD_CALLS[0].0, Suspends)]);
    assert_eq!(run(&skill, &good_args(), &mut executor).await, Err(SkillError::Suspended));
}

#[tokio::test]
async fn only_a_failure_that_is_not_optional_stops_it() {
    let steps = [read("a").with(|s| s.optional = true), read("b"), read("c"), read("d"), read("e")];
    let mut executor = expecting(&[
        (r#"read_text view_id="a""#, Fails),
        (r#"read_text view_id="b""#, Skips),
        (r#"read_text view_id="c""#, Reads("kept")),
        (r#"read_text view_id="d""#, Fails),
    ]);
    let outcome = run_steps(&steps, Variables::new(), &mut executor).await.unwrap();
    assert_eq!(outcome.failure.unwrap(), "step `d`: no such element");
    assert_eq!(Value::from(outcome.saved), json!({"c": "kept"}));
}

#[tokio::test]
async fn a_call_that_cannot_be_filled_is_never_sent_but_its_guard_still_counts() {
    let unguarded = Step::tool("use", "tap", [("text", "{code}")]);
    let saved = Condition::new("step_result_success").with("step_id", "code");
    let guarded = unguarded.clone().with(|step| step.when = Some(saved.into()));
    let unset = Some("step `use`: `{code}` has no value");
    for (step, script, failure) in [
        (&unguarded, &[][..], unset),
        (&guarded, &[("get_foreground_app", Skips)], None),
        (&guarded, &[("get_foreground_app", Succeeds)], unset),
    ] {
        let (steps, mut executor) = ([step.clone()], expecting(script));
        let outcome = run_steps(&steps, Variables::new(), &mut executor).await.unwrap();
        assert_eq!(outcome.failure.as_deref(), failure);
    }
}

#[tokio::test]
async fn the_executor_gets_the_scope_for_its_conditions() {
    let mut executor = MockExecutor::new();
    let scope = variables(json!({"query": "{button}", "way": "forward", "button": "Go"}));
    let expectation = executor.expect_execute().once().withf(move |_, given| *given == scope);
    expectation.returning(|_, _| Err(Suspended));
    assert_eq!(run(&search(|_| {}), &good_args(), &mut executor).await, Err(SkillError::Suspended));
}

#[tokio::test]
async fn the_expected_app_is_checked_at_the_end() {
    for (package, failure) in
        [("org.shop", None), ("org.mail", Some("at the end org.shop is in front, not org.mail"))]
    {
        let skill = search(|skill| skill.expected_foreground_package = Some(package.into()));
        let scene = Scene::from_dump(r#"<hierarchy><node package="org.shop"/></hierarchy>"#);
        let mut executor = expecting(&GOOD_CALLS);
        executor.expect_look().return_once(|| Ok(Ok(scene.unwrap())));
        let outcome = run(&skill, &good_args(), &mut executor).await.unwrap();
        assert_eq!(outcome.failure.as_deref(), failure);
    }
}
