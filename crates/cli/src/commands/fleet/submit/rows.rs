//! `fleet submit --rows`: one job for each row.

use anyhow::{Result, bail};
use serde::Serialize;
use tapline_fleet::{Fleet, FleetError, Job, Status, Submitted};
use tapline_host::batch::{Earlier, RowJob, Submission};
use tapline_host::model::RunStatus;
use tapline_host::store::RowKey;
use tapline_host::{Host, Row, Rows};

use super::{Submit, advise_retry};
use crate::commands::Context;
use crate::commands::fleet::status::{exit_of, follow, list};
use crate::exit::Exit;
use crate::output::{count, note, print, print_json, tell};

pub(super) struct RowJobs<'a> {
    pub(super) asked: &'a Submit,
    pub(super) host: &'a Host,
    pub(super) prefix: &'a str,
    pub(super) rows: &'a Rows,
    /// The store's record of the rows. Work with no guarded action keeps none.
    pub(super) submission: Option<Submission>,
}

#[derive(Serialize)]
struct Receipt {
    row: u32,
    id: String,
    new: bool,
}

impl RowJobs<'_> {
    pub(super) async fn submit(
        self,
        context: &Context,
        job_of: impl Fn(Row<'_>) -> Job,
    ) -> Result<Exit> {
        let Self { asked, host, prefix, rows, .. } = self;
        if let Some(row) = rows.get(0) {
            Fleet::check_id(&id_of(prefix, row)).and_then(|()| job_of(row).check(host))?;
        }
        let fleet = Fleet::connect().await?;
        if asked.id.is_some() && !asked.new {
            check_same_rows(&fleet, prefix, rows).await?;
        }
        let notes = self.check(&fleet).await?;
        if asked.id.is_none() {
            // Said first, since the process may be killed halfway.
            advise_retry(prefix);
        }

        let mut receipts = Vec::new();
        for (row, note) in rows.iter().zip(notes) {
            let receipt = self.send(&fleet, row, note, &job_of(row)).await?;
            if !asked.wait && !context.json {
                print(&receipt.id)?;
            }
            receipts.push(receipt);
        }
        let new = receipts.iter().filter(|receipt| receipt.new).count();
        tell(format_args!("{}, {} submitted before", count(new, "new job"), receipts.len() - new));

        if asked.wait {
            return self.wait(context, &fleet, &receipts).await;
        } else if context.json {
            print_json(&receipts)?;
        }
        Ok(Exit::Completed)
    }

    /// Applies a batch's guards, and gives each row's note in the store.
    async fn check(&self, fleet: &Fleet) -> Result<Vec<Option<RowKey>>> {
        let Some(submission) = &self.submission else {
            return Ok(vec![None; self.rows.iter().len()]);
        };
        if self.asked.new {
            submission.start_over(self.rows)?;
        }
        if let Ok(notes) = submission.check(self.rows) {
            return Ok(notes);
        }
        // A job that stands in the way may have failed since, without having acted.
        for id in submission.open_jobs()? {
            if let Some(status) = status_if_known(fleet, &id).await? {
                status.note_in(submission)?;
            }
        }
        Ok(submission.check(self.rows)?)
    }

    async fn send(
        &self,
        fleet: &Fleet,
        row: Row<'_>,
        row_note: Option<RowKey>,
        job: &Job,
    ) -> Result<Receipt> {
        let RowJob { id, earlier } = match &self.submission {
            Some(submission) => submission.job_for(row, row_note)?,
            None => RowJob { id: id_of(self.prefix, row), earlier: Earlier::Unsent },
        };
        let mut new = false;
        match earlier {
            Earlier::Unsent => {
                new = fleet.submit(self.host, &id, job).await? == Submitted::New;
                self.submission.iter().try_for_each(|submission| submission.note_sent(&id))?;
            }
            Earlier::InDoubt if status_if_known(fleet, &id).await?.is_none() => note(&format!(
                "row {} may never have been submitted, or Temporal has run and forgotten it; check \
                 the app, and if it was not done, submit that row alone under another --id",
                row.number()
            )),
            Earlier::InDoubt | Earlier::Sent => {}
        }
        Ok(Receipt { row: row.number(), id, new })
    }

    async fn wait(&self, context: &Context, fleet: &Fleet, receipts: &[Receipt]) -> Result<Exit> {
        let (mut ids, mut exit) = (Vec::new(), Exit::Completed);
        for Receipt { row, id, new } in receipts {
            match &self.submission {
                Some(submission) if !new && status_if_known(fleet, id).await?.is_none() => {
                    let last_status = submission.last_status(id)?.filter(|it| it.has_ended());
                    exit = exit.max(tell_forgotten(*row, last_status));
                }
                _ => ids.push(id.as_str()),
            }
        }
        let statuses = follow(fleet, &ids).await?;
        if let Some(submission) = &self.submission {
            statuses.iter().try_for_each(|status| status.note_in(submission))?;
        }
        list(context, &statuses)?;
        Ok(statuses.iter().map(exit_of).fold(exit, Exit::max))
    }
}

/// Says how a job that Temporal has forgotten ended. One whose end was never seen is no success.
fn tell_forgotten(row: u32, last_status: Option<RunStatus>) -> Exit {
    note(&match last_status {
        Some(status) => format!("row {row} is {status}, and Temporal has forgotten its job"),
        None => format!("Temporal has forgotten how row {row} ended; see `runs` on the workers"),
    });
    if last_status == Some(RunStatus::Completed) { Exit::Completed } else { Exit::Failed }
}

async fn status_if_known(fleet: &Fleet, id: &str) -> Result<Option<Status>, FleetError> {
    match fleet.status(id).await {
        Err(FleetError::UnknownJob(_)) => Ok(None),
        known => known.map(Some),
    }
}

fn id_of(prefix: &str, row: Row<'_>) -> String {
    format!("{prefix}.{}", row.identity())
}

/// Another key or another column gives every row a new id, and so would repeat them all.
async fn check_same_rows(fleet: &Fleet, prefix: &str, rows: &Rows) -> Result<()> {
    let Some(sample) = rows.get(0).map(|row| row.identity()) else { return Ok(()) };
    let is_a_rows = |rest: &str| !rest.contains('.') && rest.find('-') == sample.find('-');
    let Some(earlier) = fleet.find(&format!("{prefix}."), is_a_rows).await? else { return Ok(()) };
    for row in rows.iter() {
        if status_if_known(fleet, &id_of(prefix, row)).await?.is_some() {
            return Ok(());
        }
    }
    bail!(
        "rows were submitted under this --id before, such as job {earlier}, but none of these \
         matches one; if --key or the columns have changed, put them back, and if the rows are \
         all new, use another --id"
    )
}
