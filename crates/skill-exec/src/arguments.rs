//! Whether arguments fit a skill.

use std::collections::BTreeMap;

use tapline_model::{Args, Parameter, Skill, SkillKind, Workflow};

use crate::SkillError;

/// Checks that `skill` can be invoked with arguments of these names. Every missing and unknown
/// one is listed at once.
pub fn check_arguments(skill: &Skill, args: &Args) -> Result<(), SkillError> {
    template_for(skill, args).map(drop)
}

/// The skill's steps, if it has any and the names of `args` fit.
pub(crate) fn template_for<'a, V>(
    skill: &'a Skill,
    args: &BTreeMap<String, V>,
) -> Result<&'a Workflow, SkillError> {
    let SkillKind::FlowTemplate(workflow) = &skill.kind else {
        return Err(SkillError::NotInvocable(skill.id.clone()));
    };
    let name = |parameter: &Parameter| parameter.name.clone();

    let missing: Vec<_> =
        workflow.needed_parameters().filter(|it| !args.contains_key(&it.name)).map(name).collect();
    let unknown: Vec<_> =
        args.keys().filter(|key| workflow.parameter(key).is_none()).cloned().collect();
    if missing.is_empty() && unknown.is_empty() {
        return Ok(workflow);
    }
    let parameters = workflow.parameters.iter().map(name).collect();
    Err(SkillError::Arguments { skill_id: skill.id.clone(), missing, unknown, parameters })
}
