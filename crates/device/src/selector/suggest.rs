//! Writing a selector for an element.

use std::collections::HashMap;

use super::matching::{distance, names};
use super::{Role, Selector};
use crate::{Element, Scene, text};

/// Relations and counts are tried on screens up to this size; each try reads the whole screen.
const MAX_SEARCHED_NODES: usize = 2_000;
const ANCHORS_TRIED: usize = 3;
const MAX_INDEX: usize = 30;
const MAX_ANCHOR_CHARS: usize = 60;

type Fields = Vec<(&'static str, String)>;

/// Suggests, for any element of one scene, an exact selector that resolves to it alone.
///
/// It prefers what outlasts a redesign: a label or an id, then a neighbouring label, then a
/// count, and a node id only when nothing else serves.
#[derive(Debug)]
pub struct Suggester<'a> {
    scene: &'a Scene,
    /// How many elements answer to each key and value, so that most need no search.
    counts: HashMap<(&'static str, String), usize>,
    is_quotable: fn(&str) -> bool,
}

impl<'a> Suggester<'a> {
    /// Indexes `scene`.
    pub fn new(scene: &'a Scene) -> Self {
        let mut counts = HashMap::new();
        for element in scene.elements() {
            let mut texts: Vec<_> = names(element).map(text::fold).collect();
            texts.sort();
            texts.dedup();
            let others = [
                ("content_description", text::fold(&element.content_description)),
                ("view_id", text::fold(element.short_view_id())),
            ];
            for name in texts.into_iter().map(|text| ("text", text)).chain(others) {
                *counts.entry(name).or_default() += 1;
            }
        }
        Self { scene, counts, is_quotable: |_| true }
    }

    /// Keeps labels that fail this test, such as sensitive ones, out of the suggestions.
    #[must_use]
    pub fn quoting_only(self, is_quotable: fn(&str) -> bool) -> Self {
        Self { is_quotable, ..self }
    }

    /// A selector that resolves to `element`.
    pub fn selector_for(&self, element: Element<'a>) -> Selector {
        let mut names = self.names_of(element);
        let unique = names.iter().find(|name| self.is_unique(name)).cloned();
        let fields = unique.or_else(|| {
            names.push(vec![("class_name", element.short_class_name().to_owned())]);
            self.search(element, &names)
        });
        let fields = fields.unwrap_or_else(|| vec![("node_id", element.node_id())]);
        Selector::from_fields("", fields).unwrap_or_default()
    }

    /// Like [`selector_for`](Self::selector_for), but never by the element's own label: for
    /// reading a label that differs from run to run.
    pub fn selector_for_any_label(&self, element: Element<'a>) -> Selector {
        let names =
            [("view_id", element.short_view_id()), ("class_name", element.short_class_name())];
        let names = names.map(|(key, value)| vec![(key, value.to_owned())]);
        let fields = self.search(element, &names);
        let fields = fields.unwrap_or_else(|| vec![("node_id", element.node_id())]);
        Selector::from_fields("", fields).unwrap_or_default()
    }

    fn names_of(&self, element: Element<'a>) -> Vec<Fields> {
        let exact = |key, value: &str| vec![(key, value.to_owned()), ("match", "exact".to_owned())];
        let by_id = vec![("view_id", element.short_view_id().to_owned())];
        let by_description = exact("content_description", &element.content_description);
        let names = if element.is_editable() {
            // What a field holds is no name for it.
            [by_id, exact("text", element.hint.as_deref().unwrap_or_default()), by_description]
        } else {
            [exact("text", &element.text), by_description, by_id]
        };
        let is_usable = |(key, value): &(&str, String)| {
            !text::fold(value).is_empty() && (*key == "view_id" || self.can_quote(value))
        };
        names.into_iter().filter(|name| name.first().is_some_and(is_usable)).collect()
    }

    /// Icon fonts put private-use characters in labels, which nobody can read or type.
    fn can_quote(&self, label: &str) -> bool {
        let is_glyph = |c| matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{F0000}'..);
        !label.contains(is_glyph) && (self.is_quotable)(label)
    }

    fn is_unique(&self, name: &Fields) -> bool {
        name.first()
            .is_some_and(|(key, value)| self.counts.get(&(key, text::fold(value))) == Some(&1))
    }

    fn search(&self, element: Element<'a>, names: &[Fields]) -> Option<Fields> {
        if self.scene.elements().len() > MAX_SEARCHED_NODES {
            return None;
        }
        let names = || names.iter().filter(|name| name.iter().all(|(_, value)| !value.is_empty()));
        let with = |name: &Fields, field| name.iter().cloned().chain([field]).collect::<Fields>();
        let resolves = |fields: &Fields| {
            let selector = Selector::from_fields("", fields.iter().cloned());
            selector.is_ok_and(|selector| {
                selector
                    .resolve_as(self.scene, Role::Any)
                    .is_ok_and(|found| found.element == element)
            })
        };
        let by_anchor = || {
            let anchors = self.anchors_of(element);
            names()
                .flat_map(|name| anchors.iter().map(|anchor| with(name, anchor.clone())))
                .find(resolves)
        };
        let by_index = || {
            names().find_map(|name| {
                let all = Selector::from_fields("", name.iter().cloned())
                    .ok()?
                    .find_all(self.scene)
                    .ok()?;
                let index =
                    all.iter().take(MAX_INDEX).position(|found| found.element == element)?;
                Some(with(name, ("index", index.to_string()))).filter(resolves)
            })
        };
        names().find(|name| resolves(name)).cloned().or_else(by_anchor).or_else(by_index)
    }

    /// The nearest unique labels, each with how `element` stands to it. Its own line comes first.
    fn anchors_of(&self, element: Element<'a>) -> Fields {
        let is_anchor = |other: &Element<'a>| {
            let label = other.label();
            *other != element
                && !other.is_editable()
                && label.chars().any(char::is_alphabetic)
                && label.chars().count() <= MAX_ANCHOR_CHARS
                && self.is_unique(&vec![("text", label.to_owned())])
                && self.can_quote(label)
        };
        let mut anchors: Vec<_> = (self.scene.elements().filter(is_anchor))
            .filter_map(|anchor| {
                let stands = |key: &&str| distance(key, element.bounds, anchor.bounds).is_some();
                let relation = Selector::RELATION_KEYS.into_iter().find(stands)?;
                let nearness = distance("near", element.bounds, anchor.bounds)?;
                // A caption usually comes before what it names.
                Some(((relation == "above", nearness), (relation, anchor.label().to_owned())))
            })
            .collect();
        anchors.sort();
        anchors.into_iter().take(ANCHORS_TRIED).map(|(_, anchor)| anchor).collect()
    }
}
