//! Every example in `fixtures/` does what it says.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::json;
use tapline_model::{Decision, EventKind, Run, RunStatus, StepKind};
use tapline_policy::Policy;
use tapline_sim::Effect;

use crate::bench::*;

/// Declares a test for each file, and one that fails on a file with no test.
macro_rules! examples {
    ($($test:ident: $name:literal, |$bench:ident, $run:ident| $check:block)*) => {
        const COVERED: &[&str] = &[$($name),*];
        $(
            #[tokio::test(start_paused = true)]
            async fn $test() {
                let $bench = Bench::new();
                let $run = approved(&$bench, $name).await;
                $check
                assert_eq!($bench.phone.state().counts.strays, 0);
            }
        )*
    };
}

async fn approved(bench: &Bench, name: &str) -> Run {
    let plan = fixture(name);
    let variables = pin_for(&plan);
    bench.runner().approving_as("--yes").run(plan, &bench.phone, variables).await.unwrap()
}

examples! {
    pay_bill: "pay-bill", |bench, run| {
        assert_completed(&run);
        assert_eq!(run.variables["receipt"], "R-1001");
        assert_eq!(bench.payments(), ["Water 42.00"]);
        assert_eq!(approved(&bench, "pay-bill").await.variables["receipt"], "R-1002");
    }
    wifi_on: "wifi-on", |bench, run| {
        assert_completed(&run);
        assert_eq!(run.events, []);
        assert_completed(&approved(&bench, "wifi-on").await);
        assert_eq!(bench.phone.state().effects, [Effect::Toggled { switch: "wifi".into(), on: true }]);
    }
    branch: "branch", |bench, run| {
        assert_eq!(path_of(&run), ["close", "open", "locked", "nothing-to-do"]);
        approved(&bench, "goal").await;
        let run = approved(&bench, "branch").await;
        assert_completed(&run);
        assert_eq!(path_of(&run), ["close", "open", "locked", "sign-out", "signed-out"]);
    }
    wait: "wait", |bench, run| {
        assert_completed(&run);
        assert_eq!(bench.phone.state().effects, [Effect::Toggled { switch: "slow".into(), on: true }]);
    }
    a_loop: "loop", |bench, run| {
        assert_completed(&run);
        assert_eq!(run.step_results.last().unwrap().detail, "Counted to 3");
        assert_eq!(bench.phone.state().counter, 3);
    }
    for_each: "for-each", |bench, run| {
        assert_completed(&run);
        assert_eq!(run.variables["amounts"], json!(["42.00", "55.20", "950.00"]));
        assert_eq!(run.variables["all_payees"].as_array().unwrap().len(), 40);
    }
    failures: "failures", |bench, run| {
        assert_completed(&run);
        let failed = run.step_results.iter().filter(|result| !result.success);
        let failed: Vec<_> = failed.map(|result| (&*result.step_id, result.calls.len())).collect();
        assert_eq!(failed, [("banner", 1), ("new-name", 2)]);
        assert!(run.step_results[2].skipped);
        assert_eq!(bench.phone.state().counter, 1);
    }
    input: "input", |bench, run| {
        assert_eq!(run.waiting.as_ref().unwrap().message, "What should the message say?");
        assert_completed(&bench.decide(&run, Decision::Answer("See you at six".into())).await);
        assert_eq!(bench.phone.state().entries[0]["message"], "See you at six");
    }
    interrupts: "interrupts", |bench, run| {
        assert_eq!(run.variables["total"], "87.50");
        bench.quirk(|quirks| quirks.rate_dialog_percent = 100);
        let run = approved(&bench, "interrupts").await;
        assert_completed(&run);
        assert_eq!(events(&run, EventKind::Interrupt).len(), 3);
    }
    goal: "goal", |bench, run| {
        assert_completed(&run);
        assert_eq!(run.variables["total"], "Total 145.00");
        let plan = fixture("goal");
        let StepKind::Goal(goal) = &plan.workflow.step("find").unwrap().kind else { panic!() };
        assert_eq!(plan.recordings["find"].title, goal.goal);
    }
}

#[tokio::test(start_paused = true)]
async fn the_careful_policy_asks_about_settings_and_blocks_payments() {
    let file = tapline_schema::parse_json("careful.json", &read("policies/careful.json")).unwrap();
    let bench = Bench::new();
    let runner = bench.runner().policy(Policy::from_json(&file).unwrap());

    let run = runner.run(fixture("wifi-on"), &bench.phone, [].into()).await.unwrap();
    assert_eq!((run.status, bench.phone.state().wifi), (RunStatus::Waiting, false));
    assert_completed(&bench.decide(&run, Decision::Approve).await);

    let run = runner.approving_as("--yes").run(fixture("pay-bill"), &bench.phone, pin()).await;
    assert_failed(&run.unwrap(), "this phone spends no money");
    assert_eq!(bench.phone.state().ledger, []);
}

fn files_under(folder: &Path) -> BTreeSet<std::path::PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { [path].into() }).collect()
}

#[test]
fn every_example_is_covered() {
    let others = [
        "workflows/recordings/goal.find.json",
        "workflows/skills/sign-in.json",
        "workflows/skills/paying-bills/SKILL.md",
        "policies/careful.json",
    ];
    let workflows = COVERED.iter().map(|name| format!("workflows/{name}.json"));
    let covered = workflows.chain(others.map(String::from)).map(|path| fixtures().join(path));
    let present = ["workflows", "policies"].map(|name| files_under(&fixtures().join(name)));
    assert_eq!(&present[0] | &present[1], covered.collect());
}
