//! From the bytes of a CSV file to a table.

use std::iter;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::{Encoding, UTF_8};

use super::columns::Sought;
use super::damage::is_number;
use super::table::{HEADER_CANDIDATES, Line, Source, Table};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;
const MAX_LINE_BYTES: usize = 4 << 20;

/// The delimiter is the one that gives the best header.
pub(super) fn parse(
    bytes: Vec<u8>,
    encoding: Option<&str>,
    sought: &Sought<'_>,
) -> Result<Table, String> {
    let needs_bom = encoding.is_some() || Encoding::for_bom(&bytes).is_some();
    let text = decode(bytes, encoding)?;
    if text.split('\n').any(|line| line.len() > MAX_LINE_BYTES) {
        return Err("a line is past the limit of 4 MiB".to_owned());
    }
    let candidates = [b',', b';', b'\t'].into_iter().flat_map(|delimiter| {
        let top = lines(&text, delimiter).take(HEADER_CANDIDATES).flatten();
        top.map(move |line| (delimiter, line))
    });
    let rank = |(_, line): &(u8, Line)| line.rank_as_header(&|cell| sought.likeness(cell));
    let Some((delimiter, header)) = candidates.min_by_key(rank) else {
        let fault = lines(&text, b',').find_map(Result::err);
        return Err(fault.unwrap_or_else(|| "the file is empty".to_owned()));
    };

    let mut table = Table::new(header, Source::Csv { delimiter, needs_bom });
    for line in lines(&text, delimiter) {
        table.add(line?)?;
    }
    Ok(table)
}

/// The text, with every line ending in `\n`.
fn decode(bytes: Vec<u8>, label: Option<&str>) -> Result<String, String> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            format!("--encoding knows no `{label}`; try windows-1252, shift_jis or gbk")
        })
    };
    let (text, encoding, is_malformed) = label.map_or(Ok(UTF_8), named)?.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(format!(
            "the file is not {} text; save it as \"CSV UTF-8\", or name its encoding, as in \
             --encoding windows-1252",
            encoding.name()
        ));
    }
    let text = text.replace("\r\n", "\n");
    drop(bytes);
    Ok(text.replace('\r', "\n"))
}

/// The lines that are not blank.
fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Line, String>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut record, mut number) = (StringRecord::new(), 0);
    let all = iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        match reader.read_record(&mut record) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => return Some(Err(error.to_string())),
        }
        let written = text.get(start..reader.position().byte() as usize).unwrap_or_default();
        // The reader passes over empty lines, but a spreadsheet numbers them.
        number += 1 + written.bytes().take_while(|&byte| byte == b'\n').count() as u32;
        let line = joined(&record, written).map(|joined| Line {
            number,
            width: record.len() as u16,
            has_quoted_number: has_quoted_number(written),
            has_row_inside: has_row_inside(written, delimiter.into(), record.len()),
            spaced_comma: spaced_comma(&record).filter(|_| delimiter == b','),
            joined,
            ..Line::default()
        });
        Some(line.map_err(|reason| format!("row {number} {reason}")))
    });
    all.filter(|line| !line.as_ref().is_ok_and(|line| line.joined.is_empty()))
}

fn has_quoted_number(written: &str) -> bool {
    let mut quoted = written.split('"').skip(1).step_by(2);
    quoted.any(|cell| cell.replace(',', "").parse::<f64>().is_ok())
}

/// Two stray quotes make one cell of all between them. Then the record's first line and a later one
/// each have a whole row's cells. These are of the same kinds up to the quote, and have an amount or
/// a ditto mark in the same column.
fn has_row_inside(written: &str, delimiter: char, width: usize) -> bool {
    let Some((first, rest)) = written.trim_matches('\n').split_once('\n') else { return false };
    // A space after the delimiter is more likely a part of an address.
    let is_spaced = |line: &str| line.split(delimiter).skip(1).any(|cell| cell.starts_with(' '));
    let is_first_spaced = is_spaced(first);
    let first: Vec<_> = first.split(delimiter).collect();
    let are_of_a_kind = |(one, other): (&str, &str)| decimals(one) == decimals(other);
    let are_alike = |(one, other): (&str, &str)| {
        decimals(one).is_some() && are_of_a_kind((one, other)) || one == "\"" && other == "\""
    };
    let is_row = |line: &str| {
        let pairs = || first.iter().copied().zip(line.split(delimiter));
        line.split(delimiter).count() == first.len()
            && (is_first_spaced || !is_spaced(line))
            && pairs().take_while(|(cell, _)| !cell.starts_with('"')).all(are_of_a_kind)
            && pairs().any(are_alike)
    };
    first.len() >= width.max(2) && rest.lines().any(is_row)
}

/// How many decimals `cell` has, if it is an amount. After a space, a number may be a house's.
fn decimals(cell: &str) -> Option<usize> {
    let is_amount = !cell.starts_with(' ') && is_number(cell);
    is_amount.then(|| cell.rsplit_once(['.', ',']).map_or(0, |(_, digits)| digits.len()))
}

fn spaced_comma(record: &StringRecord) -> Option<u16> {
    let are_spaced = || record.iter().skip(1).map(|cell| cell.starts_with(' '));
    let column = are_spaced().position(|is_spaced| is_spaced)?;
    are_spaced().any(|is_spaced| !is_spaced).then_some(column as u16)
}

/// The cells of a `record` that was `written` so. Spaces around a cell count only inside quotes.
fn joined(record: &StringRecord, written: &str) -> Result<Box<str>, &'static str> {
    if record.len() > MAX_COLUMNS {
        return Err("is past the limit of 16,384 columns");
    }
    let is_quoted = |cell: &str| written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    let mut cells = String::with_capacity(written.len());
    for cell in record {
        let bare = cell.trim();
        // The reader never refuses a quote: it takes the rows that follow into the cell.
        if cell.contains('\n') && !is_quoted(cell) {
            return Err("opens a quote that is not closed; write a quote inside a cell as \"\"");
        } else if bare.len() == cell.len() || !bare.is_empty() && is_quoted(cell) {
            cells.push_str(cell);
        } else if let Some(inner) = bare.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            cells.push_str(&inner.replace("\"\"", "\""));
        } else if bare.starts_with('"') && !cell.starts_with('"') {
            return Err("has a space before an opening quote; remove the space");
        } else {
            cells.push_str(bare);
        }
        cells.push('\0');
    }
    Ok(cells.trim_end_matches('\0').into())
}
