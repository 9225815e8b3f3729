//! Typed access to a call that has passed the catalog's check.

use std::time::Duration;

use serde_json::Value;
use tapline_device::text::Phrase;
use tapline_device::{Key, Point, Selector};

use crate::ToolCall;
use crate::catalog::ToolSpec;
use crate::place::Place;

/// The arguments of one call, with their defaults. The catalog's check has ruled out bad values, so
/// these getters fall back on empty ones and cannot fail.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub(crate) call: &'a ToolCall,
    spec: Option<&'static ToolSpec>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn of(call: &'a ToolCall) -> Self {
        Self { call, spec: call.spec() }
    }

    /// Whether `key` is given or has a default.
    pub fn has(self, key: &str) -> bool {
        self.optional(key).is_some()
    }

    /// The value without its outer spaces, if there is one.
    pub fn optional(self, key: &str) -> Option<String> {
        self.spec?.text(&self.call.args, key).map(str::to_owned)
    }

    /// The value without its outer spaces.
    pub fn text(self, key: &str) -> String {
        self.optional(key).unwrap_or_default()
    }

    /// The value of an argument that takes JSON, if there is one.
    pub fn json(self, key: &str) -> Option<Value> {
        serde_json::from_str(self.spec?.text(&self.call.args, key)?).ok()
    }

    /// The value with its outer spaces.
    pub fn verbatim(self, key: &str) -> &'a str {
        self.call.args.get(key).map_or("", String::as_str)
    }

    /// Whether the value is `word`, in any case.
    pub fn is(self, key: &str, word: &str) -> bool {
        self.text(key).eq_ignore_ascii_case(word)
    }

    /// The value of an integer, clamped.
    pub fn number<T: TryFrom<i64> + Default>(self, key: &str) -> T {
        let number = self.spec.and_then(|spec| spec.integer(&self.call.args, key));
        number.and_then(|number| number.try_into().ok()).unwrap_or_default()
    }

    /// The value of an integer that counts milliseconds.
    pub fn duration(self, key: &str) -> Duration {
        Duration::from_millis(self.number(key))
    }

    /// The same, if it is given or has a default.
    pub(crate) fn optional_duration(self, key: &str) -> Option<Duration> {
        self.has(key).then(|| self.duration(key))
    }

    pub(crate) fn decimal(self, key: &str) -> f64 {
        self.text(key).parse().unwrap_or_default()
    }

    pub(crate) fn place(self, key: &str) -> Option<Place> {
        Place::parse(&self.text(key))
    }

    pub(crate) fn key(self, key: &str) -> Key {
        Key::parse(&self.text(key)).unwrap_or(Key::from_code(0))
    }

    pub(crate) fn point(self, x: &str, y: &str) -> Point {
        Point::new(self.number(x), self.number(y))
    }

    /// The start and end of a gesture, if they are given as coordinates.
    pub(crate) fn points(self) -> Option<(Point, Point)> {
        self.has("start_x")
            .then(|| (self.point("start_x", "start_y"), self.point("end_x", "end_y")))
    }

    /// The selector whose keys start with `prefix`.
    pub fn selector(self, prefix: &str) -> Selector {
        self.call.filled_values.selector(prefix, &self.call.args).unwrap_or_default()
    }

    /// The selector that has no prefix, less the fields with these keys.
    pub(crate) fn selector_without(self, keys: &[&str]) -> Selector {
        let mut fields = self.call.args.clone();
        fields.retain(|key, _| !keys.contains(&key.as_str()));
        self.call.filled_values.selector("", &fields).unwrap_or_default()
    }

    pub(crate) fn phrase(self, key: &str) -> Phrase {
        self.call.filled_values.phrase(&self.text(key))
    }
}
