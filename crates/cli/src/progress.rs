//! One live line per step, on stderr.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tapline_host::model::{EventKind, Step, StepKind};
use tapline_host::runner::Notice;

use crate::output::{DIM, WARY, inline, styled, tell};
use crate::summary::{call_line, event_line, result_line};

const TICK: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Progress(Mutex<Live>);

#[derive(Default)]
struct Live {
    run_id: Option<String>,
    id_width: usize,
    /// At a terminal, the line of the step that is under way.
    spinner: Option<ProgressBar>,
}

impl Progress {
    fn live(&self) -> MutexGuard<'_, Live> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The run that this process has begun to drive, if any.
    pub(crate) fn run_id(&self) -> Option<String> {
        self.live().run_id.clone()
    }

    pub(crate) fn forget_run(&self) {
        self.live().run_id = None;
    }

    pub(crate) fn clear(&self) {
        self.live().clear();
    }

    pub(crate) fn show(&self, notice: Notice<'_>) {
        let mut live = self.live();
        match notice {
            Notice::Began { run, plan, .. } => {
                live.id_width = crate::summary::id_width(
                    plan.workflow.own_steps().map(|step| step.id.as_str()),
                );
                if live.run_id.replace(run.id.clone()).as_ref() != Some(&run.id) {
                    let title =
                        format!("run {}: {} on {}", run.id, plan.workflow.title, run.device);
                    tell(styled(DIM, inline(&title)));
                }
            }
            Notice::StepBegan { step, .. } if io::stderr().is_terminal() => live.spin(step),
            Notice::StepFinished { result, .. } => {
                live.clear();
                tell(result_line(result, live.id_width));
            }
            Notice::CallFinished { call, .. } => {
                tell_above(live.spinner.as_ref(), &call_line(call))
            }
            // The question itself is printed in full when the run returns.
            Notice::Event { event, .. }
                if !matches!(
                    event.kind,
                    EventKind::Asked | EventKind::Retried | EventKind::Stopped
                ) =>
            {
                tell_above(live.spinner.as_ref(), &event_line(event));
            }
            _ => {}
        }
    }
}

impl Live {
    fn spin(&mut self, step: &Step) {
        let what = match &step.kind {
            StepKind::Tool(call) => call.to_string(),
            StepKind::Goal(goal) => goal.goal.clone(),
            other => other.name().to_owned(),
        };
        let spinner = self.spinner.get_or_insert_with(ProgressBar::new_spinner);
        if let Ok(style) = ProgressStyle::with_template("{spinner} {wide_msg}") {
            spinner.set_style(style);
        }
        spinner.set_message(inline(&format!("{:width$}  {what}", step.id, width = self.id_width)));
        spinner.enable_steady_tick(TICK);
    }

    fn clear(&mut self) {
        self.spinner.take().inspect(ProgressBar::finish_and_clear);
    }
}

/// A bar for so many rows or tests, if stderr is a terminal.
pub(crate) fn new_bar(length: usize) -> Option<ProgressBar> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} {wide_msg}").ok()?;
    let bar = ProgressBar::new(length as u64).with_style(style);
    bar.enable_steady_tick(TICK);
    Some(bar)
}

/// Prints `line` so that it stays when the `bar` is drawn again.
pub(crate) fn tell_above(bar: Option<&ProgressBar>, line: &str) {
    match bar {
        Some(bar) => bar.suspend(|| tell(line)),
        None => tell(line),
    }
}

/// The line for a phone that is lost or back. Of what happens inside a run, only that explains why
/// a batch or a suite stands still.
pub(crate) fn outage_line(notice: Notice<'_>) -> Option<String> {
    let Notice::Event { run, event, .. } = notice else { return None };
    matches!(event.kind, EventKind::PhoneLost | EventKind::PhoneBack).then(|| {
        let line = inline(&format!("{}: {}", run.device, event.detail));
        format!("{} {line}", styled(WARY, "!"))
    })
}
