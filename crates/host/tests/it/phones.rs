//! How a batch shares its rows among phones that are lost, held or not set up.

use std::fs;
use std::sync::Arc;

use serde_json::json;
use tapline_device::{Action, Delivery, Device, Key};
use tapline_host::Rows;
use tapline_host::batch::RowStatus::{Completed, Failed, Pending, Unfinished, Waiting};
use tapline_host::batch::{Batch, Cause, Request};
use tapline_host::model::{Decision, Variables};
use tapline_host::runner::{Notice, Resume, Start};
use tapline_sim::RecordedPhone;

use crate::office::{Office, assert_says, outcomes, statuses};

/// Runs `request`, and pulls the cable of `sim:a` as it comes to the step `step_id`.
async fn unplugged_at(office: &Office, request: Request, step_id: &'static str) -> Batch {
    let phone = office.sim("sim:a");
    let host = office.host.with(|options| {
        options.listener = Some(Arc::new(move |notice| {
            if matches!(notice, Notice::StepBegan { step, .. } if step.id == step_id) {
                phone.unplug().unwrap();
            }
        }));
    });
    let mut batch = host.open_batch(request).await.unwrap();
    batch.run().await.unwrap();
    batch
}

#[tokio::test]
async fn a_begun_row_stays_with_its_phone_and_is_resumed_before_any_setup() {
    let office = Office::new("payee\nA\nB\n");
    drop(unplugged_at(&office, office.request(&["sim:a"]), "pay").await);

    let batch = office.run(office.request(&["sim:b"])).await;
    assert_eq!(statuses(&outcomes(&batch)), [Unfinished, Completed]);
    let hold = batch.holds().next().unwrap();
    assert!(matches!((&hold.cause, hold.row, &*hold.device), (Cause::NotGiven, Some(2), "sim:a")));
    drop(batch);

    office.save("payee\nA\nB\nC\n");
    office.sim("sim:a").plug().unwrap();
    assert_eq!(office.run(office.request(&["sim:a", "sim:a"])).await.counts().completed, 3);
    assert_eq!([office.paid("sim:a"), office.paid("sim:b")], [&["A", "C"][..], &["B"]]);
    assert_eq!(office.history(), ["setup", "pay", "setup", "pay", "pay"]);
}

#[tokio::test]
async fn a_phone_that_is_away_or_kept_by_another_run_gets_no_row() {
    let office = Office::new("payee\nA\nB\n");
    office.sim("sim:a").unplug().unwrap();
    let ask = office.plan(
        "ask",
        json!([]),
        json!([{ "id": "ask", "kind": "input", "prompt": "?", "save_as": "it" }]),
    );
    office.host.start(ask, &office.sim("sim:b"), Start::default()).await.unwrap();
    office.host.start(office.setup(&[]), &office.sim("sim:c"), Start::default()).await.unwrap();

    let rows =
        Rows::read(&office.path("rows.csv"), &office.payment().workflow, &Default::default());
    let request = Request::new(office.payment(), Variables::new()).rows(rows.unwrap());
    let batch = office.run(request.phones(["sim:a", "sim:b", "sim:c"])).await;
    assert_eq!(batch.counts().completed, 2);
    assert_eq!(office.paid("sim:c").len(), 2);
}

#[tokio::test]
async fn a_locked_phone_does_not_use_up_the_rows() {
    let office = Office::new("payee\nA\nB\nC\nD\n");
    let lock = |locked| office.sim("sim").set_quirks(|quirks| quirks.locked = locked).unwrap();
    let request = || {
        let workflow = office.payment().workflow;
        let rows = Rows::read(&office.path("rows.csv"), &workflow, &Default::default());
        Request::new(office.payment(), Variables::new()).rows(rows.unwrap()).phones(["sim"])
    };
    office.host.start(office.setup(&[]), &office.sim("sim"), Start::default()).await.unwrap();

    lock(true);
    let batch = office.run(request()).await;
    assert_eq!(statuses(&outcomes(&batch)), [Failed, Failed, Pending, Pending]);
    let cause = &batch.holds().next().unwrap().cause;
    assert!(matches!(cause, Cause::Error(error) if error.to_string().contains("locked")));
    drop(batch);

    lock(false);
    office.run(request().retry_failed(true)).await;
    assert_eq!(office.paid("sim"), ["A", "B", "C", "D"]);
}

#[tokio::test]
async fn a_setup_that_was_cut_short_or_waited_is_not_begun_again() {
    let office = Office::new("payee\nA\n");
    let code = json!({ "id": "code", "kind": "input", "prompt": "Code?", "save_as": "code" });
    let setup = office.setup(&[code]);
    let request = || office.request(&["sim:a"]).setup(setup.clone(), Variables::new());
    let asking = office.run(request()).await.holds().next().unwrap().run.clone().unwrap().id;
    office.host.decide(&asking, Decision::Answer("1".into()), "me").await.unwrap();

    assert_eq!(statuses(&outcomes(&unplugged_at(&office, request(), "in").await)), [Pending]);
    office.sim("sim:a").plug().unwrap();
    office.host.resume(&asking, Resume::default()).await.unwrap();
    assert_eq!(office.run(request()).await.counts().completed, 1);
    assert_eq!(office.history(), ["setup", "pay"]);
}

#[tokio::test]
async fn a_phone_whose_setup_fails_leaves_the_rows_to_the_others() {
    let office = Office::new("payee\nA\nB\n");
    office.sim("sim:a").set_quirks(|quirks| quirks.refuses_input = true).unwrap();
    let batch = office.run(office.request(&["sim:a"])).await;
    assert!(matches!(batch.holds().next().unwrap().cause, Cause::SetupFailed));
    assert_eq!(batch.counts().pending, 2);
    drop(batch);

    office.run(office.request(&["sim:a", "sim:b"])).await;
    assert_eq!(office.paid("sim:b"), ["A", "B"]);
}

#[tokio::test]
async fn a_waiting_row_holds_its_own_phone_only() {
    let mut office = Office::new("payee,after\nAsk,Total\nB,Total\nC,Total\nD,Total\n");
    office.pay = json!({ "id": "ask", "kind": "input", "prompt": "Sure?", "save_as": "sure",
        "when": { "kind": "world_variable_equals", "params": { "name": "payee", "value": "Ask" } } });
    let rows = outcomes(&office.run(office.request(&["sim:a", "sim:b"])).await);
    assert_eq!(statuses(&rows), [Waiting, Completed, Completed, Completed]);
    assert!(rows[1..].iter().all(|row| row.device != rows[0].device));
}

#[tokio::test]
async fn with_no_rows_each_phone_runs_once_and_afresh_only_after_all_have() {
    let office = Office::new("");
    let request = || office.each_phone(&["sim:a", "sim:b"]);
    let paid = || [office.paid("sim:a").len(), office.paid("sim:b").len()];
    drop(unplugged_at(&office, office.each_phone(&["sim:a"]), "pay").await);
    assert_eq!(statuses(&outcomes(&office.run(request()).await)), [Unfinished, Completed]);
    office.sim("sim:a").plug().unwrap();
    office.run(request()).await;
    assert_eq!(paid(), [1, 1]);

    office.sim("sim:a").unplug().unwrap();
    let rows = outcomes(&office.run(request()).await);
    assert_eq!((statuses(&rows), paid()), (vec![Failed, Completed], [1, 2]));
    assert_says(rows[0].error.clone().unwrap(), "unplugged");

    office.sim("sim:a").plug().unwrap();
    office.run(request().retry_failed(true)).await;
    assert_eq!(paid(), [2, 2]);
}

#[tokio::test]
async fn recorded_phones_with_similar_paths_keep_their_old_state_and_share_no_more() {
    let office = Office::new("payee\nA\n");
    let dump = r#"<hierarchy><node package="a" text="A" bounds="[0,0][9,9]"/></hierarchy>"#;
    let [one, other] = [office.path("x-y"), office.path("x").join("y")].map(|folder| {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("screen.xml"), dump).unwrap();
        format!("recorded:{}", folder.display())
    });
    // Release 0.1.0 kept the state of both in this file.
    let old = RecordedPhone::open(&one, office.path("x-y")).unwrap();
    let old = old.with_state_file(office.host.sim_state_path(&one)).unwrap();
    let ticket = old.open_receipts("run").await.unwrap().ticket(1);
    old.act(&Action::PressKey(Key::BACK), &ticket).await.unwrap();

    let open = async |name: &str| office.host.phone(Some(name)).await.unwrap();
    open(&other).await.close_receipts("run").await.unwrap();
    assert!(matches!(open(&one).await.settle(&ticket).await, Ok(Delivery::Sent(_))));
    assert!(matches!(open(&other).await.settle(&ticket).await, Ok(Delivery::Unknown(_))));
}
