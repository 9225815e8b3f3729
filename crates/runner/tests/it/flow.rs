//! From one step to the next.

use serde_json::json;
use tapline_model::{Condition, ForEach, Retry, Step};
use tapline_runner::{RetryFrom, RunError};

use crate::fakes::*;

fn miss(id: &str) -> Step {
    Step::tool(id, "tap", [("text", "Absent")]).with(|step| step.timeout_ms = Some(250))
}

fn for_each(step: Step) -> Step {
    step.with(|step| {
        (step.for_each, step.save_as) = (Some(ForEach::new("items", "item")), Some("got".into()))
    })
}

#[tokio::test]
async fn steps_run_in_order_unless_they_say_otherwise() {
    let phone = Phone::counter();
    assert_eq!(path_of(&run(&phone, [add("a"), add("b"), add("c")]).await), ["a", "b", "c"]);

    let steps =
        [add("a"), add("b").with(|step| step.next_step_id = Some("d".into())), add("c"), add("d")];
    let plan = plan_with(steps, |it| it.entry_step_id = Some("b".into()));
    assert_eq!(path_of(&runner().run(plan, &phone, [].into()).await.unwrap()), ["b", "d"]);
}

#[tokio::test]
async fn no_way_of_coping_with_failure_outlasts_max_visits() {
    let copings: [fn(&mut Step); 3] =
        [|_| {}, |step| step.optional = true, |step| step.on_failure = Some("a".into())];
    for cope in copings {
        let endless = add("a")
            .with(|step| (step.next_step_id, step.max_visits) = (Some("a".into()), Some(3)));
        let phone = Phone::counter();
        assert_failed(&run(&phone, [endless.with(cope)]).await, "`max_visits` (3)");
        assert_eq!(phone.log().actions.len(), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_later_step_can_ask_how_an_optional_one_went() {
    let went_well = Condition::new("step_result_success").with("step_id", "try");
    let steps = [
        miss("try").with(|step| step.optional = true),
        add("then").with(|step| step.when = Some(went_well.into())),
    ];
    let run = run(&Phone::counter(), steps).await;
    assert_completed(&run);
    assert!(!run.step_results[0].success && run.step_results[1].skipped);
}

#[tokio::test(start_paused = true)]
async fn a_step_is_tried_again_only_while_it_has_sent_nothing() {
    let patient =
        |step: &mut Step| (step.timeout_ms, step.retry) = (Some(250), Some(Retry::new(5, 1_000)));
    let late =
        Phone::showing(|counts| if counts.looks < 6 { "Wait".into() } else { "Ready".into() });
    let run_of_late =
        run(&late, [Step::tool("r", "read_text", [("text", "Ready")]).with(patient)]).await;
    let tries: Vec<_> = run_of_late.step_results[0].calls.iter().map(|call| call.success).collect();
    assert_eq!(tries, [false, true]);

    let deaf = Phone::showing(|_| "Same".into());
    assert_failed(&run(&deaf, [add("a").with(patient)]).await, "the screen did not change");
    assert_eq!(deaf.log().actions.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn for_each_collects_a_value_per_item() {
    let read = for_each(Step::tool("r", "read_text", [("text", "{item}")]))
        .with(|step| step.optional = true);
    for (items, got) in [
        (json!(["Count", "Absent", "Add"]), json!(["Count 0", null, "Add"])),
        (json!(r#"["Add"]"#), json!(["Add"])),
        (json!([]), json!([])),
    ] {
        let run = runner()
            .run(plan([read.clone()]), &Phone::counter(), [("items".into(), items)].into())
            .await
            .unwrap();
        assert_eq!((&run.variables["got"], run.variables.get("item")), (&got, None));
    }
    let run = runner()
        .run(
            plan([for_each(add("a"))]),
            &Phone::counter(),
            [("items".into(), json!("a, b"))].into(),
        )
        .await;
    assert_failed(&run.unwrap(), "`items` is not a list");
}

#[tokio::test]
async fn a_list_too_large_to_save_fails_the_run_and_is_not_redone_unasked() {
    let read = Step::tool("read", "read_text", [("text", "x")])
        .with(|step| step.save_as = Some("text".into()));
    let skill = tapline_model::Skill::flow_template(
        plan([Step::tool("link", "open_link", [("url", "a://b")]), read]).workflow,
    );
    let call = for_each(Step::skill("s", "test", tapline_model::Args::new()));
    let (runner, phone) = (runner(), Phone::showing(|_| "x".repeat(70_000)));
    let items = [("items".into(), json!(vec![0; 15]))].into();
    let run = runner.run(plan([call]).with_skill(skill.unwrap()), &phone, items).await.unwrap();

    assert_failed(&run, "`got` is past the limit of 1 MiB");
    let again = runner.retry(&run.id, &phone, RetryFrom::default()).await.err();
    assert_eq!(again, Some(RunError::WouldRepeat(vec!["s".into()])));
}

#[tokio::test]
async fn a_stored_jump_to_no_step_fails_the_run() {
    let mut stored = json!(plan([add("a")]));
    stored["workflow"]["steps"][0]["next_step_id"] = "gone".into();
    let plan: tapline_model::Plan = serde_json::from_value(stored).unwrap();
    let run = runner().run(plan, &Phone::counter(), [].into()).await.unwrap();
    assert_failed(&run, "no step `gone`");
}

#[tokio::test(start_paused = true)]
async fn the_app_in_front_is_checked_at_the_end() {
    let ending_in = async |package: &str| {
        let plan =
            plan_with([add("a")], |it| it.expected_foreground_package = Some(package.into()));
        runner().run(plan, &Phone::counter(), [].into()).await.unwrap()
    };
    assert_completed(&ending_in("org.example.count").await);
    assert_failed(&ending_in("org.example.other").await, "`expected_foreground_package`");
}
