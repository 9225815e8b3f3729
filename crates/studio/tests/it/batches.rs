//! Batches and suites that other processes have begun.

use serde_json::{Value, json};
use tapline_host::batch::{Batch, Request};
use tapline_host::model::Variables;
use tapline_host::{Host, RowOptions, Rows, suite};

use crate::support::*;

const ROWS: &str = "Who;amount\nWater;42.50\nGas;7\nRent;900\n";
const PIN: &str = "73914862";

/// Runs a batch of payments as `tapline batch` would, until its first row asks.
fn begin(studio: &Fixture, host: &Host, rows_file: &str) -> Batch {
    begin_with(studio, host, rows_file, &[sign_in("{pin}"), pay("{payee}", "{amount}")])
}

/// The same, with these `steps`. One row that fails stops the batch.
fn begin_with(studio: &Fixture, host: &Host, rows_file: &str, steps: &[Vec<Value>]) -> Batch {
    studio.write_flow(&["payee", "amount", "pin"], steps);
    studio.write(rows_file, ROWS);
    let plan = host.load(&studio.path("flow.json")).unwrap().into_plan().unwrap();
    let secrets = Variables::from([("pin".to_owned(), PIN.into())]);
    let options = RowOptions::default().column("payee", "Who").shared(secrets.clone());
    let rows = Rows::read(&studio.path(rows_file), &plan.workflow, &options).unwrap();
    block_on(async {
        let request = Request::new(plan, secrets).rows(rows).phones(["sim"]).max_failures(1);
        let mut batch = host.open_batch(request).await.unwrap();
        batch.run().await.unwrap();
        batch
    })
}

fn pin() -> Value {
    json!({ "secrets": { "pin": PIN } })
}

#[test]
fn a_batch_is_approved_as_a_whole_for_exactly_the_rows_that_were_shown() {
    let studio = Fixture::new();
    let ada = studio.invites().create("ada").unwrap();
    drop(begin(&studio, &studio.other_host(), "bills.csv"));
    let batch = studio.get("/api/inbox")["batches"][0].take();
    assert_eq!(json!([batch["rows"], batch["status"]]), json!(["bills.csv", "waiting"]));
    assert_eq!(json!([batch["counts"]["total"], batch["counts"]["pending"]]), json!([3, 2]));

    let path = format!("/api/inbox/batches/{}", batch["id"]);
    let shown = studio.ask(&ada, &format!("GET {path}"), &Value::Null).expect(200);
    assert_eq!(shown["sums"], json!([{ "name": "amount", "value": "949.50" }]));
    assert_eq!(json!([shown["count"], shown["columns"]]), json!([3, ["payee", "amount"]]));
    assert_eq!(shown["rows"][1], json!({ "row": 3, "values": ["Gas", "7"] }));

    let approve = |body| studio.ask(&ada, &format!("POST {path}/approve"), &body);
    let as_shown = with(pin(), json!({ "digest": shown["digest"] }));
    approve(json!({ "digest": shown["digest"] })).refusal(422, "secrets_needed");
    approve(with(pin(), json!({ "digest": "another" }))).refusal(409, "stale");
    studio.write("bills.csv", ROWS.replace("900", "9000"));
    let refusal = approve(as_shown.clone()).refusal(409, "stale");
    assert!(refusal.contains("has changed") && !refusal.contains(['/', '`']), "{refusal}");
    let listed = studio.get("/api/inbox")["batches"][0].take();
    assert_eq!([&listed["have_rows_changed"], &listed["can_resume"]], [true, false]);
    studio.write("bills.csv", ROWS);
    approve(as_shown.clone()).expect(200);
    approve(as_shown).refusal(409, "stale");

    studio.once(&format!("/api/batches/{}", batch["id"]), |it| it["status"] == "completed");
    assert_eq!(studio.paid(), ["Water 42.50", "Gas 7", "Rent 900"]);
    let runs = studio.get(&format!("/api/runs?batch={}", batch["id"]))["runs"].take();
    assert_eq!(runs[0]["batch"]["row"], 4);
    let last = studio.get(&format!("/api/runs/{}", runs[0]["id"].as_str().unwrap()));
    assert_eq!(last["events"][0]["by"], "ada (approve --rows)");
    assert_eq!([&last["title"], &batch["title"]], ["Pay", "Pay"]);
    let found = |words| studio.get(&format!("/api/runs?search={words}"))["runs"].take();
    assert_eq!(found("row+3"), json!([runs[1]]));
    assert_eq!(found("ada+pay"), runs);
    let stored = std::fs::read(studio.path("runs.sqlite3-wal")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains(PIN));
}

#[test]
fn an_invitee_learns_the_outcome_of_their_own_decisions_and_of_no_others() {
    let mut studio = Fixture::new();
    let [ada, bob] = ["ada", "bob"].map(|name| studio.invites().create(name).unwrap());
    drop(begin(&studio, &studio.other_host(), "bills.csv"));
    let question = studio.question();
    let of_run = format!("GET /api/inbox/runs/{}/outcome", question["run_id"].as_str().unwrap());
    let batch = format!("/api/inbox/batches/{}", question["batch"]["id"]);
    let of_batch = format!("GET {batch}/outcome");
    studio.ask(&ada, &of_run, &Value::Null).expect(404);
    studio.decide(&ada, &question, "approve", pin()).expect(200);
    studio.once("/api/inbox", |it| it["batches"][0]["counts"]["completed"] == 1);

    let approval = json!({ "digest": studio.get(&batch)["digest"] });
    studio.ask(&bob, &format!("POST {batch}/approve"), &approval).expect(200);
    studio.once(&format!("{batch}/outcome"), |it| it["batch"]["status"] == "completed");
    let outcome = studio.ask(&bob, &of_batch, &Value::Null).expect(200);
    assert_eq!(outcome["batch"]["counts"]["completed"], 3);
    studio.ask(&ada, &of_batch, &Value::Null).expect(404);
    studio.ask(&bob, &of_run, &Value::Null).expect(404);

    studio.restart();
    assert_eq!(studio.ask(&ada, &of_run, &Value::Null).expect(200)["status"], "completed");
}

#[test]
fn deciding_a_row_brings_the_next_and_the_rest_can_still_be_approved_at_once() {
    let studio = Fixture::new();
    drop(begin(&studio, &studio.other_host(), "bills.csv"));
    let first = studio.question();
    assert_eq!(first["secrets_needed"], json!(["pin"]));
    studio.decide(&studio.token, &first, "approve", pin()).expect(200);

    let inbox = studio.once("/api/inbox", |it| it["batches"][0]["counts"]["completed"] == 1);
    let second = &inbox["questions"][0];
    assert_eq!(json!([second["batch"]["row"], second["secrets_needed"]]), json!([3, []]));
    let rest = studio.get(&format!("/api/inbox/batches/{}", second["batch"]["id"]));
    assert_eq!(json!([rest["count"], rest["sums"][0]["value"]]), json!([2, "907"]));
    assert_eq!(studio.paid(), ["Water 42.50"]);
}

#[test]
fn a_row_is_left_to_the_process_that_runs_its_batch() {
    let studio = Fixture::new();
    let mut batch = begin(&studio, &studio.other_host(), "bills.csv");
    assert_eq!(studio.get("/api/inbox")["batches"], json!([]));
    assert_eq!(studio.get("/api/batches")["batches"][0]["status"], "running");
    studio.decide(&studio.token, &studio.question(), "approve", pin()).expect(200);
    studio.once("/api/inbox", |it| it["questions"][0]["decided"]["problem"].is_string());
    assert!(studio.paid().is_empty());

    block_on(batch.run()).unwrap();
    assert_eq!((batch.counts().completed, batch.counts().waiting), (1, 1));
    assert_eq!(studio.question()["batch"]["row"], 3);
}

#[test]
fn a_batch_that_was_stopped_goes_on_only_when_its_owner_says_so() {
    let studio = Fixture::new();
    let host = studio.other_host();
    let batch = begin(&studio, &host, "bills.csv");
    host.options().stop.raise();
    drop(batch);
    let question = studio.question();
    studio.decide(&studio.token, &question, "approve", pin()).expect(200);
    let path = format!("/api/batches/{}", question["batch"]["id"]);
    let stopped = studio.once(&path, |it| it["counts"]["completed"] == 1);
    assert_eq!(json!([stopped["status"], stopped["can_resume"]]), json!(["stopped", true]));

    studio.post(&format!("{path}/resume"), pin()).expect(200);
    assert_eq!(studio.question()["batch"]["row"], 3);
}

#[test]
fn a_batch_that_stops_on_failures_is_not_resumed_with_the_secret_that_failed() {
    let studio = Fixture::new();
    let pause = asking(tool("get_foreground_app", json!({})));
    let greeting =
        with(tool("wait_for_ui", json!({ "text": "Your bills" })), json!({ "timeout_ms": 100 }));
    let steps = [vec![pause], sign_in("{pin}"), vec![greeting], pay("{payee}", "{amount}")];
    drop(begin_with(&studio, &studio.other_host(), "bills.csv", &steps));
    let key = studio.question()["batch"]["id"].take();
    let (review, path) = (format!("/api/inbox/batches/{key}"), format!("/api/batches/{key}"));
    let mistyped = json!({ "digest": studio.get(&review)["digest"], "secrets": { "pin": "0000" } });
    studio.post(&format!("{review}/approve"), mistyped).expect(200);
    let stopped = studio.once(&path, |it| it["problem"].is_string());
    assert_eq!(stopped["problem"], "a row has failed at step `s4`");

    let refusal = studio.post(&format!("{path}/resume"), json!({})).expect(422);
    assert_eq!(refusal["error"]["secrets"], json!(["pin"]));
    studio.post(&format!("{path}/resume"), pin()).expect(200);
    studio.once(&path, |it| it["status"] != "running");
    assert_eq!(studio.paid(), ["Gas 7", "Rent 900"]);
}

#[test]
fn rows_outside_the_folder_are_not_read() {
    let studio = Fixture::new();
    drop(begin(&studio, &studio.other_host(), "../bills.csv"));
    let inbox = studio.get("/api/inbox");
    assert_eq!(inbox["batches"], json!([]));
    let rows = format!("GET /api/inbox/batches/{}", inbox["questions"][0]["batch"]["id"]);
    studio.ask(&studio.token, &rows, &Value::Null).refusal(409, "conflict");
}

#[test]
fn a_suite_is_listed_with_its_counts_and_runs() {
    let studio = Fixture::new();
    for (name, app) in [("a", "Lab"), ("b", "Nothing"), ("c", "Bills")] {
        let open = with(tool("open_app", json!({ "target": app })), json!({ "timeout_ms": 100 }));
        studio.write(
            &format!("tests/{name}.json"),
            workflow(&[], &[vec![open]]).replace("flow", name),
        );
    }
    let mut request = suite::Request::default();
    (request.paths, request.phones) = (vec![studio.path("tests")], vec!["sim".into()]);
    (request.retries, request.fail_fast) = (1, true);
    block_on(async { studio.other_host().open_suite(request).await?.run().await }).unwrap();

    let suite = studio.get("/api/suites")["suites"][0].take();
    let counts = ["total", "completed", "failed", "pending"].map(|name| &suite["counts"][name]);
    assert_eq!(json!([suite["status"], counts]), json!(["stopped", [3, 1, 1, 1]]));
    let runs = studio.get(&format!("/api/runs?suite={}", suite["id"].as_str().unwrap()));
    assert_eq!(runs["runs"].as_array().unwrap().len(), 3);
    assert_eq!(runs["runs"][0]["suite"], suite["id"]);
}
