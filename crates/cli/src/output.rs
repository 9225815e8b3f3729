//! Writing to the terminal. A closed pipe is no error, and a phone's text is never a command to it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use tapline_host::HostError;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARY: Style = AnsiColor::Yellow.on_default();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const BOLD: Style = Style::new().bold();

/// Prints results, dropping styles unless stdout is a terminal.
pub(crate) fn print(text: impl Display) -> Result<()> {
    let text = text.to_string();
    let text = defused(&text);
    unless_closed(writeln!(anstream::stdout().lock(), "{}", text.trim_end_matches('\n')))
}

/// Prints a file's content, with no styles to drop.
pub(crate) fn print_verbatim(text: &str) -> Result<()> {
    unless_closed(writeln!(io::stdout().lock(), "{}", defused(text).trim_end_matches('\n')))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let mut stdout = Defusing(io::BufWriter::new(io::stdout().lock()));
    let written = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    unless_closed(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// Prints one line of JSON at once, so that the lines of several threads do not mix.
pub(crate) fn print_json_line(value: &impl Serialize) -> Result<()> {
    print_verbatim(&serde_json::to_string(value)?)
}

/// Serialises a list one item at a time, since a batch may have a million rows.
pub(crate) fn serialize_each<S: Serializer>(
    items: impl Iterator<Item = Result<impl Serialize, HostError>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    for item in items {
        list.serialize_element(&item.map_err(S::Error::custom)?)?;
    }
    list.end()
}

/// Writes JSON [`defused`]. The serialiser hands it whole characters.
struct Defusing<W>(W);

impl<W: Write> Write for Defusing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(defused(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// JSON escapes only the first 32 control characters. This escapes the other characters that a
/// terminal obeys, in a way that means the same to a JSON reader.
fn defused(text: &str) -> Cow<'_, str> {
    let is_left_raw = |c: char| c >= ' ' && steers_terminal(c);
    if !text.contains(is_left_raw) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_left_raw(c) {
            shown.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Control characters, Unicode's line separators, and all that sets the direction of text.
fn steers_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}')
        || matches!(c, '\u{2066}'..='\u{2069}')
}

fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Prints progress or an error. If even that fails, there is nobody to tell.
pub(crate) fn tell(text: impl Display) {
    let line = format!("{}\n", defused(&text.to_string()).trim_end_matches('\n'));
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Tells of something that is no error, on one line.
pub(crate) fn note(text: &str) {
    tell(format_args!("{} {}", styled(BOLD, "note:"), inline(text)));
}

pub(crate) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `text` on one line, with its control and direction characters spelt out.
pub(crate) fn inline(text: &str) -> String {
    escaped(text, &[])
}

/// `text` with those characters spelt out, except line breaks and tabs.
pub(crate) fn multiline(text: &str) -> String {
    escaped(text, &['\n', '\t'])
}

fn escaped(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) && !kept.contains(&c) {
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
