//! What the runner makes of each answer that a phone can give about an action.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tapline_device::{Action, Delivery, Device, DeviceError, Reply, Scene, Ticket};
use tapline_model::{Checkpoint, RunStatus, Step, StepKind, Store, StoreError, WaitReason};
use tapline_runner::{MemoryStore, Resume, RunError, Runner, Start, Stop};
use tokio::time::{sleep, timeout};

use crate::fakes::*;

type Answer = Result<Delivery, DeviceError>;

mockall::mock! {
    Cable {}

    #[async_trait]
    impl Device for Cable {
        fn id(&self) -> &str;
        async fn look(&self) -> Result<Scene, DeviceError>;
        async fn act(&self, action: &Action, ticket: &Ticket) -> Answer;
        async fn settle(&self, ticket: &Ticket) -> Answer;
    }
}

/// A phone that expects exactly so many actions and settlements, and answers them in turn.
fn cable(acts: Vec<Answer>, settles: Vec<Answer>) -> MockCable {
    let mut phone = MockCable::new();
    phone.expect_id().return_const("phone".to_owned());
    phone.expect_look().returning(|| Ok(screen("Same")));
    let (mut acts, mut settles) = (acts.into_iter(), settles.into_iter());
    phone.expect_act().times(acts.len()).returning(move |_, _| acts.next().unwrap());
    phone.expect_settle().times(settles.len()).returning(move |_| settles.next().unwrap());
    phone
}

fn lost() -> Answer {
    Err(DeviceError::Lost("unplugged".into()))
}

fn sent() -> Answer {
    Ok(Delivery::Sent(Reply::default()))
}

fn unchecked_tap() -> Step {
    add("a").with(|step| {
        if let StepKind::Tool(call) = &mut step.kind {
            call.expect_change = false;
        }
    })
}

#[tokio::test(start_paused = true)]
async fn an_action_is_sent_again_only_if_it_can_never_have_run() {
    let refused = Ok(Delivery::Refused("no".into()));
    for (acts, settles, status) in [
        (vec![lost()], vec![sent()], RunStatus::Completed),
        (vec![lost(), sent()], vec![Ok(Delivery::NotSent)], RunStatus::Completed),
        (vec![lost()], vec![lost(), Ok(Delivery::Running), sent()], RunStatus::Completed),
        (vec![Ok(Delivery::Running)], vec![sent()], RunStatus::Completed),
        (vec![lost()], vec![refused.clone()], RunStatus::Failed),
        (vec![refused], vec![], RunStatus::Failed),
        (vec![lost()], vec![Ok(Delivery::Unknown("rebooted".into()))], RunStatus::Waiting),
        (vec![lost()], vec![Err(DeviceError::Failed("garbled".into()))], RunStatus::Waiting),
        (vec![Ok(Delivery::NotSent); 20], vec![], RunStatus::Failed),
    ] {
        let run = run(&cable(acts, settles), [unchecked_tap()]).await;
        assert_eq!(run.status, status);
        assert!(run.waiting.is_none_or(|waiting| waiting.reason == WaitReason::InDoubt));
    }
}

#[tokio::test(start_paused = true)]
async fn a_lost_output_fails_only_a_step_that_uses_it() {
    let shell = Step::tool("a", "shell", [("command", "id")]);
    let saving = shell.clone().with(|step| step.save_as = Some("who".into()));
    let run_with = async |step: &Step, reply| {
        let phone = cable(vec![lost()], vec![Ok(Delivery::Sent(reply))]);
        runner().approving_as("tester").run(plan([step.clone()]), &phone, [].into()).await.unwrap()
    };
    assert_eq!(run_with(&saving, Reply::new(0, "")).await.variables["who"], "");

    let failed = run_with(&saving, Reply::lost(0)).await;
    assert_failed(&failed, "its value is unknown");
    assert!(!failed.variables.contains_key("who"));

    let passed = run_with(&shell, Reply::lost(0)).await;
    assert_completed(&passed);
    assert_eq!(passed.step_results[0].value, None);
}

#[tokio::test]
async fn receipts_do_not_pile_up() {
    let endless =
        add("a").with(|step| (step.next_step_id, step.max_visits) = (Some("a".into()), Some(450)));
    let phone = Phone::counter();
    run(&phone, [endless]).await;
    assert_eq!((phone.log().keys_by_folder, phone.log().has_receipts), (vec![200, 200, 50], false));
}

#[tokio::test(start_paused = true)]
async fn a_stop_during_a_check_leaves_no_doubt_even_with_no_receipts() {
    let (store, stop) = (Arc::new(MemoryStore::default()), Stop::default());
    let phone = Phone::showing(|it| if it.looks < 9 { "Before".into() } else { "After".into() });
    let runner = Runner::new(store.clone()).stop_on(stop.clone());
    let (stopped, ()) =
        tokio::join!(runner.start(plan([add("a")]), &phone, Start::default().id("r")), async {
            sleep(Duration::from_millis(400)).await;
            stop.raise();
        });
    assert!(matches!(stopped, Err(RunError::Stopped { .. })));

    assert_completed(&Runner::new(store).resume("r", &phone, Resume::default()).await.unwrap());
    assert_eq!(phone.log().actions.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_listener_hears_of_a_result_once_across_a_restart() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let runner = runner().listener({
        let heard = heard.clone();
        move |notice| {
            if let tapline_runner::Notice::StepFinished { result, .. } = notice {
                heard.lock().unwrap().push(result.step_id.clone());
            }
        }
    });
    let (steps, phone) = (plan([add("a"), Step::wait("w", shows("Never"))]), Phone::counter());
    timeout(Duration::from_secs(1), runner.start(steps, &phone, Start::default().id("r")))
        .await
        .unwrap_err();
    runner.resume("r", &phone, Resume::default()).await.unwrap();
    assert_eq!(*heard.lock().unwrap(), ["a", "w"]);
}

#[tokio::test]
async fn a_claim_excludes_others_and_a_stale_one_cannot_write() {
    let store = MemoryStore::default();
    let run = tapline_model::Run::new("r", "test", "phone", jiff::Timestamp::UNIX_EPOCH);
    let first = store.create_run(&run, &plan([add("a")])).await.unwrap();
    assert!(matches!(store.claim_run("r").await, Err(StoreError::RunHeld { .. })));

    let stale = tapline_model::Claim::new(first.epoch(), ());
    drop(first);
    let second = store.claim_run("r").await.unwrap();
    assert_eq!(
        store.checkpoint(&stale, Checkpoint::new(&run, "")).await,
        Err(StoreError::StaleClaim("r".into()))
    );
    assert_eq!(store.checkpoint(&second, Checkpoint::new(&run, "")).await, Ok(Default::default()));
}
