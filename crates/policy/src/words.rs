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
        let mut tails = self.0.match_indices(' ').map(|(space, _)| &self.0[space + 1..]);
        tails.any(|tail| {
            phrases.iter().any(|it| tail.strip_prefix(it).is_some_and(|rest| rest.starts_with(' ')))
        })
    }

    pub(crate) fn first(&self) -> &str {
        self.0.split_whitespace().next().unwrap_or_default()
    }
}
