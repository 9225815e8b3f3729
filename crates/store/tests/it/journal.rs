use std::{fs, slice};

use serde_json::json;
use tapline_model::device::Scene;
use tapline_model::{
    CallResult, Checkpoint, Decision, Event, EventKind, Evidence, Origin, Run, RunStatus, Skill,
    Source, Store, StoreError, ToolCall, WaitReason, Waiting,
};

use crate::{Sandbox, at, get, plan, result, rows, start};

fn call(step_id: &str) -> CallResult {
    CallResult::new(step_id, ToolCall::new("tap", [("text", "OK")]), true, "", at(1))
}

#[tokio::test]
async fn a_run_is_whole_in_a_freshly_opened_store() {
    let sandbox = Sandbox::new();
    let mut run =
        Run::new("it's\0odd", "flow", "phone", "2026-03-01T10:00:00.000000001Z".parse().unwrap());
    let mut waiting = Waiting::new(WaitReason::Input, "code", "Code?", at(5));
    waiting.decision = Some(Decision::Answer("007".into()));
    (run.status, run.waiting, run.origin) = (RunStatus::Waiting, Some(waiting), Origin::Mcp);
    (run.current_step_id, run.error) = (Some("code".into()), Some("none yet".into()));
    (run.retry_of, run.updated_at) = (Some("earlier".into()), at(9));
    let variables =
        json!({"id": "007", "n": 0.1, "big": u64::MAX, "none": null, "o": {"z": [1], "a": "é"}});
    run.variables = serde_json::from_value(variables).unwrap();
    run.step_results = vec![result(0), result(1)];
    run.events = vec![Event::new(EventKind::Asked, &run, at(5), "Code?")];

    let mut pinned = plan("Flow").with_skill(Skill::flow_template(plan("Skill").workflow).unwrap());
    pinned.recordings.insert("goal".into(), plan("Recording").workflow);
    pinned.source = Some(Source::new("flow.json", vec![3]));
    pinned.settings.insert("driver".into(), "u2".into());
    sandbox.open("store").create_run(&run, &pinned).await.unwrap();

    let store = sandbox.open("store");
    assert_eq!(get(&store, &run.id).await, run);
    assert_eq!(store.get_plan(&run.id).await.unwrap(), pinned);
    assert_eq!(serde_json::from_value::<Run>(json!(run)).unwrap(), run);
}

#[tokio::test]
async fn results_keep_their_order_and_their_run() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let _claims = (start(&store, "a").await, start(&store, "b").await);
    for sequence in 0..12 {
        store.append_step_result("a", &result(sequence)).await.unwrap();
        store.append_step_result("b", &result(100 + sequence)).await.unwrap();
    }
    assert_eq!(get(&store, "a").await.step_results, (0..12).map(result).collect::<Vec<_>>());
    assert_eq!(get(&store, "b").await.step_results, (100..112).map(result).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_tally_agrees_with_the_results_that_it_stands_for() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let _claims = (start(&store, "a").await, start(&store, "b").await);
    let odd = "\"é\0\n😀";
    let visits =
        [("007", true, None), (odd, true, Some(0)), (odd, false, Some(1)), ("007", true, None)];
    for (sequence, (step_id, success, item)) in visits.into_iter().enumerate() {
        let mut visit = result(sequence);
        (visit.step_id, visit.success, visit.item) = (step_id.into(), success, item);
        store.append_step_result("a", &visit).await.unwrap();
        store.append_step_result("b", &result(sequence)).await.unwrap();
    }
    let (run, tally) = store.get_run_tallied("a").await.unwrap().unwrap();
    assert_eq!((tally.results(), tally.arrivals("007"), tally.arrivals(odd)), (4, 2, 1));
    assert_eq!([odd, "007", "home"].map(|id| tally.succeeded(id)), [Some(false), Some(true), None]);

    let mut whole = get(&store, "a").await;
    assert_eq!(tally, std::mem::take(&mut whole.step_results).iter().collect());
    assert_eq!(run, whole);
}

#[tokio::test]
async fn a_run_keeps_its_version_and_equal_plans_are_stored_once() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    start(&store, "a").await;
    store.save_definition(&plan("Edited").workflow).await.unwrap();
    assert_eq!(store.get_definition("flow").await.unwrap().unwrap().title, "Edited");
    assert_eq!(store.get_plan("a").await.unwrap(), plan("Flow"));

    start(&store, "b").await;
    assert_eq!(store.get_definition("flow").await.unwrap().unwrap().title, "Flow");
    assert_eq!((rows(&store, "workflow_definitions"), rows(&store, "workflow_plans")), (2, 1));
    assert_eq!(store.get_definition("other").await, Ok(None));
}

#[tokio::test]
async fn a_checkpoint_keeps_calls_until_their_step_has_a_result() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let (run, claim) = start(&store, "a").await;
    let (calls, results) = ([call("one"), call("two")], [result(0)]);
    for call in &calls {
        let mut checkpoint = Checkpoint::new(&run, "in a skill");
        checkpoint.calls = slice::from_ref(call);
        store.checkpoint(&claim, checkpoint).await.unwrap();
    }
    store.update_run(&run).await.unwrap();
    let progress = store.get_progress("a").await.unwrap();
    assert_eq!((progress.state.as_str(), progress.calls.as_slice()), ("in a skill", &calls[..]));

    let events = [Event::new(EventKind::Resumed, &run, at(2), "")];
    let mut checkpoint = Checkpoint::new(&run, "");
    (checkpoint.results, checkpoint.events) = (&results, &events);
    store.checkpoint(&claim, checkpoint).await.unwrap();
    let stored = get(&store, "a").await;
    assert_eq!((stored.step_results, stored.events), (results.into(), events.into()));
    assert_eq!(store.get_progress("a").await.unwrap(), Default::default());
}

#[tokio::test]
async fn a_checkpoint_writes_only_the_variables_that_it_names() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let (mut run, claim) = start(&store, "a").await;
    run.variables = serde_json::from_value(json!({"kept": 1, "set": 1, "gone": 1})).unwrap();
    store.update_run(&run).await.unwrap();

    run.variables = serde_json::from_value(json!({"kept": 2, "set": 2, "new": 2})).unwrap();
    let changed = ["set", "new", "gone"].map(String::from);
    let mut checkpoint = Checkpoint::new(&run, "");
    checkpoint.changed_variables = &changed;
    store.checkpoint(&claim, checkpoint).await.unwrap();
    assert_eq!(json!(get(&store, "a").await.variables), json!({"kept": 1, "set": 2, "new": 2}));

    run.variables.clear();
    store.update_run(&run).await.unwrap();
    assert!(get(&store, "a").await.variables.is_empty());
}

#[tokio::test]
async fn a_step_logs_two_pages_and_now_and_then_a_new_one() {
    // Few enough that the log does not start again.
    const STEPS: u64 = 100;
    const FRAME_BYTES: u64 = 4096 + 24;
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let (mut run, claim) = start(&store, "a").await;
    let frames = || fs::metadata(sandbox.path("store-wal")).unwrap().len() / FRAME_BYTES;
    let before = frames();
    for sequence in 0..STEPS as usize {
        (run.status, run.updated_at) = (RunStatus::Running, at(sequence as i64));
        let results = [result(sequence)];
        let mut checkpoint = Checkpoint::new(&run, "notes");
        checkpoint.results = &results;
        store.checkpoint(&claim, checkpoint).await.unwrap();
    }
    assert!((2 * STEPS..STEPS * 9 / 4).contains(&(frames() - before)), "{}", frames() - before);
}

#[tokio::test]
async fn a_request_to_cancel_reaches_the_next_checkpoint() {
    let sandbox = Sandbox::new();
    let (store, other) = (sandbox.open("store"), sandbox.open("store"));
    let (run, claim) = start(&store, "a").await;
    assert_eq!(store.checkpoint(&claim, Checkpoint::new(&run, "")).await, Ok(Default::default()));
    other.request_cancel("a", "ada").await.unwrap();
    other.request_cancel("a", "bob").await.unwrap();
    let committed = store.checkpoint(&claim, Checkpoint::new(&run, "")).await.unwrap();
    assert_eq!(committed.cancelled_by.as_deref(), Some("ada"));
    assert_eq!(store.cancel_request("a").await, Ok(Some("ada".into())));
}

#[tokio::test]
async fn evidence_comes_back_in_order_and_the_later_replaces() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    start(&store, "a").await;
    let [mut first, mut second] = [Evidence::default(), Evidence::default()];
    second.sequence = 7;
    store.save_evidence("a", &second).await.unwrap();
    (second.screenshot, second.log) = (Some(vec![0x89, 0, 0xFF]), Some("log".into()));
    second.scene = Scene::from_dump(r#"<hierarchy><node text="OK"/></hierarchy>"#).ok();
    first.note = Some("it showed a secret".into());
    store.save_evidence("a", &second).await.unwrap();
    store.save_evidence("a", &first).await.unwrap();
    assert_eq!(store.get_evidence("a").await.unwrap(), [first, second]);
}

#[tokio::test]
async fn unknown_and_repeated_ids_are_refused() {
    let sandbox = Sandbox::new();
    let store = sandbox.open("store");
    let (mut run, claim) = start(&store, "a").await;
    let exists = StoreError::RunExists("a".into());
    assert_eq!(store.create_run(&run, &plan("Other")).await.unwrap_err(), exists);
    drop(claim);
    assert_eq!(store.create_run(&run, &plan("Other")).await.unwrap_err(), exists);
    assert_eq!(store.get_definition("flow").await.unwrap().unwrap().title, "Flow");

    run.id = "b".into();
    assert_eq!(store.get_run("b").await, Ok(None));
    for error in [
        store.update_run(&run).await.unwrap_err(),
        store.append_step_result("b", &result(0)).await.unwrap_err(),
        store.get_plan("b").await.unwrap_err(),
        store.claim_run("b").await.unwrap_err(),
        store.request_cancel("b", "ada").await.unwrap_err(),
    ] {
        assert_eq!(error, StoreError::UnknownRun("b".into()));
    }
}
