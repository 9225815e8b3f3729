//! Whether one element fits a selector, and how well.

use super::{MatchMode, Pattern, Selector};
use crate::{Element, text};

/// Words that turn the next into its opposite, in some of the commonest languages.
const NEGATIONS: [&str; 12] = [
    "no", "not", "never", "dont", "cannot", "non", "without", "nicht", "kein", "keine", "pas",
    "não",
];

/// How closely a label fits; better fits sort first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    Partial,
    Words,
}

impl Selector {
    /// How well `element` fits, leaving aside `checked`, `index` and its place among others.
    pub(super) fn fit(&self, element: Element<'_>) -> Option<Fit> {
        let attributes_hold = self.bounds.is_none_or(|bounds| bounds == element.bounds)
            && self.shape.fits(element)
            && self.texts.iter().all(|(fits, value)| fits(element, value))
            && self.flags.iter().all(|(state, value)| state(element) == *value);
        if !attributes_hold {
            return None;
        }
        let by_text = self.text.as_ref().map_or(Some(Fit::Exact), |pattern| {
            names(element).filter_map(|name| pattern.fit(name, self.mode)).min()
        })?;
        let by_description =
            self.content_description.as_ref().map_or(Some(Fit::Exact), |pattern| {
                pattern.fit(&element.content_description, self.mode)
            })?;
        Some(by_text.max(by_description))
    }

    /// Whether `element` has the sought words only after a negation, as "Don't allow" has `Allow`.
    /// Whoever gives `match` has said what is meant.
    #[doc(hidden)]
    pub fn is_negated_in(&self, element: Element<'_>) -> bool {
        let is_negated = |pattern: &Option<Pattern>, label: &str| match pattern {
            Some(Pattern::Phrase(phrase)) => follows_negation(phrase, label),
            _ => false,
        };
        self.mode.is_none()
            && (is_negated(&self.text, element.node().label())
                || is_negated(&self.content_description, &element.content_description))
    }
}

impl Element<'_> {
    /// Whether both it and the control that would take its touch are enabled.
    pub fn is_usable(self) -> bool {
        self.enabled && self.control().is_none_or(|control| control.enabled)
    }
}

/// The texts that `text` is sought in. A field is also known by its hint and its description.
pub(super) fn names(element: Element<'_>) -> impl Iterator<Item = &str> {
    let node = element.node();
    let of_field = [node.hint.as_deref().unwrap_or_default(), &node.content_description];
    std::iter::once(node.label()).chain(of_field.into_iter().filter(|_| node.is_editable()))
}

/// An id may also be written as Tapline prints it, `#add`, or as a layout does, `@id/add`.
pub(super) fn has_view_id(element: Element<'_>, id: &str) -> bool {
    let names = [element.view_id.trim(), element.short_view_id().trim()];
    let bare = ["#", "@id/", "@+id/", "id/", "@"].iter().find_map(|mark| id.strip_prefix(mark));
    names.contains(&id) || bare.is_some_and(|bare| !bare.is_empty() && names.contains(&bare))
}

pub(super) fn has_class(element: Element<'_>, given: &str) -> bool {
    let class_name = element.class_name.as_str();
    let after_dots = class_name.match_indices('.').map(|(dot, _)| &class_name[dot + 1..]);
    std::iter::once(class_name).chain(after_dots).any(|name| name.eq_ignore_ascii_case(given))
}

impl Pattern {
    fn fit(&self, label: &str, mode: Option<MatchMode>) -> Option<Fit> {
        if label.is_empty() {
            return None;
        }
        let folded = text::fold(label);
        let phrase = match self {
            Self::Phrase(phrase) => phrase,
            Self::Regex(regex) => {
                return (regex.is_match(label) || regex.is_match(&folded)).then_some(Fit::Exact);
            }
        };
        match mode {
            _ if phrase.as_str().is_empty() => None,
            _ if folded == phrase.as_str() => Some(Fit::Exact),
            Some(MatchMode::Exact) => None,
            Some(MatchMode::Contains) => folded.contains(phrase.as_str()).then_some(Fit::Partial),
            _ if phrase.find_folded(&folded, label).is_some() => Some(Fit::Partial),
            Some(MatchMode::Semantic) => {
                has_all_words(label, phrase.as_str()).then_some(Fit::Words)
            }
            _ => None,
        }
    }
}

fn follows_negation(phrase: &text::Phrase, label: &str) -> bool {
    let is_negation = |word: &str| {
        let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        NEGATIONS.contains(&word) || word.ends_with("n't") || word.ends_with('不')
    };
    let folded = text::fold(label);
    let Some(found) = phrase.find_folded(&folded, label) else { return false };
    let before = folded[..found.start].trim_end_matches([' ', '-']);
    // In "Invoice no 42", it stands for "number".
    let is_number = phrase.as_str().starts_with(char::is_numeric);
    !is_number
        && before.rsplit(' ').next().is_some_and(is_negation)
        && !phrase.as_str().split(' ').any(is_negation)
}

/// A number is no bag of words: `1` is not among those of `1.50`.
fn has_all_words(label: &str, sought: &str) -> bool {
    let (present, wanted) = (text::words(label), text::words(sought));
    let mut numbers = sought.split(' ').filter(|word| word.starts_with(char::is_numeric));
    !wanted.is_empty()
        && wanted.iter().all(|word| present.contains(word))
        && numbers.all(|number| text::Phrase::new(number).is_in(label))
}
