//! Processes that are killed, stopped, cancelled, or in each other's way.

use std::process::Child;

use serde_json::json;

use crate::desk::{Desk, Said, until};

const TAPS: usize = 8;

/// A run that counts to [`TAPS`] and then waits for a banner, caught once it has begun to tap.
fn counting() -> (Desk, Child) {
    let desk = Desk::new();
    let taps = (0..TAPS).map(|number| json!({ "id": format!("add-{number}"), "tool": "tap", "args": { "text": "Add one" } }));
    let mut steps = vec![
        json!({ "id": "open", "tool": "open_app", "args": { "target": "Lab" } }),
        json!({ "id": "page", "tool": "tap", "args": { "text": "Counter" } }),
    ];
    steps.extend(taps);
    let banner = json!({ "kind": "scene_contains_text", "params": { "text": "Go on" } });
    steps
        .push(json!({ "id": "hold", "kind": "wait", "condition": banner, "timeout_seconds": 600 }));
    desk.write_steps(steps.into());
    desk.sim().set_quirks(|quirks| quirks.latency_ms = 40).unwrap();
    let child = desk.spawn("run flow.json -d sim");
    until(|| desk.sim().state().counter > 0);
    (desk, child)
}

fn finish(desk: &Desk, resume: &str) {
    desk.sim().set_quirks(|quirks| quirks.banner = Some("Go on".into())).unwrap();
    desk.expect(0, resume);
    let state = desk.sim().state();
    assert_eq!((state.counter as usize, state.receipt_folders), (TAPS, 0));
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_killed_run_shows_as_interrupted_and_resumes_at_once() {
    let (desk, child) = counting();
    assert_eq!(desk.latest_run()["interrupted"], false);
    kill(child);
    desk.expect(0, "runs").mentions("interrupted");
    finish(&desk, "resume");
}

#[test]
fn a_live_run_keeps_itself_and_its_phone_from_other_processes() {
    let (desk, child) = counting();
    let holder = child.id().to_string();
    desk.expect(4, "resume").mentions(&holder);
    desk.expect(4, "run flow.json -d sim").mentions(&holder).mentions(&desk.latest_id());
    desk.expect(0, "call press_home -d sim:other");
    kill(child);
}

#[test]
fn a_run_whose_phone_was_used_since_needs_anyway() {
    let (desk, child) = counting();
    kill(child);
    desk.expect(0, "call observe_screen -d sim");
    assert!(desk.expect(4, "resume").last_line().ends_with(" --anyway"));
    finish(&desk, "resume --anyway");
}

#[test]
fn cancel_stops_a_live_run() {
    let (desk, child) = counting();
    desk.expect(0, &format!("cancel {}", desk.latest_id())).mentions("is cancelled");
    Said::of(child.wait_with_output().unwrap(), 1).mentions("cancelled by tester");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_the_run_and_the_last_line_resumes_it() {
    for signal in ["-INT", "-TERM"] {
        let (desk, child) = counting();
        assert!(
            std::process::Command::new("kill")
                .args([signal, &child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        let said = Said::of(child.wait_with_output().unwrap(), 130);
        finish(&desk, said.last_line().strip_prefix("to go on: tapline ").unwrap());
    }
}

#[test]
fn a_phone_that_stays_away_leaves_the_run_resumable() {
    let (desk, child) = counting();
    kill(child);
    desk.sim().unplug().unwrap();
    let said = desk.expect(4, "resume --reconnect-seconds 0.1 --json");
    assert_eq!(said.json()["status"], "running");
    desk.sim().plug().unwrap();
    finish(&desk, said.last_line().strip_prefix("to go on: tapline ").unwrap());
}

#[test]
fn an_action_with_no_receipt_waits_for_a_person() {
    for (verdict, count) in [("--done", 1), ("--not-done", 2)] {
        let desk = Desk::new();
        desk.expect(0, "call open_app target=Lab -d sim");
        desk.expect(0, "call tap text=Counter -d sim");
        desk.sim().set_quirks(|quirks| quirks.lose_next_reply = true).unwrap();
        desk.expect(4, "call tap 'text=Add one' -d sim --reconnect-seconds 0");
        desk.sim().wipe_receipts().unwrap();

        desk.expect(3, "resume")
            .mentions(r#"unknown whether tap text="Add one" happened"#)
            .mentions("Count 1");
        let id = desk.latest_id();
        desk.expect(3, &format!("resolve {id}")).mentions("Count 1");
        desk.expect(0, &format!("resolve {id} {verdict}"));
        desk.expect(0, "resume");
        assert_eq!(desk.sim().state().counter, count);
    }
}
