//! A suite's progress on stderr: a line for each test, and at a terminal a bar below them.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use tapline_host::suite::{Counts, Notice, Outcome, Suite, TestStatus};
use tapline_host::{HostError, runner};

use crate::output::{BAD, DIM, GOOD, WARY, count, inline, styled, tell};
use crate::progress::{new_bar, outage_line, tell_above};

#[derive(Default)]
pub(super) struct Meter(Mutex<Live>);

#[derive(Default)]
struct Live {
    bar: Option<ProgressBar>,
    since: Option<Instant>,
    /// The test that each phone is at.
    running: BTreeMap<String, String>,
}

impl Meter {
    fn live(&self) -> MutexGuard<'_, Live> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn start(&self, suite: &Suite) {
        let counts = suite.counts();
        let phones = suite.phones().collect::<Vec<_>>().join(", ");
        let mut title =
            format!("suite {}: {} on {phones}", suite.id(), count(counts.total, "test"));
        if counts.unfinished < counts.total {
            title += &format!(", {} left", counts.unfinished);
        }
        tell(styled(DIM, inline(&title)));
        for (device, error) in suite.dropped_phones() {
            tell(dropped_line(device, error));
        }

        let mut live = self.live();
        live.since = Some(Instant::now());
        live.bar = new_bar(counts.total);
        live.bar.iter().for_each(|bar| bar.set_position(ended(counts) as u64));
    }

    /// Clears the bar, and tells how long the tests took.
    pub(super) fn stop(&self) -> Duration {
        let mut live = self.live();
        live.bar.take().inspect(ProgressBar::finish_and_clear);
        live.since.map(|since| since.elapsed()).unwrap_or_default()
    }

    pub(super) fn show(&self, notice: Notice<'_>) {
        let mut live = self.live();
        match notice {
            Notice::TestBegan { name, device, .. } => {
                live.running.insert(device.to_owned(), name.to_owned());
            }
            Notice::Retrying { outcome, .. } => {
                let why = outcome.error.as_deref().unwrap_or_default();
                let line = inline(&format!("{} failed, and is run again: {why}", outcome.name));
                live.tell(&format!("{} {line}", styled(WARY, "!")));
            }
            Notice::TestEnded { outcome, counts, .. } => {
                live.running.retain(|_, name| *name != outcome.name);
                live.bar.iter().for_each(|bar| bar.set_position(ended(counts) as u64));
                live.tell(&test_line(outcome, counts));
            }
            Notice::PhoneDropped { device, error, .. } => {
                live.running.remove(device);
                live.tell(&dropped_line(device, error));
            }
            _ => {}
        }
        if let Some(bar) = &live.bar {
            let names: Vec<_> = live.running.values().map(|name| inline(name)).collect();
            bar.set_message(names.join(", "));
        }
    }

    pub(super) fn show_run(&self, notice: runner::Notice<'_>) {
        if let Some(line) = outage_line(notice) {
            self.live().tell(&line);
        }
    }
}

impl Live {
    fn tell(&self, line: &str) {
        tell_above(self.bar.as_ref(), line);
    }
}

fn ended(counts: Counts) -> usize {
    counts.total - counts.unfinished
}

pub(super) fn mark(status: TestStatus) -> String {
    match status {
        TestStatus::Passed => styled(GOOD, "✓"),
        TestStatus::Flaky => styled(WARY, "~"),
        TestStatus::Failed => styled(BAD, "✗"),
        _ => styled(DIM, "-"),
    }
}

fn test_line(outcome: &Outcome, counts: Counts) -> String {
    let why = outcome.error.as_deref().unwrap_or_default();
    let remark = match outcome.status {
        TestStatus::Passed => String::new(),
        TestStatus::Flaky => format!(": flaky, passed on attempt {}", outcome.run_ids.len()),
        TestStatus::Skipped => format!(": skipped, since {why}"),
        _ => format!(": {why}"),
    };
    let mut facts = format!("{}/{}", ended(counts), counts.total);
    if let Some(device) = &outcome.device {
        facts = format!("{:.1} s on {}; {facts}", outcome.seconds, inline(device));
    }
    let text = inline(&format!("{}{remark}", outcome.name));
    format!("{} {text} {}", mark(outcome.status), styled(DIM, format!("({facts})")))
}

pub(super) fn dropped_line(device: &str, error: &HostError) -> String {
    format!("{} {}", styled(WARY, "!"), inline(&format!("{device} takes no more tests: {error}")))
}
