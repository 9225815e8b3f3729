//! Tapline's layers put together: phones and stores opened by name, workflow files loaded with
//! their skills and recordings, and runs and batches on them. The command line, the MCP server and
//! the fleet worker are thin shells around a [`Host`].
//!
//! [`Host::spawn`] drives a run in the background, and [`Host::events_since`] reads what has
//! happened to one.
//!
//! ```
//! use tapline_host::model::{RunStatus, Variables};
//! use tapline_host::runner::Start;
//! use tapline_host::{Host, Options};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("settings.json");
//! std::fs::write(
//!     &file,
//!     r#"{ "version": 1, "id": "settings", "title": "Open Settings",
//!          "steps": [{ "id": "open", "tool": "tap", "args": { "text": "Settings" } }] }"#,
//! )?;
//!
//! let mut options = Options::default();
//! options.config.store_path = folder.path().join("runs.sqlite3");
//! let host = Host::new(options);
//!
//! let plan = host.load(&file)?.into_plan()?;
//! let phone = host.phone(Some("sim")).await?;
//! let run = host.start(plan, phone.as_ref(), Start::with(Variables::new())).await?;
//! assert_eq!(run.status, RunStatus::Completed);
//! # Ok(())
//! # }
//! ```

mod adhoc;
mod advice;
pub mod batch;
mod decisions;
mod driver;
mod error;
mod events;
mod files;
mod folder;
mod guarded;
mod history;
mod inputs;
mod jobs;
mod keys;
mod load;
#[cfg_attr(not(feature = "http"), path = "notify_absent.rs")]
mod notify;
mod options;
mod parameters;
mod phones;
mod planner;
mod policy_file;
mod recordings;
mod rows;
mod runs;
mod saved;
mod screen;
mod screenshots;
mod skills;
pub mod suite;
mod tables;
mod task;
mod values;

use std::path::Path;
use std::sync::{Arc, OnceLock};

#[doc(hidden)]
pub use adhoc::{call_plan, goal_plan};
#[doc(hidden)]
pub use advice::shell_word;
pub use driver::install_driver;
pub use error::{ErrorKind, HostError};
pub use events::{Cursor, EventPage, RunEvent, RunEventKind};
#[doc(hidden)]
pub use files::{read_file, write_file, write_new_file};
#[doc(hidden)]
pub use folder::Folder;
pub use inputs::Inputs;
#[doc(hidden)]
pub use jobs::Unfinished;
#[doc(hidden)]
pub use keys::is_of_fleet;
pub use load::Loaded;
#[doc(hidden)]
pub use options::default_catalog;
pub use options::{Model, ModelChoice, ModelMode, Options};
#[doc(hidden)]
pub use parameters::{masking_environment, parameter_value, with_inputs_from};
pub use parameters::{missing_secrets, parameters, secret_variable};
#[doc(hidden)]
pub use phones::is_simulated;
pub use policy_file::load_policy;
pub use rows::{HiddenRows, Row, RowOptions, Rows};
pub use saved::write_saved;
pub use screen::{ListedElement, Listing};
#[doc(hidden)]
pub use tables::check_results_name;
use tapline_store::SqliteStore;
pub use task::Task;
pub use values::DateOrder;
pub use {
    tapline_android_adb as adb, tapline_conditions as conditions, tapline_device as device,
    tapline_maestro as maestro, tapline_model as model, tapline_policy as policy,
    tapline_report as report, tapline_runner as runner, tapline_schema as schema,
    tapline_script as script, tapline_sim as sim, tapline_store as store, tapline_tools as tools,
};

/// One store, and the options under which runs are started and resumed in it. Clones share the store.
#[derive(Clone)]
pub struct Host {
    options: Options,
    store: Arc<OnceLock<Arc<SqliteStore>>>,
}

impl Host {
    /// A host that has opened nothing yet.
    pub fn new(mut options: Options) -> Self {
        options.add_own_parts();
        Self { options, store: Arc::default() }
    }

    /// Its options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// A host with other options, such as a stop signal of its own.
    #[must_use]
    pub fn with(&self, edit: impl FnOnce(&mut Options)) -> Self {
        let mut host = self.clone();
        edit(&mut host.options);
        host.options.add_own_parts();
        if host.store_path() != self.store_path() {
            host.store = Arc::default();
        }
        host
    }

    /// A host that masks these `secrets`, each a name and a value, in all its runs.
    #[doc(hidden)]
    #[must_use]
    pub fn hiding(&self, secrets: impl IntoIterator<Item = (String, String)>) -> Self {
        self.with(|options| options.hidden.extend(secrets))
    }

    /// Its store, which is created if it does not exist.
    pub fn store(&self) -> Result<Arc<SqliteStore>, HostError> {
        match self.store.get() {
            Some(store) => Ok(store.clone()),
            None => Ok(self.keep(SqliteStore::open(self.store_path())?)),
        }
    }

    /// Its store, if that exists. Looking at runs creates nothing.
    pub fn existing_store(&self) -> Result<Option<Arc<SqliteStore>>, HostError> {
        match self.store.get() {
            Some(store) => Ok(Some(store.clone())),
            None => {
                Ok(SqliteStore::open_existing(self.store_path())?.map(|store| self.keep(store)))
            }
        }
    }

    fn keep(&self, store: SqliteStore) -> Arc<SqliteStore> {
        self.store
            .get_or_init(|| Arc::new(store.with_catalog(self.options.catalog.clone())))
            .clone()
    }

    fn store_path(&self) -> &Path {
        &self.options.config.store_path
    }

    fn remark(&self, remark: &str) {
        self.options.remarks.iter().for_each(|tell| tell(remark));
    }
}
