//! Remembering which filled texts end in a placeholder's value.

use tapline_device::text::Phrase;
use tapline_device::{FieldError, Selector};

use super::json;
use crate::{Args, template};

/// The filled texts that end in a placeholder's value. An author may write the start of a word on
/// purpose, but a value is a whole: the payee "Ann" is not "Annette".
///
/// It is a by-product of filling, so it is neither stored nor compared.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
pub struct Values(Box<[String]>);

impl Values {
    /// From each text as it was written and as it was filled in.
    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut values = Vec::new();
        for (written, filled) in texts.into_iter().filter(|(written, filled)| written != filled) {
            if ends_in_placeholder(written) {
                values.push(filled.trim().to_owned());
            }
            // A nested selector is JSON, whose texts are filled in where they stand.
            let inner = json::texts(written).into_iter().zip(json::texts(filled));
            let inner =
                inner.filter(|(written, filled)| written != filled && ends_in_placeholder(written));
            values.extend(inner.map(|(_, filled)| filled.trim().to_owned()));
        }
        Self(values.into())
    }

    /// From arguments as they were written and as they were filled in.
    pub fn of_args(written: &Args, filled: &Args) -> Self {
        Self::new(written.values().zip(filled.values()).map(|(a, b)| (a.as_str(), b.as_str())))
    }

    /// What to seek for the filled `text`.
    pub fn phrase(&self, text: &str) -> Phrase {
        Phrase::new(text).ending_a_word(self.has(text))
    }

    /// The selector among the filled `fields` whose keys start with `prefix`.
    pub fn selector(&self, prefix: &str, fields: &Args) -> Result<Selector, Vec<FieldError>> {
        let mut selector = Selector::from_fields(prefix, fields)?;
        selector.mark_values(&|text| self.has(text));
        Ok(selector)
    }

    fn has(&self, text: &str) -> bool {
        self.0.iter().any(|value| value == text.trim())
    }
}

fn ends_in_placeholder(text: &str) -> bool {
    let end = text.trim_end().len();
    template::placeholders(text).any(|found| found.range.end == end)
}

impl PartialEq for Values {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Values {}
