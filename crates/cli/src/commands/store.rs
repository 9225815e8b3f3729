//! The commands that look after the store: `backup`, `reconcile` and `prune`.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use jiff::{Span, ZonedDateTime};
use serde_json::json;
use tapline_host::model::StoreError;
use tapline_host::store::{MarkedAction, SqliteStore, release_reserve};
use tapline_host::{Host, HostError};

use super::Context;
use crate::exit::Exit;
use crate::output::{count, inline, print, print_json, tell};
use crate::{person, summary};

#[derive(Args)]
pub(crate) struct Backup {
    /// The new file
    file: PathBuf,
}

impl Backup {
    pub(crate) fn execute(self, context: &Context) -> Result<Exit> {
        context.check_outputs(&[("the backup", Some(&self.file))], &[])?;
        if self.file.symlink_metadata().is_ok() {
            bail!("{} exists, and is never overwritten", self.file.display());
        }
        let host = context.host();
        let store = host.existing_store()?.with_context(|| no_store(&host))?;
        store.backup(&self.file).map_err(HostError::from)?;
        if context.json {
            print_json(&json!({ "backup": self.file.to_string_lossy() }))?;
        } else {
            print(self.file.display())?;
        }
        Ok(Exit::Completed)
    }
}

fn no_store(host: &Host) -> String {
    format!("there is no store at {}", host.options().config.store_path.display())
}

#[derive(Args)]
pub(crate) struct Reconcile {
    /// Go on without them. Their runs are cancelled, and their keys stay used
    #[arg(long)]
    accept: bool,
}

impl Reconcile {
    pub(crate) fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        // An emptied store is a file with nothing in it, which opening makes a store again.
        let lost = if host.options().config.store_path.exists() {
            self.lost_by(&*host.store()?).map_err(HostError::from)?
        } else {
            Vec::new()
        };
        if context.json {
            print_json(&json!({ "lost": lost, "accepted": self.accept }))?;
        } else if lost.is_empty() {
            print("the store has lost no guarded action")?;
        } else {
            lost.iter().try_for_each(|action| print(line(action)))?;
        }
        if lost.is_empty() {
            return Ok(Exit::Completed);
        }
        let actions = count(lost.len(), "guarded action");
        if self.accept {
            tell(format_args!(
                "accepted the loss of {actions}, so guarded work can go on. Each counts as sent: \
                 do not start its job or its row again."
            ));
            return Ok(Exit::Completed);
        }
        tell(format_args!(
            "the store has no record of {actions}. Check each in its app; starting its job or its \
             row again would repeat it."
        ));
        tell(format_args!("to go on: {}", context.command_on_store("reconcile --accept")));
        Ok(Exit::Unavailable)
    }

    fn lost_by(&self, store: &SqliteStore) -> Result<Vec<MarkedAction>, StoreError> {
        if self.accept { store.accept_loss(&person::name()) } else { store.lost_actions() }
    }
}

fn line(action: &MarkedAction) -> String {
    let MarkedAction { run_id, definition_id, device, call, .. } = action;
    let values = action.values.iter().map(|(name, value)| format!(" {name}={value:?}"));
    inline(&format!(
        "{}  {}  in run {run_id} on {device}: {definition_id}{}",
        summary::local_time(call.timestamp),
        call.call,
        values.collect::<String>()
    ))
}

#[derive(Args)]
pub(crate) struct Prune {
    /// How long ago a run must have ended, such as `30d`, `12h` or `0s`
    #[arg(long, value_name = "AGE", default_value = "30d", value_parser = age)]
    older_than: Span,
}

/// A bare number is days.
fn age(text: &str) -> Result<Span, String> {
    let span = text.parse::<Span>().or_else(|error| format!("{text}d").parse().map_err(|_| error));
    span.ok()
        .filter(|span| !span.is_negative())
        .ok_or_else(|| "expected an age such as 30d, 12h or 0s".to_owned())
}

impl Prune {
    pub(crate) fn execute(self, context: &Context) -> Result<Exit> {
        let before = ZonedDateTime::now()
            .checked_sub(self.older_than)
            .context("--older-than is too long ago")?
            .timestamp();
        let host = context.host();
        // On a full disk, even opening the store needs room.
        release_reserve(&host.options().config.store_path);
        let store = host.existing_store()?;
        let removed = store.map_or(Ok(0), |store| store.prune(before)).map_err(HostError::from)?;
        tapline_mcp::prune_notes(&host)?;
        if context.json {
            print_json(&json!({ "removed": removed }))
        } else {
            print(format_args!("removed {}", count(removed, "run")))
        }?;
        Ok(Exit::Completed)
    }
}
