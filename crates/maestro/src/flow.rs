//! A flow, with all that is known about it.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use tapline_model::{Catalog, Definition, JsonPath, Problem, ScriptEngine, Workflow};
use tapline_schema::{Document, FileError};

use crate::fault::{Fault, Place};
use crate::lower::{Lowered, lower};
use crate::sources::Sources;

/// How a flow is read.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// Reads a subflow or a script. Without it, a flow can name no other file.
    pub files: Option<&'a ReadFile<'a>>,
    /// Finds syntax errors in the flow's JavaScript. Without it, they fail their step.
    pub engine: Option<&'a dyn ScriptEngine>,
    /// The tools that the workflow may call. A script that uses `http` needs a catalog with it.
    pub catalog: Option<&'a Catalog>,
    /// The names of the values that the run will be given, as by `-e`.
    pub given: &'a [String],
    /// The names of the values that must never be stored or shown.
    pub secrets: &'a [String],
    /// Whether a selector with several matches fails, where Maestro takes the first.
    pub refuses_several_matches: bool,
    /// Whether a run needs a value for each `${NAME}`, where Maestro writes `undefined`.
    pub needs_every_value: bool,
    /// Whether a check or a condition that can have only one result is an error, not a warning.
    pub refuses_idle_checks: bool,
}

type ReadFile<'a> = dyn Fn(&Path) -> io::Result<Vec<u8>> + 'a;

/// The parameter that takes the phone's serial, if a flow declares it.
pub const DEVICE_PARAMETER: &str = "maestro_device_udid";

/// The parameter that holds a flow's variable: `user_name` for `USER_NAME`.
pub fn parameter_name(variable: &str) -> String {
    let name = variable.to_ascii_lowercase();
    if name.starts_with('_') { format!("env{name}") } else { name }
}

/// Whether a variable only serves the steps that a flow has become, and so is of no use to a reader.
#[doc(hidden)]
pub fn is_bookkeeping(variable: &str) -> bool {
    variable.starts_with("maestro__")
}

/// A flow as far as it could be read, and everything that is wrong with it.
#[derive(Debug)]
pub struct Flow {
    sources: Sources,
    document: Document,
    /// The place of each step's command, by the step's id.
    places: HashMap<String, Place>,
    trusted_steps: Vec<String>,
}

impl Flow {
    /// Reads the flow at `path` from the file's `bytes`, with its subflows and scripts.
    pub fn read(path: &Path, bytes: &[u8], settings: &Settings<'_>) -> Self {
        let Lowered { sources, workflow, places, trusted_steps } = lower(path, bytes, settings);
        let catalog = settings.catalog.cloned().unwrap_or_default();
        // Going through the file format means that the flow and its JSON cannot differ.
        let document = Document::parse_with(&catalog, "", workflow.to_string().as_bytes());
        let errors = document.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
        let problems: Vec<_> = errors
            .map(|error| {
                let mut problem = Problem::error(JsonPath::root(), &error.message);
                problem.step_id.clone_from(&error.step_id);
                problem
            })
            .collect();
        let mut flow = Self { sources, document, places, trusted_steps };
        // A command with a mistake has left a gap, which would only add errors of its own.
        if !flow.has_errors() {
            flow.add_problems(problems);
        }
        flow
    }

    /// What could be read.
    pub fn definition(&self) -> &Definition {
        self.document.definition()
    }

    /// The workflow, unless there is an error, an added one included.
    pub fn workflow(&self) -> Option<Workflow> {
        if self.has_errors() { None } else { self.document.workflow() }
    }

    /// The ids of the steps that Maestro users take for granted and Tapline would ask about: those
    /// that clear the flow's own app or set its permissions, call HTTP, add media, or save it
    /// below the current folder.
    #[doc(hidden)]
    pub fn trusted_steps(&self) -> &[String] {
        &self.trusted_steps
    }

    /// Adds what other layers find wrong with the [`definition`](Self::definition), each at the
    /// command that its step came from.
    pub fn add_problems(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for mut problem in problems {
            let place = problem.step_id.take().and_then(|id| self.places.get(&id).copied());
            self.sources.report(Fault::new(place.unwrap_or_default(), problem));
        }
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.sources.has_errors()
    }

    /// The errors and warnings of each file that has any, the flow's own first.
    pub fn reports(&self) -> Vec<FileError> {
        self.sources.reports()
    }
}
