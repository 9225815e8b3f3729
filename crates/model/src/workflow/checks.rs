//! What a step can ask of the screen and the run.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::template::{self, FillError};
use crate::{Args, Script, Values, Variables, is_default};

/// A question with a yes or no answer, looked up by `kind` in a registry of evaluators.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    /// Which evaluator answers it.
    pub kind: String,
    /// What that evaluator takes.
    #[serde(default)]
    pub params: Map<String, Value>,
}

impl Condition {
    /// The kind whose `code` is run by a [script engine](crate::ScriptEngine).
    pub const SCRIPT: &str = "script";

    /// A condition with no parameters yet.
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), params: Map::new() }
    }

    /// Adds a parameter.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Every text among its parameters, however deep, but for the code of scripts, which has no
    /// placeholders.
    pub fn texts(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        if self.kind == Self::SCRIPT {
            return texts;
        }
        let mut open: Vec<_> = self.params.values().collect();
        while let Some(value) = open.pop() {
            match value {
                Value::String(text) => texts.push(text.as_str()),
                Value::Array(items) => open.extend(items),
                Value::Object(_) if value["kind"] == Self::SCRIPT => {}
                Value::Object(fields) => open.extend(fields.values()),
                _ => {}
            }
        }
        texts
    }

    /// The variables that it or a condition inside it names without braces: as a `name`, or in
    /// its `code`.
    #[doc(hidden)]
    pub fn variables_named(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut open = vec![&self.params];
        while let Some(params) = open.pop() {
            names.extend(params.get("name").and_then(Value::as_str));
            if let Some(code) = params.get("code").and_then(Value::as_str) {
                names.extend(Script::variables_named(code));
            }
            for value in params.values() {
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                open.extend(items.iter().filter_map(Value::as_object));
            }
        }
        names
    }
}

/// So that one condition can be a parameter of another.
impl From<Condition> for Value {
    fn from(Condition { kind, params }: Condition) -> Self {
        serde_json::json!({ "kind": kind, "params": params })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, Value::Object(self.params.clone()))
    }
}

/// What must be on the screen after a step. All of it must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ExpectedState {
    /// The package of the app in front.
    #[serde(skip_serializing_if = "is_default")]
    pub package_name: Option<String>,
    /// Part of the label of the app in front.
    #[serde(skip_serializing_if = "is_default")]
    pub foreground_app: Option<String>,
    /// Part of the window's title.
    #[serde(skip_serializing_if = "is_default")]
    pub window_title: Option<String>,
    /// Texts that some element's text or description must hold.
    #[serde(skip_serializing_if = "is_default")]
    pub screen_text_contains: Vec<String>,
    /// The fields of selectors that must each match some element.
    #[serde(skip_serializing_if = "is_default")]
    pub element_present: Vec<Args>,
    /// Texts that no element's text or description may hold.
    #[serde(skip_serializing_if = "is_default")]
    pub screen_text_lacks: Vec<String>,
    /// The fields of selectors that must each match no element.
    #[serde(skip_serializing_if = "is_default")]
    pub element_absent: Vec<Args>,
    /// Whether the keyboard must be up, or down.
    #[serde(skip_serializing_if = "is_default")]
    pub keyboard_visible: Option<bool>,
    /// Part of a toast that has come up since the last action began.
    #[serde(skip_serializing_if = "is_default")]
    pub toast: Option<String>,
    /// Once it is [filled](Self::filled), the texts that end in a placeholder's value.
    #[doc(hidden)]
    #[serde(skip)]
    pub filled_values: Values,
}

impl ExpectedState {
    /// Expects each of these texts on the screen.
    pub fn texts<T: Into<String>>(texts: impl IntoIterator<Item = T>) -> Self {
        Self {
            screen_text_contains: texts.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Whether it expects nothing.
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    /// Whether it expects something to be there. If it does not, it may hold although an action
    /// has had no effect.
    #[doc(hidden)]
    pub fn expects_presence(&self) -> bool {
        let (screen_text_lacks, element_absent) = Default::default();
        !Self { screen_text_lacks, element_absent, ..self.clone() }.is_empty()
    }

    /// Every text in it.
    pub fn templates(&self) -> impl Iterator<Item = &str> {
        let single = [&self.package_name, &self.foreground_app, &self.window_title, &self.toast];
        (single.into_iter().flatten())
            .chain(&self.screen_text_contains)
            .chain(self.element_present.iter().flat_map(Args::values))
            .map(String::as_str)
            .chain(self.absent_templates())
    }

    /// The texts of what must be absent.
    pub(crate) fn absent_templates(&self) -> impl Iterator<Item = &str> {
        let of_elements = self.element_absent.iter().flat_map(Args::values);
        self.screen_text_lacks.iter().chain(of_elements).map(String::as_str)
    }

    /// Fills in its placeholders. A name that is no variable stays as written, because TouchPilot
    /// takes braces here literally. In what must be absent it is an error, since no screen would
    /// show it and the check could never fail.
    pub fn filled(&self, variables: &Variables) -> Result<Self, FillError> {
        let fill = |text: &String| template::fill_known(text, variables);
        let elements = self.element_present.iter();
        let mut filled = Self {
            package_name: self.package_name.as_ref().map(fill).transpose()?,
            foreground_app: self.foreground_app.as_ref().map(fill).transpose()?,
            window_title: self.window_title.as_ref().map(fill).transpose()?,
            screen_text_contains: self
                .screen_text_contains
                .iter()
                .map(fill)
                .collect::<Result<_, _>>()?,
            element_present: elements
                .map(|fields| template::fill_known_selector(fields, variables))
                .collect::<Result<_, _>>()?,
            screen_text_lacks: (self.screen_text_lacks.iter())
                .map(|text| template::fill(text, variables))
                .collect::<Result<_, _>>()?,
            element_absent: (self.element_absent.iter())
                .map(|fields| template::fill_selector(fields, variables))
                .collect::<Result<_, _>>()?,
            keyboard_visible: self.keyboard_visible,
            toast: self.toast.as_ref().map(fill).transpose()?,
            filled_values: Values::default(),
        };
        filled.filled_values = Values::new(self.templates().zip(filled.templates()));
        Ok(filled)
    }
}

impl fmt::Display for ExpectedState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = |fields: &Args| {
            let fields: Vec<_> =
                fields.iter().map(|(key, value)| format!("{key} \"{value}\"")).collect();
            format!("element with {}", fields.join(", "))
        };
        let apps = self.package_name.iter().chain(&self.foreground_app);
        let parts: Vec<_> = (apps.map(|app| format!("{app} in front")))
            .chain(self.window_title.iter().map(|title| format!("the window title \"{title}\"")))
            .chain(self.screen_text_contains.iter().map(|text| format!("the text \"{text}\"")))
            .chain(self.element_present.iter().map(|fields| format!("an {}", element(fields))))
            .chain(self.screen_text_lacks.iter().map(|text| format!("no text \"{text}\"")))
            .chain(self.element_absent.iter().map(|fields| format!("no {}", element(fields))))
            .chain(self.toast.iter().map(|toast| format!("the toast \"{toast}\"")))
            .chain(
                self.keyboard_visible
                    .map(|up| format!("the keyboard {}", if up { "up" } else { "down" })),
            )
            .collect();
        f.write_str(&parts.join(" and "))
    }
}
