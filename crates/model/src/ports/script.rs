//! The way from a script step to the engine that runs its code.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::Value;

use crate::Variables;

/// Runs the code of scripts. An engine keeps nothing from one run to the next and does no I/O, so
/// the same [`Script`] always has the same outcome.
pub trait ScriptEngine: Send + Sync {
    /// Finds syntax errors without running anything.
    fn check(&self, code: &str) -> Result<(), ScriptError>;

    /// Runs `script` until it ends, or until it calls a tool for which it has no reply.
    fn run(&self, script: &Script<'_>) -> Result<ScriptOutcome, ScriptError>;
}

/// Code, with everything that it can learn about the world.
///
/// A script that calls a tool is run again from its start, with one more entry in `replies`. Keep
/// the other fields the same, so that each run takes the same path.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Script<'a> {
    /// The source, as written. Placeholders are never filled into it.
    pub code: &'a str,
    /// Code that runs first. What it declares, `code` can use.
    pub prelude: &'a str,
    /// The variables that the code can read. Leave the secrets out.
    pub variables: &'a Variables,
    /// The variables that it must not use, each with the reason. Reading one fails the script.
    #[doc(hidden)]
    pub unusable: &'a [(String, String)],
    /// The masks in its `replies`, each with the reason. Reading a text with one fails the script.
    #[doc(hidden)]
    pub masks: &'a [(String, String)],
    /// The names of the tools that the code may call.
    pub tools: &'a [String],
    /// What its calls so far gave, in order: a value to return, or the reason to throw.
    pub replies: &'a [Result<Value, String>],
    /// Decides the random numbers that the code gets.
    pub seed: u64,
    /// The time that the code's clock shows.
    pub now: Timestamp,
}

impl<'a> Script<'a> {
    /// A script with no tools, a seed of 0, and a clock that stands at the Unix epoch.
    pub fn new(code: &'a str, variables: &'a Variables) -> Self {
        Self {
            code,
            prelude: "",
            variables,
            unusable: &[],
            masks: &[],
            tools: &[],
            replies: &[],
            seed: 0,
            now: Timestamp::UNIX_EPOCH,
        }
    }

    /// The variables that `code` spells out, as `vars.name` or `vars["name"]`. Code can reach
    /// others too, so this serves to refuse a mistake, and never to decide what a script may see.
    #[doc(hidden)]
    pub fn variables_named(code: &str) -> impl Iterator<Item = &str> {
        static READ: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r#"(?-u:\b)vars(?:\??\.|\[["'])([a-z][a-z0-9_]*)(?-u:\b)"#).ok()
        });
        let reads = READ.iter().flat_map(|read| read.captures_iter(code));
        reads.filter_map(|read| Some(read.get(1)?.as_str()))
    }
}

/// How far a script got.
#[derive(Debug, Clone, PartialEq)]
pub enum ScriptOutcome {
    /// It ran to its end.
    Done {
        /// The value of its last expression.
        value: Value,
        /// The lines that it logged.
        log: Vec<String>,
    },
    /// It stopped at the first call that has no reply yet.
    Call {
        /// One of the script's `tools`.
        tool: String,
        /// The call's arguments, as an object.
        args: Value,
    },
}

/// Why a script has no outcome: it is not valid, it threw, or it went past a limit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptError {
    /// What went wrong.
    pub message: String,
    /// The line and column in the code, both counted from 1, if they are known.
    pub position: Option<(u32, u32)>,
    /// The lines that the script had logged by then.
    pub log: Vec<String>,
}

impl ScriptError {
    /// An error with no position.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), position: None, log: Vec::new() }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match self.position {
            Some((line, column)) => write!(f, " (line {line}, column {column} of the script)"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for ScriptError {}
