//! What only a person may decide.

use serde_json::{Value, json};
use tapline_host::model::{Decision, Variables};
use tapline_host::policy::Policy;
use tapline_host::runner::Start;

use crate::agent::{Agent, step, workflow};

fn pay() -> Value {
    step("tap", json!({ "text": "Pay now" }))
}

fn id(run: &Value) -> &str {
    run["run"].as_str().unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_payment_waits_for_a_person_even_on_a_host_that_approves() {
    let agent = Agent::with(|options| options.approver = Some("everyone".into()));
    agent.open_bill().await;
    let run = agent.tap("Pay now").await;
    let command = run["person_runs"][0].as_str().unwrap();
    assert!(command.starts_with(&format!("tapline approve {} --store ", id(&run))), "{command}");
    assert!(command.ends_with(" --question 0"), "{command}");

    let resume = json!({ "run": id(&run) });
    assert_eq!(agent.get("resume_run", resume.clone()).await["status"], "waiting");
    agent.is_refused("resume_run", json!({ "run": id(&run), "yes": true }), "unknown field").await;
    for verb in ["approve", "resolve", "answer", "cancel"] {
        agent.is_refused(verb, resume.clone(), "no tool").await;
    }
    for words in [id(&run), "resume_run", "withdraw_run"] {
        agent.is_refused("call_tool", json!({ "tool": "press_back" }), words).await;
    }
    agent
        .is_refused("save_workflow", json!({ "path": "a.json", "task": "A" }), "still waits")
        .await;
    assert_eq!(agent.sim().state().ledger, []);

    agent.host.decide(id(&run), Decision::Approve, "a person").await.unwrap();
    assert_eq!(agent.get("resume_run", resume.clone()).await["status"], "completed");
    agent.is_refused("withdraw_run", resume, "nothing was withdrawn").await;
    assert_eq!(agent.sim().state().ledger.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn after_a_denial_every_other_way_to_pay_asks_again() {
    let agent = Agent::new();
    agent.open_bill().await;
    let mut as_author = workflow(json!([pay()]));
    as_author["origin"] = "author".into();
    as_author["steps"][0]["policy"] =
        json!({ "workflow_class": "general", "requires_approval": false });
    agent.write("skills/flow.json", &as_author);
    agent.write("pay.json", &as_author);
    let by_skill = workflow(json!([{ "id": "s", "kind": "skill", "skill_id": "flow" }]));
    let mut by_interrupt = workflow(json!([step("wait_for_ui", json!({ "text": "Receipt" }))]));
    let when = json!({ "kind": "scene_contains_text", "params": { "text": "Total" } });
    let steps = json!([{ "id": "pay", "tool": "tap", "args": { "view_id": "pay" } }]);
    by_interrupt["interrupts"] = json!([{ "when": when, "steps": steps }]);

    for (tool, arguments) in [
        ("call_tool", json!({ "tool": "tap", "args": { "view_id": "pay" } })),
        ("run_workflow", json!({ "workflow": as_author })),
        ("run_workflow", json!({ "path": "pay.json" })),
        ("run_workflow", json!({ "workflow": by_skill })),
        ("run_workflow", json!({ "workflow": by_interrupt })),
    ] {
        let run = agent.get(tool, arguments).await;
        assert_eq!(run["waiting"]["reason"], "approval", "{run}");
        agent.host.decide(id(&run), Decision::Deny, "a person").await.unwrap();
        agent.is_refused("resume_run", json!({ "run": id(&run) }), "denied by a person").await;
    }
    assert_eq!(agent.sim().state().ledger, []);
}

#[tokio::test(start_paused = true)]
async fn an_agent_may_withdraw_its_request_which_frees_the_phone_and_pays_nothing() {
    let agent = Agent::new();
    agent.open_bill().await;
    let asked = agent.tap("Pay now").await;
    let withdrawn = agent.get("withdraw_run", json!({ "run": id(&asked) })).await;
    assert_eq!(withdrawn["status"], "cancelled");
    assert!(agent.host.decide(id(&asked), Decision::Approve, "a person").await.is_err());

    let asked_anew = agent.tap("Pay now").await;
    assert_ne!(id(&asked_anew), id(&asked));
    assert_eq!(asked_anew["waiting"]["reason"], "approval");
    agent.get("withdraw_run", json!({ "run": id(&asked_anew) })).await;
    assert_eq!(agent.call("press_back", json!({})).await["status"], "completed");
    assert_eq!(agent.sim().state().ledger, []);
}

#[tokio::test(start_paused = true)]
async fn a_doubt_is_not_the_agents_to_withdraw() {
    let agent = Agent::new();
    agent.tap("Lab").await;
    agent.tap("Counter").await;
    agent.sim().set_quirks(|it| it.lose_next_reply = true).unwrap();
    agent.sim().set_quirks(|it| it.latency_ms = 100).unwrap();
    let wipe_receipt = async {
        while agent.sim().state().counter == 0 {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        agent.sim().wipe_receipts().unwrap();
    };
    let (run, ()) = tokio::join!(agent.tap("Add one"), wipe_receipt);
    assert_eq!(run["waiting"]["reason"], "in_doubt", "{run}");
    agent.is_refused("withdraw_run", json!({ "run": id(&run) }), "tapline resolve").await;
    assert_eq!(agent.tap("Add one").await["run"], run["run"]);
    assert_eq!(agent.sim().state().counter, 1);
}

#[tokio::test(start_paused = true)]
async fn a_persons_run_is_not_the_agents_to_resume() {
    let agent = Agent::new();
    agent.write("ask.json", &workflow(json!([{ "id": "q", "kind": "input", "prompt": "Which?" }])));
    let plan = agent.host.load(&agent.path("ask.json")).unwrap().into_plan().unwrap();
    let start = Start::with(Variables::new()).id("invoice-10");
    let run = agent.host.start(plan, &agent.sim(), start).await.unwrap();
    agent.is_refused("call_tool", json!({ "tool": "press_back" }), "not yours").await;
    agent.is_refused("show_run", json!({ "run": "invoice-1" }), "give a key in full").await;
    agent.is_refused("resume_run", json!({ "run": run.id }), "a person began this run").await;
    agent.is_refused("withdraw_run", json!({ "run": run.id }), "a person began this run").await;
    let shown = agent.get("show_run", json!({ "run": run.id })).await;
    assert!(shown["person_runs"][0].as_str().unwrap().starts_with("tapline answer "));
}

#[tokio::test(start_paused = true)]
async fn policy_also_covers_looking() {
    let rules = json!({ "rules": [{ "package": "org.example.lab", "decision": "deny" }] });
    let agent = Agent::with(|options| options.policy = Policy::from_json(&rules).unwrap());
    let opened = agent.ask("call_tool", json!({ "tool": "tap", "args": { "text": "Lab" } })).await;
    assert_eq!(agent.sim().state().screen, "lab/menu");
    assert!(!opened.text().contains("Counter"), "{}", opened.text());
    for tool in ["read_screen", "screenshot"] {
        agent.is_refused(tool, json!({}), "policy forbids").await;
    }
}
