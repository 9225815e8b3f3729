//! Runs that wait in the store for a person, with no runner alive.

use serde_json::json;
use tapline_model::{Decision, EventKind, Run, RunStatus, StoreError, WaitReason};
use tapline_policy::Policy;
use tapline_runner::{Resume, RunError};

use crate::bench::*;

async fn waiting_to_pay() -> (Bench, Run) {
    let bench = Bench::new();
    let run = bench.run(fixture("pay-bill")).await;
    assert_eq!((run.status, &*bench.phone.state().screen), (RunStatus::Waiting, "bills/bill"));
    (bench, run)
}

#[tokio::test(start_paused = true)]
async fn a_payment_waits_and_once_approved_is_made_once() {
    let (bench, run) = waiting_to_pay().await;
    let asked = run.waiting.as_ref().unwrap();
    assert_eq!((asked.reason, asked.target.as_deref()), (WaitReason::Approval, Some("Pay now")));
    assert!(asked.screen.contains(&"Total 42.00".to_owned()));
    assert!(asked.require.as_ref().unwrap().contains("Total 42.00"));
    assert_eq!(bench.resume(&run.id).await, run);
    assert!(bench.payments().is_empty());

    bench.runner().decide(&run.id, Decision::Approve, "tester", None).await.unwrap();
    // No step ahead needs the PIN.
    let run = bench.runner().resume(&run.id, &bench.phone, Resume::default()).await.unwrap();
    assert_completed(&run);
    assert_eq!(bench.resume(&run.id).await, run);
    assert_eq!(bench.payments(), ["Water 42.00"]);
    let approval = run.events.iter().find(|event| event.kind == EventKind::Approved).unwrap();
    assert_eq!(approval.by.as_deref(), Some("tester"));
}

#[tokio::test(start_paused = true)]
async fn a_denied_payment_is_not_made_even_with_yes() {
    let (bench, run) = waiting_to_pay().await;
    bench.runner().decide(&run.id, Decision::Deny, "tester", None).await.unwrap();
    let runner = bench.runner().approving_as("--yes");
    assert_failed(
        &runner.resume(&run.id, &bench.phone, Resume::default()).await.unwrap(),
        "denied by tester",
    );
    assert!(bench.payments().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_button_that_has_moved_is_tapped_where_it_now_is() {
    let (bench, run) = waiting_to_pay().await;
    bench.quirk(|quirks| quirks.move_pay_button = true);
    assert_completed(&bench.decide(&run, Decision::Approve).await);
    assert_eq!((bench.payments().len(), bench.phone.state().counts.strays), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn a_total_that_has_changed_fails_the_step() {
    let (bench, run) = waiting_to_pay().await;
    bench.quirk(|quirks| quirks.total = Some("420.00".into()));
    assert_failed(&bench.decide(&run, Decision::Approve).await, "`require` does not hold");
    assert!(bench.payments().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_approval_covers_one_label() {
    let (bench, run) = waiting_to_pay().await;
    bench
        .quirk(|quirks| quirks.renames = [("Pay now".into(), "Pay now and monthly".into())].into());
    let run = bench.decide(&run, Decision::Approve).await;
    assert_eq!(run.waiting.unwrap().target.as_deref(), Some("Pay now and monthly"));
    assert!(bench.payments().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_approval_covers_one_visit() {
    let bench = Bench::signed_in().await;
    let mut run = bench.steps(json!({ "parameters": [{ "name": "payees", "default": r#"["A", "A"]"# }],
        "steps": [{ "kind": "skill", "skill_id": "pay", "args": { "payee": "{who}" },
            "for_each": { "in": "payees", "as": "who" }, "policy": { "requires_approval": true } }] })).await;
    for paid in 0..2 {
        assert_eq!((run.status, bench.payments().len()), (RunStatus::Waiting, paid));
        run = bench.decide(&run, Decision::Approve).await;
    }
    assert_completed(&run);
}

#[tokio::test(start_paused = true)]
async fn the_time_that_a_person_takes_does_not_count_against_the_step() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.unreadable_looks = 1);
    let run = bench
        .steps(json!([with(tap("Add one"), json!({ "policy": { "requires_approval": true } }))]))
        .await;
    tokio::time::sleep(std::time::Duration::from_secs(86_400)).await;

    bench.quirk(|quirks| quirks.unreadable_looks = 1);
    let runner = bench.runner().approving_as("--yes");
    assert_completed(&runner.resume(&run.id, &bench.phone, Resume::default()).await.unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_run_keeps_the_policy_that_it_began_with() {
    let bench = Bench::in_lab("Counter").await;
    let strict = bench.runner().policy(Policy::strict());
    let run =
        strict.run(plan(json!([tap("Add one"), tap("Add one")])), &bench.phone, [].into()).await;

    let run = bench.decide(&run.unwrap(), Decision::Approve).await;
    assert_eq!((run.status, bench.phone.state().counter), (RunStatus::Waiting, 1));
}

#[tokio::test(start_paused = true)]
async fn a_waiting_run_keeps_its_phone_until_it_is_cancelled() {
    let (bench, run) = waiting_to_pay().await;
    let refused = bench.runner().run(fixture("wifi-on"), &bench.phone, [].into()).await;
    assert!(
        matches!(refused, Err(RunError::Store(StoreError::PhoneReserved { run_id, .. })) if run_id == run.id)
    );
    let wrong = bench.runner().decide(&run.id, Decision::Done, "tester", None).await;
    assert_eq!(wrong, Err(RunError::WrongDecision(WaitReason::Approval)));

    assert_eq!(
        bench.runner().cancel(&run.id, "tester").await.unwrap().status,
        RunStatus::Cancelled
    );
    let late = bench.runner().decide(&run.id, Decision::Approve, "tester", None).await;
    assert_eq!(late, Err(RunError::NotWaiting(RunStatus::Cancelled)));
    assert_completed(&bench.run(fixture("wifi-on")).await);
}
