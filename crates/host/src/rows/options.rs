//! How to read a file of rows.

use serde::{Deserialize, Serialize};
use tapline_model::Variables;
use tapline_model::number::DecimalMark;

use crate::values::{DateOrder, Spelling};

/// How to read a file of rows.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RowOptions {
    pub(super) key: Option<String>,
    pub(super) encoding: Option<String>,
    pub(super) sheet: Option<String>,
    /// Parameters, each with the heading of its column.
    pub(super) columns: Vec<(String, String)>,
    pub(super) spelling: Spelling,
    pub(super) hidden_rows: Option<HiddenRows>,
    /// Secrets may be among them.
    #[serde(skip)]
    pub(super) shared: Variables,
}

/// What becomes of the rows that a sheet hides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HiddenRows {
    /// They are rows like any other.
    Run,
    /// They count as not being in the file.
    Skip,
}

impl RowOptions {
    /// Names the column that tells rows apart. Without one, all of a row's cells do.
    #[must_use]
    pub fn key(self, column: Option<String>) -> Self {
        Self { key: column, ..self }
    }

    /// Names the encoding of a CSV file with no BOM, such as `windows-1252`. The default is UTF-8.
    #[must_use]
    pub fn encoding(self, label: Option<String>) -> Self {
        Self { encoding: label, ..self }
    }

    /// Names a workbook's sheet. The default is the only one whose header names a parameter.
    #[must_use]
    pub fn sheet(self, name: Option<String>) -> Self {
        Self { sheet: name, ..self }
    }

    /// Takes `parameter` from the column with this `heading`.
    #[must_use]
    pub fn column(mut self, parameter: impl Into<String>, heading: impl Into<String>) -> Self {
        self.columns.push((parameter.into(), heading.into()));
        self
    }

    /// Says how the file writes numbers. Without it, `1,234` is an error for a `number` parameter.
    #[must_use]
    pub fn decimal_mark(mut self, mark: Option<DecimalMark>) -> Self {
        self.spelling.decimal_mark = mark;
        self
    }

    /// Says how the file writes dates. Without it, `03/04/2026` is an error for a `date` parameter.
    #[must_use]
    pub fn date_order(mut self, order: Option<DateOrder>) -> Self {
        self.spelling.date_order = order;
        self
    }

    /// Decides about hidden rows. Without it they run, unless they may send a guarded action.
    #[must_use]
    pub fn hidden_rows(self, choice: Option<HiddenRows>) -> Self {
        Self { hidden_rows: choice, ..self }
    }

    /// Gives the values that are the same for all rows. Secrets may be left out.
    #[must_use]
    pub fn shared(self, variables: Variables) -> Self {
        Self { shared: variables, ..self }
    }
}
