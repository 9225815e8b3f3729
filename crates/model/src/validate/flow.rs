//! Warnings that follow from the paths a run can take.

use std::collections::{HashMap, HashSet};

use crate::{Definition, JsonPath, Problem, StepKind};

/// These are only warnings, so the search for unset variables stops rather than grow quadratic.
const EDGES_FOLLOWED_PER_STEP: usize = 200;

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    /// Whether `from` has stored its `save_as` on this way.
    saved: bool,
}

fn edges(definition: &Definition) -> Vec<Edge> {
    let positions: HashMap<_, _> =
        definition.steps.iter().map(|step| step.id.as_str()).zip(0..).collect();
    let mut edges = Vec::new();
    for (from, step) in definition.steps.iter().enumerate() {
        let named = |id: &String| positions.get(id.as_str()).copied();
        let following = Some(from + 1).filter(|next| *next < definition.steps.len());
        let next = step.next_step_id.as_ref().map_or(following, named);
        let on_success = match &step.kind {
            StepKind::Branch(branch) => [named(&branch.on_true), named(&branch.on_false)],
            StepKind::End(_) => [None, None],
            _ => [next, None],
        };
        let may_pass_by = step.when.is_some() || step.optional && step.on_failure.is_none();
        let otherwise = [next.filter(|_| may_pass_by), step.on_failure.as_ref().and_then(named)];
        for (targets, saved) in [(on_success, true), (otherwise, false)] {
            edges.extend(targets.into_iter().flatten().map(|to| Edge { from, to, saved }));
        }
    }
    edges
}

/// For each step, whether a run at position `start` can come to it.
pub(crate) fn reachable(definition: &Definition, start: Option<usize>) -> Vec<bool> {
    let edges = edges(definition);
    let mut reached = vec![false; definition.steps.len()];
    let mut open: Vec<_> = start.into_iter().collect();
    while let Some(position) = open.pop() {
        if !std::mem::replace(&mut reached[position], true) {
            let onward = &edges[edges.partition_point(|edge| edge.from < position)..];
            open.extend(onward.iter().take_while(|edge| edge.from == position).map(|edge| edge.to));
        }
    }
    reached
}

pub(crate) fn flow(definition: &Definition) -> Vec<Problem> {
    let steps = &definition.steps;
    let is_entry =
        |step: &crate::Step| definition.entry_step_id.as_ref().is_none_or(|id| *id == step.id);
    let Some(entry) = steps.iter().position(is_entry) else { return Vec::new() };
    let reached = reachable(definition, Some(entry));
    let at = |position| JsonPath::root().key("steps").index(position);

    // Of a stretch of unreachable steps, the first says it all.
    let starts_stretch =
        |position: &usize| !reached[*position] && (*position == 0 || reached[position - 1]);
    let mut problems: Vec<_> = (0..steps.len())
        .filter(starts_stretch)
        .map(|position| {
            Problem::warning(at(position).key("id"), "no path leads to this step")
                .in_step(&steps[position].id)
        })
        .collect();

    let mut search = Search::new(definition, entry, &reached);
    let mut doubtful: HashSet<_> =
        steps.iter().filter_map(|step| step.save_as.as_deref()).collect();
    for parameter in &definition.parameters {
        doubtful.remove(parameter.name.as_str());
    }
    for (position, step) in steps.iter().enumerate().filter(|(position, _)| reached[*position]) {
        for (keys, name) in step.reads() {
            if doubtful.contains(name) && search.may_be_unset(name, position) {
                doubtful.remove(name);
                let path = keys.iter().fold(at(position), |path, key| path.key(key));
                let message = format!("`{name}` may be read before it is set");
                problems.push(Problem::warning(path, message).in_step(&step.id));
            }
        }
    }
    problems
}

/// Walks back from a step that reads a variable, looking for a way to the entry past no setter.
struct Search<'a> {
    definition: &'a Definition,
    entry: usize,
    arrivals: Vec<Vec<Edge>>,
    visited: HashSet<(&'a str, usize)>,
    budget: usize,
}

impl<'a> Search<'a> {
    fn new(definition: &'a Definition, entry: usize, reached: &[bool]) -> Self {
        let mut arrivals = vec![Vec::new(); reached.len()];
        for edge in edges(definition).into_iter().filter(|edge| reached[edge.from]) {
            arrivals[edge.to].push(edge);
        }
        let budget = (reached.len() * EDGES_FOLLOWED_PER_STEP).min(1_000_000);
        Self { definition, entry, arrivals, visited: HashSet::new(), budget }
    }

    fn may_be_unset(&mut self, name: &'a str, reader: usize) -> bool {
        let mut open = vec![reader];
        while let Some(position) = open.pop().filter(|_| self.budget > 0) {
            if position == self.entry {
                return true;
            } else if self.visited.insert((name, position)) {
                let sets = |edge: &&Edge| {
                    edge.saved && self.definition.steps[edge.from].save_as.as_deref() == Some(name)
                };
                open.extend(
                    self.arrivals[position].iter().filter(|edge| !sets(edge)).map(|edge| edge.from),
                );
                self.budget = self.budget.saturating_sub(self.arrivals[position].len());
            }
        }
        false
    }
}
