//! Maestro flows, run: every case in `fixtures/flows/`, and what no such case can say.
//! `CASE=TEXT` keeps the cases whose names hold it.

mod phone;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use tapline_maestro::{Flow, Settings, parameter_name};
use tapline_model::{Plan, RunStatus, Variables};
use tapline_runner::{MemoryStore, Runner};
use tapline_tests::{FlowCase, FlowOutcome};
use tokio::time::Instant;

use self::phone::CasePhone;
use crate::bench::Bench;

fn runner() -> Runner {
    Bench::new().runner_on(Arc::new(MemoryStore::default())).approving_as("--yes")
}

async fn run(case: &FlowCase, strict: bool) -> FlowOutcome {
    let read = |path: &Path| {
        let file = case.files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or(ErrorKind::NotFound.into())
    };
    let given: Vec<_> = case.given.keys().cloned().collect();
    let mut settings = Settings::default();
    settings.files = Some(&read);
    settings.given = &given;
    settings.refuses_several_matches = strict;
    settings.needs_every_value = strict;
    let flow =
        Flow::read(Path::new(FlowCase::FLOW), case.files[FlowCase::FLOW].as_bytes(), &settings);
    let Some(workflow) = flow.workflow() else {
        let error = flow.reports().iter().map(ToString::to_string).collect();
        return FlowOutcome { error: Some(error), ..FlowOutcome::default() };
    };

    let values =
        case.given.iter().map(|(name, value)| (parameter_name(name), value.as_str().into()));
    let variables: Variables = values.collect();
    let (phone, began) = (CasePhone::new(case), Instant::now());
    let error = match runner().run(Plan::from(workflow), &phone, variables).await {
        Ok(run) if run.status == RunStatus::Completed => None,
        Ok(run) => Some(run.error.unwrap_or_else(|| run.status.to_string())),
        Err(error) => Some(error.to_string()),
    };
    FlowOutcome { error, seconds: began.elapsed().as_secs_f64(), ..phone.outcome() }
}

fn case(sections: &str) -> FlowCase {
    FlowCase::read("case", &format!("\n{sections}")).unwrap()
}

#[tokio::test(start_paused = true)]
async fn every_case_has_its_outcome() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let mut cases = FlowCase::all().unwrap();
    cases.retain(|case| case.name.contains(&wanted));
    assert!(!cases.is_empty(), "no case is named like `{wanted}`");
    let mut failures = Vec::new();
    for case in &cases {
        let outcome = run(case, false).await;
        println!("{} ({} looks, {:.1} s)", case.name, outcome.looks, outcome.seconds);
        if let Err(error) = case.check(&outcome) {
            failures.push(format!("{}: {error:#}", case.name));
        }
    }
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n"));
}

#[tokio::test(start_paused = true)]
async fn a_strict_flow_refuses_several_matches_and_a_missing_value() {
    for (flow, words) in
        [("tapOn: Edit", "2 elements"), ("inputText: ${WHO}", "`who` needs a value")]
    {
        let case = case(&format!("[flow]\n- {flow}\n[screen]\nEdit\nEdit"));
        assert_eq!(run(&case, false).await.actions.len(), 1);

        let refused = run(&case, true).await;
        assert_eq!(refused.actions, []);
        assert!(refused.error.as_ref().unwrap().contains(words), "{refused:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn scrolling_goes_on_past_the_end_of_a_list_for_twenty_seconds() {
    let outcome = run(&case("[flow]\n- scrollUntilVisible: { element: Never }"), false).await;
    assert!(outcome.error.is_some() && outcome.actions.len() > 5, "{outcome:?}");
    assert!((20.0..22.0).contains(&outcome.seconds), "{outcome:?}");
}

#[tokio::test(start_paused = true)]
async fn an_animation_that_never_ends_is_waited_for_fifteen_seconds_and_fails_nothing() {
    let frames = (0..200).map(|frame| format!("[screen after 0.1 s]\nFrame {frame}\n"));
    let sections = format!("[flow]\n- waitForAnimationToEnd\n{}", String::from_iter(frames));
    let outcome = run(&case(&sections), false).await;
    assert!(outcome.error.is_none() && (15.0..16.0).contains(&outcome.seconds), "{outcome:?}");
}

#[tokio::test(start_paused = true)]
async fn random_input_has_the_shape_that_is_asked_for() {
    let flow = "[flow]\n- inputRandomText\n- inputRandomNumber: { length: 5 }\n- inputRandomEmail\n\
                - inputRandomPersonName\n- inputRandomCityName\n- inputRandomCountryName\n\
                - inputRandomColorName";
    let outcome = run(&case(flow), false).await;
    let typed: Vec<_> = outcome.actions.iter().map(|(_, it)| &it["type ".len()..]).collect();
    let [text, number, email, name, _, _, _] = typed[..] else { panic!("{outcome:?}") };
    assert!(text.len() == 8 && text.chars().all(char::is_alphabetic), "{text}");
    assert!((10_000..100_000).contains(&number.parse::<u32>().unwrap()), "{number}");
    assert!(email.ends_with("@example.com") && name.split(' ').count() == 2, "{email} {name}");
}

#[tokio::test(start_paused = true)]
async fn auto_verify_prefers_the_flows_app_and_accepts_chromes_terms() {
    let case = case(
        "[flow]\n- openLink: { link: 'https://example.org/a', autoVerify: true }\n\
         [screen]\n<node resource-id='com.android.chrome:id/terms_accept' bounds='[0,200][1080,300]'/>\n\
         [screen]\nPage\n\
         [outcome]\nopen https://example.org/a in org.example.app\ntap #terms_accept\npasses",
    );
    case.check(&run(&case, false).await).unwrap();
}
