//! A JUnit file made one suite at a time.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Names, skipped, suite, xml};
use crate::{ReportError, RunRecord};

/// Makes a JUnit file in parts, and keeps only its totals. The file is [`head`](Self::head), then
/// the parts in order, then [`END`](Self::END). The head comes last, since it has the totals.
pub struct JunitStream {
    totals: Report,
    names: Names,
}

impl Default for JunitStream {
    fn default() -> Self {
        Self { totals: Report::new("tapline"), names: Names::default() }
    }
}

impl JunitStream {
    /// What follows the last part.
    pub const END: &str = "</testsuites>\n";

    /// The part for a run, which is named after its workflow and its phone.
    pub fn run(&mut self, record: &RunRecord) -> Result<String, ReportError> {
        let name = format!("{} on {}", record.run.definition_id, record.run.device);
        let name = self.names.unique(&name);
        self.part(suite(record, &name))
    }

    /// The part for a batch's row. Any phone may take a row, so the name leaves the phone out.
    pub fn row(&mut self, record: &RunRecord, row: u32) -> Result<String, ReportError> {
        self.part(suite(record, &format!("{} row {row}", record.run.definition_id)))
    }

    /// The part that says `why` some of the work called `name` has no run to report on.
    pub fn not_run(&mut self, name: &str, why: &str) -> Result<String, ReportError> {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(xml(why.lines().next().unwrap_or_default()));
        status.set_type("not_run").set_description(xml(why));
        self.lone_case(name, status)
    }

    /// The part that says `why` some of the work called `name` was not asked for.
    pub fn nothing_to_do(&mut self, name: &str, why: &str) -> Result<String, ReportError> {
        self.lone_case(name, skipped(why))
    }

    /// What precedes the first part.
    pub fn head(&self) -> Result<String, ReportError> {
        let whole = self.totals.to_string().map_err(ReportError::new)?;
        Ok(whole.trim_end().trim_end_matches(Self::END.trim_end()).to_owned())
    }

    /// The file whose parts are in `body`.
    pub fn finish(&self, body: &str) -> Result<String, ReportError> {
        Ok([&self.head()?, body, Self::END].concat())
    }

    fn lone_case(&mut self, name: &str, status: TestCaseStatus) -> Result<String, ReportError> {
        let mut case = TestCase::new("(not run)", status);
        case.set_classname(xml(name)).set_time(Duration::ZERO);
        let mut suite = TestSuite::new(xml(name));
        suite.set_time(Duration::ZERO).add_test_case(case);
        self.part(suite)
    }

    pub(super) fn part(&mut self, suite: TestSuite) -> Result<String, ReportError> {
        let totals = &mut self.totals;
        totals.tests += suite.tests;
        totals.skipped += suite.skipped;
        totals.failures += suite.failures;
        totals.errors += suite.errors;
        let time = suite.time.unwrap_or_default();
        totals.set_time(totals.time.unwrap_or_default().saturating_add(time));

        // quick-junit writes only whole files. Of this one, the part is all but the declaration
        // and the root's two tags, which have a line each.
        let mut file = Report::unnamed();
        file.add_test_suite(suite);
        let whole = file.to_string().map_err(ReportError::new)?;
        let rest = whole.splitn(3, '\n').nth(2).unwrap_or_default();
        Ok(rest.trim_end_matches(Self::END).to_owned())
    }
}
