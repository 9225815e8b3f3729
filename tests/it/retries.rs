//! A new run takes over from one that failed, and repeats nothing by accident.

use serde_json::{Value, json};
use tapline_model::Run;
use tapline_runner::{RetryFrom, RunError};

use crate::bench::*;

async fn retry(bench: &Bench, run: &Run, from: RetryFrom) -> Result<Run, RunError> {
    bench.runner().retry(&run.id, &bench.phone, from).await
}

fn step(id: &str, text: &str) -> Value {
    with(tap(text), json!({ "id": id, "timeout_ms": 250 }))
}

fn rename(bench: &Bench, from: &str, to: &str) {
    bench.quirk(|quirks| quirks.renames = [(from.into(), to.into())].into());
}

fn would_repeat(id: &str) -> Result<Run, RunError> {
    Err(RunError::WouldRepeat(vec![id.into()]))
}

#[tokio::test(start_paused = true)]
async fn a_step_that_sent_nothing_is_simply_retried_and_only_once() {
    let bench = Bench::in_lab("Counter").await;
    let first = bench
        .steps(json!([step("a", "Add one"), read_into("seen", "count"), step("b", "Plus")]))
        .await;
    let second = retry(&bench, &first, RetryFrom::default()).await.unwrap();
    assert_failed(&second, "step `b`");

    rename(&bench, "Add one", "Plus");
    let third = retry(&bench, &second, RetryFrom::default()).await.unwrap();
    assert_completed(&third);
    assert_eq!((path_of(&third), third.retry_of.as_ref()), (vec!["b"], Some(&second.id)));
    assert_eq!((&third.variables["seen"], bench.phone.state().counter), (&json!("Count 1"), 2));

    assert_eq!(
        retry(&bench, &second, RetryFrom::default()).await,
        Err(RunError::AlreadyRetried(third.id.clone()))
    );
    assert!(matches!(retry(&bench, &third, RetryFrom::default()).await, Err(RunError::Refused(_))));
}

#[tokio::test(start_paused = true)]
async fn a_delivered_action_needs_redo_each_time() {
    let bench = Bench::in_lab("Counter").await;
    let options = json!({ "expected_state": { "screen_text_contains": ["Count 3"] }, "retry": { "attempts": 5 } });
    let mut run = bench.steps(json!([with(step("add", "Add one"), options)])).await;
    for count in 1..3 {
        assert_eq!(retry(&bench, &run, RetryFrom::default()).await, would_repeat("add"));
        assert_eq!(bench.phone.state().counter, count);
        run = retry(&bench, &run, RetryFrom::default().redo(true)).await.unwrap();
    }
    assert_completed(&run);
}

#[tokio::test(start_paused = true)]
async fn from_may_skip_a_delivered_step_but_not_go_back_over_one() {
    let bench = Bench::in_lab("Counter").await;
    let unmet = json!({ "expected_state": { "screen_text_contains": ["Never"] } });
    let look = with(read_into("seen", "count"), json!({ "id": "look" }));
    let first = bench
        .steps(json!([look, with(step("add", "Add one"), unmet), step("last", "Absent")]))
        .await;
    let from = |id: &str| RetryFrom::default().step(id);

    assert_eq!(retry(&bench, &first, from("look")).await, would_repeat("add"));
    assert!(matches!(retry(&bench, &first, from("nowhere")).await, Err(RunError::Refused(_))));
    let second = retry(&bench, &first, from("last")).await.unwrap();
    assert_eq!(path_of(&second), ["last"]);
    // The tap was its parent's.
    assert_eq!(retry(&bench, &second, from("add")).await, would_repeat("add"));
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_corrected_plan_goes_on_at_the_failed_step() {
    let bench = Bench::in_lab("Counter").await;
    let run = bench.steps(json!([step("a", "Add one"), step("b", "Add won")])).await;
    let corrected = |steps| RetryFrom::default().plan(plan(steps));

    let reordered = json!([step("b", "Add one"), step("a", "Add one")]);
    assert_eq!(retry(&bench, &run, corrected(reordered)).await, would_repeat("a"));
    assert_completed(
        &retry(&bench, &run, corrected(json!([step("a", "Add one"), step("b", "Add one")])))
            .await
            .unwrap(),
    );
    assert_eq!(bench.phone.state().counter, 2);
}

#[tokio::test(start_paused = true)]
async fn a_loop_over_a_list_goes_on_at_the_failed_item() {
    let bench = Bench::in_lab("Counter").await;
    let add = workflow(json!({ "id": "add", "parameters": [{ "name": "label" }],
        "steps": [step("add", "{label}"), read_into("count", "count")] }));
    let plan = plan(
        json!({ "parameters": [{ "name": "labels", "default": r#"["Add one", "Plus", "More", "More"]"# }],
        "steps": [{ "kind": "skill", "skill_id": "add", "args": { "label": "{label}" },
            "for_each": { "in": "labels", "as": "label" }, "save_as": "counts" }] }),
    );
    let mut run =
        bench.run(plan.with_skill(tapline_model::Skill::flow_template(add).unwrap())).await;
    for label in ["Still wrong", "Plus", "More"] {
        rename(&bench, "Add one", label);
        run = retry(&bench, &run, RetryFrom::default()).await.unwrap();
    }
    assert_completed(&run);
    let counts: Value = (1..=4).map(|count| json!({ "count": format!("Count {count}") })).collect();
    assert_eq!((&run.variables["counts"], bench.phone.state().counter), (&counts, 4));
}

#[tokio::test(start_paused = true)]
async fn a_retry_needs_the_secrets_that_lie_ahead() {
    let bench = Bench::new();
    bench.quirk(|quirks| quirks.locked = true);
    let run = bench.run(fixture("interrupts")).await;
    bench.quirk(|quirks| quirks.locked = false);
    let from_the_top = |secrets| RetryFrom::with(secrets).step("close").redo(true);

    assert_eq!(
        retry(&bench, &run, from_the_top([].into())).await,
        Err(RunError::MissingSecrets(vec!["pin".into()]))
    );
    let run = retry(&bench, &run, from_the_top(pin())).await.unwrap();
    assert_completed(&run);
    assert_eq!(run.variables["pin"], "{pin}");
}
