//! Refusing rows that were done under another file's name, or that come from a results file.

use jiff::{SignedDuration, Timestamp};
use tapline_store::{BatchBook, BookedRow};

use super::board::Slot;
use super::matching::{must_not_repeat, standing};
use super::refusals::{Refusals, in_words};
use crate::rows::Lookalikes;
use crate::{HostError, Rows};

/// Long enough for a working day's slips, and short enough for a job that runs daily.
const WINDOW: SignedDuration = SignedDuration::from_hours(12);
const RUN_ID_LENGTH: usize = 16;

/// The start of the time in which a row of another batch counts.
pub(super) fn window_start() -> Timestamp {
    Timestamp::now().checked_sub(WINDOW).unwrap_or(Timestamp::MIN)
}

/// Checks the rows at the places that are `due` to be run.
pub(super) fn check(
    book: &BatchBook,
    rows: &Rows,
    slots: &[Slot],
    due: &[usize],
) -> Result<(), HostError> {
    let mut refusals = Refusals::new(rows);
    let accepted_until = book.started_over_at()?;
    if !due.is_empty() {
        find_recent_twins(book, rows, due, accepted_until, &mut refusals)?;
    }
    if refusals.is_empty() {
        let never_begun = due.iter().filter(|&&place| slots[place].key.is_none());
        find_run_ids(book, rows, never_begun.copied(), accepted_until, &mut refusals)?;
    }
    refusals.advise(
        "nothing was done; go on where those rows were begun, or remove them from this file. If \
         they are other jobs, name a column that tells them apart with --key. --new does every \
         row, also those that are done",
    );
    refusals.into_result()
}

fn find_recent_twins(
    book: &BatchBook,
    rows: &Rows,
    due: &[usize],
    accepted_until: Option<Timestamp>,
    refusals: &mut Refusals<'_>,
) -> Result<(), HostError> {
    let mut lookalikes = None;
    let compare = |batch: &str, earlier: BookedRow| {
        let is_accepted = accepted_until.is_some_and(|until| earlier.run.created_at <= until);
        if is_accepted || !must_not_repeat(&earlier) || refusals.is_full() {
            return;
        }
        let lookalikes = lookalikes.get_or_insert_with(|| Lookalikes::by_content(rows, due));
        if let Some(row) = lookalikes.find(&earlier.cells).and_then(|place| rows.get(place)) {
            refusals.add(format!(
                "row {} ({}) looks like row {} of {batch}, which was {} in the last 12 hours",
                row.number(),
                in_words(&row.named_cells()),
                earlier.number,
                standing(&earlier),
            ));
        }
    };
    Ok(book.for_each_row_elsewhere(window_start(), compare)?)
}

fn find_run_ids(
    book: &BatchBook,
    rows: &Rows,
    places: impl Iterator<Item = usize>,
    accepted_until: Option<Timestamp>,
    refusals: &mut Refusals<'_>,
) -> Result<(), HostError> {
    let is_run_id = |cell: &&str| {
        cell.len() == RUN_ID_LENGTH && cell.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    for row in places.filter_map(|place| rows.get(place)) {
        for cell in row.cells().filter(is_run_id) {
            let Some(run) = book.related_run(&cell.to_ascii_lowercase())? else { continue };
            if accepted_until.is_none_or(|until| run.created_at > until) {
                refusals.add(format!(
                    "row {} carries the id of run {}, which is {}, so this is a results file",
                    row.number(),
                    run.id,
                    run.status
                ));
            }
        }
        if refusals.is_full() {
            break;
        }
    }
    Ok(())
}
