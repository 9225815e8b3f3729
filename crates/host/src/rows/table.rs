//! A header and lines of cells, whichever kind of file they came from.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tapline_workbook::Value as Stored;

const MAX_ROWS: usize = 1_000_000;
const MAX_FILE_BYTES: u64 = 128 << 20;
/// How many lines that are not blank are tried as the header.
pub(super) const HEADER_CANDIDATES: usize = 30;

pub(super) struct Table {
    pub(super) header: Line,
    pub(super) lines: Vec<Line>,
    pub(super) has_title: bool,
    pub(super) source: Source,
}

/// The kind of file that a table is in.
pub(super) enum Source {
    Csv {
        delimiter: u8,
        /// Whether the program that saved it would take UTF-8 with no BOM for something else.
        needs_bom: bool,
    },
    Sheet {
        name: String,
        /// Those of all the workbook's sheets.
        names: Vec<String>,
    },
}

/// One row of the file, without the blank cells at its end.
#[derive(Default)]
pub(super) struct Line {
    pub(super) number: u32,
    /// In a CSV file, how many cells it was written with, blank ones included.
    pub(super) width: u16,
    /// Whether one of its cells is a number in quotes.
    pub(super) has_quoted_number: bool,
    /// Whether a cell in quotes has taken in a line that looks like a row of its own.
    pub(super) has_row_inside: bool,
    /// The first column whose comma has a space after it, unless every comma has.
    pub(super) spaced_comma: Option<u16>,
    pub(super) is_hidden: bool,
    /// Joined by NUL, which no text has. A million rows then need a million allocations, no more.
    pub(super) joined: Box<str>,
    /// What a workbook holds behind the text, by column. Only the columns that are used have it.
    pub(super) stored: Box<[(usize, Stored)]>,
}

impl Line {
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.joined.split('\0')
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells().nth(column).unwrap_or_default()
    }

    pub(super) fn stored(&self, column: usize) -> Stored {
        self.stored.iter().find(|(at, _)| *at == column).map_or(Stored::Text, |(_, it)| *it)
    }

    /// The header is the line with the lowest rank: the one whose cells have the most `likeness`
    /// to the names of columns, or else the first.
    pub(super) fn rank_as_header(&self, likeness: &dyn Fn(&str) -> usize) -> impl Ord + use<> {
        match self.cells().map(likeness).sum() {
            0 => (Reverse(0), Reverse(0), self.number),
            score => (Reverse(score), Reverse(self.cells().count()), self.number),
        }
    }
}

impl Table {
    pub(super) fn new(header: Line, source: Source) -> Self {
        Self { header, lines: Vec::new(), has_title: false, source }
    }

    /// Takes the file's next line that is not blank, and keeps it if it is below the header.
    pub(super) fn add(&mut self, line: Line) -> Result<(), String> {
        if line.number <= self.header.number {
            self.has_title |= line.number < self.header.number;
        } else if self.lines.len() == MAX_ROWS {
            return Err("the file is past the limit of 1,000,000 rows; split it".to_owned());
        } else {
            self.lines.push(line);
        }
        Ok(())
    }

    pub(super) fn delimiter(&self) -> Option<char> {
        match self.source {
            Source::Csv { delimiter, .. } => Some(delimiter.into()),
            Source::Sheet { .. } => None,
        }
    }
}

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_FILE_BYTES
        || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
    {
        return Err(io::Error::other("the file is past the limit of 128 MiB; split it"));
    }
    Ok(bytes)
}
