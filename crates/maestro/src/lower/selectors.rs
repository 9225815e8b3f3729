//! Selectors, and how long their elements are sought.

use serde_json::{Map, Value};

use super::Lowering;
use super::variables::Need;
use crate::fault::Fault;
use crate::options::Options;
use crate::slips;
use crate::yaml::Node;

/// How long after the last action an element is sought.
pub(super) const LOOKUP_MS: i64 = 17_000;
/// The same for an optional target, and in `when` and `while`.
pub(super) const OPTIONAL_LOOKUP_MS: i64 = 7_000;

/// The keys that say something about the element.
pub(super) const SELECTOR_KEYS: &[&str] = &[
    "text",
    "id",
    "index",
    "enabled",
    "selected",
    "checked",
    "focused",
    "width",
    "height",
    "tolerance",
    "traits",
    "below",
    "above",
    "leftOf",
    "rightOf",
    "childOf",
    "containsChild",
    "containsDescendants",
    "css",
];

/// Maestro takes these on any selector, though only a tap or a command makes use of them.
pub(super) const TOUCH_KEYS: &[&str] = &[
    "point",
    "start",
    "end",
    "repeat",
    "delay",
    "retryTapIfNoChange",
    "waitUntilVisible",
    "waitToSettleTimeoutMs",
    "label",
    "optional",
];

const FLAGS: [&str; 4] = ["enabled", "selected", "checked", "focused"];
const SIZES: [(&str, &str); 3] =
    [("width", "width"), ("height", "height"), ("tolerance", "size_tolerance")];
const NESTED: [(&str, &str); 6] = [
    ("below", "below_element"),
    ("above", "above_element"),
    ("leftOf", "left_of_element"),
    ("rightOf", "right_of_element"),
    ("childOf", "child_of"),
    ("containsChild", "has_child"),
];

/// The options of a selector that is the value of another option.
pub(super) fn selector_options<'n>(owner: &'n str, node: &'n Node) -> Result<Options<'n>, Fault> {
    let options = Options::of(owner, node, Some("text"))?;
    options.allow_only(&[SELECTOR_KEYS, TOUCH_KEYS])?;
    Ok(options)
}

pub(super) fn names_an_element(options: &Options<'_>) -> bool {
    SELECTOR_KEYS.iter().any(|key| options.get(key).is_some())
}

impl Lowering<'_> {
    /// The arguments that name the element of `options`, each key after `prefix`.
    pub(super) fn selector(&mut self, prefix: &str, options: &Options<'_>) -> Result<Value, Fault> {
        let mut fields = self.fields(options)?;
        fields.insert("match".into(), "maestro".into());
        if !self.settings.refuses_several_matches {
            fields.insert("pick".into(), "first".into());
        }
        Ok(fields.into_iter().map(|(key, value)| (format!("{prefix}{key}"), value)).collect())
    }

    /// The same, with the time that a command has to find its target.
    pub(super) fn target(&mut self, prefix: &str, options: &Options<'_>) -> Result<Value, Fault> {
        let mut args = self.selector(prefix, options)?;
        let within_ms = if self.context.is_optional { OPTIONAL_LOOKUP_MS } else { LOOKUP_MS };
        args["within_ms"] = within_ms.into();
        Ok(args)
    }

    fn fields(&mut self, options: &Options<'_>) -> Result<Map<String, Value>, Fault> {
        if !names_an_element(options) {
            return Err(options.needs("an element, such as by `text` or `id`"));
        }
        if let Some(css) = options.get("css") {
            return Err(Fault::lack(css.place, "`css` is for a browser, not for Android"));
        }
        let mut fields = Map::new();
        for (key, field) in [("text", "text"), ("id", "view_id")] {
            if let Some(node) = options.get(key) {
                if let Some(slip) = slips::in_pattern(key, node, SELECTOR_KEYS) {
                    self.report(slip);
                }
                fields.insert(field.into(), self.pattern(node)?.into());
            }
        }
        if let Some(index) = options.get("index") {
            fields.insert("index".into(), self.number(index)?);
        }
        for key in FLAGS {
            fields.extend(options.flag(key)?.map(|flag| (key.into(), flag.into())));
        }
        for (key, field) in SIZES {
            fields.extend(options.integer(key)?.map(|size| (field.into(), size.into())));
        }
        if let Some(traits) = options.text("traits")? {
            fields.insert("traits".into(), traits.to_lowercase().replace('_', "-").into());
        }
        for (key, field) in NESTED {
            if let Some(node) = options.get(key) {
                fields.insert(field.into(), self.fields(&selector_options(key, node)?)?.into());
            }
        }
        if let Some(list) = options.get("containsDescendants") {
            let mut descendants = Vec::new();
            for node in list.list()? {
                descendants.push(self.fields(&selector_options("containsDescendants", node)?)?);
            }
            fields.insert("has_descendants".into(), descendants.into());
        }
        Ok(fields)
    }

    fn pattern(&mut self, node: &Node) -> Result<String, Fault> {
        let pattern = self.argument(node, Need::Written)?;
        // A blank argument would count as absent, and so match anything.
        Ok(if pattern.trim().is_empty() { format!("(?:{pattern})") } else { pattern })
    }
}
