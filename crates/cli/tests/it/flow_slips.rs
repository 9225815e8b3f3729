//! Slips in a flow, its config or its command line, which must not pass in silence.

use crate::desk::{Desk, Said};

fn write_flow(desk: &Desk, name: &str, commands: &str) {
    desk.write(name, format!("appId: org.example.lab\n---\n{commands}"));
}

fn desk_with(commands: &str) -> Desk {
    let desk = Desk::new();
    write_flow(&desk, "flow.yaml", commands);
    desk
}

const SIGN_IN: &str = "\
- launchApp: org.example.bills
- tapOn: { id: pin }
- inputText: ${PIN}
";

#[test]
fn an_optional_repeat_ends_at_its_first_failure() {
    let desk = desk_with(
        "- openLink: lab://counter
- repeat:
    times: 2
    optional: true
    commands:
      - tapOn: Add one
      - evalScript: ${output.rounds = (output.rounds || 0) + 1}
      - assertTrue: ${output.rounds > 3}
- assertVisible: Count 1",
    );
    desk.expect(0, "run flow.yaml -d sim");
    assert_eq!(desk.sim().state().counter, 1);
}

#[test]
fn a_mistyped_secret_is_refused_and_commas_part_names() {
    let desk = desk_with(SIGN_IN);
    for command in ["run flow.yaml -d sim", "test flow.yaml -d sim", "convert flow.yaml"] {
        desk.expect(2, &format!("{command} -e PIN=canary --secret PINN"))
            .mentions("`PINN`, which is neither given nor read");
    }
    let converted = desk.expect(0, "convert flow.yaml -e OTHER=1 --secret 'OTHER, PIN'");
    assert_eq!(converted.json()["parameters"][0]["secret"], true);
}

#[test]
fn a_secret_that_no_test_reads_is_hidden_all_the_same() {
    let desk = desk_with("- assertTrue: true");
    desk.write_steps(serde_json::json!([
        { "id": "read", "tool": "observe_screen", "save_as": "screen" }
    ]));
    let said = desk.expect(0, "test flow.json -d sim -e WORD=Settings --secret WORD --events");
    assert!(said.stdout.contains("{word}") && !said.stdout.contains("Settings"), "{}", said.stdout);
}

#[test]
fn a_variable_that_the_environment_sets_as_a_secret_is_one() {
    let desk = desk_with(&format!("{SIGN_IN}- tapOn: Sign in\n- assertVisible: Your bills"));
    let with_pin = |line: &str, pin: &str, code: i32| {
        Said::of(desk.command(line).env("TAPLINE_PARAM_PIN", pin).output().unwrap(), code)
    };
    assert_eq!(with_pin("convert flow.yaml", "canary", 0).json()["parameters"][0]["secret"], true);
    with_pin("test flow.yaml -d sim --yes", "", 2).mentions("set TAPLINE_PARAM_PIN");
    let said = with_pin("test flow.yaml -d sim --yes", "canary", 0);
    assert!(!said.stderr.contains("undefined"), "{}", said.stderr);
}

#[test]
fn a_folder_with_no_test_is_refused_and_a_flow_may_be_called_config() {
    let desk = Desk::new();
    write_flow(&desk, "smoke/a.yaml", "- assertTrue: true");
    write_flow(&desk, "checkout/deep/b.yaml", "- assertTrue: true");
    desk.expect(2, "test smoke checkout -d sim").mentions("there is no test in checkout");
    write_flow(&desk, "checkout/config.yaml", "- assertTrue: false");
    desk.expect(1, "test smoke checkout -d sim").mentions("1 passed, 1 failed");
}

#[test]
fn what_has_no_effect_in_a_config_is_named() {
    let desk = Desk::new();
    write_flow(&desk, "tests/a.yaml", "- assertTrue: true");
    let config = "flows: ['*', 'chekout/*']\nexcludeTag: [draft]\nappId: a.b\n\
                  executionOrder: { flowsOrder: [a, Login] }";
    desk.write("tests/config.yaml", config);
    for (code, line) in
        [(0, "test tests -d sim"), (0, "validate tests"), (2, "validate tests --strict")]
    {
        let said = desk.expect(code, line);
        said.mentions("`chekout/*` in `flows` matches no test")
            .mentions("did you mean `excludeTags`?")
            .mentions("`Login` in `flowsOrder` names no test");
        assert!(!said.stderr.contains("appId"), "{}", said.stderr);
    }
    desk.write("tests/config.yaml", "executionOrder: { flowsOrder: [Login, a] }");
    desk.expect(2, "test tests -d sim").mentions("select it too");
}

#[test]
fn a_tag_that_no_test_has_is_named() {
    let desk = Desk::new();
    desk.write("tests/a.yaml", "appId: org.example.lab\ntags: [draft]\n---\n- assertTrue: true");
    desk.write(
        "tests/config.yaml",
        "includeTags: [draft]\nexcludeTags: [Draft, 'draft, wip', '-draft']",
    );
    let said = desk.expect(0, "test tests -d sim --exclude-tags wip");
    said.mentions("`Draft` in `excludeTags` matches no test; the tags there are: draft")
        .mentions("`draft, wip` in `excludeTags`")
        .mentions("`-draft` in `excludeTags`");
    assert!(!said.stderr.contains("--exclude-tags"), "{}", said.stderr);
    assert!(!said.stderr.contains("includeTags"), "{}", said.stderr);
}

#[test]
fn spaced_braces_in_a_request_are_no_slip() {
    let desk = Desk::new();
    for (body, is_slip) in [("query { user(id: 1) { name } }", false), ("Hi {Name}", true)] {
        let args =
            serde_json::json!({ "method": "POST", "url": "http://127.0.0.1/", "body": body });
        let workflow = serde_json::json!({ "version": 1, "id": "ask", "title": "Ask",
            "parameters": [{ "name": "name" }],
            "steps": [{ "id": "ask", "tool": "http", "args": args }] });
        desk.write("ask.json", workflow.to_string());
        let said = desk.expect(0, "validate ask.json");
        assert_eq!(said.transcript().contains("is no placeholder"), is_slip, "{body}");
    }
}

#[test]
fn a_condition_that_is_mere_text_is_a_warning_and_under_strict_an_error() {
    let desk = desk_with(
        "- assertTrue: ${output.price == '$5'}
- assertTrue: output.n == 3
- assertTrue: ${1} == 3
- runFlow: { when: { true: n > 1 }, commands: [assertTrue: true] }
- repeat: { times: 1, while: { true: n > 1 }, commands: [assertTrue: '${1 < 2}'] }",
    );
    let said = desk.expect(0, "test flow.yaml -d sim");
    said.mentions("flow.yaml:3:15: this text is always true");
    assert_eq!(said.stderr.matches("always true").count(), 5, "{}", said.stderr);
    desk.expect(2, "test flow.yaml -d sim --strict").mentions("always true");
}

#[test]
fn a_screenshot_outside_the_current_folder_needs_approval() {
    for path in ["../logo", "${UP}/logo", "${'.' + '.'}/logo"] {
        let desk = desk_with(&format!("- takeScreenshot: ${{'in'}}side\n- takeScreenshot: {path}"));
        desk.write("logo.png", "mine");
        desk.write("work/empty", "");
        let mut test = desk.command("test ../flow.yaml -d sim -e UP=..");
        Said::of(test.current_dir(desk.path("work")).output().unwrap(), 1)
            .mentions("would wait for a person")
            .mentions("--allow TOOL or --yes");
        assert!(desk.path("work/inside.png").is_file());
        assert_eq!(std::fs::read(desk.path("logo.png")).unwrap(), b"mine");
    }
}

#[test]
fn options_that_have_no_effect_are_named() {
    let desk = desk_with(
        "- launchApp: { permissions: { notification: deny, photos: deny } }
- swipe: { from: Card, start: '10%,50%', end: '90%,50%' }",
    );
    desk.expect(0, "validate flow.yaml")
        .mentions("did you mean `notifications`?")
        .mentions("`from` has no effect")
        .mentions("2 warnings");
}

#[test]
fn a_failure_speaks_in_the_flows_own_words() {
    desk_with("- assertTrue: { condition: '${1 > 2}', label: The total is right }")
        .expect(1, "run flow.yaml -d sim")
        .mentions("The total is right: `${1 > 2}` is not true");

    for command in ["- runScript: a.js", "- evalScript: ${null.x}"] {
        let desk = desk_with(command);
        desk.write("a.js", "\n\n\nnull.x");
        let said = desk.expect(1, "run flow.yaml -d sim");
        assert!(!said.mentions("TypeError").transcript().contains("column"), "{}", said.stderr);
    }

    desk_with("- launchApp: ${APP_ID}")
        .expect(2, "test flow.yaml -d sim")
        .mentions("give -e APP_ID=VALUE");
}

#[test]
fn a_secret_of_a_batch_or_its_setup_is_not_stored_by_the_other() {
    let desk = desk_with(SIGN_IN);
    desk.write(
        "secret.json",
        r#"{ "version": 1, "id": "secret", "title": "Secret",
             "parameters": [{ "name": "pin", "secret": true }],
             "steps": [{ "id": "pin", "tool": "type_text", "args": { "text": "{pin}" } }] }"#,
    );
    for files in ["flow.yaml --setup secret.json", "secret.json --setup flow.yaml"] {
        desk.expect(2, &format!("batch {files} -d sim -e PIN=canary")).mentions("would store it");
    }
    assert!(!desk.path("workflows").exists());
}

#[test]
fn the_commands_that_go_on_with_a_batch_of_a_flow_work_and_show_no_secret() {
    let desk = desk_with(&SIGN_IN.replace("${PIN}", "${_PIN}${N}"));
    desk.write("rows.csv", "n\n1\n2\n");
    let batch = "batch flow.yaml --rows rows.csv -d sim --policy strict --strict \
                 -e _PIN=canary1 -e UNUSED=canary2 --secret _PIN,UNUSED";
    let said = desk.expect(3, batch);
    assert!(!said.transcript().contains("canary"), "{}", said.transcript());

    let advice = "to approve all rows at once: tapline ";
    let approve = said.stderr.lines().find_map(|line| line.strip_prefix(advice)).unwrap();
    desk.expect(0, approve);
    desk.expect(0, batch).mentions("2 completed");
}
