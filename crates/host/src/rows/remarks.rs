//! What a person should know about how their file was read.

use tapline_model::form::ValueKind;
use tapline_workbook::Value as Stored;

use super::table::Source;
use super::{HiddenRows, Rows, quoted};
use crate::values::{shown_number, stored_number};

const ROWS_LISTED: usize = 10;

impl Rows {
    /// What was passed over in the file, or may be read otherwise than was meant, in plain words.
    pub fn remarks(&self) -> Vec<String> {
        let header = &self.table.header;
        let mut remarks = Vec::new();
        if let Source::Sheet { name, names } = &self.table.source
            && names.len() > 1
        {
            remarks.push(format!("the rows are those of the sheet `{name}`"));
        }
        if self.table.has_title {
            let number = header.number;
            remarks.push(format!("row {number} is the header, and what is above it is left out"));
        }
        let unused = self.columns.unused(header);
        if !unused.is_empty() {
            remarks.push(format!("no parameter takes {}", quoted(unused)));
        }
        if !self.hidden.is_empty() {
            let is_skipped = self.options.hidden_rows == Some(HiddenRows::Skip);
            let fate = if is_skipped { "left out" } else { "read like the others" };
            remarks.push(format!("{} hidden, and {fate}", rows_are(&self.hidden)));
        }
        for (column, parameter) in self.columns.parameters.iter().enumerate() {
            remarks.extend(parameter.as_ref().and_then(|name| self.unshown_value(column, name)));
        }
        remarks.into_iter().map(|it| format!("{}: {it}", self.path.display())).collect()
    }

    /// The first cell in a parameter's column that is typed otherwise than it is stored or seen,
    /// or with the marks that were meant to protect it.
    fn unshown_value(&self, column: usize, parameter: &str) -> Option<String> {
        let kind = self.columns.forms[column].kind;
        let is_csv = self.table.delimiter().is_some();
        self.table.lines.iter().find_map(|line| {
            let text = line.cell(column);
            let remark = match line.stored(column) {
                Stored::LocalDate(_) if kind == ValueKind::Text => format!(
                    "how this date is shown depends on the country, so it is typed as `{text}`; \
                     for another form, give `{parameter}` a `type` and a `format`"
                ),
                Stored::Number(stored) => {
                    let exact = stored_number(stored)?;
                    if shown_number(text, stored)?.compare(&exact).is_eq() {
                        return None;
                    }
                    format!("the cell holds {}, and counts as the `{text}` shown", exact.as_str())
                }
                _ if is_csv && text.starts_with("=\"") && text.ends_with('"') => format!(
                    "`{text:.60}` is not read as a formula, so its `=` and quotes count too; to \
                     leave them out, write only the value"
                ),
                _ if is_csv && text.contains('\\') && text.contains('"') => format!(
                    "a backslash escapes nothing, so the value is `{text:.60}`; write a quote \
                     inside a cell as \"\""
                ),
                _ => return None,
            };
            let heading = self.table.header.cell(column);
            Some(format!("row {}, column `{heading}`: {remark}", line.number))
        })
    }
}

/// `row 4 is`, or `rows 4, 7 are`.
pub(super) fn rows_are(numbers: &[u32]) -> String {
    let listed: Vec<_> = numbers.iter().take(ROWS_LISTED).map(u32::to_string).collect();
    match numbers.len() {
        1 => format!("row {} is", listed[0]),
        ..=ROWS_LISTED => format!("rows {} are", listed.join(", ")),
        all => format!("rows {} and {} more are", listed.join(", "), all - ROWS_LISTED),
    }
}
