//! Tapline's journal of runs, in one SQLite file that many processes can share.
//!
//! [`SqliteStore`] implements [`Store`](tapline_model::Store). Every write is one transaction, on
//! disk when it returns. Calls block for that long, and need no particular async runtime.
//!
//! A claim on a run or a phone is a lock of the operating system, so the death of its process
//! releases it at once. Run locks are in the folder `<store>-locks`. A real phone's lock is shared
//! by all of a user's stores, in `$TAPLINE_HOME` or else `~/.tapline`.
//!
//! Both folders also keep a mark of each guarded action. A store that has been put back to before
//! one refuses the next, with [`Behind`](tapline_model::StoreError::Behind).
//!
//! ```
//! use tapline_store::model::{Checkpoint, Definition, Run, RunStatus, Step, Store, Workflow};
//! use tapline_store::{RunFilter, SqliteStore};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("workflows.sqlite3");
//! let mut definition = Definition::new("go-home", "Go home");
//! definition.steps.push(Step::call("home", "press_home"));
//! let plan = Workflow::new(definition)?.into();
//!
//! let store = SqliteStore::open(&path)?;
//! let mut run = Run::new("first", "go-home", "sim", jiff::Timestamp::now());
//! let claim = store.create_run(&run, &plan).await?;
//! run.status = RunStatus::Running;
//! store.checkpoint(&claim, Checkpoint::new(&run, "")).await?;
//!
//! // Nobody drives the run any more, as if its process had died.
//! drop(claim);
//! let found = SqliteStore::open(&path)?.list_runs(&RunFilter::default().unfinished())?.pop();
//! assert!(found.is_some_and(|run| run.id == "first" && run.interrupted));
//! # Ok(())
//! # }
//! ```

mod backup;
mod batches;
mod behind;
mod claims;
mod database;
mod evidence;
mod fault;
mod files;
mod journal;
mod lock;
mod marks;
mod migrations;
mod plans;
mod prune;
mod reserve;
mod runs;
mod search;
mod starts;
mod store;
mod suites;
mod tail;
mod transaction;

#[doc(hidden)]
pub use batches::{BatchBook, BatchProgress, BookedRow, Denial, RowKey, approvers};
#[doc(hidden)]
pub use claims::PhoneHolder;
#[doc(hidden)]
pub use evidence::KeptEvidence;
#[doc(hidden)]
pub use marks::MarkedAction;
#[doc(hidden)]
pub use reserve::release_reserve;
pub use search::{FindError, RunFilter};
pub use store::{SqliteStore, user_folder};
#[doc(hidden)]
pub use suites::{OpenSuite, SuiteProgress};
#[doc(hidden)]
pub use tail::{JournalPosition, JournalTail};
pub use tapline_model as model;
