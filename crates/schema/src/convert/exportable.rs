//! Refusing to export a run that its export would not do justice to.

use std::collections::HashSet;

use tapline_model::{Condition, Plan, Run, Step, StepKind, StepResult, Workflow, template};

use super::conditions::{has_kind, is_about_the_phone};
use super::parameters::{Parameters, Sources};
use super::runs::is_plain;
use super::{ConvertError, calls, goal, notes};

/// An export is a straight line of calls with the run's parameters. If a check that the run passed
/// cannot stand in it, other values for those parameters would be acted on unchecked.
#[doc(hidden)]
pub fn check_exportable(run: &Run, plan: &Plan) -> Result<(), ConvertError> {
    let fixed = fixed_variables(&plan.workflow);
    for result in run.step_results.iter().filter(|result| !result.skipped) {
        let Some(step) = plan.workflow.step(&result.step_id) else { continue };
        if loses_a_check(step, plan, &fixed) {
            return Err(ConvertError::LosesCheck(step.id.clone()));
        }
        check_notes(step, result, plan)?;
    }
    Ok(())
}

/// Nor can it hold a value that only a model's notes account for.
fn check_notes(step: &Step, result: &StepResult, plan: &Plan) -> Result<(), ConvertError> {
    let Some(report) = &result.goal else { return Ok(()) };
    let as_text = |(name, value): (&String, _)| (name.clone(), template::as_text(value).into());
    let sources = Sources {
        values: report.inputs.iter().map(as_text).collect(),
        secrets: plan.workflow.secret_names().into_iter().map(str::to_owned).collect(),
    };
    let result = calls::bound(result, plan.workflow.catalog());
    let steps = goal::steps(step, &result, &sources, &mut Parameters::default());
    notes::check_none_entered(&steps, &result, &report.task)
}

/// The variables that an export replaces by the values that they had, since no call of its own
/// gives them anew.
fn fixed_variables(workflow: &Workflow) -> HashSet<&str> {
    let mut names = HashSet::new();
    for step in workflow.own_steps() {
        let is_one_call = step.tool_call().is_some() && step.for_each.is_none();
        names.extend(step.save_as.as_deref().filter(|_| !is_one_call));
        names.extend(step.for_each.as_ref().map(|each| each.item.as_str()));
    }
    names
}

fn loses_a_check(step: &Step, plan: &Plan, fixed: &HashSet<&str>) -> bool {
    let is_lost = |check: &Condition| is_lost_with(check, |name| fixed.contains(name));
    if step.require.as_deref().is_some_and(is_lost) {
        return true;
    }
    match &step.kind {
        StepKind::Assert(assert) => {
            !is_about_the_phone(&assert.condition) || is_lost(&assert.condition)
        }
        StepKind::Block(_) => step.require.is_some(),
        StepKind::Skill(_) => match plan.skills_called_by([step])[..] {
            // All of a skill's variables are fixed.
            [only] if is_plain(only) => {
                let mut checks = only.own_steps().filter_map(|inner| inner.require.as_deref());
                checks.any(|check| is_lost_with(check, |_| true))
            }
            ref skills => skills.iter().flat_map(|skill| skill.own_steps()).any(has_check),
        },
        _ => false,
    }
}

/// Whether an export would drop `check`, or keep a comparison of a value that can no longer change.
fn is_lost_with(check: &Condition, is_fixed: impl Fn(&str) -> bool) -> bool {
    let mut reads = check.texts().into_iter().flat_map(template::placeholders);
    has_kind(check, &[Condition::SCRIPT, "world_variable_equals"])
        || has_kind(check, &["compare"]) && reads.any(|read| is_fixed(read.name()))
}

fn has_check(step: &Step) -> bool {
    step.require.is_some() || matches!(step.kind, StepKind::Assert(_))
}
