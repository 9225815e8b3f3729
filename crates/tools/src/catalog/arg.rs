//! What a tool takes.

use std::fmt;

use serde::Serialize;
#[cfg(doc)]
use tapline_device::Selector;

use crate::Args;
use crate::template::Escape;

/// One argument.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct ArgSpec {
    /// Its key.
    pub name: &'static str,
    /// What it means.
    pub summary: &'static str,
    /// What it may be.
    pub kind: ArgKind,
    /// Whether it must be given.
    pub required: bool,
    /// Its value when it is not.
    pub default: Option<&'static str>,
    /// Whether TouchPilot has it too.
    pub portable: bool,
    /// What it is for.
    #[serde(skip)]
    pub role: ArgRole,
    /// Whether a blank value is checked like any other, rather than taken for absent.
    #[serde(skip)]
    pub(crate) checks_blank: bool,
    /// Whether a typed text may be written as nothing but spaces.
    #[doc(hidden)]
    #[serde(skip)]
    pub keeps_spaces: bool,
    /// Whether it is an object whose members are selectors.
    #[serde(skip)]
    pub(crate) holds_selectors: bool,
    #[serde(skip)]
    pub(crate) escape_for: Option<fn(&Args) -> Escape>,
}

impl ArgSpec {
    /// An optional argument with no default.
    pub const fn new(name: &'static str, kind: ArgKind, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            kind,
            required: false,
            default: None,
            portable: true,
            role: ArgRole::Content,
            checks_blank: false,
            keeps_spaces: false,
            holds_selectors: false,
            escape_for: None,
        }
    }

    /// Says that it must be given.
    #[must_use]
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Gives it a value for when it is not given.
    #[must_use]
    pub const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Says what it is for.
    #[must_use]
    pub const fn role(self, role: ArgRole) -> Self {
        Self { role, ..self }
    }

    /// Escapes each value that is filled into it, in the way that `escape_for` chooses from the
    /// call's arguments as they are written. A value that is the whole argument stays as it is.
    #[must_use]
    pub const fn escaping(self, escape_for: fn(&Args) -> Escape) -> Self {
        Self { escape_for: Some(escape_for), ..self }
    }

    /// Says that TouchPilot lacks it, though it has the tool.
    pub(crate) const fn added(self) -> Self {
        Self { portable: false, ..self }
    }

    /// Has a blank value refused, as TouchPilot does for this argument.
    pub(crate) const fn never_blank(self) -> Self {
        Self { checks_blank: true, ..self }
    }

    /// Has each member of its object filled in as a selector.
    pub(crate) const fn of_selectors(self) -> Self {
        Self { holds_selectors: true, ..self }
    }

    /// Says that a blank text is typed like any other.
    pub(crate) const fn keeping_spaces(self) -> Self {
        Self { keeps_spaces: true, ..self }
    }
}

/// What an argument is for. That decides how values are filled into it, and who may set it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgRole {
    /// It is used as it is.
    Content,
    /// It is typed into a field. It may come out blank, and it is the only place where a model or
    /// an MCP client may put a secret.
    Typed,
    /// It is sought on the phone, whatever its case.
    Label,
    /// It is the package or label of an app to open, so policy's rules for that app apply.
    App,
    /// It is a link for an app. Values in its query are percent-encoded.
    Link,
    /// It is a web address. Values are percent-encoded, except one at its very start.
    Address,
    /// It is a shell command. Values are kept apart from it, in `ToolCall::script_values`.
    ShellCommand,
    /// It is a coordinate, or fine-tunes the tool. A model is not offered it.
    Tuning,
}

/// What an argument may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArgKind {
    /// Any text.
    Text,
    /// A package or permission name, such as `org.example.notes`.
    DottedName,
    /// A regular expression.
    Regex,
    /// A key's name or code.
    Key,
    /// `true` or `false`.
    Boolean,
    /// One of these words, in any case.
    Choice(&'static [&'static str]),
    /// An integer.
    #[non_exhaustive]
    Integer {
        /// The least and greatest that are valid.
        valid: (i64, i64),
        /// The least and greatest that are used; a valid value outside is clamped.
        used: (i64, i64),
    },
    /// A number, or a share of a range such as `40%`.
    Level,
    /// Any JSON. Its texts and keys are filled in as data, and a text that is one placeholder and
    /// nothing else becomes that value, whatever its type.
    Json,
    /// The same, but it must be an object.
    Object,
    /// A point as `X,Y`, in whole percents (`50%,90%`) or in pixels (`120,800`).
    Point,
    /// A number that may have a fraction.
    #[non_exhaustive]
    Decimal {
        /// The least and greatest that are valid.
        valid: (i32, i32),
    },
}

impl ArgKind {
    /// An integer from `least` to `greatest`.
    pub const fn within(least: i64, greatest: i64) -> Self {
        Self::Integer { valid: (least, greatest), used: (least, greatest) }
    }

    /// An integer of `least_valid` or more, which is clamped from `least` to `greatest`.
    pub(crate) const fn clamped(least_valid: i64, least: i64, greatest: i64) -> Self {
        Self::Integer { valid: (least_valid, i64::MAX), used: (least, greatest) }
    }

    /// Whether the argument holds the text of some JSON.
    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::Object)
    }
}

impl fmt::Display for ArgKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text => f.write_str("text"),
            Self::DottedName => f.write_str("dotted name"),
            Self::Regex => f.write_str("regular expression"),
            Self::Key => f.write_str("key"),
            Self::Level => f.write_str("number or percentage"),
            Self::Decimal { valid: (least, greatest) } => write!(f, "{least}.0 to {greatest}.0"),
            Self::Point => f.write_str("point"),
            Self::Json => f.write_str("JSON"),
            Self::Object => f.write_str("JSON object"),
            Self::Boolean => f.write_str("true, false"),
            Self::Choice(words) => f.write_str(&words.join(", ")),
            Self::Integer { used: (least, greatest), .. } if *greatest >= i32::MAX.into() => {
                write!(f, "{least} or more")
            }
            Self::Integer { valid, used } if valid == used => write!(f, "{} to {}", used.0, used.1),
            Self::Integer { used, .. } => write!(f, "clamped to {} to {}", used.0, used.1),
        }
    }
}

/// A group of arguments that together are a [`Selector`].
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct SelectorSpec {
    /// What comes before each of [`Selector::KEYS`].
    pub prefix: &'static str,
    /// The element that it names.
    pub summary: &'static str,
    /// Whether it must be given.
    pub required: bool,
    /// Whether TouchPilot takes only one of [`Selector::NAMING_KEYS`] here. Tapline then takes
    /// `node_id` or `bounds` only as the one name.
    pub single_name: bool,
    /// The keys that TouchPilot has here, without the prefix.
    pub portable_keys: &'static [&'static str],
}

impl SelectorSpec {
    /// An optional selector whose keys start with `prefix`. Its `summary` is a noun: "the field".
    pub const fn new(prefix: &'static str, summary: &'static str) -> Self {
        Self { prefix, summary, required: false, single_name: false, portable_keys: &[] }
    }

    /// Says that it must be given.
    #[must_use]
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }
}
