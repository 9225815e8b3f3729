//! Everything that a run is pinned to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Definition, InvalidWorkflow, Step, StepKind, Workflow, is_default};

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
    /// The ids of the steps whose high-risk tools the default policy does not ask about. No file
    /// can set this, and it counts only for calls that the workflow's author chose.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub trusted_steps: BTreeSet<String>,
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

    /// The skills that `steps` call, directly or through other skills, each once.
    #[doc(hidden)]
    pub fn skills_called_by<'a>(
        &'a self,
        steps: impl IntoIterator<Item = &'a Step>,
    ) -> Vec<&'a Workflow> {
        Skill::called_by(steps, &self.skills)
    }

    /// Its workflow, then each skill that a run of it may call.
    #[doc(hidden)]
    pub fn files(&self) -> Vec<&Workflow> {
        let mut files = vec![&self.workflow];
        files.extend(self.skills_called_by(self.workflow.every_step()));
        files
    }

    /// Its workflow, then those of all its skills and recordings.
    #[doc(hidden)]
    pub fn workflows(&self) -> impl Iterator<Item = &Workflow> {
        let skills = self.skills.values().filter_map(Skill::workflow);
        [&self.workflow].into_iter().chain(skills).chain(self.recordings.values())
    }

    /// The names of its workflow's secrets, and of those that its skills ask a person for.
    #[doc(hidden)]
    pub fn secret_names(&self) -> BTreeSet<&str> {
        let mut names = self.workflow.secret_names();
        if !self.skills.is_empty() {
            names.extend(self.files().into_iter().flat_map(|file| file.secret_inputs()));
        }
        names
    }

    /// Whether a run of it may come to a goal step.
    #[doc(hidden)]
    pub fn has_goals(&self) -> bool {
        self.files().into_iter().any(|file| file.has_goals())
    }
}

impl Definition {
    /// Whether any of its steps is a goal.
    #[doc(hidden)]
    pub fn has_goals(&self) -> bool {
        self.every_step().any(|step| matches!(step.kind, StepKind::Goal(_)))
    }
}

impl From<Workflow> for Plan {
    fn from(workflow: Workflow) -> Self {
        let (skills, recordings, source, trusted_steps, settings) = Default::default();
        Self { workflow, skills, recordings, source, trusted_steps, settings }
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
    /// The line of each step in a block, an interrupt or `finally`, by its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inner_lines: BTreeMap<String, u32>,
}

impl Source {
    /// The file at `path`, whose steps start on these `lines`.
    pub fn new(path: impl Into<String>, lines: Vec<u32>) -> Self {
        Self { path: path.into(), lines, inner_lines: BTreeMap::new() }
    }

    /// The file and the line of the step of `workflow` that has this id.
    pub fn place_of(&self, workflow: &Workflow, step_id: &str) -> Option<(&str, u32)> {
        let line = match workflow.position(step_id) {
            Some(position) => self.lines.get(position)?,
            None => self.inner_lines.get(step_id)?,
        };
        Some((&self.path, *line))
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
    /// The file that its steps came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Source>,
}

/// What a skill is made of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SkillKind {
    /// A workflow. Only this kind can be invoked by a step.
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
    /// The skill made of `workflow`'s steps. Every workflow can be a skill, so this never fails.
    pub fn flow_template(workflow: Workflow) -> Result<Self, InvalidWorkflow> {
        Ok(Self {
            id: workflow.id.clone(),
            title: workflow.title.clone(),
            description: workflow.description.clone(),
            kind: SkillKind::FlowTemplate(workflow),
            source: None,
        })
    }

    /// Its workflow, unless it is advice.
    pub fn workflow(&self) -> Option<&Workflow> {
        match &self.kind {
            SkillKind::FlowTemplate(workflow) => Some(workflow),
            SkillKind::Advice(_) => None,
        }
    }

    /// Those of `skills` that `steps` call, directly or through other skills, each once.
    #[doc(hidden)]
    pub fn called_by<'a>(
        steps: impl IntoIterator<Item = &'a Step>,
        skills: &'a BTreeMap<String, Self>,
    ) -> Vec<&'a Workflow> {
        let skill_id = |step: &'a Step| match &step.kind {
            StepKind::Skill(call) => Some(&call.skill_id),
            _ => None,
        };
        let mut open: Vec<_> = steps.into_iter().filter_map(skill_id).collect();
        let mut called = BTreeMap::new();
        while let Some(id) = open.pop() {
            if let Some(workflow) = skills.get(id).and_then(Self::workflow)
                && called.insert(id, workflow).is_none()
            {
                open.extend(workflow.every_step().filter_map(skill_id));
            }
        }
        called.into_values().collect()
    }

    /// Advice for a planner.
    pub fn advice(
        id: impl Into<String>,
        title: impl Into<String>,
        description: impl Into<String>,
        advice: Advice,
    ) -> Self {
        let (id, title, description) = (id.into(), title.into(), description.into());
        Self { id, title, description, kind: SkillKind::Advice(advice), source: None }
    }
}
