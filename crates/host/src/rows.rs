//! A file of data rows, read as people save it and checked against a workflow.

mod check;
mod columns;
mod csv;
mod damage;
mod lookalikes;
mod options;
mod readings;
mod remarks;
mod sheet;
mod shifts;
mod table;
mod totals;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tapline_model::{Variables, Workflow};

pub(crate) use self::columns::plain;
use self::columns::{Columns, Sought};
pub(crate) use self::lookalikes::Lookalikes;
pub use self::options::{HiddenRows, RowOptions};
pub(crate) use self::readings::{are_alike, dates_in};
use self::table::{Line, Source, Table};
use crate::HostError;
use crate::tables::Dialect;
use crate::values::{self, Unfit};

/// A row's cells that are not blank, each after its column's plain name, sorted. Neither the order
/// of the columns, nor the kind of file, nor the workflow has any part in them: a cell is as it is
/// shown, and not as it is typed.
pub(crate) type Cells = Vec<(String, String)>;

/// The rows of a CSV file or of a workbook's sheet, each of which can start a run of one workflow.
pub struct Rows {
    path: PathBuf,
    /// Of the file's bytes.
    file_digest: String,
    options: RowOptions,
    table: Table,
    columns: Columns,
    /// The numbers of the rows that the sheet hides.
    hidden: Vec<u32>,
    /// The hidden rows that were taken out of the table.
    skipped: Vec<Line>,
    /// For each row, a digest of what identifies it, and how many rows above it have the same.
    identities: Vec<(u128, u32)>,
}

impl Rows {
    /// Reads the CSV, `.xlsx` or `.ods` file at `path`, and checks every row against `workflow`.
    pub fn read(path: &Path, workflow: &Workflow, options: &RowOptions) -> Result<Self, HostError> {
        let refuse = |reason| HostError::Usage(format!("{}: {reason}", path.display()));
        let sought = Sought::new(workflow, options).map_err(HostError::Usage)?;
        let bytes = table::read(path).map_err(HostError::file(path))?;
        let file_digest = format!("{:x}", Sha256::digest(&bytes));
        let mut table = parse(bytes, options, &sought).map_err(refuse)?;
        let columns = Columns::new(&table.header, workflow, options).map_err(refuse)?;
        let hidden = table.lines.iter().filter(|it| it.is_hidden).map(|it| it.number).collect();
        let mut skipped = Vec::new();
        if options.hidden_rows == Some(HiddenRows::Skip) {
            skipped.extend(table.lines.extract_if(.., |line| line.is_hidden));
        }
        let mut rows = Self {
            path: path.to_owned(),
            file_digest,
            options: options.clone(),
            table,
            columns,
            hidden,
            skipped,
            identities: Vec::new(),
        };

        let mut seen = HashMap::new();
        let identify = |row: Row<'_>| {
            let digest = rows.digest(&row.named_cells());
            (digest, *seen.entry(digest).and_modify(|above| *above += 1).or_insert(0))
        };
        rows.identities = rows.iter().map(identify).collect();
        check::check(&rows, workflow, &options.shared)?;
        Ok(rows)
    }

    /// The file that they came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn file_digest(&self) -> &str {
        &self.file_digest
    }

    pub(crate) fn options(&self) -> &RowOptions {
        &self.options
    }

    /// Each row, in the file's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        let row = |(index, line)| Row { rows: self, index, line };
        self.table.lines.iter().enumerate().map(row)
    }

    /// The row at this place among them, from 0.
    pub fn get(&self, index: usize) -> Option<Row<'_>> {
        Some(Row { rows: self, index, line: self.table.lines.get(index)? })
    }

    /// The name of their sheet, with those of all the workbook's sheets.
    pub(crate) fn sheet(&self) -> Option<(&str, &[String])> {
        match &self.table.source {
            Source::Sheet { name, names } => Some((name, names)),
            Source::Csv { .. } => None,
        }
    }

    /// A sheet of the same workbook with its hidden rows, if it has rows for `workflow`.
    pub(crate) fn whole_sheet(&self, name: &str, workflow: &Workflow) -> Option<Self> {
        let mut options = self.options.clone();
        options.sheet = Some(name.to_owned());
        options.hidden_rows = Some(HiddenRows::Run);
        Self::read(&self.path, workflow, &options).ok()
    }

    pub(crate) fn headings(&self) -> Vec<String> {
        self.table.header.cells().map(String::from).collect()
    }

    /// How to write a CSV file for the program that saved this file.
    pub(crate) fn dialect(&self) -> Dialect {
        match self.table.source {
            Source::Csv { delimiter, needs_bom } => Dialect { delimiter, has_bom: needs_bom },
            Source::Sheet { .. } => Dialect::default(),
        }
    }

    /// Whether the parameter `name` has a column.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.columns.of(name).is_some()
    }

    /// Refuses the rows at `places` if one is hidden, or a value in one may have been split or
    /// mangled. That is worth a stop only before a guarded action.
    pub(crate) fn check_for_damage(&self, places: &[usize]) -> Result<(), HostError> {
        let rows = || places.iter().filter_map(|&place| self.get(place));
        let hidden: Vec<_> = rows().filter(|it| it.line.is_hidden).map(|it| it.number()).collect();
        if !hidden.is_empty() && self.options.hidden_rows.is_none() {
            return Err(HostError::Usage(format!(
                "{}: {} hidden; give --hidden-rows run or --hidden-rows skip",
                self.path.display(),
                remarks::rows_are(&hidden)
            )));
        }
        let inspector = damage::Inspector::new(self);
        self.refuse(rows().filter_map(|row| Some((row.number(), inspector.fault(row)?))))
    }

    /// The name of the column that identifies a row.
    pub(crate) fn key_column(&self) -> Option<&str> {
        self.columns.names.get(self.columns.key?).map(String::as_str)
    }

    /// The value that `cells` have in the key column.
    pub(crate) fn key_among<'a>(&self, cells: &'a Cells) -> Option<&'a str> {
        let key = self.key_column()?;
        cells.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// A digest of the key among `cells`, or else of them all.
    pub(crate) fn digest(&self, cells: &Cells) -> u128 {
        let mut hash = Sha256::new();
        match self.key_among(cells) {
            Some(key) => hash.update(key),
            None => {
                cells.iter().for_each(|(name, value)| hash.update(format!("{name}\0{value}\0")))
            }
        }
        hash.finalize().iter().take(16).fold(0, |digest, &byte| digest << 8 | u128::from(byte))
    }
}

/// One of the [`Rows`].
#[derive(Clone, Copy)]
pub struct Row<'a> {
    rows: &'a Rows,
    index: usize,
    line: &'a Line,
}

impl Row<'_> {
    /// Its number in a spreadsheet, where the header and blank rows count too.
    pub fn number(&self) -> u32 {
        self.line.number
    }

    /// A name that no other row in the file has, and that stays when rows or columns are added or
    /// moved. Identical rows are numbered from the top.
    pub fn identity(&self) -> String {
        let (digest, above) = self.digest_and_rank();
        Self::identity_of(digest, above)
    }

    pub(crate) fn identity_of(digest: u128, rank: u32) -> String {
        format!("{digest:032x}-{rank}")
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.line.cells()
    }

    /// The values of the parameters that have a column, each in its parameter's form. A blank cell
    /// gives none.
    pub fn variables(&self) -> Variables {
        let cells = self.rows.columns.parameters.iter().zip(self.line.cells());
        let value_of = |(column, (parameter, cell)): (usize, (&Option<String>, &str))| {
            let name = parameter.as_ref().filter(|_| !cell.is_empty())?;
            // A file with a cell that gives no value was refused when it was read.
            let value = self.value(column, cell).unwrap_or(cell.into());
            Some((name.clone(), value.into()))
        };
        cells.enumerate().filter_map(value_of).collect()
    }

    /// What is typed for this row's `cell` in `column`.
    fn value<'c>(&self, column: usize, cell: &'c str) -> Result<Cow<'c, str>, Unfit> {
        let Rows { columns, options, .. } = self.rows;
        values::in_form(&columns.forms[column], cell, self.line.stored(column), options.spelling)
    }

    pub(crate) fn digest_and_rank(&self) -> (u128, u32) {
        self.rows.identities.get(self.index).copied().unwrap_or_default()
    }

    pub(crate) fn named_cells(&self) -> Cells {
        let cells = self.rows.columns.names.iter().zip(self.line.cells());
        let filled = cells.filter(|(_, cell)| !cell.is_empty());
        let mut cells: Cells = filled.map(|(name, cell)| (name.clone(), cell.to_owned())).collect();
        cells.sort();
        cells
    }
}

fn parse(bytes: Vec<u8>, options: &RowOptions, sought: &Sought<'_>) -> Result<Table, String> {
    let sheet = options.sheet.as_deref();
    if tapline_workbook::is_workbook(&bytes) {
        sheet::parse(&bytes, sheet, sought).map_err(|error| error.to_string())
    } else if sheet.is_some() {
        Err("--sheet is for a workbook, and this is a CSV file".to_owned())
    } else {
        csv::parse(bytes, options.encoding.as_deref(), sought)
    }
}

fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("`{name:.60}`")).collect::<Vec<_>>().join(", ")
}
