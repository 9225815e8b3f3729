//! Each sheet of a workbook is a batch of its own.

use std::path::Path;

use rusqlite::Connection;
use tapline_model::StoreError;

use super::BatchBook;
use crate::SqliteStore;
use crate::fault;

impl SqliteStore {
    /// Like [`open_batch`](Self::open_batch), for one `sheet` of a workbook.
    #[doc(hidden)]
    pub fn open_sheet_batch(
        &self,
        definition_id: &str,
        workbook: &Path,
        sheet: &str,
    ) -> Result<BatchBook, StoreError> {
        let open = || {
            let suffix = if sheet.is_empty() { String::new() } else { format!(" [{sheet}]") };
            let [path, relative] = self.paths_of(workbook)?.map(|file| file + &suffix);
            self.open_book(definition_id, &path, &relative)
        };
        open().map_err(|fault| self.explain(fault))
    }

    /// The sheets of a workbook that have begun a row of this workflow, or have started over.
    /// Some may be gone. The empty name stands for the file when it was CSV.
    #[doc(hidden)]
    pub fn begun_sheets(
        &self,
        definition_id: &str,
        workbook: &Path,
    ) -> Result<Vec<String>, StoreError> {
        let files = self.paths_of(workbook).map_err(|fault| self.explain(fault))?;
        self.database.read(|db| begun_sheets(db, definition_id, &files))
    }
}

impl BatchBook {
    /// Takes the name of a book that has no rows, and removes that one.
    #[doc(hidden)]
    pub fn replace(&self, empty: BatchBook) -> Result<(), StoreError> {
        self.store.database.write(|db| {
            db.execute("DELETE FROM workflow_row_approvals WHERE batch = ?", [empty.key])?;
            let remove = "DELETE FROM workflow_batches WHERE key = ? RETURNING path, relative_path";
            let (path, relative): (String, String) =
                db.query_row(remove, [empty.key], |row| row.try_into())?;
            let rename = "UPDATE workflow_batches SET path = ?, relative_path = ? WHERE key = ?";
            db.execute(rename, (path, relative, self.key))?;
            Ok(())
        })
    }
}

fn begun_sheets(
    db: &Connection,
    definition_id: &str,
    files: &[String; 2],
) -> fault::Result<Vec<String>> {
    let sheet_in = |path: &str, file: &str| match path.strip_prefix(file)? {
        // The file was CSV before.
        "" => Some(String::new()),
        rest => Some(rest.strip_prefix(" [")?.strip_suffix(']')?.to_owned()),
    };
    let sql = "SELECT path, relative_path FROM workflow_batches AS batches
               WHERE definition_id = ?
                 AND EXISTS (SELECT 1 FROM workflow_batch_rows WHERE batch = batches.key)
               ORDER BY key";
    let mut select = db.prepare(sql)?;
    let mut batches = select.query([definition_id])?;
    let mut found = Vec::new();
    while let Some(batch) = batches.next()? {
        let (path, relative): (String, String) = batch.try_into()?;
        let sheet = sheet_in(&path, &files[0]).or_else(|| sheet_in(&relative, &files[1]));
        found.extend(sheet);
    }
    Ok(found)
}
