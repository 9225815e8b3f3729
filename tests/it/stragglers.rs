//! An action that has begun on the phone and outlives its sender. Nothing may overtake it: a late
//! tap to focus a field would land on whatever is there by then.

use serde_json::json;
use tapline_device::Delivery;
use tapline_model::{Decision, Plan, RunStatus};
use tapline_runner::{Resume, RetryFrom, RunError, Start};

use crate::bench::*;
use crate::wire::{Moment, RUN, Wire, WiredPhone};

/// Its first action only focuses the field.
fn typing() -> Plan {
    plan(json!([call("type_text", json!({ "target_view_id": "search", "text": "x" }))]))
}

/// The bench's phone, on which every action that is asked about is still running.
fn busy(bench: &Bench) -> WiredPhone {
    let mut phone = Wire::new(|_| None).phone(&bench.phone);
    phone.verdict = Some(Delivery::Running);
    phone
}

/// Checks that a run has given up without a further tap, and gives its id.
fn held_back<T: std::fmt::Debug>(outcome: Result<T, RunError>, bench: &Bench, taps: u64) -> String {
    assert_eq!(bench.phone.state().counts.taps, taps);
    match outcome {
        Err(RunError::PhoneBusy { run_id, .. }) => run_id,
        other => panic!("{other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_resume_waits_for_a_preparation() {
    let bench = Bench::in_lab("Fields").await;
    bench.crash(typing(), Moment::BeforeAction, 1).await;
    let taps = bench.phone.state().counts.taps;
    for _ in 0..2 {
        held_back(bench.runner().resume(RUN, &busy(&bench), Resume::default()).await, &bench, taps);
        assert_eq!(bench.phone.state().receipt_folders, 1);
    }
    assert_completed(&bench.resume(RUN).await);
    assert_eq!(bench.phone.state().receipt_folders, 0);
}

#[tokio::test(start_paused = true)]
async fn a_run_waits_for_a_preparation_whose_answer_was_lost() {
    let bench = Bench::in_lab("Fields").await;
    bench.quirk(|quirks| quirks.lose_next_reply = true);
    let taps = bench.phone.state().counts.taps + 1;
    let outcome = bench.runner().start(typing(), &busy(&bench), Start::default().id(RUN)).await;
    held_back(outcome, &bench, taps);
    assert_eq!(bench.phone.state().counts.keys, 0);
    assert_completed(&bench.resume(RUN).await);
}

#[tokio::test(start_paused = true)]
async fn a_retry_waits_for_what_the_cancelled_run_had_begun() {
    for (page, plan) in [("Fields", typing()), ("Counter", plan(json!([tap("Add one")])))] {
        let bench = Bench::in_lab(page).await;
        bench.crash(plan, Moment::BeforeAction, 1).await;
        bench.runner().cancel(RUN, "tester").await.unwrap();
        bench.runner().fence(RUN, &busy(&bench)).await.unwrap();
        assert_eq!(bench.phone.state().receipt_folders, 1);
        let (taps, redo) = (bench.phone.state().counts.taps, RetryFrom::default().redo(true));

        let retry = held_back(bench.runner().retry(RUN, &busy(&bench), redo).await, &bench, taps);
        let resumed = bench.runner().resume(&retry, &busy(&bench), Resume::default()).await;
        held_back(resumed, &bench, taps);
        assert_completed(&bench.resume(&retry).await);
        assert_eq!(bench.phone.state().receipt_folders, 0);
    }
}

#[tokio::test(start_paused = true)]
async fn an_action_that_counts_as_done_is_waited_for_all_the_same() {
    for proof in [json!({ "screen_text_contains": ["Count 1"] }), json!({})] {
        let bench = Bench::in_lab("Counter").await;
        let first = with(tap("Add one"), json!({ "expected_state": proof }));
        bench.crash(plan(json!([first, tap("Add one")])), Moment::AfterAction, 1).await;
        let (runner, phone, taps) = (bench.runner(), busy(&bench), bench.phone.state().counts.taps);

        let mut outcome = runner.resume(RUN, &phone, Resume::default()).await;
        if proof == json!({}) {
            assert_eq!(outcome.unwrap().status, RunStatus::Waiting);
            runner.decide(RUN, Decision::Done, "tester", None).await.unwrap();
            outcome = runner.resume(RUN, &phone, Resume::default()).await;
        }
        held_back(outcome, &bench, taps);
        assert_completed(&bench.resume(RUN).await);
        assert_eq!(bench.phone.state().counter, 2);
    }
}

#[tokio::test(start_paused = true)]
async fn only_an_ended_run_is_fenced() {
    let bench = Bench::in_lab("Fields").await;
    bench.crash(typing(), Moment::BeforeAction, 1).await;
    let runner = bench.runner();
    assert!(matches!(runner.fence(RUN, &bench.phone).await, Err(RunError::Refused(_))));
    assert_eq!(bench.phone.state().receipt_folders, 1);

    runner.cancel(RUN, "tester").await.unwrap();
    runner.fence(RUN, &bench.phone).await.unwrap();
    assert_eq!(bench.phone.state().receipt_folders, 0);
}
