//! JUnit XML.

mod stream;
mod test_cases;

use std::borrow::Borrow;
use std::collections::HashMap;

use jiff::Timestamp;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite, XmlString};
use tapline_model::StepResult;

pub use self::stream::JunitStream;
pub use self::test_cases::{TestRecord, TestVerdict, junit_of_tests};
use crate::record::{Outcome, Verdict};
use crate::words::between;
use crate::{ReportError, RunRecord};

/// JUnit XML with a suite per run and a case per visit to a step.
///
/// A failure that `optional` or `on_failure` handled is a skipped case. A run that is not completed
/// always has a failure or an error: if no step is to blame, in a case named `(run)`.
pub fn junit(
    records: impl IntoIterator<Item = impl Borrow<RunRecord>>,
) -> Result<String, ReportError> {
    let mut stream = JunitStream::default();
    let mut body = String::new();
    for record in records {
        body += &stream.run(record.borrow())?;
    }
    stream.finish(&body)
}

/// CI systems merge cases of one name, and follow a name from build to build. So names hold no run
/// id, and repeats are numbered.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, name: &str) -> String {
        let seen = self.0.entry(name.to_owned()).or_default();
        *seen += 1;
        if *seen == 1 { name.to_owned() } else { format!("{name} ({seen})") }
    }
}

fn suite(record: &RunRecord, name: &str) -> TestSuite {
    let run = &record.run;
    let mut suite = TestSuite::new(xml(name));
    suite.set_time(record.duration());
    set_timestamp(&mut suite, run.created_at);
    let status = record.outcome().name();
    for (key, value) in [("run_id", &*run.id), ("device", &*run.device), ("status", status)] {
        suite.add_property(quick_junit::Property::new(key, xml(value)));
    }

    let case = |case_name: &str, status, step_id: Option<&str>| {
        let mut case = TestCase::new(xml(case_name), status);
        case.set_classname(xml(name));
        case.extra.extend(record.file().map(|file| ("file".into(), xml(file))));
        let place = step_id.and_then(|id| record.place(id));
        case.extra.extend(place.map(|(_, line)| ("line".into(), line.to_string().into())));
        case
    };
    let mut names = Names::default();
    for result in &run.step_results {
        let name = names.unique(&result.step_id);
        let mut case = case(&name, step_status(record, result), Some(&result.step_id));
        case.set_time(between(result.started_at, result.timestamp));
        suite.add_test_case(case);
    }
    if let Some(status) = run_status(record) {
        let mut case = case("(run)", status, run.current_step_id.as_deref());
        case.set_time(std::time::Duration::ZERO);
        suite.add_test_case(case);
    }
    suite
}

/// The JUnit schema's timestamps have no zone.
fn set_timestamp(suite: &mut TestSuite, began: Timestamp) {
    let began = began.strftime("%Y-%m-%dT%H:%M:%S").to_string();
    suite.extra.insert("timestamp".into(), began.into());
}

fn step_status(record: &RunRecord, result: &StepResult) -> TestCaseStatus {
    match record.verdict(result) {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Skipped => skipped(&result.detail),
        Verdict::Handled => skipped(&format!("failed, and the run went on: {}", result.detail)),
        Verdict::Failed => {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(xml(&record.headline(&result.detail))).set_type(xml(&result.kind));
            status.set_description(description(record, failure_lines(record, result)));
            status
        }
    }
}

fn skipped(why: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(xml(why));
    status
}

fn failure_lines(record: &RunRecord, result: &StepResult) -> Vec<String> {
    let mut lines = vec![result.detail.clone()];
    lines.extend(result.expected.iter().map(|expected| format!("expected: {expected}")));
    lines.extend(result.found.iter().map(|label| format!("found: {label}")));
    lines.extend(record.location(&result.step_id).map(|place| format!("at {place}")));
    lines
}

/// `why` the run is not completed, between what it has sent and where to read on.
fn description(record: &RunRecord, why: Vec<String>) -> XmlString {
    let mut lines = record.warnings();
    lines.extend(why);
    lines.push(format!("run {}", record.run.id));
    lines.extend(record.effects.retried_by.iter().map(|id| format!("retried as run {id}")));
    xml(&lines.join("\n"))
}

fn run_status(record: &RunRecord) -> Option<TestCaseStatus> {
    let kind = match record.outcome() {
        Outcome::Completed if record.run.is_partial() => {
            return Some(skipped("only a part of the workflow was tried"));
        }
        Outcome::Completed => return None,
        Outcome::Failed if record.failure().is_some() => return None,
        Outcome::Failed => NonSuccessKind::Failure,
        _ => NonSuccessKind::Error,
    };
    let mut status = TestCaseStatus::non_success(kind);
    let why = record.explanation();
    status.set_message(xml(&record.headline(&why))).set_type(record.outcome().name());
    status.set_description(description(record, vec![why]));
    Some(status)
}

/// quick-junit drops control characters, but not these two, which XML forbids as well.
fn xml(text: &str) -> XmlString {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "").into()
}
