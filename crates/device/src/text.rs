//! Comparing text the way a person reads it.

mod currency;
mod hints;
mod numbers;
mod phrase;

use std::ops::Range;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

#[doc(hidden)]
pub use self::currency::{is_currency, is_currency_word};
pub use self::hints::{are_opposites, did_you_mean, nearest};
pub use self::phrase::Phrase;

/// The form in which two texts are compared: Unicode-normalised and case-blind, with look-alike
/// spaces, hyphens and quotes made one, and invisible formatting marks removed.
///
/// ```
/// use tapline_device::text::fold;
/// assert_eq!(fold(" Don’t use\nWi‑Fi "), fold("don't use wi-fi"));
/// assert_ne!(fold("Film (2020)"), fold("Film 2020"));
/// ```
pub fn fold(text: &str) -> String {
    let plain: String = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        // Look-alikes go first too: NFKC would split an acute accent used as an apostrophe.
        let visible = text.chars().filter_map(plain_form);
        visible.nfkd().default_case_fold().nfkc().filter_map(plain_form).collect()
    };
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `text` holds `part`, compared by [`fold`].
pub fn contains(text: &str, part: &str) -> bool {
    fold(text).contains(&fold(part))
}

/// The bytes of `text` that first hold `part`, compared by [`fold`].
pub(crate) fn find(text: &str, part: &str) -> Option<Range<usize>> {
    let part = fold(part);
    let start = fold(text).find(&part)?;
    Some(unfolded(text, start..start + part.len()))
}

/// The bytes of `text` that became these bytes of its folded form.
fn unfolded(text: &str, folded: Range<usize>) -> Range<usize> {
    let edges: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let folded_length = |edge: &usize| fold(&text[..*edge]).len();
    let start = edges.partition_point(|edge| folded_length(edge) <= folded.start);
    let end = edges.partition_point(|edge| folded_length(edge) < folded.end);
    let edge = |index: usize| edges.get(index).copied().unwrap_or(text.len());
    let start = edge(start.saturating_sub(1));
    start..edge(end).max(start)
}

/// The runs of letters and digits in `text`, folded.
pub fn words(text: &str) -> Vec<String> {
    let folded = fold(text);
    folded.split(|c| !is_part_of_word(c)).filter(|w| !w.is_empty()).map(str::to_owned).collect()
}

/// The runs of ASCII letters and digits in `text`, folded and joined by `joint`, if it has any.
#[doc(hidden)]
pub fn slug(text: &str, joint: &str) -> Option<String> {
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join(joint)).filter(|slug| !slug.is_empty())
}

fn is_part_of_word(c: char) -> bool {
    c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
}

/// The first `limit` characters of `text`, with an ellipsis if there were more.
#[doc(hidden)]
pub fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn plain_form(c: char) -> Option<char> {
    match c {
        '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{180E}' | '\u{FEFF}' => None,
        '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' => None,
        '\u{FE00}'..='\u{FE0F}' => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{2018}'..='\u{201B}' | '\u{2032}' | '\u{2BC}' | '\u{B4}' => Some('\''),
        '\u{201C}'..='\u{201F}' | '\u{2033}' => Some('"'),
        _ => Some(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_fold_to_what_a_person_types() {
        for (shown, typed) in [
            ("12\u{A0}€", "12 €"),
            ("9:41\u{202F}AM", "9:41 am"),
            ("Wi\u{2011}Fi", "wi-fi"),
            ("“Don’t”", "\"don't\""),
            ("Two\r\n lines", "two lines"),
            ("STRASSE", "Straße"),
            ("Cafe\u{301}", "CAFÉ"),
            ("\u{2066}Ada\u{2069}\u{200E}", "Ada"),
            ("Loading…", "loading..."),
            ("ＯＫ", "ok"),
        ] {
            assert_eq!(fold(shown), fold(typed), "{shown}");
        }
    }

    #[test]
    fn different_words_stay_different() {
        for (one, other) in [("设置", "相机"), ("café", "cafe"), ("C++", "C"), ("a b", "ab")] {
            assert_ne!(fold(one), fold(other));
        }
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(did_you_mean("secert", ["name", "secret"]), Some("secret"));
        assert_eq!(did_you_mean("owner", ["name", "secret"]), None);
    }
}
