//! The texts that a plan's author wrote.

use std::collections::BTreeSet;

use tapline_model::Plan;

/// Every text in the workflow and its skills that may be typed, sought or shown, as it is written.
pub(crate) fn written_texts(plan: &Plan) -> BTreeSet<&str> {
    let mut texts = BTreeSet::new();
    for workflow in plan.workflows() {
        texts.extend(workflow.interrupts.iter().flat_map(|interrupt| interrupt.when.texts()));
        for step in workflow.every_step() {
            texts.extend(step.conditions().flat_map(|(_, condition)| condition.texts()));
            texts.extend(step.texts());
        }
        texts.extend(workflow.parameters.iter().filter_map(|it| it.default.as_deref()));
    }
    texts
}
