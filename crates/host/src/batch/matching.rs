//! Finding the rows that the store knows among those that are asked for now.

use std::collections::HashMap;

use tapline_device::text::fold;
use tapline_model::{Run, RunStatus};
use tapline_store::{BatchBook, BookedRow, RowKey};

use super::RowStatus;
use super::board::Slot;
use super::refusals::{Refusals, in_words};
use super::submission::FLEET;
use crate::phones::Names;
use crate::rows::Lookalikes;
use crate::{HostError, Rows};

/// What decides which rows may run.
#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub(super) retry_failed: bool,
    /// The place of the first row that is not to be begun.
    pub(super) limit: usize,
    /// Whether a row may send a guarded action.
    pub(super) is_guarded: bool,
}

/// What the book says of the rows that are asked for.
#[derive(Default)]
pub(super) struct Matched {
    pub(super) slots: Vec<Slot>,
    /// The unfinished runs, each with its row's place.
    pub(super) begun: Vec<(usize, Run)>,
    /// The failed rows that were to be retried, but must not be.
    pub(super) not_retried: Vec<usize>,
    /// The rows whose key is known but whose other cells have changed.
    pub(super) changed: Vec<usize>,
    /// The failed rows that have been corrected or removed, and that the book must forget.
    pub(super) corrected: Vec<RowKey>,
    rules: Rules,
}

/// Whether a row may be run again from the top.
pub(super) fn is_retriable(booked: &BookedRow) -> bool {
    booked.run.status == RunStatus::Failed && !must_not_repeat(booked)
}

/// Whether a row has acted, may yet, or was denied.
pub(super) fn must_not_repeat(booked: &BookedRow) -> bool {
    let has_given_up = matches!(booked.run.status, RunStatus::Failed | RunStatus::Cancelled);
    !has_given_up || booked.guarded || booked.denial.is_some()
}

/// How a row stands, as it follows "is".
pub(super) fn standing(booked: &BookedRow) -> String {
    match &booked.denial {
        Some(denial) if booked.run.status != RunStatus::Completed => denial.to_string(),
        _ if is_open_job(&booked.run) => "submitted".to_owned(),
        _ if booked.guarded && booked.run.status != RunStatus::Completed => {
            format!("{} after a guarded action", RowStatus::of(&booked.run))
        }
        _ => RowStatus::of(&booked.run).to_string(),
    }
}

/// Whether `run` stands for a fleet's job whose end is not known.
pub(super) fn is_open_job(run: &Run) -> bool {
    run.device == FLEET && !run.status.has_ended()
}

impl Matched {
    pub(super) fn new(rows: usize, rules: Rules) -> Self {
        Self { slots: vec![Slot::default(); rows], rules, ..Self::default() }
    }

    /// The places of the rows that are to be begun.
    pub(super) fn due(&self) -> Vec<usize> {
        let places = 0..self.slots.len().min(self.rules.limit);
        places.filter(|&place| self.slots[place].status == RowStatus::Pending).collect()
    }

    fn is_free(&self, index: usize) -> bool {
        self.slots[index].key.is_none()
    }

    fn place(&mut self, index: usize, booked: BookedRow) {
        let mut status = RowStatus::of(&booked.run);
        match status {
            RowStatus::Failed if self.rules.retry_failed && index < self.rules.limit => {
                if is_retriable(&booked) {
                    status = RowStatus::Pending;
                } else {
                    self.not_retried.push(index);
                }
            }
            RowStatus::Unfinished | RowStatus::Waiting if !is_open_job(&booked.run) => {
                self.begun.push((index, booked.run));
            }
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
    names: &Names,
    rules: Rules,
) -> Result<Matched, HostError> {
    let mut matched = Matched::new(phones.len(), rules);
    book.for_each_row(|booked| {
        if let Some(index) = phones.iter().position(|phone| phone == names.of(&booked.run)) {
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
pub(super) fn rows(book: &BatchBook, rows: &Rows, rules: Rules) -> Result<Matched, HostError> {
    let mut matched = Matched::new(rows.iter().len(), rules);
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
            _ => moved.push((digest, !must_not_repeat(&booked), booked.number, booked.key)),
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
    let vanished = vanished.into_iter().map(|(_, key)| key);
    matched.corrected = check_vanished(book, rows, &matched, vanished)?;
    matched.not_retried.sort_unstable();
    matched.changed.sort_unstable();
    Ok(matched)
}

/// A key without what a spreadsheet changes unasked: `007` is saved again as `7`.
fn loose(key: &str) -> String {
    fold(key).trim_start_matches(['+', '0']).to_owned()
}

/// Refuses the file if a row that is no longer in it may be done twice. Otherwise it gives the
/// failed ones among those rows that are taken to have been corrected.
fn check_vanished(
    book: &BatchBook,
    rows: &Rows,
    matched: &Matched,
    vanished: impl ExactSizeIterator<Item = RowKey>,
) -> Result<Vec<RowKey>, HostError> {
    if vanished.len() == 0 {
        return Ok(Vec::new());
    }
    let new_rows: Vec<_> = (0..matched.slots.len()).filter(|&at| matched.is_free(at)).collect();
    let key_of = |place| rows.key_among(&rows.get(place)?.named_cells()).map(loose);
    let new_keys: HashMap<_, _> =
        new_rows.iter().filter_map(|&place| Some((key_of(place)?, place))).collect();
    let is_guarded = matched.rules.is_guarded;
    let lookalikes = is_guarded.then(|| Lookalikes::by_identity(rows, &new_rows));

    let (mut refusals, mut corrected) = (Refusals::new(rows), Vec::new());
    for key in vanished {
        let Some(booked) = book.row(key)? else { continue };
        let own_key = rows.key_among(&booked.cells);
        let lookalike = own_key
            .and_then(|key| new_keys.get(&loose(key)).copied())
            .or_else(|| lookalikes.as_ref()?.find(&booked.cells))
            .and_then(|place| rows.get(place));
        let has_acted = booked.guarded || booked.run.status == RunStatus::Completed;
        let advice = match (booked.run.status, lookalike) {
            (status, _) if !status.has_ended() && !is_open_job(&booked.run) => {
                format!("put it back, or end it with `tapline cancel {}`", booked.run.id)
            }
            (_, None) if own_key.is_some() => continue,
            _ if is_retriable(&booked) && matched.rules.retry_failed => {
                corrected.push(key);
                continue;
            }
            _ if is_retriable(&booked) => {
                "if it was corrected or removed, go on with --retry-failed".to_owned()
            }
            // Whoever cancelled or denied a row may well remove it.
            (status, None) if status.has_ended() && !has_acted => continue,
            (RunStatus::Cancelled, _) if !is_guarded && !has_acted => continue,
            (_, Some(row)) if own_key.is_some() => format!(
                "row {} is new and has nearly its key, as if a spreadsheet had rewritten it; \
                 restore the key, or put the old row back if they are two",
                row.number()
            ),
            (_, Some(row)) => format!(
                "row {} is new and looks like it, as if it had been edited or rewritten; put it \
                 back, or name the column that identifies a row with --key",
                row.number()
            ),
            _ => "if it was edited, it would be done twice; put it back, name the column that \
                  identifies a row with --key, or do every row again with --new"
                .to_owned(),
        };
        refusals.add(format!(
            "what was row {} ({}) is {} but no longer in the file; {advice}",
            booked.number,
            in_words(&booked.cells),
            standing(&booked),
        ));
        if refusals.is_full() {
            break;
        }
    }
    refusals.into_result()?;
    Ok(corrected)
}
