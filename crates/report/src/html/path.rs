//! The way that a run took through its workflow.

use std::collections::BTreeMap;

use crate::RunRecord;
use crate::record::Verdict;

/// One of the workflow's steps, visited or not.
pub(super) struct Stop<'a> {
    pub(super) id: &'a str,
    pub(super) visits: usize,
    /// The worst of its visits, with that visit's sequence number.
    pub(super) worst: Option<(Verdict, usize)>,
    /// Whether an unfinished run stands here.
    is_current: bool,
    /// Where the run went from here other than to the next line, and how often.
    pub(super) jumps: BTreeMap<&'a str, usize>,
}

impl Stop<'_> {
    pub(super) fn state(&self) -> &'static str {
        match self.worst {
            _ if self.is_current => "current",
            Some((verdict, _)) => verdict.name(),
            None => "unvisited",
        }
    }
}

pub(super) fn of(record: &RunRecord) -> Vec<Stop<'_>> {
    let (run, workflow) = (&record.run, &record.plan.workflow);
    let current = run.current_step_id.as_deref().filter(|_| !run.status.has_ended());
    let mut stops: Vec<_> = (workflow.steps.iter())
        .map(|step| Stop {
            id: &step.id,
            visits: 0,
            worst: None,
            is_current: current == Some(&step.id),
            jumps: BTreeMap::new(),
        })
        .collect();
    for (index, result) in run.step_results.iter().enumerate() {
        let Some(position) = workflow.position(&result.step_id) else { continue };
        let stop = &mut stops[position];
        stop.visits += 1;
        let visit = (record.verdict(result), result.sequence);
        stop.worst = Some(stop.worst.map_or(visit, |worst| worst.min(visit)));

        let next = run.step_results.get(index + 1).map(|next| next.step_id.as_str()).or(current);
        let is_next_item = |id: &str| id == result.step_id && result.item.is_some();
        let is_jump = |id: &&str| workflow.position(id) != Some(position + 1) && !is_next_item(id);
        if let Some(next) = next.filter(is_jump) {
            *stop.jumps.entry(next).or_default() += 1;
        }
    }
    stops
}
