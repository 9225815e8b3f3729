//! Stores that are backed up, restored, emptied, deleted and pruned.

use std::fs;

use serde_json::json;

use crate::desk::{Desk, copy, repository};
use crate::reruns::{RUN, killed_after_paying, payments, show_banner, signed_in, write_payment};

const STORE: &str = "workflows/workflows.sqlite3";

fn ready_to_pay() -> Desk {
    let desk = signed_in();
    write_payment(&desk, |_| {});
    show_banner(&desk);
    desk
}

fn restore(desk: &Desk, backup: &str) {
    fs::copy(desk.path(backup), desk.path(STORE)).unwrap();
}

#[test]
fn a_restored_store_refuses_guarded_work_until_its_loss_is_accepted() {
    let desk = ready_to_pay();
    desk.write("rows.csv", "payee\nWater\nRent\n");
    desk.expect(3, "run flow.json -d sim -p payee=Gas --id gas");
    desk.expect(0, "backup old.db");
    desk.expect(0, "resume --yes");
    let batch = "batch flow.json --rows rows.csv -d sim --yes";
    desk.expect(0, batch);
    desk.expect(0, &format!("{RUN} --id late"));
    restore(&desk, "old.db");

    for line in ["resume --yes", RUN, &format!("{RUN} --new"), batch] {
        desk.expect(4, line).mentions("is behind");
    }
    desk.expect(4, RUN).mentions("tapline reconcile");
    desk.expect(0, "show gas");
    desk.expect(4, "reconcile").mentions(r#"payee="Rent""#).mentions("4 guarded actions");
    let accepted = desk.expect(0, "reconcile --accept");
    assert!(!accepted.mentions("accepted the loss of 4").stderr.contains("no record"));
    desk.expect(0, "reconcile").mentions("lost no guarded action");

    desk.expect(1, "resume gas --yes");
    desk.expect(2, "retry gas --yes").mentions("would be sent again");
    desk.expect(2, &format!("{RUN} --id late")).mentions("has been run");
    assert_eq!(payments(&desk), 4);
    desk.expect(0, RUN);
    assert_eq!(payments(&desk), 5);
}

#[test]
fn a_store_without_its_log_is_behind() {
    let desk = killed_after_paying(|_| {}, RUN);
    fs::remove_file(desk.path(&format!("{STORE}-wal"))).unwrap();
    desk.expect(4, RUN).mentions("is behind");
    assert_eq!(payments(&desk), 1);
}

#[test]
fn an_emptied_store_is_behind_and_a_deleted_one_starts_afresh() {
    let desk = ready_to_pay();
    desk.expect(0, RUN);
    desk.write(STORE, "");
    for _ in 0..2 {
        desk.expect(4, RUN).mentions("is behind");
    }
    desk.expect(0, "call press_home -d sim");
    fs::remove_file(desk.path(STORE)).unwrap();
    for _ in 0..2 {
        desk.expect(0, RUN);
    }
    assert_eq!(payments(&desk), 3);
}

#[test]
fn either_mark_alone_shows_a_restore() {
    for gone in ["home", "workflows/workflows.sqlite3-locks"] {
        let desk = ready_to_pay();
        // This backup is from before there were marks.
        copy(&repository().join("fixtures/stores/0.1.0"), &desk.path(""));
        fs::copy(desk.path(STORE), desk.path("old.db")).unwrap();
        desk.expect(0, RUN);
        restore(&desk, "old.db");
        fs::remove_dir_all(desk.path(gone)).unwrap();
        desk.expect(4, RUN).mentions("is behind");
    }
}

#[test]
fn a_backup_is_whole_and_replaces_nothing() {
    let desk = killed_after_paying(|_| {}, RUN);
    desk.expect(0, "backup copies/now.db");
    desk.expect(2, "backup copies/now.db").mentions("never overwritten");
    desk.expect(2, &format!("backup {STORE}-wal"));
    desk.expect(2, "backup other.db --store missing.db").mentions("there is no store");
    restore(&desk, "copies/now.db");
    desk.expect(0, RUN).mentions("going on with");
    assert_eq!(payments(&desk), 1);
}

#[test]
fn a_pruned_store_is_not_behind() {
    let desk = ready_to_pay();
    desk.expect(0, RUN);
    desk.expect(0, "prune --older-than 0s").mentions("removed 1 run");
    desk.expect(0, RUN);
}

#[test]
fn prune_keeps_what_a_later_retry_must_know() {
    let desk = signed_in();
    write_payment(&desk, |workflow| workflow["steps"][2]["timeout_seconds"] = json!(0.01));
    desk.expect(1, RUN);
    write_payment(&desk, |_| {});
    let first = desk.latest_id();
    let mut retry = desk.spawn(&format!("retry {first} --file flow.json"));
    crate::desk::until(|| desk.latest_id() != first);
    // Only the run that paid has ended.
    desk.expect(0, "prune --older-than 0s");
    let second = desk.latest_id();
    desk.expect(0, &format!("cancel {second}"));
    retry.wait().unwrap();

    desk.expect(2, &format!("retry {second} --from open --yes")).mentions("would be sent again");
    assert_eq!(payments(&desk), 1);
    desk.expect(0, "prune --older-than 0s").mentions("removed 2 runs");
}

/// Runs with a variable of 100 kB each.
#[cfg(unix)]
const BULKY: &str =
    "for n in 1 2 3 4 5 6 7 8 9 10; do \"$0\" run flow.json -d sim -p bulk=\"$1\"; done";

#[cfg(unix)]
fn run_script(desk: &Desk, before: &[&str], script: &str) -> std::process::Output {
    let workflow = json!({
        "version": 1, "id": "flow", "title": "Flow", "parameters": [{ "name": "bulk" }],
        "steps": [{ "id": "home", "tool": "press_home" }],
    });
    desk.write("flow.json", workflow.to_string());
    let words = [before, &["sh", "-ec", script, env!("CARGO_BIN_EXE_tapline")]].concat();
    let mut command = std::process::Command::new(words[0]);
    command.args(&words[1..]).arg("x".repeat(100_000)).current_dir(desk.path(""));
    command.env_remove("TAPLINE_STORE").env("TAPLINE_HOME", desk.path("home")).output().unwrap()
}

#[cfg(unix)]
#[test]
fn prune_gives_the_space_back_also_in_a_store_of_the_first_release() {
    for is_old in [false, true] {
        let desk = Desk::new();
        if is_old {
            copy(&repository().join("fixtures/stores/0.1.0"), &desk.path(""));
        }
        assert!(run_script(&desk, &[], BULKY).status.success());
        let size = || fs::metadata(desk.path(STORE)).unwrap().len();
        assert!(size() > 1_000_000);
        desk.expect(0, "prune --older-than 0s");
        assert!(size() < 300_000, "{}", size());
        desk.expect(0, "runs");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "it mounts a small disk, which needs `unshare` and user namespaces"]
fn prune_works_on_a_full_disk() {
    let script = format!(
        "mkdir workflows; mount -t tmpfs -o size=12m disk workflows; {BULKY}; {BULKY}
         cat /dev/zero > workflows/filler || true
         if \"$0\" run flow.json -d sim -p bulk=\"$1\"; then exit 9; fi
         \"$0\" prune --older-than 0s
         head -c 3000000 /dev/zero > workflows/more
         \"$0\" run flow.json -d sim -p bulk=\"$1\""
    );
    let output = run_script(&Desk::new(), &["unshare", "--map-root-user", "--mount"], &script);
    crate::desk::Said::of(output, 0).mentions("removed 20 runs");
}
