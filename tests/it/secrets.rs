//! A secret that the app echoes is in no byte that Tapline keeps or tells.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tapline_model::{Decision, RunStatus};
use tapline_runner::{Config, Resume, RunError, Runner, Screenshots};

use crate::bench::*;
use crate::planner::Planner;

/// Everything that a runner's listeners were told.
#[derive(Clone, Default)]
struct Told(Arc<Mutex<String>>);

impl Told {
    fn by(&self, bench: &Bench) -> Runner {
        let (told, mut config) = (self.0.clone(), Config::default());
        config.screenshots = Screenshots::All;
        bench
            .runner()
            .config(config)
            .listener(move |it| *told.lock().unwrap() += &format!("{it:?}"))
    }

    /// The runner must still be alive, or its write-ahead log would be gone.
    #[track_caller]
    fn assert_no_leak(&self, bench: &Bench) {
        let files =
            std::fs::read_dir(bench.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let bytes: Vec<u8> = files
            .filter(|path| path.is_file())
            .flat_map(|path| std::fs::read(path).unwrap())
            .collect();
        for kept in [&*String::from_utf8_lossy(&bytes), &self.0.lock().unwrap()] {
            assert!(kept.contains("{pin}"));
            if let Some(at) = kept.find("canary") {
                panic!(
                    "leaked: {}",
                    &kept[kept.floor_char_boundary(at.saturating_sub(200))..at + 6]
                );
            }
        }
    }
}

fn echoing() -> (Bench, Told) {
    let bench = Bench::new();
    bench.quirk(|quirks| quirks.echo_pin = true);
    (bench, Told::default())
}

fn after_signing_in(steps: Value) -> tapline_model::Plan {
    let mut all = vec![open("Bills"), sign_in("{pin}")];
    all.extend(steps.as_array().unwrap().clone());
    plan(json!({ "parameters": [{ "name": "pin", "secret": true }], "steps": all }))
}

fn harmless(step: Value) -> Value {
    with(step, json!({ "optional": true, "timeout_ms": 250 }))
}

#[tokio::test(start_paused = true)]
async fn an_echoed_secret_is_masked_everywhere() {
    let (bench, told) = echoing();
    let plan = after_signing_in(json!([
        read_into("greeting", "greeting"),
        harmless(call("read_text", json!({ "view_id": "greeting", "pattern": "PIN (c.....)" }))),
        call("observe_screen", json!({})),
        call("observe_screen_context", json!({})),
        call("find_element", json!({ "text": "{pin}" })),
        call("read_list", json!({})),
        call("screenshot", json!({})),
        harmless(tap("Signed in with")),
        harmless(tap("Not {pin}")),
        harmless(json!({ "kind": "wait", "condition": shows("No {pin}"), "timeout_seconds": 0.1 })),
        with(
            tap("History"),
            json!({ "policy": { "requires_approval": true }, "require": shows("{pin}") })
        ),
    ]));
    let runner = told.by(&bench);
    let run = runner.run(plan, &bench.phone, pin()).await.unwrap();

    assert_eq!(run.status, RunStatus::Waiting);
    assert_eq!(
        (&run.variables["greeting"], &run.variables["pin"]),
        (&json!("Signed in with PIN {pin}"), &json!("{pin}"))
    );
    let evidence = bench.store().get_evidence(&run.id).await.unwrap();
    assert!(
        evidence.iter().filter(|kept| kept.sequence >= 2).all(|kept| kept.screenshot.is_none())
    );
    told.assert_no_leak(&bench);

    runner.decide(&run.id, Decision::Approve, "tester", None).await.unwrap();
    let without = runner.resume(&run.id, &bench.phone, Resume::default()).await;
    assert_eq!(without, Err(RunError::MissingSecrets(vec!["pin".into()])));
}

#[tokio::test(start_paused = true)]
async fn a_run_resumed_without_its_secret_quotes_nothing_of_the_screen() {
    let (bench, told) = echoing();
    let greeting = || call("tap", json!({ "view_id": "greeting" }));
    let plan = after_signing_in(json!([
        { "kind": "input", "prompt": "Go on?", "save_as": "answer" },
        call("wait_for_element", json!({ "text": "Signed in" })),
        harmless(call("wait_for_element_gone", json!({ "text": "Signed in" }))),
        harmless(greeting()),
        harmless(call("tap", json!({ "text": "ed" }))),
        harmless(tap("Absent")),
        with(greeting(), json!({ "policy": { "requires_approval": true } })),
    ]));
    let runner = told.by(&bench);
    let run = runner.run(plan, &bench.phone, pin()).await.unwrap();
    runner.decide(&run.id, Decision::Answer("yes".into()), "tester", None).await.unwrap();
    let run = runner.resume(&run.id, &bench.phone, Resume::default()).await.unwrap();

    assert_eq!(run.current_step_id.as_deref(), Some("step-8"));
    told.assert_no_leak(&bench);
}

#[tokio::test(start_paused = true)]
async fn a_secret_input_is_given_on_resume_and_never_stored() {
    let (bench, told) = echoing();
    let runner = told.by(&bench);
    let ask = json!({ "kind": "input", "prompt": "PIN?", "secret": true, "save_as": "pin" });
    let plan =
        plan(json!([open("Bills"), ask, sign_in("{pin}"), read_into("greeting", "greeting")]));
    let run = runner.run(plan, &bench.phone, [].into()).await.unwrap();

    let stored = runner.decide(&run.id, Decision::Answer(PIN.into()), "tester", None).await;
    assert!(matches!(stored, Err(RunError::Refused(_))));
    let run = runner.resume(&run.id, &bench.phone, Resume::with(pin())).await.unwrap();
    assert_eq!(run.variables["greeting"], "Signed in with PIN {pin}");
    told.assert_no_leak(&bench);
}

#[tokio::test(start_paused = true)]
async fn a_planner_types_a_secret_by_name_and_never_sees_it() {
    let (bench, told) = echoing();
    let planner = Planner::new(&[
        ("type_text", &[("target_view_id", "pin"), ("text", "{pin}")]),
        ("tap", &[("text", "Sign in")]),
        ("read_text", &[("view_id", "greeting")]),
    ]);
    let runner = planner.on(told.by(&bench)).approving_as("--yes");
    let plan = plan(json!({ "parameters": [{ "name": "pin", "secret": true }],
        "steps": [open("Bills"), { "kind": "goal", "goal": "Sign in with {pin}", "save_as": "read" }] }));
    let run = runner.run(plan, &bench.phone, pin()).await.unwrap();

    assert_eq!(run.variables["read"], "Signed in with PIN {pin}");
    assert!(!planner.all_it_saw().contains("canary"));
    told.assert_no_leak(&bench);
}
