//! Maestro flows through the command line, on the simulated phone.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::json;

use crate::desk::{Desk, Said, until};
use crate::model::{Answer, Model, tap};

const PAY: &str = "\
appId: org.example.bills
name: Pay a bill
---
- launchApp: { clearState: true }
- runFlow: { file: shared/sign-in.yaml, env: { CODE: '${PIN}' } }
- tapOn: New payment
- tapOn: Payee
- inputText: ${PAYEE}
- tapOn: Amount
- inputText: ${(AMOUNT * 2).toFixed(2)}
- tapOn: Review
- tapOn: Pay now
- assertVisible: R-\\d+
";
const SIGN_IN: &str = "\
appId: org.example.bills
---
- tapOn: { id: pin }
- inputText: ${CODE}
- tapOn: Sign in
- assertVisible: Your bills
";
const VALUES: &str = "-e PIN=canary-7Q4x -e PAYEE=Gas -e AMOUNT=2.5";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("pay.yaml", PAY);
    desk.write("shared/sign-in.yaml", SIGN_IN);
    desk
}

fn desk_with(commands: &str) -> Desk {
    let desk = Desk::new();
    desk.write("flow.yaml", format!("appId: org.example.lab\n---\n{commands}"));
    desk
}

fn payments(desk: &Desk) -> Vec<String> {
    desk.sim().state().ledger.iter().map(|paid| format!("{} {}", paid.payee, paid.amount)).collect()
}

#[test]
fn a_flow_runs_unasked_with_values_that_it_does_not_use_and_keeps_its_secret() {
    let desk = desk();
    let said = desk.expect(0, &format!("run pay.yaml -d sim {VALUES} -e UNUSED=1 --secret PIN"));
    assert_eq!(payments(&desk), ["Gas 5.00"]);
    assert!(!said.transcript().contains("canary") && !said.transcript().contains("maestro_"));
    for (path, bytes) in desk.files("workflows") {
        assert!(!String::from_utf8_lossy(&bytes).contains("canary"), "{}", path.display());
    }
}

#[test]
fn converted_json_runs_the_same_but_asks_as_any_workflow_does() {
    let desk = desk();
    let converted = desk.expect(0, "convert pay.yaml --secret PIN");
    converted.mentions("--allow clear_app_data --allow set_permissions");
    desk.write("pay.json", converted.stdout);
    desk.expect(0, "validate pay.json --strict");

    let run = format!("run pay.json -d sim {VALUES}");
    desk.expect(3, &run);
    desk.expect(0, &format!("{run} --new --allow clear_app_data --allow set_permissions"));
    assert_eq!(payments(&desk), ["Gas 5.00"]);
}

#[test]
fn a_batch_takes_a_flows_variables_from_its_columns_and_needs_them_all() {
    let desk = desk();
    desk.write("rows.csv", "PAYEE,AMOUNT\nGas,1\nRent,2\n");
    desk.expect(2, "batch pay.yaml --rows rows.csv -d sim").mentions("pin");
    desk.expect(0, "batch pay.yaml --rows rows.csv -d sim -e PIN=1234 --out out.csv");
    assert_eq!(payments(&desk), ["Gas 2.00", "Rent 4.00"]);
    assert!(!std::fs::read_to_string(desk.path("out.csv")).unwrap().contains("maestro_"));
}

#[test]
fn mistakes_and_failures_point_into_the_yaml() {
    let desk = desk();
    desk.expect(0, "validate pay.yaml").mentions("`PAYEE` has no value");
    desk.expect(0, &format!("validate pay.yaml --strict {VALUES}"));

    desk.write("shared/sign-in.yaml", SIGN_IN.replace("tapOn: Sign", "tapon: Sign"));
    desk.expect(2, "run pay.yaml -d sim").mentions("sign-in.yaml:5:3").mentions("`tapOn`?");

    desk.write("shared/sign-in.yaml", SIGN_IN.replace("assertVisible", "assertTrue: 0 #"));
    desk.expect(1, &format!("run pay.yaml -d sim {VALUES}"))
        .mentions("`shared/sign-in.yaml:6` failed");
}

#[test]
fn a_syntax_error_points_into_the_script_or_at_the_expression() {
    let desk = desk_with("- runScript: a.js\n- inputText: ${1 +}");
    desk.write("a.js", "let a = 1;\nlet b = ;");
    desk.expect(2, "validate flow.yaml").mentions("a.js:2:9").mentions("flow.yaml:4:14");
}

#[test]
fn only_the_flows_own_app_is_cleared_unasked_and_only_if_policy_agrees() {
    desk_with("- clearState: org.example.bills").expect(3, "run flow.yaml -d sim");

    let desk = desk_with("- clearState");
    desk.expect(0, "run flow.yaml -d sim");
    let rule = json!({ "tool": "clear_app_data", "decision": "deny" });
    desk.write("policy.json", json!({ "rules": [rule] }).to_string());
    desk.expect(1, "run flow.yaml -d sim --policy policy.json");
    desk.expect(3, "run flow.yaml -d sim --policy strict");
}

#[test]
fn the_shells_maestro_variables_and_the_phones_name_are_given() {
    let desk = desk_with("- assertTrue: ${MAESTRO_STAGE + MAESTRO_DEVICE_UDID === 'betasim'}");
    let mut run = desk.command("run flow.yaml -d sim");
    run.env("MAESTRO_STAGE", "beta").env("MAESTRO_CLOUD_API_KEY", "canary");
    Said::of(run.output().unwrap(), 0);
    assert!(
        !desk.expect(0, &format!("show {} --json", desk.latest_id())).stdout.contains("canary")
    );
}

/// The address of a server that answers one request with `body`, and then gives that request.
fn answering(body: &'static str) -> (String, thread::JoinHandle<String>) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/users", server.local_addr().unwrap());
    let served = thread::spawn(move || {
        let (stream, _) = server.accept().unwrap();
        let mut reader = BufReader::new(&stream);
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            reader.read_line(&mut request).unwrap();
        }
        reader.take(3).read_to_string(&mut request).unwrap();
        let length = body.len();
        let reply =
            format!("HTTP/1.1 404 Not Found\r\nx-id: 7\r\ncontent-length: {length}\r\n\r\n{body}");
        (&stream).write_all(reply.as_bytes()).unwrap();
        request
    });
    (url, served)
}

#[test]
fn a_script_can_use_the_other_parts_of_a_reply_that_echoes_a_secret() {
    for (status, value) in [
        (0, "json(body).id"),
        (0, "JSON.parse(body).id"),
        (1, "JSON.parse(body).who"),
        (1, "json(body).who"),
        (1, "body.length"),
        (1, "body"),
    ] {
        let (url, _served) = answering(r#"{"id": 7, "who": "canary"}"#);
        let desk = desk_with("- runScript: call.js\n- assertTrue: ${output.seen === 7}");
        let code =
            format!("const {{ body }} = http.post(URL, {{ body: 'abc' }}); output.seen = {value};");
        desk.write("call.js", code);
        let line = format!("run flow.yaml -d sim -e URL={url} -e WHO=canary --secret WHO");
        let said = desk.expect(status, &line);
        assert_eq!(said.transcript().contains("`who` is masked in it"), status == 1, "{value}");
    }
}

#[test]
fn a_scripts_request_is_sent_once_and_journaled() {
    let (url, served) = answering(r#"{"a":1}"#);
    let desk = desk_with("- runScript: call.js\n- assertTrue: ${output.seen === 'false 404 7 1'}");
    desk.write(
        "call.js",
        "const reply = http.post(URL, { headers: { 'X-Who': 'Ann' }, body: '{a}' });
         output.seen = [reply.ok, reply.status, reply.headers['x-id'], json(reply.body).a].join(' ');",
    );
    desk.expect(0, &format!("run flow.yaml -d sim -e URL={url}"));
    let request = served.join().unwrap();
    assert!(request.starts_with("POST /users") && request.ends_with("\r\n{a}"), "{request}");
    assert!(request.contains("x-who: Ann"), "{request}");
    desk.expect(0, &format!("show {}", desk.latest_id())).mentions("404");
}

#[test]
fn a_screenshot_that_was_taken_can_be_asserted() {
    let desk = desk_with(
        "- openLink: lab://counter\n- takeScreenshot: shots/counter\n- assertScreenshot: shots/counter\n\
         - assertScreenshot: { path: shots/counter.png, cropOn: Add one }",
    );
    desk.expect(1, "run flow.yaml -d sim").mentions("`flow.yaml:6` failed");
    assert!(desk.path("shots/counter.png").is_file());
}

#[test]
fn a_flow_killed_inside_a_repeat_inside_a_subflow_repeats_no_tap() {
    let desk =
        desk_with("- openLink: lab://counter\n- runFlow: count.yaml\n- assertVisible: Count 9");
    desk.write("count.yaml", "appId: a.b\n---\n- repeat: { times: 9, commands: [tapOn: Add one] }");
    desk.sim().set_quirks(|quirks| quirks.latency_ms = 100).unwrap();
    for (command, taps) in [("run flow.yaml -d sim", 2), ("resume", 5)] {
        let mut run = desk.spawn(command);
        until(|| desk.sim().state().counter >= taps);
        run.kill().unwrap();
        run.wait().unwrap();
    }
    desk.expect(0, "resume");
    assert_eq!(desk.sim().state().counter, 9);
    assert_eq!(desk.expect(0, "runs --json").json().as_array().unwrap().len(), 1);
}

#[test]
fn the_ai_commands_ask_the_configured_model_which_can_only_read() {
    let desk = desk_with(
        "- openLink: lab://counter
- extractTextWithAI: { query: the count, outputVariable: count }
- assertTrue: ${count === 'zero'}
- assertWithAI: It is raining
- assertWithAI: { assertion: 'The count is ${count}', optional: false }",
    );
    desk.expect(2, "run flow.yaml -d sim").mentions("model");

    let give_up = || Answer::Call("give_up", json!({ "reason": "it is not so" }));
    let zero = Answer::Call("done", json!({ "summary": "zero" }));
    let model = Model::answering([zero, give_up(), tap("Add one"), give_up()]);
    desk.expect(1, &format!("run flow.yaml -d sim {}", model.flags))
        .mentions("`flow.yaml:7` failed");
    assert!(model.requests()[2].contains("The count is zero"));
    assert_eq!(desk.sim().state().counter, 0);
}

#[test]
fn a_suite_runs_flows_beside_workflows_on_two_phones() {
    let desk = desk();
    desk.write("count.yaml", "appId: ${LAB}\n---\n- launchApp\n- tapOn: Counter\n- tapOn: Add one");
    desk.write_steps(json!([{ "id": "home", "tool": "press_home" }]));
    let flags = format!("{VALUES} -e LAB=org.example.lab --secret PIN --junit junit.xml");
    desk.expect(0, &format!("test pay.yaml count.yaml flow.json -d sim:a -d sim:b {flags}"));
    let junit = std::fs::read_to_string(desk.path("junit.xml")).unwrap();
    assert!(junit.contains(r#"tests="3""#) && junit.contains("Pay a bill"), "{junit}");
}
