//! Looking for phrases by whole words.

use tapline_device::text;

/// The words of one text, folded, each between spaces.
pub(crate) struct Words(String);

impl Words {
    pub(crate) fn of(text: &str) -> Self {
        Self(format!(" {} ", text::words(text).join(" ")))
    }

    /// Whether it holds one of `phrases`: lower-case words with one space between them.
    pub(crate) fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| {
            self.0.match_indices(phrase).any(|(start, _)| {
                self.0[..start].ends_with(' ') && self.0[start + phrase.len()..].starts_with(' ')
            })
        })
    }

    pub(crate) fn first(&self) -> &str {
        self.0.split_whitespace().next().unwrap_or_default()
    }
}
