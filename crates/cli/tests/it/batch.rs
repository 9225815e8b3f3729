//! `tapline batch`, through the real binary.

use std::fs;
use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::desk::Desk;

const EXAMPLE: &str = "batch fixtures/batch/pay.json --rows fixtures/batch/payments.csv \
                       --setup fixtures/batch/sign-in.json -p pin=4821 -d sim";
const LINKS: &str =
    "batch pay.json --rows rows.csv --setup fixtures/batch/sign-in.json -p pin=4821";

/// A desk whose `pay.json` pays each of `rows` in two steps.
fn desk_with(rows: &str, requires_approval: bool) -> Desk {
    let desk = Desk::with_fixtures();
    let workflow = json!({ "version": 1, "id": "pay", "title": "Pay", "parameters": [{ "name": "payee" }],
      "steps": [
        { "id": "open", "tool": "open_link", "args": { "url": "bills://pay?payee={payee}&amount=1.00" } },
        { "id": "pay", "tool": "tap", "args": { "text": "Pay now" }, "irreversible": true,
          "policy": { "requires_approval": requires_approval },
          "expected_state": { "screen_text_contains": ["Receipt"] } }] });
    desk.write("pay.json", workflow.to_string());
    desk.write("rows.csv", format!("payee\n{rows}\n"));
    desk
}

#[test]
fn the_example_pays_each_row_once_and_writes_the_receipts() {
    let desk = Desk::with_fixtures();
    let first = desk.expect(0, &format!("{EXAMPLE} --out out.csv --junit out.xml"));
    first.mentions("✓ row 6 on sim: completed");
    assert_eq!(first.stdout, "5 rows: 5 completed\n");
    let results = fs::read_to_string(desk.path("out.csv")).unwrap();
    let lines: Vec<_> = results.lines().map(|line| line.rsplit_once(',').unwrap().0).collect();
    assert_eq!(lines[0], "\u{FEFF}Invoice,Payee,Amount,Note,status,error,receipt,device");
    assert_eq!(lines[2], "008,\"Gas, heating\",87.50,,completed,,R-1002,sim");
    assert_eq!(fs::read_to_string(desk.path("out.xml")).unwrap().matches("<testsuite ").count(), 5);
    assert_eq!(desk.sim().state().entries[1]["note"], "Monthly");

    desk.expect(0, "prune --older-than 0s");
    let again = desk.expect(0, &format!("{EXAMPLE} --json")).json();
    assert_eq!(again["counts"]["completed"], 5);
    assert_eq!(again["rows"][4]["saved"], json!({ "receipt": "R-1005" }));
    assert_eq!(desk.sim().state().ledger.len(), 5);
}

#[test]
fn nothing_is_tapped_while_a_row_or_a_flag_is_wrong() {
    let desk = desk_with("A", false);
    desk.expect(2, &format!("{LINKS} -d sim --out ./fixtures/../rows.csv"))
        .mentions("overwrite the rows file");
    desk.expect(2, &format!("{LINKS} -d sim --out fixtures")).mentions("names a folder");
    desk.expect(2, &format!("{LINKS} -d sim -p payee=B")).mentions("also given with -p");
    desk.expect(2, &format!("{LINKS} -d sim -p paye=B")).mentions("did you mean `payee`");
    desk.expect(2, &format!("{} -d sim", LINKS.replace("-p pin=4821", "")))
        .mentions("`pin` needs a value");
    desk.write("rows.csv", "payee,city\nA,Oslo\n,Rome\n");
    desk.expect(2, &format!("{LINKS} -d sim")).mentions("rows.csv: row 3, column `payee`");
    assert_eq!(desk.expect(0, "runs --json").json(), json!([]));
}

#[test]
fn the_last_line_goes_on_without_starting_over_or_showing_a_secret() {
    let desk = desk_with("A\nB", true);
    let waiting = desk.expect(3, &format!("{LINKS} --new -d sim:a"));
    let again = format!("to go on: tapline {}", LINKS.replace("4821", "VALUE"));
    waiting.mentions(&format!("first: tapline approve {} --question 0\n", desk.latest_id()));
    assert_eq!(waiting.last_line(), format!("{again} -d sim:a"));

    desk.expect(0, &format!("approve {}", desk.latest_id()));
    let elsewhere = desk.expect(4, &format!("{LINKS} -d sim:b --yes"));
    assert_eq!(elsewhere.last_line(), format!("{again} -d sim:b --yes -d sim:a"));
    desk.expect(0, &format!("{LINKS} -d sim:a"));
    assert_eq!(["a", "b"].map(|name| desk.sim_named(name).state().ledger.len()), [1, 1]);
}

#[test]
fn a_phone_that_is_away_fails_a_batch_with_no_rows() {
    let desk = Desk::new();
    desk.write_steps(json!([{ "id": "open", "tool": "tap", "args": { "text": "Settings" } }]));
    desk.sim_named("b").unplug().unwrap();
    let said = desk.expect(1, "batch flow.json -d sim:a -d sim:b --junit out.xml");
    assert_eq!(said.stdout, "2 phones: 1 completed, 1 failed\n");
    assert!(said.last_line().ends_with("--retry-failed"));
    assert!(fs::read_to_string(desk.path("out.xml")).unwrap().contains("unplugged"));
}

#[test]
fn five_hundred_rows_are_each_paid_once_through_kills_and_a_lost_phone() {
    let payees: Vec<_> = (0..500).map(|number| format!("P{number:03}")).collect();
    let desk = desk_with(&payees.join("\n"), false);
    let command = format!("{LINKS} -d sim:a -d sim:b -d sim:c -d sim:d --reconnect-seconds 0");
    let phones = ["a", "b", "c", "d"].map(|name| desk.sim_named(name));
    for phone in &phones {
        // So that a kill can fall between an action and its reply.
        phone.set_quirks(|quirks| quirks.latency_ms = 4).unwrap();
    }

    for round in 0..8 {
        let mut child = desk.spawn(&command);
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.by_ref().filter(|line| line.contains("completed")).nth(10 + round).is_some());
        if round == 3 {
            phones[2].unplug().unwrap();
            assert!(lines.any(|line| line.contains("sim:c: the phone did not come back")));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if round % 2 == 1 {
            desk.expect(0, "prune --older-than 0s");
        }
    }
    phones[2].plug().unwrap();
    assert_eq!(desk.expect(0, &command).stdout, "500 rows: 500 completed\n");

    let ledgers = phones.map(|phone| phone.state().ledger);
    assert!(ledgers.iter().all(|ledger| !ledger.is_empty()));
    let mut paid: Vec<_> = ledgers.concat().into_iter().map(|payment| payment.payee).collect();
    paid.sort();
    assert_eq!(paid, payees);
}
