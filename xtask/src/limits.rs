//! `cargo xtask limits`: input past each stated limit gets a refusal that names it, from the real
//! binary with 512 MiB of address space.

use std::fs;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use crate::binary::{Binary, isolated};
use crate::suite::Suite;
use crate::user::{Outcome, workflow};

const MIB: usize = 1 << 20;

/// A limit as its refusal names it, the command, and what to put in `input`.
type Case = (&'static str, &'static str, fn() -> String);

const CASES: [Case; 12] = [
    ("32 MiB", "validate input", || " ".repeat(32 * MIB + 1)),
    ("32 MiB", "validate /dev/zero", String::new),
    ("100,000", "validate input", || workflow(vec![json!({ "tool": "press_back" }); 100_001])),
    ("64 levels", "validate input", || "[".repeat(MIB)),
    ("limit", "validate input", || format!(r#"{{"notes":[{}0]}}"#, "[[0]],".repeat(5 * MIB))),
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
        suite.add(format!("{line}: {limit}"), move || {
            let home = tempfile::tempdir()?;
            fs::write(home.path().join("input"), input())?;
            fs::write(home.path().join("flow.json"), with_default("x", "{value}"))?;
            let mut capped = isolated("sh", home.path());
            capped.args(["-c", r#"ulimit -v 524288 && exec "$@""#, "sh"]).arg(binary.path());
            Outcome::from(capped.args(line.split(' ')).output()?).exits(2)?.says(&[limit])
        });
    }
    Ok(suite.run(1))
}
