//! Staying with a run for as long as the person at the terminal gives what it needs.

mod asking;
mod reporter;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tapline_host::model::template::as_text;
use tapline_host::model::{Definition, Plan, Run, Variables, Waiting};
use tapline_host::runner::{Answer, Resume, RunError};
use tapline_host::{Host, HostError, Inputs, check_results_name, missing_secrets, parameters};

use self::asking::ask_for_decision;
use self::reporter::Reporter;
use super::Context;
use crate::exit::{Exit, tell_error};
use crate::options::PersonFlags;
use crate::output::{inline, tell};
use crate::progress::Progress;
use crate::{person, summary};

pub(crate) struct Attendant<'a> {
    pub(crate) host: Host,
    progress: Arc<Progress>,
    pub(crate) inputs: Inputs,
    /// The parameters and secrets so far, since each resume needs the secrets again.
    pub(crate) variables: Variables,
    pub(crate) reporter: Reporter<'a>,
}

/// A run as this process leaves it.
pub(crate) struct Ending {
    pub(crate) run: Run,
    error: Option<HostError>,
}

/// What the person has said about the phone of a run that is resumed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resuming<'a> {
    /// The name that it has now.
    pub(crate) device: Option<&'a str>,
    /// Whether to go on even though another run has used it since.
    pub(crate) anyway: bool,
}

impl<'a> Attendant<'a> {
    pub(crate) fn new(context: &'a Context, flags: &PersonFlags) -> Result<Self> {
        Self::with_files(context, flags, None, None)
    }

    /// For a command that reads a `workflow` file, or writes what its run saves to `out`.
    pub(crate) fn with_files(
        context: &'a Context,
        flags: &PersonFlags,
        workflow: Option<&Path>,
        out: Option<&Path>,
    ) -> Result<Self> {
        let read = [("the workflow", workflow), ("the policy", flags.policy())];
        let junit = flags.junit.as_deref();
        context.check_outputs(&[("--junit", junit)], &read)?;
        // From here on, an error also replaces an earlier report. A file that cannot be written is
        // told of when the run is over, with its result.
        context.junit.begin(junit).ok();
        context.check_outputs(&[("--out", out), ("--junit", junit)], &read)?;
        out.map(check_results_name).transpose()?;
        context.check_events(flags.events)?;

        let mut options = context.options();
        flags.apply(&mut options)?;
        let progress = Arc::new(Progress::default());
        let listener = progress.clone();
        options.listener = Some(Arc::new(move |notice| listener.show(notice)));
        person::stop_on_signals(options.stop.clone())?;
        let inputs = flags.parameters.inputs()?;
        // The phone may show a secret that no workflow reads.
        let secrets = inputs.secret_values().into_iter();
        let host = Host::new(options).hiding(secrets.map(|(name, it)| (name, as_text(&it).into())));
        Ok(Self {
            reporter: Reporter::new(context, host.clone(), flags, out),
            host,
            progress,
            inputs,
            variables: Variables::new(),
        })
    }

    /// Forgets the last run and its secrets, and keeps `values` for the next.
    pub(crate) fn turn_to_another_run(&mut self, values: Vec<(String, String)>) {
        self.progress.forget_run();
        self.variables.clear();
        self.inputs.values = values;
    }

    pub(crate) fn given_names(&self) -> Vec<String> {
        self.inputs.values.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Keeps the values that are for `plan`, under its names for them.
    pub(crate) fn prepare_for(&mut self, plan: &Plan) {
        self.inputs.values = self.inputs.values_for(plan);
    }

    /// Takes the values from the flags and the environment.
    pub(crate) fn take_parameters(&mut self, workflow: &Definition) -> Result<()> {
        self.variables.extend(parameters(workflow, self.inputs.values.clone())?);
        Ok(())
    }

    /// Takes the values that a new run needs, prompting for secrets.
    pub(crate) async fn gather(&mut self, workflow: &Definition) -> Result<()> {
        self.take_parameters(workflow)?;
        self.prompt_for(&missing_secrets(workflow, &self.variables)).await;
        if self.host.options().stop.is_raised() {
            return Err(HostError::Stopped.into());
        }
        Ok(())
    }

    /// Tells whether all of `secrets` were given.
    async fn prompt_for(&mut self, secrets: &[String]) -> bool {
        for name in secrets {
            let Some(value) = person::ask_secret(name, &self.host.options().stop).await else {
                return false;
            };
            self.variables.insert(name.clone(), value.into());
        }
        true
    }

    /// Makes an attempt, and another if it only lacked secrets that the person then gives.
    pub(crate) async fn with_secrets(
        &mut self,
        attempt: impl AsyncFn(&Host, Variables) -> Result<Run, HostError>,
    ) -> Result<Run, HostError> {
        match attempt(&self.host, self.variables.clone()).await {
            Err(HostError::Run(RunError::MissingSecrets(names)))
                if self.prompt_for(&names).await =>
            {
                attempt(&self.host, self.variables.clone()).await
            }
            outcome => outcome,
        }
    }

    async fn resume(&mut self, run_id: &str, how: Resuming<'_>) -> Result<Run, HostError> {
        self.with_secrets(async |host, secrets| {
            host.resume_at(run_id, how.device, Resume::with(secrets).anyway(how.anyway)).await
        })
        .await
    }

    /// Goes on for as long as the person answers. An error with no run to show is passed up.
    pub(crate) async fn attend(
        &mut self,
        mut outcome: Result<Run, HostError>,
        known_id: Option<&str>,
    ) -> Result<Ending> {
        loop {
            self.progress.clear();
            let run = match outcome {
                Ok(run) => run,
                Err(error) => return self.cut_short(error, known_id).await,
            };
            let Some(waiting) = &run.waiting else { return Ok(Ending { run, error: None }) };
            tell(summary::question(waiting));
            if !self.put(&run.id, waiting).await {
                let is_stopped = self.host.options().stop.is_raised();
                return Ok(Ending { run, error: is_stopped.then_some(HostError::Stopped) });
            }
            outcome = self.resume(&run.id, Resuming::default()).await;
        }
    }

    async fn cut_short(&self, error: HostError, known_id: Option<&str>) -> Result<Ending> {
        let run_id = self.progress.run_id().or(known_id.map(str::to_owned));
        let Some(run_id) = run_id.filter(|_| Exit::of_error(&error) != Exit::Usage) else {
            return Err(error.into());
        };
        match self.host.run(&run_id).await {
            Ok(run) => Ok(Ending { run, error: Some(error) }),
            Err(_) => Err(error.into()),
        }
    }

    /// Puts a question to the person, and tells whether they answered.
    async fn put(&mut self, run_id: &str, waiting: &Waiting) -> bool {
        let stop = self.host.options().stop.clone();
        if let Some(name) = &waiting.secret {
            let Some(secret) = person::ask_secret(&inline(&waiting.message), &stop).await else {
                return false;
            };
            self.variables.insert(name.clone(), secret.into());
            return true;
        }
        let Some(decision) = ask_for_decision(waiting.reason, &stop).await else {
            return false;
        };
        // Somebody else may have answered meanwhile, and the run may be at its next question.
        let answer = Answer { question: waiting.number, decision, by: &person::name(), reason: "" };
        let decided = self.host.answer(run_id, answer).await;
        decided.inspect_err(tell_error).is_ok()
    }

    /// Attends a workflow's run to its end, and prints it with what its steps saved.
    pub(crate) async fn see_through(
        &mut self,
        workflow: &Definition,
        outcome: Result<Run, HostError>,
        known_id: Option<&str>,
    ) -> Result<Exit> {
        let ending = self.attend(outcome, known_id).await?;
        let in_words = summary::outcome(&ending.run, |name| workflow.parameter(name).is_none());
        self.reporter.conclude(&ending, &in_words).await
    }

    /// Resumes a run of `workflow`, and sees it through.
    pub(crate) async fn go_on(
        &mut self,
        run_id: &str,
        workflow: &Definition,
        how: Resuming<'_>,
    ) -> Result<Exit> {
        let outcome = self.resume(run_id, how).await;
        self.see_through(workflow, outcome, Some(run_id)).await
    }
}
