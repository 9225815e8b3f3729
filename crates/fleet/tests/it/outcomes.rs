use jiff::Timestamp;
use serde_json::json;
use tapline_fleet::{MAX_PAYLOAD_BYTES, Outcome};
use tapline_host::model::{Run, RunStatus};

fn run_with(variables: impl IntoIterator<Item = (&'static str, String)>) -> Run {
    let mut run = Run::new("run", "workflow", "sim", Timestamp::UNIX_EPOCH);
    run.status = RunStatus::Completed;
    run.variables = variables.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
    run
}

#[test]
fn an_outcome_is_status_reason_and_variables() {
    let outcome = Outcome::of(&run_with([("receipt", "R-1001".to_owned())]));
    let expected =
        json!({ "status": "completed", "reason": null, "variables": { "receipt": "R-1001" } });
    assert_eq!(json!(outcome), expected);
}

#[test]
fn the_largest_variables_make_way_and_are_named() {
    // Each of these characters takes six bytes in JSON.
    let escaped = "\u{1}".repeat(200_000);
    let run = run_with([
        ("escaped", escaped),
        ("large", "x".repeat(1_000_000)),
        ("medium", "x".repeat(900_000)),
        ("receipt", "R-1001".to_owned()),
    ]);
    let outcome = Outcome::of(&run);
    assert_eq!(outcome.omitted, ["escaped", "large"]);
    assert_eq!(outcome.variables.keys().collect::<Vec<_>>(), ["medium", "receipt"]);
    assert!(json!(outcome).to_string().len() <= MAX_PAYLOAD_BYTES);
}

#[test]
fn a_huge_reason_is_cut_between_characters() {
    let mut run = run_with([]);
    run.error = Some("é".repeat(MAX_PAYLOAD_BYTES));
    assert_eq!(Outcome::of(&run).reason.unwrap(), "é".repeat(4000) + "…");
}
