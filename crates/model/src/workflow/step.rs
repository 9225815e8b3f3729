//! Steps, and the options that every kind of step has.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::kinds::{
    Assert, Block, Branch, End, Goal, Input, ScriptStep, SkillCall, StepKind, Wait,
};
use crate::{Args, Condition, ExpectedState, StepPolicy, ToolCall, is_default, template};

/// One step of a workflow. Where a number is `None`, the runner's default applies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// Its name, unique in the workflow.
    pub id: String,
    /// What it does.
    pub kind: StepKind,
    /// What it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Skips the step unless this holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub when: Option<Box<Condition>>,
    /// Fails the step unless this holds at the moment of acting.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require: Option<Box<Condition>>,
    /// What must be on the screen afterwards.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected_state: Option<Box<ExpectedState>>,
    /// How long to wait for the target, and again for the expected state. It is clamped to
    /// [`TIMEOUT_MS`](Self::TIMEOUT_MS).
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_ms: Option<i64>,
    /// Whether it needs an approval.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: StepPolicy,
    /// The variable that receives its value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub save_as: Option<String>,
    /// Whether the run goes on when it fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// The step to go to when it fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_failure: Option<String>,
    /// The step to go to next, if not the next in the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next_step_id: Option<String>,
    /// Tries it again after a failure in which no action was delivered.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: Option<Retry>,
    /// Visits it once per item of a list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_each: Option<ForEach>,
    /// How often a run may come to it; by default [`MAX_VISITS`](Self::MAX_VISITS).
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_visits: Option<u32>,
}

/// How a step is tried again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retry {
    /// How many tries in all, the first included.
    pub attempts: u32,
    /// The pause before each further try.
    pub delay_ms: u32,
    /// Whether it is tried again even if it has delivered actions, unless one of them was guarded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat_actions: bool,
}

impl Retry {
    /// Up to `attempts` tries in all, `delay_ms` apart.
    pub fn new(attempts: u32, delay_ms: u32) -> Self {
        Self { attempts, delay_ms, repeat_actions: false }
    }
}

/// A loop over a list variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ForEach {
    /// The list: a variable's name, or a path into one such as `found.rows`.
    #[serde(rename = "in")]
    pub list: String,
    /// The name of the item during each visit.
    #[serde(rename = "as")]
    pub item: String,
}

impl ForEach {
    /// Loops over `list`, calling each element `item`.
    pub fn new(list: impl Into<String>, item: impl Into<String>) -> Self {
        Self { list: list.into(), item: item.into() }
    }

    /// The variable that holds the list.
    pub fn variable(&self) -> &str {
        self.list.split('.').next().unwrap_or_default()
    }
}

impl Step {
    /// The range to which `timeout_ms` is clamped.
    pub const TIMEOUT_MS: std::ops::RangeInclusive<i64> = 250..=30_000;

    /// The default for `max_visits`.
    pub const MAX_VISITS: u32 = 1_000;

    /// A step of this kind with no options.
    pub fn new(id: impl Into<String>, kind: StepKind) -> Self {
        Self {
            id: id.into(),
            kind,
            description: String::new(),
            when: None,
            require: None,
            expected_state: None,
            timeout_ms: None,
            policy: StepPolicy::default(),
            save_as: None,
            optional: false,
            on_failure: None,
            next_step_id: None,
            retry: None,
            for_each: None,
            max_visits: None,
        }
    }

    /// Calls `tool` with `args`.
    pub fn tool<K: Into<String>, V: Into<String>>(
        id: impl Into<String>,
        tool: impl Into<String>,
        args: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        Self::new(id, StepKind::Tool(ToolCall::new(tool, args)))
    }

    /// Calls `tool` with no arguments.
    pub fn call(id: impl Into<String>, tool: impl Into<String>) -> Self {
        Self::tool(id, tool, Args::new())
    }

    /// Hands `goal` to the task runner.
    pub fn goal(id: impl Into<String>, goal: impl Into<String>) -> Self {
        Self::new(
            id,
            StepKind::Goal(Goal { goal: goal.into(), max_actions: None, read_only: false }),
        )
    }

    /// Runs the skill `skill_id` with `args`.
    pub fn skill<K: Into<String>, V: Into<String>>(
        id: impl Into<String>,
        skill_id: impl Into<String>,
        args: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        Self::new(
            id,
            StepKind::Skill(SkillCall {
                skill_id: skill_id.into(),
                args: args.into_iter().collect(),
            }),
        )
    }

    /// Waits until `condition` holds.
    pub fn wait(id: impl Into<String>, condition: Condition) -> Self {
        let wait = Wait { condition, timeout_seconds: None, poll_interval_seconds: None };
        Self::new(id, StepKind::Wait(Box::new(wait)))
    }

    /// Goes to `on_true` if `condition` holds, else to `on_false`.
    pub fn branch(
        id: impl Into<String>,
        condition: Condition,
        on_true: impl Into<String>,
        on_false: impl Into<String>,
    ) -> Self {
        let branch = Branch { condition, on_true: on_true.into(), on_false: on_false.into() };
        Self::new(id, StepKind::Branch(Box::new(branch)))
    }

    /// Asks a person `prompt`.
    pub fn input(id: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self::new(id, StepKind::Input(Input { prompt: prompt.into(), secret: false }))
    }

    /// Asks a person `prompt`, and never stores or shows the answer.
    pub fn secret_input(id: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self::new(id, StepKind::Input(Input { prompt: prompt.into(), secret: true }))
    }

    /// Ends the run as completed.
    pub fn complete(id: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(id, StepKind::End(End { failed: false, message: message.into() }))
    }

    /// Ends the run as failed.
    pub fn fail(id: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(id, StepKind::End(End { failed: true, message: message.into() }))
    }

    /// Runs `block`.
    pub fn block(id: impl Into<String>, block: Block) -> Self {
        Self::new(id, StepKind::Block(Box::new(block)))
    }

    /// Computes the value of `code`.
    pub fn script(id: impl Into<String>, code: impl Into<String>) -> Self {
        Self::new(id, StepKind::Script(ScriptStep { code: code.into(), tools: Vec::new() }))
    }

    /// Fails with `message` unless `condition` holds.
    pub fn assert(id: impl Into<String>, condition: Condition, message: impl Into<String>) -> Self {
        Self::new(id, StepKind::Assert(Box::new(Assert { condition, message: message.into() })))
    }

    /// Sets its options in passing.
    ///
    /// ```
    /// # use tapline_model::Step;
    /// let step = Step::call("back", "press_back").with(|step| step.optional = true);
    /// assert!(step.optional);
    /// ```
    #[must_use]
    pub fn with(mut self, edit: impl FnOnce(&mut Self)) -> Self {
        edit(&mut self);
        self
    }

    /// Its call, if it is a tool step.
    pub fn tool_call(&self) -> Option<&ToolCall> {
        match &self.kind {
            StepKind::Tool(call) => Some(call),
            _ => None,
        }
    }

    /// Its block, if it is a block step.
    pub fn as_block(&self) -> Option<&Block> {
        match &self.kind {
            StepKind::Block(block) => Some(block),
            _ => None,
        }
    }

    /// The condition that repeats it, if it is a block with a `while`.
    #[doc(hidden)]
    pub fn while_condition(&self) -> Option<&Condition> {
        self.as_block()?.repeat_while.as_ref()
    }

    /// Whether it is a loop, by `for_each` or `while`.
    #[doc(hidden)]
    pub fn is_loop(&self) -> bool {
        self.for_each.is_some() || self.while_condition().is_some()
    }

    /// Whether it asks a person for a secret.
    #[doc(hidden)]
    pub fn asks_secret(&self) -> bool {
        matches!(&self.kind, StepKind::Input(input) if input.secret)
    }

    /// Its conditions, each with its key.
    pub fn conditions(&self) -> impl Iterator<Item = (&'static str, &Condition)> {
        let own = match &self.kind {
            StepKind::Wait(wait) => Some(&wait.condition),
            StepKind::Branch(branch) => Some(&branch.condition),
            StepKind::Assert(assert) => Some(&assert.condition),
            _ => None,
        };
        let all = [
            ("when", self.when.as_deref()),
            ("require", self.require.as_deref()),
            ("condition", own),
            ("while", self.while_condition()),
        ];
        all.into_iter().filter_map(|(key, condition)| Some((key, condition?)))
    }

    /// The steps that it names, each with its key.
    pub fn jumps(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let branch = match &self.kind {
            StepKind::Branch(branch) => Some(branch),
            _ => None,
        };
        let all = [
            ("next_step_id", self.next_step_id.as_ref()),
            ("on_failure", self.on_failure.as_ref()),
            ("on_true", branch.map(|branch| &branch.on_true)),
            ("on_false", branch.map(|branch| &branch.on_false)),
        ];
        all.into_iter().filter_map(|(key, id)| Some((key, id?.as_str())))
    }

    /// What it types, seeks, expects or shows, as it is written. Conditions have their own texts.
    #[doc(hidden)]
    pub fn texts(&self) -> Vec<&str> {
        self.texts_with_keys().into_iter().map(|(_, text)| text).collect()
    }

    /// Each of its [`texts`](Self::texts), with the keys that lead to it.
    pub(crate) fn texts_with_keys(&self) -> Vec<(Vec<&str>, &str)> {
        fn of_args(args: &Args) -> Vec<(Vec<&str>, &str)> {
            args.iter().map(|(key, text)| (vec!["args", key.as_str()], text.as_str())).collect()
        }
        let mut texts = match &self.kind {
            StepKind::Tool(call) => of_args(&call.args),
            StepKind::Skill(call) => of_args(&call.args),
            StepKind::Goal(goal) => vec![(vec!["goal"], goal.goal.as_str())],
            StepKind::Input(input) => vec![(vec!["prompt"], input.prompt.as_str())],
            StepKind::End(end) => vec![(vec!["message"], end.message.as_str())],
            StepKind::Assert(assert) => vec![(vec!["message"], assert.message.as_str())],
            StepKind::Wait(_) | StepKind::Branch(_) | StepKind::Block(_) | StepKind::Script(_) => {
                Vec::new()
            }
        };
        let expected = self.expected_state.iter().flat_map(|expected| expected.templates());
        texts.extend(expected.map(|text| (vec!["expected_state"], text)));
        texts
    }

    /// The names in its placeholders and its `for_each`, each with the keys that lead to it.
    #[doc(hidden)]
    pub fn reads(&self) -> Vec<(Vec<&str>, &str)> {
        fn within<'a>(
            keys: Vec<&'a str>,
            text: &'a str,
        ) -> impl Iterator<Item = (Vec<&'a str>, &'a str)> {
            distinct(template::names(text)).map(move |name| (keys.clone(), name))
        }
        let mut reads: Vec<_> = match &self.kind {
            StepKind::Tool(call) => {
                distinct(call.reads()).map(|(key, name)| (vec!["args", key], name)).collect()
            }
            StepKind::Skill(call) => {
                call.args.iter().flat_map(|(key, text)| within(vec!["args", key], text)).collect()
            }
            StepKind::Goal(goal) => within(vec!["goal"], &goal.goal).collect(),
            StepKind::Input(input) => within(vec!["prompt"], &input.prompt).collect(),
            StepKind::End(end) => within(vec!["message"], &end.message).collect(),
            StepKind::Assert(assert) => within(vec!["message"], &assert.message).collect(),
            StepKind::Wait(_) | StepKind::Branch(_) | StepKind::Block(_) | StepKind::Script(_) => {
                Vec::new()
            }
        };
        for (key, condition) in self.conditions() {
            reads.extend(condition.texts().into_iter().flat_map(|text| within(vec![key], text)));
        }
        let expected = self.expected_state.iter().flat_map(|expected| expected.templates());
        reads.extend(expected.flat_map(|text| within(vec!["expected_state"], text)));
        if let Some(each) = &self.for_each {
            reads.retain(|(_, name)| *name != each.item);
            reads.push((vec!["for_each", "in"], each.variable()));
        }
        reads
    }
}

fn distinct<T: Copy + Ord>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = BTreeSet::new();
    items.filter(move |item| seen.insert(*item))
}
