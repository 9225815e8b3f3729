//! Workflows, as written and as checked.

mod checks;
mod class;
mod kinds;
mod nesting;
mod step;

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::checks::{Condition, ExpectedState};
pub use self::class::{StepPolicy, WorkflowClass};
pub use self::kinds::{
    Assert, Block, Branch, End, Goal, Input, ScriptStep, SkillCall, StepKind, Wait,
};
pub(crate) use self::nesting::Located;
pub use self::step::{ForEach, Retry, Step};
use crate::form::Form;
use crate::tools::Transient;
use crate::{Catalog, InvalidWorkflow, JsonPath, Origin, Problem, Variables, is_default, validate};

/// A workflow as someone wrote it, not yet checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Definition {
    /// Its name, of `a-z`, `0-9` and `-`.
    pub id: String,
    /// Its name for people.
    pub title: String,
    /// What it is for.
    pub description: String,
    /// Words by which a suite selects it.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// Who chose its calls. Policy is stricter with calls that no person wrote.
    pub origin: Origin,
    /// The values that it takes.
    pub parameters: Vec<Parameter>,
    /// The tools that it may use.
    pub skill_scope: Option<SkillScope>,
    /// The app that must be in front when it completes.
    pub expected_foreground_package: Option<String>,
    /// Where it starts, if not at the first step.
    pub entry_step_id: Option<String>,
    /// Handlers for dialogs that may appear at any time.
    pub interrupts: Vec<Interrupt>,
    /// Its steps.
    pub steps: Vec<Step>,
    /// Run after `steps`, however those end.
    #[serde(skip_serializing_if = "is_default")]
    pub finally: Vec<Step>,
    /// Code that runs before that of each script step, such as functions that they share.
    #[serde(skip_serializing_if = "is_default")]
    pub prelude: String,
    #[serde(skip)]
    pub(crate) catalog: Transient<Catalog>,
}

impl Definition {
    /// A definition with no steps yet.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }

    /// Every error and warning in it, taking its parameters and what it saves as the only variables.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = validate::structure(self);
        // One wrong id or jump would make every path look wrong.
        let has_sound_paths = !problems.iter().any(Problem::is_error);
        problems.extend(validate::undeclared_variables(self, &Variables::new()));
        if has_sound_paths {
            problems.extend(validate::flow(self));
            problems.extend(validate::slips(self));
        }
        problems
    }

    /// Every outermost condition with its place in the file, and its step's id if it has one.
    pub fn conditions(&self) -> impl Iterator<Item = (JsonPath, Option<&str>, &Condition)> {
        let of_interrupts = self.interrupts.iter().enumerate().map(|(index, interrupt)| {
            (JsonPath::root().key("interrupts").index(index).key("when"), None, &interrupt.when)
        });
        of_interrupts.chain(self.all_steps().flat_map(|(at, step)| {
            step.conditions().map(move |(key, found)| (at.key(key), Some(step.id.as_str()), found))
        }))
    }

    /// The parameter with this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The names of its secret parameters, and of the variables that its secret inputs set.
    pub fn secret_names(&self) -> BTreeSet<&str> {
        let parameters = self.parameters.iter().filter(|p| p.secret).map(|p| p.name.as_str());
        parameters.chain(self.secret_inputs()).collect()
    }

    /// The variables that its secret inputs set.
    #[doc(hidden)]
    pub fn secret_inputs(&self) -> impl Iterator<Item = &str> {
        let asking = self.every_step().filter(|step| step.asks_secret());
        asking.filter_map(|step| step.save_as.as_deref())
    }

    /// The parameters that need a value and have no default: those that are `required`, and those
    /// that a step reads and none saves.
    pub fn needed_parameters(&self) -> impl Iterator<Item = &Parameter> {
        validate::needed_parameters(self).map(|(_, parameter)| parameter)
    }

    /// The tools that it may use; none listed means no limit.
    pub fn allowed_tools(&self) -> &[String] {
        self.skill_scope.as_ref().map_or(&[], |scope| &scope.allowed_tools)
    }

    /// The defaults of the parameters that have one.
    pub fn defaults(&self) -> Variables {
        let with_default = |p: &Parameter| Some((p.name.clone(), p.default.clone()?.into()));
        self.parameters.iter().filter_map(with_default).collect()
    }
}

/// A [`Definition`] that has been checked: its ids are unique, its jumps lead to steps, and its
/// calls fit the catalog. It is cheap to clone.
///
/// Deserializing is for stored workflows, and does not check again.
#[derive(Debug, Clone, PartialEq)]
pub struct Workflow(Arc<Checked>);

#[derive(Debug, Clone, PartialEq)]
struct Checked {
    definition: Definition,
    positions: HashMap<String, usize>,
    addresses: nesting::Addresses,
}

impl Workflow {
    /// Checks `definition`. A placeholder that it does not declare is let through, because a run
    /// may start with further variables; [`check_variables`](Self::check_variables) catches the rest.
    pub fn new(mut definition: Definition) -> Result<Self, InvalidWorkflow> {
        definition.bind_calls();
        InvalidWorkflow::from_errors(validate::structure(&definition))?;
        Ok(Self::indexed(definition))
    }

    /// Has its calls find their tools in `catalog`, which a stored workflow does not remember.
    pub fn set_catalog(&mut self, catalog: &Catalog) {
        if self.catalog() != catalog {
            Arc::make_mut(&mut self.0).definition.set_catalog(catalog);
        }
    }

    fn indexed(definition: Definition) -> Self {
        let ids = definition.steps.iter().map(|step| step.id.clone());
        let positions = ids.zip(0..).collect();
        let addresses = nesting::addresses(&definition);
        Self(Arc::new(Checked { definition, positions, addresses }))
    }

    /// Checks that a run can start with these variables: every parameter that needs a value has
    /// one, and every call is valid once they are filled in. Defaults need not be among them.
    pub fn check_variables(&self, variables: &Variables) -> Result<(), InvalidWorkflow> {
        InvalidWorkflow::from_errors(validate::inputs(self, variables))
    }

    /// The place among `steps` of the step with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.0.positions.get(id).copied()
    }

    /// The step at which a run starts.
    pub fn entry_step(&self) -> Option<&Step> {
        self.entry_step_id.as_deref().map_or(self.steps.first(), |id| self.step(id))
    }
}

impl Deref for Workflow {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.0.definition
    }
}

impl Serialize for Workflow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.definition.serialize(serializer)
    }
}

/// A stored workflow is not checked again, so that a stricter release still opens it.
impl<'de> Deserialize<'de> for Workflow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Definition::deserialize(deserializer).map(Self::indexed)
    }
}

/// A value that a workflow takes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, used as `{name}`.
    pub name: String,
    /// What it means.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Its value when none is given.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<String>,
    /// Whether a run needs a value for it even if no step uses it. A default counts as one.
    pub required: bool,
    /// Whether its value must never be stored or shown.
    pub secret: bool,
    /// What its value must look like.
    #[serde(skip_serializing_if = "is_default")]
    pub form: Form,
}

impl Parameter {
    /// An optional parameter with no default.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Limits a workflow to some tools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SkillScope {
    /// The skill that the workflow came from. It is never looked up.
    pub skill_id: Option<String>,
    /// The tools that may be called; none listed means no limit.
    pub allowed_tools: Vec<String>,
}

/// Steps that deal with a dialog whenever it appears.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interrupt {
    /// Tried first on every look at the screen.
    pub when: Condition,
    /// What deals with it. What they save is theirs alone.
    pub steps: Vec<Step>,
}

impl Interrupt {
    /// Runs `steps` whenever `when` holds.
    pub fn new(when: Condition, steps: Vec<Step>) -> Self {
        Self { when, steps }
    }
}
