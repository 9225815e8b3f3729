//! Runs' ids: the keys that people give, and the random ones that Tapline draws.

use tapline_model::{Plan, Run, Variables};
use tapline_store::RunFilter;

use crate::jobs::changed_parameters;
use crate::{Host, HostError};

const MAX_KEY_CHARS: usize = 200;

impl Host {
    /// The run that has `key` for its id, if there is one. It is an error if that is another job.
    #[doc(hidden)]
    pub async fn run_with_key(
        &self,
        key: &str,
        plan: &Plan,
        variables: &Variables,
    ) -> Result<Option<Run>, HostError> {
        check_key(key)?;
        let Some(store) = self.existing_store()? else { return Ok(None) };
        let refuse = |why: String| {
            Err(HostError::Usage(format!("run `{key}` {why}; another job needs another key")))
        };
        if self.runs(&RunFilter::default().id(key))?.is_empty() {
            if store.was_removed(key)? {
                return refuse("has been run, and is no longer in the store".to_owned());
            }
            return Ok(None);
        }
        let (run, old) = self.run_in_brief(key).await?;
        if run.definition_id != plan.workflow.id {
            return refuse(format!("is of the workflow `{}`", run.definition_id));
        }
        let began_with = store.starting_variables(key)?;
        let mut changed = changed_parameters(&old.workflow, &began_with, variables);
        let is_new = |name: &&String| old.workflow.parameter(name).is_none();
        let secrets = plan.workflow.secret_names();
        let added = variables.keys().filter(is_new).map(String::as_str);
        changed.extend(added.filter(|name| !secrets.contains(name)));
        if !changed.is_empty() {
            return refuse(format!("was begun with another `{}`", changed.join("`, `")));
        }
        Ok(Some(run))
    }

    /// The id of the run that a person means by `name`. Only an id that Tapline drew may be cut
    /// short, since the start of a key is another key: `invoice-1` is not `invoice-10`.
    #[doc(hidden)]
    pub fn run_named(&self, name: &str) -> Result<String, HostError> {
        let id = self.find_run(name)?;
        if id == name {
            return Ok(id);
        }
        if self.store()?.was_removed(name)? {
            return Err(HostError::Usage(format!("run `{name}` is no longer in the store")));
        }
        if !is_drawn(&id) {
            let message = format!("there is no run `{name}`; give a key in full, such as `{id}`");
            return Err(HostError::Usage(message));
        }
        Ok(id)
    }
}

/// Whether `id` is a run's own random id, or a fleet's, which ends in `@` and a UUID.
pub(crate) fn is_drawn(id: &str) -> bool {
    is_hex(id, 16) || is_of_fleet(id)
}

/// Whether the run with this id is a fleet job's, which its worker drives.
pub fn is_of_fleet(run_id: &str) -> bool {
    run_id.rsplit_once('@').is_some_and(|(_, execution)| is_hex(&execution.replace('-', ""), 32))
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A key is printed, and typed as the argument of `resume` and `show`.
fn check_key(key: &str) -> Result<(), HostError> {
    let is_plain = (1..=MAX_KEY_CHARS).contains(&key.chars().count())
        && key.trim() == key
        && !key.starts_with('-')
        && !key.contains(char::is_control);
    if is_plain {
        return Ok(());
    }
    Err(HostError::Usage(format!(
        "a run's key is 1 to {MAX_KEY_CHARS} characters on one line, with no `-` first and no space \
         at either end"
    )))
}
