//! The Rust half of what a script sees. `globals.js` builds the globals from it.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rquickjs::{Ctx, Exception, Function, Object};
use serde_json::Value;
use tapline_model::device::text::clipped;
use tapline_model::number::{DecimalMark, Number, NumberError};
use tapline_model::{Script, ScriptError};

use crate::limits;
use crate::thrown::Thrown;

/// Past this, JavaScript's numbers leave out some whole numbers.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A copy of what a [`Script`] is given, for the interpreter's thread. Values are JSON.
pub(crate) struct Inputs {
    pub(crate) prelude: String,
    variables: String,
    unusable: Vec<(String, String)>,
    masks: Vec<(String, String)>,
    tools: Vec<String>,
    pub(crate) replies: Vec<Result<String, String>>,
    seed: u64,
    now_ms: i64,
}

impl Inputs {
    pub(crate) fn of(script: &Script<'_>) -> Self {
        let variables = script.variables.iter().map(|(name, value)| (name, exact(value)));
        let reply = |reply: &Result<Value, String>| match reply {
            Ok(value) => Ok(exact(value).to_string()),
            Err(reason) => Err(reason.clone()),
        };
        Self {
            prelude: script.prelude.to_owned(),
            variables: variables.collect::<Value>().to_string(),
            unusable: script.unusable.to_vec(),
            masks: script.masks.to_vec(),
            tools: script.tools.to_vec(),
            replies: script.replies.iter().map(reply).collect(),
            seed: script.seed,
            now_ms: script.now.as_millisecond(),
        }
    }
}

/// `value` with text in place of each whole number that JavaScript would round, such as a long id.
fn exact(value: &Value) -> Value {
    match value {
        Value::Number(number) => match number.as_i128() {
            Some(whole) if whole.unsigned_abs() > MAX_SAFE_INTEGER.into() => {
                whole.to_string().into()
            }
            _ => value.clone(),
        },
        Value::Array(items) => items.iter().map(exact).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, exact(field))).collect(),
        Value::Null | Value::Bool(_) | Value::String(_) => value.clone(),
    }
}

/// What a running script has done so far.
#[derive(Default)]
pub(crate) struct Progress {
    pub(crate) log: RefCell<Log>,
    pub(crate) calls: Cell<usize>,
    /// The first call for which there was no reply.
    pub(crate) unanswered_call: OnceCell<Call>,
    /// Why the first value that it read and must not use is unusable.
    pub(crate) refusal: OnceCell<String>,
    /// Why a promise was rejected, if one was.
    pub(crate) rejection: Cell<Option<Thrown>>,
}

pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) args: String,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) lines: Vec<String>,
    bytes: usize,
}

impl Log {
    fn add(&mut self, line: String) {
        if self.bytes > limits::LOG_BYTES {
            return;
        }
        self.bytes += line.len() + 1;
        if self.bytes > limits::LOG_BYTES {
            self.lines.push(format!("[the log is cut at {} KiB]", limits::LOG_BYTES >> 10));
        } else {
            self.lines.push(line);
        }
    }
}

/// Sets up the globals, and returns the function that writes the script's value as JSON.
pub(crate) fn install<'js>(
    ctx: &Ctx<'js>,
    inputs: Inputs,
    progress: &Rc<Progress>,
) -> rquickjs::Result<Function<'js>> {
    let host = Object::new(ctx.clone())?;
    host.set("vars", ctx.json_parse(inputs.variables)?)?;
    host.set("tools", inputs.tools)?;
    host.set("now", inputs.now_ms as f64)?;
    host.set("maxDepth", limits::VALUE_DEPTH)?;
    host.set("maxSize", limits::VALUE_BYTES)?;
    host.set("tooLarge", Function::new(ctx.clone(), |it: String| limits::value_too_large(&it))?)?;
    host.set("number", Function::new(ctx.clone(), number)?)?;

    let state = Cell::new(inputs.seed);
    host.set("random", Function::new(ctx.clone(), move || next_random(&state))?)?;

    for (key, reasons) in [("unusable", inputs.unusable), ("masks", inputs.masks)] {
        let pairs = reasons.into_iter().map(|(what, reason)| vec![what, reason]);
        host.set(key, pairs.collect::<Vec<_>>())?;
    }
    let refused = progress.clone();
    let refuse = move |reason: String| _ = refused.refusal.set(reason);
    host.set("refuse", Function::new(ctx.clone(), refuse)?)?;

    let logged = progress.clone();
    let log = move |line: String| logged.log.borrow_mut().add(line);
    host.set("log", Function::new(ctx.clone(), log)?)?;

    let progress = progress.clone();
    let call = move |ctx: Ctx<'js>, tool: String, args: String| {
        let reply = reply_to(Call { tool, args }, &inputs.replies, &progress);
        ctx.json_parse(reply.map_err(|reason| Exception::throw_message(&ctx, &reason))?)
    };
    host.set("call", Function::new(ctx.clone(), call)?)?;

    ctx.eval::<Function<'js>, _>(include_str!("globals.js"))?.call((host,))
}

/// Reads what `globals.js` wrote. That counts characters, so the bytes are counted here.
pub(crate) fn read_json(json: &str, name: &str) -> Result<Value, ScriptError> {
    if json.len() > limits::VALUE_BYTES {
        return Err(ScriptError::new(limits::value_too_large(name)));
    }
    serde_json::from_str(json)
        .map_err(|error| ScriptError::new(format!("{name} cannot be read as JSON: {error}")))
}

fn reply_to(
    call: Call,
    replies: &[Result<String, String>],
    progress: &Progress,
) -> Result<String, String> {
    let earlier_calls = progress.calls.get();
    if earlier_calls == limits::CALLS {
        return Err(format!("the script went past its limit of {} calls", limits::CALLS));
    }
    let Some(reply) = replies.get(earlier_calls) else {
        // Only the first such call counts. A script that catches this is soon interrupted.
        _ = progress.unanswered_call.set(call);
        return Err("the script is stopped until its call has a reply".to_owned());
    };
    progress.calls.set(earlier_calls + 1);
    reply.clone()
}

fn number(ctx: Ctx<'_>, text: String, mark: Option<String>) -> rquickjs::Result<f64> {
    let read = match mark.as_deref() {
        None => Number::parse(&text),
        Some(",") => Number::parse_with(&text, DecimalMark::Comma),
        Some(_) => Number::parse_with(&text, DecimalMark::Dot),
    };
    let complaint = match read {
        Ok(number) if number.to_f64().abs() <= MAX_SAFE_INTEGER as f64 => {
            return Ok(number.to_f64());
        }
        Ok(_) => "has more digits than a JavaScript number keeps".to_owned(),
        Err(error @ NumberError::Ambiguous(..)) if text.contains(['.', ',']) => {
            format!(r#"{error}; name the decimal mark, as in number(text, ".")"#)
        }
        Err(error) => error.to_string(),
    };
    Err(Exception::throw_message(&ctx, &format!("\"{}\" {complaint}", clipped(&text, 80))))
}

/// SplitMix64. A stored seed must give the same numbers in every release, which the general
/// generators of random-number libraries do not promise.
fn next_random(state: &Cell<u64>) -> f64 {
    state.set(state.get().wrapping_add(0x9E37_79B9_7F4A_7C15));
    let mut bits = state.get();
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^= bits >> 31;
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}
