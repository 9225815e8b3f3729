//! `{name}` placeholders.
//!
//! They are filled in one pass, so a value is never expanded again. There is no escape syntax:
//! braces around anything but a valid name are literal. `{name.field}` reaches into a variable
//! that holds an object or a list, and is literal otherwise.
//!
//! ```
//! use tapline_tools::{Variables, template};
//!
//! let variables = Variables::from([("who".into(), "{who}".into())]);
//! assert_eq!(template::fill("Hi {who} {Who}", &variables).unwrap(), "Hi {who} {Who}");
//! ```

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tapline_device::{FieldValue, SelectorField};

use crate::{Args, MAX_VARIABLE_BYTES, REDACTED, Variables};

/// Why a placeholder could not be filled.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FillError {
    /// No variable has this name or path.
    #[error("`{{{0}}}` has no value")]
    Unset(String),
    /// The selector field with this key came out blank. Dropping it could hit another element.
    #[error("`{0}` is blank once its placeholders are filled in")]
    Blank(String),
    /// The values add up to more than a variable may hold.
    #[error("the values filled in are past the limit of 1 MiB")]
    TooLong,
    /// An argument that takes JSON holds something else.
    #[error("`{key}` must be JSON or one placeholder, with any other inside quotes: {why}")]
    #[non_exhaustive]
    NotJson {
        /// The argument.
        key: String,
        /// Where it goes wrong.
        why: String,
    },
    /// Two keys of a JSON object came out as this.
    #[error("the key \"{0}\" is there twice once its placeholders are filled in")]
    RepeatedKey(String),
    /// The placeholder with this path would lead to another place than a part of a path can.
    #[error("`{{{0}}}` is blank, `.` or `..`, so the address would name another place")]
    NotInPath(String),
    /// A value cannot stand where its placeholder does.
    #[error("`{{{path}}}` {why}")]
    #[non_exhaustive]
    Misplaced {
        /// What is between the placeholder's braces.
        path: String,
        /// Why it cannot.
        why: &'static str,
    },
}

/// One `{name}` or `{name.field}` in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placeholder<'a> {
    /// Its bytes, braces included.
    pub range: Range<usize>,
    /// What is between the braces.
    pub path: &'a str,
}

impl<'a> Placeholder<'a> {
    /// The variable that it reads.
    pub fn name(&self) -> &'a str {
        self.path.split('.').next().unwrap_or_default()
    }

    pub(crate) fn is_plain(&self) -> bool {
        !self.path.contains('.')
    }

    /// Whether in `script` it is the shell's own `${name}`.
    #[doc(hidden)]
    pub fn follows_dollar(&self, script: &str) -> bool {
        script.get(..self.range.start).is_some_and(|before| before.ends_with('$'))
    }

    /// Its value; `None` if the braces are literal after all.
    fn value<'v>(&self, variables: &'v Variables) -> Result<Option<&'v Value>, FillError> {
        let has_fields = |value: &Value| value.is_object() || value.is_array();
        if !self.is_plain() && !variables.get(self.name()).is_some_and(has_fields) {
            return Ok(None);
        }
        let value =
            lookup(variables, self.path).ok_or_else(|| FillError::Unset(self.path.into()))?;
        Ok(Some(value))
    }
}

/// Whether `name` can name a variable: a lower-case letter, then those, digits or `_`.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_'
}

/// The placeholders in `text`, in order.
pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    text.match_indices('{').filter_map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = rest.bytes().position(|byte| !is_name_byte(byte) && byte != b'.')?;
        let found = Placeholder { range: start..start + length + 2, path: &rest[..length] };
        let is_whole = rest[length..].starts_with('}') && !found.path.split('.').any(str::is_empty);
        (is_whole && is_name(found.name())).then_some(found)
    })
}

/// Whether a label from a screen means itself in a selector. A masked one is not what the phone
/// shows, and a placeholder would be filled in.
#[doc(hidden)]
pub fn is_quotable(label: &str) -> bool {
    !label.contains(REDACTED) && placeholders(label).next().is_none()
}

/// The variables that `text` cannot be filled without.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    placeholders(text).filter(Placeholder::is_plain).map(|found| found.name())
}

/// The value at `path`: a variable's name, then any fields or indexes after dots.
pub fn lookup<'v>(variables: &'v Variables, path: &str) -> Option<&'v Value> {
    let mut fields = path.split('.');
    let variable = variables.get(fields.next()?)?;
    fields.try_fold(variable, |value, field| match value {
        Value::Array(items) => items.get(field.parse::<usize>().ok()?),
        _ => value.get(field),
    })
}

/// How a value reads in a text: a string as it is, null as nothing, and the rest as JSON.
pub fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

/// Fills in every placeholder.
pub fn fill(text: &str, variables: &Variables) -> Result<String, FillError> {
    Filler::strict(variables).fill(text)
}

/// Fills in the placeholders that name a variable, and leaves the others as written.
pub fn fill_known(text: &str, variables: &Variables) -> Result<String, FillError> {
    Filler::lenient(variables).fill(text)
}

/// Fills in the fields of a selector. With `match: regex` the values are escaped.
#[doc(hidden)]
pub fn fill_selector(fields: &Args, variables: &Variables) -> Result<Args, FillError> {
    Filler::strict(variables).selector(fields)
}

/// Like [`fill_selector`], but leaves the placeholders that name no variable.
#[doc(hidden)]
pub fn fill_known_selector(fields: &Args, variables: &Variables) -> Result<Args, FillError> {
    Filler::lenient(variables).selector(fields)
}

pub(crate) fn fill_selector_field(
    args: &Args,
    prefix: &str,
    key: &str,
    variables: &Variables,
) -> Result<String, FillError> {
    Filler::strict(variables).selector_field(args, prefix, key)
}

pub(crate) fn fill_pattern(text: &str, variables: &Variables) -> Result<String, FillError> {
    Filler { syntax: Syntax::Regex, ..Filler::strict(variables) }.fill(text)
}

pub(crate) fn fill_link(text: &str, variables: &Variables) -> Result<String, FillError> {
    Filler { syntax: Syntax::Link, ..Filler::strict(variables) }.fill(text)
}

pub(crate) fn fill_address(text: &str, variables: &Variables) -> Result<String, FillError> {
    Filler { syntax: Syntax::Address, ..Filler::strict(variables) }.fill(text.trim())
}

pub(crate) fn fill_escaping(
    text: &str,
    variables: &Variables,
    escape: Escape,
) -> Result<String, FillError> {
    match sole_value(text, variables)? {
        Some(whole) => Ok(as_text(whole).into_owned()),
        None => Filler { syntax: Syntax::Other(escape), ..Filler::strict(variables) }.fill(text),
    }
}

/// The value of the placeholder that is the whole of `text`, if there is one.
pub(crate) fn sole_value<'v>(
    text: &str,
    variables: &'v Variables,
) -> Result<Option<&'v Value>, FillError> {
    match placeholders(text).next() {
        Some(found) if found.range == (0..text.len()) => found.value(variables),
        _ => Ok(None),
    }
}

pub(crate) fn script_values(script: &str, variables: &Variables) -> Result<Args, FillError> {
    // A script may name one large value many times.
    let mut values = BTreeMap::new();
    for found in placeholders(script).filter(|found| !found.follows_dollar(script)) {
        values.extend(found.value(variables)?.map(|value| (found.path, as_text(value))));
    }
    Ok(values.into_iter().collect())
}

/// From the text before a placeholder and its value, to that value as data, or to why it cannot
/// stand there.
pub type Escape = fn(&str, &Value) -> Result<String, &'static str>;

/// What kind of text values are filled into.
#[derive(Clone, Copy)]
enum Syntax {
    Plain,
    Regex,
    Link,
    Address,
    Other(Escape),
}

impl Syntax {
    /// `value` as it stays data after the text `before` its placeholder.
    fn escape<'v>(self, value: Cow<'v, str>, before: &str) -> Cow<'v, str> {
        const RESERVED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        const RESERVED_IN_HOST: &AsciiSet = &RESERVED.remove(b':').remove(b'[').remove(b']');
        let is_in_host =
            || before.split_once("://").is_some_and(|(_, rest)| !rest.contains(['/', '?', '#']));
        let is_query_value = || {
            let pair = before.split_once('?').and_then(|(_, query)| query.rsplit('&').next());
            pair.is_some_and(|pair| pair.contains('='))
        };
        match self {
            Self::Regex => regex::escape(&value).into(),
            // Elsewhere in a link, a value may well be a whole address or path.
            Self::Link if is_query_value() => {
                utf8_percent_encode(&value, RESERVED).to_string().into()
            }
            // Only a value at the very start, as in `{server}/orders`, is an address itself.
            Self::Address if before.is_empty() => value,
            Self::Address => {
                let reserved = if is_in_host() { RESERVED_IN_HOST } else { RESERVED };
                utf8_percent_encode(&value, reserved).to_string().into()
            }
            _ => value,
        }
    }

    /// Whether a placeholder between these texts is all that stands between two slashes of a path.
    /// No encoding keeps `..` there from leading upwards.
    fn is_path_segment(self, before: &str, after: &str) -> bool {
        matches!(self, Self::Address)
            && before.ends_with('/')
            && !before.contains(['?', '#'])
            && (after.is_empty() || after.starts_with(['/', '?', '#']))
    }
}

#[derive(Clone, Copy)]
struct Filler<'v> {
    variables: &'v Variables,
    keeps_unknown: bool,
    syntax: Syntax,
}

impl<'v> Filler<'v> {
    fn strict(variables: &'v Variables) -> Self {
        Self { variables, keeps_unknown: false, syntax: Syntax::Plain }
    }

    fn lenient(variables: &'v Variables) -> Self {
        Self { keeps_unknown: true, ..Self::strict(variables) }
    }

    fn fill(self, text: &str) -> Result<String, FillError> {
        let mut filled = String::new();
        let mut copied = 0;
        for found in placeholders(text) {
            if self.keeps_unknown && !self.variables.contains_key(found.name()) {
                continue;
            }
            let Some(value) = found.value(self.variables)? else { continue };
            filled.push_str(&text[copied..found.range.start]);
            let (before, after) = (&text[..found.range.start], &text[found.range.end..]);
            let misplaced = |why| FillError::Misplaced { path: found.path.to_owned(), why };
            let value = match self.syntax {
                Syntax::Other(escape) => escape(before, value).map_err(misplaced)?.into(),
                _ => as_text(value),
            };
            if self.syntax.is_path_segment(before, after) && matches!(&*value, "" | "." | "..") {
                return Err(FillError::NotInPath(found.path.to_owned()));
            }
            filled.push_str(&self.syntax.escape(value, before));
            copied = found.range.end;
            if filled.len() > text.len() + MAX_VARIABLE_BYTES {
                return Err(FillError::TooLong);
            }
        }
        Ok(filled + &text[copied..])
    }

    fn selector(self, fields: &Args) -> Result<Args, FillError> {
        fields.keys().map(|key| Ok((key.clone(), self.selector_field(fields, "", key)?))).collect()
    }

    fn selector_field(self, args: &Args, prefix: &str, key: &str) -> Result<String, FillError> {
        let written = |key: &str| args.get(key).map_or("", String::as_str);
        let mode = self.fill(written(&format!("{prefix}match"))).unwrap_or_default();
        let field = key.strip_prefix(prefix).and_then(SelectorField::find);
        let written = written(key);
        let is_json = field.is_some_and(|field| field.value.is_json());
        let is_inside = |found: Placeholder<'_>| found.range.len() < written.trim().len();
        if !is_json || !placeholders(written).any(is_inside) {
            return self.selector_text(key, field, written, &mode);
        }
        // Filling in first and parsing afterwards would let a value add fields of its own.
        let mut nested = serde_json::from_str(written)
            .map_err(|error| FillError::NotJson { key: key.to_owned(), why: error.to_string() })?;
        let mut room = written.len() + MAX_VARIABLE_BYTES;
        self.nested_selector(&mut nested, &mode, &mut room)?;
        Ok(nested.to_string())
    }

    /// Fills in a nested selector, or a list of them. `room` is how many bytes its texts may have.
    fn nested_selector(
        self,
        nested: &mut Value,
        outer_mode: &str,
        room: &mut usize,
    ) -> Result<(), FillError> {
        let mode = match nested["match"].as_str() {
            Some(own) if !own.trim().is_empty() => self.fill(own)?,
            _ => outer_mode.to_owned(),
        };
        for selector in nested.as_array_mut().into_iter().flatten() {
            self.nested_selector(selector, &mode, room)?;
        }
        for (key, value) in nested.as_object_mut().into_iter().flatten() {
            let Value::String(text) = value else {
                self.nested_selector(value, &mode, room)?;
                continue;
            };
            *text = self.selector_text(key, SelectorField::find(key), text, &mode)?;
            *room = room.checked_sub(text.len()).ok_or(FillError::TooLong)?;
        }
        Ok(())
    }

    fn selector_text(
        self,
        key: &str,
        field: Option<&SelectorField>,
        written: &str,
        mode: &str,
    ) -> Result<String, FillError> {
        let is_label = field.is_some_and(|field| field.value == FieldValue::Label);
        let is_regex = is_label && mode.trim().eq_ignore_ascii_case("regex");
        let syntax = if is_regex { Syntax::Regex } else { Syntax::Plain };
        let filled = Self { syntax, ..self }.fill(written)?;
        if filled.trim().is_empty() && !written.trim().is_empty() {
            return Err(FillError::Blank(key.to_owned()));
        }
        Ok(filled)
    }
}
