//! Loading a workflow file with all that it draws on.

mod flow;

use std::fmt;
use std::path::Path;

use tapline_maestro::{is_yaml, parameter_name};
use tapline_model::{JsonPath, Plan, Problem, StepKind};
use tapline_schema::{Diagnostic, Document, FileError};

use crate::files::folder_of;
use crate::options::Pinned;
use crate::skills::Shelf;
use crate::{Host, HostError, Inputs, read_file, recordings};

/// A workflow file with its skills and recordings, and everything that is wrong with any of them.
pub struct Loaded {
    /// The workflow's own file comes first.
    files: Vec<Checked>,
    plan: Option<Plan>,
}

/// One file and its diagnostics.
pub(crate) enum Checked {
    Workflow(String, Box<Document>),
    Other(String, FileError),
}

impl Checked {
    pub(crate) fn document(&self) -> Option<&Document> {
        match self {
            Self::Workflow(_, document) => Some(document),
            _ => None,
        }
    }

    pub(crate) fn diagnostics(&self) -> (&str, &[Diagnostic]) {
        match self {
            Self::Workflow(name, document) => (name, document.diagnostics()),
            Self::Other(name, error) => (name, error.diagnostics()),
        }
    }
}

impl Loaded {
    /// The diagnostics of several workflows together, with no plan.
    pub(crate) fn of_all(all: Vec<Self>) -> Self {
        Self { files: all.into_iter().flat_map(|loaded| loaded.files).collect(), plan: None }
    }

    /// Adds an error for whatever the workflow's file uses that TouchPilot lacks.
    pub fn check_portable(&mut self) {
        if let Some(Checked::Workflow(_, document)) = self.files.first_mut() {
            document.check_portable();
        } else if let Some(source) = self.plan.as_ref().and_then(|plan| plan.source.as_ref()) {
            let problem = Problem::error(JsonPath::root(), "TouchPilot runs no Maestro flow");
            let report = FileError::of_problems(&source.path, "", [(0..0, problem)]);
            self.files.push(Checked::Other(source.path.clone(), report));
        }
    }

    /// Makes each warning an error, in the workflow's file and in those that it draws on.
    pub fn treat_warnings_as_errors(&mut self) {
        for file in &mut self.files {
            match file {
                Checked::Workflow(_, document) => document.treat_warnings_as_errors(),
                Checked::Other(_, error) => error.treat_warnings_as_errors(),
            }
        }
    }

    /// Every error and warning, each with the name of its file.
    pub fn diagnostics(&self) -> impl Iterator<Item = (&str, &Diagnostic)> {
        self.files
            .iter()
            .map(Checked::diagnostics)
            .flat_map(|(name, found)| found.iter().map(move |one| (name, one)))
    }

    /// Whether it cannot run.
    pub fn has_errors(&self) -> bool {
        self.diagnostics().any(|(_, diagnostic)| diagnostic.is_error())
    }

    /// The diagnostics, as rustc would show them; nothing if there are none.
    pub fn render(&self, color: bool) -> String {
        let rendered = self.files.iter().filter(|file| !file.diagnostics().1.is_empty()).map(
            |file| match file {
                Checked::Workflow(_, document) => document.render(color),
                Checked::Other(_, error) => error.render(color),
            },
        );
        rendered.map(|text| format!("{}\n", text.trim_end())).collect()
    }

    /// The plan to run, unless there are errors.
    pub fn into_plan(mut self) -> Result<Plan, HostError> {
        self.plan
            .take()
            .filter(|_| !self.has_errors())
            .ok_or_else(|| HostError::Workflow(Box::new(self)))
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.diagnostics()).finish()
    }
}

impl Host {
    /// Reads and checks a workflow file, the skills that it calls, and its goals' recordings. A
    /// file that ends in `.yaml` or `.yml` is a Maestro flow.
    pub fn load(&self, path: &Path) -> Result<Loaded, HostError> {
        self.load_with(path, &Inputs::default())
    }

    /// Like [`load`](Self::load). What a flow becomes depends on the `inputs`.
    pub fn load_with(&self, path: &Path, inputs: &Inputs) -> Result<Loaded, HostError> {
        if path.file_name().is_some_and(|name| name == "SKILL.md") {
            let path = path.display();
            return Err(HostError::Usage(format!("{path} is advice for a model, not a workflow")));
        }
        self.check_reach(path)?;
        self.load_unsaved(path, &read_file(path)?, inputs)
    }

    /// Like [`load_with`](Self::load_with), as if the file at `path` held these `bytes`.
    #[doc(hidden)]
    pub fn load_unsaved(
        &self,
        path: &Path,
        bytes: &[u8],
        inputs: &Inputs,
    ) -> Result<Loaded, HostError> {
        if is_yaml(path) {
            return Ok(self.load_flow(path, bytes, inputs));
        }
        let loaded = self.load_text(&path.display().to_string(), bytes, Some(folder_of(path)))?;
        for name in inputs.secrets.iter().map(|name| parameter_name(name)) {
            let declared = loaded.plan.as_ref().and_then(|plan| plan.workflow.parameter(&name));
            if declared.is_some_and(|parameter| !parameter.secret) {
                let path = path.display();
                let why = format!("{path} would store `{name}`; declare it `secret` there");
                return Err(HostError::Usage(why));
            }
        }
        Ok(loaded)
    }

    /// Like [`load`](Self::load), for a file that is already read. With no `folder` it has no
    /// recordings, and only the skills that the options name.
    pub fn load_text(
        &self,
        name: &str,
        bytes: &[u8],
        folder: Option<&Path>,
    ) -> Result<Loaded, HostError> {
        let mut document = Document::parse_with(&self.options.catalog, name, bytes);
        let definition = document.definition();
        let has_goals = definition.has_goals();

        let mut shelf = Shelf::default();
        if has_goals || definition.every_step().any(|it| matches!(it.kind, StepKind::Skill(_))) {
            shelf = self.skills_near(folder)?;
        }
        let problems = self.usage_problems(definition, &shelf);
        let (skills, mut files) = shelf.for_workflow(definition);
        document.add_problems(problems);

        let mut plan = document.workflow().map(Plan::from);
        if let Some(plan) = &mut plan {
            (plan.skills, plan.source) = (skills, Some(document.source()));
            if let Some(folder) = folder.filter(|_| has_goals) {
                let recordings = std::path::absolute(folder.join("recordings"))
                    .map_err(HostError::file(folder))?;
                self.check_recordings(&recordings)?;
                files.extend(recordings::read(&recordings, plan)?);
                Pinned { recordings: Some(recordings), ..Pinned::default() }.pin(plan);
            }
        }
        files.insert(0, Checked::Workflow(name.to_owned(), Box::new(document)));
        Ok(Loaded { files, plan })
    }
}
