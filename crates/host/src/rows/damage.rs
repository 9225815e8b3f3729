//! Rows that do not hold what their author meant: split at a comma, joined by stray quotes,
//! mangled by a spreadsheet, or a total that is no job.
//!
//! Each fault continues "row N".

use super::columns::Columns;
use super::shifts::Shifts;
use super::table::{Line, Table};
use super::totals::Totals;
use super::{Row, Rows};

/// A number that a comma has split in two, in a row that has a cell too many.
pub(super) fn split_number(row: Row<'_>) -> Option<String> {
    let table = &row.rows.table;
    let has_seam = seams(table, row.line).any(|(_, left, right)| is_thousands(left, right));
    (row.line.width > table.header.width && has_seam).then(|| surplus(row))
}

/// Looks for the damage that is only likely, and that only a guarded action makes worth a stop.
pub(super) struct Inspector {
    /// Some programs end every row with a delimiter, but not the header.
    are_rows_equally_wide: bool,
    columns: Vec<Tally>,
    shifts: Shifts,
    totals: Totals,
}

/// How many rows have each kind of cell in one column.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Cells that may be the rest of a number which begins in the column before.
    halves: usize,
    numbers: usize,
    /// Words, dates and blanks.
    others: usize,
}

impl Tally {
    /// Whether one of the column's `halves` is more likely a part of a number than a cell.
    fn is_out_of_place(self, half: &str) -> bool {
        if self.numbers > 0 {
            false
        } else if half.starts_with('0') && half.len() > 2 {
            true
        } else if half.contains('.') {
            self.others > 0
        } else {
            self.others >= self.halves
        }
    }

    /// Whether just one of the column's cells is a number of any kind.
    fn has_lone_number(self) -> bool {
        self.halves + self.numbers == 1
    }
}

impl Inspector {
    pub(super) fn new(rows: &Rows) -> Self {
        let table = &rows.table;
        let mut columns = vec![Tally::default(); rows.columns.names.len()];
        for line in &table.lines {
            let halves: Vec<_> = splits(rows, line).map(|(column, ..)| column + 1).collect();
            let mut cells = line.cells();
            for (column, tally) in columns.iter_mut().enumerate() {
                let cell = cells.next().unwrap_or_default();
                if halves.binary_search(&column).is_ok() {
                    tally.halves += 1;
                } else if is_number(cell) {
                    tally.numbers += 1;
                } else {
                    tally.others += 1;
                }
            }
        }
        let widths_agree = table.lines.windows(2).all(|pair| pair[0].width == pair[1].width);
        let are_rows_equally_wide = table.lines.len() > 1 && widths_agree;
        Self {
            are_rows_equally_wide,
            columns,
            shifts: Shifts::new(rows),
            totals: Totals::find(rows),
        }
    }

    pub(super) fn fault(&self, row: Row<'_>) -> Option<String> {
        stray_quotes(row)
            .or_else(|| self.split_value(row))
            .or_else(|| mangled_cell(row))
            .or_else(|| self.totals.fault(row.line))
            .or_else(|| self.shifts.fault(row))
    }

    fn split_value(&self, row: Row<'_>) -> Option<String> {
        let table = &row.rows.table;
        if row.line.width > table.header.width {
            let has_seam = seams(table, row.line).any(|(_, left, right)| is_cents(left, right));
            if has_seam || !self.are_rows_equally_wide {
                return Some(surplus(row));
            }
        }
        // With its last cell left out, a split row is as wide as the header.
        let (column, left, right) = splits(row.rows, row.line)
            .find(|&(column, _, right)| self.is_likely_split(&row.rows.columns, column, right))?;
        Some(format!(
            ", column `{}`: `{left},{right}` may be one number or two cells; write \
             \"{left},{right}\" or \"{left}\",\"{right}\"",
            table.header.cell(column)
        ))
    }

    /// Whether `half`, in the column after `column`, is too likely the rest of a number to go on.
    fn is_likely_split(&self, columns: &Columns, column: usize, half: &str) -> bool {
        let next = column + 1;
        let Some(tally) = self.columns.get(next) else { return false };
        // Nothing later would show that the rest of an amount had gone into such a column.
        let goes_unnoticed =
            !columns.is_used(next) || columns.is_optional(next) && tally.has_lone_number();
        columns.is_parameter(column) && goes_unnoticed || tally.is_out_of_place(half)
    }
}

fn stray_quotes(row: Row<'_>) -> Option<String> {
    let fault = " has a quote that takes what looks like another row into its cell; write a quote \
                 inside a cell as in \"5\"\" pipe\", or use a workbook if the lines are one value";
    row.line.has_row_inside.then(|| fault.to_owned())
}

fn surplus(row: Row<'_>) -> String {
    let table = &row.rows.table;
    format!(
        " has {} cells, but the header has {}; put a value with {delimiter:?} in quotes, or \
         remove the {delimiter:?} at the row's end",
        row.line.width,
        table.header.width,
        delimiter = table.delimiter().unwrap_or(',')
    )
}

/// Each two neighbouring cells that a comma parts, after the column of the first. Whoever puts one
/// number in quotes would have quoted them too, if they were one.
fn seams<'a>(table: &Table, line: &'a Line) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
    let count =
        if table.delimiter() == Some(',') && !line.has_quoted_number { usize::MAX } else { 0 };
    let neighbours = line.cells().zip(line.cells().skip(1)).take(count);
    neighbours.enumerate().map(|(column, (left, right))| (column, left, right))
}

/// The seams between two cells such as `1` and `087.50`, or in a parameter `87` and `50`.
fn splits<'a>(rows: &'a Rows, line: &'a Line) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
    seams(&rows.table, line).filter(|&(column, left, right)| {
        is_thousands(left, right)
            || rows.columns.is_parameter(column) && is_whole(left) && is_cents(left, right)
    })
}

/// Whether `cell` is an amount with no decimals, such as `87` or `1.087`. `007` is a code.
fn is_whole(cell: &str) -> bool {
    let number = without_sign_or_currency(cell);
    let is_code = number.len() > 1 && number.starts_with('0');
    !is_code && number.split('.').skip(1).all(|group| group.len() == 3)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn without_sign_or_currency(cell: &str) -> &str {
    cell.trim_matches(['-', '+', '(', ')', ' ', '$', '€', '£', '¥', '₹'])
}

pub(super) fn is_number(cell: &str) -> bool {
    without_sign_or_currency(cell).replace(',', "").parse().is_ok_and(f64::is_finite)
}

fn is_thousands(left: &str, right: &str) -> bool {
    let (left, right) = (without_sign_or_currency(left), without_sign_or_currency(right));
    let (group, fraction) = right.split_once('.').unwrap_or((right, "0"));
    let is_first_group = is_digits(left) && left.len() <= 3 && !left.starts_with('0');
    is_first_group && is_digits(group) && group.len() == 3 && is_digits(fraction)
}

fn is_cents(left: &str, right: &str) -> bool {
    let (left, right) = (without_sign_or_currency(left), without_sign_or_currency(right));
    is_digits(&left.replace('.', "")) && is_digits(right) && right.len() <= 2
}

fn mangled_cell(row: Row<'_>) -> Option<String> {
    let Rows { table, columns, .. } = row.rows;
    let mut used = row.line.cells().enumerate().filter(|(column, _)| columns.is_used(*column));
    used.find_map(|(column, cell)| {
        Some(format!(", column `{}`: {}", table.header.cell(column), mangling(cell)?))
    })
}

/// What a spreadsheet has done to `cell`, if that shows.
pub(super) fn mangling(cell: &str) -> Option<String> {
    if is_scientific(cell.trim()) {
        Some(format!(
            "`{cell}` is a number as a spreadsheet shortens it, and may have lost digits; write \
             it in full, in a column that is formatted as text"
        ))
    } else if is_error_value(cell.trim()) {
        Some(format!("`{cell:.40}` is a spreadsheet's error, not a value; put the value back"))
    } else {
        None
    }
}

/// `4.00012E+11` is, but a code such as `12E3` is not.
fn is_scientific(cell: &str) -> bool {
    let Some((mantissa, exponent)) = cell.split_once(['E', 'e']) else { return false };
    let mantissa = mantissa.strip_prefix('-').unwrap_or(mantissa);
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, "0"));
    let power = match exponent.strip_prefix(['+', '-']) {
        Some(power) => power,
        None if mantissa != whole => exponent,
        None => return false,
    };
    let is_mantissa = whole.len() == 1 && is_digits(whole) && is_digits(fraction);
    is_mantissa && (2..=3).contains(&power.len()) && is_digits(power)
}

/// `#NAME?`, `#DIV/0!` and the like in any language, LibreOffice's `Err:502`, and the `####` of a
/// column that is too narrow.
fn is_error_value(cell: &str) -> bool {
    const UNMARKED: [&str; 8] = ["N/A", "NV", "N/D", "N/B", "Н/Д", "I/T", "YOK", "GETTING_DATA"];
    if let Some(code) = cell.strip_prefix("Err:") {
        return code.len() == 3 && is_digits(code);
    }
    let Some(name) = cell.strip_prefix('#') else { return false };
    let is_of_a_name = |c: char| c.is_uppercase() || matches!(c, '/' | '0' | '_' | '¿' | '¡');
    let marked = name.strip_suffix(['!', '?']);
    UNMARKED.contains(&name)
        || marked.is_some_and(|name| name.len() >= 3 && name.chars().all(is_of_a_name))
        || name.len() >= 2 && name.chars().all(|c| c == '#')
}
