//! Each kind of step.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use tapline_model::{
    Condition, Decision, RunStatus, Skill, Step, Suspended, Task, TaskOutcome, TaskRunner,
    ToolExecutor,
};
use tapline_runner::{Resume, RunError, Runner};
use tokio::time::Instant;

use crate::fakes::*;

mockall::mock! {
    Planner {
        fn outcome(&self, task: &Task) -> TaskOutcome;
    }
}

#[async_trait]
impl TaskRunner for MockPlanner {
    async fn run(&self, task: &Task, _: &mut dyn ToolExecutor) -> Result<TaskOutcome, Suspended> {
        Ok(self.outcome(task))
    }
}

/// A runner whose planner expects exactly these goals, in order.
fn planning(goals: &[(&'static str, TaskOutcome)]) -> Runner {
    let (mut planner, mut order) = (MockPlanner::new(), mockall::Sequence::new());
    for (goal, outcome) in goals.iter().cloned() {
        let expectation = planner.expect_outcome().once().in_sequence(&mut order);
        expectation
            .withf(move |task| task.goal == goal && task.device_id == "phone")
            .return_const(outcome);
    }
    let planner = Arc::new(planner);
    runner().task_runner(move |_| planner.clone())
}

#[tokio::test]
async fn goals_run_in_order_and_keep_their_task_ids() {
    let runner = planning(&[
        ("Greet Kim", TaskOutcome::completed("t1", "greeted")),
        ("Leave", TaskOutcome::completed("t2", "left")),
    ]);
    let goals = plan([Step::goal("a", "Greet {who}"), Step::goal("b", "Leave")]);
    let run =
        runner.run(goals, &Phone::counter(), [("who".into(), json!("Kim"))].into()).await.unwrap();

    assert_completed(&run);
    let ids: Vec<_> = run.step_results.iter().map(|result| result.task_id.as_deref()).collect();
    assert_eq!(ids, [Some("t1"), Some("t2")]);
}

#[tokio::test]
async fn a_failing_goal_fails_the_run_with_its_reason() {
    let runner = planning(&[("Try", TaskOutcome::failed("t1", "the door is shut"))]);
    let goals = plan([Step::goal("a", "Try"), Step::goal("b", "Never")]);
    let run = runner.run(goals, &Phone::counter(), [].into()).await.unwrap();

    assert_failed(&run, "step `a` failed: the door is shut");
    assert_eq!(run.step_results[0].task_id.as_deref(), Some("t1"));
}

#[tokio::test]
async fn what_cannot_run_is_refused_before_the_first_step() {
    let phone = Phone::counter();
    let refusal = async |step| runner().run(plan([add("first"), step]), &phone, [].into()).await;

    assert_eq!(refusal(Step::goal("g", "Try")).await, Err(RunError::NoTaskRunner("g".into())));
    assert!(matches!(
        refusal(Step::skill("s", "absent", [("a", "b")])).await,
        Err(RunError::Invalid(_))
    ));
    assert!(matches!(
        refusal(Step::tool("t", "tap", [("text", "{unset}")])).await,
        Err(RunError::Invalid(_))
    ));
    assert_eq!(phone.log().actions, []);
}

#[tokio::test]
async fn a_skill_has_one_result_with_its_calls_inside() {
    let read = Step::tool("read", "read_text", [("text", "{label}")]);
    let steps = [add("one"), add("two"), read.with(|step| step.save_as = Some("count".into()))];
    let skill = plan_with(steps, |it| it.parameters.push(tapline_model::Parameter::new("label")));
    let call = Step::skill("s", "test", [("label", "Count")])
        .with(|step| step.save_as = Some("got".into()));
    let plan = plan([call]).with_skill(Skill::flow_template(skill.workflow).unwrap());
    let run = runner().run(plan, &Phone::counter(), [].into()).await.unwrap();

    assert_eq!((path_of(&run), run.step_results[0].calls.len()), (vec!["s"], 3));
    assert_eq!(run.variables["got"], json!({ "count": "Count 2" }));
}

#[tokio::test(start_paused = true)]
async fn a_wait_polls_until_its_condition_holds_or_its_time_is_up() {
    let ticker = || Phone::showing(|counts| format!("Look {}.", counts.looks));
    let began = Instant::now();
    assert_completed(&run(&ticker(), [Step::wait("w", shows("Look 6."))]).await);
    assert_eq!(began.elapsed().as_secs(), 1);

    assert_failed(&run(&ticker(), [Step::wait("w", shows("Never"))]).await, "timed out after 30 s");
    assert_eq!(began.elapsed().as_secs(), 31);
}

#[tokio::test]
async fn a_branch_takes_either_arm_and_looks_only_if_it_must() {
    for (value, arm) in [(json!(5), "yes"), (json!("6"), "no")] {
        let is_five = Condition::new("world_variable_equals").with("name", "n").with("value", "5");
        let steps = [
            Step::branch("b", is_five, "yes", "no"),
            Step::complete("no", ""),
            Step::complete("yes", ""),
        ];
        let phone = Phone::counter();
        let run = runner().run(plan(steps), &phone, [("n".into(), value)].into()).await.unwrap();
        assert_completed(&run);
        assert_eq!((path_of(&run), phone.log().looks), (vec!["b", arm], 0));
    }
}

#[tokio::test]
async fn an_unknown_condition_fails_its_step() {
    assert_failed(
        &run(&Phone::counter(), [Step::wait("w", Condition::new("full_moon"))]).await,
        "full_moon",
    );
}

#[tokio::test]
async fn an_answer_is_data_and_is_never_expanded() {
    let ask = Step::input("ask", "Name?").with(|step| step.save_as = Some("name".into()));
    let (runner, phone) = (runner(), Phone::counter());
    let run = runner
        .run(plan([ask, Step::fail("end", "Hello {name}")]), &phone, [].into())
        .await
        .unwrap();
    runner.decide(&run.id, Decision::Answer("{name}!".into()), "tester", None).await.unwrap();
    assert_failed(
        &runner.resume(&run.id, &phone, Resume::default()).await.unwrap(),
        "Hello {name}!",
    );
}

#[tokio::test]
async fn resuming_or_cancelling_an_ended_run_changes_nothing() {
    let ask = Step::input("last", "Name?").with(|step| step.save_as = Some("name".into()));
    for (last, status) in [
        (Step::complete("last", ""), RunStatus::Completed),
        (Step::fail("last", "no"), RunStatus::Failed),
        (ask, RunStatus::Cancelled),
    ] {
        let (runner, phone) = (runner(), Phone::counter());
        let run = runner.run(plan([add("a"), last]), &phone, [].into()).await.unwrap();
        let ended = runner.cancel(&run.id, "tester").await.unwrap();

        assert_eq!(ended.status, status);
        assert_eq!(runner.resume(&run.id, &phone, Resume::default()).await.unwrap(), ended);
        assert_eq!((phone.log().actions.len(), phone.log().looks), (1, 2));
    }
}
