//! `cargo xtask limits`: input past each stated limit gets a refusal that names it, from the real
//! binary with 512 MiB of address space.

use std::fs;
use std::io::{Cursor, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::binary::{Binary, isolated};
use crate::suite::Suite;
use crate::user::{Outcome, workflow};

const MIB: usize = 1 << 20;

/// A limit as its refusal names it, the command, and what to put in `input`.
type Case = (&'static str, &'static str, fn() -> String);

const CASES: [Case; 14] = [
    ("32 MiB", "validate input", || " ".repeat(32 * MIB + 1)),
    ("32 MiB", "validate /dev/zero", String::new),
    ("100,000", "validate input", || workflow(vec![json!({ "tool": "press_back" }); 100_001])),
    ("64 levels", "validate input", || "[".repeat(MIB)),
    ("100,000 entries", "validate input", || {
        format!(r#"{{"notes":[{}0]}}"#, "[[0]],".repeat(5 * MIB))
    }),
    ("1 MiB", "validate input.yaml", || "- back\n".repeat(4 * MIB)),
    ("100,000 values", "validate input.yaml", || {
        let doubling = (1..60).map(|at| format!("- &a{at} [*a{0}, *a{0}]\n", at - 1));
        format!("- &a0 back\n{}", String::from_iter(doubling))
    }),
    ("32 MiB", "screen --from input", || dump(&" ".repeat(32 * MIB))),
    ("100,000 nodes", "screen --from input", || dump(&"<node/>".repeat(4 * MIB))),
    ("1,000 levels", "screen --from input", || dump(&"<node>".repeat(4 * MIB))),
    ("1 MiB", "run input -d sim", || with_default(&"x".repeat(MIB + 1), "{value}")),
    ("1 MiB", "run input -d sim", || with_default(&"x".repeat(MIB), &"{value}".repeat(10_000))),
    ("1,000,000 rows", "batch flow.json --rows input -d sim", || {
        format!("value\n{}", "x\n".repeat(1_000_001))
    }),
    ("1 MiB", "batch flow.json --rows input -d sim", || format!("value\n{}", "x".repeat(MIB + 1))),
];

/// A limit, and the XML of the rows below a sheet's header. Each packs into a few kilobytes.
type WorkbookCase = (&'static str, fn() -> String);

const WORKBOOKS: [WorkbookCase; 6] = [
    ("1,000,000 rows", || repeated(4_000_000_000, 1, "x")),
    ("16,384 columns", || repeated(1, 4_000_000_000, "x")),
    ("128 MiB of text", || repeated(1_000_000, 1, &"x".repeat(MIB))),
    ("1 MiB in a cell", || repeated(1, 1, r#"x<s c="4000000000"/>"#)),
    ("4 MiB in one piece", || repeated(1, 1, &"x".repeat(8 * MIB))),
    ("100 levels", || repeated(1, 1, &"<span>".repeat(MIB))),
];

fn repeated(rows: u32, columns: u32, text: &str) -> String {
    let cell =
        format!(r#"<table-cell number-columns-repeated="{columns}"><p>{text}</p></table-cell>"#);
    format!(r#"<table-row number-rows-repeated="{rows}">{cell}</table-row>"#)
}

fn ods(rows: &str) -> Result<Vec<u8>> {
    let header = repeated(1, 1, "value");
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", SimpleFileOptions::default())?;
    write!(archive, "<content><spreadsheet><table>{header}{rows}</table></spreadsheet></content>")?;
    Ok(archive.finish()?.into_inner())
}

fn dump(inside: &str) -> String {
    format!("<hierarchy><node>{inside}</node></hierarchy>")
}

fn with_default(default: &str, text: &str) -> String {
    let step: Value = json!({ "id": "type", "tool": "type_text", "args": { "text": text } });
    let parameters = json!([{ "name": "value", "default": default }]);
    json!({ "version": 1, "id": "limit", "title": "Limit", "parameters": parameters, "steps": [step] }).to_string()
}

/// Tries each limit.
pub fn run() -> Result<ExitCode> {
    let binary = &Binary::find()?;
    let mut suite = Suite::default();
    for (limit, line, input) in CASES {
        suite.add(format!("{line}: {limit}"), move || refuses(binary, line, input().into(), limit));
    }
    for (limit, rows) in WORKBOOKS {
        let line = "batch flow.json --rows input -d sim";
        suite.add(format!("a workbook: {limit}"), move || {
            refuses(binary, line, ods(&rows())?, limit)
        });
    }
    Ok(suite.run(1))
}

fn refuses(binary: &Binary, line: &str, input: Vec<u8>, limit: &str) -> Result<()> {
    let home = tempfile::tempdir()?;
    let name = line.split(' ').find(|word| word.starts_with("input")).unwrap_or("input");
    fs::write(home.path().join(name), input)?;
    fs::write(home.path().join("flow.json"), with_default("x", "{value}"))?;
    let mut capped = isolated("sh", home.path());
    capped.args(["-c", r#"ulimit -v 524288 && exec "$@""#, "sh"]).arg(binary.path());
    Outcome::from(capped.args(line.split(' ')).output()?).exits(2)?.says(&[limit])
}
