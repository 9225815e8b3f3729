//! The right element is touched, or none is and the failure says why.

use serde_json::{Value, json};
use tapline_sim::{Effect, Quirks};

use crate::bench::*;

fn quick(step: Value) -> Value {
    with(step, json!({ "timeout_ms": 250 }))
}

#[tokio::test(start_paused = true)]
async fn plainly_typed_text_finds_its_label_and_is_no_pattern() {
    let bench = Bench::in_lab("Labels").await;
    let (typed, hit): (Vec<_>, Vec<_>) = [
        ("12 kg", "no-break space"),
        ("E-mail", "no-break hyphen"),
        ("Don't \"ask\"", "curly quotes"),
        ("Two lines", "line break"),
        ("shouting", "capitals"),
        ("Film (2020)", "brackets"),
        ("Film 2020", "no brackets"),
    ]
    .into_iter()
    .map(|(text, name)| (tap(text), format!("Tapped {name}")))
    .unzip();
    assert_completed(&bench.steps(typed.into()).await);
    assert_eq!(bench.reports(), hit);

    assert_failed(&bench.steps(json!([quick(tap("Film .2020."))])).await, "no element");
    let pattern = call("tap", json!({ "text": "Film .2020.", "match": "regex" }));
    assert_completed(&bench.steps(json!([pattern])).await);
    assert_eq!(bench.reports()[hit.len()..], ["Tapped brackets"]);
}

#[tokio::test(start_paused = true)]
async fn twins_are_not_tapped_until_one_is_chosen() {
    let bench = Bench::in_lab("Twins").await;
    let run = bench.steps(json!([quick(tap("Remove"))])).await;
    assert_failed(&run, "index");
    assert!(
        run.error.unwrap().matches("Button \"Remove\"").count() == 2 && bench.reports().is_empty()
    );

    let beside = call("tap", json!({ "text": "Remove", "right_of": "Archive" }));
    let first = call("tap", json!({ "text": "Remove", "index": "0" }));
    assert_completed(&bench.steps(json!([beside, first, tap("Plain label")])).await);
    assert_eq!(
        bench.reports(),
        ["Tapped the second twin", "Tapped the first twin", "Tapped the row"]
    );
    assert_failed(&bench.steps(json!([quick(tap("Disabled"))])).await, "is disabled");
}

#[tokio::test(start_paused = true)]
async fn what_covers_a_target_is_never_hit() {
    let keyboard = Bench::in_lab("Keyboard").await;
    assert_completed(
        &keyboard
            .steps(json!([
                call("type_text", json!({ "target_view_id": "message", "text": "hi" })),
                tap("Send")
            ]))
            .await,
    );
    assert_eq!(keyboard.phone.state().entries[0]["message"], "hi");

    let scrim = Bench::in_lab("Scrim").await;
    assert_failed(&scrim.steps(json!([quick(tap("Behind"))])).await, "is covered by");
    assert_completed(&scrim.steps(json!([tap("Close sheet"), tap("Behind")])).await);
    assert_eq!(scrim.reports(), ["Tapped through"]);

    let bar = Bench::in_lab("Sticky bar").await;
    // The label that would change has scrolled away by then.
    let sliver = with(tap("Item 11"), json!({ "expect_change": false }));
    assert_completed(&bar.steps(json!([sliver])).await);
    assert_eq!(bar.reports(), ["Tapped row 11"]);

    assert_eq!([keyboard, scrim, bar].map(|bench| bench.phone.state().counts.strays), [0; 3]);
}

#[tokio::test(start_paused = true)]
async fn spoilt_looks_are_waited_out() {
    let spoilers: [fn(&mut Quirks); 4] = [
        |quirks| quirks.empty_bounds_looks = 3,
        |quirks| quirks.inverted_bounds_looks = 3,
        |quirks| quirks.moving_looks = 6,
        |quirks| quirks.unreadable_looks = 3,
    ];
    for spoil in spoilers {
        let bench = Bench::in_lab("Counter").await;
        bench.quirk(spoil);
        assert_completed(&bench.steps(json!([tap("Add one")])).await);
        let state = bench.phone.state();
        assert_eq!((state.counter, state.counts.strays, state.quirks), (1, 0, Quirks::default()));
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_taken_for_gone_on_an_unreadable_screen() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.unreadable_looks = 1_000);
    let is_gone = json!({ "kind": "not", "params": { "condition": shows("Count") } });
    for step in [
        call("wait_for_element_gone", json!({ "text": "Count" })),
        json!({ "kind": "wait", "condition": is_gone, "timeout_seconds": 1 }),
        json!({ "kind": "branch", "condition": is_gone, "on_true": "end", "on_false": "end" }),
        with(tap("Add one"), json!({ "when": is_gone })),
    ] {
        let run = bench.steps(json!([step, { "id": "end", "kind": "end" }])).await;
        assert_failed(&run, "the screen cannot be read");
    }
}

#[tokio::test(start_paused = true)]
async fn one_unreadable_look_does_not_fail_a_condition() {
    let bench = Bench::in_lab("Counter").await;
    bench.quirk(|quirks| quirks.unreadable_looks = 2);
    assert_completed(
        &bench.steps(json!([with(tap("Add one"), json!({ "when": shows("Count") }))])).await,
    );
    assert_eq!(bench.phone.state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_row_stands_for_its_one_switch_and_a_slow_one_gets_one_tap() {
    let bench = Bench::in_lab("Switches").await;
    let set = |text| call("set_checked", json!({ "text": text, "value": "true" }));
    let is_on = |text| json!({ "expected_state": { "element_present": [{ "text": text, "checked": "true" }] } });

    assert_failed(&bench.steps(json!([quick(set("No switch"))])).await, "has 0 switches");
    assert_failed(&bench.steps(json!([quick(set("Two switches"))])).await, "has 2 switches");
    let asks = quick(call("find_element", json!({ "text": "Two switches", "checked": "false" })));
    assert_failed(&bench.steps(json!([asks])).await, "switches");
    let steps = json!([
        with(tap("One switch"), is_on("One switch")),
        set("Slow switch"),
        set("Slow switch")
    ]);
    assert_completed(&bench.steps(steps).await);

    let on = |switch: &str| Effect::Toggled { switch: switch.into(), on: true };
    assert_eq!(bench.phone.state().effects, [on("single"), on("slow")]);
}

#[tokio::test(start_paused = true)]
async fn a_failure_names_the_cause_that_the_phone_knows() {
    type Cause = fn(&mut Quirks);
    let causes: [(Cause, &str); 5] = [
        (|quirks| quirks.locked = true, "the phone is locked"),
        (|quirks| quirks.screen_off = true, "the screen is off"),
        (|quirks| quirks.crashed = true, "the app has crashed"),
        (|quirks| quirks.not_responding = true, "isn't responding"),
        (|quirks| quirks.refuses_input = true, "the phone refused"),
    ];
    let bench = Bench::in_lab("Counter").await;
    for (cause, words) in causes {
        bench.quirk(cause);
        let run = bench.steps(json!([quick(tap("Add one"))])).await;
        assert_failed(&run, words);
        assert!(!run.step_results[0].delivered());
        bench.quirk(|quirks| *quirks = Quirks::default());
    }
}
