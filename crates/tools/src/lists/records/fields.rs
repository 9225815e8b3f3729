//! The argument `fields`: a selector for each name.

use serde_json::Value;
use tapline_device::{Element, Scene, Selector, text};

use crate::catalog::CallCheck;
use crate::{Args, Stall, Values};

/// These place an element on the screen, where it does not stay.
const PLACES: [&str; 2] = ["node_id", "bounds"];

struct Field {
    name: String,
    /// It has no `index`, which would count over the whole screen.
    selector: Selector,
    /// Which of a row's matches is meant, if there may be several.
    index: Option<usize>,
}

/// What is to be read from each row.
pub(in crate::lists) struct Fields(Vec<Field>);

/// A label on the screen, and the position of a field that matches it.
#[derive(Clone, Copy)]
pub(in crate::lists) struct Match<'a> {
    pub(in crate::lists) label: Element<'a>,
    pub(super) field: usize,
}

/// The catalog's rule for a call that may have `fields`.
pub(in crate::lists) fn check_call(call: &mut CallCheck<'_>) {
    if call.is_given("fields") && call.has_selector("") {
        call.refuse("takes `fields` or a selector of labels, not both; `target_` names the list");
    }
    // The argument's own check reports what is no object.
    let json = call.text("fields").and_then(|text| serde_json::from_str(text).ok());
    if let Some(json) = json.filter(Value::is_object)
        && let Err(why) = Fields::parse(&json, &Values::default())
    {
        call.refuse_argument("fields", &why);
    }
}

impl Fields {
    /// Reads the argument. An error goes on from the words "`fields`".
    pub(in crate::lists) fn parse(json: &Value, values: &Values) -> Result<Self, String> {
        let named = json.as_object().filter(|named| !named.is_empty());
        let named = named.ok_or(r#"needs a name, as in {"amount": {"view_id": "sum"}}"#)?;
        let fields = named.iter().map(|(name, selector)| {
            Field::parse(name, selector, values)
                .map_err(|why| format!("is wrong at `{name}`: {why}"))
        });
        fields.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| field.name.as_str())
    }

    pub(super) fn index_of(&self, field: usize) -> Option<usize> {
        self.0.get(field)?.index
    }

    /// What each field matches, in reading order. A layout stands for the first label in it.
    pub(in crate::lists) fn find<'a>(&self, scene: &'a Scene) -> Result<Vec<Match<'a>>, Stall> {
        let mut matches = Vec::new();
        for (field, Field { selector, .. }) in self.0.iter().enumerate() {
            let found = selector.find_every(scene);
            for found in found.map_err(|error| Stall::unresolved(selector, &error))? {
                let label = found.element.subtree().find(|inner| inner.is_labelled());
                matches.extend(label.map(|label| Match { label, field }));
            }
        }
        matches.sort_by_key(|found| (found.label.position(), found.field));
        matches.dedup_by_key(|found| (found.label.position(), found.field));
        Ok(matches)
    }

    /// The failure for a field that a row has more than once.
    pub(super) fn repeated(&self, field: usize) -> Stall {
        let name = self.names().nth(field).unwrap_or_default();
        Stall::Failed(format!(
            "a row has several matches for the field `{name}`; narrow its selector, or choose one \
             with `index`"
        ))
    }
}

impl Field {
    fn parse(name: &str, selector: &Value, values: &Values) -> Result<Self, String> {
        let given = selector.as_object().ok_or(r#"give a selector, such as {"view_id": "sum"}"#)?;
        let mut pairs = Args::new();
        for (key, value) in given {
            check_key(key)?;
            let value = match value {
                Value::String(text) => text.clone(),
                Value::Bool(_) | Value::Number(_) => value.to_string(),
                _ => return Err(format!("`{key}` must be a text")),
            };
            pairs.insert(key.clone(), value);
        }
        let read = |pairs: &Args| {
            values
                .selector("", pairs)
                .map_err(|errors| errors.first().map(ToString::to_string).unwrap_or_default())
        };
        let index = read(&pairs)?.field("index").and_then(|index| index.trim().parse().ok());
        pairs.remove("index");
        let selector = read(&pairs)?;
        let mut names = Selector::NAMING_KEYS.iter().chain(&["class_name"]);
        if !names.any(|key| selector.field(key).is_some()) {
            return Err("give `view_id`, `text`, `content_description` or `class_name`".to_owned());
        }
        Ok(Self { name: name.to_owned(), selector, index })
    }
}

fn check_key(key: &str) -> Result<(), String> {
    if PLACES.contains(&key) || Selector::RELATION_KEYS.contains(&key) {
        return Err(format!(
            "`{key}` does not hold from row to row; use `index` to count in a row"
        ));
    }
    if !Selector::KEYS.contains(&key) {
        let hint = text::did_you_mean(key, Selector::KEYS.iter().copied());
        let hint = hint.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
        return Err(format!("a selector has no key `{key}`{hint}"));
    }
    Ok(())
}
