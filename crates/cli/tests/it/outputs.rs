//! What commands write and print, when the arguments are a little wrong.

use serde_json::json;

use crate::desk::Desk;
use crate::reruns::{payments, show_banner, signed_in, write_payment};

#[test]
fn an_output_never_replaces_the_store_or_an_input() {
    let desk = Desk::new();
    desk.write_steps(json!([{ "id": "home", "tool": "observe_screen" }]));
    desk.write("dump.xml", "<hierarchy><node/></hierarchy>");
    desk.expect(0, "run flow.json -d sim");
    let before = desk.files("");

    for (line, what) in [
        ("report --last 1 --html workflows/workflows.sqlite3", "overwrite the store"),
        ("report --last 1 --html same --junit ./same", "overwrite --junit"),
        ("run flow.json -d sim --junit ./flow.json", "overwrite the workflow"),
        ("run flow.json -d sim --junit workflows", "names a folder"),
        ("call press_home -d sim --junit workflows/workflows.sqlite3", "overwrite the store"),
        ("run flow.json -d sim --junit workflows/workflows.sqlite3-wal", "overwrite the store"),
        ("run flow.json -d sim --store new/a --junit new/../new/a", "overwrite the store"),
        ("run flow.json -d sim --policy rules --junit rules", "overwrite the policy"),
        ("do Pay -d sim --save same --junit same", "overwrite --save"),
        ("screen --from dump.xml --html dump.xml", "overwrite the dump"),
    ] {
        desk.expect(2, line).mentions(what);
    }
    assert!(desk.files("") == before, "a refused command changed a file");
    #[cfg(unix)]
    desk.expect(0, "report --last 1 --html /dev/null --junit /dev/null");
}

#[test]
fn a_junit_file_that_cannot_be_written_is_no_success() {
    let desk = Desk::new();
    desk.write("file", "");
    desk.expect(2, "call observe_screen -d sim --junit file/junit.xml").mentions("junit.xml");
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_invites_no_second_payment() {
    let desk = signed_in();
    write_payment(&desk, |_| {});
    show_banner(&desk);
    desk.write("rows.csv", "amount\n7.00\n");
    let flags = "-d sim --yes -p payee=Gas --junit /dev/full";
    for (code, command, paid) in [
        (0, "run", 1),
        (0, "batch", 2),
        (0, "test", 3),
        (2, "batch --rows rows.csv", 4),
        (2, "batch --rows rows.csv", 4),
        (0, "batch --rows rows.csv --new", 5),
    ] {
        desk.expect(code, &format!("{command} flow.json {flags}")).mentions("/dev/full");
        assert_eq!(payments(&desk), paid, "{command}");
    }
    write_payment(&desk, |flow| flow["steps"][1]["policy"] = json!({}));
    for command in ["run", "batch", "test"] {
        desk.expect(2, &format!("{command} flow.json {flags}")).mentions("/dev/full");
    }
}

#[test]
fn the_phone_may_be_named_before_the_word_test_and_no_other() {
    let desk = Desk::new();
    desk.write_steps(json!([{ "id": "home", "tool": "press_home" }]));
    desk.expect(0, "-d sim test flow.json");
    desk.expect(2, "-d sim run flow.json").mentions("after the command's name");
}

#[test]
fn the_way_to_go_on_keeps_the_junit_file_and_names_a_secret_that_is_needed_again() {
    let desk = Desk::with_fixtures();
    let run = "run fixtures/workflows/pay-bill.json -d sim -p pin=1234 --policy strict";
    let said = desk.expect(3, &format!("{run} --junit junit.xml"));
    said.mentions("will ask for `pin` again").mentions("TAPLINE_PARAM_PIN");
    assert!(said.last_line().ends_with(" --junit junit.xml"), "{}", said.stderr);
}

#[test]
fn bad_usage_is_json_too() {
    let desk = Desk::new();
    let said = desk.expect(2, "run flow.json --bogus --json");
    assert!(said.json()["error"].as_str().unwrap().starts_with("unexpected argument '--bogus'"));
    assert_eq!(desk.expect(2, "run flow.json --bogus").stdout, "");
}

#[test]
fn a_secret_that_is_mistyped_as_a_word_of_its_own_is_not_echoed() {
    let desk = Desk::new();
    for line in ["run flow.json -p pin 4821 --json", "answer abcd 48 4821 --json"] {
        let said = desk.expect(2, line);
        assert!(!said.mentions("unexpected argument").transcript().contains("4821"), "{line}");
    }
    desk.expect(2, "run flow.json other.json").mentions("'other.json'");
}

#[test]
fn a_run_has_no_number_that_javascript_would_round() {
    let run = Desk::new().expect(0, "call tap text=Lab -d sim --json").json();
    assert_eq!(run["step_results"][0]["calls"][0]["screen"].as_str().map(str::len), Some(16));
}

#[test]
fn a_slip_is_named() {
    let desk = Desk::new();
    desk.write("file", "");
    desk.write("skills/pay/SKILL.md", "---\nid: pay\n---\n");
    for (code, line, words) in [
        (2, "call press_home -d sim --policy stict", "not `default`, `strict` or a file"),
        (2, "init file", "file is a file"),
        (2, "mcp --folder file", "not a directory"),
        (2, "screen -d recorded:", "name a folder"),
        (2, "validate skills/pay/SKILL.md", "not a workflow"),
        (4, "call press_home -d sim --store file/runs.db", "runs.db"),
    ] {
        desk.expect(code, line).mentions(words);
    }
    assert!(desk.command("runs").env("TAPLINE_STORE", "").output().unwrap().status.success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_not_unicode_can_be_printed_as_json() {
    use std::os::unix::ffi::OsStrExt;

    let (desk, name) = (Desk::new(), std::ffi::OsStr::from_bytes(b"caf\xe9"));
    desk.expect(0, "call observe_screen -d sim");
    for line in ["--json init", "--json report --last 1 --junit junit.xml --html"] {
        let name = std::path::Path::new(name).join(line.len().to_string());
        let output = desk.command(line).arg(name).output().unwrap();
        crate::desk::Said::of(output, 0).mentions("caf\u{FFFD}");
    }
}

#[test]
fn runs_whose_keys_are_not_file_names_each_keep_their_screenshot() {
    let desk = Desk::new();
    desk.write_steps(json!([{ "id": "shot", "tool": "screenshot" }]));
    for key in ["счёт", "долг", "a/1", "a-1"] {
        desk.expect(0, &format!("run flow.json -d sim --id {key}"));
    }
    assert_eq!(desk.files("workflows/screenshots").len(), 4);
}

#[test]
fn a_broken_configuration_is_one_json_document_that_says_it_once() {
    let desk = Desk::new();
    desk.write_steps(json!([{ "id": "look", "tool": "observe_screen" }]));
    desk.write("config.yaml", "flows: [\n");
    let said = desk.expect(2, "validate . --json").json();
    assert_eq!(said["error"].as_str().unwrap().matches("not valid YAML").count(), 1, "{said}");
}
