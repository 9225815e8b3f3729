//! The commands that read stored runs: `show` and `report`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use tapline_host::store::RunFilter;
use tapline_host::{Cursor, Host, report, write_file};

use super::Context;
use super::next_move::next_move;
use crate::exit::Exit;
use crate::output::{DIM, inline, print, print_json, print_json_line, styled};
use crate::shown::ShownRun;
use crate::summary;

#[derive(Args)]
pub(crate) struct Show {
    /// The run, or the start of its id
    run: String,
    /// Print its events so far, each as a line of JSON
    #[arg(long)]
    events: bool,
    /// Only the events after the one with this cursor
    #[arg(long, value_name = "CURSOR", requires = "events")]
    since: Option<Cursor>,
}

impl Show {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let host = context.host();
        context.check_events(self.events)?;
        let run_id = host.run_named(&self.run)?;
        if self.events {
            print_events(&host, &run_id, self.since.unwrap_or_default()).await?;
            return Ok(Exit::Completed);
        }
        let run = host.run(&run_id).await?;
        let retried = run.retry_of.as_ref().map(|id| format!(", as a retry of run {id}"));
        let began = format!(
            "began {} on {}{}",
            summary::local_time(run.created_at),
            run.device,
            retried.unwrap_or_default()
        );
        let mut lines = vec![styled(DIM, inline(&began))];
        lines.extend(summary::story(&run));
        lines.push(summary::outcome(&run, |_| true));
        lines.extend(run.waiting.as_ref().map(summary::question));
        lines.extend(
            next_move(context, &run, "").filter(|_| run.interrupted || run.waiting.is_some()),
        );
        ShownRun::new(&host, &run).await?.print(context, &lines.join("\n"))?;
        Ok(Exit::Completed)
    }
}

async fn print_events(host: &Host, run_id: &str, mut cursor: Cursor) -> Result<()> {
    loop {
        let page = host.events_since(run_id, cursor).await?;
        page.events.iter().try_for_each(print_json_line)?;
        if !page.is_full {
            return Ok(());
        }
        cursor = page.cursor;
    }
}

#[derive(Args)]
pub(crate) struct Report {
    /// The runs, or the starts of their ids
    #[arg(value_name = "RUN", required_unless_present = "last")]
    runs: Vec<String>,
    /// Report on the newest so many runs instead
    #[arg(long, value_name = "N", conflicts_with = "runs")]
    last: Option<usize>,
    /// Write one self-contained page [default, unless --junit is given: report.html]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Report {
    pub(crate) async fn execute(self, context: &Context) -> Result<Exit> {
        let html = self.html.or_else(|| self.junit.is_none().then(|| "report.html".into()));
        let outputs = [("--html", html.as_deref()), ("--junit", self.junit.as_deref())];
        context.check_outputs(&outputs, &[])?;
        context.junit.begin(self.junit.as_deref())?;
        let host = context.host();
        let ids: Vec<_> = match self.last {
            Some(last) => host
                .runs(&RunFilter::default().limit(last))?
                .into_iter()
                .rev()
                .map(|run| run.id)
                .collect(),
            None => {
                self.runs.iter().map(|prefix| host.run_named(prefix)).collect::<Result<_, _>>()?
            }
        };
        let store = host.options().config.store_path.display();
        ensure!(!ids.is_empty(), "there is no run to report on in {store}");
        let mut records = Vec::new();
        for id in &ids {
            records.push(host.record(id).await?);
        }
        if let Some(path) = &html {
            write_file(path, report::html(&records)?.as_bytes())?;
        }
        if let Some(path) = &self.junit {
            write_file(path, report::junit(&records)?.as_bytes())?;
        }
        if context.json {
            let [html, junit] = outputs.map(|(_, path)| path.map(|it| it.to_string_lossy()));
            print_json(&json!({ "runs": ids, "html": html, "junit": junit }))?;
        } else {
            html.iter().chain(&self.junit).try_for_each(|path| print(path.display()))?;
        }
        Ok(Exit::Completed)
    }
}
