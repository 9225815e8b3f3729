//! From what a model answered to what to do. An `Err` here is a sentence for the model.

use std::collections::BTreeMap;

use serde_json::Value;
use tapline_device::{Element, Selector, text};
use tapline_model::catalog::{self, ToolSpec, Trait};
use tapline_model::quoting::{clip, cut, name, quote};
use tapline_model::{Args, Severity, Thought, ToolCall, template};

use crate::history::{MAX_NOTE_CHARS, MAX_REASON_CHARS};
use crate::protocol::Answer;
use crate::screen::{Purpose, Screen};
use crate::sight::Sight;
use crate::toolbox::{DONE, GIVE_UP, NOTE, OTHER_TOOL, REASON, Toolbox, number_key};

const MAX_MESSAGE_CHARS: usize = 2_000;
const MAX_PROBLEM_CHARS: usize = 300;

pub(crate) const UNREADABLE: &str = "it was not one well-formed tool call";
pub(crate) const CUT_OFF: &str = "it was cut off at the model's length limit";

/// The first call in an answer, as the model wrote it.
pub(crate) struct Reply {
    tool: String,
    args: Args,
    /// What it wrote beside the arguments, and not among them.
    beside: Args,
    /// Whether more calls followed. They were chosen without seeing the first one's result.
    pub(crate) has_more: bool,
}

pub(crate) enum Move {
    Call(ToolCall, Thought),
    Done(String),
    GiveUp(String),
}

impl Reply {
    /// Takes a tool call, or else JSON in the text, which servers without tool support give.
    pub(crate) fn read(answer: &Answer) -> Result<Self, String> {
        let reply = match answer.calls.as_slice() {
            [] if answer.text.trim().is_empty() => return Err("it was empty".to_owned()),
            [] => Self::from_text(without_thinking(&answer.text)),
            [(tool, args), more @ ..] if tool == OTHER_TOOL => {
                decoded(args).and_then(|named| Self::from_json(&named, !more.is_empty()))
            }
            [(tool, args), more @ ..] => {
                decoded(args).and_then(|args| Self::new(tool, &args, !more.is_empty()))
            }
        };
        reply.ok_or_else(|| UNREADABLE.to_owned())
    }

    fn from_text(text: &str) -> Option<Self> {
        // Only a code fence may surround it: JSON amid prose may be a quote from the screen.
        let json = text.trim().trim_matches('`').trim_start_matches("json");
        let answer: Value = serde_json::from_str(json).ok()?;
        Self::from_json(answer.get(0).unwrap_or(&answer), answer.get(1).is_some())
    }

    /// Reads an object that names a tool, and has its arguments.
    fn from_json(call: &Value, has_more: bool) -> Option<Self> {
        let mut fields = call.as_object()?.clone();
        let tool = fields.remove("tool").or_else(|| fields.remove("name"))?;
        let tool = tool.as_str()?;
        // Llama's own template calls them `parameters`.
        let args = ["args", "arguments", "parameters"].into_iter().find_map(|it| fields.remove(it));
        let args = decoded(&args.unwrap_or_default())?;
        if tool == OTHER_TOOL && args["tool"] != OTHER_TOOL {
            return Self::from_json(&args, has_more);
        }
        let given = fields.iter().filter(|(_, value)| !value.is_null());
        let beside = given.map(|(key, value)| (key.as_str(), template::as_text(value))).collect();
        Some(Self { beside, ..Self::new(tool, &args, has_more)? })
    }

    fn new(tool: &str, args: &Value, has_more: bool) -> Option<Self> {
        let pairs: Vec<(&str, &Value)> = match args {
            Value::Null => Vec::new(),
            Value::Object(fields) => fields.iter().map(|(key, value)| (&**key, value)).collect(),
            Value::Array(items) => (items.iter())
                .map(|item| Some((item.get("name")?.as_str()?, item.get("value")?)))
                .collect::<Option<_>>()?,
            _ => return None,
        };
        let mut args = BTreeMap::new();
        for (key, value) in pairs.into_iter().filter(|(_, value)| !value.is_null()) {
            let text = template::as_text(value);
            let earlier = args.insert(key, text.clone());
            if value.is_object() || value.is_array() || earlier.is_some_and(|other| other != text) {
                return None;
            }
        }
        let (tool, args) = (tool.trim().to_owned(), args.into_iter().collect());
        Some(Self { tool, args, beside: Args::new(), has_more })
    }

    pub(crate) fn into_move(
        mut self,
        toolbox: &Toolbox,
        screen: Option<&Screen<'_>>,
        sight: &Sight,
    ) -> Result<Move, String> {
        let message = |key: &str, otherwise: &str| {
            let mut said = [self.args.get(key), self.beside.get(key), self.beside.get(REASON)]
                .into_iter()
                .flatten();
            let given = said.find(|text| !text.trim().is_empty());
            clip(given.map_or(otherwise, String::as_str), MAX_MESSAGE_CHARS)
        };
        let spec = match self.tool.as_str() {
            DONE => return Ok(Move::Done(message("summary", "the goal was reached"))),
            GIVE_UP => return Ok(Move::GiveUp(message(REASON, "it gave no reason"))),
            tool => toolbox.find(tool).ok_or_else(|| {
                let meant = text::did_you_mean(tool, toolbox.names());
                let hint = meant.map(|meant| format!(" (did you mean {meant}?)"));
                format!(
                    "{} is not one of the tools on offer{}",
                    name(tool),
                    hint.unwrap_or_default()
                )
            })?,
        };
        let thought = self.take_thought(spec);
        self.take_stray_arguments(spec)?;
        replace_numbers(spec, &mut self.args, screen)?;
        let mut call = ToolCall::new(spec.name, self.args);
        toolbox.catalog.bind(&mut call);
        sight.aim(spec, &mut call)?;
        match catalog::check(&call).iter().find(|problem| problem.severity == Severity::Error) {
            Some(problem) => Err(clip(&problem.to_string(), MAX_PROBLEM_CHARS)),
            None => Ok(Move::Call(call, thought)),
        }
    }

    /// Takes the reason and the note from the arguments, unless the tool has one of that name.
    fn take_thought(&mut self, spec: &ToolSpec) -> Thought {
        let mut take = |key: &str, limit: usize| {
            let among_args = spec.arg(key).is_none().then(|| self.args.remove(key)).flatten();
            let beside = self.beside.remove(key);
            cut(among_args.or(beside).unwrap_or_default().trim().chars(), limit)
        };
        Thought::new(take(REASON, MAX_REASON_CHARS), take(NOTE, MAX_NOTE_CHARS))
    }

    /// Takes in the tool's arguments that stand beside the others. Without its `element`,
    /// `clear_text` would clear whichever field has the focus.
    fn take_stray_arguments(&mut self, spec: &ToolSpec) -> Result<(), String> {
        let is_argument = |key: &str| {
            key.ends_with("element") || spec.arg(key).is_some() || spec.selector_of(key).is_some()
        };
        for (key, value) in self.beside.iter().filter(|(key, _)| is_argument(key)) {
            if self.args.insert(key.clone(), value.clone()).is_some_and(|other| other != *value) {
                return Err(format!("it gave two values for {}", name(key)));
            }
        }
        Ok(())
    }
}

/// Arguments often come as JSON in a string, and some servers leave that blank if there are none.
fn decoded(args: &Value) -> Option<Value> {
    match args.as_str().map(str::trim) {
        Some("") => Some(Value::Null),
        Some(json) => serde_json::from_str(json).ok(),
        None => Some(args.clone()),
    }
}

/// Local servers leave a model's thoughts at the start of its text.
fn without_thinking(text: &str) -> &str {
    let thoughts = text.trim_start().strip_prefix("<think>");
    thoughts.and_then(|rest| rest.split_once("</think>")).map_or(text, |(_, answer)| answer)
}

/// Numbers hold for one look only, so each becomes a selector that can be journaled and replayed.
fn replace_numbers(
    spec: &ToolSpec,
    args: &mut Args,
    screen: Option<&Screen<'_>>,
) -> Result<(), String> {
    for selector in spec.selectors {
        let prefixed = |key: &str| format!("{}{key}", selector.prefix);
        let given = [args.remove(&number_key(spec, selector)), args.remove(&prefixed("element"))];
        let Some(number) = given.into_iter().flatten().find(|text| !text.trim().is_empty()) else {
            continue;
        };
        let (screen, element) = screen
            .and_then(|screen| Some((screen, screen.element(&number)?)))
            .ok_or_else(|| format!("the screen has no element numbered {}", name(&number)))?;
        if let Some(label) = args.get(&prefixed("text")).filter(|label| !shows(element, label)) {
            let label = quote(label, MAX_PROBLEM_CHARS);
            return Err(format!("element {} does not have the text {label}", name(&number)));
        }
        for &key in Selector::KEYS {
            args.remove(&prefixed(key));
        }
        let purpose = if spec.has(Trait::Touches) || spec.has(Trait::SetsControl) {
            Purpose::Touch
        } else if spec.has(Trait::ExtractsText) && !spec.has(Trait::SeeksSeveral) {
            Purpose::Read
        } else {
            Purpose::Other
        };
        let fields = screen.selector(element, purpose);
        args.extend(fields.into_iter().map(|(key, value)| (prefixed(&key), value)));
    }
    Ok(())
}

/// Whether `label` is on `element` or on the control that it is part of.
fn shows(element: Element<'_>, label: &str) -> bool {
    let label = label.trim_end_matches('…');
    element.control().unwrap_or(element).subtree().any(|inner| {
        let texts = [&inner.text, &inner.content_description].into_iter().chain(&inner.hint);
        texts.into_iter().any(|shown| text::contains(shown, label))
    })
}
