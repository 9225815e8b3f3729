//! Texts, numbers, arguments and free-form JSON.

use serde_json::{Map, Number, Value};
use tapline_model::device::Selector;
use tapline_model::{Args, MAX_VARIABLE_BYTES, WorkflowClass};

use super::{Field, Reader, mismatch};
use crate::report::Diagnostic;
use crate::tree::{Node, Shape};

/// About what a member of a map costs in memory.
pub(super) const MEMBER_BYTES: usize = 160;

/// What the JSON in an argument is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nested {
    Data,
    /// A label such as 10.50 stays as it is written.
    Selectors,
}

impl Reader<'_> {
    /// A string. A number in its place is an error, but still serves to tell steps apart.
    pub(super) fn text(&mut self, field: Option<Field<'_>>) -> Option<String> {
        let node = self.shaped(field, Shape::Text, "text in quotes");
        let node =
            node.or(field.map(|field| field.node).filter(|it| it.shape() == Shape::Number))?;
        Some(node.text().into_owned())
    }

    pub(super) fn text_or_empty(&mut self, field: Option<Field<'_>>) -> String {
        self.text(field).unwrap_or_default()
    }

    /// One of TouchPilot's optional fields, unless it holds the text "null": that is what
    /// TouchPilot makes of a null when it reads a file and saves it again.
    pub(super) fn unless_null<'t>(&mut self, field: Option<Field<'t>>) -> Option<Field<'t>> {
        let Field { key, node, .. } = field?;
        if node.written() != "\"null\"" {
            return field;
        }
        let warning =
            Diagnostic::warning(node.span(), format!("`{key}` \"null\" counts as absent"));
        self.report.push(warning.with_help(r#"remove it, or write "\u006eull" to mean that word"#));
        None
    }

    /// One of TouchPilot's optional texts, where blank counts as absent.
    pub(super) fn optional_text(&mut self, field: Option<Field<'_>>) -> Option<String> {
        let field = self.unless_null(field);
        self.text(field).filter(|text| !text.trim().is_empty())
    }

    pub(super) fn description(&mut self, field: Option<Field<'_>>) -> String {
        let field = self.unless_null(field);
        self.text_or_empty(field)
    }

    /// A text, or a number or boolean as it is written.
    pub(super) fn scalar(&mut self, key: &str, node: Node<'_>) -> Option<String> {
        if matches!(node.shape(), Shape::Object | Shape::List) {
            let found = node.described();
            let message = format!("`{key}` must be text, a number, true or false, not {found}");
            self.reject(node, Diagnostic::error(node.span(), message));
            return None;
        }
        self.bounded_text(node)
    }

    /// A text that is to be typed, sought or compared, which is held to the limit on a variable.
    fn bounded_text(&mut self, node: Node<'_>) -> Option<String> {
        let text = node.text();
        if text.len() > MAX_VARIABLE_BYTES {
            self.reject(
                node,
                Diagnostic::error(node.span(), "this text is past the limit of 1 MiB"),
            );
            return None;
        }
        Some(text.into_owned())
    }

    pub(super) fn flag(&mut self, field: Option<Field<'_>>) -> Option<bool> {
        self.shaped(field, Shape::Boolean, "true or false").map(|node| node.written() == "true")
    }

    pub(super) fn number(&mut self, field: Option<Field<'_>>) -> Option<f64> {
        self.shaped(field, Shape::Number, "a number")?.written().parse().ok()
    }

    pub(super) fn integer(&mut self, field: Option<Field<'_>>) -> Option<i64> {
        let integer = integer(field?.node);
        if integer.is_none() {
            self.mismatch(field?, "an integer");
        }
        integer
    }

    pub(super) fn count(&mut self, field: Option<Field<'_>>) -> Option<u32> {
        let count = u32::try_from(self.integer(field)?).ok();
        if count.is_none() {
            self.mismatch(field?, "a count below 4,294,967,296");
        }
        count
    }

    /// One of `words`, in any case.
    pub(super) fn word(
        &mut self,
        field: Option<Field<'_>>,
        words: &[&'static str],
    ) -> Option<&'static str> {
        let field = field?;
        let typed = field.node.text();
        let word = words.iter().copied().find(|word| word.eq_ignore_ascii_case(typed.trim()));
        if word.is_none() {
            let error = mismatch(field, &format!("one of {}", words.join(", ")));
            self.reject(field.node, error.suggesting(&typed, words.iter().copied()));
        }
        word
    }

    pub(super) fn workflow_class(&mut self, field: Option<Field<'_>>) -> Option<WorkflowClass> {
        let name = self.optional_text(field)?;
        WorkflowClass::parse(&name).or_else(|| {
            let names: Vec<_> = WorkflowClass::ALL.iter().map(|class| class.name()).collect();
            self.word(field, &names).and_then(WorkflowClass::parse)
        })
    }

    pub(super) fn args(&mut self, field: Option<Field<'_>>) -> Args {
        self.args_where(field, |_| None)
    }

    /// The arguments of a call of `tool`. If that is unknown, it alone is the mistake to report.
    pub(super) fn tool_args(&mut self, tool: &str, field: Option<Field<'_>>) -> Args {
        let spec = self.catalog.find(tool);
        self.args_where(field, |key| match spec {
            Some(spec) if !spec.takes_json(key) => None,
            Some(spec) if spec.selector_of(key).is_some() => Some(Nested::Selectors),
            _ => Some(Nested::Data),
        })
    }

    fn args_where(
        &mut self,
        field: Option<Field<'_>>,
        nested_in: impl Fn(&str) -> Option<Nested>,
    ) -> Args {
        let Some(object) = self.shaped(field, Shape::Object, "an object") else {
            return Args::new();
        };
        let mut pairs = Vec::new();
        for (key, node) in object.given() {
            self.affords(MEMBER_BYTES);
            let is_nested = matches!(node.shape(), Shape::Object | Shape::List);
            let value = match nested_in(&key.text()) {
                Some(nested) if is_nested => self.json_text(node, nested),
                _ => self.scalar(&key.text(), node),
            };
            match value {
                Some(value) => pairs.push((key.text(), value)),
                None => self.places.mark_incomplete(object),
            }
        }
        pairs.into_iter().collect()
    }

    /// An object or a list as the text of an argument, which is held to the limit on a variable.
    pub(super) fn json_text(&mut self, node: Node<'_>, nested: Nested) -> Option<String> {
        let text = self.json(node, nested == Nested::Selectors).to_string();
        if text.len() > MAX_VARIABLE_BYTES {
            self.reject(
                node,
                Diagnostic::error(node.span(), "this JSON is past the limit of 1 MiB"),
            );
            return None;
        }
        Some(text)
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> Value {
        self.json(node, false)
    }

    /// A condition's parameters. They are free-form, except that a label such as 10.50 stays as
    /// it is written.
    pub(super) fn params(&mut self, node: Node<'_>) -> Map<String, Value> {
        self.map(node, true)
    }

    fn json(&mut self, node: Node<'_>, keeps_labels: bool) -> Value {
        if !self.affords(size_of::<Value>() + 32) {
            return Value::Null;
        }
        match node.shape() {
            Shape::Object => self.map(node, keeps_labels).into(),
            Shape::List => node.items().map(|item| self.json(item, keeps_labels)).collect(),
            Shape::Text => self.bounded_text(node).unwrap_or_default().into(),
            Shape::Boolean => (node.written() == "true").into(),
            Shape::Null => Value::Null,
            Shape::Number if would_be_rounded(node.written()) => {
                self.bounded_text(node).unwrap_or_default().into()
            }
            Shape::Number => {
                node.written().parse::<Number>().map(Value::from).unwrap_or_else(|_| {
                    self.reject(node, Diagnostic::error(node.span(), "this number is too large"));
                    Value::Null
                })
            }
        }
    }

    fn map(&mut self, node: Node<'_>, keeps_labels: bool) -> Map<String, Value> {
        self.affords(MEMBER_BYTES * node.members().len());
        let mut map = Map::with_capacity(node.members().len());
        for (key, node) in node.members() {
            let (key, mut value) = (key.text().into_owned(), self.json(node, keeps_labels));
            let is_changed = value.as_number().is_some_and(|it| it.to_string() != node.written());
            if keeps_labels && is_changed && Selector::KEYS.contains(&key.as_str()) {
                value = node.written().into();
            }
            map.insert(key, value);
        }
        map
    }
}

/// Whether `number` is whole and past 64 bits, as an account's may be. Only text keeps its digits.
fn would_be_rounded(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
        && number.parse::<i64>().is_err()
        && number.parse::<u64>().is_err()
}

/// The value of a whole number, however it is spelt. Past 64 bits it saturates.
pub(super) fn integer(node: Node<'_>) -> Option<i64> {
    let whole = || node.written().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    node.written().parse().ok().or_else(|| whole().map(|number| number as i64))
}
