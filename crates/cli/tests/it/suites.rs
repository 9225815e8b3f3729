//! `tapline test`, through the real binary.

use std::fs;
use std::process::Child;

use serde_json::{Value, json};
use tapline_host::device::{Action, Device};
use tapline_sim::SimPhone;

use crate::desk::{Desk, Said, until};

fn write_test(desk: &Desk, id: &str, tags: &[&str], steps: Value) {
    let workflow = json!({ "version": 1, "id": id, "title": id, "tags": tags, "steps": steps });
    desk.write(&format!("tests/{id}.json"), format!("{workflow:#}"));
}

fn passing() -> Value {
    json!([{ "id": "home", "tool": "press_home" }])
}

fn failing() -> Value {
    json!([{ "id": "no", "kind": "end", "status": "failed", "message": "the total is wrong" }])
}

/// Fails unless Settings is open, and leaves it open.
fn flaky() -> Value {
    let is_open =
        json!({ "kind": "scene_contains_text", "params": { "text": "Network & internet" } });
    json!([
        { "id": "done", "kind": "end", "when": is_open },
        { "id": "open", "tool": "open_app", "args": { "target": "Settings" } },
        { "id": "no", "kind": "end", "status": "failed", "message": "it was not open" },
    ])
}

/// Waits for half a minute, unless Settings is open or somebody opens it.
fn slow() -> Value {
    let args = json!({ "text": "Network & internet", "timeout_ms": "30000" });
    json!([{ "id": "wait", "tool": "wait_for_ui", "args": args }])
}

/// Signs in with the secret `pin` and pays, and then takes the `last` step.
fn write_payment(desk: &Desk, id: &str, last: &Value) {
    let is_locked = json!({ "kind": "scene_contains_text", "params": { "text": "Enter PIN" } });
    let workflow = json!({ "version": 1, "id": id, "title": id,
      "parameters": [{ "name": "pin", "secret": true }],
      "steps": [
        { "id": "open", "tool": "open_app", "args": { "target": "org.example.bills" } },
        { "id": "pin", "tool": "type_text", "when": is_locked, "args": { "target_view_id": "pin", "text": "{pin}" } },
        { "id": "in", "tool": "tap", "when": is_locked, "args": { "text": "Sign in" } },
        { "id": "bill", "tool": "open_link", "args": { "url": "bills://pay?payee=Ann&amount=1.00" } },
        { "id": "pay", "tool": "tap", "args": { "text": "Pay now" }, "policy": { "workflow_class": "payment" } },
        last] });
    desk.write(&format!("tests/{id}.json"), workflow.to_string());
}

fn read(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.path(name)).unwrap()
}

/// Each test as `name status`, in the suite's order.
fn statuses(said: &Said) -> Vec<String> {
    let line = |test: &Value| format!("{} {}", test["name"], test["status"]).replace('"', "");
    said.json()["tests"].as_array().unwrap().iter().map(line).collect()
}

fn running(desk: &Desk) -> usize {
    let runs = desk.expect(0, "runs --unfinished --json").json();
    runs.as_array().unwrap().iter().filter(|run| run["current_step_id"] == "wait").count()
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_suite_shows_each_test_and_writes_one_case_for_each() {
    let desk = Desk::new();
    desk.expect(0, "init tests");
    fs::remove_file(desk.path("tests/hello.json")).unwrap();
    desk.write("tests/package.json", r#"{ "version": "1.0.0" }"#);
    desk.write("tests/parts/broken.json", "{");
    write_test(&desk, "a-home", &["smoke", "quick"], passing());
    write_test(&desk, "b-settings", &[], flaky());
    write_test(&desk, "c-total", &[], failing());

    let said = desk.expect(
        1,
        "test tests -d sim --retries 1 --junit out.xml --html out.html --debug-output debug",
    );
    let hide_ids = |text: &str| {
        let text =
            regex::Regex::new(r"\b[0-9a-f]{8}(-[0-9a-f]{12})?\b").unwrap().replace_all(text, "ID");
        regex::Regex::new(r#" time(stamp)?="[^"]*""#).unwrap().replace_all(&text, "").into_owned()
    };
    insta::assert_snapshot!(hide_ids(&said.transcript()), @r#"
    suite ID: 3 tests on sim
    ✓ a-home (0.0 s on sim; 1/3)
    ! b-settings failed, and is run again: step `no` (tests/b-settings.json:24) failed: it was not open
    ~ b-settings: flaky, passed on attempt 2 (0.0 s on sim; 2/3)
    ! c-total failed, and is run again: step `no` (tests/c-total.json:7) failed: the total is wrong
    ✗ c-total: step `no` (tests/c-total.json:7) failed: the total is wrong (0.0 s on sim; 3/3)
    --- stdout
    ~ b-settings flaky, in tests/b-settings.json
        step `no` (tests/b-settings.json:24) failed: it was not open
        tapline show ID-1
    ✗ c-total failed, in tests/c-total.json
        step `no` (tests/c-total.json:7) failed: the total is wrong
        tapline show ID-2
    3 tests: 1 passed, 1 flaky, 1 failed, in 0.0 s
    "#);
    insta::assert_snapshot!(hide_ids(&read(&desk, "out.xml")), @r#"
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="tapline" tests="3" skipped="0" failures="1" errors="0">
        <testsuite name="tapline" tests="3" skipped="0" errors="0" failures="1">
            <testcase name="a-home" classname="a-home" file="tests/a-home.json">
                <properties>
                    <property name="tags" value="smoke, quick"/>
                    <property name="run_id" value="ID-1"/>
                    <property name="device" value="sim"/>
                </properties>
            </testcase>
            <testcase name="b-settings" classname="b-settings" file="tests/b-settings.json">
                <properties>
                    <property name="run_id" value="ID-2"/>
                    <property name="device" value="sim"/>
                    <property name="flaky" value="true"/>
                </properties>
                <flakyFailure message="step `no` (tests/b-settings.json:24) failed: it was not open">
                    <stackTrace>step `no` (tests/b-settings.json:24) failed: it was not open
    at tests/b-settings.json:24
    run ID-1</stackTrace>
                </flakyFailure>
            </testcase>
            <testcase name="c-total" classname="c-total" file="tests/c-total.json">
                <properties>
                    <property name="run_id" value="ID-2"/>
                    <property name="device" value="sim"/>
                </properties>
                <failure message="step `no` (tests/c-total.json:7) failed: the total is wrong">step `no` (tests/c-total.json:7) failed: the total is wrong
    at tests/c-total.json:7
    run ID-2</failure>
                <rerunFailure message="step `no` (tests/c-total.json:7) failed: the total is wrong">
                    <stackTrace>step `no` (tests/c-total.json:7) failed: the total is wrong
    at tests/c-total.json:7
    run ID-1</stackTrace>
                </rerunFailure>
            </testcase>
        </testsuite>
    </testsuites>
    "#);
    assert!(read(&desk, "out.html").contains("b-settings (flaky, attempt 1)"));
    let runs = desk.files("debug").into_iter().filter(|(path, _)| path.ends_with("run.json"));
    assert_eq!(runs.count(), 5);
}

#[test]
fn two_phones_work_at_once_and_the_names_do_not_depend_on_them() {
    let desk = Desk::new();
    write_test(&desk, "a", &[], slow());
    write_test(&desk, "b", &[], slow());
    write_test(&desk, "c", &[], passing());
    let child = desk.spawn("--device sim:a,sim:b test tests --format JUNIT --json");
    until(|| running(&desk) == 2);
    open_settings(&desk.sim_named("a"));
    open_settings(&desk.sim_named("b"));

    let said = Said::of(child.wait_with_output().unwrap(), 0);
    assert_eq!(statuses(&said), ["a passed", "b passed", "c passed"]);
    assert_ne!(said.json()["tests"][0]["device"], said.json()["tests"][1]["device"]);
    assert!(read(&desk, "report.xml").contains(r#"<testcase name="b" classname="b" "#));
}

/// As a person would, whoever holds the phone.
fn open_settings(phone: &SimPhone) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async {
        let receipts = phone.open_receipts("a-person").await.unwrap();
        let open = Action::OpenApp("com.android.settings".to_owned());
        phone.act(&open, &receipts.ticket(1)).await.unwrap();
    });
}

#[test]
fn workflows_and_flows_make_one_suite_on_two_phones() {
    let desk = Desk::new();
    write_payment(&desk, "pay", &passing()[0]);
    let sign_in = "appId: org.example.bills\nname: Sign in\nproperties: { owner: Accounts }\n---\n\
                   - launchApp: { clearState: true }\n- runFlow: parts/pin.yaml\n";
    let pin = "appId: org.example.bills\n---\n- tapOn: { id: pin }\n- inputText: ${PIN}\n\
               - tapOn: Sign in\n- assertVisible: Your bills\n";
    desk.write("tests/sign-in.yaml", sign_in);
    desk.write("tests/parts/pin.yaml", pin);
    desk.write("tests/sums.yml", "appId: org.example.lab\n---\n- assertTrue: ${1 + 1 == 3}\n");
    desk.write("tests/other.yaml", "appId: org.example.lab\ntags: [ios]\n---\n- noSuchCommand\n");

    let line = "test tests -d sim:a -d sim:b -e PIN=canary-7Q4x --yes --format junit --json";
    desk.expect(2, line).mentions("noSuchCommand");
    let line = format!("{line} --exclude-tags ios");
    desk.expect(2, &line).mentions("sign-in.yaml would store it");
    let said = desk.expect(1, &format!("{line} --secret PIN"));
    assert_eq!(statuses(&said), ["pay passed", "Sign in passed", "sums failed"]);
    let xml = read(&desk, "report.xml");
    assert!(
        xml.contains(r#"name="owner" value="Accounts""#) && xml.contains("sums.yml:3"),
        "{xml}"
    );
    for (path, bytes) in desk.files("workflows") {
        assert!(!String::from_utf8_lossy(&bytes).contains("canary"), "{}", path.display());
    }
}

#[test]
fn tags_select_and_selecting_nothing_or_an_invalid_file_is_an_error() {
    let desk = Desk::new();
    write_test(&desk, "a", &["smoke"], passing());
    write_test(&desk, "b", &["smoke", "slow"], passing());
    write_test(&desk, "c", &[], passing());
    write_test(&desk, "d", &["draft"], json!([{ "id": "x", "tool": "no_such_tool" }]));
    let select = |flags: &str| statuses(&desk.expect(0, &format!("test -d sim --json {flags}")));
    assert_eq!(select("tests --include-tags smoke,other --exclude-tags slow"), ["a passed"]);
    assert_eq!(select("tests tests/c.json --exclude-tags 'smoke, draft'"), ["c passed"]);
    assert_eq!(select("tests/c.json --include-tags smoke --output out.xml"), ["c passed"]);

    let last = desk.latest_id();
    let refused = |flags: &str, words: &str| {
        desk.write("out.xml", "<green/>");
        desk.expect(2, &format!("test -d sim --junit out.xml {flags}")).mentions(words);
        assert!(read(&desk, "out.xml").contains(r#"errors="1""#), "{flags}");
    };
    refused("tests --include-tags smok", "the tags there are: draft, slow, smoke");
    refused("tests", "no_such_tool");
    refused("tests absent.json", "absent.json");
    refused("workflows", "there is no test in workflows");
    refused("tests/a.json --resume 0123abcd", "no test of a suite");
    desk.write("tests/e.json", r#"{ "version": 1, "id": "e", "tags": "smoke" "#);
    refused("tests --include-tags smoke", "e.json");
    desk.expect(2, "test -d sim --junit tests/a.json tests/b.json").mentions("named like a test");
    assert_eq!(desk.latest_id(), last);
}

#[test]
fn a_config_adds_folders_tags_and_an_order() {
    let desk = Desk::new();
    for id in ["a", "b", "d"] {
        write_test(&desk, id, &[], passing());
    }
    write_test(&desk, "c", &[], failing());
    write_test(&desk, "draft", &["draft"], passing());
    desk.write("tests/more/a.json", read(&desk, "tests/a.json"));
    desk.write("tests/parts/broken.json", "{");
    let config = "flows: ['**', '!parts/*']\nexcludeTags: [draft]\nexecutionOrder:\n  \
                  flowsOrder: [d, c, b]\n  continueOnFailure: false\n";
    desk.write("tests/config.yaml", config);
    let said = desk.expect(1, "test tests -d sim:a -d sim:b --json");
    let found: Vec<_> = statuses(&said).iter().map(|line| line.replace("\\\\", "/")).collect();
    let twins = ["a (tests/a.json) passed", "a (tests/more/a.json) passed"];
    assert_eq!(found, [&["d passed", "c failed", "b skipped"][..], &twins].concat());
    assert_eq!(said.json()["tests"][0]["device"], said.json()["tests"][1]["device"]);

    desk.write("only.yaml", "includeTags: [draft]");
    let said = desk.expect(0, "test tests -d sim --config only.yaml --json");
    assert_eq!(statuses(&said), ["draft passed"]);
    desk.write("tests/config.yaml", "flows: [");
    desk.expect(2, "test tests -d sim").mentions("config.yaml");
}

#[test]
fn a_test_that_has_paid_is_never_retried() {
    let desk = Desk::new();
    write_payment(&desk, "pay", &failing()[0]);
    write_test(&desk, "undeclared", &[], passing());
    let said = desk
        .expect(1, "test tests -d sim -p pin=1234 -e other=1 --yes --retries 3 --junit out.xml");
    said.mentions("no selected test takes `other`");
    said.mentions("it is never retried").mentions("1 passed, 1 failed");
    assert_eq!(desk.sim().state().ledger.len(), 1);
    assert!(read(&desk, "out.xml").contains(r#"<failure message="already sent: step `pay`"#));
}

#[test]
fn a_payment_inside_a_skill_inside_a_block_is_not_retried_either() {
    let ask = json!({ "id": "ask", "kind": "input", "prompt": "Who?" });
    for last in [&failing()[0], &ask] {
        let desk = Desk::new();
        write_payment(&desk, "pay", last);
        desk.write("tests/skills/pay.json", read(&desk, "tests/pay.json"));
        let call =
            json!({ "id": "call", "kind": "skill", "skill_id": "pay", "args": { "pin": "{pin}" } });
        let workflow = json!({ "version": 1, "id": "outer", "title": "Outer",
            "parameters": [{ "name": "pin", "secret": true }],
            "steps": [{ "id": "block", "kind": "block", "steps": [call] }], "finally": passing() });
        desk.write("tests/pay.json", workflow.to_string());

        let said = desk.expect(1, "test tests -d sim -p pin=1234 --yes --retries 2 --json");
        assert_eq!(said.json()["tests"][0]["sent_guarded_action"], true);
        assert_eq!(desk.sim().state().ledger.len(), 1);
    }
}

#[test]
fn a_test_that_would_wait_for_a_person_fails_and_frees_its_phone() {
    let desk = Desk::new();
    write_payment(&desk, "a", &passing()[0]);
    write_test(&desk, "b", &[], passing());
    let said = desk.expect(1, "test tests -d sim -p pin=1234 --retries 2 --json");
    assert_eq!(statuses(&said), ["a failed", "b passed"]);
    said.mentions("step `pay` would wait for a person");
    assert_eq!(said.json()["tests"][0]["run_ids"].as_array().unwrap().len(), 1);
    assert_eq!((running(&desk), desk.sim().state().ledger.len()), (0, 0));
    desk.expect(0, "call press_home -d sim");
}

#[test]
fn one_tests_secret_is_stored_by_no_other() {
    let desk = Desk::new();
    let open = |secret: bool, id: &str, step: Value| {
        let workflow = json!({ "version": 1, "id": id, "title": id,
            "parameters": [{ "name": "word", "secret": secret }], "steps": [step] });
        desk.write(&format!("tests/{id}.json"), workflow.to_string());
    };
    let wait = json!({ "id": "wait", "tool": "wait_for_ui", "args": { "text": "{word}" } });
    open(true, "a", wait.clone());
    write_test(
        &desk,
        "b",
        &[],
        json!([{ "id": "read", "tool": "observe_screen", "save_as": "screen" }]),
    );
    let said = desk.expect(0, "test tests -d sim -p word=Settings --events");
    assert!(said.stdout.contains("{word}") && !said.stdout.contains("Settings"), "{}", said.stdout);

    open(false, "c", wait);
    desk.expect(2, "test tests -d sim -p word=Settings").mentions("c.json would store it");
}

#[test]
fn fail_fast_skips_the_rest() {
    let desk = Desk::new();
    write_test(&desk, "a", &[], failing());
    write_test(&desk, "b", &[], passing());
    let said = desk.expect(1, "test tests -d sim --fail-fast --json");
    assert_eq!(statuses(&said), ["a failed", "b skipped"]);
}

#[test]
fn the_other_phones_take_over_from_one_that_is_away_or_held() {
    let desk = Desk::new();
    write_test(&desk, "a", &[], passing());
    write_test(&desk, "b", &[], passing());
    desk.sim_named("away").unplug().unwrap();
    desk.write_steps(json!([{ "id": "ask", "kind": "input", "prompt": "Who?", "save_as": "who" }]));
    desk.expect(3, "run flow.json -d sim:held");

    let said = desk.expect(0, "test tests -d sim:away -d sim:held -d sim:a");
    said.mentions("sim:away takes no more tests").mentions("2 tests: 2 passed");
    desk.expect(4, "test tests -d sim:away");
    let said = desk.expect(4, "test tests -d sim:held --junit out.xml");
    assert!(
        said.last_line().ends_with("2 tests left: tapline test tests -d sim:held --junit out.xml")
    );
    assert!(read(&desk, "out.xml").contains(r#"tests="2" skipped="0" failures="0" errors="2""#));
}

#[test]
fn a_test_whose_phone_is_lost_is_left_and_goes_on_there() {
    let desk = Desk::new();
    write_test(&desk, "a", &[], slow());
    let child = desk.spawn("test tests -d sim:a --reconnect-seconds 0.1 --retries 1");
    until(|| running(&desk) == 1);
    desk.sim_named("a").unplug().unwrap();
    let said = Said::of(child.wait_with_output().unwrap(), 4);
    said.mentions("sim:a takes no more tests").mentions("0 passed, 1 unfinished");

    desk.sim_named("a").plug().unwrap();
    open_settings(&desk.sim_named("a"));
    let again = said.last_line().split_once("left: tapline ").unwrap().1;
    let test = desk.expect(0, &format!("{again} -d sim:b --json")).json()["tests"][0].take();
    assert_eq!((&test["status"], &test["device"]), (&json!("passed"), &json!("sim:a")));
    assert_eq!(test["run_ids"].as_array().unwrap().len(), 1);
}

#[cfg(unix)]
#[test]
fn an_interrupted_suite_goes_on_with_its_results_and_pays_once() {
    let desk = Desk::new();
    write_test(&desk, "a", &[], failing());
    write_payment(&desk, "b", &slow()[0]);
    write_test(&desk, "c", &[], passing());
    let child = desk.spawn("test tests -d sim -p pin=1234 --yes --junit out.xml --json");
    until(|| running(&desk) == 1);
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let said = Said::of(child.wait_with_output().unwrap(), 130);
    assert_eq!(statuses(&said), ["a failed", "b unfinished", "c unfinished"]);
    assert!(read(&desk, "out.xml").contains(r#"failures="1" errors="2""#));

    let again = said.last_line().split_once("2 tests left: tapline ").unwrap().1;
    assert!(again.contains("pin=VALUE"));
    let again = again.replace("VALUE", "1234");
    write_test(&desk, "a", &[], passing());
    desk.expect(2, &again).mentions("a.json has been edited");
    write_test(&desk, "a", &[], failing());

    open_settings(&desk.sim());
    assert_eq!(statuses(&desk.expect(1, &again)), ["a failed", "b passed", "c passed"]);
    assert_eq!(desk.sim().state().ledger.len(), 1);
    assert_eq!(desk.expect(0, "runs --json").json().as_array().unwrap().len(), 3);
}

#[test]
fn a_killed_test_whose_phone_was_used_since_starts_over_unless_it_has_paid() {
    for has_paid in [false, true] {
        let desk = Desk::new();
        if has_paid {
            write_payment(&desk, "a", &slow()[0]);
        } else {
            write_test(&desk, "a", &[], slow());
        }
        let line = "test tests -d sim -p pin=1234 --yes --json";
        let child = desk.spawn(line);
        until(|| running(&desk) == 1);
        let again = format!("{line} --resume {}", &desk.latest_id()[..8]);
        desk.expect(4, &again).mentions("another process is running");
        kill(child);
        desk.expect(0, "call open_app target=Settings -d sim");

        let (code, status) = if has_paid { (1, "a failed") } else { (0, "a passed") };
        assert_eq!(statuses(&desk.expect(code, &again)), [status]);
        assert_eq!(desk.sim().state().ledger.len(), usize::from(has_paid));
    }
}

#[test]
fn validate_takes_folders_and_skips_what_is_no_workflow() {
    let desk = Desk::new();
    desk.expect(0, "init tests");
    desk.write("tests/policy.json", r#"{ "rules": [] }"#);
    assert_eq!(
        desk.expect(0, "validate tests").stdout.replace('\\', "/"),
        "tests/hello.json: valid\n"
    );
    desk.expect(0, "validate tests/hello.json tests/tapline.schema.json");

    desk.write(
        "tests/more/typo.json",
        r#"{ "version": 1, "id": "typo", "title": "Typo", "stpes": [] }"#,
    );
    desk.expect(2, "validate tests").mentions("typo.json");
    desk.write("empty/notes.txt", "");
    desk.expect(2, "validate empty").mentions("there is no workflow in empty");
}
