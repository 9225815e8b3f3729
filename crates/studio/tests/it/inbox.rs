//! Questions, and what follows a decision.

use std::sync::{Arc, Barrier};
use std::thread;

use serde_json::{Value, json};
use tapline_host::model::{Decision, EventKind, Variables};
use tapline_host::runner::{Resume, Start};
use tapline_host::{RunEvent, RunEventKind};

use crate::support::*;

fn deciders(run: &Value) -> Vec<&str> {
    run["events"].as_array().unwrap().iter().filter_map(|event| event["by"].as_str()).collect()
}

#[test]
fn an_invitee_sees_a_payment_and_approves_it_under_the_invites_name() {
    let studio = Fixture::new();
    let ada = studio.invites().create("ada").unwrap();
    studio.write_flow(&["payee", "amount"], &[sign_in("1234"), pay("{payee}", "{amount}")]);
    let id = studio.start(json!({ "parameters": { "payee": "<b>Water", "amount": "42.50" } }));
    let question = studio.question();
    assert_eq!(json!([question["kind"], question["words"]]), json!(["approval", "Tap “Pay now”"]));
    let values =
        json!([{ "name": "payee", "value": "<b>Water" }, { "name": "amount", "value": "42.50" }]);
    assert_eq!(question["values"], values);

    let screen = format!("GET {}", question["screen_url"].as_str().unwrap());
    let drawing = studio.ask(&ada, &screen, &Value::Null);
    assert_eq!(drawing.header("content-type"), Some("image/svg+xml"));
    assert!(
        drawing.body.contains("Total 42.50") && !drawing.body.contains("<b>"),
        "{}",
        drawing.body
    );

    studio.decide(&ada, &question, "approve", json!({ "by": "the boss" })).expect(200);
    assert_eq!(deciders(&studio.run_once(&id, "completed")), ["ada"]);
    assert_eq!(studio.paid(), ["<b>Water 42.50"]);
    assert_eq!(studio.get("/api/inbox"), json!({ "questions": [], "batches": [] }));
    studio.ask(&ada, &screen, &Value::Null).refusal(404, "not_found");
}

#[test]
fn of_many_decisions_at_once_one_counts_and_none_reaches_the_next_question() {
    let studio = Fixture::new();
    studio.write_flow(&[], &[sign_in("1234"), pay("Water", "42"), pay("Gas", "7")]);
    let id = studio.start(json!({}));
    let first = studio.question();

    let tokens = ["a", "b", "c", "d", "e", "f"].map(|name| studio.invites().create(name).unwrap());
    let together = Barrier::new(tokens.len());
    let replies = thread::scope(|scope| {
        let approve = |token: &str| {
            together.wait();
            studio.decide(token, &first, "approve", json!({}))
        };
        tokens.each_ref().map(|it| scope.spawn(move || approve(it))).map(|it| it.join().unwrap())
    });
    let late: Vec<_> = replies.iter().filter(|reply| reply.status != 200).collect();
    assert_eq!(late.len(), 5);
    for reply in late {
        assert!(reply.refusal(409, "stale").contains("has approved it already"));
    }

    let second = studio.question();
    assert_ne!(second["number"], first["number"]);
    for verb in ["approve", "deny", "proceed"] {
        studio.decide(&tokens[0], &first, verb, json!({})).refusal(409, "stale");
    }
    studio.decide(&tokens[0], &second, "proceed", json!({})).refusal(409, "stale");
    studio.post(&format!("/api/runs/{id}/approve"), json!({})).refusal(400, "bad_request");

    studio.decide(&studio.token, &second, "deny", json!({ "reason": "too soon" })).expect(200);
    let run = studio.run_once(&id, "failed");
    assert_eq!(deciders(&run)[1..], ["olga"]);
    assert!(run["error"].as_str().unwrap().contains("too soon"), "{run}");
    assert_eq!(studio.paid(), ["Water 42"]);
}

#[test]
fn an_input_is_answered_and_takes_no_other_decision() {
    let studio = Fixture::new();
    let ask = json!({ "kind": "input", "prompt": "Which app?", "save_as": "app" });
    studio.write_flow(&[], &[vec![ask, tool("open_app", json!({ "target": "{app}" }))]]);
    let id = studio.start(json!({}));
    let question = studio.question();
    assert_eq!(json!([question["kind"], question["words"]]), json!(["input", "Which app?"]));
    studio.decide(&studio.token, &question, "approve", json!({})).refusal(409, "conflict");
    let answer = json!({ "value": "Lab", "by": "billing" });
    studio.decide(&studio.token, &question, "answer", answer).expect(200);
    let run = studio.run_once(&id, "completed");
    assert_eq!((&run["values"][0]["value"], deciders(&run)), (&json!("Lab"), vec!["billing"]));
}

#[test]
fn a_doubt_of_another_process_is_resolved_and_nothing_is_sent_again() {
    let studio = Fixture::new();
    studio.write_flow(&[], &[sign_in("1234"), pay("Water", "42")]);
    let sim = studio.sim();
    let lose_receipts = move |event: RunEvent| {
        if matches!(event.kind, RunEventKind::Noted { note, .. } if note.kind == EventKind::PhoneLost)
        {
            sim.wipe_receipts().unwrap();
        }
    };
    let host = studio.other_host().with(|options| options.on_event = Some(Arc::new(lose_receipts)));
    let id = block_on(async {
        let plan = host.load(&studio.path("flow.json")).unwrap().into_plan().unwrap();
        let phone = host.phone(Some("sim")).await.unwrap();
        let run = host.start(plan, phone.as_ref(), Start::with(Variables::new())).await.unwrap();
        host.decide(&run.id, Decision::Approve, "ada").await.unwrap();
        studio.sim().set_quirks(|quirks| quirks.lose_next_reply = true).unwrap();
        host.resume(&run.id, Resume::default()).await.unwrap().id
    });

    let question = studio.question();
    assert_eq!(question["kind"], "doubt");
    studio.decide(&studio.token, &question, "resolve", json!({ "done": true })).expect(200);
    studio.run_once(&id, "completed");
    assert_eq!(studio.paid(), ["Water 42"]);
}

#[test]
fn a_decision_made_elsewhere_stands_and_is_gone_on_from_only_when_asked() {
    let studio = Fixture::new();
    let ada = studio.invites().create("ada").unwrap();
    studio.write_flow(&[], &[sign_in("1234"), pay("Water", "42")]);
    let id = studio.start(json!({}));
    let question = studio.question();
    // Studio lets go of the run a moment after it has asked.
    while block_on(studio.other_host().decide(&id, Decision::Deny, "bob")).is_err() {}

    let decided = json!({ "by": "bob", "decision": "deny", "problem": null });
    assert_eq!(studio.get("/api/inbox")["questions"][0]["decided"], decided);
    let late = studio.decide(&ada, &question, "approve", json!({}));
    assert!(late.refusal(409, "stale").contains("bob has denied it"));
    studio.decide(&ada, &question, "proceed", json!({})).expect(200);
    studio.run_once(&id, "failed");
    assert!(studio.paid().is_empty());
}

#[test]
fn an_invitee_neither_sees_nor_decides_a_fleet_s_job() {
    let studio = Fixture::new();
    let ada = studio.invites().create("ada").unwrap();
    studio.write_flow(&[], &[sign_in("1234"), pay("Water", "42")]);
    // A worker names a run after its job and Temporal's execution of that.
    let id = "rent@0194f2aa-7c1e-7d52-9b0e-3f6a1c2d4e5f";
    let host = studio.other_host();
    let plan = host.load(&studio.path("flow.json")).unwrap().into_plan().unwrap();
    let run = block_on(host.start(plan, &studio.sim(), Start::default().id(id))).unwrap();
    let number = run.waiting.unwrap().number;
    assert!(block_on(host.screen_of_question(id, number)).unwrap().is_some());

    let ask = |line: &str| studio.ask(&ada, line, &Value::Null);
    assert_eq!(ask("GET /api/inbox").expect(200)["questions"], json!([]));
    let screen = ask(&format!("GET /api/inbox/runs/{id}/screen?question={number}"));
    assert!(screen.refusal(409, "conflict").contains("a fleet's job"));
    let question = json!({ "run_id": id, "number": number });
    studio.decide(&ada, &question, "approve", json!({})).refusal(409, "conflict");
}

#[test]
fn the_owner_is_told_of_runs_and_an_invitee_only_of_the_inbox() {
    let studio = Fixture::new();
    let ada = studio.invites().create("ada").unwrap();
    let (mut of_owner, mut of_ada) = (studio.events(&studio.token), studio.events(&ada));
    let count = |count: usize| Some(("inbox".to_owned(), json!({ "count": count })));
    assert_eq!((of_owner.next(), of_ada.next()), (count(0), count(0)));

    studio.write_flow(&[], &[sign_in("1234"), pay("Water", "42")]);
    let id = studio.start(json!({}));
    assert_eq!(of_ada.next(), count(1));
    studio.decide(&ada, &studio.question(), "approve", json!({})).expect(200);
    let (name, run) = of_owner.find(|(_, data)| data["status"] == "completed").unwrap();
    assert_eq!((name.as_str(), run["id"].as_str()), ("run", Some(id.as_str())));
    assert_eq!(of_ada.find(|(name, data)| name != "inbox" || data["count"] == 0), count(0));

    // This one is over before the stream looks again.
    studio.write_flow(&[], &[vec![tool("press_home", json!({}))]]);
    let short = studio.start(json!({}));
    assert!(of_owner.any(|(_, run)| run["id"] == short && run["status"] == "completed"));
}
