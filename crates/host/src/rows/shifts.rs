//! Values that have slipped into another column of a CSV file.
//!
//! Some programs drop the blank cells at a row's end, so a short row is no fault in itself. But
//! where rows may be short, their width no longer shows a cell too few or too many.

use super::damage::is_number;
use super::{Row, Rows};

pub(super) struct Shifts {
    has_short_rows: bool,
    /// What each column holds in the rows that have all their cells.
    columns: Vec<Contents>,
}

#[derive(Clone, Copy, Default)]
struct Contents {
    has_numbers: bool,
    has_texts: bool,
}

impl Contents {
    fn has_like(self, cell: &str) -> bool {
        cell.is_empty() || if is_number(cell) { self.has_numbers } else { self.has_texts }
    }

    /// Only a number among texts is a surprise. A column of numbers may well have `INV-1002`, and
    /// one that is blank elsewhere may have anything.
    fn is_surprised_by(self, cell: &str) -> bool {
        is_number(cell) && self.has_texts && !self.has_numbers
    }
}

impl Shifts {
    pub(super) fn new(rows: &Rows) -> Self {
        let mut columns = vec![Contents::default(); rows.columns.names.len()];
        let mut has_short_rows = false;
        for row in rows.iter() {
            if missing_cells(row) > 0 {
                has_short_rows = true;
                continue;
            }
            for (contents, cell) in columns.iter_mut().zip(row.cells()) {
                if is_number(cell) {
                    contents.has_numbers = true;
                } else if !cell.is_empty() {
                    contents.has_texts = true;
                }
            }
        }
        Self { has_short_rows, columns }
    }

    /// The fault of a row in which a value that is used may have slipped. It continues "row N".
    pub(super) fn fault(&self, row: Row<'_>) -> Option<String> {
        if !self.has_short_rows {
            return None;
        }
        self.lost_cell(row).or_else(|| split_text(row))
    }

    /// A cell that is unlike its column, where it and all after it would fit further right.
    fn lost_cell(&self, row: Row<'_>) -> Option<String> {
        let Rows { table, columns, .. } = row.rows;
        let (missing, delimiter) = (missing_cells(row), table.delimiter()?);
        if missing == 0 {
            return None;
        }
        let cells: Vec<_> = row.cells().enumerate().collect();
        let slipped_by = |distance: usize| {
            let fits = |&&(column, cell): &&(usize, &str)| {
                self.columns.get(column + distance).is_some_and(|it| it.has_like(cell))
            };
            let movable = cells.iter().rev().take_while(fits);
            let &(column, cell) =
                movable.filter(|(at, cell)| self.columns[*at].is_surprised_by(cell)).last()?;
            let matters = (column..cells.len()).any(|it| columns.is_used(it));
            matters.then_some((column, cell, column + distance))
        };
        let (column, cell, meant) = slipped_by(1).or_else(|| slipped_by(missing))?;
        Some(format!(
            " has {} cells, but the header has {}, and `{cell:.60}` under `{}` may belong under \
             `{}`; add a {delimiter:?} for each blank cell, even at the row's end",
            row.line.width,
            self.columns.len(),
            table.header.cell(column),
            table.header.cell(meant)
        ))
    }
}

fn missing_cells(row: Row<'_>) -> usize {
    let Rows { table, columns, .. } = row.rows;
    table.delimiter().map_or(0, |_| columns.names.len().saturating_sub(row.line.width.into()))
}

/// Two texts such as `Smith, Ann`, in a row whose other commas have no space after them.
fn split_text(row: Row<'_>) -> Option<String> {
    let Rows { table, columns, .. } = row.rows;
    let column = usize::from(row.line.spaced_comma?);
    let (left, right) = (row.line.cell(column), row.line.cell(column + 1));
    // A cell keeps its space only if it was in quotes.
    let are_texts = left.contains(char::is_alphabetic) && right.starts_with(char::is_alphabetic);
    let matters = (column..row.cells().count()).any(|it| columns.is_used(it));
    (are_texts && matters && table.header.spaced_comma.is_none()).then(|| {
        format!(
            ", column `{}`: `{left:.60}, {right:.60}` may be one value or two cells; put it in \
             quotes, or remove the space after the comma",
            table.header.cell(column)
        )
    })
}
