//! From bytes to text, and from offsets to lines and columns.

use std::borrow::Cow;

pub(crate) use tapline_model::device::text::clipped;

use crate::MAX_FILE_BYTES;
use crate::report::Diagnostic;

/// Bytes that are neither UTF-8, nor UTF-16 with a byte order mark.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8 or UTF-16 text; save the file as UTF-8")]
#[non_exhaustive]
pub struct DecodeError {
    /// The line of the first byte that makes no sense, from 1.
    pub line: u32,
}

/// Reads UTF-8, or whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    match decode_lossily(bytes) {
        (text, None) => Ok(text.into_owned()),
        (text, Some(offset)) => Err(DecodeError { line: Positions::of(&text).at(offset).0 }),
    }
}

/// The text, and the offset in it of the first byte that could not be decoded.
fn decode_lossily(bytes: &[u8]) -> (Cow<'_, str>, Option<usize>) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let offset = is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
    (text, offset)
}

/// The text of a file, and the reason to refuse it if there is one.
pub(crate) fn of_file(bytes: &[u8]) -> (String, Option<Diagnostic>) {
    if bytes.len() > MAX_FILE_BYTES {
        let refusal = Diagnostic::error(0..0, "the file is past the limit of 32 MiB");
        return (String::new(), Some(refusal));
    }
    let (text, malformed) = decode_lossily(bytes);
    let refusal = malformed.map(|offset| {
        Diagnostic::error(offset..offset, "this is not UTF-8 or UTF-16 text")
            .with_help("save the file as UTF-8")
    });
    (text.into_owned(), refusal)
}

/// Finds the lines and columns of ascending offsets in one pass over a text.
pub(crate) struct Positions<'t> {
    text: &'t [u8],
    offset: usize,
    line: u32,
    column: u32,
}

impl<'t> Positions<'t> {
    pub(crate) fn of(text: &'t str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1, column: 1 }
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn at(&mut self, offset: usize) -> (u32, u32) {
        while self.offset < offset.min(self.text.len()) {
            match self.text[self.offset] {
                b'\r' if self.text.get(self.offset + 1) == Some(&b'\n') => {}
                b'\r' | b'\n' => (self.line, self.column) = (self.line.saturating_add(1), 1),
                // These bytes continue a character.
                0x80..=0xBF => {}
                _ => self.column = self.column.saturating_add(1),
            }
            self.offset += 1;
        }
        (self.line, self.column)
    }
}
