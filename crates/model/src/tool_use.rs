//! Tying the calls of a workflow to the tools of a catalog.

use crate::{Catalog, Definition, Plan, SkillKind, Step, StepKind, ToolCall};

impl Definition {
    /// The tools that it is checked against: by default the built-in ones.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog.0
    }

    /// Has it checked against `catalog`, and its calls [know their tools](ToolCall::spec).
    pub fn set_catalog(&mut self, catalog: &Catalog) {
        self.catalog.0 = catalog.clone();
        self.bind_calls();
    }

    pub(crate) fn bind_calls(&mut self) {
        let of_interrupts = self.interrupts.iter_mut().map(|interrupt| &mut interrupt.steps);
        for steps in of_interrupts.chain([&mut self.steps, &mut self.finally]) {
            bind_steps(steps, &self.catalog.0);
        }
    }
}

fn bind_steps(steps: &mut [Step], catalog: &Catalog) {
    for step in steps {
        match &mut step.kind {
            StepKind::Tool(call) => catalog.bind(call),
            StepKind::Block(block) => {
                bind_steps(&mut block.steps, catalog);
                bind_steps(&mut block.finally, catalog);
            }
            _ => {}
        }
    }
}

impl Plan {
    /// Has the calls of its workflow, skills and recordings find their tools in `catalog`.
    pub fn set_catalog(&mut self, catalog: &Catalog) {
        self.workflow.set_catalog(catalog);
        for skill in self.skills.values_mut() {
            if let SkillKind::FlowTemplate(flow) = &mut skill.kind {
                flow.set_catalog(catalog);
            }
        }
        for recording in self.recordings.values_mut() {
            recording.set_catalog(catalog);
        }
    }

    /// The first step that calls a tool which its catalog lacks, with that call.
    #[doc(hidden)]
    pub fn unknown_tool(&self) -> Option<(&Step, &ToolCall)> {
        let steps = self.workflows().flat_map(|workflow| workflow.every_step());
        let mut calls = steps.filter_map(|step| Some((step, step.tool_call()?)));
        calls.find(|(_, call)| call.spec().is_none())
    }
}
