//! A dialog may come up at any look, and changes no decision.

use serde_json::json;
use tapline_model::EventKind;

use crate::bench::*;

#[tokio::test(start_paused = true)]
async fn a_dialog_at_any_look_changes_no_decision() {
    let is_gone = json!({ "kind": "not", "params": { "condition": shows("Count") } });
    let written = json!({ "interrupts": rate_interrupt(), "steps": [
        { "id": "branch", "kind": "branch", "condition": shows("Count 0"), "on_true": "first", "on_false": "end" },
        with(tap("Add one"), json!({ "id": "first", "expect_change": false })),
        with(tap("Add one"), json!({ "when": shows("Count 1"), "expect_change": false })),
        { "kind": "wait", "condition": is_gone, "timeout_seconds": 0.5, "optional": true },
        // Neither the dialog nor its going is this tap's effect.
        with(call("tap", json!({ "view_id": "count" })), json!({ "timeout_ms": 250, "optional": true })),
        { "id": "end", "kind": "end" },
    ] });
    for looks in 0..9 {
        let bench = Bench::in_lab("Counter").await;
        bench.quirk(|quirks| quirks.rate_dialog_after_looks = Some(looks));
        let run = bench.steps(written.clone()).await;

        let successes: Vec<_> = run.step_results.iter().map(|result| result.success).collect();
        assert_eq!(successes, [true, true, true, false, false, true], "after {looks} looks");
        assert_eq!((bench.phone.state().counter, events(&run, EventKind::Interrupt).len()), (2, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn an_interrupt_that_does_not_help_is_given_up() {
    let bench = Bench::in_lab("Counter").await;
    let futile = json!([{ "when": shows("Count"), "steps": [with(tap("Add one"), json!({ "id": "add" }))] }]);
    let run = bench.steps(json!({ "interrupts": futile, "steps": [tap("Anything")] })).await;
    assert_failed(&run, "has fired 20 times");
    assert_eq!(bench.phone.state().counter, 20);
}

#[tokio::test(start_paused = true)]
async fn a_long_skill_may_meet_a_dialog_on_every_page() {
    let bench = Bench::signed_in().await;
    bench.quirk(|quirks| quirks.rate_dialog_percent = 100);
    let visit = with(
        link("bills://pay"),
        json!({ "expected_state": { "screen_text_contains": ["Review"] } }),
    );
    let tour = workflow(json!({ "id": "tour", "steps": vec![visit; 22] }));
    let plan = plan(
        json!({ "interrupts": rate_interrupt(), "steps": [{ "kind": "skill", "skill_id": "tour" }] }),
    );
    let run = bench.run(plan.with_skill(tapline_model::Skill::flow_template(tour).unwrap())).await;
    assert_completed(&run);
    assert_eq!(events(&run, EventKind::Interrupt).len(), 22);
}

#[tokio::test(start_paused = true)]
async fn a_list_that_is_interrupted_is_read_whole_or_not_at_all() {
    let bench = Bench::signed_in().await;
    let read = async |rewind: &str| {
        bench.quirk(|quirks| quirks.rate_dialog_after_looks = Some(3));
        let list = call("read_list", json!({ "view_id": "name", "rewind": rewind }));
        let steps = json!([link("bills://unpaid"), with(list, json!({ "save_as": "names" }))]);
        bench.steps(json!({ "interrupts": rate_interrupt(), "steps": steps })).await
    };
    assert_eq!(read("true").await.variables["names"].as_array().unwrap().len(), 40);
    assert_failed(&read("false").await, "cannot start over");
}
