//! Arguments that hold JSON. They are kept as its text, so that every argument is a text.

use serde_json::{Map, Value};

use crate::catalog::ArgSpec;
use crate::template::{self, FillError};
use crate::{Args, MAX_VARIABLE_BYTES, Variables};

/// Fills in the texts and keys of the argument `arg`. A text that is one placeholder and nothing
/// else becomes that value, whatever its type, and so does a whole argument.
pub(super) fn fill(
    arg: &ArgSpec,
    written: &str,
    variables: &Variables,
) -> Result<String, FillError> {
    if written.trim().is_empty() {
        return Ok(String::new());
    }
    if let Some(value) = template::sole_value(written.trim(), variables)? {
        return Ok(value.to_string());
    }
    // Filling in first and parsing afterwards would let a value add fields of its own.
    let json = serde_json::from_str(written)
        .map_err(|error| FillError::NotJson { key: arg.name.to_owned(), why: error.to_string() })?;
    let mut filler = Filler { variables, room: written.len() + MAX_VARIABLE_BYTES };
    let filled = match json {
        Value::Object(fields) if arg.holds_selectors => filler.object(fields, Filler::selector),
        json => filler.value(json),
    };
    Ok(filled?.to_string())
}

struct Filler<'v> {
    variables: &'v Variables,
    /// How many more bytes the texts may have. JSON may name one large value many times.
    room: usize,
}

impl Filler<'_> {
    fn value(&mut self, written: Value) -> Result<Value, FillError> {
        match written {
            Value::String(text) => match template::sole_value(&text, self.variables)? {
                Some(value) => {
                    self.spend(template::as_text(value).len())?;
                    Ok(value.clone())
                }
                None => self.text(&text).map(Value::String),
            },
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => self.object(fields, Self::value),
            other => Ok(other),
        }
    }

    fn object(
        &mut self,
        fields: Map<String, Value>,
        fill_field: fn(&mut Self, Value) -> Result<Value, FillError>,
    ) -> Result<Value, FillError> {
        let mut filled = Map::new();
        for (key, field) in fields {
            let key = self.text(&key)?;
            if filled.contains_key(&key) {
                return Err(FillError::RepeatedKey(key));
            }
            filled.insert(key, fill_field(self, field)?);
        }
        Ok(filled.into())
    }

    /// Fills in an object by the rules of a selector, which escape a value and refuse a blank one.
    fn selector(&mut self, written: Value) -> Result<Value, FillError> {
        let Value::Object(mut fields) = written else { return self.value(written) };
        let texts: Args =
            fields.iter().filter_map(|(key, field)| Some((key, field.as_str()?))).collect();
        for (key, text) in template::fill_selector(&texts, self.variables)? {
            self.spend(text.len())?;
            fields.insert(key, text.into());
        }
        Ok(fields.into())
    }

    fn text(&mut self, written: &str) -> Result<String, FillError> {
        let filled = template::fill(written, self.variables)?;
        self.spend(filled.len())?;
        Ok(filled)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), FillError> {
        self.room = self.room.checked_sub(bytes).ok_or(FillError::TooLong)?;
        Ok(())
    }
}

/// `json` with each text, key and number rewritten. What is not JSON is rewritten as one text.
pub(super) fn edit(json: &str, rewrite: &dyn Fn(&str) -> String) -> String {
    match serde_json::from_str(json) {
        Ok(value) => edited(value, rewrite).to_string(),
        Err(_) => rewrite(json),
    }
}

fn edited(value: Value, rewrite: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => rewrite(&text).into(),
        Value::Number(number) => {
            let rewritten = rewrite(&number.to_string());
            if rewritten == number.to_string() { number.into() } else { rewritten.into() }
        }
        Value::Array(items) => items.into_iter().map(|item| edited(item, rewrite)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, field)| (rewrite(&key), edited(field, rewrite))).collect()
        }
        other => other,
    }
}

/// The texts and keys in `json`, without their escapes.
pub(super) fn texts(json: &str) -> Vec<String> {
    let mut texts = Vec::new();
    let mut unread: Vec<Value> = serde_json::from_str(json).into_iter().collect();
    while let Some(value) = unread.pop() {
        match value {
            Value::String(text) => texts.push(text),
            Value::Array(items) => unread.extend(items),
            Value::Object(fields) => {
                texts.extend(fields.keys().cloned());
                unread.extend(fields.into_values());
            }
            _ => {}
        }
    }
    texts
}
