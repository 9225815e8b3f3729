//! What becomes of an action whose answer never came.

use std::time::Duration;

use serde_json::{Value, json};
use tapline_device::Delivery;
use tapline_model::{Decision, EventKind, RunStatus, StoreError, WaitReason};
use tapline_runner::{Resume, RunError, Start};
use tokio::time::sleep;

use crate::bench::*;
use crate::wire::{Fault, Moment, RUN, Wire};

/// A bench whose run was killed around its one tap on the counter.
async fn killed(moment: Moment, options: Value) -> Bench {
    let bench = Bench::in_lab("Counter").await;
    bench.crash(plan(json!([with(tap("Add one"), options)])), moment, 1).await;
    assert!(bench.store().get_run(RUN).await.unwrap().unwrap().interrupted);
    bench
}

#[tokio::test(start_paused = true)]
async fn a_receipt_tells_whether_to_send_again() {
    for (moment, verdict) in
        [(Moment::BeforeAction, "never reached"), (Moment::AfterAction, "not sent again")]
    {
        let bench = killed(moment, json!({})).await;
        let run = bench.resume(RUN).await;
        assert_completed(&run);
        assert!(events(&run, EventKind::Settled)[0].contains(verdict));
        assert_eq!((bench.phone.state().counter, bench.phone.state().receipt_folders), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_receipt_a_person_decides() {
    for (moment, truth) in
        [(Moment::BeforeAction, Decision::NotDone), (Moment::AfterAction, Decision::Done)]
    {
        let bench = killed(moment, json!({})).await;
        bench.phone.wipe_receipts().unwrap();
        bench.resume(RUN).await;
        let run = bench
            .runner()
            .approving_as("--yes")
            .resume(RUN, &bench.phone, Resume::default())
            .await
            .unwrap();

        let doubt = run.waiting.as_ref().unwrap();
        assert_eq!((doubt.reason, doubt.target.as_deref()), (WaitReason::InDoubt, Some("Add one")));
        assert!(doubt.screen.contains(&format!("Count {}", bench.phone.state().counter)));
        assert_completed(&bench.decide(&run, truth).await);
        assert_eq!(bench.phone.state().counter, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn an_expectation_is_proof_only_if_it_did_not_hold_before() {
    for (text, status) in [("Count 1", RunStatus::Completed), ("Count", RunStatus::Waiting)] {
        let bench = killed(
            Moment::AfterAction,
            json!({ "expected_state": { "screen_text_contains": [text] } }),
        )
        .await;
        bench.phone.wipe_receipts().unwrap();
        assert_eq!((bench.resume(RUN).await.status, bench.phone.state().counter), (status, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn neither_a_person_nor_the_screen_can_tell_what_the_phone_answered() {
    let options = json!({
        "save_as": "copied", "irreversible": true,
        "expected_state": { "screen_text_contains": ["Go on"] },
    });
    for is_proved in [false, true] {
        let bench = Bench::signed_in().await;
        let step = with(call("get_clipboard", json!({})), options.clone());
        bench.crash(plan(json!([step])), Moment::AfterAction, 1).await;
        bench.phone.wipe_receipts().unwrap();
        let show_banner = || bench.quirk(|quirks| quirks.banner = Some("Go on".into()));
        let run = if is_proved {
            show_banner();
            bench.resume(RUN).await
        } else {
            let waiting = bench.resume(RUN).await;
            show_banner();
            bench.decide(&waiting, Decision::Done).await
        };
        assert_failed(&run, "its value is unknown");
        assert_eq!((run.variables.get("copied"), run.step_results[0].calls.len()), (None, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_comes_from_the_screen_outlasts_a_lost_answer() {
    let args = json!({ "text": "Add one", "settle_ms": 500 });
    let bench = killed(Moment::AfterAction, json!({ "args": args, "save_as": "changed" })).await;
    bench.phone.wipe_receipts().unwrap();
    let waiting = bench.resume(RUN).await;
    let run = bench.decide(&waiting, Decision::Done).await;
    assert_completed(&run);
    assert_eq!((&run.variables["changed"], bench.phone.state().counter), (&json!(true), 1));
}

#[tokio::test(start_paused = true)]
async fn an_absence_is_no_proof() {
    let expected = json!({ "screen_text_contains": ["Count"], "screen_text_lacks": ["Count 0"] });
    let bench = killed(Moment::AfterAction, json!({ "expected_state": expected })).await;
    bench.phone.wipe_receipts().unwrap();
    let status = bench.resume(RUN).await.status;
    assert_eq!((status, bench.phone.state().counter), (RunStatus::Waiting, 1));
}

#[tokio::test(start_paused = true)]
async fn after_a_reboot_only_what_sets_a_state_is_done_again() {
    for (irreversible, status) in [(false, RunStatus::Completed), (true, RunStatus::Waiting)] {
        let bench = Bench::new();
        let step = with(open("Lab"), json!({ "irreversible": irreversible }));
        bench.crash(plan(json!([step])), Moment::AfterAction, 1).await;
        bench.phone.reboot().unwrap();
        assert_eq!(bench.resume(RUN).await.status, status);
    }
}

#[tokio::test(start_paused = true)]
async fn not_done_is_refused_while_the_command_lives_or_once_it_has_ended() {
    let bench = killed(Moment::AfterAction, json!({})).await;
    let mut phone = Wire::new(|_| None).phone(&bench.phone);
    phone.verdict = Some(Delivery::Running);
    let run = bench.runner().resume(RUN, &phone, Resume::default()).await.unwrap();
    assert!(run.waiting.unwrap().message.contains("still running"));

    for words in ["still running", "it was done"] {
        let refusal = bench.runner().decide(RUN, Decision::NotDone, "tester", Some(&phone)).await;
        assert!(refusal.unwrap_err().to_string().contains(words));
        phone.verdict = None;
    }
    assert_completed(&bench.resume(RUN).await);
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_lost_reply_is_settled_in_passing() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.lose_next_reply = true);
    let run = bench.steps(json!([tap("Add one")])).await;
    assert_completed(&run);
    let kinds: Vec<_> = run.events.iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::PhoneLost, EventKind::PhoneBack, EventKind::Settled]);
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_cable_pulled_at_any_boundary_only_delays_the_run() {
    for boundary in 0..16 {
        let bench = Bench::in_lab("Counter").await;
        let (sim, mut passed) = (bench.phone.clone(), 0..);
        let wire = Wire::new(move |_| {
            if passed.next() == Some(boundary) {
                sim.unplug().unwrap();
            }
            None
        });
        let (runner, phone) = (bench.runner(), wire.phone(&bench.phone));
        let steps = plan(json!([tap("Add one"), tap("Add one"), tap("Add one"), tap("Add one")]));
        let (run, ()) = tokio::join!(runner.run(steps, &phone, [].into()), async {
            sleep(Duration::from_secs(50)).await;
            bench.phone.plug().unwrap();
        });
        assert_completed(&run.unwrap());
        assert_eq!(bench.phone.state().counter, 4);
    }
}

#[tokio::test(start_paused = true)]
async fn a_phone_that_stays_away_leaves_the_run_resumable() {
    let bench = killed(Moment::AfterAction, json!({})).await;
    bench.phone.unplug().unwrap();
    let lost = bench.runner().resume(RUN, &bench.phone, Resume::default()).await;
    assert!(matches!(lost, Err(RunError::PhoneLost { run_id, .. }) if run_id == RUN));

    bench.phone.plug().unwrap();
    assert_completed(&bench.resume(RUN).await);
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn on_a_full_disk_no_action_goes_without_its_intent() {
    // The commits are: the run, then each tap's intent and checkpoint.
    for (commit, taps) in [(2, 0), (3, 1), (4, 1), (5, 2)] {
        let bench = Bench::in_lab("Counter").await;
        let store = Wire::at(Moment::BeforeCommit, commit, Fault::Refuse).store(bench.store());
        let steps = plan(json!([tap("Add one"), tap("Add one")]));
        let full =
            bench.runner_on(store).start(steps, &bench.phone, Start::default().id(RUN)).await;
        assert!(matches!(full, Err(RunError::Store(StoreError::Unavailable(_)))));
        assert_eq!(bench.phone.state().counter, taps);

        assert_completed(&bench.resume(RUN).await);
        assert_eq!(bench.phone.state().counter, 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_clears_away_the_receipts_of_a_run_that_was_cancelled_in_mid_action() {
    let bench = killed(Moment::BeforeAction, json!({})).await;
    bench.runner().cancel(RUN, "tester").await.unwrap();
    assert_eq!(bench.phone.state().receipt_folders, 1);

    let retry = async |redo| {
        bench
            .runner()
            .retry(RUN, &bench.phone, tapline_runner::RetryFrom::default().redo(redo))
            .await
    };
    assert!(matches!(retry(false).await, Err(RunError::WouldRepeat(_))));
    assert_completed(&retry(true).await.unwrap());
    assert_eq!(bench.phone.state().receipt_folders, 0);
}
