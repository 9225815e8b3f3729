//! With a driver that never waits for the screen to rest, settling is the runner's job.

use serde_json::{Value, json};
use tapline_model::Run;

use crate::bench::*;
use crate::wire::{Moment, RUN, Wire};

async fn run_unsettled(bench: &Bench, steps: Value) -> Run {
    let mut phone = Wire::new(|_| None).phone(&bench.phone);
    phone.is_unsettled = true;
    bench.runner().run(plan(steps), &phone, [].into()).await.unwrap()
}

/// A tap on a label that nothing listens to.
fn dead_tap() -> Value {
    with(call("tap", json!({ "view_id": "count" })), json!({ "id": "dead", "timeout_ms": 500 }))
}

#[tokio::test(start_paused = true)]
async fn a_moving_target_is_tapped_only_at_rest() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.moving_looks = 60);
    assert_completed(&run_unsettled(&bench, json!([tap("Add one")])).await);
    let state = bench.phone.state();
    assert_eq!((state.counter, state.counts.strays, state.quirks.moving_looks), (1, 0, 0));

    bench.quirk(|quirks| quirks.moving_looks = 10_000);
    let hasty = with(tap("Add one"), json!({ "timeout_ms": 250 }));
    assert_failed(&run_unsettled(&bench, json!([hasty])).await, "is still moving");
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_ticking_label_is_no_effect_of_a_tap_but_a_counter_is() {
    let bench = Bench::new();
    bench.quirk(|quirks| quirks.ticking = true);
    let steps = json!([open("Lab"), tap("Counter"), tap("Add one"), tap("Add one"), dead_tap()]);
    let run = run_unsettled(&bench, steps).await;
    assert_failed(&run, "step `dead` failed");
    assert_failed(&run, "the screen did not change");
    assert_eq!(bench.phone.state().counter, 2);

    assert_failed(&run_unsettled(&bench, json!([dead_tap()])).await, "the screen did not change");
}

#[tokio::test(start_paused = true)]
async fn nor_is_it_after_a_restart() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.ticking = true);
    bench.crash(plan(json!([dead_tap()])), Moment::AfterAction, 1).await;
    assert_failed(&bench.resume(RUN).await, "the screen did not change");
}

#[tokio::test(start_paused = true)]
async fn the_examples_work_on_a_screen_that_never_rests() {
    let bench = Bench::new();
    bench.quirk(|quirks| (quirks.ticking, quirks.slow_toggle_looks) = (true, 4));
    assert_completed(&bench.run(fixture("wifi-on")).await);
    let run = bench.run(fixture("for-each")).await;
    assert_completed(&run);
    assert_eq!(run.variables["all_payees"].as_array().unwrap().len(), 40);
}
