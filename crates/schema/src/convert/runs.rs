//! From stored runs to a trace.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use tapline_model::{
    CallResult, Condition, Interrupt, Plan, Run, RunStatus, Skill, Step, StepKind, StepResult,
    ToolCall, Trace, Variables, Workflow, template,
};

use super::conditions::{all_of, is_about_the_phone, part_about_the_phone};
use super::parameters::{Parameters, Sources};
use super::texts::{self, Place};
use super::{calls, checks, goal, is_risky, points};

/// The trace of what these runs did, one after the other.
///
/// Branches, loops, skills and goals are flattened into the calls that they made. Those calls keep
/// the checks and policy of their steps, and waits and interrupts are kept too. A run's parameters
/// stay parameters, with the values that they had as defaults.
pub fn trace_of_runs<'a>(runs: impl IntoIterator<Item = (&'a Run, &'a Plan)>) -> Trace {
    let runs: Vec<_> = runs.into_iter().collect();
    let names = runs.iter().flat_map(|(_, plan)| {
        let saved = plan.workflow.own_steps().filter_map(|step| step.save_as.as_deref());
        saved.chain(plan.workflow.parameters.iter().map(|parameter| parameter.name.as_str()))
    });
    let mut tracer = Tracer { parameters: Parameters::avoiding(names), ..Tracer::default() };
    runs.iter().for_each(|(run, plan)| tracer.add_run(run, plan));

    let mut trace = tracer.trace;
    trace.parameters = tracer.parameters.into_declared();
    if let Some((_, plan)) = runs.first() {
        trace.catalog.0 = plan.workflow.catalog().clone();
    }
    trace.task = tracer.tasks.join("; ");
    if let [(run, plan)] = runs[..] {
        let is_one_goal = plan.workflow.steps.len() == 1 && !tracer.tasks.is_empty();
        if run.status == RunStatus::Completed {
            trace
                .expected_foreground_package
                .clone_from(&plan.workflow.expected_foreground_package);
        }
        trace.run_id.clone_from(&run.id);
        trace.title = (!is_one_goal).then(|| plan.workflow.title.clone());
        trace.skill_scope = plan.workflow.skill_scope.clone().unwrap_or_default();
    }
    trace
}

#[derive(Default)]
struct Tracer {
    trace: Trace,
    tasks: Vec<String>,
    parameters: Parameters,
    /// The names that the trace has given a meaning so far.
    named: HashSet<String>,
    /// The variables that the trace's next step can read, with their values.
    sources: Sources,
    /// The variables of the present run, at its present step.
    variables: Variables,
    /// Those of them that have the same value in the trace.
    shared: HashSet<String>,
}

impl Tracer {
    fn add_run(&mut self, run: &Run, plan: &Plan) {
        self.trace.origin = self.trace.origin.max(run.origin).max(plan.workflow.origin);
        self.variables = plan.workflow.defaults();
        self.variables.extend(run.variables.clone());
        self.shared.clear();
        self.add_parameters(&plan.workflow);
        plan.workflow.interrupts.iter().for_each(|interrupt| self.add_interrupt(interrupt));
        // A block's result follows those of its steps, and tells which item they were for.
        let mut items = HashMap::new();
        let mut visits = Vec::new();
        for result in run.step_results.iter().rev() {
            let Some(step) = plan.workflow.step(&result.step_id) else { continue };
            items.insert(&step.id, result.item);
            let mut around = plan.workflow.blocks_around(&step.id);
            around.push(step);
            let item_of = |outer: &'_ Step| items.get(&outer.id).copied().flatten();
            let way: Vec<_> = around.into_iter().map(|outer| (outer, item_of(outer))).collect();
            visits.push((way, step, result));
        }
        for (way, step, result) in visits.into_iter().rev().filter(|(.., it)| !it.skipped) {
            self.add_visit(&way, step, result, plan);
        }
    }

    fn add_parameters(&mut self, workflow: &Workflow) {
        for name in workflow.secret_names() {
            if self.named.insert(name.to_owned()) {
                self.parameters.declare_secret(name);
                self.sources.secrets.insert(name.to_owned());
            }
            self.shared.extend(self.sources.secrets.get(name).cloned());
        }
        // A run holds only the last value of a parameter that one of its steps overwrites.
        let saved: HashSet<_> = workflow.own_steps().filter_map(|it| it.save_as.as_ref()).collect();
        for parameter in
            workflow.parameters.iter().filter(|it| !it.secret && !saved.contains(&it.name))
        {
            let Some(value) = self.variables.get(&parameter.name).map(template::as_text) else {
                continue;
            };
            if !value.trim().is_empty() && self.named.insert(parameter.name.clone()) {
                let mut parameter = parameter.clone();
                parameter.default = Some(value.to_string());
                self.sources.values.insert(parameter.name.clone(), value.to_string());
                self.parameters.declare(parameter);
            }
            if self.sources.values.get(&parameter.name).is_some_and(|known| *known == value) {
                self.shared.insert(parameter.name.clone());
            }
        }
    }

    fn add_interrupt(&mut self, interrupt: &Interrupt) {
        let mut interrupt = interrupt.clone();
        texts::edit_params(&mut interrupt.when.params, &mut |place, text| {
            self.carried(text, place)
        });
        // What its own steps set means the same in the trace.
        let of_run = self.shared.clone();
        for step in &interrupt.steps {
            self.shared.extend(step.save_as.clone());
            self.shared.extend(step.for_each.as_ref().map(|each| each.item.clone()));
        }
        for step in &mut interrupt.steps {
            texts::edit(step, |place, text| self.carried(text, place));
        }
        self.shared = of_run;
        if !self.trace.interrupts.contains(&interrupt) {
            self.trace.interrupts.push(interrupt);
        }
    }

    /// `way` has the blocks around `step` and then `step`, each with the item that it was at.
    fn add_visit(
        &mut self,
        way: &[(&Step, Option<usize>)],
        step: &Step,
        result: &StepResult,
        plan: &Plan,
    ) {
        let mut shadowed = Vec::new();
        for (outer, index) in way {
            let Some((each, index)) = outer.for_each.as_ref().zip(*index) else { continue };
            let list = template::lookup(&self.variables, &each.list);
            let Some(item) = list.and_then(|list| list.get(index)).cloned() else { continue };
            let hidden = self.variables.insert(each.item.clone(), item);
            shadowed.push((&each.item, hidden, self.shared.remove(&each.item)));
        }
        let mut steps = self.of_visit(step, result, plan);
        self.inherit(&mut steps, step, result.success);
        for (block, _) in way.iter().rev().skip(1) {
            steps.iter_mut().filter(|it| is_risky(it)).for_each(|it| add_policy(it, block));
        }
        for (name, hidden, was_shared) in shadowed.into_iter().rev() {
            self.variables.extend(hidden.map(|value| (name.clone(), value)));
            self.shared.extend(was_shared.then(|| name.clone()));
        }

        self.note_saved(step, result, &mut steps);
        let origins = result.own_calls().map(|call| call.origin);
        self.trace.origin = origins.fold(self.trace.origin, Ord::max);
        self.trace.steps.extend(steps.into_iter().map(Into::into));
    }

    /// The steps that do what one visit to `step` did.
    fn of_visit(&mut self, step: &Step, result: &StepResult, plan: &Plan) -> Vec<Step> {
        match &step.kind {
            StepKind::Tool(_) => self.of_tool(step, result),
            StepKind::Wait(wait) if result.success && is_about_the_phone(&wait.condition) => {
                let mut waits = Step::new(&step.id, step.kind.clone());
                texts::edit_checks(&mut waits, |place, text| self.carried(text, place));
                vec![waits]
            }
            StepKind::Assert(assert) if result.success && is_about_the_phone(&assert.condition) => {
                let mut asserts = Step::assert(&step.id, assert.condition.clone(), "");
                asserts.timeout_ms = step.timeout_ms;
                texts::edit_checks(&mut asserts, |place, text| self.carried(text, place));
                vec![asserts]
            }
            StepKind::Script(_) => {
                let made = result.own_calls().filter(|call| succeeded(call));
                made.map(|made| self.of_call(made)).collect()
            }
            StepKind::Skill(_) => self.of_skill(step, result, plan),
            StepKind::Goal(_) => {
                self.tasks.extend(result.goal.as_ref().map(|report| report.task.clone()));
                goal::steps(step, result, &self.sources, &mut self.parameters)
            }
            _ => Vec::new(),
        }
    }

    /// Notes what `step` saved, and has the one of its `steps` that read the value save it too.
    fn note_saved(&mut self, step: &Step, result: &StepResult, steps: &mut [Step]) {
        let Some(name) = step.save_as.as_ref().filter(|it| !self.sources.secrets.contains(*it))
        else {
            return;
        };
        self.shared.remove(name);
        let value = result.value.as_ref().filter(|_| step.for_each.is_none());
        self.variables.extend(value.map(|value| (name.clone(), value.clone())));
        let reads = |it: &&mut Step| it.tool_call().is_some_and(ToolCall::is_reading);
        let source = match step.kind {
            StepKind::Tool(_) => steps.last_mut(),
            StepKind::Goal(_) => steps.iter_mut().rfind(reads).filter(|it| it.save_as.is_none()),
            _ => None,
        };
        if let Some(source) = source {
            self.save(source, name, value);
            self.shared.extend(step.for_each.is_none().then(|| name.clone()));
        }
    }

    fn save(&mut self, step: &mut Step, name: &str, value: Option<&Value>) {
        step.save_as = Some(name.to_owned());
        self.named.insert(name.to_owned());
        match value.and_then(Value::as_str) {
            Some(text) => self.sources.values.insert(name.to_owned(), text.to_owned()),
            None => self.sources.values.remove(name),
        };
    }

    fn of_tool(&mut self, step: &Step, result: &StepResult) -> Vec<Step> {
        let Some(made) = result.own_calls().filter(|call| succeeded(call)).last() else {
            return Vec::new();
        };
        let is_retargeted = made.target.as_ref().is_some_and(|target| !target.selector.is_empty());
        let mut replay = match step.tool_call() {
            Some(call) if !is_retargeted && call.values().all(|text| self.can_keep(&text)) => {
                Step::new(&step.id, step.kind.clone()).with(|kept| points::mark(kept, made))
            }
            _ => calls::replay(made, &self.sources, &mut self.parameters),
        };
        (replay.timeout_ms, replay.retry) = (step.timeout_ms, step.retry);
        vec![replay]
    }

    /// A step that makes a call again, and asks first if the call needed an approval.
    fn of_call(&mut self, made: &CallResult) -> Step {
        let mut replay = calls::replay(made, &self.sources, &mut self.parameters);
        replay.policy.requires_approval |= made.guarded && !made.call.irreversible;
        replay
    }

    fn of_skill(&mut self, step: &Step, result: &StepResult, plan: &Plan) -> Vec<Step> {
        let StepKind::Skill(call) = &step.kind else { return Vec::new() };
        let Some(skill) = plan.skills.get(&call.skill_id).and_then(Skill::workflow) else {
            return Vec::new();
        };
        let mut arguments = skill.defaults();
        arguments
            .extend(call.args.iter().map(|(name, text)| (name.clone(), self.filled(text).into())));
        // Inside the skill, a name means the skill's own variable.
        let outer_variables = std::mem::replace(&mut self.variables, arguments);
        let outer_shared = std::mem::take(&mut self.shared);

        let (mut steps, mut saved) = (Vec::new(), Vec::new());
        for made in result.own_calls().filter(|call| succeeded(call)) {
            let mut replay = [self.of_call(made)];
            if let Some(inner) = skill.step(&made.step_id).filter(|_| is_plain(skill)) {
                replay[0].policy = Default::default();
                self.inherit(&mut replay, inner, true);
                (replay[0].timeout_ms, replay[0].retry) = (inner.timeout_ms, inner.retry);
                if let Some(name) = &inner.save_as {
                    self.variables.extend(made.value.clone().map(|value| (name.clone(), value)));
                    if !outer_shared.contains(name) && !self.sources.secrets.contains(name) {
                        saved.push(name);
                        self.save(&mut replay[0], name, made.value.as_ref());
                    }
                }
            }
            steps.extend(replay);
        }
        (self.variables, self.shared) = (outer_variables, outer_shared);
        saved.into_iter().for_each(|name| drop(self.sources.values.remove(name)));
        steps
    }

    /// Gives the checks and policy of `source` to the `steps` that it came to.
    fn inherit(&mut self, steps: &mut [Step], source: &Step, succeeded: bool) {
        let mut carried = Step::call("", "");
        let [when, require] = [&source.when, &source.require]
            .map(|condition| condition.as_deref().and_then(part_about_the_phone));
        // On several steps, a `when` would be asked again on screens that it was not meant for.
        (carried.when, carried.require) = (when.filter(|_| steps.len() == 1), require);
        carried.expected_state =
            source.expected_state.clone().filter(|it| succeeded && !it.is_empty());
        texts::edit_checks(&mut carried, |place, text| self.carried(text, place));

        let is_alone = steps.len() == 1;
        for step in steps.iter_mut() {
            step.optional |= source.optional && is_alone;
            if is_alone || is_risky(step) {
                add_policy(step, source);
            }
        }
        if let Some(first) = steps.first_mut() {
            let both = |outer: Option<Box<Condition>>, inner: Option<Box<Condition>>| {
                all_of(outer.into_iter().chain(inner).map(|condition| *condition))
            };
            first.when = both(carried.when, first.when.take());
            first.require = both(carried.require, first.require.take());
            if first.description.is_empty() {
                first.description.clone_from(&source.description);
            }
        }
        if let (Some(last), Some(expected)) = (steps.last_mut(), carried.expected_state) {
            checks::expect(last, *expected);
            last.timeout_ms = last.timeout_ms.max(source.timeout_ms);
        }
    }

    /// Whether the run's template `text` means the same in the trace.
    fn can_keep(&self, text: &str) -> bool {
        // A parameter's default is text, so it has no fields to reach into.
        let reaches_into_text = |found: &template::Placeholder<'_>| {
            found.path != found.name() && self.sources.values.contains_key(found.name())
        };
        template::placeholders(text)
            .all(|it| self.shared.contains(it.name()) && !reaches_into_text(&it))
    }

    fn filled(&self, text: &str) -> String {
        template::fill_known(text, &self.variables).unwrap_or_else(|_| text.to_owned())
    }

    /// The trace's template for one of the run's.
    fn carried(&mut self, text: &str, place: Place) -> String {
        if self.can_keep(text) {
            return text.to_owned();
        }
        self.sources.template(&self.filled(text), place, &mut self.parameters)
    }
}

/// Whether each of a skill's calls is that of the step with its id, made with the skill's arguments.
pub(super) fn is_plain(skill: &Workflow) -> bool {
    skill.own_steps().all(|step| step.tool_call().is_some() && step.for_each.is_none())
}

fn add_policy(step: &mut Step, source: &Step) {
    step.policy.requires_approval |= source.policy.requires_approval;
    step.policy.workflow_class = step.policy.workflow_class.or(source.policy.workflow_class);
}

fn succeeded(call: &CallResult) -> bool {
    call.success && !call.skipped
}
