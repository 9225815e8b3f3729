//! The serde form, which is the stored form.

use std::fmt::Debug;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapline_model::device::Rect;
use tapline_model::{
    Advice, CallResult, Decision, Event, EventKind, ExpectedState, GoalReport, Origin, Plan, Run,
    RunStatus, Skill, Step, StepResult, Target, ToolCall, Trace, Usage, WaitReason, Waiting,
    Workflow,
};

use crate::{back, definition, shows, variables};

fn stored<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) -> Value {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value);
    serde_json::from_str(&text).unwrap()
}

fn noon() -> Timestamp {
    "2026-03-01T12:00:00.25Z".parse().unwrap()
}

fn full_result() -> StepResult {
    let mut call =
        CallResult::new("pay", ToolCall::new("tap", [("text", "Pay")]), true, "", noon());
    (call.origin, call.delivered, call.guarded) = (Origin::Model, true, true);
    call.call.expect_change = false;
    call.target = Some(Target::new("Pay", Rect::parse("0,0,90,40").unwrap()));
    let mut report = GoalReport::default();
    (report.inputs, report.usage) = (variables(json!({"sum": 0.1})), Usage::one_call(900, 20));
    let mut result = StepResult::new(0, &Step::goal("pay", "Pay"), false, "no receipt", noon());
    (result.calls, result.goal, result.item) = (vec![call], Some(report.into()), Some(2));
    (result.task_id, result.value) = (Some("t-1".into()), Some(json!(["é", 1])));
    result
}

#[test]
fn a_result_round_trips_and_leaves_out_what_is_unset() {
    assert_eq!(stored(&full_result())["calls"][0]["origin"], "model");
    assert_eq!(
        stored(&StepResult::new(3, &back("a"), true, "pressed", noon())),
        json!({
            "sequence": 3, "step_id": "a", "kind": "tool", "success": true, "detail": "pressed",
            "task_id": null, "started_at": "2026-03-01T12:00:00.25Z", "timestamp": "2026-03-01T12:00:00.25Z",
        })
    );
}

#[test]
fn a_run_round_trips() {
    let mut run = Run::new("r-1", "sample", "sim", noon());
    let mut waiting = Waiting::new(WaitReason::InDoubt, "pay", "Did it happen?", noon());
    waiting.decision = Some(Decision::NotDone);
    (run.status, run.waiting) = (RunStatus::Waiting, Some(waiting));
    (run.variables, run.step_results) = (variables(json!({"rows": [null]})), vec![full_result()]);
    run.events.push(Event::new(EventKind::Asked, &run, noon(), "asked"));

    let form = stored(&run);
    assert_eq!([&form["status"], &form["waiting"]["reason"]], ["waiting", "in_doubt"]);
    assert!(run.delivered_guarded_action());
}

#[test]
fn a_plan_and_a_trace_round_trip() {
    let checked =
        back("a").with(|it| it.expected_state = Some(ExpectedState::texts(["Home"]).into()));
    let steps = [checked.clone(), Step::wait("b", shows("Done")), Step::fail("c", "no")];
    let mut plan = Plan::from(Workflow::new(definition(steps)).unwrap()).with_skill(Skill::advice(
        "tips",
        "Tips",
        "",
        Advice::default(),
    ));
    plan.recordings.insert("g".into(), Workflow::new(definition([back("a")])).unwrap());
    assert_eq!(stored(&plan)["workflow"]["steps"][2]["kind"]["end"]["failed"], true);

    let mut trace = Trace::default();
    trace.steps.push(checked.into());
    assert_eq!(stored(&trace)["steps"][0]["succeeded"], true);
}
