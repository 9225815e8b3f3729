//! What a parameter's value must look like.
//!
//! A run takes only values that are in their form already. Whoever starts it reads what a person
//! wrote, such as `42,50`, and writes that in the form.

mod date;
mod number;

use std::sync::OnceLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::date::DateFormat;
#[doc(hidden)]
pub use self::number::NumberFormat;
use crate::{Definition, JsonPath, Parameter, Problem, Variables, is_default, template};

/// The `type`, `format` and `pattern` of a [`Parameter`]. By default any text will do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Form {
    /// What the value means.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: ValueKind,
    /// How the app wants a number or a date, such as `0.00` or `DD/MM/YYYY`.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// What the whole value must match, once it is in that format.
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<Pattern>,
}

/// The `type` of a parameter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ValueKind {
    /// It is used as it is given.
    #[default]
    Text,
    /// A decimal number.
    Number,
    /// A day of the calendar.
    Date,
}

impl Form {
    /// The format of a number, unless it is malformed.
    #[doc(hidden)]
    pub fn number_format(&self) -> Option<NumberFormat> {
        self.format.as_deref().map_or(Some(NumberFormat::default()), NumberFormat::parse)
    }

    /// The format of a date, unless it is malformed.
    #[doc(hidden)]
    pub fn date_format(&self) -> Option<DateFormat> {
        DateFormat::parse(self.format.as_deref().unwrap_or(date::ISO))
    }

    /// Why `text` is not in this form, in words that follow it.
    #[doc(hidden)]
    pub fn misfit(&self, text: &str) -> Option<String> {
        let format = self.format.as_deref();
        match self.kind {
            ValueKind::Number if !self.number_format().is_some_and(|it| it.fits(text)) => {
                Some(format!("is not a number in the form {}", format.unwrap_or("1234.5")))
            }
            ValueKind::Date if !self.date_format().is_some_and(|it| it.fits(text)) => {
                Some(format!("is not a date in the form {}", format.unwrap_or(date::ISO)))
            }
            _ => {
                let pattern = self.pattern.as_ref().filter(|pattern| !pattern.matches(text))?;
                Some(format!("does not match the pattern `{}`", pattern.source))
            }
        }
    }
}

/// A regular expression for a whole text. It is compiled once, since a batch tries it on each row.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    /// A pattern that is checked with its workflow.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Result<Regex, regex::Error> {
        // It is tried bare first, because the brackets around it would balance `a)(b`.
        let compile =
            || Regex::new(&self.source).and(Regex::new(&format!("^(?:{})$", self.source)));
        self.compiled.get_or_init(compile)
    }

    fn matches(&self, text: &str) -> bool {
        self.regex().as_ref().is_ok_and(|regex| regex.is_match(text))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

/// What is wrong with the form of the parameter at `path`, or with its default.
pub(crate) fn declaration_problem(parameter: &Parameter, path: &JsonPath) -> Option<Problem> {
    let Parameter { name, form, .. } = parameter;
    let error = |key: &str, message: String| Problem::error(path.key(key), message);
    let bad_format = |help: &str| {
        let format = form.format.as_deref().unwrap_or_default();
        error("format", format!("`{format}` is no format for `{name}`")).help(help)
    };
    match form.kind {
        ValueKind::Text if form.format.is_some() => {
            return Some(bad_format("a `format` needs a `type` of `number` or `date`"));
        }
        ValueKind::Number | ValueKind::Date if parameter.secret => {
            let problem = error("type", format!("the secret `{name}` cannot have a `type`"));
            return Some(
                problem.help("a secret is typed as it is given; a `pattern` can check it"),
            );
        }
        ValueKind::Number if form.number_format().is_none() => {
            return Some(bad_format("write one such as 0, 0.00, 0,00, 0.### or #,##0.00"));
        }
        ValueKind::Date if form.date_format().is_none() => {
            return Some(bad_format(
                "write a day, a month and a year, as in DD/MM/YYYY or D MMM YY",
            ));
        }
        _ => {}
    }
    if let Some(Err(cause)) = form.pattern.as_ref().map(Pattern::regex) {
        let cause = cause.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        return Some(error("pattern", format!("the pattern of `{name}` is malformed: {cause}")));
    }
    let misfit = form.misfit(parameter.default.as_deref()?)?;
    Some(error("default", format!("the default of `{name}` {misfit}")))
}

/// The `given` values that are not in their parameter's form.
pub(crate) fn value_problems(definition: &Definition, given: &Variables) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (index, Parameter { name, form, secret, .. }) in definition.parameters.iter().enumerate() {
        let Some(text) = given.get(name).map(template::as_text) else { continue };
        let Some(misfit) = form.misfit(&text) else { continue };
        // A retry starts from a run's variables, which hold no secret, and which steps may set.
        let is_masked = *secret && text == format!("{{{name}}}");
        let is_saved = definition.all_steps().any(|(_, step)| step.save_as.as_ref() == Some(name));
        if !is_masked && !is_saved {
            let path = JsonPath::root().key("parameters").index(index).key("name");
            problems.push(Problem::error(path, format!("the value of `{name}` {misfit}")));
        }
    }
    problems
}
