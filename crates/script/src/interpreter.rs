//! One QuickJS runtime with its limits, used for one check or one run.

use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Runtime, Value};
use tapline_model::{ScriptError, ScriptOutcome};

use crate::globals::{self, Inputs, Progress};
use crate::limits;
use crate::source::{FILE_NAME, Source};
use crate::thrown::{Thrown, engine_failure};

const NO_PROMISES: &str = "scripts are synchronous, so `then` and `await` would never go on";

pub(crate) struct Interpreter {
    runtime: Runtime,
    progress: Rc<Progress>,
    began: Instant,
    time_limit: Duration,
}

impl Interpreter {
    pub(crate) fn new(time_limit: Duration) -> Result<Self, ScriptError> {
        let began = Instant::now();
        let progress = Rc::new(Progress::default());
        let runtime = Runtime::new().map_err(engine_failure)?;
        runtime.set_memory_limit(limits::MEMORY_BYTES);
        runtime.set_max_stack_size(limits::STACK_BYTES);

        // An interrupt cannot be caught, and it also reaches into a regular expression.
        let watched = progress.clone();
        let must_stop =
            move || watched.unanswered_call.get().is_some() || began.elapsed() >= time_limit;
        runtime.set_interrupt_handler(Some(Box::new(must_stop)));

        // An error inside an `async` function must not go unseen.
        let told = progress.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(move |_, _, reason, _| {
            told.rejection.set(Some(Thrown::of(&reason)));
        })));
        Ok(Self { runtime, progress, began, time_limit })
    }

    pub(crate) fn check(&self, code: &str) -> Result<(), ScriptError> {
        let source = self.source(code)?;
        self.parse(&source.text()).map_err(|thrown| self.error(thrown, &source))
    }

    pub(crate) fn run(&self, code: &str, mut inputs: Inputs) -> Result<ScriptOutcome, ScriptError> {
        let source = self.source(code)?;
        let replies = inputs.replies.len();
        let prelude = std::mem::take(&mut inputs.prelude);
        let context = Context::full(&self.runtime).map_err(engine_failure)?;
        let result = context.with(|ctx| {
            let caught = |error| Thrown::caught(&ctx, error);
            let to_json = globals::install(&ctx, inputs, &self.progress).map_err(caught)?;
            evaluate_file(&ctx, "prelude", &prelude).map_err(|error| {
                Thrown::saying(format!("in the prelude: {}", caught(error).message))
            })?;
            let value = evaluate(&ctx, &source.text()).map_err(caught)?;
            to_json.call::<_, String>((value,)).map_err(caught)
        });

        // A script that caught this error has gone on without the value.
        if let Some(reason) = self.progress.refusal.get() {
            return Err(ScriptError::new(reason));
        }
        // Whatever the script did after this call, it did without the reply.
        if let Some(call) = self.progress.unanswered_call.get() {
            let args = globals::read_json(&call.args, "the call's argument")?;
            return Ok(ScriptOutcome::Call { tool: call.tool.clone(), args });
        }
        let json = result.and_then(|json| self.check_finished(replies).map(|()| json));
        let json = json.map_err(|thrown| self.error(thrown, &source))?;
        let value = globals::read_json(&json, "the value")?;
        Ok(ScriptOutcome::Done { value, log: self.progress.log.take().lines })
    }

    fn source<'a>(&self, code: &'a str) -> Result<Source<'a>, ScriptError> {
        if code.len() > limits::CODE_BYTES {
            return Err(ScriptError::new(limits::code_too_long()));
        }
        let parses = |text: &str| !self.is_out_of_time() && self.parse(text).is_ok();
        Ok(Source::with_object_literal(code, parses))
    }

    /// The library cannot compile a script without running it, so this one throws before all else.
    fn parse(&self, text: &str) -> Result<(), Thrown> {
        let context = Context::full(&self.runtime);
        let context = context.map_err(|error| Thrown::saying(engine_failure(error).message))?;
        context.with(|ctx| {
            _ = evaluate(&ctx, &format!("throw 0;\n{text}"));
            let value = ctx.catch();
            if value.as_int() == Some(0) {
                return Ok(());
            }
            let mut thrown = Thrown::of(&value);
            thrown.position =
                thrown.position.map(|(line, column)| (line.saturating_sub(1), column));
            Err(thrown)
        })
    }

    /// Fails a script that reached its end with something left undone.
    fn check_finished(&self, replies: usize) -> Result<(), Thrown> {
        if self.runtime.is_job_pending() {
            return Err(Thrown::saying(NO_PROMISES));
        }
        if let Some(rejection) = self.progress.rejection.take() {
            return Err(rejection);
        }
        if self.is_out_of_time() {
            return Err(Thrown::saying(limits::out_of_time(self.time_limit)));
        }
        if self.progress.calls.get() < replies {
            return Err(Thrown::saying("run again, the script made fewer calls than before"));
        }
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        self.began.elapsed() >= self.time_limit
    }

    fn error(&self, thrown: Thrown, source: &Source<'_>) -> ScriptError {
        let mut error = ScriptError::new(thrown.message);
        if self.is_out_of_time() {
            error.message = limits::out_of_time(self.time_limit);
        }
        error.position =
            thrown.position.and_then(|(line, column)| source.position_in_code(line, column));
        error.log = self.progress.log.take().lines;
        error
    }
}

/// Runs `text` as a plain script, which is not strict unless it says so.
fn evaluate<'js>(ctx: &Ctx<'js>, text: &str) -> rquickjs::Result<Value<'js>> {
    evaluate_file(ctx, FILE_NAME, text)
}

fn evaluate_file<'js>(ctx: &Ctx<'js>, name: &str, text: &str) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(name.to_owned());
    ctx.eval_with_options(text, options)
}
