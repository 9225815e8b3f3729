//! Finding the rows that the store knows among those that are asked for now.

use std::collections::HashSet;

use tapline_device::text::fold;
use tapline_model::{Run, RunStatus};
use tapline_store::{BatchBook, BookedRow, RowKey};

use super::RowStatus;
use super::board::Slot;
use crate::rows::Cells;
use crate::{HostError, Rows};

const ROWS_SHOWN: usize = 10;

/// What the book says of the rows that are asked for.
#[derive(Default)]
pub(super) struct Matched {
    pub(super) slots: Vec<Slot>,
    /// The unfinished runs, each with its row's place.
    pub(super) begun: Vec<(usize, Run)>,
    /// The failed rows that were to be retried, but must not be.
    pub(super) guarded: Vec<usize>,
    /// The rows whose key is known but whose other cells have changed.
    pub(super) changed: Vec<usize>,
    retry_failed: bool,
}

/// Whether a row may be run again from the top.
pub(super) fn is_retriable(booked: &BookedRow) -> bool {
    booked.run.status == RunStatus::Failed && !booked.guarded
}

impl Matched {
    fn new(rows: usize, retry_failed: bool) -> Self {
        Self { slots: vec![Slot::default(); rows], retry_failed, ..Self::default() }
    }

    fn is_free(&self, index: usize) -> bool {
        self.slots[index].key.is_none()
    }

    fn place(&mut self, index: usize, booked: BookedRow) {
        let mut status = RowStatus::of(&booked.run);
        match status {
            RowStatus::Failed if self.retry_failed && booked.guarded => self.guarded.push(index),
            RowStatus::Failed if self.retry_failed => status = RowStatus::Pending,
            RowStatus::Unfinished | RowStatus::Waiting => self.begun.push((index, booked.run)),
            _ => {}
        }
        self.slots[index] = Slot { key: Some(booked.key), status, fault: None };
    }

    fn place_row(&mut self, rows: &Rows, index: usize, booked: BookedRow) {
        let has_changed = rows.get(index).is_some_and(|row| row.named_cells() != booked.cells);
        self.place(index, booked);
        if has_changed && self.slots[index].status != RowStatus::Pending {
            self.changed.push(index);
        }
    }
}

/// Matches phones with their runs. A phone with an unfinished one is added if it is missing.
pub(super) fn phones(
    book: &BatchBook,
    phones: &mut Vec<String>,
    retry_failed: bool,
) -> Result<Matched, HostError> {
    let mut matched = Matched::new(phones.len(), retry_failed);
    book.for_each_row(|booked| {
        if let Some(index) = phones.iter().position(|phone| *phone == booked.run.device) {
            matched.place(index, booked);
        } else if !booked.run.status.has_ended() {
            phones.push(booked.run.device.clone());
            matched.slots.push(Slot::default());
            matched.place(phones.len() - 1, booked);
        }
    })?;
    Ok(matched)
}

/// Matches rows with their runs, and refuses a file in which a row might be done a second time.
pub(super) fn rows(
    book: &BatchBook,
    rows: &Rows,
    retry_failed: bool,
) -> Result<Matched, HostError> {
    let mut matched = Matched::new(rows.iter().len(), retry_failed);
    let identities = rows.iter().enumerate();
    let mut sorted: Vec<_> =
        identities.map(|(index, row)| (row.digest_and_rank().0, row.number(), index)).collect();
    sorted.sort_unstable();

    // Identical rows keep their own outcomes for as long as they keep their places.
    let mut moved = Vec::new();
    book.for_each_row(|booked| {
        let digest = rows.digest(&booked.cells);
        match sorted.binary_search_by_key(&(digest, booked.number), |it| (it.0, it.1)) {
            Ok(at) if matched.is_free(sorted[at].2) => {
                matched.place_row(rows, sorted[at].2, booked)
            }
            _ => moved.push((digest, may_vanish(&booked), booked.number, booked.key)),
        }
    })?;

    // Where twins have become fewer, the one that is missed is one that did nothing.
    moved.sort_unstable_by_key(|&(digest, may_vanish, number, _)| (digest, may_vanish, number));
    sorted.retain(|&(_, _, index)| matched.is_free(index));
    let mut free = sorted.into_iter().peekable();
    let mut vanished = Vec::new();
    for (digest, _, number, key) in moved {
        while free.next_if(|row| row.0 < digest).is_some() {}
        match (free.next_if(|row| row.0 == digest), book.row(key)?) {
            (Some((_, _, index)), Some(booked)) => matched.place_row(rows, index, booked),
            _ => vanished.push((number, key)),
        }
    }
    vanished.sort_unstable_by_key(|&(number, _)| number);
    check_vanished(book, rows, &matched, vanished.into_iter().map(|(_, key)| key))?;
    matched.guarded.sort_unstable();
    matched.changed.sort_unstable();
    Ok(matched)
}

fn may_vanish(booked: &BookedRow) -> bool {
    matches!(booked.run.status, RunStatus::Failed | RunStatus::Cancelled) && !booked.guarded
}

/// A key without what a spreadsheet changes unasked: `007` is saved again as `7`.
fn loose(key: &str) -> String {
    fold(key).trim_start_matches(['+', '0']).to_owned()
}

fn check_vanished(
    book: &BatchBook,
    rows: &Rows,
    matched: &Matched,
    vanished: impl ExactSizeIterator<Item = RowKey>,
) -> Result<(), HostError> {
    if vanished.len() == 0 {
        return Ok(());
    }
    let new_rows = rows.iter().enumerate().filter(|(index, _)| matched.is_free(*index));
    let new_keys: HashSet<_> =
        new_rows.filter_map(|(_, row)| rows.key_among(&row.named_cells()).map(loose)).collect();

    let (mut lines, mut corrected) = (Vec::new(), Vec::new());
    for key in vanished {
        let Some(booked) = book.row(key)? else { continue };
        let own_key = rows.key_among(&booked.cells);
        let advice = match booked.run.status {
            status if !status.has_ended() => {
                format!("put it back, or end it with `tapline cancel {}`", booked.run.id)
            }
            _ if own_key.is_some_and(|key| !new_keys.contains(&loose(key))) => continue,
            RunStatus::Cancelled if !booked.guarded => continue,
            RunStatus::Failed if !booked.guarded && matched.retry_failed => {
                corrected.push(key);
                continue;
            }
            RunStatus::Failed if !booked.guarded => {
                "if it was corrected or removed, go on with --retry-failed".to_owned()
            }
            _ if own_key.is_some() => "a new row has nearly its key; restore the key".to_owned(),
            _ => "if it was edited, it would be done twice; put it back, name the column that \
                  identifies a row with --key, or do every row again with --new"
                .to_owned(),
        };
        if lines.len() == ROWS_SHOWN {
            lines.push(format!("{}: more rows are gone besides these", rows.path().display()));
            break;
        }
        lines.push(format!(
            "{}: what was row {} ({}) is {} but no longer in the file; {advice}",
            rows.path().display(),
            booked.number,
            in_words(&booked.cells),
            RowStatus::of(&booked.run),
        ));
    }
    if !lines.is_empty() {
        return Err(HostError::Usage(lines.join("\n")));
    }
    Ok(book.forget(&corrected)?)
}

fn in_words(cells: &Cells) -> String {
    let shown = cells
        .iter()
        .take(6)
        .map(|(name, value)| format!("{name:.40} {:?}", format!("{value:.40}")));
    shown.collect::<Vec<_>>().join(", ")
}
