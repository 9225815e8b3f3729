//! Naming an element.

mod fields;
mod maestro;
mod matching;
mod nested;
mod reach;
mod relations;
mod resolve;
mod rows;
mod shape;
mod suggest;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

pub use self::fields::{FieldValue, SelectorField};
use self::fields::{FlagTest, Group, Keys, Test, TextTest, parse_flag};
use self::nested::Nested;
pub use self::resolve::{Found, ResolveError, Role};
use self::shape::Shape;
pub use self::suggest::Suggester;
use crate::text::Phrase;
use crate::{Rect, text};

/// Describes an element. Everything that it says must hold of one element.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    /// The fields as given, in the order of [`Selector::KEYS`].
    fields: Vec<(&'static str, String)>,
    /// With none, a label must hold the text as a [`Phrase`].
    mode: Option<MatchMode>,
    text: Option<Pattern>,
    content_description: Option<Pattern>,
    /// These stand in for the two above under Maestro's rules.
    patterns: maestro::Patterns,
    bounds: Option<Rect>,
    shape: Shape,
    /// The plain tests, each with the value that was given for it.
    texts: Vec<(TextTest, String)>,
    flags: Vec<(FlagTest, bool)>,
    checked: Option<bool>,
    nested: Vec<Nested>,
    /// A negative one counts from the end.
    index: Option<isize>,
    picks_first: bool,
}

/// How `text` and `content_description` are compared, if not as a [`Phrase`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchMode {
    /// The label is the text.
    Exact,
    /// The label holds the text, even inside a word; a label that is the text wins.
    #[default]
    Contains,
    /// The label holds the text as a [`Phrase`], or all of its words in any order.
    Semantic,
    /// The text is a case-blind regular expression, sought anywhere in the label.
    Regex,
    /// Maestro's rules: the text is a Java regular expression that matches a whole label, and so
    /// is the id. Covered elements match, and the order is that of the tree.
    Maestro,
}

impl MatchMode {
    /// The names that workflows use.
    pub const NAMES: &[&str] = &["exact", "contains", "semantic", "regex", "maestro"];

    fn parse(text: &str) -> Option<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "exact" => Some(Self::Exact),
            "contains" => Some(Self::Contains),
            "semantic" => Some(Self::Semantic),
            "regex" => Some(Self::Regex),
            "maestro" => Some(Self::Maestro),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
enum Pattern {
    Phrase(Phrase),
    Regex(Regex),
}

/// A selector's field whose value makes no sense.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` must be {expected}, not \"{value}\"")]
#[non_exhaustive]
pub struct FieldError {
    /// The field's key, with its prefix. In a nested selector it is a path, such as `child_of.index`.
    pub key: String,
    /// The value that was given.
    pub value: String,
    /// What it should have been.
    pub expected: String,
}

impl FieldError {
    fn new(key: &str, value: &str, expected: &str) -> Self {
        Self { key: key.to_owned(), value: value.to_owned(), expected: expected.to_owned() }
    }

    /// The same error in a selector that the field `outer` holds.
    fn under(self, outer: &str) -> Self {
        Self { key: format!("{outer}.{}", self.key), ..self }
    }
}

impl Selector {
    /// The keys that name an element.
    pub const NAMING_KEYS: &[&str] = Keys::of(Some(Group::Naming)).as_slice();

    /// The keys that place an element by the exact text of another.
    pub const RELATION_KEYS: &[&str] = Keys::of(Some(Group::Relation)).as_slice();

    /// The keys that say how to select, and nothing about the element.
    #[doc(hidden)]
    pub const SETTING_KEYS: &[&str] = Keys::of(Some(Group::Setting)).as_slice();

    /// Every key: those that name an element, then those that narrow the choice.
    pub const KEYS: &[&str] = Keys::of(None).as_slice();

    /// The element whose label is `text`, or else holds it as a [`Phrase`].
    pub fn text(text: &str) -> Self {
        let fields = vec![("text", text.to_owned())];
        Self { fields, text: Some(Pattern::Phrase(Phrase::new(text))), ..Self::default() }
    }

    /// Reads the fields whose keys are `prefix` and one of [`KEYS`](Self::KEYS). Other fields and
    /// blank values are passed over.
    ///
    /// ```
    /// # use tapline_device::Selector;
    /// let args = [("text", "milk"), ("target_view_id", "query"), ("target_index", "1")];
    /// let selector = Selector::from_fields("target_", args).unwrap();
    /// assert_eq!(selector.to_string(), r#"view_id "query", index "1""#);
    /// ```
    pub fn from_fields<K: AsRef<str>, V: AsRef<str>>(
        prefix: &str,
        fields: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self, Vec<FieldError>> {
        Self::read(prefix, fields, 0)
    }

    /// Reads a selector that is nested in `depth` others.
    fn read<K: AsRef<str>, V: AsRef<str>>(
        prefix: &str,
        fields: impl IntoIterator<Item = (K, V)>,
        depth: usize,
    ) -> Result<Self, Vec<FieldError>> {
        let mut given = BTreeMap::new();
        for (key, value) in fields {
            let key = key.as_ref().strip_prefix(prefix);
            let rank = Self::KEYS.iter().position(|known| Some(*known) == key);
            if let Some(rank) = rank.filter(|_| !value.as_ref().trim().is_empty()) {
                given.insert(rank, (Self::KEYS[rank], value.as_ref().to_owned()));
            }
        }
        let mut selector = Self { fields: given.into_values().collect(), ..Self::default() };
        selector.mode = selector.field("match").and_then(MatchMode::parse);
        let mut errors = Vec::new();
        for (key, value) in selector.fields.clone() {
            for error in selector.interpret(key, &value, depth).err().unwrap_or_default() {
                errors.push(FieldError { key: format!("{prefix}{}", error.key), ..error });
            }
        }
        if errors.is_empty() { Ok(selector) } else { Err(errors) }
    }

    fn interpret(&mut self, key: &str, value: &str, depth: usize) -> Result<(), Vec<FieldError>> {
        let Some(field) = SelectorField::find(key) else { return Ok(()) };
        let wrong = |expected: &str| vec![FieldError::new(key, value, expected)];
        let test = match maestro::test_of(key) {
            Some(test) if self.is_maestro() => test,
            _ => field.test,
        };
        match test {
            Test::Text(test) => self.texts.push((test, value.trim().to_owned())),
            Test::Flag(test) => self.flags.push((test, parse_flag(value).map_err(wrong)?)),
            Test::Kept(keep) => keep(self, value).map_err(|expected| wrong(&expected))?,
            Test::Nested(link) => self.read_nested(field, link, value, depth)?,
            // A relation needs the scene, so it is read from the fields when there is one.
            Test::Beside(_) | Test::Inside => {}
        }
        Ok(())
    }

    /// Whether the fields whose keys start with `prefix` are enough for a selector. Their values
    /// may still hold placeholders.
    #[doc(hidden)]
    pub fn names_an_element<K: AsRef<str>, V: AsRef<str>>(
        prefix: &str,
        fields: impl IntoIterator<Item = (K, V)>,
    ) -> bool {
        let mut is_maestro = false;
        let mut says_something = false;
        for (key, value) in fields {
            let Some(key) = key.as_ref().strip_prefix(prefix) else { continue };
            if value.as_ref().trim().is_empty() || !Self::KEYS.contains(&key) {
                continue;
            }
            if Self::NAMING_KEYS.contains(&key) || key == "class_name" {
                return true;
            }
            if key == "match" {
                is_maestro = MatchMode::parse(value.as_ref()) == Some(MatchMode::Maestro);
            }
            says_something |= !Self::SETTING_KEYS.contains(&key);
        }
        is_maestro && says_something
    }

    /// Whether it has one of the [`NAMING_KEYS`](Self::NAMING_KEYS).
    fn is_named(&self) -> bool {
        self.fields().any(|(key, _)| Self::NAMING_KEYS.contains(&key))
    }

    /// Whether it says anything of the element itself, rather than only of its place.
    fn has_own_fields(&self) -> bool {
        let mut given = self.fields().filter_map(|(key, _)| SelectorField::find(key));
        given.any(|field| matches!(field.group, Group::Naming | Group::Narrowing))
    }

    fn pattern(&self, value: &str) -> Result<Pattern, &'static str> {
        if self.mode == Some(MatchMode::Regex) {
            let regex = RegexBuilder::new(value).case_insensitive(true).build();
            return regex.map(Pattern::Regex).map_err(|_| "a regular expression");
        }
        let phrase = Phrase::new(value);
        if phrase.as_str().is_empty() { Err("visible text") } else { Ok(Pattern::Phrase(phrase)) }
    }

    /// Has each label for which `is_value` holds [end where a word ends](Phrase::ending_a_word),
    /// also in the selectors that it holds.
    #[doc(hidden)]
    pub fn mark_values(&mut self, is_value: &dyn Fn(&str) -> bool) {
        for (key, value) in &self.fields {
            let pattern = match *key {
                "text" => &mut self.text,
                "content_description" => &mut self.content_description,
                _ => continue,
            };
            if let Some(Pattern::Phrase(phrase)) = pattern {
                *phrase = phrase.clone().ending_a_word(is_value(value));
            }
        }
        for nested in &mut self.nested {
            nested.selector.mark_values(is_value);
        }
    }

    /// The bytes of `label` that its `text` stands for, if they are in one piece.
    #[doc(hidden)]
    pub fn words_in(&self, label: &str) -> Option<Range<usize>> {
        let Some(Pattern::Phrase(phrase)) = &self.text else { return None };
        phrase.find(label).or_else(|| text::find(label, phrase.as_str()))
    }

    /// Its keys and values, in the order of [`KEYS`](Self::KEYS).
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.fields.iter().map(|(key, value)| (*key, value.as_str()))
    }

    /// The value given for `key`.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields().find(|(given, _)| *given == key).map(|(_, value)| value)
    }

    /// Whether it says nothing about the element.
    pub fn is_empty(&self) -> bool {
        self.fields().all(|(key, _)| Self::SETTING_KEYS.contains(&key))
    }

    /// The words that it looks for, to compare with the labels that were there instead.
    pub fn sought(&self) -> &str {
        let mut telling = self.fields().filter(|(key, _)| !Self::SETTING_KEYS.contains(key));
        match (telling.next(), self.nested.first()) {
            (Some((key, _)), Some(nested)) if key == nested.key => nested.selector.sought(),
            (first, _) => first.map_or("", |(_, value)| value),
        }
    }
}

impl PartialEq for Selector {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = Vec::new();
        for (key, value) in self.fields() {
            let is_json = SelectorField::find(key).is_some_and(|field| field.value.is_json());
            // Every selector of a flow has these two, and they tell nothing about the element.
            let is_usual = self.is_maestro() && Self::SETTING_KEYS.contains(&key);
            if !is_json && !is_usual {
                fields.push(format!("{key} \"{value}\""));
            }
        }
        for Nested { key, selector, .. } in &self.nested {
            fields.push(format!("{key} ({selector})"));
        }
        f.write_str(&fields.join(", "))
    }
}
