//! The campaign's figures.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;

use super::fault::{Fault, When};
use super::finding::Finding;

/// What one kind of fault did.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Row {
    /// How often it struck, by [`When`].
    strikes: [usize; 4],
    in_flight: usize,
    pub(super) doubts: usize,
    pub(super) retries: usize,
}

impl Row {
    pub(super) fn add_strike(&mut self, when: When, is_in_flight: bool) {
        self.strikes[when as usize] += 1;
        self.in_flight += usize::from(is_in_flight);
    }

    fn add(&mut self, other: &Self) {
        self.strikes.iter_mut().zip(other.strikes).for_each(|(sum, count)| *sum += count);
        self.in_flight += other.in_flight;
        self.doubts += other.doubts;
        self.retries += other.retries;
    }

    fn faults(&self) -> usize {
        self.strikes.iter().sum()
    }
}

#[derive(Debug, Default)]
pub(super) struct Counts {
    rows: BTreeMap<Fault, Row>,
    /// The deeds that were done exactly once.
    pub(super) deeds: usize,
    /// The errands whose last receipts were left, because a fault struck as they were removed.
    pub(super) untidy: usize,
}

impl Counts {
    pub(super) fn of(&mut self, fault: Fault) -> &mut Row {
        self.rows.entry(fault).or_default()
    }

    fn total(&self) -> Row {
        let mut total = Row::default();
        self.rows.values().for_each(|row| total.add(row));
        total
    }
}

#[derive(Default)]
pub(super) struct Tally {
    counts: Counts,
    passed: usize,
    /// Each failure's finding, if it is one of the kinds that have a name.
    failures: Vec<Option<Finding>>,
}

impl Tally {
    /// Adds a trial or a drill, and prints its story if it failed.
    pub(super) fn add(&mut self, name: &str, counts: &Counts, outcome: Result<()>) {
        counts.rows.iter().for_each(|(fault, row)| self.counts.of(*fault).add(row));
        self.counts.deeds += counts.deeds;
        self.counts.untidy += counts.untidy;
        match outcome {
            Ok(()) => self.passed += 1,
            Err(error) => {
                let causes: Vec<_> = error.chain().map(ToString::to_string).collect();
                eprintln!("FAILED {name}: {}\n", causes.join("\n=> "));
                self.failures.push(error.downcast_ref().copied());
            }
        }
    }

    pub(super) fn faults(&self) -> usize {
        self.counts.total().faults()
    }

    pub(super) fn failed(&self) -> usize {
        self.failures.len()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = [
            "faults",
            "accepted",
            "claimed",
            "acted",
            "random",
            "in flight",
            "in doubt",
            "retried",
        ];
        writeln!(f, "{:24}{}", "fault", headings.map(|it| format!("{it:>10}")).concat())?;
        let rows = self.counts.rows.iter().map(|(fault, row)| (fault.to_string(), *row));
        for (name, row) in rows.chain([("all".to_owned(), self.counts.total())]) {
            let Row { strikes: [accepted, claimed, acted, random], in_flight, doubts, retries } =
                row;
            let cells =
                [row.faults(), accepted, claimed, acted, random, in_flight, doubts, retries];
            writeln!(f, "{name:24}{}", cells.map(|it| format!("{it:>10}")).concat())?;
        }
        writeln!(f)?;
        for finding in Finding::ALL {
            let count = self.failures.iter().filter(|it| **it == Some(finding)).count();
            writeln!(f, "{finding:24}{count:>10}")?;
        }
        writeln!(f, "{:24}{:>10}", "clean-up cut short", self.counts.untidy)?;
        writeln!(f, "{:24}{:>10}", "effects, each once", self.counts.deeds)?;
        write!(f, "\n{} passed, {} failed", self.passed, self.failed())
    }
}
