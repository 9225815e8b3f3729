//! Fields that hold other selectors, as JSON.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::fields::FieldValue;
use super::{FieldError, ResolveError, Selector, SelectorField};
use crate::{Element, Rect, Scene};

/// How many selectors may lie one within another, below the outermost.
const MAX_NESTING: usize = 8;

/// How an element stands to the matches of a nested selector.
#[derive(Debug, Clone, Copy)]
pub(super) enum Link {
    /// It is that selector's one match, or inside it.
    ChildOf,
    HasChild,
    HasDescendant,
    /// Whether the first box stands so to the second, which is any match's.
    Corner(fn(Rect, Rect) -> bool),
}

/// One nested selector. A list in a field gives one for each of its entries.
#[derive(Debug, Clone)]
pub(super) struct Nested {
    pub(super) key: &'static str,
    link: Link,
    pub(super) selector: Selector,
}

impl Nested {
    pub(super) fn is_by_corner(&self) -> bool {
        matches!(self.link, Link::Corner(_))
    }
}

/// Where a selector searches.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Screen(&'a Scene),
    Subtree(Element<'a>),
}

impl<'a> Scope<'a> {
    pub(super) fn scene(self) -> &'a Scene {
        match self {
            Self::Screen(scene) => scene,
            Self::Subtree(root) => root.scene(),
        }
    }

    pub(super) fn element(self, node_id: &str) -> Option<Element<'a>> {
        match self {
            Self::Screen(scene) => scene.element(node_id),
            Self::Subtree(root) => root.scene().element(node_id).filter(|it| root.holds(*it)),
        }
    }

    pub(super) fn elements(self) -> Vec<Element<'a>> {
        match self {
            Self::Screen(scene) => scene.elements().collect(),
            Self::Subtree(root) => root.subtree().collect(),
        }
    }
}

impl Selector {
    /// Reads the JSON of a `field`. This selector lies `depth` below the outermost.
    pub(super) fn read_nested(
        &mut self,
        field: &SelectorField,
        link: Link,
        json: &str,
        depth: usize,
    ) -> Result<(), Vec<FieldError>> {
        let wrong = |expected: &str| vec![FieldError::new(field.key, json, expected)];
        if depth == MAX_NESTING {
            return Err(wrong("at most 8 selectors deep"));
        }
        let objects = if field.value == FieldValue::Selectors {
            serde_json::from_str(json).map_err(|_| wrong("a list of selectors, each an object"))?
        } else {
            vec![serde_json::from_str(json).map_err(|_| wrong("a selector, as an object"))?]
        };
        for object in objects {
            let fields = self.fields_of_nested(field.key, object).map_err(|error| vec![error])?;
            let selector = Self::read("", fields, depth + 1).map_err(|errors| {
                errors.into_iter().map(|error| error.under(field.key)).collect::<Vec<_>>()
            })?;
            if !Self::names_an_element("", selector.fields()) {
                return Err(wrong("a selector that names an element, such as by `text`"));
            }
            self.nested.push(Nested { key: field.key, link, selector });
        }
        Ok(())
    }

    /// The fields of the `object` in the field `key`, after those that it inherits.
    fn fields_of_nested(
        &self,
        key: &str,
        object: Map<String, Value>,
    ) -> Result<Vec<(String, String)>, FieldError> {
        let inherited = self.fields().filter(|(key, _)| Self::SETTING_KEYS.contains(key));
        let mut fields: Vec<_> =
            inherited.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        for (name, value) in object {
            let Some(field) = SelectorField::find(&name) else {
                return Err(FieldError::new(key, &name, "made of a selector's fields"));
            };
            let takes_json = field.value.is_json();
            let text = match value {
                Value::Null => continue,
                Value::Object(_) | Value::Array(_) if takes_json => value.to_string(),
                Value::String(text) if !takes_json => text,
                Value::Bool(_) | Value::Number(_) if !takes_json => value.to_string(),
                _ => {
                    let expected = if takes_json { "an object or a list" } else { "one value" };
                    return Err(FieldError::new(&name, &value.to_string(), expected).under(key));
                }
            };
            fields.push((name, text));
        }
        Ok(fields)
    }

    /// The part of `scope` that `child_of` leaves, or `None` if it matches nothing.
    pub(super) fn inner_scope<'a>(
        &self,
        scope: Scope<'a>,
    ) -> Result<Option<Scope<'a>>, ResolveError> {
        let Some(parent) = self.nested.iter().find(|it| matches!(it.link, Link::ChildOf)) else {
            return Ok(Some(scope));
        };
        Ok(parent.selector.resolve_in(scope)?.map(Scope::Subtree))
    }

    /// Keeps the `matches` whose `element` stands to each nested selector as its field says.
    pub(super) fn keep_linked<'a, T>(
        &self,
        scope: Scope<'a>,
        matches: &mut Vec<(Element<'a>, T)>,
    ) -> Result<(), ResolveError> {
        for Nested { link, selector, .. } in &self.nested {
            if matches.is_empty() {
                break;
            }
            match link {
                // It has already narrowed the scope.
                Link::ChildOf => {}
                Link::HasChild => {
                    let children = selector.closest_in(scope)?;
                    let parents = children.into_iter().filter_map(Element::parent);
                    let parents: HashSet<_> = parents.map(Element::position).collect();
                    matches.retain(|(element, _)| parents.contains(&element.position()));
                }
                Link::HasDescendant => {
                    let ancestors = ancestors_of(selector.closest_in(scope)?);
                    matches.retain(|(element, _)| ancestors.contains(&element.position()));
                }
                Link::Corner(stands_so) => {
                    let anchors = outermost(selector.closest_in(scope)?);
                    matches.retain(|(element, _)| {
                        let area = element.area();
                        !area.is_empty() && anchors.iter().any(|anchor| stands_so(area, *anchor))
                    });
                }
            }
        }
        Ok(())
    }
}

/// The positions of all that hold one of `elements`.
fn ancestors_of(elements: Vec<Element<'_>>) -> HashSet<usize> {
    let mut ancestors = HashSet::new();
    for element in elements {
        for outer in element.lineage().skip(1) {
            if !ancestors.insert(outer.position()) {
                break;
            }
        }
    }
    ancestors
}

/// The boxes whose top-left corners lie furthest each way. A corner that is beyond any anchor's is
/// beyond one of these.
fn outermost(anchors: Vec<Element<'_>>) -> Vec<Rect> {
    let boxes = anchors.into_iter().map(Element::area).filter(|area| !area.is_empty());
    let extremes = [
        boxes.clone().min_by_key(|area| area.top),
        boxes.clone().max_by_key(|area| area.top),
        boxes.clone().min_by_key(|area| area.left),
        boxes.max_by_key(|area| area.left),
    ];
    extremes.into_iter().flatten().collect()
}
