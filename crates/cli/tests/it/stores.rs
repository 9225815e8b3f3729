//! Files that are, were, or are not Tapline's store.

use serde_json::json;
use tapline_sim::SimPhone;

use crate::desk::{Desk, copy, repository};

/// `fixtures/stores/README.md` says what each store holds.
#[test]
fn half_finished_runs_of_every_release_are_resumed() {
    let entries = std::fs::read_dir(repository().join("fixtures/stores")).unwrap();
    let releases: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let desk = Desk::new();
        copy(&release, &desk.path(""));
        let runs = desk.expect(0, "runs --unfinished --json").json();
        assert_eq!(runs.as_array().unwrap().len(), 4, "{}", release.display());
        for run in runs.as_array().unwrap().iter().filter(|run| run["device"] != "sim:batch") {
            let resume = format!("resume {} --yes -p pin=1234 --json", run["id"].as_str().unwrap());
            assert_eq!(desk.expect(0, &resume).json()["variables"]["receipt"], "R-1001");
        }
        desk.expect(0, "batch pay.json --rows rows.csv -d sim:batch --yes");
        desk.expect(0, "report --last 10");

        for (phone, payments) in [("paid", 1), ("asking", 1), ("typing", 1), ("batch", 3)] {
            let state = desk.path(&format!("workflows/workflows.sqlite3-phones/sim-{phone}.json"));
            assert_eq!(
                SimPhone::open(phone, state).unwrap().state().ledger.len(),
                payments,
                "{phone}"
            );
        }
    }
}

#[test]
fn a_file_that_is_no_store_is_refused_and_left_as_it_is() {
    let desk = Desk::new();
    let notes = "These are my notes, and no database. ".repeat(50);
    desk.write("notes.txt", &notes);
    desk.expect(4, "call press_home -d sim --store notes.txt").mentions("notes.txt");
    assert_eq!(std::fs::read_to_string(desk.path("notes.txt")).unwrap(), notes);
}

#[test]
fn the_resume_command_names_a_store_that_is_not_the_default() {
    let desk = Desk::new();
    let said =
        desk.expect(3, "call clear_app_data package=org.example.bills -d sim --store 'my runs.db'");
    for command in said.last_line().strip_prefix("to go on: ").unwrap().split(" && ") {
        desk.expect(0, command.strip_prefix("tapline ").unwrap());
    }
    assert_eq!(desk.expect(0, "runs --json --store 'my runs.db'").json()[0]["status"], "completed");
}

#[test]
fn many_processes_share_one_new_store() {
    let desk = Desk::new();
    desk.expect(0, "init");
    let children: Vec<_> =
        (0..8).map(|phone| desk.spawn(&format!("run hello.json -d sim:{phone}"))).collect();
    children
        .into_iter()
        .for_each(|child| drop(crate::desk::Said::of(child.wait_with_output().unwrap(), 0)));
    let runs = desk.expect(0, "runs --json").json();
    assert_eq!(
        runs.as_array().unwrap().iter().filter(|run| run["status"] == json!("completed")).count(),
        8
    );
}
