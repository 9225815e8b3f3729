//! Writing to the terminal. A closed pipe is no error, and a phone's text is never a command to it.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use serde::Serialize;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARY: Style = AnsiColor::Yellow.on_default();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const BOLD: Style = Style::new().bold();

/// Prints results, dropping styles unless stdout is a terminal.
pub(crate) fn print(text: impl Display) -> Result<()> {
    let text = text.to_string();
    unless_closed(writeln!(anstream::stdout().lock(), "{}", text.trim_end_matches('\n')))
}

/// Prints a file's content or a value exactly.
pub(crate) fn print_verbatim(text: &str) -> Result<()> {
    unless_closed(writeln!(io::stdout().lock(), "{}", text.trim_end_matches('\n')))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    unless_closed(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Prints progress or an error. If even that fails, there is nobody to tell.
pub(crate) fn tell(text: impl Display) {
    let line = format!("{}\n", text.to_string().trim_end_matches('\n'));
    let _ = anstream::stderr().write_all(line.as_bytes());
}

pub(crate) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `text` on one line, with its control characters spelt out.
pub(crate) fn inline(text: &str) -> String {
    escaped(text, &[])
}

/// `text` with its control characters spelt out, except line breaks and tabs.
pub(crate) fn multiline(text: &str) -> String {
    escaped(text, &['\n', '\t'])
}

fn escaped(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202D}' | '\u{202E}');
        if c.is_control() && !kept.contains(&c) || reorders {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `word` as it must be typed in a shell.
pub(crate) fn shell_word(word: &str) -> String {
    inline(&tapline_host::shell_word(word))
}

/// Rows in aligned columns, under a heading.
pub(crate) fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows = rows.into_iter().map(|row| row.map(|cell| inline(&cell)));
    let rows: Vec<_> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60)
    };
    let widths: Vec<_> = (0..N).map(width).collect();
    let lines = rows.iter().enumerate().map(|(number, row)| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        let line = cells.collect::<Vec<_>>().join("  ");
        styled(if number == 0 { DIM } else { Style::new() }, line.trim_end())
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// `3 steps`, `1 step`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
