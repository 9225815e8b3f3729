//! From a request to a batch that is ready to run. Nothing here acts on a phone.

use std::sync::Arc;

use tapline_model::{Plan, Run, Variables};
use tapline_store::BatchBook;

use super::approvals::Digests;
use super::board::{Board, Slot};
use super::matching::{self, Matched, Rules};
use super::worker::Worker;
use super::{Batch, Cause, Hold, Request, RowStatus, Shared, repeats};
use crate::phones::{Names, Opened};
use crate::{Host, HostError, Rows};

impl Request {
    fn rules(&self, is_guarded: bool) -> Rules {
        Rules { retry_failed: self.retry_failed, limit: self.limit, is_guarded }
    }

    /// Finds how each row stands, and refuses those that must not run. It changes nothing.
    pub(super) fn match_rows(
        &self,
        rows: &Rows,
        book: Option<&BatchBook>,
        is_guarded: bool,
    ) -> Result<Matched, HostError> {
        let book = if self.start_over { None } else { book };
        let matched = match book {
            Some(book) => matching::rows(book, rows, self.rules(is_guarded))?,
            None => Matched::new(rows.iter().len(), self.rules(is_guarded)),
        };
        if is_guarded {
            let due = matched.due();
            rows.check_for_damage(&due)?;
            if let Some(book) = book {
                repeats::check(book, rows, &matched.slots, &due)?;
            }
        }
        Ok(matched)
    }
}

impl Host {
    /// Checks a request, and finds where its batch stopped. A batch is known by its workflow's id
    /// and its rows file or sheet; one with no file starts afresh once it has finished.
    pub async fn open_batch(&self, request: Request) -> Result<Batch, HostError> {
        self.check_request(&request)?;
        self.check_store(&request.plan)?;
        let found = self.find_book(&request)?;
        let (mut opened, names) = self.open_phones(&request.phones).await?;
        // With no rows each phone stands for one, and a phone that was never named cannot.
        if request.rows.is_none()
            && request.phones.is_empty()
            && let Some((_, Err(error))) = opened.pop_if(|(_, phone)| phone.is_err())
        {
            return Err(error);
        }
        let is_guarded = self.may_have_guarded_actions(&request.plan);

        let mut phones = Vec::new();
        let book;
        let matched = if let Some(rows) = &request.rows {
            let matched = request.match_rows(rows, Some(&found.book), is_guarded)?;
            let usable: Vec<_> = opened.iter().filter_map(|(_, it)| it.as_deref().ok()).collect();
            self.check_typing(&request, rows, &matched.due(), &usable).await?;
            // A file that is refused must not cost the batch its memory, so this comes last.
            book = found.take_over()?;
            if request.start_over {
                self.start_over(&book).await?;
            }
            book.forget(&matched.corrected)?;
            matched
        } else {
            book = found.take_over()?;
            if request.start_over {
                self.start_over(&book).await?;
            } else if !request.retry_failed && book.is_finished()? {
                book.clear()?;
            }
            phones.extend(opened.iter().map(|(name, _)| name.clone()));
            matching::phones(&book, &mut phones, &names, request.rules(is_guarded))?
        };
        let Matched { slots, begun, not_retried, changed, .. } = matched;
        book.set_finished(false)?;
        let is_new = |slot: &&Slot| slot.key.is_none() && slot.status == RowStatus::Pending;
        let new_rows = slots.iter().take(request.limit).filter(is_new).count();
        let named = opened.iter().map(|(name, _)| name.clone()).filter(|name| !name.is_empty());
        book.note_request(new_rows, self.write_recipe(&request, named.collect())?.as_deref())?;

        let shared = Arc::new(Shared {
            host: self.clone(),
            board: Board::new(slots, request.limit),
            digests: book.recover_approvals()?.then(|| Digests::of(&request.plan)),
            busy: Default::default(),
            request,
            book,
            phones,
        });
        let (workers, stranded) = assign(&shared, opened, &names, begun);
        if let [first, others @ ..] = &changed[..] {
            let more = match others.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            let row = shared.number(*first);
            self.remark(&format!(
                "row {row}{more} changed after being run, and will not be run again"
            ));
        }
        let not_retried = not_retried.into_iter().map(|index| shared.number(index)).collect();
        Ok(Batch { shared, workers, stranded, not_retried })
    }

    pub(super) fn check_request(&self, request: &Request) -> Result<(), HostError> {
        if let Some((setup, variables)) = &request.setup {
            if setup.workflow.id == request.plan.workflow.id {
                let id = &setup.workflow.id;
                return Err(HostError::Usage(format!("the setup needs another id than `{id}`")));
            }
            check_secrets_stay_secret(setup, &request.plan, &request.variables)?;
            check_secrets_stay_secret(&request.plan, setup, variables)?;
            self.check(setup, variables)?;
        }
        let Some(rows) = &request.rows else {
            return self.check(&request.plan, &request.variables);
        };
        if !rows.path().is_file() {
            return Err(HostError::Usage(format!(
                "{}: a batch is known by its rows file, so that cannot be a pipe",
                rows.path().display()
            )));
        }
        // The rows have checked their own cells, so any one shows what is wrong with the rest.
        let Some(mut variables) = rows.get(0).map(|row| row.variables()) else { return Ok(()) };
        variables.extend(request.variables.clone());
        self.check(&request.plan, &variables)
    }

    /// Cancels the unfinished runs of a batch, and forgets its rows.
    pub(super) async fn start_over(&self, book: &BatchBook) -> Result<(), HostError> {
        let mut unfinished = Vec::new();
        book.for_each_row(|row| {
            unfinished.extend((!row.run.status.has_ended()).then_some(row.run.id))
        })?;
        for run_id in unfinished {
            self.cancel(&run_id, "a new start of its batch").await?;
        }
        Ok(book.start_over(repeats::window_start())?)
    }
}

/// A worker for each phone, with the rows that were `begun` on it, and a hold for each begun row
/// whose phone is not among them.
fn assign(
    shared: &Shared,
    opened: Vec<Opened>,
    names: &Names,
    begun: Vec<(usize, Run)>,
) -> (Vec<Worker>, Vec<Hold>) {
    let mut workers = Vec::new();
    for (place, (name, phone)) in opened.into_iter().enumerate() {
        let own_row = shared.request.rows.is_none().then_some(place);
        workers.push(Worker::new(name, phone, own_row));
    }
    let mut stranded = Vec::new();
    for (index, run) in begun {
        match workers.iter_mut().find(|worker| worker.name() == names.of(&run)) {
            Some(worker) => worker.adopt(index, run.id),
            None => stranded.push(Hold {
                device: run.device.clone(),
                row: Some(shared.number(index)),
                run: Some(run),
                cause: Cause::NotGiven,
            }),
        }
    }
    (workers, stranded)
}

/// A run stores its open parameters, so `other` must not be `given` a secret of `owner` as one.
fn check_secrets_stay_secret(
    owner: &Plan,
    other: &Plan,
    given: &Variables,
) -> Result<(), HostError> {
    for name in owner.workflow.secret_names() {
        let is_open = other.workflow.parameter(name).is_some_and(|parameter| !parameter.secret);
        if is_open && given.contains_key(name) {
            return Err(HostError::Usage(format!(
                "`{name}` is a secret in `{}`, but `{}` would store it; declare it `secret` there \
                 too, or give --secret if that is a flow",
                owner.workflow.id, other.workflow.id
            )));
        }
    }
    Ok(())
}
