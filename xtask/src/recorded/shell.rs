//! What the adapter reads from a command's recorded output, against the answer listed for it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tapline_android_adb::output;

use super::Sources;
use crate::suite::same;

struct Sample {
    output: String,
    /// The last cell of its row.
    answer: String,
    /// What is said of all the files.
    prose: String,
}

type Reader = fn(&Sample) -> Result<()>;

/// By how a file's name starts.
const READERS: [(&str, Reader); 8] = [
    ("window-", window),
    ("input-method-", keyboard),
    ("input-text-", refusal),
    ("am-start-", refusal),
    ("resolve-activity-", resolved_activity),
    ("query-activities-", listed_activities),
    ("wm-size-", size),
    ("wm-density-", density),
];

/// The check for `file`, if its command is known and its answer is listed.
pub(super) fn check_for(file: &Path) -> Result<Option<impl FnOnce() -> Result<()> + use<>>> {
    let (sources, name) = (Sources::beside(file)?, file.file_name().unwrap_or_default());
    let reader = READERS.into_iter().find(|(start, _)| name.to_string_lossy().starts_with(start));
    let answer = sources.row(file).and_then(|row| row.rsplit('|').nth(1));
    let Some(((_, read), answer)) = reader.zip(answer) else { return Ok(None) };
    let output = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    let sample = Sample { output, answer: answer.trim().to_owned(), prose: sources.prose() };
    Ok(Some(move || read(&sample)))
}

fn window(Sample { output, answer, prose }: &Sample) -> Result<()> {
    let front = output::foreground(output).context("no app is in front")?;
    let (package, activity) = front.package.zip(front.activity).context("no activity is known")?;
    let is_listed = match answer.contains("activity `") {
        true => answer.contains(&format!("`{package}`, activity `{activity}`")),
        false => prose.contains(&format!("`{package}/{activity}`")),
    };
    ensure!(is_listed, "{package}/{activity} is not the listed foreground");
    if answer.to_lowercase().contains("no focus line") {
        same(output::focus(output), None)?;
    }
    if let Some((_, turns)) = answer.split_once("rotation ") {
        same(output::rotation(output), turns.get(..1).and_then(|digit| digit.parse().ok()))?;
    }
    Ok(())
}

fn keyboard(Sample { output, answer, .. }: &Sample) -> Result<()> {
    same(output::keyboard_shown(output), Some(answer == "keyboard shown"))
}

fn refusal(Sample { output, answer, .. }: &Sample) -> Result<()> {
    let has_worked = ["started", "typed"].iter().any(|word| answer.starts_with(word));
    let refusal = output::refusal(output);
    ensure!(refusal.is_none() == has_worked, "the refusal is {refusal:?}, but: {answer}");
    Ok(())
}

fn resolved_activity(Sample { output, answer, .. }: &Sample) -> Result<()> {
    same(output::activities(output), output::activities(answer.split('`').nth(1).unwrap_or("")))?;
    same(output::activities(output).len(), 1)
}

/// The answer is in words, but the output opens with its own count.
fn listed_activities(Sample { output, answer, .. }: &Sample) -> Result<()> {
    let found = output::activities(output);
    same(output.split_whitespace().next(), Some(&*found.len().to_string()))?;
    let first = found.first().context("no activity is listed")?;
    same(
        output.lines().find(|line| line.contains('/')).map(output::activities),
        Some(vec![first.clone()]),
    )?;
    same(found.iter().all(|it| it.package == first.package), answer.contains("one package"))
}

fn size(Sample { output, answer, .. }: &Sample) -> Result<()> {
    let (width, height) = output::display_size(output).context("no size is known")?;
    same(&format!("{width}x{height}"), answer)
}

fn density(Sample { output, answer, .. }: &Sample) -> Result<()> {
    same(output::density(output), Some(answer.parse()?))
}
