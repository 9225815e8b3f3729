//! From a flow's commands to a workflow's steps.
//!
//! Subflows are written out in place, so each name has one meaning at each command and `env` needs
//! no stack at run time. A plain `${NAME}` becomes a placeholder. Any other expression is computed
//! by a script step just before its command.

mod apps;
mod checks;
mod commands;
mod conditions;
mod control;
mod files;
mod gestures;
mod phone;
mod scripts;
mod selectors;
mod typing;
mod variables;

use std::collections::HashMap;
use std::hash::Hasher;
use std::mem::{replace, take};
use std::path::Path;
use std::rc::Rc;

use fnv::FnvHasher;
use serde_json::{Value, json};
use tapline_model::device::text::slug;

use self::files::Files;
use self::scripts::Scripts;
use self::variables::Variables;
use crate::Settings;
use crate::fault::{Cause, Fault, Place};
use crate::header::{FlowFile, Header, stem};
use crate::javascript::RUNTIME;
use crate::sources::{Sources, normalized};
use crate::text::Text;
use crate::yaml::Node;

const MAX_COMMANDS: usize = 100_000;
const MAX_STEPS: usize = 50_000;
/// What a flow may grow to, with its subflows and variables written out.
const MAX_BYTES: usize = 16 << 20;

/// A flow as the JSON of a workflow.
pub(crate) struct Lowered {
    pub(crate) sources: Sources,
    pub(crate) workflow: Value,
    pub(crate) places: HashMap<String, Place>,
    pub(crate) trusted_steps: Vec<String>,
}

pub(crate) fn lower(path: &Path, bytes: &[u8], settings: &Settings<'_>) -> Lowered {
    let path = normalized(path);
    let mut lowering = Lowering {
        settings: *settings,
        sources: Sources::default(),
        files: Files::new(&path),
        variables: Variables::new(&path),
        scripts: Scripts::default(),
        context: Context::default(),
        steps: Vec::new(),
        places: HashMap::new(),
        uses_of_id: HashMap::new(),
        trusted_steps: Vec::new(),
        recording: None,
        commands_read: 0,
        bytes: 0,
    };
    let workflow = lowering.workflow(&path, bytes).unwrap_or_else(|fault| {
        lowering.sources.report(fault);
        Value::Null
    });
    let Lowering { sources, places, trusted_steps, .. } = lowering;
    Lowered { sources, workflow, places, trusted_steps }
}

struct Lowering<'a> {
    settings: Settings<'a>,
    sources: Sources,
    files: Files,
    variables: Variables,
    scripts: Scripts,
    context: Context,
    /// The steps of the innermost block so far.
    steps: Vec<Value>,
    places: HashMap<String, Place>,
    uses_of_id: HashMap<String, usize>,
    trusted_steps: Vec<String>,
    /// The file that the latest `startRecording` named.
    recording: Option<Text>,
    commands_read: usize,
    bytes: usize,
}

/// The command that is being lowered, and what it stands in.
#[derive(Clone, Default)]
struct Context {
    place: Place,
    description: String,
    is_optional: bool,
    /// How many commands it stands in.
    depth: usize,
    /// Whether a block around it would pass over a failure, or try again.
    is_forgiven: bool,
    /// Whether it stands in a branch that is never taken on Android.
    is_unreachable: bool,
}

impl Lowering<'_> {
    fn workflow(&mut self, path: &Path, bytes: &[u8]) -> Result<Value, Fault> {
        let file = Rc::new(FlowFile::read(&mut self.sources, path, bytes)?);
        let options = file.header()?;
        let header = Header::of(path, &options)?;
        self.context.place = options.place;
        if let (None, Some(url)) = (options.get("appId"), options.get("url")) {
            return Err(Fault::lack(url.place, "this flow is for a browser, not for Android"));
        }
        let (mut steps, mut finally) = self.flow_file(&file)?;
        // A recording that is still running ends with the flow.
        self.context.description = "stopRecording".to_owned();
        finally.extend(self.collect(Self::stop_recording)?);
        if steps.is_empty() && !self.sources.has_errors() {
            self.report(Fault::warning(options.place, "the flow does nothing on Android"));
            steps.push(json!({ "id": "nothing", "kind": "script", "code": "null" }));
        }
        let mut workflow = json!({
            "version": 1,
            "id": workflow_id(&header.name, path),
            "title": header.name,
            "parameters": self.parameters(),
            "steps": self.scripts.setup().into_iter().chain(steps).collect::<Vec<_>>(),
        });
        if !header.tags.is_empty() {
            workflow["tags"] = header.tags.into();
        }
        if self.scripts.needs_runtime {
            workflow["prelude"] = RUNTIME.into();
        }
        if !finally.is_empty() {
            workflow["finally"] = finally.into();
        }
        Ok(workflow)
    }

    /// Lowers a list of commands. A mistake in one is reported, and the others are still read.
    fn commands(&mut self, list: &Node) -> Result<(), Fault> {
        for node in list.list()? {
            self.commands_read += 1;
            if self.commands_read > MAX_COMMANDS {
                return Err(self.past_limit("100,000 commands"));
            }
            let outer = self.context.clone();
            let outcome = self.command(node);
            self.context = outer;
            match outcome {
                Ok(()) => {}
                Err(fault) if fault.cause == Cause::Limit => return Err(fault),
                Err(fault) => {
                    self.scripts.discard_pending();
                    self.report(fault);
                }
            }
        }
        Ok(())
    }

    fn report(&mut self, fault: Fault) {
        let is_mistake = fault.cause != Cause::Lack && fault.problem.is_error();
        if is_mistake || !self.context.is_unreachable {
            self.sources.report(fault);
        }
    }

    /// Reports a check or a condition that can have only one result.
    fn report_idle_check(&mut self, place: Place, message: &str, help: &str) {
        let fault = if self.settings.refuses_idle_checks {
            Fault::lack(place, message)
        } else {
            Fault::warning(place, message)
        };
        self.report(fault.help(help));
    }

    /// The steps that `lower` adds, apart from those so far.
    fn collect(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<Vec<Value>, Fault> {
        self.finish_script("values")?;
        let outer = take(&mut self.steps);
        let outcome = lower(self);
        let inner = replace(&mut self.steps, outer);
        outcome.map(|()| inner)
    }

    /// Adds the step that does what the command says, and returns its id.
    fn add(&mut self, step: Value) -> Result<String, Fault> {
        self.add_part("", step)
    }

    /// Adds one of several steps that do what the command says.
    fn add_part(&mut self, part: &str, mut step: Value) -> Result<String, Fault> {
        if self.context.is_optional {
            step["optional"] = true.into();
        }
        self.add_helper(part, step)
    }

    /// Adds a step that serves the command, and whose failure `optional` does not excuse.
    fn add_helper(&mut self, part: &str, mut step: Value) -> Result<String, Fault> {
        self.finish_script("values")?;
        if self.places.len() == MAX_STEPS {
            return Err(self.past_limit("50,000 steps"));
        }
        let id = self.new_id(part);
        drop_unset(&mut step);
        if let Some(args) = step.get_mut("args") {
            drop_unset(args);
        }
        step["id"] = id.clone().into();
        step["description"] = self.context.description.clone().into();
        // The steps in a block have been counted.
        if step["kind"] != "block" {
            self.spend(step.to_string().len())?;
        }
        self.places.insert(id.clone(), self.context.place);
        self.steps.push(step);
        Ok(id)
    }

    /// An id such as `login.yaml:12`, then `#2` for a subflow's second call, and the `part`.
    fn new_id(&mut self, part: &str) -> String {
        let Place { file, line, .. } = self.context.place;
        let place = format!("{}:{line}", self.files.short_name(&self.sources.get(file).path));
        let part = if part.is_empty() { String::new() } else { format!("/{part}") };
        let uses = self.uses_of_id.entry(format!("{place}{part}")).or_default();
        *uses += 1;
        if *uses == 1 { format!("{place}{part}") } else { format!("{place}#{uses}{part}") }
    }

    /// Lets the step with this id go ahead unasked, where the flow's author is trusted.
    fn trust(&mut self, id: String) {
        if !self.context.is_unreachable {
            self.trusted_steps.push(id);
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES { Err(self.past_limit("16 MiB")) } else { Ok(()) }
    }

    fn past_limit(&self, limit: &str) -> Fault {
        let message = format!(
            "the flow is past the limit of {limit}, with its subflows and variables written out"
        );
        Fault::limit(self.context.place, message)
    }
}

/// An option that the flow does not give is left to the tool's default.
fn drop_unset(object: &mut Value) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
}

/// The step that calls `tool`.
fn call(tool: &str, args: Value) -> Value {
    json!({ "tool": tool, "args": args })
}

/// How long Maestro gives the screen to come to rest after an action.
const SETTLE_MS: i64 = 2_000;

/// The step for an action that need not change the screen, but is given time to.
fn action(tool: &str, mut args: Value) -> Value {
    if args["settle_ms"].is_null() {
        args["settle_ms"] = SETTLE_MS.into();
    }
    json!({ "tool": tool, "args": args, "expect_change": false })
}

/// The workflow's id: the flow's name, or else its file's, as far as an id can spell them.
fn workflow_id(name: &str, path: &Path) -> String {
    let spelled = |name: &str| slug(name, "-").filter(|_| name.is_ascii());
    spelled(name).or_else(|| spelled(&stem(path))).unwrap_or_else(|| {
        // Flows that shared an id would be taken for edits of one another.
        let mut hasher = FnvHasher::default();
        hasher.write(name.as_bytes());
        format!("flow-{:x}", hasher.finish())
    })
}
