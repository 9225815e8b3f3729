//! Starting, resuming and retrying runs.

use std::sync::Arc;

use tapline_android_adb::Driver;
use tapline_device::Device;
use tapline_maestro::DEVICE_PARAMETER;
use tapline_model::{Plan, Run, Store, Variables};
use tapline_runner::{MemoryStore, Resume, RetryFrom, RunError, Runner, Start};
use tapline_script::JavaScript;

use crate::events::Relay;
use crate::options::Pinned;
use crate::parameters::secrets_in_environment;
use crate::planner::planner;
use crate::{Host, HostError, ModelChoice, recordings};

impl Host {
    /// Refuses what [`start`](Self::start) would, without touching the store or a phone.
    pub fn check(&self, plan: &Plan, variables: &Variables) -> Result<(), HostError> {
        Ok(self.runner_on(Arc::new(MemoryStore::default()), plan)?.check(plan, variables)?)
    }

    /// Runs `plan` on `device` until it ends or needs a person.
    pub async fn start(
        &self,
        mut plan: Plan,
        device: &dyn Device,
        mut start: Start,
    ) -> Result<Run, HostError> {
        if plan.workflow.parameter(DEVICE_PARAMETER).is_some() {
            start = start.variable(DEVICE_PARAMETER, device.id());
        }
        plan.set_catalog(&self.options.catalog);
        let mut pinned = Pinned::of(&plan)?.under(&self.options);
        pinned.driver.get_or_insert_with(|| Driver::Auto.to_string());
        if let Some(folder) = &pinned.recordings {
            // An earlier run of this very plan may have recorded a goal.
            recordings::read(folder, &mut plan)?;
        }
        pinned.pin(&mut plan);
        self.check_store(&plan)?;
        let relay = Relay::for_new_run(self);
        let runner = relay.listening_to(self.runner(&plan)?);
        let outcome = relay.after(runner.start(plan.clone(), device, start).await);
        self.wrap_up(&plan, None, outcome).await
    }

    /// Goes on with a run, on its own phone.
    pub async fn resume(&self, run_id: &str, resume: Resume) -> Result<Run, HostError> {
        self.resume_at(run_id, None, resume).await
    }

    /// Like [`resume`](Self::resume), with the `name` that the run's phone has now.
    #[doc(hidden)]
    pub async fn resume_at(
        &self,
        run_id: &str,
        name: Option<&str>,
        resume: Resume,
    ) -> Result<Run, HostError> {
        let (run, plan) = self.run_in_brief(run_id).await?;
        if run.status.has_ended() {
            return self.run(run_id).await;
        }
        let device = self.phone_of_named(&run, &plan, name).await?;
        self.resume_with_plan(device.as_ref(), &plan, &run, resume).await
    }

    /// The names of the secrets that [`resume`](Self::resume) must be given again for this run.
    pub async fn secrets_needed(&self, run_id: &str) -> Result<Vec<String>, HostError> {
        Ok(Runner::new(self.store()?)
            .catalog(self.options.catalog.clone())
            .secrets_needed(run_id)
            .await?)
    }

    /// Like [`resume`](Self::resume), on a `device` that the caller has opened or made. One that is
    /// not the run's own phone is refused.
    pub async fn resume_on(
        &self,
        run_id: &str,
        device: &dyn Device,
        resume: Resume,
    ) -> Result<Run, HostError> {
        let (run, plan) = self.run_in_brief(run_id).await?;
        if run.status.has_ended() {
            return self.run(run_id).await;
        }
        self.resume_with_plan(device, &plan, &run, resume).await
    }

    async fn resume_with_plan(
        &self,
        device: &dyn Device,
        plan: &Plan,
        run: &Run,
        resume: Resume,
    ) -> Result<Run, HostError> {
        self.check_store(plan)?;
        let relay = Relay::from_now(self, &run.id)?;
        let runner = relay.listening_to(self.runner(plan)?);
        let outcome = relay.after(runner.resume(&run.id, device, resume).await);
        self.wrap_up(plan, Some(run), outcome).await
    }

    /// Starts a new run that takes over from a failed one, on the same phone.
    pub async fn retry(&self, run_id: &str, from: RetryFrom) -> Result<Run, HostError> {
        self.retry_at(run_id, None, from).await
    }

    /// Like [`retry`](Self::retry), with the `name` that the run's phone has now.
    #[doc(hidden)]
    pub async fn retry_at(
        &self,
        run_id: &str,
        name: Option<&str>,
        from: RetryFrom,
    ) -> Result<Run, HostError> {
        let (run, old_plan) = self.run_in_brief(run_id).await?;
        let mut plan = from.corrected_plan().unwrap_or(&old_plan).clone();
        Pinned { recordings: Pinned::of(&plan)?.recordings, ..Pinned::of(&old_plan)? }
            .under(&self.options)
            .pin(&mut plan);
        self.check_store(&plan)?;
        if from.trusts_screen(&run, &plan) {
            self.check_no_other_job_since(&run, &old_plan.workflow)?;
        }
        let device = self.phone_of_named(&run, &plan, name).await?;
        let relay = Relay::for_new_run(self);
        let runner = relay.listening_to(self.runner(&plan)?);
        let outcome =
            relay.after(runner.retry(run_id, device.as_ref(), from.plan(plan.clone())).await);
        self.wrap_up(&plan, None, outcome).await
    }

    /// Refuses work that may send a guarded action while the store is behind. The store would refuse
    /// that action itself, but only once the steps before it had been done.
    #[doc(hidden)]
    pub fn check_store(&self, plan: &Plan) -> Result<(), HostError> {
        // An emptied store is a file too.
        if !self.store_path().exists() {
            return Ok(());
        }
        match self.store()?.check_not_behind() {
            // Judging every step of a long workflow takes time, so it comes last.
            Err(error) if self.may_have_guarded_actions(plan) => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn runner(&self, plan: &Plan) -> Result<Runner, HostError> {
        self.runner_on(self.store()?, plan)
    }

    fn runner_on(&self, store: Arc<dyn Store>, plan: &Plan) -> Result<Runner, HostError> {
        self.check_webhook()?;
        let options = &self.options;
        let pinned = Pinned::of(plan)?.under(options);
        let mut config = options.config.clone();
        config.screenshots = pinned.screenshots.unwrap_or(config.screenshots);
        let mut runner = Runner::new(store)
            .config(config)
            .policy(options.policy.clone())
            .catalog(options.catalog.clone())
            .conditions(options.conditions.clone())
            .script_engine(Arc::new(JavaScript::default()))
            .stop_on(options.stop.clone());
        for (name, value) in secrets_in_environment().into_iter().chain(options.hidden.clone()) {
            runner = runner.hiding(&name, &value);
        }
        for (tool, name) in &options.allowed_tools {
            runner = runner.allowing(tool, name);
        }
        if let Some(folder) = options.folder.clone() {
            runner = runner
                .checking_files(move |path| folder.check(path).map_err(|error| error.to_string()));
        }
        if let Some(approver) = &options.approver {
            runner = runner.approving_as(approver);
        }
        if let Some(listener) = options.listener.clone() {
            runner = runner.listener(move |notice| listener(notice));
        }
        if let Some(ModelChoice::Use(model)) = pinned.model.filter(|_| plan.has_goals()) {
            let planner = planner(&model)?;
            runner = runner.task_runner(move |_| planner.clone());
        }
        Ok(runner)
    }

    /// `before` is the run as it was before it was resumed.
    async fn wrap_up(
        &self,
        plan: &Plan,
        before: Option<&Run>,
        outcome: Result<Run, RunError>,
    ) -> Result<Run, HostError> {
        if let Err(
            RunError::PhoneLost { run_id, .. }
            | RunError::PhoneBusy { run_id, .. }
            | RunError::PlannerAway { run_id, .. },
        ) = &outcome
            && let Ok((run, _)) = self.run_in_brief(run_id).await
        {
            self.notify(&run).await;
        }
        let run = outcome?;
        let question = |run: &Run| run.waiting.as_ref().map(|waiting| waiting.number);
        if run.status.has_ended() || question(&run) != before.and_then(question) {
            self.notify(&run).await;
        }
        self.keep_recordings(plan, &run);
        if let Err(error) = self.export_screenshots(&run).await {
            self.remark(&format!("a screenshot is in the store only: {error}"));
        }
        Ok(run)
    }
}
