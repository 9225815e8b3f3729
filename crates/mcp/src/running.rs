//! Starting, resuming and withdrawing runs.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use tapline_host::device::Device;
use tapline_host::model::catalog::Risk;
use tapline_host::model::{
    Origin, Plan, Run, RunStatus, StoreError, ToolCall, Variables, WaitReason,
};
use tapline_host::runner::{Notice, Resume, RunError, Start};
use tapline_host::{Host, HostError};
use tokio::time::{Instant, sleep};

use crate::Server;
use crate::notes::Note;
use crate::protocol::Question;
use crate::repeats::{Job, single_call};
use crate::reply::{Refusal, Reply};
use crate::tools::OnRun;
use crate::turns::{Drive, Turn};

/// In a plan's settings, marks a run that was started here, and so has been admitted.
pub(crate) const ADMITTED: &str = "mcp";
const HELD_RUN_POLL: Duration = Duration::from_millis(200);

/// Whether an agent began the run that is pinned to `plan`.
pub(crate) fn is_agents(plan: &Plan) -> bool {
    plan.settings.contains_key(ADMITTED)
}

impl Server {
    /// Starts a run of `plan`, unless the call repeats one that has started a run already.
    pub(crate) async fn start(
        &self,
        plan: Plan,
        mut variables: Variables,
        phone: Option<&str>,
        again: Option<&str>,
        turn: &Turn,
    ) -> Result<Reply, Refusal> {
        let job = Job::new(&plan, &variables);
        let mut plan = self.grants.admit(plan)?;
        plan.settings.insert(ADMITTED.to_owned(), (&job).into());
        variables.extend(self.grants.values_for(&plan.workflow));
        self.host.check(&plan, &variables)?;
        let again = self.run_to_follow(again, &plan).await?;
        let phone = self.phone(phone).await?;

        let under_way = self.queue.drive().filter(|drive| job.repeats(drive, phone.id()));
        let repeated = match under_way {
            Some(drive) => Some(drive.run_id.clone()),
            None => {
                turn.wait().await?;
                self.repeated_run(&plan, &variables, phone.as_ref(), again.as_deref()).await?
            }
        };
        if let Some(run_id) = repeated {
            turn.caller.repeated_run.get_or_init(|| run_id.clone());
            return self.go_on(&run_id, turn).await;
        }

        let run_id = Start::new_id();
        let drive = new_drive(&run_id, phone.id(), &plan);
        let start = Start::with(variables).id(&run_id).origin(Origin::Mcp);
        let work = async |host: &Host| host.start(plan.clone(), phone.as_ref(), start).await;
        self.drive(&drive, &plan, Some(phone.as_ref()), turn, work).await
    }

    pub(crate) async fn resume_run(&self, asked: OnRun, turn: &Turn) -> Result<Reply, Refusal> {
        self.go_on(&self.find_run(&asked.run)?, turn).await
    }

    /// Waits for a run that is being driven, and resumes one that is not.
    async fn go_on(&self, run_id: &str, turn: &Turn) -> Result<Reply, Refusal> {
        match self.queue.drive().filter(|drive| drive.run_id == run_id) {
            Some(drive) => {
                turn.wait_for(&drive).await?;
                if let Some(reply) = drive.reply.get() {
                    return Ok(reply.clone());
                }
                if drive.is_withdrawn.load(Ordering::SeqCst) {
                    return Err(Refusal::new(format!("run {run_id} is being withdrawn")));
                }
            }
            None => turn.wait().await?,
        }
        let (run, plan) = self.own_run(run_id, "resume", "resumes").await?;
        let resume = Resume::with(self.grants.values_for(&plan.workflow));
        let work = async |host: &Host| loop {
            match host.resume(run_id, resume.clone()).await {
                // A server that is shutting down, or a person's terminal, still drives it.
                Err(HostError::Run(RunError::Store(StoreError::RunHeld { .. })))
                    if !host.options().stop.is_raised() =>
                {
                    sleep(HELD_RUN_POLL).await;
                }
                outcome => break outcome,
            }
        };
        self.drive(&new_drive(run_id, &run.device, &plan), &plan, None, turn, work).await
    }

    pub(crate) async fn withdraw_run(&self, asked: OnRun, turn: &Turn) -> Result<Reply, Refusal> {
        let run_id = self.find_run(&asked.run)?;
        if let Some(drive) = self.queue.drive().filter(|drive| drive.run_id == run_id) {
            drive.is_withdrawn.store(true, Ordering::SeqCst);
            drive.stop.raise();
        }
        turn.wait().await?;
        let (run, _) = self.own_run(&run_id, "cancel", "ends").await?;
        // Ending it would bury the question, and the action might then be sent again.
        if run.waiting.as_ref().is_some_and(|waiting| waiting.reason == WaitReason::InDoubt) {
            let command = self.command("resolve", &run_id);
            return Err(Refusal::new(format!(
                "this run's last action may have happened, which only a person can settle: {command}"
            )));
        }
        if run.is_driven() {
            return Err(Refusal::new("another process is driving this run"));
        }
        let run = self.host.cancel(&run_id, "its agent").await?;
        let reply = Reply { outcome_of: Some(run_id), ..Reply::json(&self.view(&run).await?) };
        if run.status == RunStatus::Cancelled {
            return Ok(reply);
        }
        let why = "nothing was withdrawn, because the run had already ended";
        Ok(reply.led_by("too_late", why).failing(true))
    }

    /// A run can be answered as `running` a moment before it is in the store.
    fn find_run(&self, name: &str) -> Result<String, Refusal> {
        match self.queue.drive() {
            Some(drive) if drive.run_id == name => Ok(drive.run_id.clone()),
            _ => Ok(self.host.run_named(name)?),
        }
    }

    /// A run that an agent began. For any other, the refusal says that a person `does` it by `verb`.
    async fn own_run(&self, run_id: &str, verb: &str, does: &str) -> Result<(Run, Plan), Refusal> {
        let (run, plan) = self.host.run_in_brief(run_id).await?;
        if is_agents(&plan) {
            return Ok((run, plan));
        }
        let command = self.command(verb, run_id);
        Err(Refusal::new(format!("a person began this run, and {does} it with: {command}")))
    }

    /// Does the `work` of driving a run, which other requests can meanwhile follow or stop.
    async fn drive(
        &self,
        drive: &Arc<Drive>,
        plan: &Plan,
        phone: Option<&dyn Device>,
        turn: &Turn,
        work: impl AsyncFnOnce(&Host) -> Result<Run, HostError>,
    ) -> Result<Reply, Refusal> {
        let server_stop = &self.host.options().stop;
        if server_stop.is_raised() {
            return Err(HostError::Stopped.into());
        }
        self.add_note(Note::Untold, &drive.run_id)?;
        turn.begin(drive)?;
        self.first_run_at.get_or_init(Timestamp::now);
        let pass_stop_on = async {
            server_stop.raised().await;
            drive.stop.raise();
            pending().await
        };
        let host = self.host_for(drive);
        let outcome = tokio::select! {
            biased;
            never = pass_stop_on => never,
            outcome = Box::pin(work(&host)) => outcome,
        };

        let reply = match outcome {
            Ok(run) => self.tell_outcome(&run, plan, phone).await?,
            Err(error) => self.tell_error(&drive.run_id, error).await?,
        };
        if !drive.stop.is_raised() {
            drive.reply.get_or_init(|| reply.clone());
        }
        Ok(reply)
    }

    /// A host that obeys the stop signal of `drive`, and keeps its step up to date.
    fn host_for(&self, drive: &Drive) -> Host {
        self.host.with(|options| {
            options.stop = drive.stop.clone();
            let (step_id, listener) = (drive.step_id.clone(), options.listener.take());
            options.listener = Some(Arc::new(move |notice| {
                if let Notice::Began { run, .. } | Notice::StepBegan { run, .. } = notice {
                    step_id.send_replace(run.current_step_id.clone());
                }
                listener.iter().for_each(|listener| listener(notice));
            }));
        })
    }

    async fn tell_outcome(
        &self,
        run: &Run,
        plan: &Plan,
        phone: Option<&dyn Device>,
    ) -> Result<Reply, Refusal> {
        let grants = self.grants.for_run(plan, &run.variables);
        let mut reply = Reply::json(&self.view(run).await?).failing(run.error.is_some());
        // A person may yet take an unfinished run to its end, of which the agent will not know.
        reply.outcome_of = run.status.has_ended().then(|| run.id.clone());
        reply.question = Question::of(run, &grants);
        let spec = single_call(plan).and_then(ToolCall::spec);
        if run.status.has_ended() && spec.is_some_and(|tool| tool.risk > Risk::Low) {
            let screen = async {
                match phone {
                    Some(phone) => self.screen_in_words(phone, &grants).await,
                    None => {
                        let phone = self.host.phone(Some(&run.device)).await?;
                        self.screen_in_words(phone.as_ref(), &grants).await
                    }
                }
            };
            reply.texts.push(screen.await.unwrap_or_else(|Refusal(why)| self.grants.text(&why)));
        }
        Ok(reply)
    }

    /// A run that was cut short may have acted, so the agent is told to resume it.
    async fn tell_error(&self, run_id: &str, error: HostError) -> Result<Reply, Refusal> {
        let mut why = self.grants.text(&error.to_string());
        if let Some(advice) = self.how_to_free_phone(&error).await {
            why = format!("{why}. {advice}");
        }
        let Ok(run) = self.host.run(run_id).await else {
            // It never began, so there is no more to tell.
            let outcome_of = Some(run_id.to_owned());
            return Ok(Reply { outcome_of, ..Reply::words(why) }.failing(true));
        };
        let mut view = self.view(&run).await?;
        view["error"] = why.into();
        let command = self.command("resume", run_id);
        match error {
            HostError::Run(RunError::MissingSecrets(_)) => view["person_runs"] = json!([command]),
            HostError::Run(RunError::Store(StoreError::PhoneUsedSince { .. })) => {
                view["person_runs"] = json!([format!("{command} --anyway")]);
            }
            _ => {}
        }
        Ok(Reply::json(&view).failing(true))
    }

    /// What the agent can do, if `error` says that another run has the phone.
    async fn how_to_free_phone(&self, error: &HostError) -> Option<&'static str> {
        let (holder_id, advice) = match error {
            HostError::Run(RunError::Store(StoreError::PhoneReserved { run_id, .. })) => (
                run_id,
                "Go on with it by resume_run once a person has decided, or end it with withdraw_run.",
            ),
            HostError::Run(RunError::Store(StoreError::PhoneHeld { run_id, .. })) => {
                (run_id, "Wait for it with resume_run.")
            }
            _ => return None,
        };
        // It may be in another store.
        let holder = self.host.run_in_brief(holder_id).await;
        if holder.is_ok_and(|(_, plan)| is_agents(&plan)) {
            Some(advice)
        } else {
            Some("That run is not yours to resume or withdraw, so tell the person.")
        }
    }
}

fn new_drive(run_id: &str, device: &str, plan: &Plan) -> Arc<Drive> {
    Arc::new(Drive {
        run_id: run_id.to_owned(),
        workflow_id: plan.workflow.id.clone(),
        device: device.to_owned(),
        job: Job::of(plan),
        since: Instant::now(),
        stop: Default::default(),
        is_withdrawn: Default::default(),
        step_id: Default::default(),
        reply: Default::default(),
    })
}
