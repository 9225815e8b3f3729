//! Goals: planned once, replayed for free, and repaired without doing anything twice.

use serde_json::json;
use tapline_model::{Decision, EventKind, GoalReport, Origin, Plan, Run, RunStatus};
use tapline_runner::{Resume, RunError};

use crate::bench::*;
use crate::planner::Planner;

fn goal(words: &str, ends_on: &str) -> Plan {
    plan(json!({ "parameters": [{ "name": "payee", "default": "Water" }], "steps": [
        { "id": "goal", "kind": "goal", "goal": words, "max_actions": 4, "timeout_ms": 250,
          "expected_state": { "screen_text_contains": [ends_on] } },
    ] }))
}

fn recorded(mut plan: Plan, steps: serde_json::Value) -> Plan {
    let hasty = |step: &serde_json::Value| with(step.clone(), json!({ "timeout_ms": 250 }));
    plan.recordings
        .insert("goal".into(), workflow(steps.as_array().unwrap().iter().map(hasty).collect()));
    plan
}

async fn planned(bench: &Bench, planner: &Planner, plan: Plan) -> Run {
    planner
        .on(bench.runner())
        .approving_as("--yes")
        .run(plan, &bench.phone, [].into())
        .await
        .unwrap()
}

fn report(run: &Run) -> &GoalReport {
    run.step_results[0].goal.as_ref().unwrap()
}

const PAY: (&str, &[(&str, &str)]) = ("tap", &[("text", "Pay now")]);
const OPEN_BILL: (&str, &[(&str, &str)]) =
    ("open_link", &[("url", "bills://pay?payee=Gas&amount=5.00")]);

#[tokio::test(start_paused = true)]
async fn what_a_planner_did_replays_with_other_values_and_no_model() {
    let mut plan = goal("Open the bill from {payee}", "Pay now");
    let planner = Planner::new(&[("tap", &[("text", "Unpaid")]), ("tap", &[("text", "Water")])]);
    let run = planned(&Bench::signed_in().await, &planner, plan.clone()).await;
    assert_completed(&run);
    assert_eq!(
        (report(&run).usage.model_calls, &*planner.tasks()[0].goal),
        (2, "Open the bill from Water")
    );

    let recording =
        tapline_schema::record(&plan.workflow.steps[0], &run.step_results[0], &plan.workflow);
    plan.recordings.insert("goal".into(), recording.unwrap());
    let bench = Bench::signed_in().await;
    let run =
        bench.runner().run(plan, &bench.phone, variables(json!({ "payee": "Gas" }))).await.unwrap();
    assert_completed(&run);
    assert_eq!((report(&run).replayed_calls, report(&run).usage.model_calls), (2, 0));
    assert_eq!(
        bench.steps(json!([read_into("total", "total")])).await.variables["total"],
        "Total 55.20"
    );
}

#[tokio::test(start_paused = true)]
async fn a_planner_takes_over_where_a_recording_stops_fitting() {
    let plan =
        recorded(goal("Open the bill", "Pay now"), json!([tap("Unpaid bills"), tap("Waterworks")]));
    let bench = Bench::signed_in().await;
    assert_failed(&bench.run(plan.clone()).await, "no model may take over");

    let (bench, planner) =
        (Bench::signed_in().await, Planner::new(&[("tap", &[("text", "Water")])]));
    let run = planned(&bench, &planner, plan).await;
    assert_completed(&run);
    assert!(report(&run).repair.as_ref().unwrap().contains("Waterworks"));
    assert_eq!(events(&run, EventKind::Repair).len(), 1);
    let history: Vec<_> = planner.tasks()[0].history.iter().map(|call| call.success).collect();
    assert_eq!(history, [true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_repair_cannot_pay_again() {
    let bench = Bench::signed_in().await;
    let way = json!([link("bills://pay?payee=Gas&amount=5.00"), tap("Pay now"), tap("Finish")]);
    let planner = Planner::new(&[("press_back", &[]), PAY]);
    planned(&bench, &planner, recorded(goal("Pay", "Your bills"), way)).await;
    assert!(planner.all_it_saw().contains("is not done twice"));
    assert_eq!(bench.payments(), ["Gas 5.00"]);
}

#[tokio::test(start_paused = true)]
async fn only_a_person_lets_a_marked_goal_do_anything_twice() {
    let pay = ("tap", &[("text", "Bezahlen")][..]);
    let planner = Planner::new(&[OPEN_BILL, pay, ("press_back", &[]), pay]);
    let marked =
        plan(json!([{ "kind": "goal", "goal": "Pay", "policy": { "requires_approval": true } }]));
    let renamed = async || {
        let bench = Bench::signed_in().await;
        bench.quirk(|it| it.renames = [("Pay now".into(), "Bezahlen".into())].into());
        assert_completed(&bench.steps(json!([link("bills://unpaid")])).await);
        bench
    };

    let bench = renamed().await;
    planned(&bench, &planner, marked.clone()).await;
    assert!(planner.all_it_saw().contains("on an approval given in advance"));
    assert_eq!(bench.payments(), ["Gas 5.00"]);

    let (bench, approve) = (renamed().await, Decision::Approve);
    let runner = planner.on(bench.runner());
    let mut run = runner.run(marked, &bench.phone, [].into()).await.unwrap();
    let mut questions = Vec::new();
    while let Some(waiting) = run.waiting {
        questions.push((waiting.message.contains("AGAIN"), bench.payments().len()));
        runner.decide(&run.id, approve.clone(), "tester", None).await.unwrap();
        run = runner.resume(&run.id, &bench.phone, Resume::default()).await.unwrap();
    }
    assert_eq!((questions.last(), bench.payments().len()), (Some(&(true, 1)), 2));
}

#[tokio::test(start_paused = true)]
async fn a_change_beside_a_pay_button_does_not_make_it_another() {
    let pay_twice = async || {
        let bench = Bench::in_lab("Counter").await;
        bench.quirk(|it| it.renames = [("Add one".into(), "Pay now".into())].into());
        (bench, Planner::new(&[PAY, PAY]))
    };
    let (bench, planner) = pay_twice().await;
    planned(&bench, &planner, goal("Pay", "Count")).await;
    assert_eq!(bench.phone.state().counter, 1);

    // What a person has approved, `--yes` does not take back.
    let (bench, planner) = pay_twice().await;
    let runner = planner.on(bench.runner());
    let id = runner.run(goal("Pay", "Count"), &bench.phone, [].into()).await.unwrap().id;
    runner.decide(&id, Decision::Approve, "tester", None).await.unwrap();
    let run = runner.resume(&id, &bench.phone, Resume::default()).await.unwrap();
    assert!(run.waiting.unwrap().message.contains("AGAIN"));
    runner.decide(&id, Decision::Approve, "tester", None).await.unwrap();
    let runner = runner.approving_as("--yes");
    assert_completed(&runner.resume(&id, &bench.phone, Resume::default()).await.unwrap());
    assert_eq!(bench.phone.state().counter, 2);
}

#[tokio::test(start_paused = true)]
async fn what_was_withheld_from_a_planner_is_not_sent_in_a_link() {
    let (bench, steps) = (Bench::new(), json!([link("bills://pay?payee={read}")]));
    let plan = plan(json!({ "parameters": [{ "name": "read" }], "steps": steps }));
    let read = variables(json!({ "read": "[REDACTED]" }));
    let run = bench.runner().run(plan, &bench.phone, read).await.unwrap();
    assert_failed(&run, "in place of its real value");
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_has_acted_outlasts_its_model() {
    let bench = Bench::signed_in().await;
    let idle = planned(&bench, &Planner::new(&[Planner::OUTAGE]), goal("Pay", "Your bills")).await;
    assert_failed(&idle, "the model is away");

    let runner = Planner::new(&[OPEN_BILL, PAY, Planner::OUTAGE]).on(bench.runner());
    let halted =
        runner.approving_as("--yes").run(goal("Pay", "Your bills"), &bench.phone, [].into()).await;
    let Err(RunError::PlannerAway { run_id, .. }) = halted else { panic!("{halted:?}") };

    let runner = Planner::new(&[OPEN_BILL, PAY, ("tap", &[("text", "Done")])]).on(bench.runner());
    assert_completed(&runner.resume(&run_id, &bench.phone, Resume::default()).await.unwrap());
    assert_eq!(bench.payments(), ["Gas 5.00"]);
}

#[tokio::test(start_paused = true)]
async fn a_planner_reads_no_more_than_it_sees() {
    let bench = Bench::new();
    bench.quirk(|it| it.banner = Some("Your OTP is 4829".into()));
    assert_completed(&bench.steps(json!([open("Bills"), sign_in("1234")])).await);
    let planner = Planner::new(&[("read_text", &[("text", "Your OTP")])]);
    let run = planned(&bench, &planner, goal("Look", "Your bills")).await;
    assert_eq!(run.step_results[0].value, Some(json!("[REDACTED]")));
    assert!(!format!("{} {run:?}", planner.all_it_saw()).contains("is 4829"));
}

#[tokio::test(start_paused = true)]
async fn a_replay_never_flips_a_switch_back() {
    let (bench, mut plan) = (Bench::new(), goal("Turn on Bluetooth", "Bluetooth"));
    bench.steps(json!([call("open_settings_panel", json!({ "panel": "bluetooth" }))])).await;
    let planner = Planner::new(&[("tap", &[("text", "Use Bluetooth")])]);
    let run = planned(&bench, &planner, plan.clone()).await;
    let recording =
        tapline_schema::record(&plan.workflow.steps[0], &run.step_results[0], &plan.workflow);
    plan.recordings.insert("goal".into(), recording.unwrap());

    assert_failed(&bench.run(plan).await, "no longer fits");
    assert_eq!(bench.phone.state().effects.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_planners_payment_is_asked_about_and_a_no_ends_the_goal() {
    for (decision, status, payments) in
        [(Decision::Approve, RunStatus::Completed, 1), (Decision::Deny, RunStatus::Failed, 0)]
    {
        let (bench, planner) = (
            Bench::signed_in().await,
            Planner::new(&[("tap", &[("text", "Unpaid")]), ("tap", &[("text", "Gas")]), PAY]),
        );
        let runner = planner.on(bench.runner());
        let run =
            runner.run(goal("Look around", "Receipt"), &bench.phone, [].into()).await.unwrap();
        assert!(run.waiting.unwrap().message.contains("a model chose it"));

        runner.decide(&run.id, decision, "tester", None).await.unwrap();
        let run = runner.resume(&run.id, &bench.phone, Resume::default()).await.unwrap();
        assert_eq!((run.status, bench.payments().len()), (status, payments));
        assert!(run.step_results[0].calls.iter().all(|call| call.origin == Origin::Model));
    }
}

#[tokio::test(start_paused = true)]
async fn a_planner_is_held_to_the_expectation_and_the_budget() {
    let bench = Bench::signed_in().await;
    assert_failed(
        &planned(&bench, &Planner::new(&[OPEN_BILL]), goal("Pay", "Receipt")).await,
        "Receipt",
    );
    assert_failed(
        &planned(&bench, &Planner::new(&[OPEN_BILL; 5]), goal("Pay", "Total")).await,
        "`max_actions` (4)",
    );

    let no_model = bench.runner().run(goal("Pay", "Total"), &bench.phone, [].into()).await;
    assert_eq!(no_model, Err(RunError::NoTaskRunner("goal".into())));
}
