//! What a run's results come to.

use std::collections::HashMap;

use crate::StepResult;

/// How often a run has come to each step, and how its latest visit there went. To go on with a
/// run, this is all that is needed of its results.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    results: usize,
    steps: HashMap<String, Visits>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Visits {
    arrivals: u32,
    succeeded: bool,
}

impl Tally {
    /// Counts the run's next result, given its fields of the same names.
    pub fn add(&mut self, step_id: &str, success: bool, item: Option<usize>) {
        let visits = self.steps.entry(step_id.to_owned()).or_default();
        visits.arrivals += u32::from(item.unwrap_or_default() == 0);
        visits.succeeded = success;
        self.results += 1;
    }

    /// How many results it has counted.
    pub fn results(&self) -> usize {
        self.results
    }

    /// How often the run has come to this step. A whole `for_each` loop counts as once.
    pub fn arrivals(&self, step_id: &str) -> u32 {
        self.steps.get(step_id).map_or(0, |visits| visits.arrivals)
    }

    /// Whether this step's latest result succeeded, if it has one.
    pub fn succeeded(&self, step_id: &str) -> Option<bool> {
        self.steps.get(step_id).map(|visits| visits.succeeded)
    }
}

impl<'a> FromIterator<&'a StepResult> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a StepResult>>(results: I) -> Self {
        let mut tally = Self::default();
        results.into_iter().for_each(|it| tally.add(&it.step_id, it.success, it.item));
        tally
    }
}
