//! Masking a secret neither gives it away nor changes what the phone is sent.

use serde_json::{Value, json};

use crate::bills::*;
use crate::desk::{Desk, Said, ask_server};

/// The simulated phone is left out, since it must know its PIN.
#[track_caller]
fn assert_kept_nowhere(desk: &Desk, said: &Said, secret: &str) {
    assert!(!said.transcript().contains(secret), "{}", said.transcript());
    for (path, bytes) in desk.files("workflows") {
        let is_phone = path.to_string_lossy().contains("-phones");
        let has_it = String::from_utf8_lossy(&bytes).contains(secret);
        assert!(is_phone || !has_it, "{}", path.display());
    }
}

fn echo_pin(desk: &Desk) {
    desk.sim().set_quirks(|quirks| quirks.echo_pin = true).unwrap();
}

fn pause() -> Value {
    needing_approval(tool("pause", "get_foreground_app", json!({})))
}

fn read_banner() -> Value {
    with(tool("read", "read_text", json!({ "text": "Rent" })), json!({ "save_as": "saved" }))
}

fn paying(payee: &str) -> Vec<Value> {
    [new_payment(payee, "5"), vec![tap("pay", "Pay now"), read("summary", "paid")]].concat()
}

#[test]
fn a_pin_inside_a_longer_word_is_chance() {
    let receipt = vec![tap("again", "Pay now"), read("receipt_no", "receipt")];
    let steps = [sign_in("{pin}"), vec![read_banner()], new_payment("{saved}", "5"), receipt];
    for (pin, banner) in [("2026", "Rent 2026-12"), ("1001", "Rent")] {
        let desk = desk_with(&["pin"], &steps);
        show_banner(&desk, banner);
        let said = desk.expect(0, &format!("run flow.json -d sim -p pin={pin}"));
        said.mentions(&format!("saved = {banner}\n")).mentions("receipt = R-1001");
        assert_eq!(desk.sim().state().ledger[0].payee, banner);
    }
}

#[test]
fn a_parameter_that_holds_the_pin_by_chance_is_used_and_shown_as_it_is() {
    let desk = desk_with(&["pin", "to"], &[sign_in("{pin}"), paying("{to}")]);
    let said = desk.expect(0, "run flow.json -d sim -p pin=2026 -p 'to=Rent 2026'");
    said.mentions("paid = Paid 5 to Rent 2026");
}

#[test]
fn a_pin_that_the_workflow_joins_to_other_text_stays_masked() {
    let desk = desk_with(&["pin"], &[sign_in("1234"), paying("ref-{pin}x")]);
    let said = desk.expect(0, "run flow.json -d sim -p pin=73914");
    said.mentions("paid = Paid 5 to ref-{pin}x");
    assert_kept_nowhere(&desk, &said, "73914x");
}

#[test]
fn a_masked_value_is_never_acted_on() {
    let shown = json!({ "kind": "element_present", "params": { "text": "{saved}" } });
    let named =
        json!({ "kind": "world_variable_equals", "params": { "name": "saved", "value": "x" } });
    let uses = [
        paying("{saved}"),
        [vec![pause()], paying("{saved}")].concat(),
        vec![with(tap("new", "New payment"), json!({ "when": shown }))],
        vec![with(tap("new", "New payment"), json!({ "when": named }))],
        vec![tool("link", "open_link", json!({ "url": "bills://pay?amount=5&payee={saved}" }))],
    ];
    for steps in uses {
        let has_pause = steps[0]["id"] == "pause";
        let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![read_banner()], steps]);
        show_banner(&desk, "Rent 2026");
        let mut line = "run flow.json -d sim -p pin=2026";
        if has_pause {
            desk.expect(3, line);
            line = "resume --yes -p pin=2026";
        }
        desk.expect(1, line).mentions("`saved` cannot be used");
        let retry = format!("retry {} -p pin=2026", desk.latest_id());
        desk.expect(1, &retry).mentions("`saved` cannot be used");
        assert!(desk.sim().state().ledger.is_empty());
    }
}

#[test]
fn a_masked_value_is_not_acted_on_in_a_loop_or_a_skill() {
    let list = with(tool("list", "read_list", json!({})), json!({ "save_as": "rows" }));
    let each = json!({ "for_each": { "in": "rows", "as": "row" } });
    let seek = with(tool("seek", "find_element", json!({ "text": "{row}" })), each);
    let skill = json!({ "id": "use", "kind": "skill", "skill_id": "inner" });
    let inner = [vec![read_banner()], paying("{saved}")].concat();
    let inner = json!({ "version": 1, "id": "inner", "title": "Inner", "steps": inner });
    for steps in [vec![list, seek], vec![skill]] {
        let desk = desk_with(&["pin"], &[sign_in("{pin}"), steps]);
        desk.write("skills/inner.json", inner.to_string());
        show_banner(&desk, "Rent 2026");
        desk.expect(1, "run flow.json -d sim -p pin=2026").mentions("cannot be used");
    }
}

#[test]
fn code_cannot_reach_a_masked_value_without_naming_it() {
    let script = |code: &str| json!({ "id": "code", "kind": "script", "code": code });
    let condition = json!({ "kind": "script", "params": { "code": "({ ...vars }).saved > ''" } });
    for (code, step) in [
        (0, script("1 + 1")),
        (1, script("size()")),
        (1, script("try { size() } catch { 0 }")),
        (1, with(script("1"), json!({ "when": condition }))),
    ] {
        let steps = [sign_in("{pin}"), vec![read_banner(), step]].concat();
        let workflow = json!({
            "version": 1, "id": "flow", "title": "Flow", "steps": steps,
            "parameters": [{ "name": "pin", "secret": true }],
            "prelude": "const size = () => vars.saved.length",
        });
        let desk = Desk::new();
        desk.write("flow.json", workflow.to_string());
        show_banner(&desk, "Rent 2026");
        let said = desk.expect(code, "run flow.json -d sim -p pin=2026");
        assert_eq!(said.transcript().contains("`saved` cannot be used"), code == 1);
    }
}

#[test]
fn a_script_cannot_use_a_masked_text_that_its_own_call_gave() {
    for (status, code) in [
        (1, "tools.type_text({ text: tools.read_text({ text: 'Rent' }) })"),
        (1, "try { tools.read_text({ text: 'Rent' }).length } catch { 0 }"),
        (1, "tools.read_list().join()"),
        (0, "tools.read_list().length"),
    ] {
        let tools = ["read_text", "read_list", "type_text"];
        let script = json!({ "id": "code", "kind": "script", "tools": tools, "code": code });
        let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![script]]);
        show_banner(&desk, "Rent 2026");
        let said = desk.expect(status, "run flow.json -d sim -p pin=2026");
        assert_eq!(said.transcript().contains("`pin` is masked in it"), status == 1, "{code}");
    }
}

#[test]
fn a_flow_does_not_compute_with_a_copied_text_that_is_masked() {
    for (code, value) in [(0, "maestro.platform"), (1, "maestro.copiedText.length")] {
        let desk = Desk::new();
        let commands = format!("- copyTextFrom: Lab\n- evalScript: ${{output.it = {value}}}\n");
        desk.write("flow.yaml", format!("appId: org.example.lab\n---\n{commands}"));
        let mut command = desk.command("run flow.yaml -d sim");
        let said = Said::of(command.env("TAPLINE_PARAM_WORD", "Lab").output().unwrap(), code);
        assert_eq!(said.transcript().contains("cannot be used"), code == 1);
    }
}

#[test]
fn a_given_secret_is_masked_although_no_workflow_reads_it() {
    for command in ["run", "batch", "test"] {
        let desk = Desk::new();
        desk.write("flow.yaml", "appId: org.example.lab\n---\n- copyTextFrom: Sett.*\n");
        desk.expect(0, &format!("{command} flow.yaml -d sim -e WORD=Settings --secret WORD"));
        let shown = desk.expect(0, &format!("show {} --json", desk.latest_id()));
        assert_kept_nowhere(&desk, shown.mentions("{word}"), "Settings");
    }
}

#[test]
fn a_pattern_does_not_read_another_number_in_place_of_a_masked_one() {
    let year = tool("year", "read_text", json!({ "text": "Rent", "pattern": r"\d+" }));
    let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![year]]);
    show_banner(&desk, "Rent 2026 is 950");
    desk.expect(1, "run flow.json -d sim -p pin=2026").mentions("would read a secret");
}

#[test]
fn a_pattern_does_not_make_a_value_of_redacted_text() {
    let read = tool("read", "read_text", json!({ "text": "Rent", "pattern": r"\w+" }));
    let steps = [sign_in("4821"), vec![with(read, json!({ "save_as": "saved" }))]].concat();
    let workflow =
        json!({ "version": 1, "id": "flow", "title": "Flow", "origin": "mcp", "steps": steps });
    let desk = Desk::new();
    desk.write("flow.json", workflow.to_string());
    show_banner(&desk, "493027 Rent");
    desk.expect(1, "run flow.json -d sim --yes").mentions("would read a secret");
}

#[test]
fn an_echo_parted_by_commas_or_dots_is_masked() {
    for echo in ["7,3,9,1", "7.3.9.1", "7, 3, 9, 1", "73.91"] {
        let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![read_banner()]]);
        show_banner(&desk, &format!("Rent {echo}."));
        let said = desk.expect(0, "run flow.json -d sim -p pin=7391");
        assert_kept_nowhere(&desk, said.mentions("saved = Rent {pin}."), echo);
    }
}

#[test]
fn a_secret_in_the_environment_is_masked_although_nothing_declares_it() {
    let desk = desk_with(&[], &[sign_in("1234"), vec![read_banner(), pause()], paying("{saved}")]);
    show_banner(&desk, "Rent canary");
    let knowing = |line: &str| {
        let mut command = desk.command(line);
        command.env("TAPLINE_PARAM_OTHER", "canary");
        command
    };
    for (code, line) in [(3, "run flow.json -d sim --screenshots all"), (0, "screen -d sim --json")]
    {
        let said = Said::of(knowing(line).output().unwrap(), code);
        assert_kept_nowhere(&desk, said.mentions("Rent {other}"), "canary");
    }
    let reply = ask_server(knowing("mcp -d sim"), "read_screen", json!({}));
    assert!(reply.contains("Rent {other}") && !reply.contains("canary"), "{reply}");
    // The value stays unusable in a process that has never heard of the secret.
    desk.expect(1, "resume --yes").mentions("`saved` cannot be used");
}

#[test]
fn a_resume_with_another_secret_does_not_store_the_echo_of_the_first() {
    let before_the_echo = |steps: &mut Vec<Value>| steps[2] = needing_approval(steps[2].take());
    let after_the_echo = |steps: &mut Vec<Value>| steps.extend([read("greeting", "a"), pause()]);
    for wait in [before_the_echo, after_the_echo] {
        for (first, second) in [("7391504", "1111"), ("canary", "other"), ("can-4ry!", "x1x1")] {
            let mut steps = sign_in("{pin}");
            wait(&mut steps);
            steps.extend([read("greeting", "greeting"), tap("absent", "Absent")]);
            let desk = desk_with(&["pin"], &[steps]);
            echo_pin(&desk);
            desk.expect(3, &format!("run flow.json -d sim -p pin={first}"));
            let said = desk.expect(1, &format!("resume --yes -p pin={second}"));
            said.mentions("greeting = Signed in with PIN {pin}");
            assert_kept_nowhere(&desk, &said, first.trim_end_matches('!'));

            let said = desk.expect(1, &format!("retry {} -p pin={second}", desk.latest_id()));
            assert_kept_nowhere(&desk, &said, first.trim_end_matches('!'));
        }
    }
}

#[test]
fn an_echo_that_no_word_announces_is_known_by_where_it_stood() {
    let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![pause(), read_banner()]]);
    show_banner(&desk, "Rent 739 1504 due 2026123");
    desk.expect(3, "run flow.json -d sim -p pin=7391504");
    let said = desk.expect(0, "resume --yes -p pin=1111");
    assert_kept_nowhere(&desk, said.mentions("saved = Rent {pin} due 2026123"), "739 1504");
}

#[test]
fn what_is_stored_does_not_depend_on_the_pin() {
    let stored_state = |pin: &str| {
        let desk = desk_with(&["pin"], &[sign_in("{pin}"), vec![read("greeting", "a"), pause()]]);
        echo_pin(&desk);
        desk.expect(3, &format!("run flow.json -d sim -p pin={pin}"));
        let store =
            tapline_host::store::SqliteStore::open(desk.path("workflows/workflows.sqlite3"));
        let (store, run_id) = (store.unwrap(), desk.latest_id());
        let progress = tapline_host::model::Store::get_progress(&store, &run_id);
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let mut state: Value =
            serde_json::from_str(&runtime.block_on(progress).unwrap().state).unwrap();
        state["frames"]["root"]["visit"]["began"].take();
        state
    };
    assert_eq!(stored_state("7391"), stored_state("2846"));
}
