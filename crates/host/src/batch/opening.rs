//! From a request to a batch that is ready to run. Nothing here acts on a phone.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use tapline_android_adb::AdbError;
use tapline_device::{Device, DeviceError};
use tapline_model::{Plan, Run, Variables};
use tapline_store::BatchBook;

use super::approvals::Digests;
use super::board::{Board, Slot};
use super::matching::{self, Matched, Rules};
use super::worker::Worker;
use super::{Batch, Cause, Hold, Request, RowStatus, Shared, repeats};
use crate::{ErrorKind, Host, HostError, Rows};

/// A phone's name, and the phone unless it cannot be used.
type Opened = (String, Result<Arc<dyn Device>, HostError>);

/// The name under which each phone was opened, by its identity.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, String>);

impl Names {
    /// What `run`'s phone is called now. A wireless one may have come back on another port.
    pub(crate) fn of<'a>(&'a self, run: &'a Run) -> &'a str {
        run.phone.as_ref().and_then(|identity| self.0.get(identity)).unwrap_or(&run.device)
    }
}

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
        let own_row = |place| shared.request.rows.is_none().then_some(place);
        let workers = opened.into_iter().enumerate();
        let mut workers: Vec<_> = workers
            .map(|(place, (name, phone))| Worker::new(name, phone, own_row(place)))
            .collect();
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
        if let [first, others @ ..] = &changed[..] {
            let more = Some(others.len()).filter(|&more| more > 0);
            self.remark(&format!(
                "row {}{} changed after being run, and will not be run again",
                shared.number(*first),
                more.map(|more| format!(" and {more} more")).unwrap_or_default()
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

    /// Opens each of the phones that are `given` once, or the default one if none is.
    pub(crate) async fn open_phones(
        &self,
        given: &[String],
    ) -> Result<(Vec<Opened>, Names), HostError> {
        let mut names = Vec::new();
        for name in given {
            if name != "all" {
                names.push(Some(name.clone()));
                continue;
            }
            let attached = self.attached_phones().await?;
            if attached.is_empty() {
                return Err(AdbError::NoPhone.into());
            }
            names.extend(attached.into_iter().map(|phone| Some(phone.serial)));
        }
        if names.is_empty() {
            names.push(None);
        }

        let found = join_all(names.iter().map(|name| self.answering(name.as_deref()))).await;
        let mut opened: Vec<Opened> = Vec::new();
        let mut by_identity = Names::default();
        for (name, phone) in names.into_iter().zip(found) {
            let (name, phone) = match (name, phone) {
                (_, Ok(phone)) => (phone.id().to_owned(), Ok(phone)),
                (_, Err(error)) if error.kind() == ErrorKind::Usage => return Err(error),
                (name, Err(error)) => (name.unwrap_or_default(), Err(error)),
            };
            // One phone may be attached twice, as by cable and by Wi-Fi.
            if let Ok(phone) = &phone
                && let Ok(Some(identity)) = phone.identity().await
                && *by_identity.0.entry(identity).or_insert_with(|| name.clone()) != name
            {
                self.remark(&format!("{name} is a phone that was given already, and counts once"));
                continue;
            }
            if opened.iter().all(|(known, _)| *known != name) {
                opened.push((name, phone));
            }
        }
        Ok((opened, by_identity))
    }

    /// Opens a phone unless it is away, so that no row is bound to one that cannot run it.
    pub(super) async fn answering(&self, name: Option<&str>) -> Result<Arc<dyn Device>, HostError> {
        let phone = self.phone(name).await?;
        match phone.obstacle().await {
            Err(lost @ DeviceError::Lost(_)) => Err(lost.into()),
            _ => Ok(phone),
        }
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
