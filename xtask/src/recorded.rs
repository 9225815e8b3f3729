//! `cargo xtask recorded`: Tapline against TouchPilot's files and output from real phones.

mod flows;
mod screens;
mod shell;
mod walks;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::binary::Binary;
use crate::files::files_under;
use crate::suite::{Suite, workers};
use crate::user::{User, holds};

const SOURCES: &str = "SOURCES.md";

/// The arguments of `cargo xtask recorded`.
#[derive(Debug, clap::Args)]
pub struct Recorded {
    /// The folder that holds `conformance/`, `corpus/` and `maestro/`.
    dir: PathBuf,
    /// Run only the cases whose names hold this.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

impl Recorded {
    /// Checks every file, and lists those that it has no check for.
    pub fn run(self) -> Result<ExitCode> {
        let (dir, binary) = (&std::path::absolute(&self.dir)?, &Binary::find()?);
        let mut suite = Suite::default();
        let mut kinds = BTreeSet::new();
        for file in
            [files_under(&dir.join("conformance"))?, files_under(&dir.join("corpus"))?].concat()
        {
            let relative = file.strip_prefix(dir)?.to_owned();
            let name = relative.display().to_string();
            let folder = relative.parent().and_then(Path::to_str).unwrap_or_default();
            match (folder, relative.extension().and_then(|it| it.to_str())) {
                _ if file.ends_with(SOURCES) => continue,
                ("conformance", Some("jsonl")) => add_verdicts(&mut suite, binary, &file)?,
                ("conformance/traces", Some("json")) => {
                    suite.add(name, move || trace(binary, &file))
                }
                ("corpus/touchpilot", Some("json")) => {
                    suite.add(name, move || walks::completes(binary, dir, &file));
                }
                ("corpus/screens", Some("xml")) => {
                    let row = Sources::beside(&file)?.row(&file).map(str::to_owned);
                    if row.is_none() {
                        suite
                            .leave_unchecked(format!("the node count of {name}, not in {SOURCES}"));
                    }
                    suite.add(name, move || screens::check(binary, &file, row.as_deref()));
                }
                ("corpus/shell", Some("txt")) if let Some(check) = shell::check_for(&file)? => {
                    suite.add(name, check);
                }
                _ => suite.leave_unchecked(format!("{name}, of no known kind or with no answer")),
            }
            kinds.insert(folder.to_owned());
        }
        let corpus = ["corpus/screens", "corpus/shell", "corpus/touchpilot"];
        for folder in ["conformance", "conformance/traces"].into_iter().chain(corpus) {
            ensure!(kinds.contains(folder), "there are no files in {}", dir.join(folder).display());
        }
        suite.add("maestro", move || flows::all_load(binary, &dir.join("maestro")));
        for (name, walk) in walks::ALL {
            suite.add(*name, move || walk(binary, dir));
        }
        Ok(suite.only(self.only.as_deref()).run(workers()))
    }
}

/// The page that says where a folder's files come from, and what is true of each.
struct Sources(String);

impl Sources {
    fn beside(file: &Path) -> Result<Self> {
        let path = file.with_file_name(SOURCES);
        fs::read_to_string(&path)
            .map(Self)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// The rest of the table row that starts with the file's name.
    fn row(&self, file: &Path) -> Option<&str> {
        let start = format!("| {} |", file.file_stem()?.to_str()?);
        self.0.lines().find_map(|line| line.strip_prefix(&start))
    }

    /// What is said outside the tables, and so of several files.
    fn prose(&self) -> String {
        self.0.lines().filter(|line| !line.starts_with('|')).collect()
    }
}

#[derive(Deserialize)]
struct Verdict {
    name: String,
    valid: bool,
    mentions: Vec<String>,
    workflow: Value,
}

fn add_verdicts<'a>(suite: &mut Suite<'a>, binary: &'a Binary, file: &Path) -> Result<()> {
    for case in serde_json::Deserializer::from_str(&fs::read_to_string(file)?).into_iter() {
        let case: Verdict = case.with_context(|| file.display().to_string())?;
        suite.add(format!("conformance/{}", case.name), move || verdict(binary, &case));
    }
    Ok(())
}

fn verdict(binary: &Binary, case: &Verdict) -> Result<()> {
    let user = User::new(binary)?;
    fs::write(user.home().join("case.json"), format!("{:#}", case.workflow))?;
    let code = if case.valid { 0 } else { 2 };
    let report = user.tapline(&["validate", "case.json"])?.exits(code)?.to_string();
    // The report quotes the file's lines, and those would mention anything.
    let is_quoted = |line: &&str| line.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let own_words: Vec<_> = report.lines().filter(|line| !is_quoted(line)).collect();
    holds(&own_words.join("\n"), &case.mentions)
}

fn trace(binary: &Binary, file: &Path) -> Result<()> {
    let user = User::new(binary)?;
    let converted = user.tapline(&["convert", &file.to_string_lossy()])?.exits(0)?;
    fs::write(user.home().join("converted.json"), converted.stdout)?;
    user.tapline(&["validate", "converted.json"])?.exits(0).map(drop)
}
