//! Which rows a batch runs, whatever happens between two invocations.

use std::fs;

use tapline_host::ErrorKind;
use tapline_host::batch::RowStatus::{Cancelled, Completed, Failed, Pending, Waiting};
use tapline_host::model::Decision;
use tapline_host::runner::RetryFrom;

use crate::office::{Office, assert_says, outcomes, statuses};

const TWO_FAILURES: &str = "payee,before,after\nEarly,zzz,\nLate,,zzz\nFine,,\n";

#[tokio::test]
async fn no_row_is_redone_after_edits_a_prune_or_a_move() {
    let mut office = Office::new("payee\nA\nB\nB\n");
    let first = office.go().await;
    assert_eq!(office.prune(), 4);
    office.save("Payee;After\nC\nB\nA\nB\nB\n");
    office.pay["description"] = "edited".into();
    let second = office.go().await;
    assert_eq!(office.paid("sim"), ["A", "B", "B", "C", "B"]);
    assert_eq!((&second[2].saved, &second[2].run_id), (&first[0].saved, &first[0].run_id));
    assert_eq!(second[2].saved["receipt"], "R-1001");

    let moved = Office::new(fs::read(office.path("rows.csv")).unwrap());
    let store = office.path("store");
    office.host = moved.host.clone();
    fs::rename(store, moved.path("store")).unwrap();
    assert_eq!(moved.go().await, second);

    moved.run(moved.request(&["sim"]).start_over(true)).await;
    assert_eq!(moved.paid("sim").len(), 10);
}

#[tokio::test]
async fn a_corrected_row_stops_the_batch_unless_it_has_a_key() {
    let mut office = Office::new("id,payee\n007,A\n2,B\n");
    office.go().await;
    office.save("id,payee\n007,Other\n3,C\n");
    assert_says(
        office.refusal(office.request(&["sim"])).await,
        r#"row 2 (id "007", payee "A") is completed"#,
    );

    office.key = Some("id".into());
    assert_eq!(statuses(&office.go().await), [Completed; 2]);
    office.save("id,payee\n7,A\n");
    assert_says(office.refusal(office.request(&["sim"])).await, "nearly its key");
    assert_eq!(office.paid("sim"), ["A", "B", "C"]);
}

#[tokio::test]
async fn only_a_row_that_delivered_nothing_guarded_is_retried_even_after_a_prune() {
    let office = Office::new(TWO_FAILURES);
    assert_eq!(statuses(&office.go().await), [Failed, Failed, Completed]);
    assert_eq!(office.history(), ["setup", "pay", "setup", "pay", "setup", "pay"]);
    office.prune();
    assert_eq!(statuses(&office.go().await), [Failed, Failed, Completed]);
    assert!(office.history().is_empty());

    let retry = || office.request(&["sim"]).retry_failed(true);
    assert_eq!(office.run(retry()).await.not_retried(), [3]);
    assert_eq!(office.history(), ["setup", "pay"]);

    office.save(TWO_FAILURES.replace("zzz", ""));
    assert_says(office.refusal(retry()).await, "what was row 3");
    office.save(TWO_FAILURES.replacen("zzz", "", 1));
    assert_says(office.refusal(office.request(&["sim"])).await, "go on with --retry-failed");
    office.run(retry()).await;
    assert_eq!(statuses(&office.go().await), [Completed, Failed, Completed]);
    assert_eq!(office.paid("sim"), ["Late", "Fine", "Early"]);
}

#[tokio::test]
async fn a_retry_by_hand_counts_for_its_row() {
    let office = Office::new("payee,before\nA,zzz\n");
    let failed = office.go().await.remove(0).run_id.unwrap();
    // It is opened before the retry, and runs after it.
    let request = office.request(&["sim"]).retry_failed(true);
    let mut batch = office.host.open_batch(request).await.unwrap();
    let retry = office.host.retry(&failed, RetryFrom::default().step("pay")).await.unwrap();
    office.prune();
    batch.run().await.unwrap();

    let row = outcomes(&batch).remove(0);
    assert_eq!((row.status, row.run_id), (Completed, Some(retry.id)));
    assert_eq!(office.paid("sim"), ["A"]);
}

#[tokio::test]
async fn a_row_that_was_bound_to_a_run_that_never_came_to_be_is_free() {
    let office = Office::new("payee\nA\n");
    let book = office.host.store().unwrap().open_batch("pay", Some(&office.path("rows.csv")));
    let book = book.unwrap();
    book.bind(None, 2, &[("payee".into(), "A".into())], "never").unwrap();

    let second_process = office.refusal(office.request(&["sim"])).await;
    assert_eq!(second_process.kind(), ErrorKind::Unavailable);
    assert_says(second_process, "is being run by process");
    drop(book);
    assert_eq!(statuses(&office.go().await), [Completed]);
    assert_eq!(office.paid("sim"), ["A"]);
}

#[tokio::test]
async fn rows_are_approved_and_cancelled_between_invocations() {
    let mut office = Office::new("payee\nA\nB\nC\n");
    office.pay["policy"] = serde_json::json!({ "requires_approval": true });
    let rows = office.go().await;
    assert_eq!(statuses(&rows), [Waiting, Pending, Pending]);
    assert_eq!(office.go().await, rows);

    office.host.decide(rows[0].run_id.as_ref().unwrap(), Decision::Approve, "me").await.unwrap();
    let rows = office.go().await;
    assert_eq!(office.history(), ["setup", "pay", "pay"]);
    office.save("payee\nA\nC\n");
    assert_says(
        office.refusal(office.request(&["sim"])).await,
        "is waiting but no longer in the file",
    );

    office.save("payee\nA\nB\nC\n");
    office.host.cancel(rows[1].run_id.as_ref().unwrap(), "me").await.unwrap();
    let batch = office.run(office.request(&["sim"]).retry_failed(true)).await;
    assert_eq!(statuses(&outcomes(&batch)), [Completed, Cancelled, Waiting]);
    assert_eq!(office.paid("sim"), ["A"]);

    drop(batch);
    let batch = office.run(office.request(&["sim"]).start_over(true)).await;
    assert_eq!(statuses(&outcomes(&batch)), [Waiting, Pending, Pending]);
}

#[tokio::test]
async fn results_keep_the_files_form_and_hold_no_formula() {
    let office = Office::new("\u{FEFF}Payee;Status;after\nA;-5,00;1+1\nB;@x\n");
    office.sim("sim").set_quirks(|quirks| quirks.banner = Some("=1+1".into())).unwrap();
    let batch = office.run(office.request(&["sim"])).await;
    batch.write_results(&office.path("out/results.csv")).unwrap();

    let [a, b] = [0, 1].map(|row| outcomes(&batch).remove(row).run_id.unwrap());
    assert_eq!(
        fs::read_to_string(office.path("out/results.csv")).unwrap(),
        format!(
            "\u{FEFF}Payee;Status;after;status_2;error;receipt;device;run\n\
             A;-5,00;1+1;completed;;'=1+1;sim;{a}\n\
             B;'@x;;completed;;R-1002;sim;{b}\n"
        )
    );
}
