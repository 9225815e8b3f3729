//! One visit to a step: what it did, what it expected and what the phone showed.

use askama::Template;
use tapline_device::Rect;
use tapline_device::text::clipped;
use tapline_model::template::as_text;
use tapline_model::{CallResult, Evidence, GoalReport, Origin, StepKind, StepResult, Target};

use crate::picture::{Gallery, Picture};
use crate::record::Verdict;
use crate::shared::words as plain;
use crate::{ReportError, RunRecord, words};

const MAX_SUMMARY_CHARS: usize = 160;
const MAX_FACT_CHARS: usize = 10_000;
const MAX_TREE_CHARS: usize = 200_000;

/// A name and its value.
pub(super) type Fact = (String, String);

pub(super) fn fact(name: &str, value: &str) -> Fact {
    (name.to_owned(), clipped(value, MAX_FACT_CHARS))
}

#[derive(Template)]
#[template(path = "visit.html")]
pub(super) struct Visit<'a> {
    pub(super) result: &'a StepResult,
    pub(super) verdict: Verdict,
    /// What it was to do, on one line.
    pub(super) summary: String,
    facts: Vec<Fact>,
    calls: Vec<Call<'a>>,
    pub(super) screen: Option<Screen>,
}

struct Call<'a> {
    result: &'a CallResult,
    words: String,
    verdict: Verdict,
    source: Option<&'static str>,
}

#[derive(Template)]
#[template(path = "screen.html")]
pub(super) struct Screen {
    picture: Option<Picture>,
    outline: Option<Outline>,
    pub(super) tree: Option<String>,
    pub(super) log: Option<String>,
    note: Option<String>,
}

struct Outline {
    bounds: Rect,
    label: String,
    /// Whether the screen had moved on by the time that it was kept.
    is_gone: bool,
}

impl<'a> Visit<'a> {
    pub(super) fn new(
        record: &'a RunRecord,
        result: &'a StepResult,
        gallery: &mut Gallery,
    ) -> Result<Self, ReportError> {
        let target = result.own_calls().last().and_then(|call| call.target.as_ref());
        let evidence = record.evidence(result.sequence);
        let is_one_call = result.kind == "tool" && result.calls.len() == 1;
        let intent = intent(record, result);
        Ok(Self {
            result,
            verdict: record.verdict(result),
            summary: clipped(&intent, MAX_SUMMARY_CHARS),
            facts: facts(record, result, intent),
            calls: if is_one_call { Vec::new() } else { calls(result) },
            screen: evidence.map(|evidence| Screen::new(evidence, target, gallery)).transpose()?,
        })
    }

    fn detail(&self) -> String {
        plain::prose(without_labels(&self.result.detail, &self.result.found))
    }

    pub(super) fn duration(&self) -> String {
        words::duration(words::between(self.result.started_at, self.result.timestamp))
    }
}

/// A failure's words end with the labels that were `found`, which the page lists apart.
pub(super) fn without_labels<'a>(failure: &'a str, found: &[String]) -> &'a str {
    let labels = format!(" shows \"{}\"", found.join("\", \""));
    let lead = failure.strip_suffix(&labels).and_then(|rest| rest.rsplit_once(". "));
    lead.map_or(failure, |(words, _package)| words)
}

/// What the step was to do, with its placeholders filled in where the result tells how.
fn intent(record: &RunRecord, result: &StepResult) -> String {
    let Some(step) = record.step(result) else { return result.kind.clone() };
    match (&step.kind, result.own_calls().last(), &result.goal) {
        (StepKind::Tool(_), Some(made), _) => plain::call(&made.call),
        (StepKind::Goal(_), _, Some(report)) => format!("Goal: {}", report.task),
        _ => plain::step(step),
    }
}

fn facts(record: &RunRecord, result: &StepResult, intent: String) -> Vec<Fact> {
    let description = record.step(result).map(|step| step.description.clone());
    let goal = result.goal.as_deref();
    let delivery = match result.delivered() {
        true => "It reached the phone, or may have",
        false => "This step sent nothing",
    };
    let given = [
        ("Step", Some(intent)),
        ("Purpose", description.filter(|text| !text.is_empty())),
        ("Item", result.item.map(|item| item.saturating_add(1).to_string())),
        ("Action", (!result.success && result.own_calls().count() > 0).then(|| delivery.into())),
        ("Value", result.value.as_ref().map(|value| as_text(value).into_owned())),
        ("Repair", goal.and_then(|goal| goal.repair.as_deref().map(plain::prose))),
        ("Model", goal.map(model_use)),
        ("Source", record.location(&result.step_id)),
    ];
    given.into_iter().filter_map(|(name, text)| Some(fact(name, &text?))).collect()
}

fn model_use(GoalReport { usage, replayed_calls, .. }: &GoalReport) -> String {
    let asked = match usage.model_calls {
        0 => "Not asked".to_owned(),
        calls => format!(
            "{}, {} tokens in and {} out",
            words::count(calls.try_into().unwrap_or(usize::MAX), "request"),
            usage.input_tokens,
            usage.output_tokens
        ),
    };
    match replayed_calls {
        0 => asked,
        calls => format!("{asked}; {} replayed from the recording", words::count(*calls, "call")),
    }
}

fn calls(result: &StepResult) -> Vec<Call<'_>> {
    let mut to_replay = result.goal.as_ref().map_or(0, |goal| goal.replayed_calls);
    let describe = |result| {
        let &CallResult { success, skipped, interrupt, origin, .. } = result;
        let source = match origin {
            _ if interrupt.is_some() => Some("interrupt"),
            _ if to_replay > 0 => {
                to_replay -= 1;
                Some("replayed")
            }
            Origin::Model => Some("model"),
            _ => None,
        };
        let verdict = match (success, skipped) {
            (false, _) => Verdict::Failed,
            (true, true) => Verdict::Skipped,
            (true, false) => Verdict::Passed,
        };
        Call { result, words: plain::call(&result.call), verdict, source }
    };
    result.calls.iter().map(describe).collect()
}

impl Screen {
    pub(super) fn new(
        evidence: &Evidence,
        target: Option<&Target>,
        gallery: &mut Gallery,
    ) -> Result<Self, ReportError> {
        let Evidence { screenshot, scene, log, note, .. } = evidence;
        let picture = gallery.add(scene.as_ref(), screenshot.as_deref())?;
        let is_unreadable =
            screenshot.is_some() && picture.as_ref().is_none_or(|picture| picture.is_wireframe);
        let outline = target.filter(|target| !target.bounds.is_empty()).map(|target| Outline {
            bounds: target.bounds,
            label: clipped(&target.label, MAX_SUMMARY_CHARS),
            is_gone: scene
                .as_ref()
                .is_some_and(|s| s.elements().all(|e| e.bounds != target.bounds)),
        });
        Ok(Self {
            picture,
            outline,
            tree: scene.as_ref().map(|scene| clipped(&scene.outline(), MAX_TREE_CHARS)),
            log: log.clone().filter(|log| !log.trim().is_empty()),
            note: note.clone().or(is_unreadable.then(|| "The screenshot is not a PNG.".to_owned())),
        })
    }
}
