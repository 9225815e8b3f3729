//! What each command does.

pub(crate) mod adhoc;
pub(crate) mod approve;
mod attend;
pub(crate) mod batch;
pub(crate) mod convert;
pub(crate) mod decide;
pub(crate) mod files;
#[cfg_attr(not(feature = "fleet"), path = "commands/fleet_absent.rs")]
pub(crate) mod fleet;
pub(crate) mod history;
pub(crate) mod init;
mod junit_file;
mod load;
pub(crate) mod mcp;
mod next_move;
mod overwriting;
pub(crate) mod phones;
pub(crate) mod resume;
pub(crate) mod retry;
pub(crate) mod run;
pub(crate) mod runs;
mod same_command;
pub(crate) mod store;
pub(crate) mod studio;
pub(crate) mod test;
pub(crate) mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use tapline_host::{Host, Options};

use self::junit_file::JunitFile;
use self::overwriting::Named;
use crate::args::{Command, Global};
use crate::exit::Exit;
use crate::output::{note, shell_word};

/// What every command is given.
pub(crate) struct Context {
    pub(crate) json: bool,
    pub(crate) junit: JunitFile,
    store: Option<PathBuf>,
}

impl Context {
    pub(crate) fn new(Global { store, json }: Global) -> Self {
        let store = store.filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { json, junit: JunitFile::default(), store }
    }

    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        if let Some(store) = &self.store {
            options.config.store_path.clone_from(store);
        }
        options.remarks = Some(Arc::new(note));
        options
    }

    /// The options of a server, whose default store goes with the workflows in its `folder`.
    pub(crate) fn options_in(&self, folder: &Path) -> Options {
        let mut options = self.options();
        if self.store.is_none() {
            options.config.store_path = folder.join(&options.config.store_path);
        }
        options
    }

    pub(crate) fn host(&self) -> Host {
        Host::new(self.options())
    }

    /// Refuses, before any work is done, an output that is a folder or that would replace the
    /// store, an input or another output.
    pub(crate) fn check_outputs(&self, outputs: &[Named<'_>], inputs: &[Named<'_>]) -> Result<()> {
        overwriting::check(outputs, inputs, &self.options().config.store_path)
    }

    /// Refuses `--events` beside `--json`, which promises one document.
    pub(crate) fn check_events(&self, has_events: bool) -> Result<()> {
        ensure!(!(has_events && self.json), "--events and --json both use stdout; give one");
        Ok(())
    }

    /// The command line that applies `verb` to a run in this store.
    pub(crate) fn command(&self, verb: &str, run_id: &str) -> String {
        self.command_on_store(&format!("{verb} {}", shell_word(run_id)))
    }

    /// The command line that has these `words`, for this store.
    pub(crate) fn command_on_store(&self, words: &str) -> String {
        let store = self
            .store
            .as_ref()
            .map(|store| format!(" --store {}", shell_word(&store.to_string_lossy())));
        format!("tapline {words}{}", store.unwrap_or_default())
    }
}

pub(crate) async fn dispatch(
    command: Command,
    leading: test::LeadingFlags,
    context: &Context,
) -> Result<Exit> {
    let is_test = matches!(command, Command::Test(_));
    ensure!(is_test || leading.is_empty(), "give options after the command's name");
    match command {
        Command::Init(init) => init.execute(context),
        Command::Validate(validate) => validate.execute(context),
        Command::Run(run) => run.execute(context).await,
        Command::Resume(resume) => resume.execute(context).await,
        Command::Retry(retry) => retry.execute(context).await,
        Command::Batch(batch) => batch.execute(context).await,
        Command::Test(test) => test.execute(leading, context).await,
        Command::Approve(approve) => approve.execute(context).await,
        Command::Deny(deny) => deny.execute(context).await,
        Command::Answer(answer) => answer.execute(context).await,
        Command::Resolve(resolve) => resolve.execute(context).await,
        Command::Cancel(decide) => decide.cancel(context).await,
        Command::Fleet(fleet) => fleet.execute(context).await,
        Command::Runs(runs) => runs.execute(context).await,
        Command::Show(show) => show.execute(context).await,
        Command::Report(report) => report.execute(context).await,
        Command::Prune(prune) => prune.execute(context),
        Command::Backup(backup) => backup.execute(context),
        Command::Reconcile(reconcile) => reconcile.execute(context),
        Command::Devices => phones::devices(context).await,
        Command::Doctor(doctor) => doctor.execute(context).await,
        Command::Screen(screen) => screen.execute(context).await,
        Command::Call(call) => call.execute(context).await,
        Command::Tools(tools) => tools.execute(context),
        Command::Do(goal) => goal.execute(context).await,
        Command::Export(export) => export.execute(context).await,
        Command::Convert(convert) => convert.execute(context),
        Command::Studio(studio) => studio.execute(context).await,
        Command::Mcp(mcp) => mcp.execute(context).await,
        Command::Schema => files::schema(),
        Command::Completions(completions) => completions.execute(),
        Command::Driver(driver) => driver.execute(context),
    }
}
