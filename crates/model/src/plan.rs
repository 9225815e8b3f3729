//! Everything that a run is pinned to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{InvalidWorkflow, Workflow, validate};

/// A workflow with all that it needs to run. A run keeps its plan, so editing a file does not
/// affect a run that has started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The workflow.
    pub workflow: Workflow,
    /// The skills that its steps call and that its goals may consult, by id.
    #[serde(default)]
    pub skills: BTreeMap<String, Skill>,
    /// For each goal step that has one, by step id: the calls that reached that goal before.
    #[serde(default)]
    pub recordings: BTreeMap<String, Workflow>,
    /// The file that the workflow came from.
    #[serde(default)]
    pub source: Option<Source>,
    /// How the run was started, such as its policy and driver, so that it resumes the same way.
    /// Each layer keeps its own keys here.
    #[serde(default)]
    pub settings: Map<String, Value>,
}

impl Plan {
    /// Adds a skill.
    #[must_use]
    pub fn with_skill(mut self, skill: Skill) -> Self {
        self.skills.insert(skill.id.clone(), skill);
        self
    }
}

impl From<Workflow> for Plan {
    fn from(workflow: Workflow) -> Self {
        let (skills, recordings, source, settings) = Default::default();
        Self { workflow, skills, recordings, source, settings }
    }
}

/// Where a workflow's steps stand in its file, so that a failure can point there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The file.
    pub path: String,
    /// The line of each of the workflow's `steps`, in order, from 1.
    pub lines: Vec<u32>,
}

impl Source {
    /// The file at `path`, whose steps start on these `lines`.
    pub fn new(path: impl Into<String>, lines: Vec<u32>) -> Self {
        Self { path: path.into(), lines }
    }
}

/// Something that a workflow or a planner can draw on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skill {
    /// Its name.
    pub id: String,
    /// Its name for people.
    pub title: String,
    /// What it is for.
    pub description: String,
    /// What it is made of.
    pub kind: SkillKind,
}

/// What a skill is made of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkillKind {
    /// Tool steps that run in order. Only this kind can be invoked by a step.
    FlowTemplate(Workflow),
    /// Advice for a planner, from a `SKILL.md`.
    Advice(Advice),
}

/// The content of a `SKILL.md`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Advice {
    /// The text below the front matter.
    pub text: String,
    /// The tools that it recommends.
    pub allowed_tools: Vec<String>,
    /// Other names for it.
    pub aliases: Vec<String>,
    /// Tasks that it suits.
    pub examples: Vec<String>,
    /// How to tell that such a task is done.
    pub success_criteria: Vec<String>,
}

impl Skill {
    /// The skill made of `workflow`'s steps, which must be tool steps with no jumps or loops.
    pub fn flow_template(workflow: Workflow) -> Result<Self, InvalidWorkflow> {
        InvalidWorkflow::from_errors(validate::as_skill(&workflow))?;
        Ok(Self {
            id: workflow.id.clone(),
            title: workflow.title.clone(),
            description: workflow.description.clone(),
            kind: SkillKind::FlowTemplate(workflow),
        })
    }

    /// Advice for a planner.
    pub fn advice(
        id: impl Into<String>,
        title: impl Into<String>,
        description: impl Into<String>,
        advice: Advice,
    ) -> Self {
        let (id, title, description) = (id.into(), title.into(), description.into());
        Self { id, title, description, kind: SkillKind::Advice(advice) }
    }
}
