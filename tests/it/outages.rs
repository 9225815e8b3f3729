//! A phone that drops out at any one request.

use serde_json::{Value, json};
use tapline_runner::Resume;
use tapline_sim::{SimPhone, State};

use crate::bench::*;
use crate::wire::{Moment, RUN, Wire};

/// Runs `step` on `page` of Lab once for each request that is no action, with the phone away for
/// just that request. Gives the phone's state as it came back, and at the end.
async fn at_each_request(page: &str, step: Value, while_away: fn(&SimPhone)) -> Vec<[State; 2]> {
    let mut outcomes = Vec::new();
    for lost in 0.. {
        let bench = Bench::in_lab(page).await;
        let (sim, mut requests) = (bench.phone.clone(), 0..);
        let (came_back, on_return) = std::sync::mpsc::channel();
        let wire = Wire::new(move |moment| {
            let request = (moment == Moment::Query).then(|| requests.next())??;
            if request == lost {
                sim.unplug().unwrap();
            } else if request == lost + 1 {
                sim.plug().unwrap();
                while_away(&sim);
                came_back.send(sim.state()).unwrap();
            }
            None
        });
        let phone = wire.phone(&bench.phone);
        bench.runner().run(plan(json!([step])), &phone, [].into()).await.unwrap();
        let end = bench.phone.state();
        match on_return.try_recv() {
            Ok(back) => outcomes.push([back, end]),
            Err(_) if end.quirks.unplugged => panic!("it did not reconnect at request {lost}"),
            Err(_) => break,
        }
    }
    assert!(outcomes.len() > 2);
    outcomes
}

#[tokio::test(start_paused = true)]
async fn nothing_aimed_before_an_outage_is_sent_after_it() {
    let typing = call("type_text", json!({ "target_view_id": "search", "text": "x" }));
    for (page, step) in [("Counter", tap("Add one")), ("Fields", typing)] {
        for [back, end] in at_each_request(page, step, |sim| sim.reboot().unwrap()).await {
            assert_eq!(end.counts.taps, back.counts.taps, "the launcher was tapped");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_aimed_before_an_unnoticed_reboot_is_sent_after_it() {
    for request in 0..6 {
        // With its receipts gone, the run opens new ones between its next look and its next tap.
        let bench = Bench::in_lab("Counter").await;
        let proof = json!({ "expected_state": { "screen_text_contains": ["Count 1"] } });
        let steps = plan(json!([with(tap("Add one"), proof), tap("Add one")]));
        bench.crash(steps, Moment::AfterAction, 1).await;
        bench.phone.wipe_receipts().unwrap();

        let (sim, mut requests) = (bench.phone.clone(), 0..);
        let wire = Wire::new(move |moment| {
            if moment == Moment::Query && requests.next() == Some(request) {
                sim.reboot().unwrap();
            }
            None
        });
        let (before, phone) = (bench.phone.state(), wire.phone(&bench.phone));
        bench.runner().resume(RUN, &phone, Resume::default()).await.unwrap();
        let end = bench.phone.state();
        let taps = end.counts.taps - before.counts.taps;
        assert_eq!(taps, end.counter - before.counter, "the launcher was tapped");
    }
}

#[tokio::test(start_paused = true)]
async fn a_dropped_connection_leaves_no_receipts_behind() {
    for [_, end] in at_each_request("Counter", tap("Add one"), |_| {}).await {
        assert_eq!((end.counter, end.receipt_folders), (1, 0));
    }
}
