//! Exit codes, and errors with their next move.

use std::env;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use serde_json::json;
use tapline_host::model::{Run, RunStatus, StoreError};
use tapline_host::runner::RunError;
use tapline_host::{ErrorKind, Host, HostError, secret_variable};

use crate::commands::Context;
use crate::output::{BAD, BOLD, multiline, print_json, shell_word, styled, tell};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Completed = 0,
    Failed = 1,
    Usage = 2,
    Waiting = 3,
    Unavailable = 4,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl Exit {
    pub(crate) fn of_run(run: &Run) -> Self {
        match run.status {
            RunStatus::Completed => Self::Completed,
            RunStatus::Failed | RunStatus::Cancelled => Self::Failed,
            RunStatus::Waiting => Self::Waiting,
            RunStatus::Pending | RunStatus::Running => Self::Interrupted,
        }
    }

    pub(crate) fn of_error(error: &HostError) -> Self {
        match error.kind() {
            ErrorKind::Usage => Self::Usage,
            ErrorKind::Unavailable => Self::Unavailable,
            ErrorKind::Stopped => Self::Interrupted,
        }
    }

    pub(crate) fn of_failure(error: &anyhow::Error) -> Self {
        error.downcast_ref().map_or(Self::Usage, Self::of_error)
    }

    /// How to exit when the result of these runs could not be written. Exit 2 invites its caller to
    /// mend the command and give it again, so the code is kept if one has sent a guarded action.
    pub(crate) async fn without_output(
        self,
        host: &Host,
        run_ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        for run_id in run_ids {
            let effects = async { host.effects(&host.run(run_id.as_ref()).await?).await };
            if !effects.await.is_ok_and(|effects| effects.guarded_actions.is_empty()) {
                return self;
            }
        }
        self.max(Self::Usage)
    }

    /// Prints what is wrong with the arguments, or the help or version that they ask for.
    pub(crate) fn report_usage(mut error: clap::Error) -> Self {
        if may_echo_a_secret(&error) {
            error.insert(ContextKind::InvalidArg, ContextValue::String("…".to_owned()));
        }
        let _ = error.print();
        if !error.use_stderr() {
            return Self::Completed;
        }
        if env::args_os().take_while(|word| word != "--").any(|word| word == "--json") {
            let message = error.to_string();
            let _ = print_json(&json!({ "error": message.trim_start_matches("error: ").trim() }));
        }
        Self::Usage
    }

    /// Prints an error that left no run to show.
    pub(crate) fn report(error: &anyhow::Error, context: &Context) -> Self {
        tell_failure(error);
        context.junit.fail(error);
        if context.json {
            let _ = print_json(&json!({ "error": format!("{error:#}") }));
        }
        Self::of_failure(error)
    }
}

/// `-p pin 4821` and `answer RUN 48 21` leave a word over, which is part of a secret.
fn may_echo_a_secret(error: &clap::Error) -> bool {
    let takes_secret = |word: &str| {
        ["-p", "--param", "-e", "--env", "answer"].iter().any(|it| word.starts_with(it))
    };
    error.kind() == clap::error::ErrorKind::UnknownArgument
        && error.get(ContextKind::InvalidArg).is_some_and(|word| !word.to_string().starts_with('-'))
        && env::args_os().any(|word| takes_secret(&word.to_string_lossy()))
}

pub(crate) fn tell_failure(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(known) => tell_error(known),
        None => {
            tell(format_args!("{} {}", styled(BAD, "error:"), multiline(&format!("{error:#}"))))
        }
    }
}

pub(crate) fn tell_error(error: &HostError) {
    match error {
        HostError::Workflow(loaded) => tell(loaded.render(true)),
        HostError::Malformed(file) => tell(file.render(true)),
        _ => error
            .to_string()
            .lines()
            .for_each(|line| tell(format_args!("{} {}", styled(BAD, "error:"), multiline(line)))),
    }
    if let Some(hint) = hint(error) {
        tell(format_args!("{} {hint}", styled(BOLD, "help:")));
    }
}

pub(crate) fn how_to_give(secret: &str) -> String {
    format!("give -p {secret}=VALUE, or set {}", secret_variable(secret))
}

/// The flag that gets past an error. The library knows no flags.
fn hint(error: &HostError) -> Option<String> {
    let HostError::Run(error) = error else { return None };
    Some(match error {
        RunError::Invalid(invalid)
            if invalid.problems().iter().any(|it| it.missing_parameter.is_some()) =>
        {
            "give it with -p NAME=VALUE; a secret may also be in TAPLINE_PARAM_<NAME>".to_owned()
        }
        RunError::NoTaskRunner(_) => "name one with --model, and leave out --no-model".to_owned(),
        RunError::MissingSecrets(names) => {
            format!("secrets are never stored; {}", how_to_give(names.first()?))
        }
        RunError::WouldRepeat(_) => {
            "skip it with --from STEP, or send it again with --redo".to_owned()
        }
        RunError::AlreadyRetried(id) => {
            format!("`tapline show {id}` tells what it sent; --redo retries this one all the same")
        }
        RunError::Interrupted { run_id, .. } => format!("go on with `tapline resume {run_id}`"),
        RunError::Store(StoreError::PhoneUsedSince { .. }) => {
            "bring the phone back to this run's own screen, then go on with --anyway".to_owned()
        }
        RunError::Store(StoreError::Behind { store, .. }) => format!(
            "put the newer store back if you have it. Otherwise list those actions with `tapline \
             reconcile --store {}`, check each in its app, and go on by adding --accept",
            shell_word(store)
        ),
        RunError::OtherPhone(_) => {
            "attach the run's own phone, under any serial, or cancel the run".to_owned()
        }
        _ => return None,
    })
}
