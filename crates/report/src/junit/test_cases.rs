//! JUnit XML for a suite of tests, with one case for each.

use std::time::Duration;

use jiff::Timestamp;
use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::{JunitStream, description, failure_lines, set_timestamp, skipped, xml};
use crate::record::Outcome;
use crate::{ReportError, RunRecord};

/// One test of a suite, with each attempt at it.
#[derive(Debug, Clone)]
pub struct TestRecord {
    /// Its name, which no other test of the suite has.
    pub name: String,
    /// Its file.
    pub file: String,
    /// Its tags, and whatever else its file says of it.
    pub properties: Vec<(String, String)>,
    /// What came of it.
    pub verdict: TestVerdict,
    /// Its runs, oldest first.
    pub attempts: Vec<RunRecord>,
}

/// What came of a test. Each text says why.
#[derive(Debug, Clone)]
pub enum TestVerdict {
    /// Its last attempt passed.
    Passed,
    /// Its last attempt failed.
    Failed(String),
    /// It was left out because another test had failed.
    Skipped(String),
    /// It has no result.
    Unfinished(String),
}

/// One JUnit suite that took `time` from `began`. A failed attempt that was followed by another is
/// a `flakyFailure` if the test then passed, and otherwise a `rerunFailure`, as in Maven Surefire.
pub fn junit_of_tests(
    name: &str,
    began: Timestamp,
    time: Duration,
    tests: &[TestRecord],
) -> Result<String, ReportError> {
    let mut suite = TestSuite::new(xml(name));
    suite.set_time(time);
    set_timestamp(&mut suite, began);
    suite.add_test_cases(tests.iter().map(case));
    let mut stream = JunitStream::default();
    let part = stream.part(suite)?;
    stream.finish(&part)
}

fn case(test: &TestRecord) -> TestCase {
    let mut status = status(test);
    let earlier = test.attempts.split_last().map_or(&[][..], |(_, earlier)| earlier);
    let failed = earlier.iter().filter(|attempt| attempt.outcome() == Outcome::Failed);
    let reruns: Vec<_> = failed.map(rerun).collect();
    let is_flaky = matches!(test.verdict, TestVerdict::Passed) && !reruns.is_empty();
    status.add_reruns(reruns);

    let mut case = TestCase::new(xml(&test.name), status);
    case.set_classname(xml(&test.name));
    case.set_time(test.attempts.iter().map(RunRecord::duration).sum());
    case.extra.insert("file".into(), xml(&test.file));
    for (key, value) in &test.properties {
        case.add_property(Property::new(xml(key), xml(value)));
    }
    if let Some(last) = test.attempts.last() {
        case.add_property(Property::new("run_id", xml(&last.run.id)));
        case.add_property(Property::new("device", xml(&last.run.device)));
    }
    if is_flaky {
        case.add_property(Property::new("flaky", "true"));
    }
    case
}

fn status(test: &TestRecord) -> TestCaseStatus {
    let (kind, why) = match &test.verdict {
        TestVerdict::Passed => return TestCaseStatus::success(),
        TestVerdict::Skipped(why) => return skipped(why),
        TestVerdict::Failed(why) => (NonSuccessKind::Failure, why),
        TestVerdict::Unfinished(why) => (NonSuccessKind::Error, why),
    };
    let mut status = TestCaseStatus::non_success(kind);
    match test.attempts.last() {
        Some(last) => {
            status.set_message(xml(&last.headline(why)));
            status.set_description(description(last, explained(last, why)));
        }
        None => {
            status.set_message(xml(why)).set_description(xml(why));
        }
    }
    status
}

fn rerun(attempt: &RunRecord) -> TestRerun {
    let why = attempt.explanation();
    let mut rerun = TestRerun::new(NonSuccessKind::Failure);
    rerun.set_message(xml(&why)).set_time(attempt.duration());
    rerun.set_stack_trace(description(attempt, explained(attempt, &why)));
    rerun
}

/// `why`, and then what the failed step adds to it.
fn explained(attempt: &RunRecord, why: &str) -> Vec<String> {
    let mut lines = vec![why.to_owned()];
    if let Some(failure) = attempt.failure() {
        let details = failure_lines(attempt, failure).into_iter();
        lines.extend(details.filter(|line| !why.contains(line.as_str())));
    }
    lines
}
