//! What the tests run workflows on.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tapline_device::{
    Action, Delivery, Device, DeviceError, Node, Receipts, Rect, Reply, Scene, Ticket,
};
use tapline_model::{Condition, Definition, Plan, Run, RunStatus, Step, Workflow};
use tapline_runner::{MemoryStore, Runner};

/// Shows the button "Add" below a label that depends on its actions and looks so far.
pub(crate) struct Phone {
    label: fn(Counts) -> String,
    is_settled: bool,
    log: Mutex<Log>,
}

#[derive(Default, Clone)]
pub(crate) struct Log {
    pub(crate) actions: Vec<Action>,
    pub(crate) looks: usize,
    pub(crate) keys_by_folder: Vec<u64>,
    pub(crate) has_receipts: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) actions: usize,
    pub(crate) looks: usize,
}

impl Phone {
    pub(crate) fn showing(label: fn(Counts) -> String) -> Self {
        Self { label, is_settled: true, log: Mutex::default() }
    }

    pub(crate) fn counter() -> Self {
        Self::showing(|counts| format!("Count {}", counts.actions))
    }

    pub(crate) fn unsettled(self) -> Self {
        Self { is_settled: false, ..self }
    }

    pub(crate) fn log(&self) -> Log {
        self.log.lock().unwrap().clone()
    }
}

/// One label for each part of `text` between bars, and the button.
pub(crate) fn screen(text: &str) -> Scene {
    let labels = text.split('|').chain(["Add"]).zip(0..).map(|(text, row)| {
        let mut node = Node::new("TextView", Rect::new(0, row * 100, 1_000, row * 100 + 100));
        (node.text, node.clickable) = (text.into(), text == "Add");
        (1, node)
    });
    let mut window = Node::new("FrameLayout", Rect::new(0, 0, 1_000, 2_000));
    window.package = "org.example.count".into();
    Scene::new([(0, window)].into_iter().chain(labels))
}

#[async_trait]
impl Device for Phone {
    fn id(&self) -> &str {
        "phone"
    }

    async fn look(&self) -> Result<Scene, DeviceError> {
        let mut log = self.log.lock().unwrap();
        log.looks += 1;
        let scene = screen(&(self.label)(Counts { actions: log.actions.len(), looks: log.looks }));
        Ok(if self.is_settled { scene } else { scene.unsettled() })
    }

    async fn act(&self, action: &Action, ticket: &Ticket) -> Result<Delivery, DeviceError> {
        let mut log = self.log.lock().unwrap();
        log.actions.push(action.clone());
        let last_key = log.keys_by_folder.last_mut().unwrap();
        assert!(std::mem::replace(last_key, ticket.key) < ticket.key);
        Ok(Delivery::Sent(Reply::new(0, "output\n")))
    }

    async fn open_receipts(&self, _: &str) -> Result<Receipts, DeviceError> {
        let mut log = self.log.lock().unwrap();
        log.keys_by_folder.push(0);
        log.has_receipts = true;
        Ok(Receipts::default())
    }

    async fn close_receipts(&self, _: &str) -> Result<(), DeviceError> {
        self.log.lock().unwrap().has_receipts = false;
        Ok(())
    }
}

pub(crate) fn runner() -> Runner {
    Runner::new(Arc::new(MemoryStore::default()))
}

pub(crate) fn plan_with(steps: impl Into<Vec<Step>>, edit: impl FnOnce(&mut Definition)) -> Plan {
    let mut definition = Definition::new("test", "Test");
    definition.steps = steps.into();
    edit(&mut definition);
    Workflow::new(definition).unwrap().into()
}

pub(crate) fn plan(steps: impl Into<Vec<Step>>) -> Plan {
    plan_with(steps, |_| {})
}

pub(crate) async fn run(phone: &dyn Device, steps: impl Into<Vec<Step>>) -> Run {
    runner().run(plan(steps), phone, [].into()).await.unwrap()
}

pub(crate) fn add(id: &str) -> Step {
    Step::tool(id, "tap", [("text", "Add")])
}

pub(crate) fn shows(text: &str) -> Condition {
    Condition::new("scene_contains_text").with("text", text)
}

pub(crate) fn path_of(run: &Run) -> Vec<&str> {
    run.step_results.iter().map(|result| result.step_id.as_str()).collect()
}

#[track_caller]
pub(crate) fn assert_completed(run: &Run) {
    assert_eq!(run.status, RunStatus::Completed, "{:?} {:?}", run.error, run.waiting);
}

#[track_caller]
pub(crate) fn assert_failed(run: &Run, words: &str) {
    let error = run.error.as_deref().unwrap_or_default();
    assert!(run.status == RunStatus::Failed && error.contains(words), "{}: {error}", run.status);
}
