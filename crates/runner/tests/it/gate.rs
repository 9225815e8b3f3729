//! Scope and policy hold for every call, whoever makes it.

use serde_json::json;
use tapline_device::Action;
use tapline_model::{Decision, Origin, RunStatus, SkillScope, Step};
use tapline_policy::Policy;
use tapline_runner::{Resume, Start};

use crate::fakes::*;

#[tokio::test]
async fn a_recording_is_held_to_its_workflows_scope() {
    let mut scope = SkillScope::default();
    scope.allowed_tools = vec!["read_text".into()];
    let mut scoped = plan_with([Step::goal("g", "Add one")], |it| it.skill_scope = Some(scope));
    scoped.recordings.insert("g".into(), plan([add("a")]).workflow);
    let phone = Phone::counter();

    assert_failed(&runner().run(scoped, &phone, [].into()).await.unwrap(), "`tap` is not among");
    assert_eq!(phone.log().actions, []);
}

#[tokio::test]
async fn no_approval_overrides_a_deny() {
    let rules = json!({ "rules": [{ "package": "org.example.*", "decision": "deny" }] });
    let runner = runner().policy(Policy::from_json(&rules).unwrap()).approving_as("--yes");
    let phone = Phone::counter();

    assert_failed(
        &runner.run(plan([add("a")]), &phone, [].into()).await.unwrap(),
        "policy forbids it",
    );
    assert_eq!(phone.log().actions, []);
}

#[tokio::test]
async fn a_sensitive_label_is_asked_about_unless_the_author_chose_it() {
    for (origin, status) in
        [(Origin::Author, RunStatus::Completed), (Origin::Mcp, RunStatus::Waiting)]
    {
        let phone = Phone::showing(|counts| format!("Pay now|{}", counts.actions));
        let blind = plan([Step::tool("t", "tap_point", [("x", "50"), ("y", "50")])]);
        assert_eq!(
            runner().start(blind, &phone, Start::default().origin(origin)).await.unwrap().status,
            status
        );
    }
}

#[tokio::test]
async fn a_shell_command_needs_approval_and_its_values_stay_data() {
    let shell = Step::tool("s", "shell", [("command", "echo {word}")])
        .with(|step| step.save_as = Some("said".into()));
    let (runner, phone) = (runner(), Phone::counter());
    let run =
        runner.run(plan([shell]), &phone, [("word".into(), json!("a; b"))].into()).await.unwrap();
    assert_eq!((run.status, phone.log().actions), (RunStatus::Waiting, vec![]));

    runner.decide(&run.id, Decision::Approve, "tester", None).await.unwrap();
    let run = runner.resume(&run.id, &phone, Resume::default()).await.unwrap();
    assert_eq!(run.variables["said"], "output");
    let (script, variables) =
        (r#"echo "${tapline_0}""#.into(), vec![("tapline_0".into(), "a; b".into())]);
    assert_eq!(phone.log().actions, [Action::Shell { script, variables }]);
}

#[tokio::test]
async fn a_redacted_value_is_never_acted_on() {
    for (tool, key) in [("open_link", "url"), ("shell", "command")] {
        let (step, phone) = (Step::tool("s", tool, [(key, "app://{code}")]), Phone::counter());
        let code = [("code".into(), json!("[REDACTED]"))].into();
        let outcome = runner().approving_as("--yes").run(plan([step]), &phone, code).await;
        assert!(outcome.is_err() || outcome.unwrap().error.unwrap().contains("holds [REDACTED]"));
        assert_eq!(phone.log().actions, []);
    }
}
