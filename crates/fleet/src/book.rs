//! The jobs that a phone has begun, each noted until Temporal has closed it.
//!
//! This is the store's book of a batch. So a note counts exactly if its run was created, and `prune`
//! leaves the run's outcome in it.

use tapline_host::model::StoreError;
use tapline_host::store::{BatchBook, BookedRow, RowKey};
use tapline_host::{Host, HostError};

pub(crate) struct Book(BatchBook);

impl Book {
    /// Makes this process the only one that takes turns for `phone`, until the book is dropped.
    /// With two, one could hand a job back while the other was starting it.
    pub(crate) fn open(host: &Host, phone: &str) -> Result<Self, HostError> {
        let book = host.store()?.open_batch(&format!("fleet worker -d {phone}"), None);
        book.map(Self)
            .map_err(|error| HostError::Unavailable(format!("cannot serve {phone}: {error}")))
    }

    /// Each note, after its run's id.
    pub(crate) fn begun(&self) -> Result<Vec<(String, BookedRow)>, StoreError> {
        let mut begun = Vec::new();
        self.0.for_each_row(|mut row| begun.extend(row.cells.pop().map(|(_, id)| (id, row))))?;
        Ok(begun)
    }

    /// Notes a run that is about to be created, and drops notes whose runs never were.
    pub(crate) fn note(&self, run_id: &str) -> Result<RowKey, StoreError> {
        if self.begun()?.is_empty() {
            self.0.clear()?;
        }
        self.0.bind(None, 0, &[("run".to_owned(), run_id.to_owned())], run_id)
    }

    pub(crate) fn forget(&self, note: RowKey) -> Result<(), StoreError> {
        self.0.forget(&[note])
    }
}
