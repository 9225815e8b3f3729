//! Saying how a run came out: on stdout, in the files that were asked for, and what to do next.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tapline_host::model::{Run, RunStatus, StoreError};
use tapline_host::runner::RunError;
use tapline_host::{Host, HostError, report, write_file, write_saved};

use super::Ending;
use crate::commands::Context;
use crate::commands::next_move::next_move;
use crate::exit::{Exit, how_to_give, tell_error, tell_failure};
use crate::options::PersonFlags;
use crate::output::{note, shell_word, tell};
use crate::shown::ShownRun;
use crate::summary;

pub(crate) struct Reporter<'a> {
    context: &'a Context,
    host: Host,
    junit: Option<PathBuf>,
    /// Where what the run saves is written.
    out: Option<PathBuf>,
    /// Whether stdout is kept for events.
    has_events: bool,
    /// Whether the run is one of several, which `--json` prints together as one document.
    pub(crate) is_one_of_several: bool,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(
        context: &'a Context,
        host: Host,
        flags: &PersonFlags,
        out: Option<&Path>,
    ) -> Self {
        Self {
            context,
            host,
            junit: flags.junit.clone(),
            out: out.map(Path::to_owned),
            has_events: flags.events,
            is_one_of_several: false,
        }
    }

    /// Prints the run, as `in_words` or as JSON, and last the command that takes it further.
    pub(crate) async fn conclude(&self, ending: &Ending, in_words: &str) -> Result<Exit> {
        let Ending { run, error } = ending;
        let written = self.write_junit(run).await.inspect_err(tell_error);
        let written = self.write_saved(run).await.inspect_err(tell_error).and(written);
        let printed = self.print(run, in_words).await.inspect_err(|error| {
            tell_failure(error);
            tell(summary::outcome(run, |_| false));
        });
        error.iter().for_each(tell_error);
        self.tell_next_move(ending).await;
        let exit = error.as_ref().map_or_else(|| Exit::of_run(run), Exit::of_error);
        if written.is_ok() && printed.is_ok() {
            return Ok(exit);
        }
        Ok(exit.without_output(&self.host, [&run.id]).await)
    }

    async fn print(&self, run: &Run, in_words: &str) -> Result<()> {
        let shown = ShownRun::new(&self.host, run).await?;
        if self.has_events || self.is_one_of_several && self.context.json {
            tell(shown.in_words(self.context, in_words));
            return Ok(());
        }
        shown.print(self.context, in_words)
    }

    async fn write_junit(&self, run: &Run) -> Result<(), HostError> {
        let Some(path) = &self.junit else { return Ok(()) };
        write_file(path, report::junit([self.host.record(&run.id).await?])?.as_bytes())
    }

    /// Half a list would pass for a whole one, so only a completed run has its values written.
    async fn write_saved(&self, run: &Run) -> Result<(), HostError> {
        let Some(path) = &self.out else { return Ok(()) };
        if run.status != RunStatus::Completed {
            note(&format!("{} is not written, since the run has not completed", path.display()));
            return Ok(());
        }
        write_saved(path, run, &self.host.run_in_brief(&run.id).await?.1.workflow)
    }

    async fn tell_next_move(&self, Ending { run, error }: &Ending) {
        let mut flags = String::new();
        if let Some(path) = &self.junit {
            flags += &format!(" --junit {}", shell_word(&path.to_string_lossy()));
        }
        if let Some(path) = &self.out {
            flags += &format!(" --out {}", shell_word(&path.to_string_lossy()));
        }
        if self.has_events {
            flags += " --events";
        }
        if let Some(HostError::Run(RunError::Store(StoreError::PhoneUsedSince { .. }))) = error {
            flags += " --anyway";
        }
        if let Some(HostError::Run(RunError::Store(StoreError::Behind { .. }))) = error {
            return;
        }
        let Some(next) = next_move(self.context, run, &flags) else { return };
        // Not in the command itself, where a pasted `VALUE` would be typed into the app.
        for name in self.host.secrets_needed(&run.id).await.unwrap_or_default() {
            let how = how_to_give(&name);
            note(&format!("`resume` will ask for `{name}` again; in a script, {how}"));
        }
        tell(next);
    }
}
