//! Stopping, cancelling, locks, and going on with a new runner.

use std::time::Duration;

use serde_json::{Value, json};
use tapline_model::{EventKind, Plan, RunStatus, StoreError};
use tapline_runner::{Notice, Resume, RunError, Runner, Start, Stop};
use tapline_sim::SimPhone;
use tokio::time::{Instant, sleep, timeout};

use crate::bench::*;
use crate::planner::Planner;
use crate::wire::{Moment, RUN};

const SECOND: Duration = Duration::from_secs(1);

fn start() -> Start {
    Start::default().id(RUN)
}

fn wait_for(condition: Value, seconds: u32) -> Plan {
    plan(json!([{ "kind": "wait", "condition": condition, "timeout_seconds": seconds }]))
}

/// A runner that stops once a run has so many results.
fn stopping_after(runner: Runner, results: usize) -> Runner {
    let stop = Stop::default();
    runner.stop_on(stop.clone()).listener(move |notice| {
        if matches!(notice, Notice::StepFinished { result, .. } if result.sequence + 1 == results) {
            stop.raise();
        }
    })
}

#[tokio::test(start_paused = true)]
async fn a_new_runner_goes_on_at_the_third_step() {
    let bench = Bench::in_lab("Counter").await;
    let planner = Planner::new(&[("tap", &[("text", "Add one")])]);
    let steps = plan(
        json!([tap("Add one"), { "kind": "goal", "goal": "Count" }, read_into("count", "count")]),
    );
    let stopped =
        stopping_after(planner.on(bench.runner()), 2).start(steps, &bench.phone, start()).await;
    assert!(matches!(stopped, Err(RunError::Stopped { .. })));

    // With the goal behind it, the run needs no planner.
    let run = bench.resume(RUN).await;
    assert_eq!(path_of(&run), ["step-0", "step-1", "step-2"]);
    assert_eq!((&run.variables["count"], planner.tasks().len()), (&json!("Count 2"), 1));
    assert_eq!(bench.store().get_run(RUN).await.unwrap(), Some(run));
}

#[tokio::test(start_paused = true)]
async fn a_new_runner_goes_on_inside_a_loop() {
    let whole = Bench::new().run(fixture("loop")).await;
    let bench = Bench::new();
    stopping_after(bench.runner(), 9)
        .start(fixture("loop"), &bench.phone, start())
        .await
        .unwrap_err();
    assert_eq!(bench.phone.state().counter, 2);

    assert_eq!(path_of(&bench.resume(RUN).await), path_of(&whole));
    assert_eq!(bench.phone.state().counter, 3);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_resumed_after_every_step_comes_out_whole() {
    for name in ["for-each", "failures", "loop"] {
        let whole = Bench::new().run(fixture(name)).await;
        let bench = Bench::new();
        let start = Start::with(pin_for(&fixture(name))).id(RUN);
        let first = stopping_after(bench.runner(), 1);
        first.start(fixture(name), &bench.phone, start).await.unwrap_err();
        for results in 2..whole.step_results.len() {
            let runner = stopping_after(bench.runner(), results);
            runner.resume(RUN, &bench.phone, Resume::with(pin())).await.unwrap_err();
        }
        let run = bench.resume(RUN).await;
        assert_eq!((path_of(&run), &run.variables), (path_of(&whole), &whole.variables));
        assert!(run.step_results.iter().map(|it| it.sequence).eq(0..run.step_results.len()));
        let resumed = run.events.iter().filter(|event| event.kind == EventKind::Resumed);
        assert!(resumed.map(|event| event.sequence).eq(1..run.step_results.len()));
        assert_eq!(bench.store().get_run(RUN).await.unwrap(), Some(run));
    }
}

#[tokio::test(start_paused = true)]
async fn a_branch_a_wait_and_a_skill_take_the_expected_path() {
    let run = Bench::new().steps(json!([
        with(open("Bills"), json!({ "id": "open" })),
        { "id": "locked", "kind": "branch", "condition": shows("Enter PIN"), "on_true": "in", "on_false": "home", "save_as": "locked" },
        { "id": "never", "kind": "end", "status": "failed" },
        with(sign_in("1234"), json!({ "id": "in" })),
        { "id": "home", "kind": "wait", "condition": shows("Your bills") },
        { "id": "pay", "kind": "skill", "skill_id": "pay", "args": { "payee": "Gas" }, "save_as": "paid" },
    ])).await;
    assert_completed(&run);
    assert_eq!(path_of(&run), ["open", "locked", "in", "home", "pay"]);
    assert_eq!(
        run.variables,
        variables(json!({ "locked": true, "paid": { "receipt": "R-1001" } }))
    );
}

#[tokio::test(start_paused = true)]
async fn a_cancel_ends_a_live_wait_within_a_second() {
    let bench = Bench::new();
    let runner = bench.runner();
    let (run, took) =
        tokio::join!(runner.start(wait_for(shows("Never"), 600), &bench.phone, start()), async {
            sleep(SECOND).await;
            let asked = Instant::now();
            assert_eq!(
                bench.runner().cancel(RUN, "tester").await.unwrap().status,
                RunStatus::Cancelled
            );
            asked.elapsed()
        });
    assert_eq!(run.unwrap().error.as_deref(), Some("cancelled by tester"));
    assert!(took < SECOND);
}

#[tokio::test(start_paused = true)]
async fn a_cancel_lets_the_action_in_flight_end_and_sends_no_other() {
    let counter = (Bench::in_lab("Counter").await, json!([tap("Add one"), tap("Add one")]));
    let list = (Bench::in_lab("Sticky bar").await, json!([call("read_list", json!({}))]));
    for (bench, steps) in [counter, list] {
        let inputs = || bench.phone.state().counts.taps + bench.phone.state().counts.swipes;
        let (runner, before) = (bench.runner(), inputs());
        bench.quirk(|quirks| quirks.latency_ms = 4_000);
        let (run, _) = tokio::join!(runner.start(plan(steps), &bench.phone, start()), async {
            sleep(SECOND).await;
            bench.runner().cancel(RUN, "tester").await.unwrap()
        });
        assert_eq!((run.unwrap().status, inputs() - before), (RunStatus::Cancelled, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_live_run_holds_itself_and_its_phone() {
    let bench = Bench::new();
    let runner = bench.runner();
    let (run, ()) = tokio::join!(
        runner.start(wait_for(shows("Never"), 2), &bench.phone, start()),
        async {
            sleep(SECOND).await;
            let twice = bench.runner().resume(RUN, &bench.phone, Resume::default()).await;
            assert!(matches!(twice, Err(RunError::Store(StoreError::RunHeld { .. }))), "{twice:?}");
            let other = bench.runner().run(fixture("wifi-on"), &bench.phone, [].into()).await;
            assert!(
                matches!(other, Err(RunError::Store(StoreError::PhoneHeld { run_id, .. })) if run_id == RUN)
            );
            assert_completed(
                &bench
                    .runner()
                    .run(fixture("wifi-on"), &SimPhone::new("sim:b"), [].into())
                    .await
                    .unwrap(),
            );
        }
    );
    assert_failed(&run.unwrap(), "timed out");
}

#[tokio::test(start_paused = true)]
async fn an_interrupted_run_needs_anyway_once_another_has_used_its_phone() {
    let bench = Bench::new();
    bench.crash(fixture("loop"), Moment::BeforeAction, 1).await;
    assert_completed(&bench.run(fixture("wifi-on")).await);

    let resume = async |phone: &SimPhone, anyway| {
        bench.runner().resume(RUN, phone, Resume::default().anyway(anyway)).await
    };
    assert_eq!(
        resume(&SimPhone::new("sim:b"), true).await,
        Err(RunError::WrongDevice("sim".into()))
    );
    assert!(matches!(
        resume(&bench.phone, false).await,
        Err(RunError::Store(StoreError::PhoneUsedSince { .. }))
    ));
    assert_completed(&resume(&bench.phone, true).await.unwrap());
}

#[tokio::test(start_paused = true)]
async fn deadlines_hold_across_a_restart() {
    let elapsed = json!({ "kind": "elapsed_seconds", "params": { "seconds": 10 } });
    let patient_tap = plan(json!([with(tap("Never"), json!({ "timeout_ms": 10_000 }))]));
    for (plan, status) in [
        (wait_for(shows("Never"), 10), RunStatus::Failed),
        (wait_for(elapsed, 60), RunStatus::Completed),
        (patient_tap, RunStatus::Failed),
    ] {
        let (bench, began) = (Bench::new(), Instant::now());
        timeout(4 * SECOND, bench.runner().start(plan, &bench.phone, start())).await.unwrap_err();
        sleep(3 * SECOND).await;
        assert_eq!((bench.resume(RUN).await.status, began.elapsed().as_secs()), (status, 10));
    }
}

#[tokio::test(start_paused = true)]
async fn an_overdue_wait_looks_once_more() {
    for (banner, status) in [("Ready", RunStatus::Completed), ("Busy", RunStatus::Failed)] {
        let bench = Bench::in_lab("Counter").await;
        timeout(SECOND, bench.runner().start(wait_for(shows("Ready"), 10), &bench.phone, start()))
            .await
            .unwrap_err();
        sleep(3_600 * SECOND).await;
        bench.quirk(|quirks| quirks.banner = Some(banner.into()));

        let looks = bench.phone.state().counts.looks;
        let run = bench.runner().resume(RUN, &bench.phone, Resume::default()).await.unwrap();
        assert_eq!((run.status, bench.phone.state().counts.looks - looks), (status, 1));
    }
}
