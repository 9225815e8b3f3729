use serde_json::{Value, json};
use tapline_fleet::{Job, MAX_PAYLOAD_BYTES};
use tapline_host::model::catalog::{Risk, ToolSpec};
use tapline_host::{Host, Options, write_file};

const ADVICE: &str = "---
id: lab
title: Lab
description: Finds a page of the lab
risk: low
allowed_tools:
  - tap
---
Scroll first.";

fn file(id: &str, steps: Value) -> Value {
    json!({ "version": 1, "id": id, "title": "Open the lab", "steps": steps })
}

fn open_lab() -> Value {
    file("open-lab", json!([{ "id": "tap", "tool": "tap", "args": { "text": "Lab" } }]))
}

fn caller() -> Value {
    let mut workflow = file(
        "caller",
        json!([
            { "id": "call", "kind": "skill", "skill_id": "open-lab" },
            { "id": "find", "kind": "goal", "goal": "Open the lab" },
        ]),
    );
    workflow["parameters"] = json!([{ "name": "amount", "required": true }, { "name": "pin", "secret": true, "required": true }]);
    workflow
}

fn whole() -> Value {
    json!({ "workflow": caller(), "skills": [open_lab()], "parameters": { "amount": 5 } })
}

fn check(job: Value) -> Result<(), String> {
    let host = Host::new(Options::default());
    Job::from_json(job).and_then(|job| job.check(&host)).map_err(|error| error.to_string())
}

#[test]
fn a_submitter_needs_neither_the_secrets_nor_a_model() {
    assert_eq!(check(whole()), Ok(()));
}

#[test]
fn a_file_may_be_given_as_its_text() {
    assert_eq!(check(json!({ "workflow": format!("\u{FEFF}// Why\n{}", open_lab()) })), Ok(()));
}

#[test]
fn a_job_s_policy_may_name_any_tool_of_the_host() {
    static UPLOAD: ToolSpec = ToolSpec::phone("upload", Risk::High, "", |_| unreachable!());
    let mut options = Options::default();
    options.catalog = options.catalog.with(&UPLOAD).unwrap();
    let no_uploads = json!({ "rules": [{ "tool": "upload", "decision": "deny" }] });
    let job = Job::from_json(whole()).unwrap().policy(no_uploads);
    job.check(&Host::new(options)).unwrap();
    assert!(check(json!(job)).unwrap_err().contains("upload"));
}

#[test]
fn a_faulty_job_is_refused_with_the_cause() {
    let huge = "x".repeat(MAX_PAYLOAD_BYTES);
    for (key, value, cause) in [
        ("lable", json!("a"), "unknown field `lable`"),
        ("label", json!("two words"), "a label has 1 to 64"),
        ("label", json!(""), "a label has 1 to 64"),
        ("workflow", file("a", json!([{ "id": "a", "tool": "tpa" }])), "`tpa`"),
        ("skills", json!([]), "there is no skill `open-lab`"),
        ("skills", json!([open_lab(), open_lab()]), "two skills have the id `open-lab`"),
        ("skills", json!([open_lab(), { "version": 2 }]), "skills[1]"),
        ("recordings", json!({ "call": open_lab() }), "is not a goal step"),
        ("parameters", json!({ "amount": null }), "`amount`"),
        ("parameters", json!({ "amuont": 5 }), "did you mean `amount`?"),
        ("parameters", json!({ "amount": 5, "pin": 1 }), "set TAPLINE_PARAM_PIN on the workers"),
        ("parameters", json!({ "amount": huge }), "past the limit of 1.5 MiB"),
        ("policy", json!("/etc/policy.json"), "preset"),
        ("policy", json!({ "rules": [{ "tool": "shell", "decision": "allow" }] }), "allow"),
    ] {
        let mut job = whole();
        job[key] = value;
        let refusal = check(job).unwrap_err();
        assert!(refusal.contains(cause), "{key}: {refusal}");
    }
    assert!(check(json!("pay.json")).unwrap_err().contains("an object with a `workflow`"));
}

#[test]
fn skills_advice_and_recordings_travel_as_ordinary_files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("caller.json", caller().to_string()),
        ("skills/open-lab.json", open_lab().to_string()),
        ("skills/lab/SKILL.md", ADVICE.to_owned()),
        ("recordings/caller.find.json", open_lab().to_string()),
    ] {
        write_file(&folder.path().join(name), content.as_bytes()).unwrap();
    }
    let host = Host::new(Options::default());
    let plan = host.load(&folder.path().join("caller.json")).unwrap().into_plan().unwrap();
    let job = json!(Job::new(&plan).unwrap().parameters([("amount".into(), json!("5"))].into()));
    drop(folder);

    assert_eq!(job["workflow"], caller());
    assert_eq!(job["skills"], json!([open_lab()]));
    assert_eq!(job["recordings"], json!({ "find": open_lab() }));
    assert_eq!(job["advice"][0]["text"].as_str().map(str::trim), Some("Scroll first."));
    assert_eq!(check(job), Ok(()));
}
