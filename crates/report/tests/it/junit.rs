use tapline_model::RunStatus::{Cancelled, Completed, Failed, Pending, Running, Waiting};
use tapline_report::junit;

use crate::markup::{tags, values};
use crate::runs::{MARKUP, record, run};

#[test]
fn a_run_is_a_suite_and_a_visit_is_a_case() {
    let mut run = run(Failed, "open later! open pay!");
    run.step_results[2].skipped = true;
    run.step_results[3].expected = Some("the text Receipt".into());
    run.step_results[3].found = vec!["Declined".into()];
    assert_eq!(
        junit([record(run, [])]).unwrap(),
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tapline" tests="4" skipped="2" failures="1" errors="0" time="6.000">
    <testsuite name="pay-bill on sim" tests="4" skipped="2" errors="0" failures="1" time="6.000" timestamp="2026-03-02T10:00:00">
        <properties>
            <property name="run_id" value="run-1"/>
            <property name="device" value="sim"/>
            <property name="status" value="failed"/>
        </properties>
        <testcase name="open" classname="pay-bill on sim" time="1.500" file="pay.json" line="3"/>
        <testcase name="later" classname="pay-bill on sim" time="1.500" file="pay.json" line="4">
            <skipped message="failed, and the run went on: later broke"/>
        </testcase>
        <testcase name="open (2)" classname="pay-bill on sim" time="1.500" file="pay.json" line="3">
            <skipped message="open worked"/>
        </testcase>
        <testcase name="pay" classname="pay-bill on sim" time="1.500" file="pay.json" line="6">
            <failure message="pay broke" type="tool">pay broke
expected: the text Receipt
found: Declined
at pay.json:6
run run-1</failure>
        </testcase>
    </testsuite>
</testsuites>
"#
    );
}

#[test]
fn only_a_completed_run_is_green() {
    for (status, visits, failures_and_errors) in [
        (Completed, "later! find! pay", ["0", "0"]),
        (Completed, "open later!", ["0", "0"]),
        (Failed, "find! sorry!", ["1", "0"]),
        (Failed, "open", ["1", "0"]),
        (Failed, "open later!", ["1", "0"]),
        (Failed, "", ["1", "0"]),
        (Cancelled, "open", ["0", "1"]),
        (Waiting, "open", ["0", "1"]),
        (Running, "open", ["0", "1"]),
        (Pending, "", ["0", "1"]),
    ] {
        let suite = &tags(&junit([record(run(status, visits), [])]).unwrap(), "testsuite")[0];
        assert_eq!(
            [&suite["failures"], &suite["errors"]],
            failures_and_errors,
            "{status} {visits}"
        );
    }
}

#[test]
fn an_interrupted_run_says_so_and_suites_have_distinct_names() {
    let mut run = run(Running, "open");
    run.interrupted = true;
    let xml = junit(vec![record(run, []); 2]).unwrap();
    assert_eq!(values(&xml, "testsuite", "name"), ["pay-bill on sim", "pay-bill on sim (2)"]);
    assert_eq!(values(&xml, "error", "type"), ["interrupted", "interrupted"]);
}

#[test]
fn any_text_makes_valid_xml() {
    let mut run = run(Failed, "pay!");
    run.step_results[0].detail = format!("\0\u{1b}[31m\u{FFFF}{MARKUP}]]>");
    let xml = junit([record(run, [])]).unwrap();
    assert_eq!(values(&xml, "failure", "message"), [format!("{MARKUP}]]>")]);
    assert!(!xml.contains(['\0', '\u{1b}', '\u{FFFF}']) && !xml.contains("]]>"));
}
