//! The secrets of unfinished runs and batches. They are in memory only.

use std::collections::BTreeSet;

use tapline_host::model::template::as_text;
use tapline_host::model::{Plan, Run, Variables};
use tapline_host::policy::Secrets;
use tapline_host::{HostError, masking_environment, parameters};

use super::Job;
use crate::state::Studio;

impl Studio {
    /// Keeps `secrets` until the run ends, so that nobody is asked for them again.
    pub(crate) fn keep_secrets(&self, run_id: &str, secrets: Variables) {
        self.keep_secrets_of(Job::Run(run_id.to_owned()), secrets);
    }

    pub(crate) fn keep_secrets_of(&self, job: Job, secrets: Variables) {
        secrets.iter().for_each(|(name, value)| self.hide(name, &as_text(value)));
        if !secrets.is_empty() {
            self.driving.memory().secrets.entry(job).or_default().extend(secrets);
        }
    }

    /// Adds a secret to the [masks](Self::masks).
    pub(crate) fn hide(&self, name: &str, value: &str) {
        self.driving.memory().hidden.insert((name.to_owned(), value.to_owned()));
    }

    /// Masks every secret that this process knows, since a phone may show one after its run.
    pub(crate) fn masks(&self) -> Secrets {
        let mut masks = masking_environment();
        self.driving.memory().hidden.iter().for_each(|(name, value)| masks.hide(name, value));
        masks
    }

    pub(crate) fn kept_secrets(&self, job: &Job) -> Variables {
        self.driving.memory().secrets.get(job).cloned().unwrap_or_default()
    }

    /// The secrets that are at hand for `run`: the environment's, its batch's and its own.
    pub(crate) fn secrets_for(&self, run: &Run, plan: &Plan) -> Result<Variables, HostError> {
        let mut secrets = parameters(&plan.workflow, [])?;
        if let Some((batch, _)) = self.host.store()?.batch_of_run(&run.id)? {
            secrets.extend(self.kept_secrets(&Job::Batch(batch)));
        }
        secrets.extend(self.kept_secrets(&Job::Run(run.id.clone())));
        // An earlier answer, such as a one-time code, does not answer a new question.
        secrets.retain(|name, _| Some(name) != awaited(run));
        Ok(secrets)
    }

    /// The secrets without which `run` cannot go on, besides one that it asks for itself.
    pub(crate) async fn secrets_lacking(
        &self,
        run: &Run,
        plan: &Plan,
    ) -> Result<BTreeSet<String>, HostError> {
        let at_hand = self.secrets_for(run, plan)?;
        let needed = self.host.secrets_needed(&run.id).await?.into_iter();
        Ok(needed
            .filter(|name| !at_hand.contains_key(name) && Some(name) != awaited(run))
            .collect())
    }

    /// The secrets to ask of whoever decides `run`: those that it and the rest of its batch lack.
    pub(crate) async fn secrets_to_ask(
        &self,
        run: &Run,
        plan: &Plan,
    ) -> Result<BTreeSet<String>, HostError> {
        let store = self.host.store()?;
        let batch = store.batch_of_run(&run.id)?.map(|(batch, _)| batch);
        let mut names = self.secrets_lacking(run, plan).await?;
        if let Some(batch) = batch
            && let Some(recipe) = self.host.recipe(batch)?
        {
            names.extend(recipe.secrets_needed(&self.kept_secrets(&Job::Batch(batch))));
        }
        Ok(names)
    }

    /// Keeps what the decider of `run_id` has given, for that run and for the rest of its batch.
    pub(crate) fn keep_asked_secrets(
        &self,
        run_id: &str,
        mut secrets: Variables,
    ) -> Result<(), HostError> {
        self.keep_secrets(run_id, secrets.clone());
        if let Some((batch, _)) = self.host.store()?.batch_of_run(run_id)?
            && let Some(recipe) = self.host.recipe(batch)?
        {
            let needed = recipe.secrets_needed(&self.kept_secrets(&Job::Batch(batch)));
            secrets.retain(|name, _| needed.contains(name));
            self.keep_secrets_of(Job::Batch(batch), secrets);
        }
        Ok(())
    }
}

/// Those of `values` that are secrets of `plan`.
pub(crate) fn secrets_among(plan: &Plan, mut values: Variables) -> Variables {
    let names = plan.secret_names();
    values.retain(|name, _| names.contains(name.as_str()));
    values
}

fn awaited(run: &Run) -> Option<&String> {
    run.waiting.as_ref()?.secret.as_ref()
}
