//! A batch's progress on stderr: a bar at a terminal, and a line for each row anywhere else.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};
use tapline_host::batch::{Cause, Counts, Hold, Notice, RowStatus};
use tapline_host::runner;

use crate::output::{BAD, DIM, GOOD, WARY, inline, styled};
use crate::progress::{new_bar, outage_line, tell_above};

pub(super) struct Meter {
    has_rows: bool,
    live: Mutex<Live>,
}

struct Live {
    bar: Option<ProgressBar>,
    since: Instant,
    /// How many rows were left then.
    left: usize,
    /// How many rows `--limit` leaves out.
    past_limit: usize,
}

impl Meter {
    pub(super) fn new(has_rows: bool) -> Self {
        Self {
            has_rows,
            live: Mutex::new(Live { bar: None, since: Instant::now(), left: 0, past_limit: 0 }),
        }
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn start(&self, counts: Counts, past_limit: usize) {
        let bar = new_bar(counts.total - past_limit);
        let mut live = self.live();
        *live = Live { bar, since: Instant::now(), left: counts.left(), past_limit };
        live.advance(counts);
    }

    pub(super) fn stop(&self) {
        self.live().bar.take().inspect(ProgressBar::finish_and_clear);
    }

    pub(super) fn show(&self, notice: Notice<'_>) {
        let live = self.live();
        match notice {
            Notice::RowEnded { outcome, counts, .. } => {
                live.advance(counts);
                let is_completed = outcome.status == RowStatus::Completed;
                if is_completed && live.bar.is_some() {
                    return;
                }
                let device = outcome.device.as_deref().unwrap_or_default();
                let who =
                    if self.has_rows { subject(Some(outcome.row), device) } else { inline(device) };
                let run = outcome.run_id.as_ref().map(|id| format!("run {id}; "));
                let ended = counts.total - counts.left();
                let (run, estimate) = (run.unwrap_or_default(), live.estimate(counts));
                live.tell(&format!(
                    "{} {who}: {} {}",
                    if is_completed { styled(GOOD, "✓") } else { styled(BAD, "✗") },
                    inline(&outcome.error.clone().unwrap_or_else(|| outcome.status.to_string())),
                    styled(DIM, format!("({run}{ended}/{}{estimate})", counts.total)),
                ));
            }
            Notice::Held { hold, .. } => live.tell(&hold_line(hold, self.has_rows)),
            _ => {}
        }
    }

    pub(super) fn show_run(&self, notice: runner::Notice<'_>) {
        if let Some(line) = outage_line(notice) {
            self.live().tell(&line);
        }
    }
}

impl Live {
    fn advance(&self, counts: Counts) {
        if let Some(bar) = &self.bar {
            bar.set_position((counts.total - counts.left()) as u64);
            // A row that is under way is no news.
            let mut ended = counts;
            (ended.pending, ended.unfinished) = (0, 0);
            bar.set_message(format!("{}{}", tally(ended), self.estimate(counts)));
        }
    }

    /// By the pace of this process alone, whatever was done before it.
    fn estimate(&self, counts: Counts) -> String {
        let done = self.left.saturating_sub(counts.left());
        let to_run = counts.left().saturating_sub(self.past_limit);
        let seconds = self.since.elapsed().as_secs_f64() * to_run as f64 / done as f64;
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| time.as_secs() > 0);
        time.map(|time| format!(", about {} left", HumanDuration(time))).unwrap_or_default()
    }

    fn tell(&self, line: &str) {
        tell_above(self.bar.as_ref(), line);
    }
}

/// `497 completed, 3 failed`.
pub(super) fn tally(counts: Counts) -> String {
    let others = [
        (counts.failed, RowStatus::Failed),
        (counts.cancelled, RowStatus::Cancelled),
        (counts.waiting, RowStatus::Waiting),
        (counts.unfinished, RowStatus::Unfinished),
        (counts.pending, RowStatus::Pending),
    ];
    let others = others.into_iter().filter(|(number, _)| *number > 0);
    let others: String = others.map(|(number, status)| format!(", {number} {status}")).collect();
    format!("{} completed{others}", counts.completed)
}

pub(super) fn subject(row: Option<u32>, device: &str) -> String {
    match row {
        Some(row) => format!("row {row} on {}", inline(device)),
        None if device.is_empty() => "no phone".to_owned(),
        None => inline(device),
    }
}

pub(super) fn hold_line(hold: &Hold, has_rows: bool) -> String {
    let run = hold.run.as_ref();
    let reason = match &hold.cause {
        Cause::Error(error) => error.to_string(),
        Cause::SetupFailed => {
            format!("the setup failed: {}", run.and_then(|run| run.error.as_deref()).unwrap_or("?"))
        }
        Cause::RowsFailed { step_id, rows, .. } => format!(
            "it takes no more rows, because {rows} in a row failed at step `{step_id}`; \
             --max-failures changes that"
        ),
        Cause::NotGiven => "it was begun there, and only that phone can finish it".to_owned(),
        _ if hold.row.is_none() => "the setup waits for a person".to_owned(),
        _ => "it waits for a person".to_owned(),
    };
    let run = run.map(|run| styled(DIM, format!(" (run {})", run.id))).unwrap_or_default();
    let who = subject(hold.row.filter(|_| has_rows), &hold.device);
    format!("{} {who}: {}{run}", styled(WARY, "!"), inline(&reason))
}
