//! The crate through its public API.
#![cfg(test)]

mod advice;
mod convert;
mod diagnostics;
mod export;
mod json_schema;
mod limits;
mod portable;
mod reading;
mod record;
mod round_trip;

use tapline_model::Workflow;
use tapline_schema::{Document, write};

/// A file with these further top-level members and these steps.
fn file(members: &str, steps: &str) -> String {
    format!(r#"{{"version":1,"id":"sample","title":"Sample",{members}"steps":[{steps}]}}"#)
}

fn parse(text: &str) -> Document {
    Document::parse("sample.json", text.as_bytes())
}

fn valid(text: &str) -> Workflow {
    let document = parse(text);
    document.workflow().unwrap_or_else(|| panic!("{}", document.render(false)))
}

/// Each diagnostic with its help, and a `?` before a warning.
fn messages(document: &Document) -> Vec<String> {
    let message = |it: &tapline_schema::Diagnostic| {
        let help = it.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{}{}{help}", if it.is_error() { "" } else { "? " }, it.message)
    };
    document.diagnostics().iter().map(message).collect()
}

/// The file for `workflow`, which must read back the same and with no warning.
fn written(workflow: &Workflow) -> String {
    let text = write(workflow);
    let document = parse(&text);
    assert_eq!(document.render(false), "", "{text}");
    assert_eq!(document.workflow().as_ref(), Some(workflow));
    text
}

/// Each step of a workflow of tool steps, as its call.
fn calls(workflow: &Workflow) -> Vec<String> {
    written(workflow);
    workflow.steps.iter().map(|step| step.tool_call().unwrap().to_string()).collect()
}
