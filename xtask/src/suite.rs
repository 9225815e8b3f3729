//! Named checks, run side by side, with one line for each and a count at the end.

use std::fmt::Debug;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

type Check<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

#[derive(Default)]
pub(crate) struct Suite<'a> {
    cases: Vec<(String, Check<'a>)>,
    unchecked: Vec<String>,
}

impl<'a> Suite<'a> {
    pub(crate) fn add(
        &mut self,
        name: impl Into<String>,
        check: impl FnOnce() -> Result<()> + Send + 'a,
    ) {
        self.cases.push((name.into(), Box::new(check)));
    }

    /// Notes an input that no case looks at.
    pub(crate) fn leave_unchecked(&mut self, what: String) {
        self.unchecked.push(what);
    }

    /// Keeps the cases whose names hold `part`.
    pub(crate) fn only(mut self, part: Option<&str>) -> Self {
        self.cases.retain(|(name, _)| part.is_none_or(|part| name.contains(part)));
        self
    }

    /// Succeeds if there was a case and none failed.
    pub(crate) fn run(self, at_once: usize) -> ExitCode {
        let (total, queue) = (self.cases.len(), Mutex::new(self.cases.into_iter()));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || std::iter::from_fn(next).map(run_case).filter(|passed| *passed).count();
        let passed: usize = thread::scope(|scope| {
            let workers: Vec<_> = (0..at_once).map(|_| scope.spawn(work)).collect();
            workers.into_iter().filter_map(|worker| worker.join().ok()).sum()
        });
        self.unchecked.iter().for_each(|what| println!("?     not checked: {what}"));
        println!("{passed} passed, {} failed", total - passed);
        if passed == total && total > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn run_case((name, check): (String, Check<'_>)) -> bool {
    let began = Instant::now();
    let outcome = check();
    match &outcome {
        Ok(()) => println!("ok    {name} ({:.1} s)", began.elapsed().as_secs_f32()),
        Err(error) => println!("FAIL  {name}\n{}", indented(&format!("{error:#}"))),
    }
    outcome.is_ok()
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("        {line}")).collect::<Vec<_>>().join("\n")
}

/// How many cases to run at once. They spend much of their time waiting.
pub(crate) fn workers() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(4) * 3
}

#[track_caller]
pub(crate) fn same<A: PartialEq<B> + Debug, B: Debug>(found: A, expected: B) -> Result<()> {
    let place = std::panic::Location::caller();
    ensure!(found == expected, "{place}: expected {expected:?}, found {found:?}");
    Ok(())
}

/// Waits up to a minute for `what` to come true.
pub(crate) fn eventually(what: &str, is_so: impl FnMut() -> Result<bool>) -> Result<()> {
    eventually_within(60, what, is_so)
}

pub(crate) fn eventually_within(
    seconds: u64,
    what: &str,
    is_so: impl FnMut() -> Result<bool>,
) -> Result<()> {
    poll(Duration::from_secs(seconds), Duration::from_millis(50), what, is_so)
}

/// Asks `is_so` again after each `pause`, until it says yes or `patience` has run out.
pub(crate) fn poll(
    patience: Duration,
    pause: Duration,
    what: &str,
    mut is_so: impl FnMut() -> Result<bool>,
) -> Result<()> {
    let began = Instant::now();
    while !is_so()? {
        ensure!(began.elapsed() < patience, "waited {patience:?} in vain: {what}");
        thread::sleep(pause);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_fails_if_one_case_does_or_none_is_left() {
        let outcome = |only| {
            let mut suite = Suite::default();
            suite.add("right", || same(1, 1));
            suite.add("wrong", || same(1, 2));
            suite.only(only).run(2)
        };
        assert_eq!(outcome(Some("right")), ExitCode::SUCCESS);
        assert_eq!(outcome(None), ExitCode::FAILURE);
        assert_eq!(outcome(Some("neither")), ExitCode::FAILURE);
    }
}
