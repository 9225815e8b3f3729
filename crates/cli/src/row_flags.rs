//! The flags that say how to read a file of rows.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use tapline_host::model::number::DecimalMark;
use tapline_host::model::{Variables, Workflow};
use tapline_host::{DateOrder, HiddenRows, RowOptions, Rows};

use crate::output::{note, shell_word};

#[derive(Args)]
#[command(next_help_heading = "Row options")]
pub(crate) struct RowFlags {
    /// A CSV, .xlsx or .ods file whose header names parameters
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// The workbook's sheet [default: the only one whose header names a parameter]
    #[arg(long, value_name = "NAME", requires = "rows")]
    sheet: Option<String>,
    /// Take a parameter from a column with another heading; repeat it for more
    #[arg(long = "column", value_name = "PARAM=HEADING", requires = "rows")]
    columns: Vec<String>,
    /// The column that identifies a row [default: all of its cells]
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    key: Option<String>,
    /// A CSV file's encoding, such as windows-1252 [default: UTF-8, or what its BOM says]
    #[arg(long, value_name = "NAME", requires = "rows")]
    encoding: Option<String>,
    /// The file's decimal mark, which settles a `number` such as 1,234
    #[arg(long, value_name = "MARK", requires = "rows")]
    decimal: Option<Mark>,
    /// The order in the file's dates, which settles a `date` such as 03/04/2026
    #[arg(long, value_name = "ORDER", requires = "rows")]
    date_order: Option<Order>,
    /// What becomes of a sheet's hidden rows [default: run, unless they may send a guarded action]
    #[arg(long, value_name = "WHAT", requires = "rows")]
    hidden_rows: Option<Hidden>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Dot,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, ValueEnum)]
enum Hidden {
    Run,
    Skip,
}

impl RowFlags {
    pub(crate) fn path(&self) -> Option<&Path> {
        self.rows.as_deref()
    }

    /// Reads the file, if one is named, and shows what was passed over. `shared` go to every row.
    pub(crate) fn read(&self, workflow: &Workflow, shared: &Variables) -> Result<Option<Rows>> {
        let Some(path) = &self.rows else { return Ok(None) };
        let rows = Rows::read(path, workflow, &self.options()?.shared(shared.clone()))?;
        for remark in rows.remarks() {
            note(&remark);
        }
        Ok(Some(rows))
    }

    fn options(&self) -> Result<RowOptions> {
        let mut options = RowOptions::default()
            .sheet(self.sheet.clone())
            .key(self.key.clone())
            .encoding(self.encoding.clone())
            .decimal_mark(self.decimal.map(|mark| match mark {
                Mark::Dot => DecimalMark::Dot,
                Mark::Comma => DecimalMark::Comma,
            }))
            .date_order(self.date_order.map(|order| match order {
                Order::Dmy => DateOrder::DayMonthYear,
                Order::Mdy => DateOrder::MonthDayYear,
                Order::Ymd => DateOrder::YearMonthDay,
            }))
            .hidden_rows(self.hidden_rows.map(|hidden| match hidden {
                Hidden::Run => HiddenRows::Run,
                Hidden::Skip => HiddenRows::Skip,
            }));
        for column in &self.columns {
            let (parameter, heading) = column
                .split_once('=')
                .filter(|(_, heading)| !heading.trim().is_empty())
                .ok_or_else(|| anyhow!("--column {column} is not PARAM=HEADING"))?;
            options = options.column(parameter, heading);
        }
        Ok(options)
    }

    /// The flags as they are typed in a shell.
    pub(crate) fn words(&self) -> Vec<String> {
        fn name(choice: Option<impl ValueEnum>) -> Option<String> {
            Some(choice?.to_possible_value()?.get_name().to_owned())
        }
        let mut flags = vec![
            ("rows", self.rows.as_ref().map(|path| path.to_string_lossy().into_owned())),
            ("sheet", self.sheet.clone()),
            ("key", self.key.clone()),
            ("encoding", self.encoding.clone()),
            ("decimal", name(self.decimal)),
            ("date-order", name(self.date_order)),
            ("hidden-rows", name(self.hidden_rows)),
        ];
        flags.extend(self.columns.iter().map(|column| ("column", Some(column.clone()))));
        let given = flags.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
        given.map(|(flag, value)| format!("--{flag} {}", shell_word(&value))).collect()
    }
}
