//! Showing what a batch would do, for `--dry-run` and `approve --rows`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Serialize, Serializer};
use tapline_host::batch::{PlannedRow, Preview, RowStatus};
use tapline_host::model::template;

use crate::commands::Context;
use crate::output::{DIM, count, inline, print, print_json, serialize_each, styled};

/// A longer value is shown whole, and only pushes its own line out.
const WIDEST_COLUMN: usize = 40;

#[derive(Serialize)]
struct Document<'a> {
    to_run: usize,
    sums: BTreeMap<String, String>,
    #[serde(serialize_with = "planned_rows")]
    rows: &'a Preview,
}

fn planned_rows<S: Serializer>(preview: &&Preview, serializer: S) -> Result<S::Ok, S::Error> {
    serialize_each(preview.rows(), serializer)
}

pub(crate) fn show(preview: &Preview, context: &Context) -> Result<()> {
    if context.json { print_as_json(preview) } else { print_in_words(preview) }
}

fn print_as_json(preview: &Preview) -> Result<()> {
    let sums = preview.sums()?.into_iter().collect();
    print_json(&Document { to_run: preview.count(), sums, rows: preview })
}

/// Prints a line for each row, and then the count and the sums of those that would run.
fn print_in_words(preview: &Preview) -> Result<()> {
    let parameters = preview.parameters();
    let heading = ["row", "plan"].iter().chain(&parameters).map(|name| (*name).to_owned());
    let heading: Vec<_> = heading.collect();
    let mut widths: Vec<_> = heading.iter().map(String::len).collect();
    let mut others: BTreeMap<String, usize> = BTreeMap::new();
    for row in preview.rows() {
        let row = row?;
        for (width, cell) in widths.iter_mut().zip(cells(&row, &parameters)) {
            *width = cell.chars().count().min(WIDEST_COLUMN).max(*width);
        }
        if !row.will_run {
            *others.entry(plan(&row)).or_default() += 1;
        }
    }
    let line = |cells: Vec<String>| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        padded.collect::<String>().trim_end().to_owned()
    };
    print(styled(DIM, line(heading)))?;
    for row in preview.rows() {
        print(line(cells(&row?, &parameters)))?;
    }

    let others: String = others.iter().map(|(plan, rows)| format!(", {rows} {plan}")).collect();
    print(format_args!("{} to run{others}", count(preview.count(), "row")))?;
    for (name, sum) in preview.sums()?.into_iter().filter(|_| preview.count() > 0) {
        print(format_args!("sum of {name}: {sum}"))?;
    }
    for (name, row) in preview.missing_sums()? {
        print(format_args!("no sum of {name}: row {row} has no plain number"))?;
    }
    Ok(())
}

fn cells(row: &PlannedRow, parameters: &[&str]) -> Vec<String> {
    let value = |name: &&str| row.values.get(*name).map(|it| inline(&template::as_text(it)));
    let values = parameters.iter().map(value).map(Option::unwrap_or_default);
    [row.row.to_string(), plan(row)].into_iter().chain(values).collect()
}

fn plan(row: &PlannedRow) -> String {
    match (row.status, row.will_run) {
        (RowStatus::Pending, true) => "run".to_owned(),
        (RowStatus::Pending, false) => "past the limit".to_owned(),
        (RowStatus::Failed, true) => "retry".to_owned(),
        (_, true) => "resume".to_owned(),
        (status, false) => status.to_string(),
    }
}
