//! A planner that follows a script, in place of a model.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tapline_model::{Step, Suspended, Task, TaskOutcome, TaskRunner, ToolExecutor, Usage};
use tapline_runner::Runner;

/// Makes the call of its script that comes next after the task's history, as a model would.
#[derive(Clone)]
pub(crate) struct Planner {
    script: Vec<Step>,
    /// Each task that it was given, and all that it was shown.
    seen: Arc<Mutex<(Vec<Task>, String)>>,
}

impl Planner {
    const ID: &str = "planned";
    /// In a script, the moment at which the model cannot be asked.
    pub(crate) const OUTAGE: (&str, &[(&str, &str)]) = ("outage", &[]);

    pub(crate) fn new(script: &[(&str, &[(&str, &str)])]) -> Self {
        let steps = script.iter().map(|(tool, args)| Step::tool(Self::ID, *tool, args.to_vec()));
        Self { script: steps.collect(), seen: Arc::default() }
    }

    pub(crate) fn on(&self, runner: Runner) -> Runner {
        let planner = Arc::new(self.clone());
        runner.task_runner(move |_| planner.clone())
    }

    pub(crate) fn tasks(&self) -> Vec<Task> {
        self.seen.lock().unwrap().0.clone()
    }

    pub(crate) fn all_it_saw(&self) -> String {
        format!("{:?}", self.seen.lock().unwrap())
    }
}

#[async_trait]
impl TaskRunner for Planner {
    async fn run(
        &self,
        task: &Task,
        executor: &mut dyn ToolExecutor,
    ) -> Result<TaskOutcome, Suspended> {
        self.seen.lock().unwrap().0.push(task.clone());
        let made = task.history.iter().filter(|call| call.step_id == Self::ID).count();
        for step in &self.script[made..] {
            if step.tool_call().is_some_and(|call| call.tool == Self::OUTAGE.0) {
                return Ok(TaskOutcome::unavailable(&task.id, "the model is away"));
            }
            let screen = executor.look().await?.map(|scene| scene.labels());
            executor.record_usage(Usage::one_call(10, 1));
            let result = executor.execute(step, &[].into()).await?;
            self.seen.lock().unwrap().1 += &format!("{screen:?} {result:?}");
        }
        Ok(TaskOutcome::completed(&task.id, "done"))
    }
}
