//! Roundabout ways to repeat an action, slip past policy or leak a secret.

use serde_json::{Value, json};

use crate::desk::Desk;

fn tap(id: &str, text: &str) -> Value {
    json!({ "id": id, "tool": "tap", "args": { "text": text }, "timeout_ms": 250 })
}

fn with(mut step: Value, key: &str, value: Value) -> Value {
    step[key] = value;
    step
}

fn shows(text: &str) -> Value {
    json!({ "kind": "scene_contains_text", "params": { "text": text } })
}

fn write(desk: &Desk, file: &str, id: &str, parameters: Value, steps: Value) {
    desk.write(
        file,
        json!({ "version": 1, "id": id, "title": id, "parameters": parameters, "steps": steps })
            .to_string(),
    );
}

fn at_counter() -> Desk {
    let desk = Desk::new();
    desk.expect(0, "call open_app target=Lab -d sim");
    desk.expect(0, "call tap text=Counter -d sim");
    desk
}

fn skill_step() -> Value {
    json!({ "id": "outer", "kind": "skill", "skill_id": "add" })
}

#[test]
fn a_skill_steps_require_must_still_hold_after_its_first_calls_approval() {
    let desk = at_counter();
    write(
        &desk,
        "skills/add.json",
        "add",
        json!([]),
        json!([with(tap("add", "Add one"), "policy", json!({ "requires_approval": true }))]),
    );
    desk.write_steps(json!([with(skill_step(), "require", shows("Count 0"))]));
    desk.expect(3, "run flow.json -d sim").mentions("require  scene_contains_text");
    desk.sim()
        .set_quirks(|quirks| quirks.renames.extend([("Count 0".into(), "Count 9".into())]))
        .unwrap();
    desk.expect(1, "resume --yes").mentions("`require` does not hold");
    assert_eq!(desk.sim().state().counter, 0);
}

#[test]
fn a_rule_on_a_class_reaches_the_calls_of_a_skill_step_of_that_class() {
    let desk = at_counter();
    write(&desk, "skills/add.json", "add", json!([]), json!([tap("add", "Add one")]));
    desk.write_steps(json!([with(skill_step(), "policy", json!({ "workflow_class": "payment" }))]));
    desk.write("policy.json", r#"{ "rules": [{ "class": "payment", "package": "org.example.lab", "decision": "deny" }] }"#);
    desk.expect(1, "run flow.json -d sim --yes --policy policy.json").mentions("policy forbids");
    assert_eq!(desk.sim().state().counter, 0);
}

#[test]
fn a_miss_in_a_forbidden_app_does_not_quote_its_screen() {
    let desk = at_counter();
    desk.write(
        "policy.json",
        r#"{ "rules": [{ "package": "org.example.lab", "decision": "deny" }] }"#,
    );
    let said = desk.expect(1, "call tap text=zzz -d sim --policy policy.json");
    assert!(!said.mentions("policy forbids").stderr.contains("Count 0"));
}

#[test]
fn a_policy_given_on_one_resume_holds_on_the_next() {
    let desk = at_counter();
    let ask = |id| json!({ "id": id, "kind": "input", "prompt": "Go on?" });
    desk.write_steps(json!([ask("first"), ask("second"), tap("add", "Add one")]));
    desk.write("policy.json", r#"{ "rules": [{ "tool": "tap", "decision": "deny" }] }"#);
    desk.expect(3, "run flow.json -d sim");
    for (code, resume) in [(3, "resume --policy policy.json"), (1, "resume")] {
        desk.expect(0, &format!("answer {} yes", desk.latest_id()));
        desk.expect(code, resume);
    }
    assert_eq!(desk.sim().state().counter, 0);
}

#[test]
fn renaming_a_delivered_step_does_not_get_it_sent_again() {
    let desk = at_counter();
    desk.write_steps(json!([with(
        tap("add", "Add one"),
        "expected_state",
        json!({ "screen_text_contains": ["Nope"] })
    )]));
    desk.expect(1, "run flow.json -d sim");
    desk.write_steps(json!([tap("add-one", "Add one")]));
    desk.expect(2, &format!("retry {} --file flow.json --from add-one", desk.latest_id()))
        .mentions("--redo");
    assert_eq!(desk.sim().state().counter, 1);
}

#[test]
fn a_retried_loop_keeps_the_items_that_are_done_at_the_start_of_its_list() {
    let desk = at_counter();
    let each = with(tap("each", "{label}"), "for_each", json!({ "in": "labels", "as": "label" }));
    write(&desk, "flow.json", "flow", json!([{ "name": "labels" }]), json!([each]));
    desk.expect(1, r#"run flow.json -d sim -p 'labels=["Add one","Nope"]'"#);
    let retry = format!("retry {} -p", desk.latest_id());
    desk.expect(2, &format!(r#"{retry} 'labels=["Add"]'"#)).mentions("must still start with them");
    desk.expect(0, &format!(r#"{retry} 'labels=["Add one","Add"]'"#));
    assert_eq!(desk.sim().state().counter, 2);
}

#[test]
fn an_approved_interrupt_does_nothing_once_its_dialog_has_gone() {
    let desk = at_counter();
    let back =
        json!({ "id": "back", "tool": "press_back", "policy": { "requires_approval": true } });
    let interrupts = json!([{ "when": shows("Rate this app"), "steps": [back] }]);
    desk.write("flow.json", json!({ "version": 1, "id": "f", "title": "F", "interrupts": interrupts, "steps": [tap("add", "Add one")] }).to_string());
    desk.sim().set_quirks(|quirks| quirks.rate_dialog = true).unwrap();
    desk.expect(3, "run flow.json -d sim");
    desk.sim().set_quirks(|quirks| quirks.rate_dialog = false).unwrap();
    desk.expect(0, "resume --yes");
    assert_eq!(desk.sim().state().counter, 1);
}

#[test]
fn a_row_that_its_batch_has_redone_cannot_be_retried_as_well() {
    let desk = Desk::new();
    write(&desk, "flow.json", "flow", json!([{ "name": "label" }]), json!([tap("add", "{label}")]));
    desk.write("rows.csv", "label\nAdd one\n");
    desk.expect(1, "batch flow.json --rows rows.csv -d sim");
    let failed = desk.latest_id();
    desk.expect(0, "call open_app target=Lab -d sim");
    desk.expect(0, "call tap text=Counter -d sim");
    desk.expect(0, "batch flow.json --rows rows.csv -d sim --retry-failed");
    desk.expect(2, &format!("retry {failed}")).mentions("already taken over");
    assert_eq!(desk.sim().state().counter, 1);
}

fn signing_in(desk: &Desk, last: &[Value]) {
    desk.sim().set_quirks(|quirks| quirks.echo_pin = true).unwrap();
    let mut steps = vec![
        json!({ "id": "open", "tool": "open_app", "args": { "target": "Bills" } }),
        json!({ "id": "pin", "tool": "type_text", "args": { "target_view_id": "pin", "text": "{pin}" } }),
    ];
    steps.extend_from_slice(last);
    write(
        desk,
        "sign-in.json",
        "sign-in",
        json!([{ "name": "pin", "secret": true }]),
        steps.into(),
    );
}

fn read_echo() -> Value {
    json!({ "id": "read", "tool": "read_text", "args": { "text": "Signed in" }, "save_as": "echo" })
}

#[test]
fn a_secret_that_is_typed_but_not_yet_submitted_is_needed_again() {
    let desk = Desk::new();
    signing_in(
        &desk,
        &[with(tap("in", "Sign in"), "policy", json!({ "requires_approval": true })), read_echo()],
    );
    desk.expect(3, "run sign-in.json -d sim -p pin=Canary");
    desk.expect(2, "resume --yes").mentions("`pin` again");
    desk.expect(0, "resume --yes -p pin=Canary").mentions("echo = Signed in with PIN {pin}");
}

#[test]
fn a_setups_secret_is_masked_in_the_rows_after_it() {
    let desk = Desk::new();
    signing_in(&desk, &[tap("in", "Sign in")]);
    desk.write_steps(json!([read_echo()]));
    desk.expect(0, "batch flow.json --setup sign-in.json -d sim -p pin=Canary");
    assert_eq!(desk.latest_run()["variables"]["echo"], "Signed in with PIN {pin}");
}
