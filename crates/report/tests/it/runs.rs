//! Runs and screens to report on.

use jiff::{SignedDuration, Timestamp};
use tapline_device::{Node, Rect, Scene};
use tapline_model::{
    CallResult, Definition, Evidence, Plan, Run, RunStatus, Source, Step, StepResult, Target,
    Workflow,
};
use tapline_report::RunRecord;

pub(crate) const MARKUP: &str = r#""><script>alert('x')</script><img src=x>&amp;"#;
pub(crate) const BUTTON: Rect = Rect::new(40, 900, 1040, 1020);

fn plan() -> Plan {
    let tap = |id: &str| Step::tool(id, "tap", [("text", id)]);
    let mut definition = Definition::new("pay-bill", "Pay a bill");
    definition.steps = vec![
        tap("open"),
        tap("later").with(|step| step.optional = true),
        tap("find").with(|step| step.on_failure = Some("sorry".into())),
        tap("pay"),
        Step::fail("sorry", "no such bill"),
    ];
    let mut plan = Plan::from(Workflow::new(definition).unwrap());
    plan.source = Some(Source::new("pay.json", vec![3, 4, 5, 6, 7]));
    plan
}

pub(crate) fn at(milliseconds: usize) -> Timestamp {
    let start: Timestamp = "2026-03-02T10:00:00Z".parse().unwrap();
    start + SignedDuration::from_millis(milliseconds as i64)
}

/// A run that visited these steps, for 1.5 s each; a `!` marks a failure.
pub(crate) fn run(status: RunStatus, visits: &str) -> Run {
    let (plan, mut run) = (plan(), Run::new("run-1", "pay-bill", "sim", at(0)));
    for (sequence, visit) in visits.split_whitespace().enumerate() {
        let (step, success) =
            (plan.workflow.step(visit.trim_matches('!')).unwrap(), !visit.ends_with('!'));
        let detail = format!("{} {}", step.id, if success { "worked" } else { "broke" });
        let mut result = StepResult::new(sequence, step, success, detail, at(sequence * 1500));
        result.timestamp = at((sequence + 1) * 1500);
        if let Some(call) = step.tool_call() {
            let mut call = CallResult::new(&step.id, call.clone(), success, "", result.timestamp);
            call.target = Some(Target::new("Pay now", BUTTON));
            result.calls.push(call);
        }
        (run.updated_at, run.current_step_id) = (result.timestamp, Some(step.id.clone()));
        run.step_results.push(result);
    }
    run.status = status;
    run
}

pub(crate) fn record(run: Run, evidence: impl IntoIterator<Item = Evidence>) -> RunRecord {
    RunRecord::new(run, plan(), evidence.into_iter().collect())
}

pub(crate) fn evidence(sequence: usize, scene: Option<Scene>, png: Option<Vec<u8>>) -> Evidence {
    let mut evidence = Evidence::default();
    (evidence.sequence, evidence.scene, evidence.screenshot) = (sequence, scene, png);
    evidence
}

/// A dump of one button, which does not tell the display's size.
pub(crate) fn scene(label: &str) -> Scene {
    let mut button = Node::new("android.widget.Button", BUTTON);
    (button.text, button.clickable) = (label.to_owned(), true);
    Scene::new([(0, button)])
}

pub(crate) fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&vec![0; (width.div_ceil(8) * height) as usize]).unwrap();
    writer.finish().unwrap();
    bytes
}
