//! Reading and checking the parameters of built-in conditions.

use serde_json::Value;
use tapline_device::text::Phrase;
use tapline_device::{Selector, text};
use tapline_model::catalog::{self, selector_key_kind};
use tapline_model::number::{Number, NumberError};
use tapline_model::template::{self, FillError};
use tapline_model::{Args, JsonPath, Problem, Values, Variables};

use crate::operator::{Operator, operator};
use crate::{ConditionError, Params};

/// What a parameter must be, and how its text is read.
pub(crate) struct Type<T> {
    expected: &'static str,
    parse: fn(&str) -> Result<T, Unreadable>,
}

/// Why a parameter's text was refused.
enum Unreadable {
    /// It is not what the parameter must be.
    WrongType,
    /// It has two readings, as this says.
    Ambiguous(NumberError),
}

pub(crate) const TEXT: Type<String> = Type {
    expected: "text that is not blank",
    parse: |given| {
        if text::fold(given).is_empty() { Err(Unreadable::WrongType) } else { Ok(given.to_owned()) }
    },
};
pub(crate) const NUMBER: Type<Number> = Type {
    expected: "a number",
    parse: |given| match Number::parse(given) {
        Ok(number) => Ok(number),
        Err(NumberError::NotANumber) => Err(Unreadable::WrongType),
        Err(error) => Err(Unreadable::Ambiguous(error)),
    },
};
pub(crate) const SECONDS: Type<f64> = Type {
    expected: "a number, 0 or more",
    parse: |given| match Number::parse_plain(given) {
        Some(seconds) if seconds.to_f64() >= 0.0 => Ok(seconds.to_f64()),
        _ => Err(Unreadable::WrongType),
    },
};
pub(crate) const OPERATOR: Type<Operator> = Type {
    expected: "one of <, <=, ==, !=, >=, >",
    parse: |given| operator(given).ok_or(Unreadable::WrongType),
};

/// The parameters of one condition, as written.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub(crate) kind: &'a str,
    pub(crate) params: &'a Params,
}

pub(crate) fn at(key: &str) -> JsonPath {
    JsonPath::root().key(key)
}

fn has_placeholder(text: &str) -> bool {
    template::placeholders(text).next().is_some()
}

impl<'a> Written<'a> {
    pub(crate) fn get(self, key: &str) -> Option<&'a Value> {
        self.params.get(key).filter(|value| !value.is_null())
    }

    pub(crate) fn missing(self, key: &str) -> Problem {
        Problem::error(JsonPath::root(), format!("`{}` needs `{key}`", self.kind))
    }

    pub(crate) fn wrong(self, key: &str, expected: &str, given: &str) -> Problem {
        let kind = self.kind;
        Problem::error(at(key), format!("`{key}` of `{kind}` must be {expected}, not {given}"))
    }

    pub(crate) fn unknown_keys(self, known: &[&str]) -> Vec<Problem> {
        let unknown = self.params.keys().filter(|key| !known.contains(&key.as_str()));
        let problem = |key: &String| {
            Problem::error(at(key), format!("`{}` has no parameter `{key}`", self.kind))
                .on_key()
                .help(format!("it takes `{}`", known.join("`, `")))
                .suggesting(key, known.iter().copied())
        };
        unknown.map(problem).collect()
    }

    /// Numbers and booleans count as text, as they do in a tool's arguments.
    fn text(self, key: &str, expected: &str) -> Result<String, Box<Problem>> {
        match self.get(key).ok_or_else(|| self.missing(key))? {
            Value::Array(_) => Err(self.wrong(key, expected, "a list").into()),
            Value::Object(_) => Err(self.wrong(key, expected, "an object").into()),
            value => Ok(template::as_text(value).into_owned()),
        }
    }

    fn parse<T>(self, key: &str, given: &str, wanted: &Type<T>) -> Result<T, Box<Problem>> {
        (wanted.parse)(given).map_err(|unreadable| {
            let given = match unreadable {
                Unreadable::WrongType => format!("\"{given}\""),
                Unreadable::Ambiguous(error) => format!("\"{given}\", which {error}"),
            };
            self.wrong(key, wanted.expected, &given).into()
        })
    }

    /// What is wrong with `key`, as far as can be told before its placeholders are filled.
    pub(crate) fn check<T>(self, key: &str, wanted: &Type<T>) -> Option<Problem> {
        match self.text(key, wanted.expected) {
            Ok(given) if has_placeholder(&given) => None,
            Ok(given) => self.parse(key, &given, wanted).err().map(|problem| *problem),
            Err(problem) => Some(*problem),
        }
    }

    pub(crate) fn read<T>(
        self,
        key: &str,
        wanted: &Type<T>,
        variables: &Variables,
    ) -> Result<T, ConditionError> {
        let given = self.text(key, wanted.expected).map_err(ConditionError::failed)?;
        self.parse(key, &template::fill(&given, variables)?, wanted).map_err(ConditionError::failed)
    }

    /// Like [`read`](Self::read), for a parameter in which braces are no placeholders.
    pub(crate) fn read_unfilled<T>(self, key: &str, wanted: &Type<T>) -> Result<T, Box<Problem>> {
        self.parse(key, &self.text(key, wanted.expected)?, wanted)
    }

    fn selector_field(self, key: &str) -> Result<String, Box<Problem>> {
        match self.get(key) {
            Some(nested) if selector_key_kind(key).is_json() => {
                Ok(template::as_text(nested).into_owned())
            }
            _ => self.text(key, "text"),
        }
    }

    fn selector_fields(self) -> Args {
        let field = |key: &str| Some((key.to_owned(), self.selector_field(key).ok()?));
        Selector::KEYS.iter().copied().filter_map(field).collect()
    }

    pub(crate) fn check_selector(self) -> Vec<Problem> {
        let given = Selector::KEYS.iter().copied().filter(|key| self.get(key).is_some());
        let mut problems: Vec<_> =
            given.filter_map(|key| Some(*self.selector_field(key).err()?)).collect();

        let fields = self.selector_fields();
        if !Selector::names_an_element("", &fields) && problems.is_empty() {
            let (kind, keys) = (self.kind, Selector::NAMING_KEYS.join("`, `"));
            let message = format!("`{kind}` needs one of `{keys}` or `class_name`");
            problems.push(Problem::error(JsonPath::root(), message));
        }

        let unfilled = fields.iter().filter(|(_, value)| has_placeholder(value));
        let unknown = unfilled.map(|(key, _)| key.as_str()).collect();
        problems.extend(catalog::check_selector("", &fields, &unknown));
        problems
    }

    pub(crate) fn read_selector(self, variables: &Variables) -> Result<Selector, ConditionError> {
        let written = self.selector_fields();
        let filled = template::fill_selector(&written, variables)?;
        selector(&filled, &Values::of_args(&written, &filled)).map_err(ConditionError::Failed)
    }

    pub(crate) fn read_phrase(
        self,
        key: &str,
        variables: &Variables,
    ) -> Result<Phrase, ConditionError> {
        let written = self.text(key, TEXT.expected).map_err(ConditionError::failed)?;
        let filled = self.read(key, &TEXT, variables)?;
        Ok(Values::new([(written.as_str(), filled.as_str())]).phrase(&filled))
    }
}

/// The selector with these filled `fields`, or all that is wrong with them.
pub(crate) fn selector(fields: &Args, values: &Values) -> Result<Selector, String> {
    values
        .selector("", fields)
        .map_err(|errors| errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
}

/// A copy of `params` with the placeholders in every text filled in, however deep.
pub(crate) fn fill_params(params: &Params, variables: &Variables) -> Result<Params, FillError> {
    params.iter().map(|(key, value)| Ok((key.clone(), fill_value(value, variables)?))).collect()
}

pub(crate) fn fill_value(value: &Value, variables: &Variables) -> Result<Value, FillError> {
    match value {
        Value::String(text) => template::fill(text, variables).map(Value::String),
        Value::Array(items) => items.iter().map(|item| fill_value(item, variables)).collect(),
        Value::Object(fields) => fill_params(fields, variables).map(Value::Object),
        other => Ok(other.clone()),
    }
}
