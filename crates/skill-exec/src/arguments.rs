//! Whether arguments fit a skill.

use std::collections::BTreeSet;

use tapline_model::{Args, Parameter, Skill, Variables, Workflow};

use crate::SkillError;

/// Checks that `skill` can be invoked with arguments of these names. Every missing and unknown
/// one is listed at once.
pub fn check_arguments(skill: &Skill, args: &Args) -> Result<(), SkillError> {
    template_for(skill, &args.keys().collect()).map(drop)
}

/// The skill's steps and the variables that they start with, once `args` and every call that they
/// alone decide have been checked.
#[doc(hidden)]
pub fn bind<'a>(
    skill: &'a Skill,
    args: &Variables,
) -> Result<(&'a Workflow, Variables), SkillError> {
    let workflow = template_for(skill, &args.keys().collect())?;
    workflow
        .check_variables(args)
        .map_err(|problems| SkillError::Invalid { skill_id: skill.id.clone(), problems })?;
    let mut variables = workflow.defaults();
    variables.extend(args.clone());
    Ok((workflow, variables))
}

/// The skill's steps, if it has any and the `given` names fit.
fn template_for<'a>(
    skill: &'a Skill,
    given: &BTreeSet<&String>,
) -> Result<&'a Workflow, SkillError> {
    let workflow = skill.workflow().ok_or_else(|| SkillError::NotInvocable(skill.id.clone()))?;
    let name = |parameter: &Parameter| parameter.name.clone();

    let missing: Vec<_> =
        workflow.needed_parameters().filter(|it| !given.contains(&it.name)).map(name).collect();
    let unknown: Vec<_> =
        given.iter().copied().filter(|key| workflow.parameter(key).is_none()).cloned().collect();
    if missing.is_empty() && unknown.is_empty() {
        return Ok(workflow);
    }
    let parameters = workflow.parameters.iter().map(name).collect();
    Err(SkillError::Arguments { skill_id: skill.id.clone(), missing, unknown, parameters })
}
