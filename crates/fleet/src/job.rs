//! What is handed to a fleet.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tapline_host::model::{
    Advice, Catalog, Plan, Skill, SkillKind, Source, StepKind, Variables, Workflow, template,
};
use tapline_host::policy::Policy;
use tapline_host::runner::{RunError, usage_problems};
use tapline_host::schema::{self, Document};
use tapline_host::{Host, HostError, parameters};

use crate::FleetError;
use crate::payload::{MAX_PAYLOAD_BYTES, clipped, json_size};

/// A workflow with all that a worker needs to run it, except secrets. Its JSON can be written by
/// hand: only `workflow` is required, and that is an ordinary workflow file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `workflow`")]
pub struct Job {
    workflow: Value,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    parameters: Variables,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    skills: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    advice: Vec<AdviceSkill>,
    /// By the id of the goal step.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    recordings: BTreeMap<String, Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    policy: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// Lets a failure point to a line of the submitter's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<Source>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct AdviceSkill {
    id: String,
    #[serde(default)]
    title: String,
    #[serde(default)]
    description: String,
    #[serde(flatten)]
    advice: Advice,
}

impl Job {
    /// The job that runs `plan`, with its skills and recordings.
    pub fn new(plan: &Plan) -> Result<Self, FleetError> {
        let (mut skills, mut advice) = (Vec::new(), Vec::new());
        for skill in plan.skills.values() {
            match &skill.kind {
                SkillKind::FlowTemplate(flow) => skills.push(file_of(flow)?),
                SkillKind::Advice(content) => advice.push(AdviceSkill {
                    id: skill.id.clone(),
                    title: skill.title.clone(),
                    description: skill.description.clone(),
                    advice: content.clone(),
                }),
                _ => return Err(invalid(format!("a job cannot carry the skill `{}`", skill.id))),
            }
        }
        let recordings =
            plan.recordings.iter().map(|(id, calls)| Ok((id.clone(), file_of(calls)?)));
        Ok(Self {
            workflow: file_of(&plan.workflow)?,
            parameters: Variables::new(),
            skills,
            advice,
            recordings: recordings.collect::<Result<_, FleetError>>()?,
            policy: None,
            label: None,
            source: plan.source.clone(),
        })
    }

    /// Reads a job's JSON. Only [`check`](Self::check) looks inside its files.
    pub fn from_json(json: Value) -> Result<Self, FleetError> {
        serde_json::from_value(json).map_err(|error| invalid(format!("not a job: {error}")))
    }

    /// Sets the values of its parameters.
    #[must_use]
    pub fn parameters(self, parameters: Variables) -> Self {
        Self { parameters, ..self }
    }

    /// Adds to the worker's policy: `"default"`, `"strict"` or the content of a policy file.
    #[must_use]
    pub fn policy(self, policy: Value) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Gives it only to workers that have this label.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Refuses what any worker would. Whether one has the secrets and a model, only it can tell.
    pub fn check(&self, host: &Host) -> Result<(), FleetError> {
        let (plan, _) = self.unpack(host)?;
        let mut variables = self.variables(&plan.workflow)?;
        for name in plan.workflow.secret_names() {
            variables.insert(name.to_owned(), "stand-in".into());
        }
        match host.check(&plan, &variables) {
            Ok(()) | Err(HostError::Run(RunError::NoTaskRunner(_))) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Its plan and its policy. Nothing in a job makes this read a file.
    pub(crate) fn unpack(&self, host: &Host) -> Result<(Plan, Policy), FleetError> {
        let size = json_size(self);
        if size > MAX_PAYLOAD_BYTES {
            let kib = size.div_ceil(1024);
            return Err(invalid(format!("the job has {kib} KiB, past the limit of 1.5 MiB")));
        }
        self.label.as_deref().map(check_label).transpose()?;

        // Skills call each other, so each is checked only once all of them have been read.
        let mut documents = Vec::new();
        let mut skills = BTreeMap::new();
        for (position, file) in self.skills.iter().enumerate() {
            let document = parse(host, &format!("skills[{position}]"), file);
            let skill = Skill::flow_template(workflow_of(&document)?);
            let skill = skill.map_err(|error| invalid(error.to_string()))?;
            documents.push(document);
            if let Some(twin) = skills.insert(skill.id.clone(), skill) {
                return Err(invalid(format!("two skills have the id `{}`", twin.id)));
            }
        }
        for AdviceSkill { id, title, description, advice } in self.advice.iter().cloned() {
            skills.entry(id.clone()).or_insert(Skill::advice(id, title, description, advice));
        }
        for document in documents {
            check(host, document, &skills)?;
        }
        let workflow = check(host, parse(host, "workflow", &self.workflow), &skills)?;
        let mut plan = Plan::from(workflow);
        (plan.skills, plan.source) = (skills, self.source.clone());

        for (id, file) in &self.recordings {
            if !plan.workflow.step(id).is_some_and(|step| matches!(step.kind, StepKind::Goal(_))) {
                return Err(invalid(format!("`{id}` has a recording, but is not a goal step")));
            }
            let document = parse(host, &format!("recordings.{id}"), file);
            let recording = check(host, document, &BTreeMap::new())?;
            plan.recordings.insert(id.clone(), recording);
        }
        Ok((plan, self.own_policy(&host.options().catalog)?))
    }

    /// Its parameters, and the workflow's secrets from this process's environment.
    pub(crate) fn variables(&self, workflow: &Workflow) -> Result<Variables, FleetError> {
        let given = || self.parameters.iter().filter(|(_, value)| !value.is_null());
        let secrets = workflow.secret_names();
        if let Some((name, _)) = given().find(|(name, _)| secrets.contains(name.as_str())) {
            return Err(FleetError::Secret(name.clone()));
        }
        let unknown = given().filter(|(name, _)| workflow.parameter(name).is_none());
        let texts = unknown.map(|(name, value)| (name.clone(), template::as_text(value).into()));
        let mut variables = parameters(workflow, texts)?;
        // A job's values are in their parameters' forms already, and a list must stay a list.
        variables.extend(given().map(|(name, value)| (name.clone(), value.clone())));
        Ok(variables)
    }

    fn own_policy(&self, catalog: &Catalog) -> Result<Policy, FleetError> {
        let policy = match &self.policy {
            None => Ok(Policy::default()),
            Some(Value::String(preset)) => Policy::from_json(&json!({ "preset": preset })),
            Some(file) => Policy::from_json_with(catalog, file),
        };
        policy.map_err(|error| invalid(format!("policy: {error}")))
    }
}

/// A label becomes part of a task queue's name.
pub(crate) fn check_label(label: &str) -> Result<(), FleetError> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    if (1..=64).contains(&label.len()) && label.chars().all(is_plain) {
        return Ok(());
    }
    let shown = clipped(label, 80);
    Err(invalid(format!("`{shown}`: a label has 1 to 64 letters, digits, `.`, `-` or `_`")))
}

fn invalid(reason: String) -> FleetError {
    FleetError::Invalid(reason)
}

fn file_of(workflow: &Workflow) -> Result<Value, FleetError> {
    let parsed = schema::parse_json(&workflow.id, schema::write(workflow).as_bytes());
    Ok(parsed.map_err(HostError::from)?)
}

/// A file is given as JSON, or as its text, which may have comments.
fn parse(host: &Host, name: &str, file: &Value) -> Document {
    let text = file.as_str().map_or_else(|| format!("{file:#}"), str::to_owned);
    Document::parse_with(&host.options().catalog, name, text.as_bytes())
}

fn check(
    host: &Host,
    mut document: Document,
    skills: &BTreeMap<String, Skill>,
) -> Result<Workflow, FleetError> {
    let problems = usage_problems(document.definition(), skills, &host.options().conditions);
    document.add_problems(problems);
    workflow_of(&document)
}

fn workflow_of(document: &Document) -> Result<Workflow, FleetError> {
    document.workflow().ok_or_else(|| invalid(document.render(false).trim_end().to_owned()))
}
