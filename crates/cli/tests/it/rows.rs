//! Everyday slips with a rows file, none of which may pay a row twice or wrongly.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::bills;
use crate::desk::{Desk, Said};

const BILLS: &str = "id,payee,amount\n007,Water,42.00\n1.10,Gas,87.50\n";

/// A desk whose `pay.json` pays a row, with these keys on the step that pays.
fn desk_where(marks: serde_json::Value) -> Desk {
    let desk = Desk::with_fixtures();
    let mut pay = json!({ "id": "pay", "tool": "tap", "args": { "text": "Pay now" } });
    pay.as_object_mut().unwrap().extend(marks.as_object().unwrap().clone());
    let parameters =
        json!([{ "name": "payee" }, { "name": "amount" }, { "name": "note", "default": "" }]);
    let open = json!({ "id": "open", "tool": "open_link",
                       "args": { "url": "bills://pay?payee={payee}&amount={amount}" } });
    let workflow = json!({ "version": 1, "id": "pay", "title": "Pay", "parameters": parameters, "steps": [open, pay] });
    desk.write("pay.json", workflow.to_string());
    desk
}

fn guarded_desk() -> Desk {
    desk_where(json!({ "irreversible": true }))
}

fn command(file_and_flags: &str) -> String {
    format!(
        "batch pay.json --setup fixtures/batch/sign-in.json -p pin=4821 -d sim --rows {file_and_flags}"
    )
}

/// Saves `rows` as the file that `file_and_flags` starts with, and runs the batch.
#[track_caller]
fn batch(desk: &Desk, code: i32, file_and_flags: &str, rows: &str) -> Said {
    desk.write(file_and_flags.split(' ').next().unwrap(), rows);
    desk.expect(code, &command(file_and_flags))
}

fn paid(desk: &Desk) -> Vec<String> {
    desk.sim().state().ledger.into_iter().map(|payment| payment.payee).collect()
}

fn read(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.path(name)).unwrap()
}

#[test]
fn a_split_or_mangled_value_is_an_error_before_the_first_tap() {
    let desk = guarded_desk();
    for (row, cause) in [
        ("Gas,1,087.50,", " has 4 cells, but the header has 3"),
        ("Gas,87,50,", " has 4 cells"),
        ("Gas, heating,87.50,", " has 4 cells"),
        ("Gas,1,250.00", ", column `amount`: `1,250.00` may be one number or two cells"),
        ("Rent,1,200", ", column `amount`: `1,200` may be one number or two cells"),
        ("Gas,4.00012E+11,", ", column `amount`: `4.00012E+11` is a number as a spreadsheet"),
        ("Gas,5,\"4,00012E+11\"", ", column `note`: `4,00012E+11` is a number"),
        ("#NAME?,5,", ", column `payee`: `#NAME?` is a spreadsheet's error"),
        ("Gas,#DIV/0!,", ", column `amount`: `#DIV/0!` is"),
        ("Gas,#N/A,", ", column `amount`: `#N/A` is"),
        ("Gas,#####,", ", column `amount`: `#####` is"),
        ("Gas,5,#WERT!", ", column `note`: `#WERT!` is"),
        ("Total,42,", " is the total of the rows above it"),
        ("Gas,5,Err:502", ", column `note`: `Err:502` is"),
    ] {
        batch(&desk, 2, "rows.csv", &format!("payee,amount,note\nWater,42.00,March\n{row}\n"))
            .mentions(&format!("row 3{cause}"));
    }
    assert_eq!(desk.expect(0, "runs --json").json(), json!([]));

    let sound = "payee,amount,note,old\nA,1,#12,#REF!,\nB,\"1\",250.00,,\nTotal,3,12E3,,\n";
    batch(&desk, 0, "rows.csv", sound);
    assert_eq!(paid(&desk), ["A", "B", "Total"]);
}

#[test]
fn a_numbered_row_with_an_amount_is_no_split_number() {
    let desk = guarded_desk();
    batch(&desk, 0, "a.csv", "id,balance,payee,amount\n1,250.00,A,5\n2,\"1,200.00\",B,5\n");
    batch(&desk, 0, "b.csv", "payee,amount,note\nC,5,101\nD,5,102\nE,5,Lobby\n");
    batch(&desk, 2, "c.csv", "payee,amount,due\nF,5,2026-01-02\nG,1,250.00\n");
    assert_eq!(paid(&desk), ["A", "B", "C", "D", "E"]);
}

#[test]
fn a_rewritten_key_stops_the_batch_and_a_new_one_does_not() {
    let desk = guarded_desk();
    let keys = [
        ("400012345678", "4.00012E+11"),
        ("4000123456789017", "4000123456789010"),
        ("007", "7"),
        ("1.10", "1.1"),
        ("2026-01-02", "1/2/2026"),
        ("SEPT2", "2-Sep"),
        ("ab 12", "AB12"),
    ];
    let rows: String = keys.iter().map(|(key, _)| format!("{key},Rent,5\n")).collect();
    let rows = format!("id,payee,amount\n{rows}");
    batch(&desk, 0, "rows.csv --key id", &rows);
    for (key, rewritten) in keys {
        let rows = rows.replace(&format!("\n{key},"), &format!("\n{rewritten},"));
        batch(&desk, 2, "rows.csv --key id", &rows).mentions("has nearly its key");
        batch(&desk, 2, "rows.csv", &rows).mentions("looks like it");
    }
    assert_eq!(paid(&desk).len(), keys.len());
    batch(&desk, 0, "rows.csv --key id", "id,payee,amount\n2026-02-02,Rent,5\n008,Rent,5\n");
    assert_eq!(paid(&desk).len(), keys.len() + 2);
}

#[test]
fn rows_that_were_just_done_are_refused_under_any_name() {
    let desk = guarded_desk();
    batch(&desk, 0, "may.csv", BILLS);
    desk.expect(0, "prune --older-than 0s");
    for copy in [
        BILLS,
        "Amount;Payee;ID\n87,5;GAS;1,1\n",
        "id,payee,amount,seen\n3,Rent,5,\n7,Water,42,yes\n",
        "payee,amount\nGas,87.50\n",
    ] {
        batch(&desk, 2, "copy.csv", copy).mentions("may.csv, which was completed in the last 12");
    }
    batch(&desk, 2, "copy.csv --key id", BILLS).mentions("--new");
    assert_eq!(paid(&desk), ["Water", "Gas"]);

    batch(&desk, 2, "invoices.csv", "id,payee,amount\n008,Water,42.00\n").mentions("--key");
    desk.expect(0, &command("invoices.csv --key id"));
    batch(&desk, 0, "numbered.csv --key id", "id,payee,amount\n007,Rent,42.00\n");
    // `--new` holds for the batch's later commands, which must not start it over again.
    batch(&desk, 0, "copy.csv --new", "id,payee,amount\n007,Water,42.00\n");
    batch(&desk, 0, "copy.csv", BILLS);
    assert_eq!(paid(&desk), ["Water", "Gas", "Water", "Rent", "Water", "Gas"]);
}

#[test]
fn editing_a_cell_that_is_not_used_makes_no_new_job() {
    let desk = desk_where(json!({ "policy": { "requires_approval": true } }));
    let rows = "payee,amount,memo\nWater,42.00,check\nGas,5.00,to do\nGas,5.00,to do\n";
    batch(&desk, 3, "rows.csv", rows);
    desk.expect(0, &format!("deny {} --by Bob", desk.latest_id()));
    batch(&desk, 1, "rows.csv --yes", rows);

    let denied = rows.replace("check", "DENIED by Bob");
    batch(&desk, 2, "rows.csv --yes", &denied).mentions("is denied by Bob");
    let copy = batch(&desk, 2, "copy.csv --yes", &denied.replace("to do", "done"));
    copy.mentions("was denied by Bob").mentions("was completed in the last 12 hours");
    assert_eq!(paid(&desk), ["Gas", "Gas"]);
}

#[test]
fn starting_over_does_not_let_a_copy_of_the_earlier_rows_run() {
    let desk = guarded_desk();
    batch(&desk, 0, "today.csv", BILLS);
    for payee in ["Rent", "Oil"] {
        batch(&desk, 0, "today.csv --new", &format!("payee,amount\n{payee},5.00\n"));
        batch(&desk, 2, "copy.csv", BILLS).mentions("today.csv as it was before --new");
        desk.expect(0, "prune --older-than 0s");
    }
    batch(&desk, 0, "today.csv --new", BILLS);
    batch(&desk, 0, "today.csv", BILLS);
    assert_eq!(paid(&desk), ["Water", "Gas", "Rent", "Oil", "Water", "Gas"]);
}

#[test]
fn the_rest_of_an_amount_is_not_taken_for_a_remark() {
    let desk = guarded_desk();
    // The workflow does not use `memo`, and can do without `note`.
    for (rows, split) in [
        ("memo\nGas,1,087.50\nOil,87,50", "1,087.50"),
        ("memo\nGas,1,087.50\nOil,87,50", "87,50"),
        ("memo\nWater,42.00,1042\nRent,1,200", "1,200"),
        ("memo\nOil,1.087,5 €", "1.087,5 €"),
        ("note\nGas,1,087.50\nOil,87,50", "1,087.50"),
        ("note\nOil,87,50", "87,50"),
        ("note\nWater,42.00,March\nOil,87,05", "87,05"),
    ] {
        batch(&desk, 2, "rows.csv", &format!("payee,amount,{rows}\n"))
            .mentions(&format!("`{split}` may be one number or two cells; write \"{split}\""));
    }
    batch(&desk, 0, "a.csv", "payee,amount,memo\nA,\"87\",50\nB,42.00,7\nC,5,2026\n");
    batch(&desk, 0, "b.csv", "payee,amount,note\nD,5,01\nE,5,12\n");
    assert_eq!(paid(&desk), ["A", "B", "C", "D", "E"]);
}

#[test]
fn after_twelve_hours_the_same_rows_run_but_their_results_do_not() {
    let desk = guarded_desk();
    batch(&desk, 0, "may.csv --out out.csv", BILLS);
    let store = rusqlite::Connection::open(desk.path("workflows/workflows.sqlite3")).unwrap();
    let age_by = |minutes: i64| {
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
        let sql = "UPDATE workflow_runs SET created_at = ?1, updated_at = ?1, ended_at = ?1";
        store.execute(sql, [format!("{then:.9}")]).unwrap();
    };
    age_by(11 * 60 + 50);
    batch(&desk, 2, "june.csv", BILLS);
    age_by(12 * 60 + 10);
    desk.expect(2, &command("out.csv")).mentions("so this is a results file");
    desk.expect(0, "prune --older-than 0s");
    desk.expect(2, &command("out.csv --key id")).mentions("so this is a results file");
    batch(&desk, 0, "june.csv", BILLS);
    desk.expect(0, &command("out.csv --new"));
    assert_eq!(paid(&desk).len(), 6);
}

#[test]
fn work_with_no_guarded_action_is_not_held_back() {
    let desk = desk_where(json!({}));
    batch(&desk, 0, "a.csv --key id --out out.csv", "id,payee,amount,note\n1.10,A,1,#N/A,\n");
    batch(&desk, 0, "a.csv --key id", "id,payee,amount,note\n1.1,A,1,1E+11\n");
    desk.expect(0, &command("out.csv"));
    assert_eq!(paid(&desk), ["A"; 3]);
}

#[test]
fn a_policy_makes_work_guarded_only_if_it_may_ask() {
    for (decision, code) in [("deny", 0), ("ask", 2)] {
        let desk = desk_where(json!({}));
        let rule = json!({ "package": "org.example.shop", "decision": decision });
        desk.write("policy.json", json!({ "rules": [rule] }).to_string());
        batch(&desk, 0, "a.csv --policy policy.json", BILLS);
        batch(&desk, code, "b.csv --policy policy.json", BILLS);
    }
}

#[test]
fn a_denied_row_is_never_retried_and_the_results_say_why() {
    let desk = desk_where(json!({ "policy": { "requires_approval": true } }));
    batch(&desk, 3, "rows.csv", BILLS);
    desk.expect(0, &format!("deny {} --by Ann --reason 'not our bill'", desk.latest_id()));
    let first = desk.expect(1, &command("rows.csv --yes"));
    first.mentions("row 2 is never retried, because it was denied by Ann: not our bill");
    assert!(!first.stderr.contains("--retry-failed"), "{}", first.stderr);

    let again = "rows.csv --yes --retry-failed --out out.csv --json";
    for _ in 0..2 {
        let results = desk.expect(1, &command(again)).json();
        assert_eq!(results["not_retried"], json!([2]));
        assert_eq!(results["rows"][0]["denied"], json!({ "by": "Ann", "reason": "not our bill" }));
        assert!(read(&desk, "out.csv").contains("denied by Ann: not our bill"));
        desk.expect(0, "prune --older-than 0s");
    }
    batch(&desk, 2, again, &BILLS.replace("42.00", "42")).mentions("is denied by Ann");
    batch(&desk, 2, "copy.csv --yes", "payee,amount\nWater,42\n").mentions("was denied by Ann");
    batch(&desk, 0, again, "id,payee,amount\n1.10,Gas,87.50\n");
    batch(&desk, 1, again, BILLS);
    assert_eq!(paid(&desk), ["Gas"]);
}

#[test]
fn the_results_of_a_killed_batch_never_understate() {
    let desk = guarded_desk();
    desk.sim().set_quirks(|quirks| quirks.latency_ms = 20).unwrap();
    let rows: String = (0..500).map(|number| format!("P{number},1\n")).collect();
    desk.write("rows.csv", format!("payee,amount\n{rows}"));
    let mut child = desk.spawn(&command("rows.csv --out out.csv"));
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("row 4 on sim: completed")));
    child.kill().unwrap();
    child.wait().unwrap();

    let results = read(&desk, "out.csv");
    for payee in paid(&desk) {
        assert!(results.contains(&format!("\n{payee},1,unfinished,\"this file is unfinished")));
    }
    assert!(paid(&desk).len() >= 3 && !results.contains("pending"));
}

#[test]
fn a_row_that_a_restored_store_has_lost_is_not_paid_again() {
    let desk = guarded_desk();
    batch(&desk, 0, "rows.csv", "id,payee,amount\n007,Water,42.00\n");
    desk.expect(0, "backup old.sqlite3");
    batch(&desk, 0, "rows.csv", BILLS);
    fs::copy(desk.path("old.sqlite3"), desk.path("workflows/workflows.sqlite3")).unwrap();

    batch(&desk, 4, "rows.csv", BILLS).mentions("is behind");
    desk.expect(0, "reconcile --accept");
    batch(&desk, 2, "rows.csv", BILLS).mentions("row 3 (").mentions("runs that this store lost");
    batch(&desk, 0, "rows.csv", &BILLS.replace("Gas", "Rent"));
    assert_eq!(paid(&desk), ["Water", "Gas", "Rent"]);
}

#[test]
fn the_results_say_what_an_edited_row_ran_with() {
    let desk = guarded_desk();
    let mut workflow: serde_json::Value = serde_json::from_str(&read(&desk, "pay.json")).unwrap();
    let saves_over = json!({ "id": "over", "kind": "script", "code": "'x'", "save_as": "payee" });
    workflow["steps"].as_array_mut().unwrap().push(saves_over);
    desk.write("pay.json", workflow.to_string());
    let flags = "rows.csv --key id --out out.json";
    batch(&desk, 0, flags, "id,payee,amount,remark\n1,Water,42.00,a\n2,Gas,87.50,b\n");
    batch(&desk, 0, flags, "id,payee,amount,remark\n1,Water,24.00,a\n2,Gas,87.50,paid\n");
    let results: serde_json::Value = serde_json::from_str(&read(&desk, "out.json")).unwrap();
    assert_eq!(results[0]["error"], r#"edited since it ran with amount "42.00""#);
    assert_eq!(results[1]["error"], json!(null));
    assert_eq!(paid(&desk), ["Water", "Gas"]);
}

#[test]
fn a_retry_does_not_take_another_rows_screen_for_its_own() {
    let desk = guarded_desk();
    let mut workflow: serde_json::Value = serde_json::from_str(&read(&desk, "pay.json")).unwrap();
    workflow["steps"].as_array_mut().unwrap().push(bills::read("recipt_no", "receipt"));
    desk.write("pay.json", workflow.to_string());
    batch(&desk, 1, "rows.csv", BILLS);
    desk.write("pay.json", workflow.to_string().replace("recipt_no", "receipt_no"));
    let runs = desk.expect(0, "runs --json").json();
    let id_of = |payee: &str| {
        let run = runs.as_array().unwrap().iter().find(|run| run["variables"]["payee"] == payee);
        run.unwrap()["id"].as_str().unwrap().to_owned()
    };
    let retry = |payee: &str| format!("retry {} --file pay.json --json", id_of(payee));

    // The screen shows the receipt of the row that was paid last.
    desk.expect(4, &retry("Water")).mentions(&id_of("Gas")).mentions("--anyway");
    desk.expect(4, &format!("{} --from receipt", retry("Water")));
    assert_eq!(desk.expect(0, &retry("Gas")).json()["variables"]["receipt"], "R-1002");
    desk.expect(0, &format!("{} --anyway", retry("Water")));
    assert_eq!(paid(&desk), ["Water", "Gas"]);
}
