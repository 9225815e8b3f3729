//! One call of one tool.

mod args;
mod json;
mod transient;
mod values;

use std::borrow::Cow;
use std::fmt;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

pub use self::args::Args;
pub use self::transient::Transient;
pub use self::values::Values;
use crate::Variables;
use crate::catalog::{self, ArgKind, ArgRole, ToolSpec, Trait};
use crate::template::{self, FillError};

/// A tool of the [`catalog`] with its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default)]
    pub args: Args,
    /// Whether a gesture or key press fails when the screen stays the same.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub expect_change: bool,
    /// Whether its effect cannot be undone, so that nothing may redo it unasked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub irreversible: bool,
    /// In a [filled](Self::filled) `shell` call, the values of the placeholders in its `command`.
    /// They are kept apart so that they stay data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub script_values: Args,
    /// In a [filled](Self::filled) call, the arguments that end in a placeholder's value.
    #[doc(hidden)]
    #[serde(skip)]
    pub filled_values: Values,
    /// Its tool, once a catalog has [bound](catalog::Catalog::bind) it.
    #[serde(skip)]
    pub(crate) spec: Transient<Option<&'static ToolSpec>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}

fn is_yes(flag: &bool) -> bool {
    *flag
}

impl ToolCall {
    /// Calls `tool` with `args`.
    pub fn new<K: Into<String>, V: Into<String>>(
        tool: impl Into<String>,
        args: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        Self {
            tool: tool.into(),
            args: args.into_iter().collect(),
            expect_change: true,
            irreversible: false,
            script_values: Args::new(),
            filled_values: Values::default(),
            spec: Transient(None),
        }
    }

    /// Its tool: the one that a catalog has [bound](catalog::Catalog::bind) it to, or else the
    /// built-in one of that name. The calls of a checked workflow are bound.
    pub fn spec(&self) -> Option<&'static ToolSpec> {
        // The name is public, and may have been changed since.
        let bound = self.spec.0.filter(|spec| spec.name == self.tool);
        bound.or_else(|| catalog::find(&self.tool))
    }

    /// Whether its tool is known, and has this trait.
    pub fn has(&self, wanted: Trait) -> bool {
        self.spec().is_some_and(|spec| spec.has(wanted))
    }

    /// What the argument `key` is for.
    pub fn role_of(&self, key: &str) -> Option<ArgRole> {
        Some(self.spec()?.arg(key)?.role)
    }

    /// The value of the argument that has this role, if it is given.
    pub fn argument_for(&self, role: ArgRole) -> Option<&String> {
        self.args.get(self.spec()?.arg_for(role)?.name)
    }

    /// Whether the argument `key` holds JSON.
    #[doc(hidden)]
    pub fn holds_json(&self, key: &str) -> bool {
        self.spec().is_some_and(|spec| spec.takes_json(key))
    }

    fn is_script(&self, key: &str) -> bool {
        self.role_of(key) == Some(ArgRole::ShellCommand)
    }

    /// The names in its placeholders, each with its argument's key.
    pub fn reads(&self) -> impl Iterator<Item = (&str, &str)> {
        self.args.iter().flat_map(move |(key, text)| {
            template::placeholders(text)
                .filter(move |found| {
                    found.is_plain() && !(found.follows_dollar(text) && self.is_script(key))
                })
                .map(move |found| (key.as_str(), found.name()))
        })
    }

    /// Fills in its placeholders. A value stays data: in a regular expression, an address or JSON
    /// it is escaped, and it never becomes part of a script.
    pub fn filled(&self, variables: &Variables) -> Result<Self, FillError> {
        let mut filled = self.clone();
        for (key, text) in &self.args {
            if self.is_script(key) {
                filled.script_values.extend(template::script_values(text, variables)?);
            } else {
                filled.args.insert(key.clone(), self.filled_argument(key, variables)?);
            }
        }
        filled.filled_values = Values::of_args(&self.args, &filled.args);
        Ok(filled)
    }

    pub(crate) fn filled_argument(
        &self,
        key: &str,
        variables: &Variables,
    ) -> Result<String, FillError> {
        let text = self.args.get(key).map_or("", String::as_str);
        let Some(spec) = self.spec() else { return template::fill(text, variables) };
        if let Some(selector) = spec.selector_of(key) {
            return template::fill_selector_field(&self.args, selector.prefix, key, variables);
        }
        if let Some(escape_for) = spec.arg(key).and_then(|arg| arg.escape_for) {
            return template::fill_escaping(text, variables, escape_for(&self.args));
        }
        if let Some(arg) = spec.arg(key).filter(|arg| arg.kind.is_json()) {
            return json::fill(arg, text, variables);
        }
        match spec.arg(key).map(|arg| (arg.kind, arg.role)) {
            Some((ArgKind::Regex, _)) => template::fill_pattern(text, variables),
            Some((_, ArgRole::Link)) => template::fill_link(text, variables),
            Some((_, ArgRole::Address)) => template::fill_address(text, variables),
            Some((_, ArgRole::ShellCommand)) => Ok(text.to_owned()),
            _ => template::fill(text, variables),
        }
    }

    /// A copy in which `edit` has rewritten every value. In JSON it rewrites each text, key and
    /// number, so that JSON remains.
    #[must_use]
    pub fn map_values(&self, edit: impl Fn(&str) -> String) -> Self {
        let mut edited = self.clone();
        // They would keep a value that `edit` masks.
        edited.filled_values = Values::default();
        for (key, value) in edited.args.iter_mut() {
            *value = if self.holds_json(key) { json::edit(value, &edit) } else { edit(value) };
        }
        for value in edited.script_values.values_mut() {
            *value = edit(value);
        }
        edited
    }

    /// Every value in it. A link or JSON comes twice: as it is sent, and as it will be read.
    pub fn values(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let mut decoded = Vec::new();
        for (key, value) in &self.args {
            if matches!(self.role_of(key), Some(ArgRole::Link | ArgRole::Address)) {
                decoded.push(percent_decode_str(value).decode_utf8_lossy());
            } else if self.holds_json(key) {
                decoded.extend(json::texts(value).into_iter().map(Cow::from));
            }
        }
        self.args.values().chain(self.script_values.values()).map(Cow::from).chain(decoded)
    }

    /// Whether its tool reads text for the caller. A goal's value is the last such reading.
    pub fn is_reading(&self) -> bool {
        self.has(Trait::ExtractsText)
    }

    /// The pixel that it taps, if it names a pixel of the display in place of an element.
    #[doc(hidden)]
    pub fn tapped_point(&self) -> Option<tapline_device::Point> {
        let pixel = |key: &str| self.args.get(key)?.trim().parse().ok();
        let point = tapline_device::Point::new(pixel("x")?, pixel("y")?);
        self.has(Trait::Taps).then_some(point)
    }
}

/// Shows it as `tap text="Pay now"`.
impl fmt::Display for ToolCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tool)?;
        self.args.iter().try_for_each(|(key, value)| write!(f, " {key}=\"{value}\""))?;
        self.script_values.iter().try_for_each(|(name, value)| write!(f, " {{{name}}}=\"{value}\""))
    }
}
